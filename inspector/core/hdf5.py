"""Opening HDF5 files, reading their attributes as text, and writing Inspector's own."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import hdf5plugin  # noqa: F401  Importing it registers the Blosc, LZ4 and Zstd filters.
import numpy as np

from inspector import __version__
from inspector.core.atomic import check_target, replacing
from inspector.core.errors import InspectorError

HDF5_SUFFIXES = (".h5", ".hdf5")
_LINKS = ("DIMENSION_LIST", "REFERENCE_LIST", "MATLAB_fields")


def is_hdf5(path: Path) -> bool:
    return bool(h5py.is_hdf5(path))


def open_hdf5(path: Path) -> h5py.File:
    return h5py.File(str(path), "r")


def as_text(value: Any) -> str:
    """A scalar, a string or a short array of them. Empty for an empty or a long value."""
    if isinstance(value, h5py.Empty) or np.size(value) > 64:
        return ""
    items = np.ravel(value).tolist()
    return ", ".join(item.decode(errors="replace") if isinstance(item, bytes) else str(item) for item in items)


def attributes(node: h5py.HLObject) -> dict[str, str]:
    return {name: text for name in node.attrs if name not in _LINKS and (text := as_text(node.attrs[name]))}


def check_replaceable(target: Path, kind: str, source: Path | None) -> None:
    """Refuse to write over an HDF5 file of another kind: it is most likely somebody's measurement."""
    check_target(target, source)
    if not target.exists() or target.stat().st_size == 0:
        return
    try:
        with h5py.File(target, "r") as existing:
            is_ours = existing.attrs.get("inspector_format") == kind
    except OSError:
        is_ours = False
    if not is_ours:
        raise InspectorError(f"{target} exists and is not an earlier export of this kind. Choose another name.")


@contextmanager
def writing_hdf5(target: Path, kind: str, version: int, source: Path | None) -> Iterator[h5py.File]:
    check_replaceable(target, kind, source)
    # Through a Python file, a full disk is an OSError; in HDF5's own driver it can crash on closing.
    with replacing(target, source) as scratch, scratch.open("rb+") as stream, h5py.File(stream, "w") as file:
        file.attrs.update(inspector_format=kind, format_version=version, app_version=__version__)
        yield file


def as_attribute(value: Any) -> str:
    """Text that HDF5 can store; JSON for anything else."""
    text = value if isinstance(value, str) else json.dumps(value)
    return text.replace("\0", "").encode(errors="replace").decode()
