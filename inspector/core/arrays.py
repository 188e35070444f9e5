"""Array type names and the few statistics that every domain needs."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Complexes = NDArray[np.complexfloating[Any, Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def robust_spread(values: Floats) -> float:
    """The standard deviation that the median absolute deviation implies, ignoring NaN; 0 for no values."""
    finite = values[np.isfinite(values)]
    return 1.4826 * float(np.median(np.abs(finite - np.median(finite)))) if finite.size else 0.0


def row_quantile(values: Floats, share: float) -> Floats:
    """A quantile of each row's finite values; NaN for a row that has none."""
    counts = np.isfinite(values).sum(axis=1)
    ranks = np.rint(share * np.maximum(counts - 1, 0)).astype(int)
    return np.sort(values, axis=1)[np.arange(len(values)), ranks]


def refine_peaks(curves: Floats, index: Ints) -> tuple[Floats, Floats]:
    """Sub-sample position and height of each row's maximum at `index`, by a parabola through three points."""
    rows, last = np.arange(len(curves)), curves.shape[1] - 1
    before, top, after = (curves[rows, np.clip(index + step, 0, last)] for step in (-1, 0, 1))
    bend = before - 2 * top + after
    is_peak = (bend < 0) & (top >= before) & (top >= after) & (index > 0) & (index < last)
    shift = np.divide(before - after, 2 * bend, out=np.zeros_like(top), where=is_peak)
    return index.astype(float) + shift, top - (before - after) * shift / 4


def peaks(scores: Floats) -> list[int]:
    """Flat indices of a curve's or an image's local maxima, highest first."""
    around = np.lib.stride_tricks.sliding_window_view(np.pad(scores, 1, constant_values=-np.inf), (3,) * scores.ndim)
    highest = reduce(np.maximum, (around[(..., *step)] for step in np.ndindex((3,) * scores.ndim)))
    found = np.flatnonzero((scores >= highest) & np.isfinite(scores))
    return found[np.argsort(-scores.flat[found], kind="stable")].tolist()


def finite_range(values: Floats) -> tuple[float, float]:
    """The least and greatest finite value, moved apart if they are equal: colour limits that hide no pixel."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    return (low, high) if high > low else (low - max(abs(low), 1) / 2, high + max(abs(high), 1) / 2)


def joined(lines: Iterable[Any]) -> Floats:
    """Several lines of (x, y) points as one array, with a row of NaN after each."""
    return np.concatenate([np.empty((0, 2)), *(part for line in lines for part in (line, [[np.nan, np.nan]]))])


def shrink_keeping_extremes(values: Floats, factors: tuple[int, int]) -> Floats:
    """Each block becomes its value farthest from the image's median, so that no small defect is averaged away."""
    if max(factors) == 1:
        return values
    padding = [(0, -size % factor) for size, factor in zip(values.shape, factors, strict=True)]
    padded = np.pad(values, padding, mode="edge")

    def over_blocks(extreme: np.ufunc) -> Floats:
        rows = reduce(extreme, (padded[start :: factors[0]] for start in range(factors[0])))
        return reduce(extreme, (rows[:, start :: factors[1]] for start in range(factors[1])))

    high, low, typical = over_blocks(np.fmax), over_blocks(np.fmin), values.flat[:: values.size // 5000 + 1]
    middle = np.median(typical[np.isfinite(typical)]) if np.isfinite(typical).any() else 0
    return np.where(high - middle >= middle - low, high, low)
