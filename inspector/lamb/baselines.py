"""A structure's healthy measurements, checked against each other and made ready to compare with."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from inspector.core.arrays import Floats, Ints, Mask
from inspector.core.errors import InspectorError
from inspector.core.progress import Progress, portion, silent
from inspector.lamb.baseband import Envelopes, Waves, Window, energy
from inspector.lamb.compensation import LARGEST_STRETCH, Compensated, best_stretches, compensate
from inspector.lamb.measurement import SAME_FREQUENCY_SHARE, Measurement, Record, distinct_paths
from inspector.lamb.settings import Focus
from inspector.lamb.spread import Spread, outlier_among

MOST_BASELINES = 500
PATHS_TO_TELL_HEAT = 3
"""On fewer paths, damage can look just like a stretch."""
MOST_STRETCH_PER_C = 2.2e-3
"""Bending waves in a composite near 50 °C."""
DEAD_LEVEL = 0.15
"""Of a path's healthy amplitude."""
QUIETEST = 8
"""A path needs this many times its noise's energy to count as heard."""


@dataclass(frozen=True, eq=False)
class Reference:
    """The baselines at one burst frequency."""

    window: Window
    example: Record
    names: tuple[str, ...]
    celsius: Floats
    """NaN where unknown."""
    waves: Waves
    """(baselines, paths, times)"""
    noise: Floats
    usable: Mask
    """Paths that every baseline heard, unclipped."""
    spread: Spread
    left_out: dict[str, str]
    """Why each baseline that is not used is not."""

    @property
    def pairs(self) -> Ints:
        return self.example.pairs

    @cached_property
    def tells_heat(self) -> bool:
        return len(distinct_paths(self.pairs[self.usable])) >= PATHS_TO_TELL_HEAT

    @cached_property
    def stretches(self) -> Floats:
        """Each baseline's stretch from the first."""
        limits = np.full(len(self.names), LARGEST_STRETCH)
        return -best_stretches(self.window, self.waves[0], self.waves, limits)[0]

    @cached_property
    def middle(self) -> int:
        return int(np.argmin(np.abs(self.stretches - (self.stretches.min() + self.stretches.max()) / 2)))

    def envelopes(self, record: Record, name: str) -> Envelopes:
        """A record in the baselines' order of paths."""
        return self.window.envelopes(record).placed(
            _rows_in(self.example, record, name, "the baselines"), len(self.pairs)
        )

    def compensate(self, waves: Waves, noise: Floats, celsius: float | None, without: int | None = None) -> Compensated:
        used = np.arange(len(self.names)) != without
        limits = np.full(len(used), LARGEST_STRETCH)
        apart_c = np.abs(self.celsius - (np.nan if celsius is None else celsius))
        if not self.tells_heat and np.isfinite(apart_c).all():
            limits = np.minimum(limits, MOST_STRETCH_PER_C * (apart_c + 2))
            used &= apart_c <= 2 * apart_c[used].min() + 6
        found = compensate(self.window, waves, noise, self.waves[used], self.noise[used], limits[used])
        return replace(found, nearest=np.flatnonzero(used)[found.nearest], stretches=_placed(found.stretches, used))

    def only(self, kept: Mask, why_not: dict[str, str]) -> "Reference":
        names = tuple(name for name, keep in zip(self.names, kept, strict=True) if keep)
        celsius, waves, noise = self.celsius[kept], self.waves[kept], self.noise[kept]
        return replace(self, names=names, celsius=celsius, waves=waves, noise=noise, left_out=self.left_out | why_not)


def _placed(values: Floats, used: Mask) -> Floats:
    wide = np.full(len(used), np.nan)
    wide[used] = values
    return wide


@dataclass(frozen=True, eq=False)
class Baselines:
    measurements: tuple[Measurement, ...]
    focus: Focus
    references: tuple[Reference, ...]
    _narrowed: dict[tuple[float, Focus], Reference] = field(default_factory=dict)
    """For records whose trigger came so late or early that they do not fill the gate."""

    def matching(self, measurement: Measurement) -> list[tuple[Record, Reference]]:
        """The measurement's records, each with the baselines at its frequency."""
        matched = []
        for record in records_in(measurement, self.focus):
            offsets = [abs(one.window.frequency_hz / record.frequency_hz - 1) for one in self.references]
            if min(offsets) > SAME_FREQUENCY_SHARE:
                held = ", ".join(f"{one.window.frequency_hz / 1e3:.4g}" for one in self.references)
                raise InspectorError(
                    f"{measurement.name} does not fit the baselines: it has a burst frequency of "
                    f"{record.frequency_hz / 1e3:.4g} kHz, and they have {held} kHz."
                )
            reference = self.references[int(np.argmin(offsets))]
            _rows_in(reference.example, record, measurement.name, "the baselines")
            if gate_us := reference.window.narrower_gate_us(record):
                key = reference.window.frequency_hz, replace(self.focus, gate_us=gate_us)
                if key not in self._narrowed:
                    self._narrowed[key] = _prepare_at(self.measurements, *key, silent)
                reference = self._narrowed[key]
            matched.append((record, reference))
        if measurement.unit != self.measurements[0].unit:
            raise InspectorError(
                f"{measurement.name} does not fit the baselines: its signals are in {measurement.unit}, and theirs "
                f"in {self.measurements[0].unit}."
            )
        return matched


def records_in(measurement: Measurement, focus: Focus) -> tuple[Record, ...]:
    return measurement.records if focus.khz is None else (measurement.record_at(focus.khz * 1e3),)


def prepare(measurements: Sequence[Measurement], focus: Focus | None = None, progress: Progress = silent) -> Baselines:
    if not 0 < len(measurements) <= MOST_BASELINES:
        raise InspectorError(f"Give between 1 and {MOST_BASELINES} baselines, not {len(measurements)}.")
    focus = focus or Focus()
    records = records_in(measurements[0], focus)
    references = [
        _prepare_at(
            measurements, record.frequency_hz, focus, portion(progress, at / len(records), (at + 1) / len(records))
        )
        for at, record in enumerate(records)
    ]
    return Baselines(tuple(measurements), focus, tuple(references))


def distinct_names(measurements: Sequence[Measurement]) -> list[str]:
    """File names, with as many folders above them as tell them apart."""
    sources = [one.source.absolute() for one in measurements]
    depth = next((at for at in range(1, 4) if len({one.parts[-at:] for one in sources}) == len(set(sources))), 4)
    return ["/".join(source.parts[-depth:]) for source in sources]


def _prepare_at(
    measurements: Sequence[Measurement], frequency_hz: float, focus: Focus, progress: Progress
) -> Reference:
    records, names = [one.record_at(frequency_hz) for one in measurements], distinct_names(measurements)
    fullest = int(np.argmax([len(record.pairs) for record in records]))
    example, paths = records[fullest], len(records[fullest].pairs)
    rows = [
        _rows_in(example, record, f"The baseline {name}", f"the baseline {names[fullest]}")
        for record, name in zip(records, names, strict=True)
    ]
    window, heard = Window.around(records, focus), list[Envelopes]()
    for record, places in zip(records, rows, strict=True):
        progress(0.5 * len(heard) / len(records), "Preparing the baselines")
        heard.append(window.envelopes(record).placed(places, paths))
    waves, noise = np.array([one.waves for one in heard]), np.array([one.noise for one in heard])
    strengths = energy(waves * window.weight)
    is_silent = strengths <= np.maximum(QUIETEST * noise, DEAD_LEVEL**2 * np.median(strengths, axis=0))
    bad = np.array([one.clipped | one.missing for one in heard]) | is_silent
    usable = bad.mean(axis=0) < 0.5
    is_whole = ~bad[:, usable].any(axis=1)
    if is_whole.mean() < 0.5:
        usable, is_whole = ~bad.any(axis=0), np.ones(len(bad), bool)
    is_first = np.isin(np.arange(len(waves)), np.unique(energy(waves), axis=0, return_index=True)[1])
    why_not = dict.fromkeys(np.array(names)[~is_first].tolist(), "it repeats another")
    why_not |= dict.fromkeys(np.array(names)[~is_whole].tolist(), "some of its paths are silent, clipped or missing")
    celsius = np.array([one.celsius for one in measurements], float)
    waves[:, ~usable] = 0
    reference = Reference(window, example, tuple(names), celsius, waves, noise, usable, Spread.of([], usable), {})
    return _with_spread(reference.only(is_whole & is_first, why_not), portion(progress, 0.5, 1))


def _with_spread(reference: Reference, progress: Progress) -> Reference:
    fewest = len(reference.names) // 2 + 1
    while len(reference.names) > 1:
        left_out = []
        for number, celsius in enumerate(reference.celsius.tolist()):
            progress(number / len(reference.names), "Comparing the baselines")
            left_out.append(reference.compensate(reference.waves[number], reference.noise[number], celsius, number))
        outlier = outlier_among(left_out, reference.usable)
        if outlier is None or len(left_out) <= fewest:
            return replace(reference, spread=Spread.of(left_out, reference.usable))
        why = f"it is an outlier, differing {outlier[1]:.0f} times more than the others do"
        reference = reference.only(np.arange(len(left_out)) != outlier[0], {reference.names[outlier[0]]: why})
    return reference


def _rows_in(example: Record, record: Record, name: str, others: str) -> Ints:
    """Where each of a record's paths stands in `example`. Refuses a record that was taken in another way."""
    differences = []
    if abs(record.sample_rate_hz / example.sample_rate_hz - 1) > 2e-3:
        rates = (f"{one.sample_rate_hz / 1e6:.5g} MS/s" for one in (record, example))
        differences.append("its sample rate is {}, against {}".format(*rates))
    if abs(record.signals.shape[1] / example.signals.shape[1] - 1) > 0.02:
        differences.append(f"it has {record.signals.shape[1]} samples a path, against {example.signals.shape[1]}")
    if abs(record.burst_s / example.burst_s - 1) > 0.2:
        differences.append(f"its burst lasts {record.burst_s * 1e6:.3g} µs, against {example.burst_s * 1e6:.3g} µs")
    places = {tuple(pair): row for row, pair in enumerate(example.pairs.tolist())}
    if extra := [f"{pair[0]}→{pair[1]}" for pair in record.pairs.tolist() if tuple(pair) not in places]:
        differences.append(
            f"{len(extra)} of its {len(record.pairs)} paths ({', '.join(extra[:4])}{', …' * (len(extra) > 4)}) "
            f"are not among the {len(places)} there"
        )
    if differences:
        raise InspectorError(f"{name} does not fit {others}: {'; '.join(differences)}.")
    return np.array([places[tuple(pair)] for pair in record.pairs.tolist()])
