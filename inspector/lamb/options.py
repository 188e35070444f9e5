"""Answers to what a measurement's files may leave unsaid."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from inspector.core.answers import Answers

TimeUnit = Literal["s", "ms", "us", "ns"]
Files = Literal["actuator-sensor", "sensor-actuator", "repeats", "separate"]
CELSIUS_RANGE = (-200, 600)
SAMPLE_RATE_RANGE_HZ = (1e2, 1e11)
MOST_SENSORS = 999


@dataclass(frozen=True)
class ReadOptions(Answers):
    """Units, rates and the burst fill in for a file that does not state them. The rest always apply."""

    RANGES: ClassVar = {
        "celsius": CELSIUS_RANGE,
        "sample_rate_hz": SAMPLE_RATE_RANGE_HZ,
        "frequency_khz": (0.1, 1e5),
        "cycles": (0.5, 100),
        "actuator": (1, MOST_SENSORS),
    }

    celsius: float | None = None
    """The structure's temperature, in place of the file's."""
    time_unit: TimeUnit | None = None
    """Unit of the time column."""
    sample_rate_hz: float | None = None
    """Samples per second, for a file that states no rate, or one that its burst contradicts."""
    frequency_khz: float | None = None
    """The burst's frequency."""
    cycles: float | None = None
    """Cycles in the burst."""
    excitation: str | None = None
    """The channel that holds the excitation, by name, or `none`."""
    channel: str | None = None
    """The one receiving channel to read, by name."""
    actuator: int | None = None
    """The actuator's number, for a file whose channels are the sensors."""
    group: str | None = None
    """Which group of a TDMS file to read, by name."""
    files: Files | None = None
    """What a folder's files are: paths, by two numbers in each name; repeats to average; or separate measurements."""
