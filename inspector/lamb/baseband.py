"""Signals cut down to what a verdict needs: the burst's band, after the crosstalk, as complex envelopes.

A record of 13,000 samples becomes about 80, on a time axis that all records of one set-up share.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import fft

from inspector.core.arrays import Complexes, Floats, Ints, Mask
from inspector.core.errors import InspectorError
from inspector.core.parallel import CORES
from inspector.lamb.measurement import Record
from inspector.lamb.settings import Focus

Waves = Complexes
MOST_CYCLES = 20_000
_SAMPLES_PER_BURST = 8
_FLAT_SHARE = 0.5
"""Of the pass band; the rest is its taper."""


def energy(waves: Waves) -> Floats:
    return np.vecdot(waves, waves).real


def ramp(values: Floats, start: float, stop: float) -> Floats:
    """0 before `start`, 1 past `stop`, and half a cosine between."""
    return np.sin(np.pi / 2 * np.clip((values - start) / (stop - start), 0, 1)) ** 2


@dataclass(frozen=True)
class Envelopes:
    waves: Waves
    """(paths, times)"""
    noise: Floats
    """The energy that noise adds to each path, judged from frequencies above the burst."""
    clipped: Mask
    missing: Mask

    def placed(self, rows: Ints, count: int) -> "Envelopes":
        """These paths at `rows` among `count`. The others are missing."""

        def spread(values: Any, blank: Any) -> Any:
            wide = np.full((count, *values.shape[1:]), blank, values.dtype)
            wide[rows] = values
            return wide

        return Envelopes(spread(self.waves, 0), spread(self.noise, 0), spread(self.clipped, 0), spread(self.missing, 1))


@dataclass(frozen=True)
class Window:
    """A gate and a band. Its times are flight times, counted from the middle of the burst."""

    frequency_hz: float
    burst_s: float
    gate_s: tuple[float, float]
    band_hz: tuple[float, float]

    @classmethod
    def around(cls, records: list[Record], focus: Focus) -> "Window":
        """What all of `records` cover."""
        first = records[0]
        frequency_hz, burst_s = float(first.frequency_hz), float(first.burst_s)
        opens, closes = _span_s(records)
        wanted = np.array(focus.gate_us) / 1e6 if focus.gate_us else np.array([burst_s - 0.5 / frequency_hz, np.inf])
        gate_s = max(opens, wanted[0] - burst_s / 2), min(closes, wanted[1] - burst_s / 2)
        if not gate_s[1] - gate_s[0] >= 5 / frequency_hz:
            raise InspectorError(
                f"Under five cycles of signal lie inside the gate. The record ends at "
                f"{(closes + burst_s / 2) * 1e6:.4g} µs, and the burst's crosstalk at {burst_s * 1e6:.4g} µs."
            )
        if (gate_s[1] - gate_s[0]) * frequency_hz > MOST_CYCLES:
            raise InspectorError(
                f"The gate holds over {MOST_CYCLES} cycles of the burst, which is the limit. Set a gate that ends by "
                f"{MOST_CYCLES / frequency_hz * 1e6:.4g} µs."
            )
        half_hz = min(2.5 / burst_s, 0.9 * frequency_hz)
        low, high = np.array(focus.band_khz) * 1e3 if focus.band_khz else frequency_hz + np.array([-half_hz, half_hz])
        high = min(high, first.sample_rate_hz / 2)
        if not 0 <= low < frequency_hz < high:
            raise InspectorError(
                f"The band-pass must hold the burst's {frequency_hz / 1e3:.4g} kHz, and that must be below half the "
                f"sample rate, {first.sample_rate_hz / 2e3:.4g} kHz."
            )
        return cls(frequency_hz, burst_s, (float(gate_s[0]), float(gate_s[1])), (float(low), float(high)))

    def narrower_gate_us(self, record: Record) -> tuple[float, float] | None:
        """The gate, less as many half bursts as the record lacks. None if it lacks none."""
        lacking_s = np.subtract(_span_s([record]), self.gate_s) * [1, -1] - 0.15 / self.frequency_hz
        halves = np.ceil(np.maximum(lacking_s, 0) / (self.burst_s / 2))
        opens, closes = 1e6 * (self.gate_s + (1 + halves * [1, -1]) * self.burst_s / 2)
        return (float(opens), float(closes)) if halves.any() else None

    @property
    def omega(self) -> float:
        return 2 * np.pi * self.frequency_hz

    @cached_property
    def step_s(self) -> float:
        widest_hz = max(abs(edge - self.frequency_hz) for edge in self.band_hz)
        return min(self.burst_s / _SAMPLES_PER_BURST, 1 / (2.5 * widest_hz))

    @cached_property
    def time_s(self) -> Floats:
        return np.arange(self.gate_s[0], self.gate_s[1], self.step_s)

    @cached_property
    def weight(self) -> Floats:
        """Fades out what the gate's edges disturb."""
        (opens, closes), cycle = self.gate_s, 1 / self.frequency_hz
        return ramp(self.time_s, opens + cycle, opens + 2.5 * cycle) * ramp(
            self.time_s, closes - cycle, closes - 2.5 * cycle
        )

    @property
    def independent_values(self) -> float:
        """About how many real numbers a gated signal holds."""
        return float(4 * self.weight.sum() * self.step_s / self.burst_s)

    def passes(self, frequency_hz: Floats) -> Floats:
        low, high = self.band_hz
        taper = (1 - _FLAT_SHARE) * (high - low) / 2
        return ramp(frequency_hz, low, low + taper) * ramp(frequency_hz, high, high - taper)

    def envelopes(self, record: Record) -> Envelopes:
        """Not yet faded by `weight`."""
        rate, (opens, closes), cycle = record.sample_rate_hz, self.gate_s, 1 / self.frequency_hz
        start_s = record.start_s - record.burst_s / 2
        first = np.maximum(np.ceil((opens - start_s) * rate).astype(int), 0)
        count = min(int((closes - opens) * rate), record.signals.shape[1] - int(first.max()))
        size = fft.next_fast_len(count + int(2 * self.burst_s * rate), real=True)
        padded = np.zeros((len(first), size), np.float32)
        gated = padded[:, :count]
        for row, signal, begins in zip(gated, record.signals, first, strict=True):
            row[:] = signal[begins : begins + count]
        missing = ~np.isfinite(gated.sum(axis=1))
        gated[missing] = 0
        clipped = _clipped(gated)
        gated -= gated.mean(axis=1, keepdims=True)
        edge = ramp(np.arange(int(cycle * rate), dtype=float), 0, cycle * rate).astype(np.float32)
        gated[:, : len(edge)] *= edge
        gated[:, count - len(edge) :] *= edge[::-1]

        spectra, frequency_hz = fft.rfft(padded, workers=CORES), fft.rfftfreq(size, 1 / rate)
        kept = slice(*np.searchsorted(frequency_hz, self.band_hz))
        in_band, passes = frequency_hz[kept], self.passes(frequency_hz[kept])
        late_s = start_s + first / rate - opens
        banded = spectra[:, kept] * passes * np.exp(-2j * np.pi * np.outer(late_s, in_band))
        waves = sum_tones(banded, in_band[0] - self.frequency_hz, rate / size, self.step_s, len(self.time_s))
        waves *= 2 / size * np.exp(-1j * self.omega * opens)

        quiet_from = min(2.5 * self.frequency_hz, 0.4 * rate)
        quiet = spectra[:, slice(*np.searchsorted(frequency_hz, (quiet_from, 2 * quiet_from)))]
        power = np.median(np.abs(quiet).astype(float) ** 2, axis=1) / np.log(2)
        noise = power * (passes**2).sum() * 4 / (size * count) * (self.weight**2).sum()
        return Envelopes(waves, noise, clipped, missing)

    def slope(self, waves: Waves) -> Waves:
        """The rate of change of envelopes, per second."""
        size = fft.next_fast_len(waves.shape[-1] + _SAMPLES_PER_BURST)
        spin = 2j * np.pi * fft.fftfreq(size, self.step_s)
        return fft.ifft(fft.fft(waves, size) * spin)[..., : waves.shape[-1]]

    def finer(self, waves: Waves, times: int) -> tuple[Floats, Waves]:
        """Envelopes at `times` as many instants, and those instants."""
        size = fft.next_fast_len(waves.shape[-1] + _SAMPLES_PER_BURST)
        spectra = fft.fftshift(fft.fft(waves, size), axes=-1) / size
        step_hz, count = 1 / (size * self.step_s), waves.shape[-1] * times
        dense = sum_tones(spectra, -(size // 2) * step_hz, step_hz, self.step_s / times, count)
        return self.gate_s[0] + np.arange(count) * self.step_s / times, dense


def _span_s(records: list[Record]) -> tuple[float, float]:
    """The flight times that every path of every record holds."""
    opens = max((one.start_s - one.burst_s / 2).max() for one in records)
    closes = min((one.start_s - one.burst_s / 2).min() + one.signals.shape[1] / one.sample_rate_hz for one in records)
    return opens, closes


def sum_tones(spectra: Waves, first_hz: float, step_hz: float, step_s: float, count: int) -> Waves:
    """The sum of evenly spaced tones at evenly spaced times from zero: a chirp transform, so any spacing is cheap."""
    tones = spectra.shape[-1]
    steps = np.arange(1 - tones, count)
    chirp, size = np.exp(1j * np.pi * step_hz * step_s * steps**2.0), fft.next_fast_len(len(steps))
    mixed = fft.ifft(fft.fft(spectra * chirp[tones - 1 :: -1], size) * fft.fft(chirp.conj(), size))
    later = slice(tones - 1, tones - 1 + count)
    return mixed[..., later] * chirp[later] * np.exp(2j * np.pi * first_hz * step_s * steps[later])


def _clipped(signals: Floats) -> Mask:
    """Whether more samples sit exactly on a signal's highest or lowest value than its rounding explains."""
    clipped = np.zeros(len(signals), bool)
    for extremes in (signals.max(axis=1), signals.min(axis=1)):
        held = np.array([np.count_nonzero(signal == top) for signal, top in zip(signals, extremes, strict=True)])
        for path in np.flatnonzero(held >= 3):
            levels = np.unique(signals[path])
            if len(levels) < 2:
                continue
            rounding, near = np.diff(levels).min(), 0.05 * np.ptp(levels)
            # The time that a smooth peak spends within some depth of its top goes as the root of that depth.
            expected = np.count_nonzero(np.abs(signals[path] - extremes[path]) <= near) * np.sqrt(rounding / near)
            clipped[path] |= held[path] > 1.5 * expected + 2
    return clipped
