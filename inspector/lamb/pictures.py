"""Each path's signal as a 64×64 grey image, filled row by row, and the way back."""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from inspector.core.arrays import Floats
from inspector.lamb.comparison import Comparison, Look
from inspector.lamb.layout import Layout
from inspector.lamb.learning_settings import Variant

SIDE = 64
Span = tuple[float, float]
"""The first and last flight time of a picture, in seconds."""

_SLOWEST_MM_S = 1.2e6
_MOST_CYCLES = SIDE**2 / 8
# Neighbouring rows are often half a cycle apart, so a wider Gaussian would wipe out the wave.
_SMOOTHING = gaussian_filter1d(np.eye(SIDE), 0.5, axis=0)
_FAINT_SHARE = 0.01
"""Grey is linear in a residual below this share of the baseline's peak, and logarithmic above. White is that peak."""


def span_of(look: Look, layout: Layout | None = None) -> Span:
    """From the end of the crosstalk until a slow wave has crossed the longest path. With no layout, the whole gate."""
    opens, closes = look.window.gate_s
    if layout is not None:
        longest_mm = np.linalg.norm(np.diff(layout.places_of(look.pairs), axis=1), axis=-1).max()
        closes = min(closes, opens + longest_mm / _SLOWEST_MM_S)
    return opens, float(min(closes, opens + _MOST_CYCLES / look.window.frequency_hz))


def times_of(span: Span) -> Floats:
    return np.linspace(*span, SIDE**2)


def pictures_of(look: Look, span: Span | None = None, variant: Variant = "residual") -> Floats:
    """(paths, 64, 64) from 0 to 1, in the order of `look.pairs`. A look with no baseline can only give `raw` ones."""
    time_s = times_of(span or span_of(look))
    if variant == "residual" and isinstance(look, Comparison):
        shares = _smoothed(_residuals(look, time_s))
        grey = 0.5 + 0.5 * np.arcsinh(shares / _FAINT_SHARE) / np.arcsinh(1 / _FAINT_SHARE)
    else:
        signals = _recorded(look, time_s)
        low, extent = signals.min(axis=1, keepdims=True), np.ptp(signals, axis=1, keepdims=True)
        levels = np.divide(signals - low, extent, out=np.full_like(signals, 0.5), where=extent > 0)
        grey = _smoothed(np.rint(255 * levels) / 255)
    return grey.clip(0, 1).astype(np.float32)


def signals_of(pictures: Floats, variant: Variant) -> Floats:
    """(pictures, 4096): a residual as a share of its baseline's peak, or a raw signal from 0 to 1."""
    if variant == "residual":
        pictures = _FAINT_SHARE * np.sinh((2 * pictures - 1) * np.arcsinh(1 / _FAINT_SHARE))
    sharpening = np.linalg.inv(_SMOOTHING)
    return (sharpening @ pictures @ sharpening.T).reshape(-1, SIDE**2)


def _smoothed(signals: Floats) -> Floats:
    return _SMOOTHING @ signals.reshape(-1, SIDE, SIDE) @ _SMOOTHING.T


def _residuals(comparison: Comparison, time_s: Floats) -> Floats:
    window, compensated = comparison.window, comparison.compensated
    known_s, envelopes = window.finer(compensated.residual, 4)
    waves = np.nan_to_num(CubicSpline(known_s, envelopes, axis=1, extrapolate=False)(time_s))
    peaks = np.abs(compensated.baseline).max(axis=1, keepdims=True)
    return (waves * np.exp(1j * window.omega * time_s)).real / np.where(peaks > 0, peaks, np.inf)


def _recorded(look: Look, time_s: Floats) -> Floats:
    record, signals = look.record, np.zeros((len(look.pairs), len(time_s)))
    rows = {tuple(pair): row for row, pair in enumerate(look.pairs.tolist())}
    for pair, signal, start_s in zip(record.pairs.tolist(), record.signals, record.start_s, strict=True):
        places = ((time_s + record.burst_s / 2 - start_s) * record.sample_rate_hz).clip(0, len(signal) - 1)
        known = np.flatnonzero(np.isfinite(signal))
        if len(known) > 1:
            signals[rows[tuple(pair)]] = CubicSpline(known, signal[known])(places.clip(known[0], known[-1]))
    return signals
