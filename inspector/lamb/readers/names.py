"""What the names of files and channels say: the path, the frequency, and which files belong together."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import get_args

from inspector.core.errors import InspectorError, NeedsAnswer, Question
from inspector.lamb.options import Files

Pair = tuple[int, int]
_START, _GAP, _NUMBER = r"(?<![a-z])", r"[\s_\-.,>→]*", r"\d{1,3}(?!\d)"
_ACTUATOR = rf"{_START}(?:actuator|act|a|transmitter|tx|emitter|pitch){_GAP}(?P<actuator>{_NUMBER})"
_SENSOR = rf"{_START}(?:sensor|sens|sen|s|receiver|rec|rx|catch){_GAP}(?P<sensor>{_NUMBER})"
_PZT = rf"(?:(?:pzt|sensor|p|s|t){_GAP})?"
_FIRST, _SECOND = (rf"{_PZT}(?<!\d)(?P<{role}>{_NUMBER})" for role in ("actuator", "sensor"))
_PLAIN_PAIRS = [
    re.compile(pattern)
    for pattern in (
        rf"{_ACTUATOR}{_GAP}(?:to{_GAP})?{_SENSOR}",
        rf"{_SENSOR}{_GAP}{_ACTUATOR}",
        rf"{_FIRST}{_GAP}(?:to|>|→){_GAP}{_SECOND}",
    )
]
_GUESSED_PAIRS = [
    re.compile(rf"(?:^|{_START}(?:path|pair){_GAP}|{_START}(?=pzt)){_FIRST}{_GAP}{_SECOND}(?!{_GAP}\d)"),
    re.compile(rf"{_START}[te](?P<actuator>{_NUMBER}){_GAP}r(?P<sensor>{_NUMBER})"),
]
_FREQUENCY = re.compile(r"(\d+(?:[.p]\d+)?)[ _]?([km])hz")
_CELSIUS = re.compile(r"\d+(?:[.p]\d+)? ?(?:°|deg)?c(?![a-z])")
_REPEAT = re.compile(rf"{_START}(signal|repeat|rep|shot|trial){_GAP}\d+{_GAP}$")
_CHANNEL = re.compile(r"ch\d$")
_LIST_THEIR_PATHS = (".h5", ".hdf5", ".mat")


@dataclass(frozen=True)
class NamedFile:
    path: Path
    rest: str
    """What is left of its name. The files of one measurement share it."""
    pair: Pair | None = None
    """Actuator and sensor."""
    frequency_hz: float | None = None
    channel: str | None = None
    """Set where an oscilloscope saved each channel to a file of its own."""
    is_guessed: bool = False
    """The name does not say which number is the actuator's."""


def natural_order(path: Path) -> list[str | int]:
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", path.name.lower())]


def date_in(name: str) -> datetime | None:
    if found := re.search(r"\d{8}T\d{6}", name):
        with suppress(ValueError):
            return datetime.fromisoformat(found[0])
    return None


def name_file(path: Path) -> NamedFile:
    rest, frequency_hz, channel = path.stem.lower(), None, None
    if found := _FREQUENCY.search(rest):
        frequency_hz = float(found[1].replace("p", ".")) * (1e3 if found[2] == "k" else 1e6) or None
        rest = rest.replace(found[0], "_").strip("_- ")
    if path.suffix.lower() in _LIST_THEIR_PATHS:
        return NamedFile(path, rest, frequency_hz=frequency_hz)
    if (found := _CHANNEL.search(rest)) and len(re.findall(r"ch\d", rest)) == 1:
        channel, rest = found[0].upper(), rest[: found.start()]
    pair, rest, is_guessed = split_pair(rest)
    return NamedFile(path, rest, pair, frequency_hz, channel, is_guessed)


def split_pair(name: str) -> tuple[Pair | None, str, bool]:
    """The path that a name gives, the rest of the name, and whether the order of its numbers is a guess."""
    name = name.lower()
    for pattern in (*_PLAIN_PAIRS, *_GUESSED_PAIRS):
        if (found := pattern.search(name)) and not _CELSIUS.match(name, found.start("sensor")):
            pair = int(found["actuator"]), int(found["sensor"])
            return pair, name[: found.start()] + name[found.end() :], pattern in _GUESSED_PAIRS
    return None, name, False


def map_files(paths: Sequence[Path], files: Files | None = None) -> list[list[NamedFile]]:
    """The files of one folder, sorted into measurements, each with the path and frequency that its name gives."""
    named = [name_file(path) for path in paths]
    if files in ("separate", "repeats"):
        named = [replace(file, pair=None, is_guessed=False) if file.is_guessed else file for file in named]
        return [named] if files == "repeats" else [[file] for file in named]
    list_their_paths = any(path.suffix.lower() in _LIST_THEIR_PATHS for path in paths)
    if not list_their_paths:
        named = _with_paths(named, files)
    measurements = defaultdict(list)
    slots = {(file.pair, file.frequency_hz, file.channel) for file in named}
    has_serial_numbers = len(slots) == len(named) and all(file.pair for file in named)
    for file in named:
        rest = re.sub(r"\d", "", file.rest) if has_serial_numbers else _REPEAT.sub(r"\1", file.rest)
        measurements[file.rest if list_their_paths else rest.strip("_- ")].append(file)
    return list(measurements.values())


def preview(files: Sequence[NamedFile], most: int = 12) -> str:
    def meaning(file: NamedFile) -> str:
        path = f"actuator {file.pair[0]} → sensor {file.pair[1]}" if file.pair else "no path in its name"
        return path + (f", {file.frequency_hz / 1e3:g} kHz" if file.frequency_hz else "")

    lines = [f"{file.path.name}: {meaning(file)}" for file in files[:most]]
    return "\n".join(lines + [f"and {len(files) - most} more"] * (len(files) > most))


def _with_paths(named: list[NamedFile], files: Files | None) -> list[NamedFile]:
    folder = named[0].path.parent.name
    guesses = [file.pair for file in named if file.pair and file.is_guessed]
    numbers = {number for pair in guesses for number in pair}
    # Dates, temperatures and counters pair a number with itself, or leave wide gaps.
    is_in_doubt = any(one == other for one, other in guesses) or max(numbers, default=0) > 2 * len(numbers)
    if not any(file.pair for file in named):
        if (numbered := _by_varying_numbers(named)) is None:
            if files is not None and len(named) > 1:
                raise InspectorError(f"{folder}: its file names do not each hold an actuator's and a sensor's number.")
            return named
        named, is_in_doubt = numbered, True
    if is_in_doubt and files is None and len(named) > 1:
        text = "Are the two numbers in each name an actuator and a sensor? Read in that order, they give:"
        raise NeedsAnswer(folder, Question("files", text, get_args(Files), preview(named)))
    is_reversed = files == "sensor-actuator"
    return [
        replace(file, pair=file.pair[::-1] if is_reversed else file.pair, is_guessed=False)
        if files and file.pair and file.is_guessed
        else file
        for file in named
    ]


def _by_varying_numbers(named: list[NamedFile]) -> list[NamedFile] | None:
    """Paths from the first two small numbers that change from name to name."""
    parts = [
        re.split(rf"(?<!\d)({_NUMBER})(?! ?(?:°|deg)?c(?![a-z]))", _REPEAT.sub(r"\1", file.rest)) for file in named
    ]
    if len(set(map(len, parts))) > 1:
        return None
    varying = [place for place in range(1, len(parts[0]), 2) if len({int(name[place]) for name in parts}) > 1][:2]
    if len(varying) < 2:
        return None
    return [
        replace(
            file,
            pair=(int(name[varying[0]]), int(name[varying[1]])),
            rest="".join(part for place, part in enumerate(name) if place not in varying),
            is_guessed=True,
        )
        for file, name in zip(named, parts, strict=True)
    ]
