"""One record beside its baselines: the compensated signals, the limits, and what is fit to judge."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inspector.core.arrays import Floats, Ints
from inspector.core.errors import InspectorError
from inspector.lamb.baseband import Envelopes, Window, energy
from inspector.lamb.baselines import Baselines, Reference, records_in
from inspector.lamb.compensation import Compensated
from inspector.lamb.health import Health, check_against, check_alone
from inspector.lamb.heat import Heat, judge_heat
from inspector.lamb.measurement import Measurement, Record
from inspector.lamb.settings import Focus
from inspector.lamb.spread import Limits

_PATHS_FOR_DELAY = 10


@dataclass(frozen=True, eq=False)
class Look:
    """A record with no baseline. Every array has a row for each of `pairs`."""

    record: Record
    window: Window
    pairs: Ints
    heard: Envelopes
    health: Health

    @property
    def khz(self) -> float:
        return self.window.frequency_hz / 1e3


@dataclass(frozen=True, eq=False)
class Comparison(Look):
    reference: Reference
    compensated: Compensated
    limits: Limits
    heat: Heat

    @cached_property
    def common_delay_s(self) -> float | None:
        """The delay of the whole record, if that explains most of its change, as when the trigger has moved."""
        usable, window, nearest = np.flatnonzero(self.health.usable), self.window, self.compensated.nearest[0]
        if not len(usable):
            return None
        usable, size = usable[:: 1 + len(usable) // _PATHS_FOR_DELAY], 2 * len(window.time_s)
        own, theirs = (waves[usable] * window.weight for waves in (self.heard.waves, self.reference.waves[nearest]))
        products = np.fft.ifft(np.fft.fft(own, size) * np.fft.fft(theirs, size).conj())
        matches = np.abs(window.finer(np.fft.fftshift(products, axes=1), 4)[1]) ** 2
        mismatch = 1 - np.median(matches / (energy(own) * energy(theirs) + 1e-200)[:, None], axis=0)
        delay_s = (mismatch.argmin() / 4 - size // 2) * window.step_s
        is_shift = abs(delay_s) * window.frequency_hz > 0.2 and mismatch.min() < max(
            0.1, 0.4 * np.median(self.compensated.change[usable])
        )
        return float(delay_s) if is_shift else None


def look_at(measurement: Measurement, focus: Focus) -> list[Look]:
    looks = []
    for record in records_in(measurement, focus):
        try:
            window = Window.around([record], focus)
        except InspectorError:
            # A record too short to be judged without its crosstalk can still be looked at whole.
            window = Window.around([record], replace(focus, gate_us=focus.gate_us or (-np.inf, np.inf)))
        heard = window.envelopes(record)
        looks.append(Look(record, window, record.pairs, heard, check_alone(window, record.pairs, heard)))
    return looks


def compare(measurement: Measurement, baselines: Baselines) -> list[Comparison]:
    comparisons = []
    for record, reference in baselines.matching(measurement):
        heard = reference.envelopes(record, measurement.name)
        compensated = reference.compensate(heard.waves, heard.noise, measurement.celsius)
        limits = reference.spread.limits(compensated)
        health = check_against(reference, heard, compensated, limits)
        heat = judge_heat(reference, compensated, measurement.celsius)
        look = record, reference.window, reference.pairs, heard, health
        comparisons.append(Comparison(*look, reference, compensated, limits, heat))
    return comparisons


def path_drift(pairs: Ints, values: Floats) -> Floats:
    """What is left of each path's value once its actuator's and its sensor's share is taken out."""
    left = values - np.median(values)
    for _ in range(2):
        for role in pairs.T:
            for sensor in np.unique(role):
                if (own := role == sensor).sum() >= 3:
                    left[own] -= np.median(left[own])
    return left
