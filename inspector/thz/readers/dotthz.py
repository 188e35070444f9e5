"""dotTHz: an image, a group for each position, or single measurements."""

import re
from pathlib import Path

import h5py
import numpy as np

from inspector.core.arrays import Floats
from inspector.core.hdf5 import attributes, open_hdf5
from inspector.thz.readers.labels import names_reference
from inspector.thz.readers.placing import place_by_order, place_by_position, stated_axes
from inspector.thz.readers.reading import Reading
from inspector.thz.readers.staging import allocate, stage
from inspector.thz.scan import Scan, Trace
from inspector.thz.traces import ArrayTraces


def recognises(path: Path) -> bool:
    if not h5py.is_hdf5(path):
        return False
    with open_hdf5(path) as file:
        return any(_is_measurement(node) for node in file.values())


def _is_measurement(node: h5py.HLObject) -> bool:
    return isinstance(node, h5py.Group) and "ds1" in node


def read(reading: Reading) -> Scan:
    with open_hdf5(reading.path) as file:
        groups = {name: node for name, node in file.items() if _is_measurement(node)}
        images = [name for name, group in groups.items() if any(data.ndim == 3 for data in _datasets(group).values())]
        if not images and len(groups) > 1 and reading.options.measurement is None:
            places = [_position(reading, group) for group in groups.values()]
            if all(places) and len({place[:2] for place in places if place}) > 1:
                return _read_points(reading, list(groups.values()), [place for place in places if place])
        names = images or sorted(groups, key=_natural_order)
        group = groups[names[reading.choose(names)]]
        reading.metadata = _metadata(group)
        if images:
            return _read_image(reading, group)
        sample, reference = _traces(reading, group)
        return reading.single(sample.time_ps, sample.signal, reference)


def _natural_order(name: str) -> list[str]:
    return [part.zfill(12) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def _described(description: str, prefix: str) -> dict[str, str]:
    """`ds1` → its name, from `Sample, Ref` or `ds1:Sample, ds2:Ref`."""
    names = {}
    for number, part in enumerate(description.split(","), 1):
        key, colon, name = part.strip().partition(":")
        is_prefixed = colon and re.fullmatch(rf"{prefix}\d+", key)
        names[key if is_prefixed else f"{prefix}{number}"] = (name if is_prefixed else part).strip()
    return names


def _metadata(group: h5py.Group) -> dict[str, str]:
    stored = attributes(group)
    names = _described(stored.pop("mdDescription", ""), "md")
    return {names.get(key) or key: text for key, text in stored.items()}


def _datasets(group: h5py.Group) -> dict[str, h5py.Dataset]:
    """By their described names, in number order."""
    names = _described(attributes(group).get("dsDescription", ""), "ds")
    keys = sorted((key for key in group if isinstance(group.get(key), h5py.Dataset)), key=_natural_order)
    return {f"{key} {names.get(key, '')}": group[key] for key in keys}


def _trace(reading: Reading, data: h5py.Dataset) -> Trace:
    if data.ndim != 2 or 2 not in data.shape:
        reading.refuse(f"{data.name} has shape {data.shape}, where a trace is time and signal in two columns.")
    reading.check_size(1, max(data.shape))
    time, signal = data[()].T if data.shape[1] == 2 else data[()]
    return Trace(reading.time_axis(time, _time_unit(time)), np.asarray(signal, float))


def _time_unit(time: Floats) -> str:
    """The format prescribes ps. A file that plainly breaks it is asked about."""
    return "ps" if 0.0005 <= abs(time[-1] - time[0]) / len(time) <= 1 else ""


def _traces(reading: Reading, group: h5py.Group) -> tuple[Trace, Trace | None]:
    datasets = {name: data for name, data in _datasets(group).items() if data.size}
    if not datasets:
        reading.refuse(f"its measurement {group.name} is empty.")
    sample = next((name for name in datasets if not names_reference(name)), next(iter(datasets)))
    return _trace(reading, datasets.pop(sample)), _reference(reading, datasets)


def _reference(reading: Reading, datasets: dict[str, h5py.Dataset]) -> Trace | None:
    found = [data for name, data in datasets.items() if names_reference(name) and data.ndim == 2]
    return _trace(reading, found[0]) if found else None


def _position(reading: Reading, group: h5py.Group) -> tuple[float, float, str] | None:
    reading.metadata = _metadata(group)
    x, y = (reading.stated(axis, f"{axis}position", f"position{axis}", f"{axis}pos") for axis in "xy")
    if along := x or y:
        return x[0] if x else 0.0, y[0] if y else 0.0, along[1]
    if along := reading.stated("position"):
        is_y = reading.metadata.get("axis", "").lower() == "y"
        return (0.0, along[0], along[1]) if is_y else (along[0], 0.0, along[1])
    coordinates = group.attrs.get("coordinates")
    if isinstance(coordinates, np.ndarray) and coordinates.dtype.kind in "fiu" and coordinates.size >= 2:
        return float(coordinates.flat[0]), float(coordinates.flat[1]), ""
    return None


def _read_points(reading: Reading, groups: list[h5py.Group], places: list[tuple[float, float, str]]) -> Scan:
    reading.metadata = _metadata(groups[0])
    x, y, labels = zip(*places, strict=True)
    first, reference = _traces(reading, groups[0])
    grid, index = place_by_position(reading, np.array(x), np.array(y), (labels[0], labels[0]))
    values = allocate(reading, len(groups), len(first.time_ps))
    for number, group in enumerate(groups):
        reading.progress(number / len(groups), "Reading traces")
        trace, _ = _traces(reading, group)
        reading.check_same_time(first.time_ps, trace.time_ps, groups[0].name, group.name)
        values[number] = trace.signal
    return reading.scan(first.time_ps, ArrayTraces(values), grid, index, reference)


def _read_image(reading: Reading, group: h5py.Group) -> Scan:
    datasets = _datasets(group)
    cube = next(data for data in datasets.values() if data.ndim == 3)
    time = next((data for data in datasets.values() if data.ndim in (1, 2) and data.size == max(data.shape)), None)
    size = " × ".join(map(str, cube.shape))
    if time is None:
        reading.refuse(f"its {size} cube has no time axis.")
    if time.size != cube.shape[2]:
        reading.refuse(
            f"it is inconsistent: its {size} cube has {cube.shape[2]} samples in a trace, "
            f"but its time axis has {time.size}. Export it again."
        )
    reading.check_size(cube.shape[0] * cube.shape[1], cube.shape[2])
    times = time[()].ravel()
    time_ps = reading.time_axis(times, _time_unit(times))

    width, height = reading.stated("width"), reading.stated("height")
    x_is_slow = reading.options.axes != "yxt"
    if width and height and width[1].lower() == "width":
        stated = (width[0], height[0])
        if stated[::-1] == cube.shape[:2] and stated != cube.shape[:2]:
            reading.assume("By its stated width and height, the cube is stored as (y, x, t).")
            x_is_slow = False
        elif np.abs(np.subtract(stated, cube.shape[:2])).max() > 1:
            reading.refuse(
                f"it is inconsistent: it states {width[0]:g} × {height[0]:g} pixels but holds a {size} cube."
            )
    columns, rows = cube.shape[:2] if x_is_slow else cube.shape[1::-1]
    reading.show_middle_trace(cube, 2)
    x_mm, y_mm = stated_axes(reading, columns, rows)
    traces = stage(reading, cube, 2)
    grid, index = place_by_order(
        reading, traces, np.arange(traces.count).reshape(cube.shape[:2]), x_mm, y_mm, x_is_slow
    )
    return reading.scan(time_ps, traces, grid, index, _reference(reading, datasets))
