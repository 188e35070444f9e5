"""Columns of numbers in a text file, as instruments and spreadsheets save them."""

import csv
import io
import re
import zipfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import chardet
import numpy as np

from inspector.core.arrays import Floats
from inspector.core.errors import InspectorError

LARGEST_TEXT_BYTES = 512 << 20
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030"]
_SEPARATORS = ("\t", ";", "|", " ", ",")
_NUMBER = re.compile(r"[-+]?(?:\d(?:[\d.,' ]*[\d.])?|[.,]\d+)(?:e[-+]?\d+)?|[-+]?(?:nan|inf)", re.IGNORECASE)
_SPELLINGS = str.maketrans({"\u2212": "-", "\u00a0": " ", "\u202f": " ", "\u2019": "'", "\x1a": None, "\0": None})
_LONG_UNITS = ("second", "seconds", "sequence", "volts", "value")
_PROBES = 9


@dataclass(frozen=True)
class NumberTable:
    values: Floats
    names: tuple[str, ...]
    """One for each column of `values`; empty strings when the file has no header."""
    preamble: tuple[str, ...] = ()
    """The lines above the numbers."""


@dataclass(frozen=True)
class Dialect:
    separator: str
    comma_is_decimal: bool = False

    def cells(self, line: str) -> list[str]:
        line = " ".join(line.split()) if self.separator == " " else line
        try:
            cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        except csv.Error:
            return []
        return [cell.strip().lstrip("'") for cell in cells]

    def number(self, cell: str) -> float:
        grouping, decimal = (".", ",") if self.comma_is_decimal else (",", ".")
        whole, mark, fraction = cell.partition(decimal)
        if re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}([{grouping}' ]\d{{3}})+", whole):
            whole = re.sub(rf"[{grouping}' ]", "", whole)
        return float(f"{whole}.{fraction}" if mark else whole)

    def numbers(self, line: str, skip: int = 0) -> Floats:
        """A row's cells after the first `skip`, with NaN for a blank one."""
        cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))[skip:]
        return np.array([cell.replace(",", ".").strip() or "nan" for cell in cells], float)

    def numeric_columns(self, line: str) -> tuple[int, ...]:
        return tuple(column for column, cell in enumerate(self.cells(line)) if _is_number(cell))


def read_text(path: Path, head_bytes: int | None = None) -> str:
    """The whole file, or only its head, which may end in the middle of a character."""
    if head_bytes is None and path.stat().st_size > LARGEST_TEXT_BYTES:
        raise InspectorError(f"{path.name} is over {LARGEST_TEXT_BYTES >> 20} MB, the limit for text files.")
    with path.open("rb") as stream:
        data = stream.read(head_bytes)
    found = chardet.detect(data, max_bytes=len(data), no_match_encoding="utf-8", include_encodings=_ENCODINGS)
    try:
        if found["encoding"] is not None:
            return data.decode(found["encoding"], "strict" if head_bytes is None else "ignore")
    except UnicodeDecodeError:
        pass
    raise InspectorError(f"{path.name} is neither text nor a kind of file that Inspector reads.")


def read_table_text(path: Path) -> str:
    """A text file, or a workbook's first sheet with tabs between its cells."""
    if not zipfile.is_zipfile(path):
        return read_text(path)
    import openpyxl

    text = io.StringIO()
    book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    csv.writer(text, delimiter="\t").writerows(book.worksheets[0].values)
    return text.getvalue()


def read_numbers(path: Path) -> NumberTable:
    return parse_numbers(read_text(path), path.name)


def filled_lines(text: str) -> tuple[list[str], list[int]]:
    """The lines that hold anything but separators, and their numbers in the file."""
    lines = text.translate(_SPELLINGS).splitlines()
    filled = [index for index, line in enumerate(lines) if line.strip(' \t,;|"')]
    return [lines[index] for index in filled], [index + 1 for index in filled]


def find_dialect(lines: list[str], is_ragged: bool = False) -> tuple[Dialect, tuple[int, ...]] | None:
    """The separator under which most of the later lines have numbers in the same two or more columns.

    With `is_ragged`, blank cells may stand anywhere.
    """
    later = lines[len(lines) // 3 :]
    probes = later[:: len(later) // _PROBES + 1]
    found = []
    for dialect in map(Dialect, _SEPARATORS):
        patterns = Counter(dialect.numeric_columns(line) for line in probes).most_common(1)
        if patterns and len(columns := patterns[0][0]) >= 2 and (is_ragged or patterns[0][1] >= len(probes) / 2):
            cells = [cell for line in probes for cell in dialect.cells(line) if cell]
            numbers = list(filter(_is_number, cells))
            # Measurements always hold fractions, so the mark that comes last in most cells is the decimal one.
            comma_is_decimal = sum(np.sign(cell.rfind(",") - cell.rfind(".")) for cell in numbers) > 0
            leftover = sum(map(len, cells)) - sum(map(len, numbers))
            found.append((leftover, Dialect(dialect.separator, bool(comma_is_decimal)), columns))
            if not leftover:
                break
    return min(found, key=lambda one: one[0])[1:] if found else None


def parse_numbers(text: str, source: str) -> NumberTable:
    """The file's one block of two or more numeric columns, between any header and footer."""
    lines, line_numbers = filled_lines(text)
    if (layout := find_dialect(lines)) is None:
        raise InspectorError(f"{source} holds no table of numbers in two or more columns.")
    dialect, columns = layout
    first = next(index for index, line in enumerate(lines) if set(columns) <= set(dialect.numeric_columns(line)))
    last = next(index for index in range(len(lines))[::-1] if columns[0] in dialect.numeric_columns(lines[index]))
    rows = [index for index in range(first, last + 1) if not lines[index].lstrip().startswith(("#", "%"))]
    values = _plain_rows([lines[index] for index in rows], dialect, len(columns))
    if values is None:
        values = np.empty((len(rows), len(columns)))
        for row, index in enumerate(rows):
            try:
                cells = dialect.cells(lines[index])
                values[row] = [dialect.number(cells[column]) for column in columns]
            except (ValueError, IndexError):
                raise InspectorError(
                    f"{source} is {'cut short or ' * (index == last)}damaged: line {line_numbers[index]} should "
                    f"hold {len(columns)} numbers, but reads “{lines[index].strip()[:60]}”."
                ) from None

    names = _names(lines[max(0, first - 2) : first], dialect, columns[-1] + 1)
    return NumberTable(values, tuple(names[column] for column in columns), tuple(lines[:first]))


@dataclass(frozen=True)
class Records:
    """A table whose cells may be blank or text."""

    names: list[str]
    rows: list[list[str]]
    dialect: Dialect
    preamble: list[str]

    def texts(self, column: int) -> list[str]:
        return [row[column] if column < len(row) else "" for row in self.rows]

    def numbers(self, column: int) -> Floats:
        """NaN where a cell is no number."""

        def number(cell: str) -> float:
            try:
                return self.dialect.number(cell)
            except ValueError:
                return np.nan

        return np.array([number(cell) for cell in self.texts(column)])


def parse_records(text: str, source: str, fewest_numbers: int) -> Records:
    """Every line with a number in it, from the first that has `fewest_numbers` of them."""
    lines, _ = filled_lines(text)
    dialect = (find_dialect(lines, is_ragged=True) or (Dialect(","),))[0]
    first = next(
        (index for index, line in enumerate(lines) if len(dialect.numeric_columns(line)) >= fewest_numbers), None
    )
    if first is None:
        raise InspectorError(f"{source} holds no row of {fewest_numbers} or more numbers.")
    rows = [cells for cells in map(dialect.cells, lines[first:]) if any(map(_is_number, cells))]
    width = dialect.numeric_columns(lines[first])[-1] + 1
    return Records(_names(lines[max(0, first - 2) : first], dialect, width), rows, dialect, lines[:first])


def _is_number(cell: str) -> bool:
    for comma_is_decimal in (False, True) if _NUMBER.fullmatch(cell) else ():
        try:
            Dialect("", comma_is_decimal).number(cell)
        except ValueError:
            continue
        return True
    return False


def _plain_rows(lines: list[str], dialect: Dialect, width: int) -> Floats | None:
    """The rows at NumPy's speed, or None when they need reading cell by cell."""
    if dialect.comma_is_decimal:
        if dialect.separator == ",":
            return None
        lines = [line.replace(".", "?").replace(",", ".") for line in lines]
    try:
        delimiter = None if dialect.separator == " " else dialect.separator
        values = np.loadtxt(lines, delimiter=delimiter, ndmin=2, comments=None) if lines else None
    except ValueError:
        return None
    return values if values is not None and values.shape[1] == width else None


def _names(lines_above: list[str], dialect: Dialect, width: int) -> list[str]:
    """Column names from the line above the numbers, joined with the one before when that row holds units."""
    rows = []
    for line in lines_above:
        line = re.sub(r"(?<=\w) +(?=[\[(])", "", line.lstrip("#%/ "))
        own, *others = (Dialect(mark).cells(line) for mark in (dialect.separator, *_SEPARATORS))
        has_text_columns = len(own) > width and dialect.separator != " "
        rows.append(own if has_text_columns else next((cells for cells in (own, *others) if len(cells) == width), []))
    above, last = [[], [], *rows][-2:]
    if not last or any(map(_is_number, last)):
        return [""] * width
    is_units = all(len(cell.strip("[]()")) <= 4 or cell.lower() in _LONG_UNITS for cell in last)
    if is_units and len(above) == len(last) and all(above) and not any(map(_is_number, above)):
        return [f"{name} [{unit.strip('[]()')}]" for name, unit in zip(above, last, strict=True)]
    return last
