"""Intact, damaged or inconclusive, and why."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from inspector.core.arrays import Mask
from inspector.lamb.comparison import Comparison, path_drift
from inspector.lamb.health import Health
from inspector.lamb.locating.field import Field
from inspector.lamb.spread import worst_few

Answer = Literal["intact", "damaged", "inconclusive"]
_FAULT_SIGNS = {
    "dead": "its paths are silent or unrecognisable",
    "debonded": "all its paths changed in strength or phase alike",
    "missing": "its paths were not recorded",
    "clipped": "its signal hits the recorder's limit",
}
_COVERAGE_THAT_COUNTS = 0.03
_SURE_AMPLITUDE_CHANGE = 0.3


@dataclass(frozen=True)
class Verdict:
    answer: Answer
    reasons: tuple[str, ...]
    """The deciding one first."""
    is_unsure_of_change: bool = False
    """Something changed, and nothing speaks against damage but that the change is small."""
    smallest_change_percent: float | None = None
    """On a typical path, the residual amplitude over the signal's that ends being intact. Only when intact."""


def fault_reasons(health: Health) -> list[str]:
    named = (f"Sensor {at} is {fault}: {_FAULT_SIGNS[fault]}. It is left out." for at, fault in health.faults.items())
    lost = (
        f"{count} path{' is' if count == 1 else 's are'} {why}, and left out." for why, count in health.lost.items()
    )
    return [*named, *lost]


def judge(comparison: Comparison, field: Field | None) -> Verdict:
    usable, heat = comparison.health.usable, comparison.heat
    outliers = (f"The baseline {name} is left out: {why}." for name, why in comparison.reference.left_out.items())
    context = *fault_reasons(comparison.health), *outliers
    if 2 * usable.sum() < len(usable):
        count = f"Only {usable.sum()} of {len(usable)} paths are usable" if len(usable) > 1 else "The path is unusable"
        return _inconclusive(f"{count}. Check the sensors and their cables.", *context)
    found = _by_shape(comparison) or _by_strength(comparison) or _intact(comparison)
    if found.answer != "intact" and not heat.is_measured_outside and (delay_s := comparison.common_delay_s):
        moved = f"{abs(delay_s) * 1e6:.3g} µs {'later' if delay_s > 0 else 'earlier'}"
        return _inconclusive(
            f"The signals as a whole are {moved} than the baselines, as a moved trigger or heat would make them.",
            *context,
            *[heat.text] * (not heat.is_covered),
        )
    if not heat.is_covered:
        return _inconclusive(heat.text, *context)
    if found.answer == "intact" and (gap := _coverage_gap(usable, field)):
        return _inconclusive(f"The usable paths show no change, but {gap}.", *context, heat.text)
    return replace(found, reasons=(*found.reasons, *context, heat.text))


def _inconclusive(*reasons: str) -> Verdict:
    return Verdict("inconclusive", reasons)


def _coverage_gap(usable: Mask, field: Field | None) -> str | None:
    if usable.all():
        return None
    if field is None:
        return "without sensor positions nothing says that they cover the rest"
    lost = 1 - field.covered(usable).sum() / max(1, field.covered(np.ones_like(usable)).sum())
    return f"{lost:.0%} of the monitored area is no longer covered" if lost >= _COVERAGE_THAT_COUNTS else None


def _by_shape(comparison: Comparison) -> Verdict | None:
    usable, count = comparison.health.usable, comparison.reference.spread.count
    change = comparison.compensated.change[usable]
    usual, most = comparison.limits.usual[usable], comparison.limits.most[usable]
    if len(change) >= 6 and np.quantile(change, 0.25) > 0.35:
        return _inconclusive(
            "Hardly a path resembles its baseline. Check that the baselines are of this structure, wired alike."
        )
    worst = int(np.argmax(change / usual))
    largest = "On {}→{} the change is {} of the signal, where up to {} is usual.".format(
        *comparison.pairs[usable][worst], _percent(change[worst]), _percent(usual[worst])
    )
    if worst_few(change / most) > 1:
        healthy = f"the {count} baselines differ from each other" if count > 1 else "a healthy structure does"
        return Verdict("damaged", (f"{_some(change > most)} changed more than {healthy}. {largest}",))
    if _is_more_than_chance(change > usual) or (change > most).any():
        advice = "More baselines would show whether that is normal." if count < 5 else "Watch whether it grows."
        reason = f"{_some(change > usual)} changed, but too little to be sure of damage. {largest} {advice}"
        return _by_strength(comparison, only_damage=True) or Verdict("inconclusive", (reason,), True)
    return None


def _by_strength(comparison: Comparison, only_damage: bool = False) -> Verdict | None:
    """Compensation forgives any gain and phase. But damage across a path may change nothing else."""
    usable = comparison.health.usable
    level, lag_rad = np.log(comparison.compensated.level[usable]), comparison.compensated.lag_rad[usable]
    allowed = comparison.reference.spread.usual_drift[usable]
    if comparison.reference.tells_heat:
        level, lag_rad = (path_drift(comparison.pairs[usable], values) for values in (level, lag_rad))
        if worst_few(fading := -level / np.maximum(_SURE_AMPLITUDE_CHANGE, 2 * allowed)) > 1:
            lost = f"lost up to {-np.expm1(level.min()):.0%} in amplitude"
            return Verdict("damaged", (f"{_some(fading > 1)} {lost}, which their sensors' other paths did not.",))
    drift = np.hypot(level, lag_rad) / allowed
    if only_damage or not (_is_more_than_chance(drift > 1) or drift.max() > 2):
        return None
    worst = drift.argmax()
    return _inconclusive(
        f"{_some(drift > 1)} kept the same shape, but changed by up to {np.expm1(level[worst]):+.0%} in amplitude and "
        f"{np.degrees(lag_rad[worst]):+.0f}° in phase. Damage, a sensor's bond or the trigger could each do that."
    )


def _intact(comparison: Comparison) -> Verdict:
    usual = comparison.limits.usual[comparison.health.usable]
    typical = float(np.median(usual))
    where = f" on a typical path, and {_percent(usual.max())} on any" * (len(usual) > 1)
    seen = f"Nothing has changed from the baselines. A change of {_percent(typical)} of the signal would have been seen"
    return Verdict("intact", (f"{seen}{where}.",), smallest_change_percent=100 * typical**0.5)


def _is_more_than_chance(paths: Mask) -> bool:
    return bool(paths.sum() > len(paths) // 40)


def _some(paths: Mask) -> str:
    return "The path" if len(paths) == 1 else f"{paths.sum()} of {len(paths)} paths"


def _percent(change: float) -> str:
    """Changes are energies; people read amplitudes."""
    return f"{float(f'{100 * np.sqrt(min(change, 1)):.2g}'):g}%"


def deciding(verdicts: Sequence[Verdict]) -> int:
    """Which frequency's verdict stands for all: damage at any, else doubt at any. The lowest has the fewest modes."""
    rank = {"damaged": 0, "inconclusive": 2, "intact": 3}
    return min(range(len(verdicts)), key=lambda at: rank[verdicts[at].answer] - verdicts[at].is_unsure_of_change)
