"""Opening Lamb measurements. Readers are tried in the table's order, and go by content, not by name."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np

from inspector.core.errors import InspectorError
from inspector.core.hdf5 import HDF5_SUFFIXES, is_hdf5
from inspector.core.progress import Progress, portion, silent
from inspector.core.provenance import sha256_of
from inspector.core.reading import is_mat, refusing_damage
from inspector.lamb.measurement import Measurement
from inspector.lamb.options import ReadOptions
from inspector.lamb.readers import hdf5, labview, matlab, text
from inspector.lamb.readers.channels import as_paths
from inspector.lamb.readers.folder import TEXT_SUFFIXES, Found, find_measurements, first_file
from inspector.lamb.readers.names import NamedFile, date_in, map_files, preview
from inspector.lamb.readers.reading import Capture, Channels, Reading
from inspector.lamb.readers.records import make_records


@dataclass(frozen=True)
class Reader:
    name: str
    suffixes: tuple[str, ...]
    """For file dialogs, and for picking a folder's files."""
    recognises: Callable[[Path], bool]
    read: Callable[[Reading], list[Capture] | Channels]


_TEXT = Reader("Oscilloscope or plain text", TEXT_SUFFIXES, text.is_timed_like_a_scope, text.read)
READERS = (
    Reader("Inspector measurement", HDF5_SUFFIXES, hdf5.is_saved, hdf5.read_saved),
    Reader("Open Guided Waves", HDF5_SUFFIXES, hdf5.is_guided_waves, hdf5.read_guided_waves),
    Reader("MATLAB setup and signals", (".mat",), matlab.is_setup, matlab.read_setup),
    Reader("MATLAB coupon", (".mat",), matlab.is_coupon, matlab.read_coupon),
    Reader("LabVIEW LVM", (".lvm",), labview.is_lvm, labview.read_lvm),
    Reader("LabVIEW TDMS", (".tdms",), labview.is_tdms, labview.read_tdms),
    _TEXT,
)
_SUFFIXES = {suffix for reader in READERS for suffix in reader.suffixes}
_NO_OPTIONS = ReadOptions()
_STEADY_CELSIUS = 2


def dialog_filters() -> str:
    kinds = {"Lamb measurements": sorted(_SUFFIXES)} | {reader.name: list(reader.suffixes) for reader in READERS}
    listed = (f"{name} ({' '.join(f'*{suffix}' for suffix in suffixes)})" for name, suffixes in kinds.items())
    return ";;".join([*listed, "All files (*)"])


def is_lamb(path: Path) -> bool:
    """Whether a file, or a folder's first one, is recognisably a Lamb measurement. It reads only the head."""
    with suppress(InspectorError), refusing_damage(path):
        file = first_file(path, _SUFFIXES) if path.is_dir() else path
        return file is not None and any(reader.recognises(file) for reader in READERS)
    return False


def open_measurement(path: Path | str, options: ReadOptions = _NO_OPTIONS, progress: Progress = silent) -> Measurement:
    """A file, or a folder of one measurement's paths, frequencies or repeats."""
    path = Path(path).absolute()
    first, *others = _find(path, options)
    if others:
        names = ", ".join(found.source.name for found in (first, *others)[:3]) + ", …" * (len(others) > 2)
        raise InspectorError(
            f"{path.name} holds {len(others) + 1} measurements ({names}). Open one of them, or all as a series. "
            "The files of one measurement are named by path (A1_S2), frequency (100kHz) or repeat (rep1)."
        )
    return _open(first, options, progress)


def open_many(
    paths: Iterable[Path | str], options: ReadOptions = _NO_OPTIONS, progress: Progress = silent
) -> list[Measurement]:
    """Every measurement in these files and folders; a folder's come in natural name order."""
    found = [one for path in paths for one in _find(Path(path).absolute(), options)]
    steps = (portion(progress, done / len(found), (done + 1) / len(found)) for done in range(len(found)))
    return [_open(one, options, step) for one, step in zip(found, steps, strict=True)]


def _find(path: Path, options: ReadOptions) -> list[Found]:
    with refusing_damage(path):
        if not path.is_dir():
            return [Found(path, map_files([path], options.files)[0])]
        if found := find_measurements(path, _SUFFIXES, options.files):
            return found
    raise InspectorError(f"{path.name} holds no measurement files. Their names end in {', '.join(sorted(_SUFFIXES))}.")


def _open(found: Found, options: ReadOptions, progress: Progress) -> Measurement:
    whole, parts, captures = Reading(found.source, options, progress), [], []
    for done, files in enumerate(sets := _channel_sets(found.files)):
        progress(done / len(sets), f"Reading {files[0].path.name}")
        parts.append(part := Reading(files[0].path, options, progress))
        captures += _read(part, files)
        whole.metadata = part.metadata | whole.metadata
        for sentence in part.assumed:
            whole.assume(sentence)
    if len(units := {part.unit for part in parts}) > 1:
        whole.refuse(f"its files give their signals in different units: {', '.join(sorted(units))}.")
    if found.left_out:
        whole.assume(f"These were not read: {', '.join(found.left_out)}.")
    if len(found.files) > 1:
        whole.metadata["files"] = preview(found.files, len(found.files))
    records, hashes = (
        make_records(whole, captures),
        [sha256_of(path) for path in sorted(one.path for one in found.files)],
    )
    return Measurement(
        found.source,
        records,
        _celsius(whole, [part.celsius for part in parts if part.celsius is not None]),
        parts[0].recorded or date_in(found.source.name) or date_in(found.source.parent.name),
        parts[0].layout,
        units.pop(),
        any(part.simulated for part in parts),
        tuple(whole.assumed),
        whole.metadata,
        hashes[0] if len(hashes) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest(),
    )


def _channel_sets(files: list[NamedFile]) -> list[list[NamedFile]]:
    """Each file alone, but for those that are the channels of one acquisition."""
    sets: dict[object, list[NamedFile]] = {}
    for file in files:
        sets.setdefault((file.rest, file.pair, file.frequency_hz) if file.channel else file.path, []).append(file)
    return list(sets.values())


def _read(reading: Reading, files: list[NamedFile]) -> list[Capture]:
    content = _read_file(reading)
    for file in files[1:]:
        other = _read_file(replace(reading, path=file.path, metadata={}))
        if not (isinstance(content, Channels) and isinstance(other, Channels) and _share_a_clock(content, other)):
            reading.refuse(f"it is named as a channel beside {file.path.name}, but they were not sampled together.")
        values = np.concatenate([content.values, other.values])
        content = replace(content, names=content.names + other.names, units=content.units + other.units, values=values)
    captures = [as_paths(reading, content, files[0])] if isinstance(content, Channels) else content
    return [replace(capture, named_hz=files[0].frequency_hz) for capture in captures]


def _share_a_clock(one: Channels, other: Channels) -> bool:
    clocks = [(each.values.shape[1], each.sample_rate_hz, each.start_s * each.sample_rate_hz) for each in (one, other)]
    return np.allclose(clocks[0], clocks[1], rtol=1e-6, atol=0.1)


def _read_file(reading: Reading) -> list[Capture] | Channels:
    path = reading.path
    with refusing_damage(path):
        reader = next((reader for reader in READERS if reader is not _TEXT and reader.recognises(path)), _TEXT)
        if reader is _TEXT and (is_hdf5(path) or is_mat(path)):
            reading.refuse(
                "its layout is none that Inspector reads for Lamb waves: Open Guided Waves, a saved measurement, or "
                "a MAT file before version 7.3 with the variable setup or coupon."
            )
        content = reader.read(reading)
    if not content:
        reading.refuse("it holds no signals.")
    reading.metadata.setdefault("format", reader.name)
    return content


def _celsius(reading: Reading, stated: list[float]) -> float | None:
    typed = reading.options.celsius
    if stated and max(stated) - min(stated) > _STEADY_CELSIUS:
        reading.assume(f"Its files were recorded at {min(stated):.1f} to {max(stated):.1f} °C.")
    if stated and typed is not None and abs(typed - fmean(stated)) > 0.05:
        reading.assume(f"The temperature is {typed:g} °C, as the user chose. The file states {fmean(stated):.1f} °C.")
    return fmean(stated) if stated and typed is None else typed
