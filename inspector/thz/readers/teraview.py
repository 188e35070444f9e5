"""TeraView projects (.tprj): images and single spectra."""

import json
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from inspector.core.hdf5 import attributes, open_hdf5
from inspector.thz.readers.placing import place_by_order, stated_axes
from inspector.thz.readers.reading import Reading
from inspector.thz.readers.staging import stage
from inspector.thz.scan import Scan, Trace

_MEASUREMENTS = "TerapulseDocument/Measurements"
_RENAMED = {
    "axis1_spacing": "dx [mm]",
    "axis2_spacing": "dy [mm]",
    "axis1_min": "x_min [mm]",
    "axis2_min": "y_min [mm]",
}


def recognises(path: Path) -> bool:
    if not h5py.is_hdf5(path):
        return False
    with open_hdf5(path) as file:
        return "TerapulseDocument" in file


def read(reading: Reading) -> Scan:
    with open_hdf5(reading.path) as file:
        found: dict[str, h5py.Group] = {}
        for kind in ("Image Data", "Spectra Data"):
            groups = [group for group in file.get(f"{_MEASUREMENTS}/{kind}", {}).values() if "sample" in group]
            for group in sorted(groups, key=_name):
                found[_name(group) if _name(group) not in found else group.name] = group
        if not found:
            reading.refuse("this TeraView project holds no image and no spectrum.")
        group = list(found.values())[reading.choose(list(found))]
        reading.metadata = attributes(group["sample"])
        token = json.loads(reading.metadata.get("UserScanSettings", "{}")).get("MeasurementConfig", {}).get("Token", {})
        reading.metadata["module_name"] = str(token.get("module_name", ""))
        references = (group.get(f"{name}/sample") for name in ("reference", "Current Reference"))
        reference = next((_trace(reading, node) for node in references if node is not None and "ydata" in node), None)
        if "data" in group["sample"]:
            return _read_image(reading, group["sample"], token.get("scanner_config", {}), reference)
        sample = _trace(reading, group["sample"])
        return reading.single(sample.time_ps, sample.signal, reference)


def _name(group: h5py.Group) -> str:
    return attributes(group["sample"]).get("SampleName") or group.name.rsplit("/", 1)[-1]


def _trace(reading: Reading, node: h5py.Group) -> Trace:
    if node["xdata"].size != node["ydata"].size:
        reading.refuse(f"it is inconsistent: {node['ydata'].size} samples go with {node['xdata'].size} times.")
    reading.check_size(1, node["xdata"].size)
    return Trace(reading.time_axis(node["xdata"][()], "ps"), node["ydata"][()].ravel().astype(float))


def _read_image(reading: Reading, node: h5py.Group, scanner: dict[str, Any], reference: Trace | None) -> Scan:
    data = node["data"]
    samples = int(float(reading.metadata.get("WfmLength", data.shape[0])))
    reading.check_size(data.shape[1], samples)
    lengths = node["line"][()].ravel().astype(int)
    if lengths.sum() != data.shape[1] or lengths.min() < 0 or samples > data.shape[0]:
        reading.refuse(
            f"it is inconsistent: its lines add up to {lengths.sum()} pixels of {samples} samples, "
            f"but it holds {data.shape[1]} of {data.shape[0]}."
        )
    offset, step = (float(reading.metadata[key]) for key in ("X_Offset", "X_Spacing"))
    time_ps = reading.time_axis(offset + step * np.arange(samples), "ps")

    columns = int(lengths.max())
    reading.check_size(columns * len(lengths), samples)
    span, pitch = (
        abs(scanner.get("axis1_max", np.nan) - scanner.get("axis1_min", np.nan)),
        scanner.get("axis1_spacing", 0),
    )
    if pitch and abs(span / abs(pitch) + 1 - columns) > max(2, 0.15 * columns):
        if reading.options.pitch_mm is None:
            preview = f"stated: {pitch:g} mm\n{columns} pixels over {span:g} mm: {span / max(columns - 1, 1):.4g} mm"
            reading.ask("pitch_mm", "Its pitch contradicts its extent. What is the pitch along x in mm?", (), preview)
        scanner = scanner | {"axis1_spacing": reading.options.pitch_mm}
    reading.metadata |= {name: str(scanner[key]) for key, name in _RENAMED.items() if key in scanner}
    x_mm, y_mm = stated_axes(reading, columns, len(lengths))
    if lengths.min() < columns:
        reading.assume("Its lines differ in length; the pixels of a short line are taken to be missing at its end.")
    stored = np.full((len(lengths), columns), -1)
    stored[np.arange(columns) < lengths[:, None]] = np.arange(data.shape[1])
    traces = stage(reading, data, 0, samples)
    return reading.scan(time_ps, traces, *place_by_order(reading, traces, stored, x_mm, y_mm), reference)
