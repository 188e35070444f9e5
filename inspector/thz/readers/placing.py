"""Putting stored traces on a grid: from their positions, or from their order."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from inspector.core.arrays import Floats, Ints
from inspector.core.labels import MM_PER_UNIT, unit_in
from inspector.thz.readers.reading import MOST_PIXELS, Reading
from inspector.thz.scan import Grid
from inspector.thz.traces import Traces

_SERPENTINE_BELOW = 0.7
_LEAST_FILL = 0.05
_OFF_GRID_SHARE = 0.35
_PITCH_NAMES = (
    "d{}",
    "step{}",
    "{}step",
    "pitch{}",
    "{}pitch",
    "delta{}",
    "{}spacing",
    "spacing{}",
    "{}resolution",
)
_ORIGIN_NAMES = ("{}min", "{}start", "start{}")
_COMMON_PITCH_NAMES = ("pitch", "pixelpitch", "pixelsize", "spatialstep", "dxy")


def place_by_position(reading: Reading, x: Floats, y: Floats, labels: tuple[str, str]) -> tuple[Grid, Ints]:
    """The grid that the positions lie on, give or take stage jitter, and each pixel's trace."""
    x, y = np.asarray(x, float).ravel(), np.asarray(y, float).ravel()
    known = np.flatnonzero(np.isfinite(x + y))
    if not known.size:
        reading.refuse("its positions are not numbers.")
    x, y = x[known], y[known]
    pairs = sorted(product(_lattices(x), _lattices(y)), key=lambda pair: len(pair[0][0]) * len(pair[1][0]))
    shared = None
    for (x_axis, columns), (y_axis, rows) in pairs:
        cells = len(x_axis) * len(y_axis)
        pitch = max(float(np.ptp(axis[:2])) for axis in (x_axis, y_axis))
        wander = max(np.ptp(values) if len(axis) == 1 else 0 for values, axis in ((x, x_axis), (y, y_axis)))
        if cells > min(len(known) / _LEAST_FILL, MOST_PIXELS) or wander > pitch / 2:
            continue
        index = np.full((len(y_axis), len(x_axis)), -1)
        index[rows, columns] = known
        if (lost := np.flatnonzero(index[rows, columns] != known)).size:
            shared = lost[0]
            continue
        scales = [
            reading.mm_per_unit(float(np.ptp(axis[:2])) or pitch, label) if pitch else 1.0
            for axis, label in zip((x_axis, y_axis), labels, strict=True)
        ]
        if reading.options.pitch_mm is not None:
            reading.assume("The file states positions, so the given pitch is not used.")
        return Grid(np.round(x_axis * scales[0], 9), np.round(y_axis * scales[1], 9)), index
    if shared is not None:
        reading.refuse(f"two of its traces share the position ({x[shared]:g}, {y[shared]:g}).")
    reading.refuse("its positions do not lie on an evenly spaced grid.")


def _lattices(values: Floats) -> Iterator[tuple[Floats, Ints]]:
    """Each even axis that the values could lie on, with every value's place on it."""
    yield np.array([np.median(values)]), np.zeros(len(values), int)
    levels, level_of = np.unique(values, return_inverse=True)
    gaps, lines_before = np.diff(levels), 0
    for halvings in range(1, 12 if gaps.size else 0):
        line_of = np.concatenate([[0], np.cumsum(gaps > gaps.max() / 2**halvings)])
        if line_of[-1] == lines_before:
            continue
        lines_before = line_of[-1]
        steps = np.diff(np.bincount(line_of, levels) / np.bincount(line_of))
        rough_pitch = np.median(steps[steps < 1.5 * steps.min()])
        places = np.concatenate([[0], np.cumsum(np.rint(steps / rough_pitch))])[line_of]
        pitch = np.cov(places, levels)[0, 1] / np.var(places, ddof=1)
        origin = np.mean(levels - pitch * places)
        if places[-1] < MOST_PIXELS and np.abs(levels - origin - pitch * places).max() <= _OFF_GRID_SHARE * pitch:
            yield origin + pitch * np.arange(places[-1] + 1), places.astype(int)[level_of]


def stated_axes(reading: Reading, columns: int, rows: int) -> tuple[Floats, Floats]:
    """Axes in mm, in stored order, from the pitch and origin in the metadata or else from the user."""
    axes: list[Floats] = []
    given = {"x": reading.options.pitch_mm, "y": reading.options.pitch_y_mm or reading.options.pitch_mm}
    for name, count in (("x", columns), ("y", rows)):
        step = reading.stated(*(form.format(name) for form in _PITCH_NAMES), *_COMMON_PITCH_NAMES)
        origin = reading.stated(*(form.format(name) for form in _ORIGIN_NAMES))
        if step is not None and step[0] != 0:
            scale = reading.mm_per_unit(abs(step[0]), reading.with_length_unit(step[1]))
            start = origin[0] * MM_PER_UNIT.get(unit_in(origin[1], MM_PER_UNIT) or "", scale) if origin else 0
            axes.append(start + step[0] * scale * np.arange(count))
            if (pitch := given[name]) is not None and not np.isclose(pitch, abs(step[0]) * scale):
                reading.assume("The file states its pitch, so the given pitch is not used.")
        elif given[name] is not None or count == 1:
            axes.append(np.arange(count) * (given[name] or 1.0))
            if count > 1:
                reading.assume(f"The pitch along {name} is taken as given, {given[name]:g} mm.")
        else:
            reading.ask(
                "pitch_mm",
                "The file does not say how far apart its pixels are. What is the pitch in mm?",
                preview=f"{columns} × {rows} pixels",
            )
    return axes[0], axes[1]


def row_length(reading: Reading, count: int) -> int:
    """Pixels in a row, for traces that are only counted."""
    if reading.options.columns is None:
        shapes = [
            f"{columns} × {count // columns}" for columns in range(1, min(count, 5000) + 1) if count % columns == 0
        ]
        preview = f"{count} traces could be {', '.join(shapes[len(shapes) // 2 - 4 if len(shapes) > 8 else 0 :][:9])}"
        reading.ask("columns", "The traces have no positions. How many make one row?", preview=preview)
    return min(reading.options.columns, count)


def place_by_order(
    reading: Reading, traces: Traces, stored: Ints, x_mm: Floats, y_mm: Floats, x_is_slow: bool = False
) -> tuple[Grid, Ints]:
    """`stored` holds each trace's number by line and place in the line, with -1 for none."""
    is_serpentine = reading.options.serpentine
    index = stored.copy()
    if is_serpentine is not False:
        # The scanner may have swept either axis, whichever way the array was then stored.
        along, across = _reversed_misfit(traces, stored), _reversed_misfit(traces, stored.T)
        lines = index.T if across < min(along, _SERPENTINE_BELOW) else index
        if is_serpentine or min(along, across) < _SERPENTINE_BELOW:
            lines[1::2] = lines[1::2, ::-1].copy()
            reading.assume("Every second line runs backwards (a serpentine scan), and is turned round.")
    index = index.T if x_is_slow else index
    columns, rows = np.argsort(x_mm), np.argsort(y_mm)
    return Grid(np.round(x_mm[columns], 9), np.round(y_mm[rows], 9)), index[np.ix_(rows, columns)]


def _reversed_misfit(traces: Traces, stored: Ints) -> float:
    """How much neighbouring lines differ with one reversed, over how much they differ as stored."""
    lines, length = stored.shape
    if lines < 2 or length < 3:
        return np.inf
    half = np.unique(np.linspace(0, (length - 1) // 2, 8).astype(int))
    places = np.concatenate([half, length - 1 - half[::-1]])
    # Backlash shifts alternate lines too, and on a symmetrical dent would pass for a reversal.
    shifts = np.arange(-min(3, length // 16), min(3, length // 16) + 1)
    partners = np.clip([places[::-1], *(places + shifts[:, None])], 0, length - 1)
    misfits = np.zeros(len(partners))
    for line in np.unique(np.linspace(0, lines - 2, 16).astype(int)):
        numbers = np.vstack([stored[line, places], stored[line + 1, partners]])
        if (numbers < 0).any():
            continue
        wanted, place = np.unique(numbers, return_inverse=True)
        values = np.nan_to_num(traces.take(wanted), posinf=0, neginf=0)
        # Only where the pulse is, so that the noise of a long trace does not drown the difference.
        swing = np.abs(values - values.mean(axis=1, keepdims=True)).max(axis=0)
        first, *others = values[:, swing > 0.4 * swing.max()].astype(float)[place]
        misfits += ((first - others) ** 2).sum(axis=(1, 2))
    return float(misfits[0] / misfits[1:].min()) if misfits[1:].min() > 0 else np.inf
