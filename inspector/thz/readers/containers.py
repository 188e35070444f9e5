"""HDF5, MAT and NPZ files as flat lists of named arrays, for `arrays` to make sense of."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from inspector.core.hdf5 import as_text, attributes, open_hdf5
from inspector.core.reading import starts_with
from inspector.thz.readers import staging
from inspector.thz.readers.arrays import Array, scan_from_arrays
from inspector.thz.readers.reading import MOST_PIXELS, Reading
from inspector.thz.scan import Scan


def is_zip(path: Path) -> bool:
    return starts_with(path, b"PK\x03\x04")


def read_hdf5(reading: Reading) -> Scan:
    """MATLAB 7.3 files too, which are HDF5 with every array's axes reversed."""
    arrays: list[Array] = []

    def note(name: str, node: h5py.HLObject) -> None:
        said = attributes(node)
        reading.metadata |= {f"{name}/{key}".lstrip("/"): text for key, text in said.items()}
        if not isinstance(node, h5py.Dataset) or node.shape is None or name.startswith("#"):
            return
        if said.get("MATLAB_class") == "char" and node.size < 1000:
            reading.metadata[name] = "".join(map(chr, node[()].ravel()))
        elif node.size == 1 or (node.dtype.kind in "OS" and node.size < 8):
            unit = f" [{said['units']}]" if "units" in said else ""
            reading.metadata[name + unit] = as_text(node[()])
        elif node.dtype.names and node.ndim == 1 and node.size <= MOST_PIXELS:
            fields = (field for field in node.dtype.names if node.dtype[field].kind in "fiu")
            arrays.extend(Array(f"{name}/{field}", node[field]) for field in fields)
        elif node.ndim > 3 and node.nbytes <= staging.IN_MEMORY_BYTES and node.dtype.kind in "fiu":
            arrays.append(Array(name, np.squeeze(node[()]), is_reversed="MATLAB_class" in said))
        elif node.dtype.kind in "fiuc":
            unit = next((text for key, text in said.items() if key.lower() in ("unit", "units")), "")
            labels = [dimension.label or (dimension[0].name if len(dimension) else "") for dimension in node.dims]
            axes = tuple(label.rsplit("/", 1)[-1] for label in labels)
            arrays.append(Array(name, node, unit, axes, is_reversed="MATLAB_class" in said))

    with open_hdf5(reading.path) as file:
        note("", file)
        file.visititems(note)
        return scan_from_arrays(reading, arrays)


def read_mat(reading: Reading) -> Scan:
    from scipy.io import loadmat

    def leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
        if isinstance(value, dict):
            for key, inner in value.items():
                if not key.startswith("__"):
                    yield from leaves(f"{name}/{key}".lstrip("/"), inner)
        elif isinstance(value, np.ndarray | str | int | float):
            yield name, np.asarray(value)

    return _from_loaded(reading, leaves("", loadmat(reading.path, simplify_cells=True)))


def read_npz(reading: Reading) -> Scan:
    with zipfile.ZipFile(reading.path) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        if not members:
            reading.refuse("this archive holds no NumPy arrays, so it is no THz scan.")
        loaded = [(member.filename[:-4], _unpack(reading, archive, member)) for member in members]
    return _from_loaded(reading, ((name, values) for name, values in loaded if values is not None))


def _unpack(reading: Reading, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray | None:
    """None for an array of Python objects, which only pickle could load."""
    with archive.open(member) as stream:
        is_first_version = np.lib.format.read_magic(stream) == (1, 0)
        read_header = np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
        shape, is_fortran, dtype = read_header(stream)
        if dtype.hasobject:
            return None
        size, order = member.file_size - stream.tell(), "F" if is_fortran else "C"
        if np.prod(shape, dtype=float) * dtype.itemsize != size:
            reading.refuse(f"it is damaged: {member.filename} claims shape {shape} but holds {size:,} bytes.")
        if size <= staging.IN_MEMORY_BYTES:
            return np.ndarray(shape, dtype, stream.read(), order=order)  # type: ignore[arg-type]
        with staging.scratch_file(reading, size) as scratch:
            while chunk := stream.read(8 << 20):
                scratch.write(chunk)
                reading.progress(scratch.tell() / size, "Unpacking traces")
            scratch.flush()
            return np.memmap(scratch, dtype, "r", shape=shape, order=order)  # type: ignore[call-overload]


def _from_loaded(reading: Reading, loaded: Iterator[tuple[str, np.ndarray]]) -> Scan:
    arrays = []
    for name, values in loaded:
        if values.size == 1 or values.dtype.kind in "US":
            reading.metadata[name] = as_text(values)
        elif values.dtype.kind in "fiuc":
            # Turned over, a column-major array is read in the order it is stored.
            values = np.squeeze(values) if values.ndim > 3 else values
            is_reversed = values.ndim > 1 and not values.flags.c_contiguous
            arrays.append(Array(name, values.T if is_reversed else values, is_reversed=is_reversed))
    return scan_from_arrays(reading, arrays)
