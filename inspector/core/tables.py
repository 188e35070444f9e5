"""Tables written as CSV or XLSX. Text stays text in both."""

import csv
import io
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from inspector.core.arrays import Floats
from inspector.core.atomic import check_suffix, replacing
from inspector.core.errors import InspectorError

Cell = str | float | int | None
TABLE_SUFFIXES = (".csv", ".xlsx")
_XLSX_ROWS, _XLSX_COLUMNS = 1_048_576, 16_384


@dataclass(frozen=True)
class Table:
    header: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    about: Mapping[str, str] = field(default_factory=dict)
    """Where the numbers came from: `#` lines above a CSV, a second sheet in a workbook."""

    def records(self) -> list[dict[Cell, Cell]]:
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]

    def as_text(self) -> list[list[str]]:
        """The header and the rows, rounded for reading."""
        return [
            ["–" if _is_blank(cell) else f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row]
            for row in (self.header, *self.rows)
        ]


def about_lines(about: Mapping[str, object]) -> dict[str, str]:
    """For `Table.about`. What is None is left out."""
    return {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in about.items()
        if value is not None
    }


def image_table(
    values: Floats, across: Floats, down: Floats, corner: str, about: Mapping[str, str] | None = None
) -> Table:
    """An image with its axes in the first row and column."""
    rows = [[position, *row] for position, row in zip(down.tolist(), values.tolist(), strict=True)]
    return Table([corner, *across.tolist()], rows, about or {})


def write_table(table: Table, target: Path, source: Path | None = None) -> None:
    write = _write_csv if check_suffix(target, TABLE_SUFFIXES) == ".csv" else _write_xlsx
    with replacing(target, source) as scratch:
        write(table, scratch)


def _is_blank(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, float) and not math.isfinite(cell))


def _csv_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        # A spreadsheet would run these as formulas.
        return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
    return "" if _is_blank(cell) else f"{cell:.9g}"


def _write_csv(table: Table, path: Path) -> None:
    notes = ([f"# {name}", " ".join(text.split())] for name, text in table.about.items())
    with path.open("w", newline="", encoding="utf-8-sig") as stream:
        csv.writer(stream).writerows(map(_csv_cell, row) for row in (*notes, table.header, *table.rows))


def _write_xlsx(table: Table, path: Path) -> None:
    import xlsxwriter

    if len(table.rows) >= _XLSX_ROWS or len(table.header) > _XLSX_COLUMNS:
        raise InspectorError("The table is larger than a worksheet can hold. Save it as CSV.")
    sheets: dict[str, Iterable[Sequence[Cell]]] = {"Table": (table.header, *table.rows)}
    if table.about:
        sheets["About"] = table.about.items()
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"in_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for down, row in enumerate(rows):
                for across, cell in enumerate(row):
                    if isinstance(cell, str):
                        sheet.write_string(down, across, cell)
                    elif not _is_blank(cell):
                        sheet.write_number(down, across, cell)
            sheet.autofit()
    path.write_bytes(packed.getvalue())
