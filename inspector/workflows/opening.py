"""Which workspace a file or folder belongs in."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Literal

from inspector.core.errors import InspectorError

Destination = Literal["thz", "truth", "lamb", "sensors"]
_BY_SUFFIX: dict[str, Destination] = {
    **dict.fromkeys((".thz", ".tprj", ".npz"), "thz"),
    **dict.fromkeys((".x3p", ".ply", ".xyz"), "truth"),
}
_THZ_SIGNS = re.compile(r"(?<![a-z])(ps|fs|thz)(?![a-z])|\d ?mm_.*\d ?mm", re.IGNORECASE)


def by_name(path: Path) -> Destination | None:
    """None where only the content can tell. It reads nothing."""
    return _BY_SUFFIX.get(path.suffix.lower())


def by_content(path: Path, prefers_lamb: bool) -> Destination:
    """Bare columns of numbers could be either kind of signal. `prefers_lamb` settles those."""
    from inspector.core.text import read_text
    from inspector.lamb.readers import is_lamb
    from inspector.lamb.readers.folder import TEXT_SUFFIXES, first_file
    from inspector.lamb.sensor_table import read_layout

    if is_lamb(path):
        return "lamb"
    with suppress(InspectorError):
        if path.suffix.lower() == ".csv" and (not read_layout(path).assumed or "sensor" in path.stem.lower()):
            return "sensors"
    with suppress(InspectorError, OSError):
        file = first_file(path, set(TEXT_SUFFIXES)) if path.is_dir() else path
        if file and (file.suffix.lower() not in TEXT_SUFFIXES or _THZ_SIGNS.search(file.name + read_text(file, 4096))):
            return "thz"
    return "lamb" if prefers_lamb else "thz"
