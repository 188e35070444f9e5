"""The sample rate and first time that a column of times gives, however it was rounded."""

from typing import get_args

import numpy as np

from inspector.core.arrays import Floats
from inspector.core.labels import bracketed, unit_in
from inspector.lamb.options import TimeUnit
from inspector.lamb.readers.reading import Reading

SECONDS_PER_UNIT = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "ps": 1e-12, "fs": 1e-15}
_USUAL_STEP_S = (0.999e-10, 1.001e-4)


def is_rising(values: Floats) -> bool:
    """True of times, even with a few out of place, and of no wave."""
    steps = np.diff(values[np.isfinite(values)])
    return bool(len(steps) > 2 and steps.sum() > 0 and np.mean(steps < 0) < 0.02 and np.mean(steps > 0) > 0.01)


def read_clock(reading: Reading, times: Floats, label: str) -> tuple[float, float]:
    step, start = even_steps(reading, times)
    preview = "\n".join([label, *(f"{time:g}" for time in times[:4])]).strip()
    unit = unit_in(label, SECONDS_PER_UNIT) or reading.options.time_unit
    if unit is None and np.isclose(step, 1):
        rate = reading.sample_rate(None, preview)
        return rate, min(start, 0) / rate
    if unit is None:
        if bracketed(label) or not _USUAL_STEP_S[0] <= step <= _USUAL_STEP_S[1]:
            reading.ask("time_unit", f"Its times step by {step:.4g}. In which unit?", get_args(TimeUnit), preview)
        reading.assume("The time column states no unit, and is taken as seconds.")
    seconds = SECONDS_PER_UNIT[unit or "s"]
    return reading.sample_rate(rate_of(step * seconds), preview), start * seconds


def rate_of(step_s: float) -> float:
    """Rounded, because instruments write their step with few digits or as float32."""
    return float(f"{1 / step_s:.6g}") if step_s else 0.0


def even_steps(reading: Reading, times: Floats) -> tuple[float, float]:
    """The step and the first time. Times that rounding cannot explain are refused."""
    if not is_rising(times):
        reading.refuse("its times do not rise from row to row.")
    rows = np.flatnonzero(np.isfinite(times))
    known = times[rows]
    step = (known[-1] - known[0]) / (rows[-1] - rows[0])
    rounding = _last_digit(known)
    allowed = 0.25 * step + np.where(np.abs(rounding / step - 1) < 0.05, 0, rounding / 2)
    step, start = np.polyfit(rows, known - known[0], 1, w=step / allowed)
    misses = known - known[0] - (start + step * rows)
    if (np.abs(misses) > allowed).any():
        at = np.argmax(np.abs(np.diff(misses)) / (allowed[1:] + allowed[:-1]))
        reading.refuse(
            f"its times are not evenly spaced: {known[at]:.9g} is followed by {known[at + 1]:.9g}, where the usual "
            f"step is {step:.4g}. Rows may be missing, repeated or out of order."
        )
    round_step = 1 / float(f"{1 / step:.3g}")
    if np.abs(misses).max() > step / 10 and abs(round_step / step - 1) < 2e-4:
        step = round_step  # Coarse rounding tilts the fit.
    return float(step), float(known[0] + start)


def _last_digit(values: Floats) -> Floats:
    """The place to which each value may have been rounded: to fixed decimals, or to three or more digits."""

    def is_multiple(place: Floats | float) -> np.ndarray:
        return np.abs(values / place - np.rint(values / place)) < 1e-6

    leading = 10 ** np.floor(np.log10(np.maximum(np.abs(values), 1e-30)))
    places = np.zeros_like(values)
    for shift in range(8, 1, -1):
        places = np.where(is_multiple(leading / 10**shift), leading / 10**shift, places)
    shared = (leading.max() / 10**shift for shift in range(9))
    return np.maximum(places, next((place for place in shared if is_multiple(place).all()), 0))
