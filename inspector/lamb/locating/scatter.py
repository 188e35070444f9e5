"""Echo-aware imaging. A coarse image that ignores the phase between paths proposes places; a full fit chooses."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inspector.core.arrays import Floats, peaks
from inspector.core.progress import Progress, silent
from inspector.lamb.baseband import Waves, energy
from inspector.lamb.comparison import Comparison
from inspector.lamb.locating.field import Grid, Located
from inspector.lamb.locating.scatter_fit import Match, ScatterFit, ScatterModel, best_of
from inspector.lamb.measurement import distinct_paths

_MOST_TABLE_VALUES, _MOST_IMAGED_PATHS = 16_000_000, 36
_CANDIDATES, _MOST_CANDIDATES = 4, 40
_FEW_PATHS, _MOST_FITS, _MOST_REFINED = 10, 12_000, 6
_BLOCK = 64


class ScatterImager:
    """Building one tabulates a plain scatterer's wave for every pixel and path; an image is then one product."""

    def __init__(self, model: ScatterModel, progress: Progress = silent) -> None:
        self.model, self.grid = model, _grid_for(model)
        distinct = distinct_paths(model.field.paths)
        self._imaged = np.sort(np.random.default_rng(0).permutation(distinct)[:_MOST_IMAGED_PATHS])
        points, (actuators, sensors) = self.grid.points.ravel(), model.field.paths[self._imaged].T
        self._table = np.empty((len(actuators), len(points), len(model.tones.weight)), np.complex64)
        for start in range(0, len(points), _BLOCK):
            progress(start / len(points), "Preparing the damage image")
            fields = model.fields(points[start : start + _BLOCK], np.zeros(1, int))[:, :, 0].swapaxes(0, 1)
            waves = (fields[actuators] * fields[sensors]) @ model.to_time
            self._table[:, start : start + _BLOCK] = waves / np.sqrt(energy(waves) + 1e-30)[..., None]
        own, (left, right, bottom, top) = self.grid.points / model.plate.turning, model.plate.edges_mm
        self._is_off_plate = (own.real < left) | (own.real > right) | (own.imag < bottom) | (own.imag > top)

    def image(self, waves: Waves) -> Floats:
        """How much of each path's wave a plain scatterer at each pixel could be, summed over the paths."""
        shares = np.abs(self._table @ waves[self._imaged].conj()[..., None])[..., 0] ** 2
        image = -np.log(1 - 0.9 * np.minimum(shares, 1)).sum(axis=0).reshape(self.grid.points.shape)
        return np.where(self._is_off_plate, image.min(), image)

    def _shown(self, image: Floats, kept: list[Match], rejected: list[Match]) -> Floats:
        """From 0 to 1. Away from the places that the full fit kept, it is dimmed as far as that fit rejected them."""
        best, spread_mm = 1.001 - best_of(kept).unexplained, 1.5 * self.model.plate.wavelength_mm
        trust = np.full(image.shape, (1.001 - rejected[0].unexplained) / best if rejected else 1.0)
        for match in kept if rejected else ():
            nearness = np.exp(-0.5 * (np.abs(self.grid.points - match.position) / spread_mm) ** 2)
            trust = np.maximum(trust, nearness * (1.001 - match.unexplained) / best)
        shown = ((image - image.min()) * trust) ** 2
        return shown / (shown.max() + 1e-30)

    def locate(self, comparison: Comparison) -> "Scatterer":
        fit, plate = ScatterFit.of(self.model, comparison), self.model.plate
        image = self.image(fit.waves)
        if len(self._imaged) <= _FEW_PATHS:
            # Too few for the coarse image to be trusted, and few enough to fit at most of its pixels.
            tried = np.argsort(-image, axis=None)[: min(_MOST_FITS // len(fit.gains), (~self._is_off_plate).sum())]
            everywhere = dict(zip(tried.tolist(), fit.at(self.grid.points.flat[tried]), strict=True))
            shares = [1 - one.unexplained for one in everywhere.values()]
            image = np.full_like(image, np.median(shares))
            image.flat[tried] = np.maximum(shares, image.min())
            rough = [everywhere[peak] for peak in peaks(image) if peak in everywhere][:_MOST_REFINED]
        else:
            highest = peaks(image)[:_MOST_CANDIDATES]
            heights = image.flat[highest] - np.median(image)
            likely = max(1, int(np.count_nonzero(heights[:_CANDIDATES] >= 0.7 * heights[0])))
            rough = fit.at(self.grid.points.flat[highest[:likely]])
            if best_of(rough).unexplained > 0.55:
                rough += fit.at(self.grid.points.flat[highest[likely:]])
        rough.sort(key=lambda one: one.unexplained)
        close = [
            fit.refined(one) for one in rough[:_MOST_REFINED] if 1 - one.unexplained >= 0.7 * (1 - rough[0].unexplained)
        ]
        best, packets = best_of(close), self.model.packets
        doubt = 0.03 + 1.5 * best.unexplained / np.sqrt(packets)
        rivals_mm = max(
            abs(one.position - best.position) for one in close if one.unexplained < best.unexplained + doubt
        )
        by_chance = min(0.8, len(best.strengths) / packets)
        explained = float(np.clip((1 - best.unexplained / (1 - by_chance)) / fit.beyond_usual, 0, 1))
        uncertainty_mm = plate.wavelength_mm * (0.25 + 0.75 * (1 - explained) + plate.unexplained) + rivals_mm
        scaled = self._shown(image, close, rough[len(close) :])
        return Scatterer(
            "echo",
            self.grid,
            scaled,
            best.position,
            uncertainty_mm,
            explained=explained,
            imager=self,
            fit=fit,
            match=best,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Scatterer(Located):
    explained: float
    """The share of the change, beyond noise, that one small scatterer at the position accounts for."""
    imager: ScatterImager
    fit: ScatterFit
    match: Match

    @property
    def is_convincing(self) -> bool:
        """Whether noise or heat could hardly fit so well. On few paths they can fit much."""
        return self.explained >= (0.7 if self._has_little_data else 0.5)

    @property
    def second_spot(self) -> complex | None:
        """Where much of the rest comes from, if it comes from one place."""
        if self.explained >= 0.75 or self.second.unexplained >= (0.5 if self._has_little_data else 0.6):
            return None
        return self.second.position

    @property
    def _has_little_data(self) -> bool:
        return self.imager.model.packets <= 250

    @cached_property
    def second(self) -> Match:
        """The best scatterer for what the first leaves, at least two wavelengths from it."""
        imager = self.imager
        image = imager.image(self.match.left)
        image[np.abs(imager.grid.points - self.position) < 2 * imager.model.plate.wavelength_mm] = image.min()
        return best_of(replace(self.fit, waves=self.match.left).at(imager.grid.points.flat[peaks(image)[:3]]))


def _grid_for(model: ScatterModel) -> Grid:
    """The plate, but no farther from the sensors than echoes can have shown its edges."""
    corners, wider = model.plate.corners, 0.15 * model.field.span_mm * np.array([-1, 1])
    across, up = np.reshape(model.field.grid.extent_mm, (2, 2)) + wider
    corners = corners.real.clip(*across) + 1j * corners.imag.clip(*up)
    values = (
        np.ptp(corners.real)
        * np.ptp(corners.imag)
        * min(len(model.gains), _MOST_IMAGED_PATHS)
        * len(model.tones.weight)
    )
    return Grid.over(corners, max(0.4 * model.plate.wavelength_mm, float(np.sqrt(values / _MOST_TABLE_VALUES))))
