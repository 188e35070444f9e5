"""A healthy plate with its sensors. Places inside the simulator are complex numbers, x + iy in mm."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from inspector.core.arrays import Complexes, Floats
from inspector.core.errors import InspectorError
from inspector.lamb.laminate import Laminate
from inspector.lamb.layout import Layout

Points = tuple[tuple[float, float], ...]


class PerMode(NamedTuple):
    a0: float = 0
    s0: float = 0
    sh0: float = 0


@dataclass(frozen=True)
class Plate:
    laminate: Laminate
    outline_mm: Points
    """The corners of a convex polygon, in order."""
    sensors_mm: Points
    strengths: PerMode = PerMode(a0=1, s0=0.7, sh0=0.1)  # noqa: RUF009
    """Relative amplitudes before damping. `PerMode(a0=1)` is A0 alone."""
    loss_factors: PerMode = PerMode(a0=0.015, s0=0.01, sh0=0.015)  # noqa: RUF009
    slowing_per_c: PerMode = PerMode(a0=5e-4, s0=5e-5, sh0=1.5e-4)  # noqa: RUF009
    """The share by which each wavenumber grows with a degree of warming."""
    edge_reflection: float = 0.8
    variation: float = 1
    """Scales how far this copy's speeds, damping, bonds and sensor places stray from the drawing."""
    seed: int = 0
    """Which copy it is."""

    def __post_init__(self) -> None:
        corners = self.corners
        if (
            len(corners) < 3
            or not np.all(np.diff(corners, append=corners[0]))
            or margin_mm(corners, corners).min() < -1e-6
        ):
            raise InspectorError("A simulated plate's outline must be a convex polygon, with its corners in order.")
        if len(set(self.sensors_mm)) < max(2, len(self.sensors_mm)):
            raise InspectorError("A simulated plate needs two or more sensors, each in a place of its own.")
        self.check_holds(as_complex(self.sensors_mm), "Every sensor")
        if min(self.strengths) < 0 or max(self.strengths) <= 0 or not 0 <= self.edge_reflection <= 0.95:
            raise InspectorError(
                "A simulated plate needs a mode of some strength, and an edge reflection of 0 to 0.95."
            )

    @property
    def corners(self) -> Complexes:
        """Anticlockwise."""
        corners = as_complex(self.outline_mm)
        return corners if cross(corners, np.roll(corners, -1)).sum() > 0 else corners[::-1]

    @property
    def layout(self) -> Layout:
        """As drawn, which is all that a user knows."""
        return Layout(np.arange(1, len(self.sensors_mm) + 1), np.array(self.sensors_mm, float), "The simulated layout")

    def check_holds(self, places: Complexes, what: str) -> None:
        if not np.all(margin_mm(self.corners, places) >= 1):
            raise InspectorError(f"{what} must lie at least 1 mm inside the simulated plate's outline.")

    def as_built(self) -> "Build":
        generator, count = np.random.default_rng([self.seed, 0]), len(self.sensors_mm)

        def strays(size: int, spread: complex) -> Any:
            return self.variation * spread * generator.normal(size=size).clip(-2, 2)

        return Build(
            sensors=as_complex(self.sensors_mm) + strays(count, 0.2) + strays(count, 0.2j),
            bonds=np.exp(strays(count, 0.08) + strays(count, 0.04j)),
            slowness=np.exp(strays(3, 0.007)),
            loss_factors=self.loss_factors * np.exp(strays(3, 0.1)),
        )


@dataclass(frozen=True, eq=False)
class Build:
    sensors: Complexes
    bonds: Complexes
    """Each sensor's gain and phase."""
    slowness: Floats
    loss_factors: Floats


def rectangle(width_mm: float, height_mm: float) -> Points:
    return (0, 0), (width_mm, 0), (width_mm, height_mm), (0, height_mm)


def as_complex(points: Sequence[tuple[float, float]]) -> Complexes:
    return np.array([complex(*point) for point in points])


def as_points(places: Complexes) -> Points:
    return tuple((place.real, place.imag) for place in places.tolist())


def cross(first: Complexes, second: Complexes) -> Floats:
    return first.real * second.imag - first.imag * second.real


def margin_mm(corners: Complexes, places: Complexes) -> Floats:
    """How far inside the nearest edge each place is; negative outside."""
    edges = np.roll(corners, -1) - corners
    return cross(edges / np.abs(edges), places[..., None] - corners).min(axis=-1)
