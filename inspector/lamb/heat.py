"""Whether the baselines cover a measurement's temperature: by thermometer, and by the signals' own stretch."""

from dataclasses import dataclass

import numpy as np

from inspector.lamb.baselines import MOST_STRETCH_PER_C, Reference
from inspector.lamb.compensation import Compensated

FARTHEST_C = 2.5
"""Two degrees, and the half that thermometers disagree by."""
_USUAL_STRETCH_PER_C = 4e-4
"""Assumed when the baselines cannot show it."""
_WAY_OUT = "Record a baseline near this temperature."


@dataclass(frozen=True)
class Heat:
    is_covered: bool
    text: str
    is_measured_outside: bool = False
    """The thermometer says so, which no fault in the signals can mimic."""


def judge_heat(reference: Reference, compensated: Compensated, celsius: float | None) -> Heat:
    nearest, stretches, known = compensated.nearest[0], reference.stretches, reference.celsius
    stretch = stretches[nearest] + compensated.stretches[nearest]
    beyond = max(stretch - stretches.max(), stretches.min() - stretch, 0)
    per_c, start = _stretch_by_temperature(reference)
    span = f"the baselines' {known.min():.1f}{f'–{known.max():.1f}' * bool(np.ptp(known) >= 0.05)} °C"
    if per_c:
        waves = f"look like {(stretch - start) / per_c:.0f} °C"
    else:
        waves = f"are {100 * beyond:.2g}% {'slower' if stretch > stretches.max() else 'faster'} than in any baseline"

    if celsius is not None and np.isfinite(known).all():
        if (outside_c := max(celsius - known.max(), known.min() - celsius)) > FARTHEST_C:
            text = f"At {celsius:.1f} °C it is {outside_c:.1f} °C outside {span}, and heat can mimic or hide damage."
            return Heat(False, f"{text} {_WAY_OUT}", is_measured_outside=True)
        if reference.tells_heat and beyond > (per_c or MOST_STRETCH_PER_C / 2) * (FARTHEST_C + 1.5):
            given = f"The temperature is given as {celsius:.1f} °C, but the waves {waves}"
            return Heat(False, f"{given}, which {span} cannot cover. Check the temperature.")
        return Heat(True, f"At {celsius:.1f} °C it is covered by {span}.")

    unknown = f"{'Its' if celsius is None else 'A baseline’s'} temperature is unknown"
    if beyond > (per_c or _USUAL_STRETCH_PER_C) * FARTHEST_C:
        return Heat(
            False, f"{unknown}, and the waves {waves}. No baseline covers that, and heat could explain it. {_WAY_OUT}"
        )
    return Heat(True, f"{unknown}; the waves {f'{waves}, and ' * bool(per_c)}are as fast as the baselines'.")


def _stretch_by_temperature(reference: Reference) -> tuple[float, float]:
    """The slope and intercept of a line through the baselines; zeros where they show none."""
    known = np.isfinite(reference.celsius)
    celsius, stretches = reference.celsius[known], reference.stretches[known]
    if len(celsius) < 2 or np.ptp(celsius) < 3:
        return 0, 0
    per_c, start = np.polyfit(celsius, stretches, 1).tolist()
    is_straight = np.var(stretches - per_c * celsius) < 0.2 * np.var(stretches)
    return (per_c, start) if per_c > 0 and is_straight else (0, 0)
