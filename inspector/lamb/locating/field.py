"""The area that is imaged, and which of it the paths cover. Positions are complex numbers, x + iy in mm."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inspector.core.arrays import Floats, Ints, Mask
from inspector.core.errors import InspectorError
from inspector.lamb.baseband import Waves
from inspector.lamb.layout import Layout, sensors_text
from inspector.lamb.measurement import distinct_paths
from inspector.lamb.settings import Imaging

COVERED_DETOUR = 1.1
"""A path covers the points that a wave reaches by going at most this many times its length."""
_PIXELS_ACROSS = 110


@dataclass(frozen=True, eq=False)
class Grid:
    x_mm: Floats
    y_mm: Floats

    @classmethod
    def over(cls, corners: Waves, step_mm: float) -> "Grid":
        def axis(values: Floats) -> Floats:
            count = max(2, round(np.ptp(values) / step_mm))
            return (values.min() + values.max()) / 2 + (np.arange(count) - (count - 1) / 2) * step_mm

        return cls(axis(corners.real), axis(corners.imag))

    @cached_property
    def points(self) -> Waves:
        return (self.x_mm + 1j * self.y_mm[:, None]).astype(np.complex64)

    @property
    def step_mm(self) -> float:
        return float(self.x_mm[1] - self.x_mm[0])

    @property
    def extent_mm(self) -> tuple[float, float, float, float]:
        half = self.step_mm / 2
        return self.x_mm[0] - half, self.x_mm[-1] + half, self.y_mm[0] - half, self.y_mm[-1] + half


@dataclass(frozen=True, eq=False)
class Field:
    sensors: Waves
    paths: Ints
    """(paths, 2) into `sensors`."""

    @classmethod
    def of(cls, layout: Layout, pairs: Ints) -> "Field":
        numbers, paths = np.unique(pairs, return_inverse=True)
        places = layout.places_of(numbers)
        if 2 * len(numbers) < len(layout.numbers):
            raise InspectorError(
                f"{layout.name} does not fit the measurement: it lists {len(layout.numbers)} sensors, and the signals "
                f"are from {sensors_text(numbers.tolist())} alone."
            )
        return cls(places[:, 0] + 1j * places[:, 1], paths.reshape(pairs.shape))

    @property
    def ends(self) -> Waves:
        return self.sensors[self.paths]

    @property
    def lengths_mm(self) -> Floats:
        return np.abs(self.ends[:, 0] - self.ends[:, 1])

    @property
    def span_mm(self) -> float:
        return float(np.max([np.ptp(self.sensors.real), np.ptp(self.sensors.imag), 1]))

    @cached_property
    def grid(self) -> Grid:
        margin = 0.2 * self.span_mm * (1 + 1j)
        return Grid.over(np.append(self.sensors - margin, self.sensors + margin), 1.4 * self.span_mm / _PIXELS_ACROSS)

    @cached_property
    def offsets(self) -> Waves:
        """(sensors, y, x)"""
        return self.grid.points - self.sensors.astype(np.complex64)[:, None, None]

    @cached_property
    def detours(self) -> Floats:
        """(paths, y, x): the way by each pixel over the straight way."""
        distances = np.abs(self.offsets)
        return distances[self.paths].sum(axis=1) / np.maximum(self.lengths_mm, 1e-3).astype(np.float32)[:, None, None]

    def covered(self, usable: Mask) -> Mask:
        return np.asarray(self._within[usable].any(axis=0))

    @cached_property
    def _within(self) -> Mask:
        return self.detours <= COVERED_DETOUR

    def cannot_locate(self, usable: Mask) -> str | None:
        paths = self.paths[usable]
        if len(distinct_paths(paths)) < 3:
            return "a position needs at least three paths"
        sensors = self.sensors[np.unique(paths)]
        spreads = np.linalg.svd(np.c_[sensors.real, sensors.imag] - [sensors.real.mean(), sensors.imag.mean()])[1]
        return (
            "the sensors stand in a line, so its two sides cannot be told apart"
            if spreads[1] < 0.08 * spreads[0]
            else None
        )


@dataclass(frozen=True, eq=False)
class Located:
    """A damage image, from 0 to 1, and the circle that holds the change."""

    method: Imaging
    grid: Grid
    image: Floats
    position: complex
    uncertainty_mm: float
    note: str = ""


def located_at_peak(method: Imaging, grid: Grid, image: Floats, rivals_from: float, least_mm: float) -> Located:
    """The circle takes in every pixel that reaches `rivals_from` of the image's range."""
    scaled = (image - image.min()) / (np.ptp(image) + 1e-30)
    position = complex(grid.points.flat[scaled.argmax()])
    farthest = float(np.abs(grid.points[scaled >= min(rivals_from, scaled.max())] - position).max())
    return Located(method, grid, scaled, position, float(np.hypot(farthest, least_mm)))
