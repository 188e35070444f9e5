"""Opening a THz scan. Readers are tried in the table's order, and go by content, not by name."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from inspector.core.errors import InspectorError
from inspector.core.hdf5 import is_hdf5
from inspector.core.progress import Progress, silent
from inspector.core.reading import is_mat, refusing_damage
from inspector.thz.options import ReadOptions
from inspector.thz.readers import containers, dotthz, folder, teraview, text
from inspector.thz.readers.reading import Reading
from inspector.thz.scan import Scan, Trace


@dataclass(frozen=True)
class Reader:
    name: str
    suffixes: tuple[str, ...]
    """For file dialogs only."""
    recognises: Callable[[Path], bool]
    read: Callable[[Reading], Scan]


READERS = (
    Reader("Folder of traces", (), folder.recognises, folder.read),
    Reader("TeraView project", (".tprj",), teraview.recognises, teraview.read),
    Reader("dotTHz", (".thz",), dotthz.recognises, dotthz.read),
    Reader("HDF5", (".h5", ".hdf5", ".hdf"), is_hdf5, containers.read_hdf5),
    Reader("MATLAB", (".mat",), is_mat, containers.read_mat),
    Reader("NumPy archive", (".npz",), containers.is_zip, containers.read_npz),
    Reader("Text trace", (".txt", ".csv", ".dat", ".tsv"), text.recognises, text.read),
)


def open_scan(source: Path | str, options: ReadOptions | None = None, progress: Progress = silent) -> Scan:
    """Read a scan's description. Traces stay on disk where the format allows it."""
    reading = Reading(Path(source).absolute(), options or ReadOptions(), progress)
    with refusing_damage(reading.path):
        reader = next(reader for reader in READERS if reader.recognises(reading.path))
        reading.format = reader.name
        return reader.read(reading)


def open_trace(source: Path) -> Trace:
    """A file with one trace, to serve as a reference."""
    scan = open_scan(source)
    if scan.trace_index.size > 1:
        raise InspectorError(f"{scan.name} holds {scan.trace_index.size} traces. A reference is a single one.")
    return Trace(scan.time_ps, scan.read(0, 0), scan.name)
