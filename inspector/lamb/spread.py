"""How much healthy measurements differ from each other, and the two limits that follow from it.

Changes are residual energy as a share of the signal's: about twice (1 − correlation).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inspector.core.arrays import Floats, Mask
from inspector.lamb.compensation import Compensated

_NOISE_MARGIN, _LEARNED_MARGIN = 2.5, 2.0
_ALWAYS_USUAL = 2e-5
_ALWAYS_DAMAGE = 0.4
"""With nothing learned, a change this large is damage. An uncracked lap joint reached 0.26 in a fatigue test."""
_HEAT_LEAVES_AT_LEAST, _HEAT_LEAVES_AT_MOST = 0.002, 0.5
"""Of what heat changed, the share that outlasts a stretch: with one wave mode, and with several."""
_MOST_UNLEARNED_HEAT = 1e-4
_USUAL_DRIFT = 0.08
"""Of a path's amplitude, or of its phase in radians."""
_FEWEST_TO_INTERPOLATE, _OUTLYING = 4, 6


@dataclass(frozen=True)
class Limits:
    """For each path."""

    usual: Floats
    """Up to this change, nothing has happened."""
    most: Floats
    """Past this change, neither noise, heat nor the baselines' own spread can be the cause."""


@dataclass(frozen=True)
class Spread:
    """The worst that each path showed when every baseline was compensated from the others."""

    count: int
    excess: Floats
    """Change beyond noise."""
    bridged: Floats
    """How much heat had to be compensated there."""
    drift: Floats

    @classmethod
    def of(cls, left_out: Sequence[Compensated], usable: Mask) -> "Spread":
        if not left_out:
            return cls(1, *np.zeros((3, len(usable))))
        # No verdict is given as far outside the baselines as an end lies outside the others.
        weights = np.where(_at_ends(left_out) & (len(left_out) >= _FEWEST_TO_INTERPOLATE), 0.4, 1)
        excess = (weights[:, None] * [_excess(one) for one in left_out]).max(axis=0)
        typical = np.median(excess[usable]) if usable.any() else 0
        bridged = np.max([one.bridged for one in left_out], axis=0)
        drift = np.max([np.hypot(np.log(one.level + 1e-9), one.lag_rad) for one in left_out], axis=0)
        # A drift that came with a large stretch is the stretch's doing, and does not repeat near a baseline.
        return cls(len(left_out), np.maximum(excess, typical / 2), bridged, np.where(bridged < 0.5, drift, 0))

    def limits(self, compensated: Compensated) -> Limits:
        noise, bridged = _NOISE_MARGIN * compensated.noise / compensated.strength, compensated.bridged
        steady = np.maximum(self.excess - _HEAT_LEAVES_AT_MOST * self.bridged, 0)
        from_heat = self.excess - steady
        farther = np.maximum(bridged - self.bridged, 0)
        # Near a baseline there is less heat to compensate than between two of them.
        here = from_heat * np.minimum(bridged / (self.bridged + 1e-12), 1)
        heat = _LEARNED_MARGIN * np.maximum(here, np.minimum(from_heat / 3, 5e-4)) + _HEAT_LEAVES_AT_LEAST * farther
        if self.count < _FEWEST_TO_INTERPOLATE:
            # So few show only how bad heat can get, and allowing that much would pass small flaws as intact.
            heat = np.minimum(_HEAT_LEAVES_AT_LEAST * bridged, _MOST_UNLEARNED_HEAT)
        usual = noise + _ALWAYS_USUAL + _LEARNED_MARGIN * steady + heat
        unlearned = 2 * usual + _ALWAYS_DAMAGE + _HEAT_LEAVES_AT_MOST * bridged
        if self.count == 1:
            return Limits(usual, unlearned)
        few = 1 + 64 / self.count**3
        most = 2 * usual + few * _LEARNED_MARGIN * self.excess + _HEAT_LEAVES_AT_MOST * farther
        return Limits(usual, np.minimum(most + (few - 1) * noise / 2, unlearned))

    @property
    def usual_drift(self) -> Floats:
        return np.maximum(_USUAL_DRIFT, 1.5 * self.drift)


def _excess(compensated: Compensated) -> Floats:
    return np.maximum(compensated.change - compensated.noise / compensated.strength, 0)


def worst_few(values: Floats) -> float:
    """The value that the worst few paths all reach. One path alone may be a fluke, unless there are hardly more."""
    return float(np.sort(values)[-max(1 + (len(values) >= 6), len(values) // 16)]) if len(values) else 0.0


def _at_ends(left_out: Sequence[Compensated]) -> Mask:
    """The coldest and the warmest baseline, where no other is near: they were extrapolated to."""
    slowest, fastest = np.array([(np.nanmin(one.stretches), -np.nanmax(one.stretches)) for one in left_out]).T
    return np.maximum(slowest, fastest) > 1e-4


def outlier_among(left_out: Sequence[Compensated], usable: Mask) -> tuple[int, float] | None:
    """The baseline that the others explain far worse than they explain each other, and by what factor."""
    if len(left_out) < _FEWEST_TO_INTERPOLATE or not usable.any():
        return None
    changes, noise, bridged = np.array(
        [(one.change[usable], (one.noise / one.strength)[usable], one.bridged[usable]) for one in left_out]
    ).swapaxes(0, 1)
    at_ends, factors = _at_ends(left_out), []
    for number in range(len(left_out)):
        others = np.arange(len(left_out)) != number
        usual = np.quantile(changes[others], 0.34, axis=0)
        expected = usual * np.maximum(bridged[number] / (np.median(bridged[others], axis=0) + 1e-4), 1) ** 2
        if at_ends[number]:
            expected = np.max(
                [3 * expected, *changes[others & at_ends], _HEAT_LEAVES_AT_LEAST * bridged[number]], axis=0
            )
        factors.append(worst_few(changes[number] / (expected + noise[number] + _ALWAYS_USUAL / 2)))
    worst = int(np.argmax(factors))
    return (worst, factors[worst]) if factors[worst] > _OUTLYING else None
