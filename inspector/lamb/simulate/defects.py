"""Holes and cracks, as points that scatter.

A point answers each of a few angular patterns with its own response. By reciprocity, the same patterns weigh the ray
that comes from the actuator and the ray that would come from the sensor. Waves vary as exp(ikr − iωt).
"""

from dataclasses import dataclass
from math import ceil

import numpy as np
from scipy.special import hankel1

from inspector.core.arrays import Complexes, Floats
from inspector.core.errors import InspectorError

_MOST_HARMONICS = 24
_POINTS_PER_WAVELENGTH = 2.5


@dataclass(frozen=True)
class _Flaw:
    x_mm: float
    y_mm: float
    size_mm: float
    """A hole's diameter, or a crack's length."""
    depth_share: float = 1
    """Of the plate's thickness; 1 is right through."""

    def __post_init__(self) -> None:
        if not (0 < self.size_mm <= 200 and 0 < self.depth_share <= 1):
            raise InspectorError("A simulated defect needs a size of up to 200 mm, and a depth share of up to 1.")

    @property
    def conversion(self) -> Floats:
        """How much of A0, S0 and SH0 leaves as each. Only a one-sided defect mixes flexure with in-plane motion."""
        lopsided = 1 - self.depth_share
        return self.depth_share * np.array([[1, lopsided, lopsided / 2], [lopsided, 1, 0.4], [lopsided / 2, 0.4, 1]])


@dataclass(frozen=True)
class Hole(_Flaw):
    """Scatters as a circle with a free rim does in a membrane."""

    kind = "hole"

    def points(self, wavenumber_rad_mm: float) -> Complexes:
        return np.array([complex(self.x_mm, self.y_mm)])

    def patterns(self, arrival_rad: Floats, wavenumber_rad_mm: float) -> Floats:
        """(rays, patterns)"""
        angles = arrival_rad[:, None] * self._orders(wavenumber_rad_mm)
        return np.hstack([np.cos(angles), np.sin(angles)])

    def responses(self, wavenumbers: Floats, wavenumber_rad_mm: float) -> Complexes:
        """(patterns, frequencies), in √mm."""
        orders = self._orders(wavenumber_rad_mm)[:, None]
        harmonics = self._harmonics(orders, wavenumbers * self.size_mm / 2) * np.where(orders, 2, 1) * (-1.0) ** orders
        return np.tile(harmonics * np.sqrt(2 / (1j * np.pi * wavenumbers)), (2, 1))

    def _harmonics(self, orders: np.ndarray, radius_rad: Floats) -> Complexes:
        slopes = _with_slopes(len(orders), radius_rad)[1]
        return -slopes.real / slopes

    def _orders(self, wavenumber_rad_mm: float) -> np.ndarray:
        return np.arange(min(ceil(wavenumber_rad_mm * self.size_mm / 2) + 2, _MOST_HARMONICS))


def _with_slopes(count: int, radius_rad: Floats) -> tuple[Complexes, Complexes]:
    """Outgoing circular waves of the first orders, and their radial slopes. Their real parts are the standing ones."""
    outgoing = hankel1(np.arange(-1, count + 1)[:, None], radius_rad)
    return outgoing[1:-1], (outgoing[:-2] - outgoing[2:]) / 2


@dataclass(frozen=True)
class Delamination(Hole):
    """A round patch in which waves are slower. Its depth share is how far it softens the plate."""

    kind = "delamination"

    def _harmonics(self, orders: np.ndarray, radius_rad: Floats) -> Complexes:
        slower = 1 + 0.4 * self.depth_share
        (outer, outer_slope), (inner, inner_slope) = (_with_slopes(len(orders), radius_rad * by) for by in (1, slower))
        mismatch = slower * inner_slope.real * outer - inner.real * outer_slope
        return -mismatch.real / mismatch


@dataclass(frozen=True)
class AddedMass(Hole):
    """A weight stuck on at a point: as much as `depth_share` of a disc of the plate of its size."""

    kind = "added mass"

    def _harmonics(self, orders: np.ndarray, radius_rad: Floats) -> Complexes:
        inertia = 1j * np.pi * radius_rad**2 / 4
        return inertia / (1 - inertia) * (orders == 0)


@dataclass(frozen=True)
class Crack(_Flaw):
    """A row of dipoles. They add up to a mirror lobe and a shadow, and elsewhere cancel except at the tips."""

    angle_deg: float = 0
    """Of its length, from x towards y."""
    kind = "crack"

    def points(self, wavenumber_rad_mm: float) -> Complexes:
        count = self._count(wavenumber_rad_mm)
        along_mm = self.size_mm * ((np.arange(count) + 0.5) / count - 0.5)
        return complex(self.x_mm, self.y_mm) + along_mm * np.exp(1j * np.radians(self.angle_deg))

    def patterns(self, arrival_rad: Floats, wavenumber_rad_mm: float) -> Floats:
        facing = np.sin(arrival_rad - np.radians(self.angle_deg))[:, None]
        return facing / (facing**2 + 0.01) ** 0.25

    def responses(self, wavenumbers: Floats, wavenumber_rad_mm: float) -> Complexes:
        # A crack much shorter than the wave hardly opens.
        opening = wavenumbers * self.size_mm / np.hypot(wavenumbers * self.size_mm, 2.5)
        return (opening * np.sqrt(wavenumbers / (2j * np.pi)) * self.size_mm / self._count(wavenumber_rad_mm))[None]

    def _count(self, wavenumber_rad_mm: float) -> int:
        return max(2, ceil(_POINTS_PER_WAVELENGTH * self.size_mm * wavenumber_rad_mm / (2 * np.pi)))


Defect = Hole | Crack
