"""Everything that is drawn for one path. Times are in µs from the burst's start."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from inspector.core.arrays import Floats
from inspector.lamb.baseband import Waves, Window
from inspector.lamb.comparison import Comparison, Look
from inspector.lamb.dispersion import expected_arrivals
from inspector.lamb.laminate import Laminate
from inspector.lamb.layout import Layout

_POINTS_PER_CYCLE, _UNRECOGNISABLE = 16, 0.4
_SHOWN_BURST_FREQUENCIES = 3


@dataclass(frozen=True, eq=False)
class Waveforms:
    """Curves are by name: signal, and with baselines also baseline (compensated) and residual."""

    raw_us: Floats
    raw: Floats
    """As recorded, crosstalk and all; empty for a path that the measurement lacks."""
    time_us: Floats
    curves: dict[str, Floats]
    """Gated and band-passed, as they are judged."""
    envelopes: dict[str, Floats]
    frequency_khz: Floats
    spectra: dict[str, Floats]
    """Amplitude per kHz. Besides the curves' there is the recorded signal's, as `recorded`."""
    spectrogram_us: Floats
    spectrogram_khz: Floats
    spectrogram_db: Floats
    """(frequencies, times) of the recorded signal, below its highest value."""
    gate_us: tuple[float, float]
    band_khz: tuple[float, float]
    arrivals_us: dict[str, float]
    """By mode: when the middle of its direct packet is expected."""


def waveforms(look: Look, path: int, layout: Layout | None = None, laminate: Laminate | None = None) -> Waveforms:
    """`path` is a row of `look.pairs`."""
    window, record = look.window, look.record
    rows = np.flatnonzero((record.pairs == look.pairs[path]).all(axis=1))
    raw = record.signals[rows].ravel().astype(float)
    late_s = window.burst_s / 2
    raw_s = record.start_s[rows].sum() - record.burst_s / 2 + late_s + np.arange(len(raw)) / record.sample_rate_hz
    named = {"signal": look.heard.waves[path] * window.weight}
    if isinstance(look, Comparison):
        baseline = _shown_baseline(look, path)
        named |= {"baseline": baseline, "residual": named["signal"] - baseline}
    flight_s, dense = window.finer(
        np.array([*named.values()]), int(np.ceil(_POINTS_PER_CYCLE * window.step_s * window.frequency_hz))
    )
    curves = dict(zip(named, (dense * np.exp(1j * window.omega * flight_s)).real, strict=True))

    steady = np.nan_to_num(raw - np.nanmean(raw)) if np.isfinite(raw).any() else np.zeros(record.signals.shape[1])
    top_hz = min(_SHOWN_BURST_FREQUENCIES * window.frequency_hz, record.sample_rate_hz / 2)
    frequency_hz, recorded = _spectrum(steady, 1 / record.sample_rate_hz, top_hz)
    spectra = {
        name: np.interp(frequency_hz, *_spectrum(curve, flight_s[1] - flight_s[0], top_hz))
        for name, curve in curves.items()
    }
    middles, tones_hz, decibels = _spectrogram(steady, record.sample_rate_hz, window, top_hz)
    arrivals = {}
    if layout is not None and laminate is not None:
        start, end = layout.places_of(look.pairs[path])
        arrivals = expected_arrivals(laminate, window.frequency_hz, (end - start).tolist())
    return Waveforms(
        raw_us=1e6 * raw_s,
        raw=raw,
        time_us=1e6 * (flight_s + late_s),
        curves=curves,
        envelopes=dict(zip(named, np.abs(dense), strict=True)),
        frequency_khz=frequency_hz / 1e3,
        spectra={"recorded": recorded} | spectra,
        spectrogram_us=1e6 * (raw_s[:1].sum() + middles / record.sample_rate_hz),
        spectrogram_khz=tones_hz / 1e3,
        spectrogram_db=decibels,
        gate_us=(1e6 * (window.gate_s[0] + late_s), 1e6 * (window.gate_s[1] + late_s)),
        band_khz=(window.band_hz[0] / 1e3, window.band_hz[1] / 1e3),
        arrivals_us={mode: 1e6 * (seconds + late_s) for mode, seconds in arrivals.items()},
    )


def _shown_baseline(comparison: Comparison, path: int) -> Waves:
    """The best fit to a signal that has changed out of recognition is nearly nothing. Then only heat is compensated."""
    compensated, window = comparison.compensated, comparison.window
    if compensated.change[path] < _UNRECOGNISABLE:
        return compensated.baseline[path]
    nearest = compensated.nearest[0]
    turned = np.exp(-1j * window.omega * compensated.stretches[nearest] * window.time_s)
    return comparison.reference.waves[nearest, path] * window.weight * turned


def _spectrum(signal: Floats, step_s: float, top_hz: float) -> tuple[Floats, Floats]:
    size = fft.next_fast_len(2 * len(signal), real=True)
    frequency_hz = fft.rfftfreq(size, step_s)
    shown = frequency_hz <= top_hz
    return frequency_hz[shown], 2e3 * step_s * np.abs(fft.rfft(signal, size)[shown])


def _spectrogram(signal: Floats, rate_hz: float, window: Window, top_hz: float) -> tuple[Floats, Floats, Floats]:
    """Slices one burst long, which resolve a packet about equally in time and frequency."""
    length = int(np.clip(window.burst_s * rate_hz, 4, max(4, len(signal))))
    hop, size = max(1, length // 8, len(signal) // 600), fft.next_fast_len(6 * length, real=True)
    slices = np.lib.stride_tricks.sliding_window_view(np.pad(signal, length // 2), length)[::hop]
    tones_hz = fft.rfftfreq(size, 1 / rate_hz)
    heights = np.abs(fft.rfft(slices * np.hanning(length), size)[:, tones_hz <= top_hz]).T
    decibels = 20 * np.log10(np.maximum(heights / (heights.max() + 1e-300), 1e-3))
    return hop * np.arange(len(slices), dtype=float), tones_hz[tones_hz <= top_hz], decibels
