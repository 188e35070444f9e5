"""What the classifier is told of one measurement. None of it depends on how strong the change is.

On a plate whose echoes are learned, it is how well round and directional scatterers fit, which is much the same from
one wave solver to another. Elsewhere it is the residuals' envelopes.
"""

from dataclasses import dataclass

import numpy as np

from inspector.core.arrays import Floats, Ints
from inspector.lamb.baseband import Waves, energy
from inspector.lamb.comparison import Comparison
from inspector.lamb.locating.field import Field, Located
from inspector.lamb.locating.scatter import Scatterer
from inspector.lamb.locating.scatter_fit import TERMS, Match, best_of

CHANNELS, TIMES, PATH_NUMBERS, PLATE_NUMBERS = 5, 64, 6, 24
_BURSTS_SEEN = 14
_POINT = np.abs(TERMS).sum(axis=0) == 0
_ROUND = TERMS.sum(axis=0) == 0
"""Scattering that depends only on the angle turned through."""
_OBLONG = TERMS.sum(axis=0) % 2 == 0
"""The same after half a turn, as a straight crack is."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """A row for each usable pair of sensors; the two ways along a path are one row."""

    envelopes: Floats
    """(rows, CHANNELS, TIMES)"""
    paths: Floats
    """(rows, PATH_NUMBERS)"""
    plate: Floats
    """(PLATE_NUMBERS,)"""
    row_of: Ints
    """For each of the comparison's paths; −1 where it is left out."""

    @property
    def is_fitted(self) -> bool:
        return bool(self.plate[3])


def evidence_of(comparison: Comparison, field: Field, located: Located | None) -> Evidence:
    usable, compensated = comparison.health.usable, comparison.compensated
    ends = np.sort(comparison.pairs[usable], axis=1)
    _, firsts, rows = np.unique(ends, axis=0, return_index=True, return_inverse=True)
    kept, row_of = np.flatnonzero(usable)[firsts], np.full(len(usable), -1)
    row_of[usable] = rows
    change, paths, plate = compensated.change[kept], np.zeros((len(kept), PATH_NUMBERS)), np.zeros(PLATE_NUMBERS)
    paths[:, 0] = np.log(change / change.mean() + 1e-3) / 2
    paths[:, 1] = 2 * np.log(field.lengths_mm[kept] / field.lengths_mm[kept].mean() + 1e-3)
    plate[0] = np.log(len(kept) / 15)
    if isinstance(located, Scatterer):
        envelopes: Floats = np.zeros((len(kept), CHANNELS, TIMES))
        paths[:, 2:], plate[3:] = _fitted(located, kept)
    else:
        envelopes = _envelopes(comparison, kept)
        plate[1:3] = np.log(comparison.khz / 100), np.log(field.span_mm * comparison.khz / 3e4)
    return Evidence(envelopes.astype(np.float32), paths.astype(np.float32), plate.astype(np.float32), row_of)


def _envelopes(comparison: Comparison, kept: Ints) -> Floats:
    window, compensated = comparison.window, comparison.compensated
    residual, baseline = compensated.residual[kept], compensated.baseline[kept]
    residual = residual / np.sqrt(energy(residual).mean() + 1e-200)
    turning = window.slope(residual) * window.burst_s / (2j * np.pi)
    low, high = residual - turning, residual + turning
    heights = np.abs([residual, low, high, baseline / np.sqrt(energy(baseline).mean() + 1e-200)]) ** 2
    time_s = window.burst_s * np.linspace(0.5, _BURSTS_SEEN, TIMES)
    blend = np.exp(-0.5 * ((window.time_s[:, None] - time_s) / (window.burst_s / 8)) ** 2)
    heights = heights @ blend + 1e-3
    is_recorded = np.broadcast_to(time_s < window.time_s[-1], heights[0].shape)
    channels = (
        6 * np.sqrt(heights[0]) - 1,
        np.log(heights[0]) / 2 + 2,
        np.log(heights[2] / heights[1]),
        np.log(heights[3]) / 2 + 2,
        is_recorded,
    )
    return np.stack(channels, axis=1)


def _fitted(located: Scatterer, kept: Ints) -> tuple[Floats, Floats]:
    fit, free, wavelength_mm = located.fit, located.match, located.imager.model.plate.wavelength_mm
    around = free.position + wavelength_mm / 6 * np.append(0, np.exp(2j * np.pi * np.arange(6) / 6))
    circle = fit.refined(best_of(fit.at(around, _ROUND)), _ROUND, (0.08, 0.04))
    point, oblong = (fit.at(np.array([circle.position]), terms)[0] for terms in (_POINT, _OBLONG))
    matches = free, oblong, circle, point

    def odds(share: Floats | float) -> Floats:
        return np.log(np.clip(share, 0.01, 1)) + 1

    def left(match: Match) -> Floats:
        return energy(match.left[kept]) / (energy(fit.waves[kept]) + 1e-12)

    strengths: Waves = circle.strengths / np.sqrt(wavelength_mm)
    size = np.linalg.norm(strengths) + 1e-9
    unexplained = np.array([1 - (1 - match.unexplained) / fit.beyond_usual for match in matches]).clip(0.04, 1)
    plate = [
        1,
        *odds(unexplained),
        *2 * np.diff(odds(unexplained)),
        *(4 * (1 - unexplained[1:]) / (1.001 - unexplained[0]) - 3),
        odds(located.imager.model.plate.unexplained) + 2,
        odds(1 - fit.beyond_usual),
        3 * (1 - located.second.unexplained),
        4 * abs(circle.position - free.position) / wavelength_mm,
        *(2 * strengths / size).view(float),
    ]
    return np.array([odds(left(match)) for match in matches]).T, np.array(plate)
