"""The label table: a row for each measurement, with its class and its specimen."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from inspector.core.errors import InspectorError
from inspector.core.labels import words
from inspector.core.reading import refusing_damage
from inspector.core.tables import Table, write_table
from inspector.core.text import Dialect, read_table_text

BASELINE = "baseline"
"""The class name that marks a specimen's baselines."""
_COLUMN_WORDS = {
    "file": ("file", "filename", "files", "path", "folder", "measurement", "source"),
    "class": ("class", "label", "kind", "defect", "damage", "state", "condition"),
    "specimen": ("specimen", "plate", "coupon", "panel", "sample", "part"),
}
_FILLERS = {"name", "id", "no", "nr", "number", "type", "of", "test"}
_HEADER_LINES = 30


@dataclass(frozen=True)
class Label:
    source: Path
    """A measurement, or a folder of several."""
    kind: str = ""
    specimen: str = ""

    @property
    def is_baseline(self) -> bool:
        return self.kind.strip().casefold() in (BASELINE, f"{BASELINE}s")


def read_labels(path: Path) -> list[Label]:
    """From a text table or a workbook. Files are named from the table's folder."""
    with refusing_damage(path):
        lines = read_table_text(path).splitlines()
    first, dialect, columns = _find_header(lines, path.name)
    labels = []
    for number, line in enumerate(lines[first:], first + 1):
        cells = dialect.cells(line)
        file, kind, specimen = (cells[column] if column < len(cells) else "" for column in columns)
        if file:
            labels.append(Label(path.absolute().parent / file.replace("\\", "/"), kind, specimen))
        elif kind or specimen:
            raise InspectorError(f"{path.name}: line {number} names no file.")
    if not labels:
        raise InspectorError(f"{path.name} lists no measurements.")
    return labels


def write_labels(labels: Sequence[Label], target: Path) -> None:
    """Files within the table's folder are named from there, so that the folder can be moved."""
    home = target.absolute().parent
    files = (one.source.relative_to(home) if one.source.is_relative_to(home) else one.source for one in labels)
    rows = [[file.as_posix(), one.kind, one.specimen] for file, one in zip(files, labels, strict=True)]
    write_table(Table(list(_COLUMN_WORDS), rows), target)


def _find_header(lines: list[str], name: str) -> tuple[int, Dialect, list[int]]:
    """The index of the line after the header, its separator, and the columns of file, class and specimen."""
    for index, line in enumerate(lines[:_HEADER_LINES]):
        for dialect in map(Dialect, "\t;,|"):
            titles = [set(words(cell)) - _FILLERS for cell in dialect.cells(line)]
            named = [
                [at for word in known for at, title in enumerate(titles) if word in title and title <= set(known)]
                for known in _COLUMN_WORDS.values()
            ]
            if all(named):
                return index + 1, dialect, [columns[0] for columns in named]
    raise InspectorError(f"{name} is no label table. It needs columns headed file, class and specimen.")
