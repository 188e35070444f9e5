"""Recognising a scan among a file's named arrays, by their shapes, values and names."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from inspector.core.arrays import Floats, Ints
from inspector.core.labels import axis_named, unit_in, words
from inspector.thz.readers import labels
from inspector.thz.readers.placing import place_by_order, place_by_position, row_length, stated_axes
from inspector.thz.readers.reading import FEWEST_SAMPLES, MOST_SAMPLES, Reading
from inspector.thz.readers.staging import stage
from inspector.thz.scan import Grid, Scan, Trace

_STEP_NAMES = ("dt", "timestep", "tstep", "deltat", "samplinginterval", "sampleinterval")
_START_NAMES = ("tstart", "tbegin", "timestart", "tmin")
_PLACE_WORDS = {
    "pos",
    "position",
    "positions",
    "xy",
    "xyz",
    "coord",
    "coords",
    "coordinates",
    "points",
    "locations",
}


@dataclass(frozen=True)
class Array:
    path: str
    values: Any
    """An ndarray or an h5py dataset."""
    unit: str = ""
    axis_labels: tuple[str, ...] = ()
    is_reversed: bool = False
    """Whether its author sees the axes in the opposite order, as in MATLAB."""

    @property
    def name(self) -> str:
        return self.path.rsplit("/", 1)[-1]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.values.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_vector(self) -> bool:
        return self.size == max(self.shape)

    def oriented_like(self, other: "Array") -> "Array":
        if self.is_reversed == other.is_reversed or not isinstance(self.values, np.ndarray):
            return self
        return replace(self, values=self.values.T, is_reversed=other.is_reversed)

    def load(self) -> Floats:
        return np.asarray(self.values[()], float)


def scan_from_arrays(reading: Reading, arrays: list[Array]) -> Scan:
    arrays = [_one_time_axis(reading, array) for array in arrays if array.size and array.values.dtype.kind != "c"]
    data = _find_data(reading, arrays)
    others = [array.oriented_like(data) for array in arrays if array is not data]
    if data.is_vector or (min(data.shape) == 2 and len(data.shape) == 2 and not _times(others)):
        return _single_trace(reading, data, others)

    time = _find_time(reading, data, others)
    others = [array for array in others if array is not time]
    order = _stated_order(reading, data)
    time_axis = _time_axis_of(reading, data, time, order)
    samples = data.shape[time_axis]
    reading.check_size(data.size // samples, samples)
    reading.show_middle_trace(data.values, time_axis)
    time_ps = _time_ps(reading, time, samples)
    pixels = tuple(size for axis, size in enumerate(data.shape) if axis != time_axis)

    if placed := _by_position(reading, others, pixels):
        traces = stage(reading, data.values, time_axis, backwards=_falls(time))
    else:
        if len(pixels) == 1:
            stored, x_is_slow = _listed_in_rows(reading, others, pixels[0]), False
        else:
            stored = np.arange(math.prod(pixels)).reshape(pixels)
            x_is_slow = _x_is_slow(reading, data, others, time_axis, order)
        columns, rows = stored.shape if x_is_slow else stored.shape[::-1]
        x_mm, y_mm = _axes_mm(reading, others, columns, rows)
        traces = stage(reading, data.values, time_axis, backwards=_falls(time))
        placed = place_by_order(reading, traces, stored, x_mm, y_mm, x_is_slow)
    return reading.scan(time_ps, traces, *placed, _reference(others, time_ps), data.unit or None)


def _one_time_axis(reading: Reading, array: Array) -> Array:
    """A time axis that is stored again for every trace, once."""
    name = labels.without_unit(array.name)
    if len(array.shape) != 2 or array.is_vector or name not in ("t", "time", "times", "timeaxis", "delay"):
        return array
    for first, last in ((array.values[0], array.values[-1]), (array.values[:, 0], array.values[:, -1])):
        if (np.diff(first) > 0).all():
            reading.check_same_time(first, last, "the first trace", "the last")
            return replace(array, values=np.array(first))
    return array


def _names_places(array: Array) -> bool:
    return bool(_PLACE_WORDS & set(words(array.name)))


def _falls(time: Array | None) -> bool:
    return time is not None and bool((np.diff(time.load().ravel()) < 0).all())


def _rises_or_falls(array: Array) -> bool:
    steps = np.diff(array.load().ravel())
    return bool((steps >= 0).all() or (steps <= 0).all()) and bool(steps.any())


def _times(arrays: list[Array]) -> list[Array]:
    """The vectors that could be the time axis: those named so, or failing that any unexplained ramp."""
    vectors = [array for array in arrays if array.is_vector and FEWEST_SAMPLES <= array.size <= MOST_SAMPLES]
    named = [array for array in vectors if labels.names_time(f"{array.name} {array.unit}")]
    unnamed = (array for array in vectors if not axis_named(array.name) and not labels.names_frequency(array.name))
    return named or [array for array in unnamed if _rises_or_falls(array)]


def _find_data(reading: Reading, arrays: list[Array]) -> Array:
    times = _times(arrays)
    lengths = {time.size for time in times}
    candidates = [
        array
        for array in arrays
        if len(array.shape) <= 3 and max(array.shape) >= FEWEST_SAMPLES and not any(array is time for time in times)
    ]
    largest = max((array.size for array in arrays), default=0)
    candidates = [array for array in candidates if array.size >= largest / 4]
    if not candidates:
        reading.refuse("it holds no cube or list of THz traces.")
    candidates = [array for array in candidates if lengths & set(array.shape)] or candidates
    chosen = [array for array in candidates if array.path == reading.options.measurement]
    candidates = chosen or [array for array in candidates if not labels.names_reference(array.name)] or candidates
    size = max(array.size for array in candidates)
    candidates = [array for array in candidates if array.size == size]
    preview = "\n".join(f"{array.path}: {' × '.join(map(str, array.shape))}" for array in candidates)
    has_time = times or reading.stated(*_STEP_NAMES) or reading.options.time_step_ps
    has_places = any(_names_places(array) or axis_named(array.name) for array in arrays)
    is_telling = any(len(array.shape) == 3 or min(array.shape) == 2 for array in candidates)
    if not (has_time or has_places or is_telling):
        reading.refuse("it holds no THz scan: no cube, and no traces with a time axis or positions.")
    return candidates[reading.choose([array.path for array in candidates], must_ask=True, preview=preview)]


def _is_delay(time: Array) -> bool:
    label = f"{time.name} {time.unit}"
    return unit_in(label, labels.PS_PER_UNIT) in ("ps", "fs") or "delay" in words(label)


def _find_time(reading: Reading, data: Array, others: list[Array]) -> Array | None:
    times = _times(others)
    fitting = [time for time in times if time.size in data.shape]
    if times and not fitting and labels.names_time(f"{times[0].name} {times[0].unit}"):
        reading.refuse(
            f"it is inconsistent: {data.path} is {' × '.join(map(str, data.shape))}, "
            f"but its time axis {times[0].path} has {times[0].size} points."
        )
    if not fitting and any(labels.names_frequency(array.name) and array.size in data.shape for array in others):
        reading.refuse("it holds spectra. Inspector needs the time traces.")
    # Beside the delay there may be a clock time for each trace; the delay is the one in ps or fs.
    time = max(fitting, key=lambda one: (_is_delay(one), one.size), default=None)
    if time is not None and len(fitting) > 1:
        reading.assume(f"{time.path} is taken as the time axis.")
    return time


def _label(reading: Reading, array: Array, is_time: bool = False) -> str:
    if array.unit:
        return f"{array.name} [{array.unit}]"
    return reading.with_unit(array.name, "time", "t") if is_time else reading.with_length_unit(array.name)


def _time_ps(reading: Reading, time: Array | None, samples: int) -> Floats:
    if time is not None:
        return reading.time_axis(
            np.sort(time.load().ravel()) if _falls(time) else time.load(), _label(reading, time, is_time=True)
        )
    if step := reading.stated(*_STEP_NAMES):
        start = reading.stated(*_START_NAMES)
        return reading.time_axis(
            (start[0] if start else 0) + step[0] * np.arange(samples), reading.with_unit(step[1], "time", "t")
        )
    if reading.options.time_step_ps is None:
        reading.ask(
            "time_step_ps",
            "The file has no time axis. How many ps lie between samples?",
            (),
            f"{samples} samples",
        )
    return np.arange(samples) * reading.options.time_step_ps


def _reference(arrays: list[Array], time_ps: Floats) -> Trace | None:
    fitting = (array for array in arrays if array.is_vector and array.size == len(time_ps))
    return next(
        (Trace(time_ps, array.load().ravel()) for array in fitting if labels.names_reference(array.name)),
        None,
    )


def _single_trace(reading: Reading, data: Array, others: list[Array]) -> Scan:
    reading.check_size(1, max(data.shape))
    if data.is_vector:
        signal = reading.picture = data.load().ravel()
        time = _find_time(reading, data, others)
        if time is None and not reading.stated(*_STEP_NAMES) and reading.options.time_step_ps is None:
            reading.refuse(f"it holds no THz trace: {data.path} has no time axis.")
        time_ps, signal = _time_ps(reading, time, data.size), signal[::-1] if _falls(time) else signal
    else:
        times, signal = data.load().T if data.shape[1] == 2 else data.load()
        time_ps = reading.time_axis(times)
    return reading.single(time_ps, signal, _reference(others, time_ps), data.unit or None)


def _stated_order(reading: Reading, data: Array) -> str | None:
    """A cube's axes as stored, from their labels, the file's words or the user's."""
    if len(data.shape) != 3:
        return None

    def letters(names: list[str] | tuple[str, ...]) -> str:
        return "".join("t" if labels.names_time(name) else axis_named(name) or "" for name in names)

    if sorted(order := letters(data.axis_labels)) == ["t", "x", "y"]:
        return order
    said = reading.said("axes", "dims", "dimensions", "axisorder", "order")
    order = said.lower() if len(said) == 3 else letters(re.findall(r"\w+", said))
    if sorted(order) != ["t", "x", "y"]:
        order = reading.options.axes or ""
    return (order[::-1] if data.is_reversed else order) or None


def _ask_order(reading: Reading, data: Array, time_axes: list[int]) -> None:
    choices = {}
    for time_axis in time_axes:
        for first, second in ("yx", "xy"):
            letters = [first, second]
            letters.insert(time_axis, "t")
            size = dict(zip(letters, data.shape, strict=True))
            name = "".join(letters[::-1] if data.is_reversed else letters)
            choices[name] = f"{name}: {size['x']} pixels wide, {size['y']} high, {size['t']} samples"
    text = f"The file does not say which axis of {data.path} is which. What is their order?"
    reading.ask("axes", text, list(choices), "\n".join(choices.values()))


def _time_axis_of(reading: Reading, data: Array, time: Array | None, order: str | None) -> int:
    length = max(data.shape) if time is None else time.size
    fitting = [axis for axis, size in enumerate(data.shape) if size == length]
    if order is not None:
        if time is not None and order.index("t") not in fitting:
            reading.refuse(
                f"with those axes its traces would have {data.shape[order.index('t')]} samples, not {length}."
            )
        return order.index("t")
    if len(data.shape) == 3 and len(fitting) > 1:
        _ask_order(reading, data, fitting)
    if len(fitting) > 1:
        reading.assume(f"{data.path} is square; each of its rows is taken as one trace.")
        return 0 if data.is_reversed else 1
    return fitting[0]


def _named(arrays: list[Array], axis: str, fits: Callable[[Array], bool]) -> Array | None:
    return next((array for array in arrays if axis_named(array.name) == axis and fits(array)), None)


def _by_position(reading: Reading, arrays: list[Array], pixels: tuple[int, ...]) -> tuple[Grid, Ints] | None:
    """The grid, when the file gives each trace its own position."""
    count = math.prod(pixels)

    def one_each(array: Array) -> bool:
        return array.shape == pixels or (array.is_vector and array.size == count)

    x, y = _named(arrays, "x", one_each), _named(arrays, "y", one_each)
    if x and y:
        return place_by_position(reading, x.load(), y.load(), (_label(reading, x), _label(reading, y)))
    tables = [
        array
        for array in arrays
        if any(array.shape in ((*pixels, width), (width, *pixels)) for width in (2, 3)) or (array.shape == (count, 2))
    ]
    named = [array for array in tables if _names_places(array)]
    if table := next(iter(named or (tables if len(tables) == 1 else [])), None):
        is_last = table.shape[:-1] in (pixels, (count,))
        across, down = (np.moveaxis(table.load(), -1, 0) if is_last else table.load())[:2]
        if "yx" in words(table.name):
            across, down = down, across
        if not named:
            reading.assume(f"{table.path} is taken as the x and y of each trace.")
        return place_by_position(reading, across, down, (_label(reading, table),) * 2)
    if odd := next(
        (array for array in arrays if _names_places(array) and len(array.shape) == 2 and min(array.shape) > 1), None
    ):
        reading.refuse(f"it is inconsistent: {odd.path} has {max(odd.shape)} positions for {count} traces.")
    if count != max(pixels):
        return None
    placed = (array for array in arrays if one_each(array) and _names_places(array))
    if line := x or y or next(placed, None):
        along, fixed = line.load().ravel(), np.zeros(count)
        across, down = (fixed, along) if line is y else (along, fixed)
        return place_by_position(reading, across, down, (_label(reading, line),) * 2)
    return None


def _pixel_counts(reading: Reading, arrays: list[Array]) -> tuple[int | None, int | None]:
    """How many pixels the file says lie along x and y."""
    counts = []
    for axis, names in (("x", ("nx", "columns", "cols", "width")), ("y", ("ny", "rows", "height"))):
        vector, stated = _named(arrays, axis, lambda array: array.is_vector), reading.stated(*names)
        counts.append(vector.size if vector else int(stated[0]) if stated else None)
    return counts[0], counts[1]


def _listed_in_rows(reading: Reading, arrays: list[Array], count: int) -> Ints:
    columns, rows = _pixel_counts(reading, arrays)
    if columns and rows and columns * rows == count and reading.options.columns is None:
        reading.assume("The traces are taken to run along x, row after row.")
    else:
        columns = row_length(reading, count)
    return np.pad(np.arange(count), (0, -count % columns), constant_values=-1).reshape(-1, columns)


def _x_is_slow(reading: Reading, data: Array, arrays: list[Array], time_axis: int, order: str | None) -> bool:
    slow, fast = (size for axis, size in enumerate(data.shape) if axis != time_axis)
    columns, rows = _pixel_counts(reading, arrays)
    if slow != fast and (columns, rows) in ((slow, fast), (fast, slow)):
        return columns == slow
    if order is not None:
        return order.replace("t", "") == "xy"
    if min(slow, fast) > 1:
        _ask_order(reading, data, [time_axis])
    return fast == 1


def _axes_mm(reading: Reading, arrays: list[Array], columns: int, rows: int) -> tuple[Floats, Floats]:
    """In stored order: from the file's x and y vectors if it has them."""
    vectors = [array for array in arrays if array.is_vector]
    found = [_named(vectors, axis, lambda array: True) for axis in "xy"]
    if not any(found) and columns != rows:
        ramps = [array for array in vectors if array.size in (columns, rows) and _rises_or_falls(array)]
        found = [next((array for array in ramps if array.size == count), None) for count in (columns, rows)]
    x, y = found
    if x is None or y is None:
        return stated_axes(reading, columns, rows)
    if (x.size, y.size) != (columns, rows):
        reading.refuse(
            f"it is inconsistent: {x.path} and {y.path} have {x.size} and {y.size} points, "
            f"but the scan is {columns} × {rows} pixels."
        )
    across, down = np.meshgrid(x.load().ravel(), y.load().ravel())
    grid, index = place_by_position(reading, across, down, (_label(reading, x), _label(reading, y)))
    if index.shape != (rows, columns):
        reading.refuse("its x or y axis is not evenly spaced.")
    return grid.x_mm[np.argsort(index[0])], grid.y_mm[np.argsort(index[:, 0])]
