"""What a millimetre of straight travel does to each fundamental mode, by direction and frequency."""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
from scipy.interpolate import CubicHermiteSpline
from scipy.sparse import csr_array

from inspector.core.arrays import Complexes, Floats
from inspector.lamb.dispersion import FUNDAMENTALS, waves
from inspector.lamb.laminate import Laminate

_SOLVED_DIRECTIONS, _FIRST_NODES, _HALVINGS = 30, 5, 4
_SLOPE_TOLERANCE = 0.02
_RAYS, _NORMALS = 180, 1440
"""Over half a turn, as a wave and its reverse are alike."""
_FOCUS_SPAN, _FOCUS_LIMITS = 5, (0.1, 4)


@dataclass(frozen=True, eq=False)
class Medium:
    nodes_hz: Floats
    knots: Floats
    """(modes, rays, 2 × nodes): phase in rad/mm at each node, then its slope against frequency."""
    focus: Floats
    """(modes, rays): how much anisotropy gathers the amplitude along each ray."""

    def weights(self, frequencies_hz: Floats) -> tuple[Floats, Floats]:
        """The matrices that turn knots into phase (rad) and into group delay (s) at these frequencies."""
        values, slopes = np.split(np.eye(2 * len(self.nodes_hz)), 2)
        spline = CubicHermiteSpline(self.nodes_hz, values, slopes)
        return spline(frequencies_hz).T, spline(frequencies_hz, 1).T / (2 * np.pi)

    def along(self, mode: int, legs: Complexes) -> Floats:
        """Each route's knots, summed over its legs."""
        is_leg = legs != 0
        ray, beyond = np.divmod(np.angle(legs[is_leg]) * _RAYS / np.pi, 1)
        lengths = np.abs(legs[is_leg])[:, None] * np.column_stack([1 - beyond, beyond])
        rays, starts = (ray.astype(int)[:, None] + [0, 1]) % _RAYS, np.append(0, 2 * is_leg.sum(axis=1).cumsum())
        return csr_array((lengths.ravel(), rays.ravel(), starts), (len(legs), _RAYS)) @ self.knots[mode]

    def focus_along(self, mode: int, legs: Complexes) -> Floats:
        return np.interp(np.angle(legs), np.arange(_RAYS) * np.pi / _RAYS, self.focus[mode], period=np.pi)


@lru_cache(maxsize=32)
def medium_for(laminate: Laminate, low_hz: float, high_hz: float) -> Medium:
    solved_rad = np.linspace(0, np.pi, _SOLVED_DIRECTIONS + 1)

    @cache
    def solve(frequency_hz: float, direction_rad: float) -> Floats:
        """(modes, 3): wavenumber, group velocity and sideways velocity."""
        found = {wave.mode: wave for wave in waves(laminate, frequency_hz, np.degrees(direction_rad), high_hz)}
        chosen = (found[mode] for mode in FUNDAMENTALS)
        return np.array([(wave.wavenumber_rad_mm, wave.group_m_s, wave.sideways_m_s) for wave in chosen])

    def nodes_after(first_hz: float, last_hz: float, halvings: int) -> list[float]:
        """More nodes where the slopes at the ends do not explain the step between them, as at the knee of S0."""
        ends = np.array([[solve(hertz, probe) for probe in solved_rad[:-1:10]] for hertz in (first_hz, last_hz)])
        slopes, steps = 2e-3 * np.pi * (last_hz - first_hz) / ends[..., 1], ends[1, ..., 0] - ends[0, ..., 0]
        if not halvings or np.abs(slopes.mean(axis=0) / steps - 1).max() < _SLOPE_TOLERANCE:
            return [last_hz]
        middle_hz = (first_hz + last_hz) / 2
        return nodes_after(first_hz, middle_hz, halvings - 1) + nodes_after(middle_hz, last_hz, halvings - 1)

    spans = pairwise(np.geomspace(low_hz, high_hz, _FIRST_NODES).tolist())
    nodes_hz = np.array([low_hz, *(node for span in spans for node in nodes_after(*span, _HALVINGS))])
    solved = [[solve(hertz, direction) for hertz in nodes_hz] for direction in solved_rad[:-1]]
    wavenumber, group, sideways = np.moveaxis(np.array([*solved, solved[0]]), -1, 0)
    normals = np.arange(_NORMALS) * np.pi / _NORMALS
    fine = CubicHermiteSpline(solved_rad, wavenumber, -wavenumber * sideways / group)(normals)
    below, beyond = np.divmod(normals[:, None, None] / solved_rad[1], 1)
    below = below.astype(int).ravel()
    fine_group = group[below] * (1 - beyond) + group[below + 1] * beyond

    # A ray is carried by the plane wave that gains most phase along it.
    leaning = np.abs(np.cos(np.arange(_RAYS)[:, None] * np.pi / _RAYS - normals))
    knots = np.empty((len(FUNDAMENTALS), _RAYS, 2, len(nodes_hz)))
    for node, mode in np.ndindex(fine.shape[1:]):
        carrier = np.argmax(leaning * fine[:, node, mode], axis=1)
        per_normal = np.column_stack([fine[carrier, node, mode], 2e-3 * np.pi / fine_group[carrier, node, mode]])
        knots[mode, :, :, node] = leaning[np.arange(_RAYS), carrier, None] * per_normal

    middle = CubicHermiteSpline(nodes_hz, knots[:, :, 0], knots[:, :, 1], axis=2)((low_hz + high_hz) / 2)
    bend = np.roll(middle, _FOCUS_SPAN, 1) + np.roll(middle, -_FOCUS_SPAN, 1) - 2 * middle
    gathered = 1 + bend / middle / (_FOCUS_SPAN * np.pi / _RAYS) ** 2
    return Medium(nodes_hz, knots.reshape(len(FUNDAMENTALS), _RAYS, -1), np.sqrt(gathered.clip(*_FOCUS_LIMITS)))
