"""LabVIEW's files: LVM text and TDMS."""

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np

from inspector.core.reading import starts_with
from inspector.core.text import Dialect, read_text
from inspector.lamb.readers.clock import even_steps, rate_of, read_clock
from inspector.lamb.readers.reading import Channels, Reading, as_floats, positive

_END_OF_HEADER = "***End_of_Header***"


def is_lvm(path: Path) -> bool:
    return starts_with(path, b"LabVIEW Measurement") or starts_with(path, b"\xef\xbb\xbfLabVIEW Measurement")


def is_tdms(path: Path) -> bool:
    return starts_with(path, b"TDSm")


def read_lvm(reading: Reading) -> Channels:
    text = re.sub(r"(?s)\*\*\*Start_Special\*\*\*.*?\*\*\*End_Special\*\*\*", "", read_text(reading.path))
    dialect = Dialect("," if re.search(r"(?m)^Separator\W+Comma", text) else "\t")
    lines = [line for line in text.splitlines() if line.strip(" \t,")]
    titles = [index for index, line in enumerate(lines) if line.startswith("X_Value")]
    if len(titles) != 1:
        reading.refuse(f"it holds {len(titles)} segments. Write one segment to each file.")
    header = {cells[0]: cells[1:] for cells in map(dialect.cells, lines[: titles[0]]) if cells[0] != _END_OF_HEADER}
    reading.metadata |= {key: said for key, cells in header.items() if (said := ", ".join(filter(None, cells)))}
    names = [name for name in dialect.cells(lines[titles[0]]) if name != "Comment"]
    columns = [column for column, name in enumerate(names) if name and name != "X_Value"]
    table = np.full((len(lines) - titles[0] - 1, len(names)), np.nan)
    reading.check_size(len(columns), len(table))
    for row, line in enumerate(lines[titles[0] + 1 :]):
        cells = line.split(dialect.separator)[: len(names)]
        if len(cells) <= columns[-1]:
            reading.refuse(f"it is damaged or cut short: sample {row + 1} reads “{line.strip()[:60]}”.")
        table[row, : len(cells)] = dialect.numbers(dialect.separator.join(cells))

    def setting(key: str) -> list[str]:
        cells = header.get(key, []) + [""] * len(names)
        return [cells[column - 1] for column in columns]

    def numbers(key: str) -> set[float]:
        return {float(cell.replace(",", ".")) for cell in setting(key) if cell}

    if set(setting("X_Dimension")) - {"Time", ""}:
        reading.refuse("its channels are not against time.")
    if len(table) < max(numbers("Samples"), default=0):
        reading.refuse(f"it is cut short: it holds {len(table)} of its {max(numbers('Samples')):.0f} samples.")
    if len(numbers("Delta_X")) > 1 or len(numbers("X0")) > 1:
        reading.refuse("its channels do not share one clock.")
    with suppress(ValueError):
        reading.recorded = datetime.strptime(f"{setting('Date')[0]} {setting('Time')[0][:8]}", "%Y/%m/%d %H:%M:%S")
    step, start = positive(list(numbers("Delta_X"))), min(numbers("X0"), default=0)
    if np.isfinite(table[:, 0]).any():
        # Delta_X often has only six decimals, where the column shows the step over many rows.
        fitted, start = even_steps(reading, table[:, 0])
        step = step if step and abs(step / fitted - 1) < 1e-3 else fitted
    elif any(re.fullmatch(r"0[.,]0{4,}[1-9]\d?", cell) for cell in setting("Delta_X")):
        reading.assume(f"Delta_X has few digits ({step:g} s), so the sample rate may be rounded.")
    rate = reading.sample_rate(step and rate_of(step))
    return Channels([names[column] for column in columns], setting("Y_Unit_Label"), table.T[columns], rate, start)


def read_tdms(reading: Reading) -> Channels:
    from nptdms import TdmsFile

    with TdmsFile.open(reading.path) as file:
        if file.file_status.incomplete_final_segment:
            reading.refuse("it is cut short. Copy or export it again.")
        groups = {
            group.name: found
            for group in file.groups()
            if (found := [channel for channel in group.channels() if len(channel) and channel.dtype.kind in "fiu"])
        }
        if not groups:
            reading.refuse("it holds no channel of numbers.")
        if len(groups) > 1 and reading.options.group not in groups:
            reading.ask("group", "Which group holds the measurement?", list(groups))
        channels = groups.get(reading.options.group or "") or next(iter(groups.values()))
        clocks = {
            (len(channel), channel.properties.get("wf_increment"), channel.properties.get("wf_start_offset", 0))
            for channel in channels
        }
        if len(clocks) > 1:
            reading.refuse("its channels differ in length or do not share one clock.")
        samples, step, start = clocks.pop()
        reading.check_size(len(channels), samples)
        values = as_floats(np.array([channel[:] for channel in channels]))
        reading.metadata |= {key: str(value) for key, value in file.properties.items()}
    names = [channel.name for channel in channels]
    units = [str(channel.properties.get("unit_string", "")) for channel in channels]
    if (began := channels[0].properties.get("wf_start_time")) is not None and began > np.datetime64("1971"):
        reading.recorded = began.astype("datetime64[us]").item()
    if names[0].lower().startswith("time") and len(names) > 1:
        return Channels(names[1:], units[1:], values[1:], *read_clock(reading, values[0], f"{names[0]} {units[0]}"))
    return Channels(names, units, values, reading.sample_rate(positive(step or 0) and rate_of(step)), start)
