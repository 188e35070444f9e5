"""What a millimetre of straight travel does to each fundamental mode, by direction and frequency."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from inspector.core.arrays import Floats, Ints
from inspector.lamb.dispersion import FUNDAMENTALS, waves
from inspector.lamb.laminate import Laminate
from inspector.lamb.simulate.plate import Complexes

_SOLVED_DIRECTIONS, _SOLVED_FREQUENCIES = 30, 12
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
        route, _ = taken = np.nonzero(legs)
        ray, beyond = _ray_of(legs[taken])
        lengths, size = np.abs(legs[taken]), len(legs) * _RAYS
        by_ray = np.bincount(route * _RAYS + ray, lengths * (1 - beyond), size)
        by_ray += np.bincount(route * _RAYS + (ray + 1) % _RAYS, lengths * beyond, size)
        return by_ray.reshape(len(legs), _RAYS) @ self.knots[mode]

    def focus_along(self, mode: int, legs: Complexes) -> Floats:
        return np.interp(np.angle(legs), np.arange(_RAYS) * np.pi / _RAYS, self.focus[mode], period=np.pi)


@lru_cache(maxsize=32)
def medium_for(laminate: Laminate, low_hz: float, high_hz: float) -> Medium:
    nodes_hz = np.linspace(low_hz**0.5, high_hz**0.5, _SOLVED_FREQUENCIES) ** 2
    solved_rad = np.linspace(0, np.pi, _SOLVED_DIRECTIONS + 1)

    def solve(frequency_hz: float, direction_deg: float) -> list[tuple[float, float, float]]:
        found = {wave.mode: wave for wave in waves(laminate, frequency_hz, direction_deg, high_hz)}
        return [
            (found[mode].wavenumber_rad_mm, found[mode].group_m_s, found[mode].sideways_m_s) for mode in FUNDAMENTALS
        ]

    solved = [[solve(hertz, direction) for hertz in nodes_hz] for direction in np.degrees(solved_rad[:-1])]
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

    middle = knots[:, :, 0, np.abs(nodes_hz - (low_hz + high_hz) / 2).argmin()]
    bend = np.roll(middle, _FOCUS_SPAN, 1) + np.roll(middle, -_FOCUS_SPAN, 1) - 2 * middle
    gathered = 1 + bend / middle / (_FOCUS_SPAN * np.pi / _RAYS) ** 2
    return Medium(nodes_hz, knots.reshape(len(FUNDAMENTALS), _RAYS, -1), np.sqrt(gathered.clip(*_FOCUS_LIMITS)))


def _ray_of(legs: Complexes) -> tuple[Ints, Floats]:
    ray, beyond = np.divmod(np.angle(legs) * _RAYS / np.pi, 1)
    return ray.astype(int) % _RAYS, beyond
