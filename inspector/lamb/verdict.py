"""Intact, damaged or inconclusive, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from inspector.core.arrays import Mask
from inspector.lamb.comparison import Comparison, path_drift
from inspector.lamb.locating.field import Field
from inspector.lamb.spread import worst_few

Answer = Literal["intact", "damaged", "inconclusive"]
_FAULT_SIGNS = {
    "dead": "its paths are silent or unrecognisable",
    "debonded": "all its paths changed in strength or phase alike",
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


def fault_reasons(faults: dict[int, str], lost: dict[str, int]) -> list[str]:
    named = [f"Sensor {sensor} is {fault}: {_FAULT_SIGNS[fault]}. It is left out." for sensor, fault in faults.items()]
    return named + [f"{_paths(count)} {cause}, and left out." for cause, count in lost.items()]


def _paths(count: int) -> str:
    return "1 path is" if count == 1 else f"{count} paths are"


def _percent(change: float) -> str:
    """Changes are energies; people read amplitudes."""
    return f"{float(f'{100 * np.sqrt(min(change, 1)):.2g}'):g}%"


def judge(comparison: Comparison, field: Field | None) -> Verdict:
    health, reference = comparison.health, comparison.reference
    context = [
        *fault_reasons(health.faults, health.lost),
        *(f"The baseline {name} is left out: {why}." for name, why in reference.left_out.items()),
    ]
    if 2 * health.usable.sum() < len(health.usable):
        count = (
            f"Only {health.usable.sum()} of {len(health.usable)} paths are usable"
            if len(health.usable) > 1
            else "The path is not usable"
        )
        return Verdict("inconclusive", (f"{count}. Check the sensors and their cables.", *context))
    found = _judge_change(comparison)
    heat = (comparison.heat.text,)
    if (
        found.answer != "intact"
        and (delay_s := comparison.common_delay_s) is not None
        and not comparison.heat.is_measured_outside
    ):
        moved = f"The signals as a whole are {abs(delay_s) * 1e6:.3g} µs {'later' if delay_s > 0 else 'earlier'} than the baselines, as when the trigger moves. Record the excitation too."
        return Verdict("inconclusive", (moved, *context))
    if not comparison.heat.is_covered:
        return Verdict("inconclusive", (*heat, *context))
    if found.answer == "intact" and (gap := _coverage_gap(health.usable, field)):
        return Verdict("inconclusive", (gap, *context, *heat))
    return Verdict(
        found.answer, (*found.reasons, *context, *heat), found.is_unsure_of_change, found.smallest_change_percent
    )


def _coverage_gap(usable: Mask, field: Field | None) -> str | None:
    if usable.all():
        return None
    if field is None:
        return "The usable paths show no change, but without sensor positions nothing says that they cover the rest."
    lost = 1 - field.covered(usable).sum() / max(1, field.covered(np.ones_like(usable)).sum())
    if lost < _COVERAGE_THAT_COUNTS:
        return None
    return f"The usable paths show no change, but {lost:.0%} of the monitored area is no longer covered."


def _judge_change(comparison: Comparison) -> Verdict:
    usable, spread = comparison.health.usable, comparison.reference.spread
    change, usual, most = (
        values[usable] for values in (comparison.compensated.change, comparison.limits.usual, comparison.limits.most)
    )
    worst = int(np.argmax(change / usual))
    actuator, sensor = comparison.pairs[usable][worst]
    largest = f"On {actuator}→{sensor} the change is {_percent(change[worst])} of the signal, where up to {_percent(usual[worst])} is usual."
    learned_from = (
        f"the {spread.count} baselines differ from each other" if spread.count > 1 else "a healthy structure changes"
    )
    if len(change) >= 6 and np.quantile(change, 0.25) > 0.35:
        return Verdict(
            "inconclusive",
            (
                "Hardly a path resembles its baseline. Check that the baselines are of this structure, wired in the same way.",
            ),
        )
    if worst_few(change / most) > 1:
        return Verdict("damaged", (f"{_of(change > most)} changed more than {learned_from}. {largest}",))

    level = np.log(comparison.compensated.level[usable])
    lag_rad, allowed = comparison.compensated.lag_rad[usable], spread.usual_drift[usable]
    if comparison.reference.tells_heat:
        level, lag_rad = (path_drift(comparison.pairs[usable], values) for values in (level, lag_rad))
        if worst_few(fading := -level / np.maximum(_SURE_AMPLITUDE_CHANGE, 2 * allowed)) > 1:
            return Verdict(
                "damaged",
                (
                    f"{_of(fading > 1)} lost up to {1 - np.exp(level.min()):.0%} of their amplitude, which their sensors' other paths did not.",
                ),
            )
    if (change > usual).sum() > len(change) // 40 or (change > most).any():
        more = (
            "More baselines would show whether that is normal here."
            if spread.count < 5
            else "Measure again, and watch whether it grows."
        )
        return Verdict(
            "inconclusive",
            (
                f"{_of(change > usual)} changed more than is usual, but too little to be sure of damage. {largest} {more}",
            ),
            True,
        )
    if (drifted := np.hypot(level, lag_rad) > allowed).sum() > len(change) // 40:
        worst = int(np.argmax(np.hypot(level, lag_rad) / allowed))
        return Verdict(
            "inconclusive",
            (
                f"{_of(drifted)} kept their shape, but changed by up to {np.expm1(level[worst]):+.0%} in amplitude and {np.degrees(lag_rad[worst]):+.0f}° in phase. Damage, a sensor's bond or the trigger could each do that.",
            ),
        )
    smallest = float(np.median(usual))
    seen = f"No path has changed from the baselines. A change of {_percent(smallest)} of the signal would have been seen on a typical path, and {_percent(usual.max())} on any."
    return Verdict("intact", (seen,), smallest_change_percent=100 * smallest**0.5)


def _of(paths: Mask) -> str:
    return "The path" if len(paths) == 1 else f"{paths.sum()} of {len(paths)} paths"


def deciding(verdicts: Sequence[Verdict]) -> int:
    """Which frequency's verdict stands for all: damage at any, else doubt at any. The lowest has the fewest modes."""
    rank = {"damaged": 0, "inconclusive": 2, "intact": 3}
    return min(range(len(verdicts)), key=lambda at: rank[verdicts[at].answer] - verdicts[at].is_unsure_of_change)
