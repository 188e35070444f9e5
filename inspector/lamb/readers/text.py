"""Columns of text: plain ones, and what Keysight, Tektronix, Rigol, Siglent and PicoScope oscilloscopes export."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from inspector.core.errors import InspectorError
from inspector.core.labels import TIME_WORDS, bracketed, unit_in, words
from inspector.core.progress import silent
from inspector.core.text import Dialect, NumberTable, filled_lines, find_dialect, parse_numbers, read_text
from inspector.lamb.options import ReadOptions
from inspector.lamb.readers.channels import VOLTS_PER_UNIT
from inspector.lamb.readers.clock import SECONDS_PER_UNIT, is_rising, rate_of, read_clock
from inspector.lamb.readers.reading import Channels, Reading

HEAD_BYTES = 16_384
_SETTINGS_LINES = 40
_SPELLINGS = {"#N/A": "nan", "N/A": "nan", "NA": "nan", "∞": "inf", "Infinity": "inf"}
_COUNTER_WORDS = {"index", "sample", "samples", "sequence", "point", "n", "no", "row"}


def head_lines(path: Path) -> list[str]:
    """The first whole lines."""
    lines = read_text(path, HEAD_BYTES).splitlines()
    return lines[:-1] if path.stat().st_size > HEAD_BYTES else lines


def is_timed_like_a_scope(path: Path) -> bool:
    """Whether its first rows give a plausible sample rate with no question asked."""
    with suppress(InspectorError):
        return _channels(Reading(path, ReadOptions(), silent), "\n".join(head_lines(path))).sample_rate_hz >= 1e3
    return False


def read(reading: Reading) -> Channels:
    channels = _channels(reading, read_text(reading.path))
    stated = re.fullmatch(r"(?:Analog:)?([\d.]+(?:e\+?\d+)?)", reading.metadata.get("Record Length", ""), re.I)
    if stated and (samples := channels.values.shape[1]) < 0.99 * float(stated[1]):
        reading.refuse(f"it is cut short: it holds {samples} of its {float(stated[1]):.0f} samples.")
    return channels


def _channels(reading: Reading, text: str) -> Channels:
    table, clock = _table(reading, text)
    reading.check_size(*table.values.shape[::-1])
    reading.picture = table.values[:, -1]
    labels, columns = list(table.names), table.values.T
    rising = [column for column, values in enumerate(columns) if _is_axis(labels[column], values, column == 0)]
    if clock is not None:
        rate = reading.sample_rate(clock[0])
        clock = rate, clock[1] + columns[0, 0] / rate
    elif rising:
        timed = [column for column in rising if _names_time(labels[column])]
        column = (timed or [column for column in rising if columns[column, 1] - columns[column, 0] != 1] or rising)[0]
        label = labels[column]
        if not unit_in(label, SECONDS_PER_UNIT) and reading.metadata.get("Horizontal Units", "").lower() == "s":
            label += " [s]"
        if {"hz", "khz", "mhz", "thz", "freq", "frequency"} & set(words(label)):
            reading.refuse(f"its column {label} makes it a spectrum. Export the signals against time.")
        clock = read_clock(reading, columns[column], label)
    elif not any(labels) and len(columns) == 2 and (columns % 1 == 0).all() and (columns[1] >= 0).all():
        reading.refuse("its commas may mark decimals or columns. Add a time column, or a header.")
    else:
        clock = reading.sample_rate(None, "\n".join(text[:400].splitlines()[:4])), 0.0
    kept = [column for column in range(len(columns)) if column not in rising]
    if not kept:
        reading.refuse("it holds times, but no signal.")
    if len(kept) == 1 and not labels[kept[0]]:
        labels[kept[0]] = reading.metadata.get("Source", "")
    names, units = zip(*(_name_and_unit(reading, labels[column], column) for column in kept), strict=True)
    return Channels(list(names), list(units), columns[kept], *clock)


def _names_time(label: str) -> bool:
    return (
        bool(TIME_WORDS & set(words(label)[:1] + words(label)[-2:-1])) or unit_in(label, SECONDS_PER_UNIT) is not None
    )


def _is_axis(label: str, values: np.ndarray, is_first: bool) -> bool:
    """Times or row numbers, and no signal."""
    if re.match(r"(?i)[a-z]+\W?\d", label) and not label.lower().startswith("time"):
        return False
    is_named = _names_time(label) or bool(_COUNTER_WORDS & set(words(label)))
    if is_first and _names_time(label):
        return True
    return is_rising(values) and (is_named or is_first or bool((np.diff(values) > 0).all()))


def _name_and_unit(reading: Reading, label: str, column: int) -> tuple[str, str]:
    unit = bracketed(label) or ""
    name = re.sub(rf"\s*[\[(/]\s*{re.escape(unit)}\s*[\])]?\s*$", "", label) if unit else label
    if unit.lower() in ("", "value"):
        unit = unit_in(label, VOLTS_PER_UNIT) or re.sub(r"^CH\d:", "", reading.metadata.get("Vertical Units", ""))
    return name.strip() or f"column {column + 1}", unit


def _table(reading: Reading, text: str) -> tuple[NumberTable, tuple[float, float] | None]:
    """The columns, and the sample rate and first time if the header gives them in place of a time column."""
    for spelling, number in _SPELLINGS.items():
        if spelling in text:
            text = re.sub(rf"(?<![\w/]){re.escape(spelling)}(?![\w/])", number, text)
    lines = text.splitlines()
    if (found := find_dialect(filled_lines("\n".join(lines[:: len(lines) // 1000 + 1]))[0])) is None:
        return _lone_column(reading, lines), None
    dialect, columns = found
    head = [dialect.cells(line) for line in lines[:_SETTINGS_LINES]]
    for key, value, *_ in (cells for cells in head if len(cells) > 1):
        if key[:1].isalpha() and value and key != "nan":
            reading.metadata.setdefault(key, value)
    clock = _take_rigol_clock(lines, head, dialect)
    _tidy_keysight(lines, head, dialect, columns)
    table = parse_numbers("\n".join(line.rstrip(f"{dialect.separator} ") for line in lines), reading.path.name)
    reading.metadata.pop(table.names[0].partition(" [")[0], None)
    for line in table.preamble[-1:]:
        if re.match(r"[-+.]?\d", line) and len(dialect.numeric_columns(line)) > 1:
            reading.refuse(f"it is damaged: the row “{line[:60]}” lacks a number.")
    return table, clock


def _take_rigol_clock(lines: list[str], head: list[list[str]], dialect: Dialect) -> tuple[float, float] | None:
    """Rigol numbers its rows, and puts the first time and the step beside the column names and units."""
    for row, names in enumerate(head):
        if {"Start", "Increment"} <= set(names):
            below = min(index for index in range(row + 1, len(head)) if any(head[index]))
            start, step = (head[below][names.index(key)].replace(",", ".") for key in ("Start", "Increment"))
            for index in (row, below):
                lines[index] = dialect.separator.join(head[index][: names.index("Start")])
            return rate_of(float(step)), float(start)
    return None


def _tidy_keysight(lines: list[str], head: list[list[str]], dialect: Dialect, columns: tuple[int, ...]) -> None:
    """Keysight names its channels by bare numbers, and leaves them blank at the edges of the screen."""
    row = next((row for row, cells in enumerate(head) if "x-axis" in cells), None)
    if row is None:
        return

    def is_incomplete(line: str) -> bool:
        return not set(columns) <= set(dialect.numeric_columns(line))

    lines[row] = re.sub(r"\b(\d)\b", r"CH\1", lines[row])
    while lines and is_incomplete(lines[-1]):
        if dialect.numeric_columns(lines[-1]) and len(dialect.cells(lines[-1])) <= columns[-1]:
            break
        lines.pop()
    while len(lines) > row + 2 and is_incomplete(lines[row + 2]):
        del lines[row + 2]


def _lone_column(reading: Reading, lines: list[str]) -> NumberTable:
    """One value on each line, under any header."""
    first = next((index for index, line in enumerate(lines) if re.fullmatch(r"\s*[-+.\d][-+.,\deE]*", line)), None)
    if first is None:
        reading.refuse("it holds no columns of numbers, so it is no Lamb measurement.")
    numbered = [f"0\t{line}" if line else "" for line in lines[first:]]
    table = parse_numbers("\n".join([*[""] * first, *numbered]), reading.path.name)
    return replace(table, values=table.values[:, 1:], names=("".join(lines[:first][-1:]),))
