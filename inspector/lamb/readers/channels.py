"""Which of an instrument's channels is the excitation, and which paths the others are."""

import re

import numpy as np

from inspector.core.arrays import Floats
from inspector.core.labels import unit_in, words
from inspector.lamb.burst import find_bursts
from inspector.lamb.readers.names import NamedFile, Pair, split_pair
from inspector.lamb.readers.reading import Capture, Channels, Reading

VOLTS_PER_UNIT = {"v": 1.0, "mv": 1e-3, "uv": 1e-6, "kv": 1e3}
_EXCITATION_WORDS = {"excitation", "exc", "actuator", "actuation", "pitch", "drive", "tx", "input", "burst"}
_SENSOR_NAME = re.compile(r"(?i)(?:pzt|sensor|s|rx|actuator|tx)[ _#-]?(\d{1,3})(?:[ _]m?v)?")
_CLEARLY_LOUDER = 10


def as_paths(reading: Reading, channels: Channels, file: NamedFile) -> Capture:
    """Pairs may count from 0 here; that is settled once all of the measurement's files are read."""
    names = [
        f"{name} ({row + 1})" if channels.names.count(name) > 1 else name for row, name in enumerate(channels.names)
    ]
    scales = [unit_in(unit, VOLTS_PER_UNIT) for unit in channels.units]
    values = _overrange_clipped(reading, names, channels.values)
    values = values * np.array([[VOLTS_PER_UNIT[scale or "v"]] for scale in scales], values.dtype)
    drive = _excitation_row(reading, names, values)
    rows = [row for row in range(len(names)) if row != drive]
    if not rows:
        reading.refuse(f"it holds only the excitation, {names[0]}, and no sensor's signal.")
    units = ["V" if scale or not unit else unit for scale, unit in zip(scales, channels.units, strict=True)]
    pairs = _pairs(reading, names, rows, drive, file)
    is_one_path = file.pair is not None and not file.is_guessed and not split_pair(names[rows[0]])[0]
    if len(rows) > 1 and (reading.options.channel or is_one_path or len({units[row] for row in rows}) > 1):
        choices = [names[row] for row in rows]
        if reading.options.channel not in choices:
            reading.ask("channel", "Which channel holds the sensor's signal?", choices)
        chosen = choices.index(reading.options.channel)
        rows, pairs = [rows[chosen]], [file.pair if file.pair else pairs[chosen]]
    elif file.pair and len(rows) == 1:
        pairs = [file.pair]
    if file.pair and pairs == [file.pair]:
        if file.is_guessed:
            reading.assume("The two numbers in a file's name are taken as its actuator, then its sensor.")
    elif not split_pair(names[rows[0]])[0]:
        listed = ", ".join(f"{names[row]} as {a} → {s}" for row, (a, s) in zip(rows, pairs, strict=True))
        reading.assume(f"The channels are taken as paths from actuator to sensor: {listed}.")
    reading.unit = units[rows[0]]
    if not all(channels.units[row] for row in rows):
        reading.assume("Signals with no stated unit are taken as volts.")
    excitation = None if drive is None else np.broadcast_to(values[drive], values[rows].shape)
    start_s = np.full(len(rows), float(channels.start_s))
    return Capture(np.array(pairs), values[rows], channels.sample_rate_hz, start_s, excitation=excitation)


def _overrange_clipped(reading: Reading, names: list[str], values: Floats) -> Floats:
    """Oscilloscopes write infinity, or 9.9e37, for a sample beyond their range."""
    beyond, values = np.abs(values) > 1e37, values.copy()
    for row in np.flatnonzero(beyond.any(axis=1)):
        limit = np.abs(values[row][np.abs(values[row]) <= 1e37]).max(initial=0)
        values[row] = np.clip(values[row], -limit, limit)
        reading.assume(f"{names[row]} went beyond the instrument's range, and is clipped there.")
    return values


def _excitation_row(reading: Reading, names: list[str], values: Floats) -> int | None:
    given = reading.options.excitation
    if given in names:
        return names.index(given)
    if given is None and len(names) == 1 and find_bursts(values):
        reading.assume(f"{names[0]} holds one lone burst, as an excitation would, but is taken as a sensor's signal.")
    if given == "none" or len(names) == 1:
        return None
    question = "excitation", "Which channel holds the excitation?", [*names, "none"]
    if given is not None:
        reading.ask(*question)
    unmapped = [row for row, name in enumerate(names) if not split_pair(name)[0]]
    named = [row for row in unmapped if _EXCITATION_WORDS & set(words(names[row]))]
    if len(named) == 1:
        return named[0]
    centres = {row: found.centres[0] for row in unmapped if (found := find_bursts(values[row : row + 1]))}
    if not centres:
        return None
    first = min(centres, key=lambda row: centres[row])
    heights = np.ptp(np.nan_to_num(values), axis=1)
    if any(heights[first] < _CLEARLY_LOUDER * heights[row] for row in centres if row != first):
        reading.picture = values[first]
        reading.ask(*question)
    reading.assume(f"{names[first]} holds one lone burst, and is taken as the excitation.")
    return first


def _pairs(reading: Reading, names: list[str], rows: list[int], drive: int | None, file: NamedFile) -> list[Pair]:
    """From the channels' names where they give paths or sensors, and else from their order."""
    stated = [split_pair(names[row])[0] for row in rows]
    if any(stated):
        if None in stated:
            reading.refuse(f"its channel {names[rows[stated.index(None)]]} names no path, though others do.")
        return [pair for pair in stated if pair]
    numbers = {row: int(found[1]) for row, name in enumerate(names) if (found := _SENSOR_NAME.fullmatch(name))}
    actuator = reading.options.actuator
    if set(rows) <= set(numbers):
        actuator = actuator or numbers.get(-1 if drive is None else drive)
        if actuator is None and len(rows) > 1 and file.pair is None:
            reading.ask("actuator", "Its channels are numbered sensors. Which number is the actuator?")
        return [(actuator or (2 if numbers[row] == 1 else 1), numbers[row]) for row in rows]
    actuator = actuator or 1
    return [(actuator, sensor) for sensor in range(1, len(rows) + 2) if sensor != actuator][: len(rows)]
