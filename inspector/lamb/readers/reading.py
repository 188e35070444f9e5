"""What a reader hands over, and what it notes on the way."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from inspector.core.arrays import Floats, Ints
from inspector.core.reading import Attempt
from inspector.lamb.layout import Layout
from inspector.lamb.options import MOST_SENSORS, SAMPLE_RATE_RANGE_HZ, ReadOptions

FEWEST_SAMPLES, MOST_VALUES = 8, 100_000_000


@dataclass(frozen=True, eq=False)
class Capture:
    """Paths as a file holds them: a `Record` whose burst may be unknown, on the file's own clock."""

    pairs: Ints
    signals: Floats
    sample_rate_hz: float
    start_s: Floats
    frequency_hz: float | None = None
    burst_s: float | None = None
    excitation: Floats | None = None
    named_hz: float | None = None
    """The frequency in the file's name, which counts for less than one that the file states."""
    is_settled: bool = False
    """Inspector saved it, so time zero is the start of the burst already."""


@dataclass(frozen=True, eq=False)
class Channels:
    """An instrument's channels, before it is known which one excites and which paths the others are."""

    names: list[str]
    units: list[str]
    values: Floats
    """(channels, samples)"""
    sample_rate_hz: float
    start_s: float


@dataclass
class Reading(Attempt[ReadOptions]):
    celsius: float | None = None
    recorded: datetime | None = None
    layout: Layout | None = None
    unit: str = "V"
    simulated: bool = False

    def check_size(self, paths: int, samples: int) -> None:
        if not paths or samples < FEWEST_SAMPLES:
            self.refuse(f"it holds {paths} signals of {samples} samples. A signal needs {FEWEST_SAMPLES} or more.")
        if paths * samples > MOST_VALUES:
            self.refuse(f"it holds {paths:,} × {samples:,} samples, over the limit of {MOST_VALUES:,} in all.")

    def sample_rate(self, stated_hz: float | None, preview: str = "") -> float:
        if stated_hz is not None and SAMPLE_RATE_RANGE_HZ[0] <= stated_hz <= SAMPLE_RATE_RANGE_HZ[1]:
            return stated_hz
        if self.options.sample_rate_hz is None:
            fault = "no sample rate" if stated_hz is None else f"a sample rate of {stated_hz:g}, which is not plausible"
            self.ask("sample_rate_hz", f"It gives {fault}. How many samples were taken in a second?", (), preview)
        self.assume(f"The sample rate of {rate_text(self.options.sample_rate_hz)} was given by the user.")
        return self.options.sample_rate_hz

    def pairs(self, numbers: Floats | Ints) -> Ints:
        if not np.isin(numbers, np.arange(1, MOST_SENSORS + 1)).all():
            self.refuse(f"its actuators and sensors are not all whole numbers from 1 to {MOST_SENSORS}.")
        return numbers.astype(int)


def as_floats(values: np.ndarray) -> Floats:
    """float32 stays float32. Whatever is not finite was not recorded."""
    floats = np.asarray(values, np.result_type(values.dtype.newbyteorder("="), np.float32))
    return floats if np.isfinite(floats).all() else np.where(np.isfinite(floats), floats, np.nan)


def positive(value: object) -> float | None:
    """A setting's number, or None where it is empty, zero or NaN."""
    numbers = np.ravel(np.asarray(value, float))
    return float(numbers[0]) if numbers.size and 0 < numbers[0] < np.inf else None


def rate_text(rate_hz: float) -> str:
    size, unit = next(step for step in ((1e9, "G"), (1e6, "M"), (1e3, "k"), (0, "")) if rate_hz >= step[0])
    return f"{rate_hz / (size or 1):.6g} {unit}S/s"
