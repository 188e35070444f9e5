"""Whether the baselines cover a measurement's temperature: by thermometer, and by the signals' own stretch."""

from dataclasses import dataclass

import numpy as np

from inspector.lamb.baselines import MOST_STRETCH_PER_C, Reference
from inspector.lamb.compensation import Compensated

FARTHEST_C = 2.5
"""Two degrees, and the half that thermometers disagree by."""
_USUAL_STRETCH_PER_C = 4e-4
"""Assumed when the baselines cannot show it."""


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
    per_c, apparent = None, ""
    dated = np.isfinite(known)
    if (
        dated.sum() > 1
        and np.ptp(known[dated]) >= 3
        and np.corrcoef(known[dated], stretches[dated] + 1e-12 * known[dated])[0, 1] > 0.9
    ):
        per_c, start = np.polyfit(known[dated], stretches[dated], 1)
        apparent = f"{(stretch - start) / per_c:.0f} °C"
    span = (
        ""
        if not dated.all()
        else f"{known.min():.1f} °C"
        if np.ptp(known) < 0.05
        else f"{known.min():.1f}–{known.max():.1f} °C"
    )
    way_out = "Record a baseline near this temperature."
    slower = f"{100 * beyond:.2g}% {'slower' if stretch > stretches.max() else 'faster'} than in any baseline"

    if celsius is not None and dated.all():
        outside_c = max(celsius - known.max(), known.min() - celsius)
        if outside_c > FARTHEST_C:
            return Heat(
                False,
                f"At {celsius:.1f} °C it is {outside_c:.1f} °C outside the baselines' {span}, and heat can mimic or hide damage. {way_out}",
                True,
            )
        if reference.tells_heat and beyond > (per_c or MOST_STRETCH_PER_C / 2) * (FARTHEST_C + 1.5):
            looks = f"look like {apparent}" if apparent else f"are {slower}"
            return Heat(
                False,
                f"The temperature is given as {celsius:.1f} °C, but the waves {looks}, outside the baselines' {span}. Check the temperature.",
            )
        return Heat(True, f"At {celsius:.1f} °C it is covered by the baselines' {span}.")

    unknown = "Its temperature is" if celsius is None else "Some baselines' temperatures are"
    if beyond > (per_c or _USUAL_STRETCH_PER_C) * FARTHEST_C:
        looks = f"look like {apparent}, outside the baselines' {span}" if apparent and span else f"are {slower}"
        return Heat(False, f"{unknown} unknown, and the waves {looks}, which heat could explain. {way_out}")
    looks = f"look like {apparent}, which the baselines cover" if apparent else "are as fast as in the baselines"
    return Heat(True, f"{unknown} unknown; the waves {looks}.")
