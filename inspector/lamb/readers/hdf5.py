"""HDF5 files: the Open Guided Waves layout, and Inspector's own."""

import json
from datetime import datetime
from pathlib import Path

import h5py
import numpy as np

from inspector.core.arrays import Floats
from inspector.core.hdf5 import attributes, is_hdf5, open_hdf5
from inspector.lamb.layout import Layout
from inspector.lamb.options import CELSIUS_RANGE
from inspector.lamb.readers.reading import Capture, Reading, as_floats, positive
from inspector.lamb.writer import FORMAT, FORMAT_VERSION, RECORD_ARRAYS, RECORD_NUMBERS

_PROBES_AGREE_CELSIUS = 4


def is_saved(path: Path) -> bool:
    if not is_hdf5(path):
        return False
    with open_hdf5(path) as file:
        return attributes(file).get("inspector_format") == FORMAT


def is_guided_waves(path: Path) -> bool:
    if not is_hdf5(path):
        return False
    with open_hdf5(path) as file:
        return "pitchcatch" in file


def read_saved(reading: Reading) -> list[Capture]:
    with open_hdf5(reading.path) as file:
        said = file.attrs
        if said["format_version"] > FORMAT_VERSION:
            reading.refuse(f"a newer Inspector ({said.get('app_version')}) saved it. Update Inspector to open it.")
        reading.unit, reading.simulated = said["unit"], bool(said["simulated"])
        reading.assumed += json.loads(said["assumed"])
        reading.metadata |= json.loads(said["metadata"])
        reading.celsius = float(said["celsius"]) if "celsius" in said else None
        reading.recorded = datetime.fromisoformat(said["recorded"]) if "recorded" in said else None
        if (table := file.get("layout")) is not None:
            assumed = tuple(json.loads(table.attrs["assumed"]))
            reading.layout = Layout(table["numbers"][()], table["xy_mm"][()], table.attrs["name"], assumed)
        return [_saved_capture(reading, group) for group in file["records"].values()]


def _saved_capture(reading: Reading, group: h5py.Group) -> Capture:
    reading.check_size(*group["signals"].shape)
    fields = {name: group[name][()] for name in RECORD_ARRAYS if name in group}
    fields |= {name: float(group.attrs[name]) for name in RECORD_NUMBERS}
    capture = Capture(**fields, is_settled=True)
    if not len(capture.pairs) == len(capture.signals) == len(capture.start_s):
        reading.refuse("it is damaged: its paths and its signals differ in number.")
    return capture


def read_guided_waves(reading: Reading) -> list[Capture]:
    with open_hdf5(reading.path) as file:
        for name in ("pitchcatch/catch", "command/pitchcatch/channels"):
            if not isinstance(file.get(name), h5py.Dataset) or not file[name].size:
                reading.refuse(f"it has the Open Guided Waves layout, but no {name}.")
        reading.metadata |= attributes(file)
        reading.check_size(1, max(file["pitchcatch/catch"].size, file["command/pitchcatch/channels"].size))
        channels = np.atleast_2d(file["command/pitchcatch/channels"][()])
        channels = channels if channels.shape[1] == 2 else channels.T
        if channels.shape[1:] != (2,):
            reading.refuse(f"its channels have shape {channels.shape}, and not two numbers for each path.")
        pairs = reading.pairs(channels.astype(float) + 1)
        signals = _by_path(reading, file["pitchcatch/catch"], len(pairs))
        pitch, excitation = file.get("pitchcatch/pitch"), None
        if pitch is not None and pitch.size:
            excitation = _by_path(reading, pitch, 1 if pitch.size == signals.shape[1] else len(pairs))
            if excitation.shape[1] != signals.shape[1]:
                reading.refuse(f"its pitch has {excitation.shape[1]} samples, but its catch {signals.shape[1]}.")
        rate, frequency, cycles = (
            positive(_values(file, f"command/pitchcatch/{name}"))
            for name in ("sampling_frequency", "signal_frequency", "signal_cycles")
        )
        _note_temperature(reading, _values(file, "Temperature/values"))
    burst_s = cycles / frequency if cycles and frequency else None
    excitation = None if excitation is None else np.broadcast_to(excitation, signals.shape)
    return [Capture(pairs, signals, reading.sample_rate(rate), np.zeros(len(pairs)), frequency, burst_s, excitation)]


def _values(file: h5py.File, name: str) -> Floats:
    return np.ravel(file[name][()]).astype(float) if name in file and file[name].size else np.empty(0)


def _by_path(reading: Reading, dataset: h5py.Dataset, paths: int) -> Floats:
    """MATLAB writes these arrays turned over."""
    shape = (1, *dataset.shape) if dataset.ndim == 1 else dataset.shape
    if len(shape) != 2 or paths not in shape or dataset.dtype.kind not in "fiu":
        reading.refuse(f"it lists {paths} paths, but {dataset.name} holds {dataset.dtype} in shape {dataset.shape}.")
    reading.check_size(paths, dataset.size // paths)
    values = as_floats(dataset[()]).reshape(shape)
    return values if shape[0] == paths else np.ascontiguousarray(values.T)


def _note_temperature(reading: Reading, values: Floats) -> None:
    values = values[np.isfinite(values)]
    plausible = values[(values >= CELSIUS_RANGE[0]) & (values <= CELSIUS_RANGE[1])]
    if len(plausible) < len(values):
        reading.assume(f"A temperature of {np.setdiff1d(values, plausible)[0]:g} °C is not plausible, and is left out.")
    if len(plausible):
        reading.celsius = float(plausible.mean())
        if np.ptp(plausible) > _PROBES_AGREE_CELSIUS:
            reading.assume(
                f"The temperatures run from {plausible.min():.1f} to {plausible.max():.1f} °C; their mean is used."
            )
