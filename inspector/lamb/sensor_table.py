"""Sensor positions as a CSV table."""

import re
from pathlib import Path

import numpy as np

from inspector.core.arrays import Floats
from inspector.core.atomic import check_suffix
from inspector.core.errors import InspectorError
from inspector.core.labels import MM_PER_UNIT, axis_named, bracketed, unit_in, words
from inspector.core.reading import refusing_damage
from inspector.core.tables import Table, write_table
from inspector.core.text import Dialect, filled_lines, read_text
from inspector.lamb.layout import Layout, sensors_text
from inspector.lamb.options import MOST_SENSORS

_LARGEST_BYTES = 1 << 20
_NAME_WORDS = ("sensor", "pzt", "transducer", "number", "no", "nr", "id", "name", "label", "channel", "element")
_CLOSEST_MM, _USUAL_SPAN_MM, _POSSIBLE_SPAN_MM = 0.1, (20, 20_000), (3, 100_000)


def read_layout(path: Path) -> Layout:
    with refusing_damage(path):
        if path.stat().st_size > _LARGEST_BYTES:
            raise InspectorError(f"{path.name} is too large to be a table of sensor positions.")
        text = read_text(path)
    try:
        return _parse(text, path.name)
    except InspectorError as error:
        raise InspectorError(f"{path.name}: {error}") from None


def write_layout(layout: Layout, target: Path) -> None:
    check_suffix(target, (".csv",))
    rows = [[number, *xy] for number, xy in zip(layout.numbers.tolist(), layout.xy_mm.tolist(), strict=True)]
    write_table(Table(["sensor", "x_mm", "y_mm"], rows), target)


def check_positions(layout: Layout) -> None:
    """Refuse sensors that share a place."""
    distances = np.linalg.norm(layout.xy_mm[:, None] - layout.xy_mm, axis=2)
    for pair in np.argwhere(np.triu(distances < _CLOSEST_MM, 1)):
        raise InspectorError(f"{sensors_text(layout.numbers[pair].tolist())} are at the same place.")


def _parse(text: str, name: str) -> Layout:
    lines, line_numbers = filled_lines(text)
    separator, header, first = _find_header(lines)
    rows = {
        number: cells
        for number, line in zip(line_numbers[first:], lines[first:], strict=True)
        if not line.lstrip(' "').startswith(("#", "%")) or re.match(r"#\d", line)
        if sum(map(bool, cells := Dialect(separator).cells(line))) > 1 or re.search(r"\d$", line)
    }
    if not 2 <= len(rows) <= MOST_SENSORS:
        raise InspectorError(f"it must list from 2 to {MOST_SENSORS} sensors, as rows of sensor,x_mm,y_mm.")
    assumed: list[str] = []
    header = header or _assumed_header(name, rows, assumed)
    for line, cells in rows.items():
        if any(cells[len(header) :]):
            raise InspectorError(f"line {line} has more cells than the table has columns. Use a point for decimals.")
        cells += [""] * len(header)
    columns = [_axis_column(header, axis) for axis in "xy"]
    xy = _coordinates(rows, columns)
    xy *= _mm_per_unit(name, [header[column] for column in columns], lines[:first], xy, assumed)
    numbers = _numbers(name, header, rows, columns, assumed)
    order = np.argsort(numbers)
    layout = Layout(np.array(numbers)[order], xy[order], name, tuple(assumed))
    check_positions(layout)
    return layout


def _find_header(lines: list[str]) -> tuple[str, list[str], int]:
    """The separator, the header's cells if there is one, and the index of the line after it."""
    for index, line in enumerate(lines):
        for separator in "\t;|, ":
            cells = Dialect(separator).cells(re.sub(r"(?<=\w) +(?=[\[(])", "", line.lstrip("%/ ")))
            below = Dialect(separator).cells("".join(lines[index + 1 : index + 2]))
            if {"x", "y"} <= set(map(axis_named, cells)) and 2 <= len(below) >= len(cells) - 2:
                if not any(map(str.isdigit, "".join(below))) and any(unit_in(cell, MM_PER_UNIT) for cell in below):
                    return separator, [" ".join(pair) for pair in zip(cells, below, strict=False)], index + 2
                return separator, cells, index + 1
    return next((mark for mark in "\t;|," if lines and mark in lines[-1].strip()), " "), [], 0


def _assumed_header(name: str, rows: dict[int, list[str]], assumed: list[str]) -> list[str]:
    widths = {max(column for column, cell in enumerate(cells) if cell) + 1 for cells in rows.values()}
    if widths not in ({2}, {3}) or not any(map(str.isdigit, "".join(next(iter(rows.values()))))):
        raise InspectorError("no columns are named x and y. Start the table with the line sensor,x_mm,y_mm.")
    header = ["sensor", "x", "y"][-widths.pop() :]
    assumed.append(f"{name} has no header, so its columns are taken as {', '.join(header)}.")
    return header


def _axis_column(header: list[str], axis: str) -> int:
    found = [column for column, label in enumerate(header) if axis_named(label) == axis]
    if len(found) > 1:
        raise InspectorError(f"both {header[found[0]]} and {header[found[1]]} could be {axis}. Keep one of them.")
    return found[0]


def _coordinates(rows: dict[int, list[str]], columns: list[int]) -> Floats:
    cells = [row[column] for row in rows.values() for column in columns]
    dialect = Dialect("", comma_is_decimal=any(cell.rfind(",") > cell.rfind(".") for cell in cells))
    if dialect.comma_is_decimal and all(re.search(r"[1-9]\d*,\d{3}(\.|$)", cell) for cell in cells if "," in cell):
        if not any("." in cell for cell in cells):
            doubtful = next(cell for cell in cells if "," in cell)
            raise InspectorError(f"the comma in {doubtful} may mark decimals or thousands. Write it without one.")
        dialect = Dialect("")
    xy = np.empty((len(rows), 2))
    for row, (line, found) in enumerate(rows.items()):
        try:
            xy[row] = [dialect.number(found[column]) for column in columns]
        except ValueError:
            xy[row] = np.nan
        if not (np.abs(xy[row]) < 1e9).all():
            shown = " and ".join(f"“{found[column]}”" for column in columns)
            raise InspectorError(f"line {line} should give x and y as plain numbers, but gives {shown}.")
    return xy


def _mm_per_unit(name: str, labels: list[str], above: list[str], xy: Floats, assumed: list[str]) -> Floats:
    units = [unit_in(label, MM_PER_UNIT) for label in labels]
    for label, unit in zip(labels, units, strict=True):
        if unit is None and (bracketed(label) or words(label)[-1] in ("ft", "feet", "px")):
            raise InspectorError(f"the unit of {label} is not known. Use mm, cm, m or in.")
    notes = (line if "unit" in line.lower() else bracketed(line) or "" for line in above[:-1])
    stated = next(filter(None, (*units, *(unit_in(note, MM_PER_UNIT) for note in notes))), None)
    scales = np.array([MM_PER_UNIT[unit or stated or "mm"] for unit in units])
    least, most = _POSSIBLE_SPAN_MM if stated else _USUAL_SPAN_MM
    if (span := np.ptp(xy * scales, axis=0).max()) and not least <= span <= most:
        extent = f"{span:g} mm, which is not plausible" if stated else f"{span:g}, in no stated unit"
        raise InspectorError(f"the sensors span {extent}. Name the columns x_mm and y_mm, or with cm, m or in.")
    if not any(units):
        assumed.append(f"The columns of {name} state no unit, so its positions are taken as {stated or 'mm'}.")
    return scales


def _numbers(
    name: str, header: list[str], rows: dict[int, list[str]], xy_columns: list[int], assumed: list[str]
) -> list[int]:
    others = [column for column in range(len(header)) if column not in xy_columns]
    named = [column for word in _NAME_WORDS for column in others if word in words(header[column])]
    candidates = named or [column for column in others[:1] if column < min(xy_columns)]
    if not candidates:
        assumed.append(f"{name} does not number its sensors, so they are counted from 1 down the rows.")
        return list(range(1, len(rows) + 1))
    faults = []
    for column in candidates:
        found = {line: re.fullmatch(r"[^\d-][^\d]*?(\d+)|(\d+)(?:[.,]0+)?", row[column]) for line, row in rows.items()}
        numbers = [int(match[1] or match[2]) for match in found.values() if match]
        if odd := [line for line, match in found.items() if not match or int(match[1] or match[2]) > MOST_SENSORS]:
            faults.append(f"line {odd[0]} names a sensor “{rows[odd[0]][column]}”. Number it, as in 3, S3 or PZT3.")
        elif twice := sorted({number for number in numbers if numbers.count(number) > 1}):
            faults.append(f"it lists {sensors_text(twice)} more than once.")
        elif 0 in numbers:
            assumed.append(f"{name} counts from 0, so its sensor 0 is sensor 1 here, and so on.")
            return [number + 1 for number in numbers]
        else:
            return numbers
    raise InspectorError(faults[0])
