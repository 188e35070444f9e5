"""Which files of a folder are measurements, and which of them belong together."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from inspector.core.labels import words
from inspector.lamb.options import Files
from inspector.lamb.readers.names import NamedFile, map_files, natural_order
from inspector.lamb.readers.text import HEAD_BYTES, is_timed_like_a_scope

TEXT_SUFFIXES = (".csv", ".txt", ".dat", ".tsv", ".asc")
_DEEPEST = 4
_NOTE_WORDS = {"readme", "license", "licence", "notes", "labels", "truth", "sensors", "layout", "positions", "log"}


@dataclass(frozen=True)
class Found:
    """The files of one measurement."""

    source: Path
    files: list[NamedFile]
    left_out: tuple[str, ...] = ()
    """Names beside them that might have been measurements."""


def find_measurements(folder: Path, suffixes: set[str], files: Files | None, depth: int = 0) -> list[Found]:
    """Those in the folder itself, or failing that those in its sub-folders, in natural name order."""
    paths, doubtful, folders = _listed(folder, suffixes)
    found = []
    if paths:
        doubtful += [inner for inner in folders if first_file(inner, suffixes)]
        groups = map_files(paths, files)
        found = [Found(folder if len(groups) == 1 else group[0].path, group) for group in groups]
    for inner in folders if not paths and depth < _DEEPEST else ():
        inside = find_measurements(inner, suffixes, files, depth + 1)
        doubtful += [] if inside else _listed(inner, suffixes)[1]
        found += inside
    left_out = tuple(f"{path.parent.name}/{path.name}" for path in doubtful)
    return [replace(one, left_out=one.left_out + left_out) for one in found]


def first_file(folder: Path, suffixes: set[str], depth: int = 0) -> Path | None:
    paths, _, folders = _listed(folder, suffixes)
    inner = (first_file(path, suffixes, depth + 1) for path in folders[:8] if depth < _DEEPEST)
    return paths[0] if paths else next(filter(None, inner), None)


def _listed(folder: Path, suffixes: set[str]) -> tuple[list[Path], list[Path], list[Path]]:
    """Measurement files; other text files, apart from notes and tables that are named so; and sub-folders."""
    shown = sorted(
        (path for path in folder.iterdir() if not path.name.startswith((".", "~$", "__"))), key=natural_order
    )
    candidates = [path for path in shown if path.suffix.lower() in suffixes and not path.is_dir()]
    shapes = Counter(map(_shape, candidates))
    paths, doubtful = [], []
    for path in candidates:
        is_note = bool(_NOTE_WORDS & set(words(path.stem)))
        # A file that is named like its neighbours is one of them, however little it holds.
        is_one_of_many = shapes[_shape(path)] > 1
        is_text = path.suffix.lower() in TEXT_SUFFIXES
        if not is_text or (not is_note and (is_one_of_many or _may_hold_signals(path))) or is_timed_like_a_scope(path):
            paths.append(path)
        elif not is_note:
            doubtful.append(path)
    return paths, doubtful, [path for path in shown if path.is_dir()]


def _shape(path: Path) -> str:
    return re.sub(r"\d+", "0", path.name.lower())


def _may_hold_signals(path: Path) -> bool:
    """Whether it is empty, or has more rows of numbers than a note or a sensor table would."""
    with suppress(OSError), path.open("rb") as stream:
        head = stream.read(HEAD_BYTES).replace(b"\0", b"")
        return not head or sum(bool(re.match(rb"[\s\",]*[-+.]?\d", line)) for line in head.splitlines()) > 64
    return True
