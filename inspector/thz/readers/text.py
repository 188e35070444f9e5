"""One trace as text: Menlo, Toptica or plain columns."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inspector.core.errors import InspectorError
from inspector.core.labels import bracketed, words
from inspector.core.text import NumberTable, read_numbers
from inspector.thz.readers.labels import names_frequency, names_reference, names_time
from inspector.thz.readers.reading import Reading
from inspector.thz.scan import Scan, Trace

_SIGNAL_WORDS = {"signal", "sample", "field", "amplitude", "current", "voltage"}


@dataclass(frozen=True)
class TextTrace:
    trace: Trace
    reference: Trace | None
    signal_unit: str | None


def recognises(path: Path) -> bool:
    return path.is_file()


def read(reading: Reading) -> Scan:
    found = read_trace(reading, reading.path)
    return reading.single(found.trace.time_ps, found.trace.signal, found.reference, found.signal_unit)


def read_trace(reading: Reading, path: Path) -> TextTrace:
    table = read_numbers(path)
    names, values = table.names, table.values
    if table.preamble and not reading.metadata:
        reading.metadata = {"header": "\n".join(table.preamble[:200])}
    is_counter = (np.diff(values[:, 0]) == 1).all() and len(names) > 2 and (np.diff(values[:, 1]) > 0).all()
    time_column = next((column for column, name in enumerate(names) if names_time(name)), int(is_counter))
    if names_frequency(names[time_column]):
        raise InspectorError(f"{path.name} holds a spectrum. Inspector needs the time trace.")
    if values[0, time_column] > values[-1, time_column]:
        values = values[::-1]
    others = [column for column in range(int(is_counter), len(names)) if column != time_column]
    references = [column for column in others if names_reference(names[column])][: len(others) - 1]
    candidates = [column for column in others if column not in references]
    reading.picture = values[:, candidates[0]]
    time_ps = reading.time_axis(values[:, time_column], names[time_column])
    column = _signal_column(reading, table, candidates)
    reference = Trace(time_ps, values[:, references[0]]) if references else None
    return TextTrace(Trace(time_ps, values[:, column]), reference, bracketed(names[column]))


def _signal_column(reading: Reading, table: NumberTable, candidates: list[int]) -> int:
    named = [column for column in candidates if _SIGNAL_WORDS & set(words(table.names[column]))]
    if len(named) == 1 and reading.options.measurement is None:
        return named[0]
    unique = len(set(table.names)) == len(table.names)
    labels = [table.names[column] if unique else f"column {column + 1}" for column in candidates]
    preview = "\n".join("  ".join(f"{value:g}" for value in row[:8]) for row in table.values[:5])
    return candidates[reading.choose(labels, must_ask=True, preview=preview)]
