"""How well one small scatterer on the learned plate explains a measurement's residuals, edge echoes and all."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.polynomial.polynomial import polyval

from inspector.core.arrays import Ints, Mask
from inspector.lamb.baseband import Waves, Window, energy
from inspector.lamb.comparison import Comparison
from inspector.lamb.locating.echo_match import Healthy
from inspector.lamb.locating.echoes import EchoPlate, Tones, turn
from inspector.lamb.locating.field import Field
from inspector.lamb.measurement import distinct_paths

_ORDERS = np.arange(-2, 3)
_PAIRS = np.array(np.triu_indices(len(_ORDERS)))
TERMS = _ORDERS[_PAIRS]
"""(2, terms): circular harmonics in and out, from monopole to quadrupole. Reciprocity makes their order immaterial."""
ANY_SHAPE = np.ones(TERMS.shape[1], bool)
_RIDGE = 1e-4 / 0.35 ** np.abs(TERMS).sum(axis=0)
"""Higher orders can stand in for a shift of position, so they are held back."""
_CROSSINGS, _PATHS_AT_ONCE = 1.9, 300


class ScatterModel:
    """The learned plate, with each path's gain taken from its baseline."""

    def __init__(self, plate: EchoPlate, window: Window, field: Field, baseline: Waves) -> None:
        healthy = Healthy(
            window, baseline, field.ends.astype(np.complex64), window.omega / plate.wavenumber[1], _CROSSINGS
        )
        self.window, self.field, self.plate = window, field, replace(plate, reach_mm=healthy.reach_mm / 1.1)
        self.tones = Tones.until(window, healthy.last_s, 1.6 * healthy.last_s + window.burst_s)
        # Small flaws scatter high tones more.
        colour = polyval(self.tones.detuning, plate.source) * np.sqrt(1 + self.tones.detuning)
        self.to_time = (colour[:, None] * self.tones.to_time).astype(np.complex64)
        modelled = (healthy.spectra(plate) * polyval(healthy.tones.detuning, plate.source)) @ healthy.tones.to_time
        self.gains = (self.tones.faded(baseline, window) * modelled.conj()).sum(axis=1) / (energy(modelled) + 1e-30)

    @cached_property
    def packets(self) -> float:
        """About how many independent complex numbers the residuals hold."""
        bursts = self.tones.weight.sum() * np.sqrt(2) * self.window.step_s / self.window.burst_s
        return float(2 * bursts * len(distinct_paths(self.field.paths)))

    def fields(self, points: Waves, orders: Ints = _ORDERS) -> Waves:
        """(points, sensors, orders, tones): what each sensor sends to each point, weighted by its heading there."""
        plate, sensors = self.plate, self.field.sensors
        sources, ends = np.tile(sensors, len(points)), np.repeat(points, len(sensors)).astype(np.complex64)
        onward_mm = np.repeat(np.abs(points[:, None] - sensors).min(axis=1), len(sensors))
        owners, bounces = plate.within_reach(sources, ends, plate.reach_mm - onward_mm)
        length_mm, amplitude, heading = plate.rays(sources[owners], bounces, ends[owners])
        slots = np.arange(len(owners)) - np.searchsorted(owners, owners)
        weights = np.zeros((len(ends), len(orders), slots.max() + 1), np.complex64)
        weights[owners, :, slots] = amplitude[:, None] * turn(np.angle(heading)[:, None] * orders.astype(np.float32))
        travel = np.zeros((len(ends), slots.max() + 1, len(self.tones.detuning)), np.complex64)
        travel[owners, slots] = plate.travel(length_mm, self.tones.detuning)
        return (weights @ travel).reshape(len(points), len(sensors), len(orders), -1)


@dataclass(frozen=True, eq=False)
class Match:
    position: complex
    unexplained: float
    strengths: Waves
    """Of each term that was allowed, in √mm."""
    left: Waves
    """(paths, times): what it does not explain."""


@dataclass(frozen=True, eq=False)
class ScatterFit:
    """Residuals, each weighted to count about as much as it stands above its usual change."""

    model: ScatterModel
    waves: Waves
    gains: Waves
    absorbed: Waves
    """(paths, times, 2). Compensation takes from a residual whatever looks like the baseline, so the model must too."""
    beyond_usual: float
    """The share of `waves` that noise and heat do not account for."""

    @classmethod
    def of(cls, model: ScatterModel, comparison: Comparison) -> "ScatterFit":
        window, compensated = model.window, comparison.compensated
        time_s = model.tones.time_s
        as_learned = turn(window.omega * compensated.stretches[comparison.reference.middle] * time_s)
        residual, baseline = (
            model.tones.faded(one, window) * as_learned for one in (compensated.residual, compensated.baseline)
        )
        usual = comparison.limits.usual * compensated.strength
        weight = comparison.health.usable / np.sqrt(energy(residual) + usual + 1e-200)
        absorbed = np.linalg.qr(np.stack([baseline, baseline * time_s / time_s[-1]], axis=-1))[0].astype(np.complex64)
        waves = _without(absorbed, (residual * weight[:, None]).astype(np.complex64)[:, None])[:, 0]
        healthy = (np.minimum(usual / 4, energy(residual)) * weight**2).sum() / (energy(waves).sum() + 1e-30)
        return cls(model, waves, (model.gains * weight).astype(np.complex64), absorbed, float(max(0.2, 1 - healthy)))

    def at(self, points: Waves, terms: Mask = ANY_SHAPE) -> list[Match]:
        blocks = np.array_split(points, 1 + len(points) * len(self.gains) // _PATHS_AT_ONCE)
        return [match for block in blocks if len(block) for match in self._matches(block, terms)]

    def _matches(self, points: Waves, terms: Mask) -> Iterator[Match]:
        (actuators, sensors), (first, second), wanted = self.model.field.paths.T, _PAIRS[:, terms], self.waves.ravel()
        fields = self.model.fields(points).transpose(1, 2, 0, 3)
        firsts, seconds = fields[:, first], fields[:, second]
        spectra = firsts[actuators] * seconds[sensors] + seconds[actuators] * firsts[sensors]
        shapes = (spectra.reshape(-1, spectra.shape[-1]) @ self.model.to_time).reshape(
            len(actuators), -1, self.waves.shape[1]
        )
        shapes = _without(self.absorbed, shapes * self.gains[:, None, None]).reshape(*spectra.shape[:3], -1)
        shapes = shapes.transpose(2, 1, 0, 3).reshape(len(points), len(first), -1)
        conjugate = shapes.conj()
        gram, reach = conjugate @ shapes.swapaxes(1, 2), conjugate @ wanted
        ridge = np.trace(gram, axis1=1, axis2=2).real[:, None, None] * np.diag(_RIDGE[terms] / len(first))
        strengths = np.linalg.solve(gram + ridge + 1e-30 * np.eye(len(first)), reach[..., None])[..., 0]
        unexplained = 1 - (reach.conj() * strengths).sum(axis=1).real / (energy(wanted) + 1e-30)
        left = self.waves - (strengths.astype(np.complex64)[:, None] @ shapes).reshape(-1, *self.waves.shape)
        return map(Match, points.tolist(), unexplained.tolist(), strengths, left)

    def refined(self, match: Match, terms: Mask = ANY_SHAPE, steps: tuple[float, ...] = (0.3, 0.15)) -> Match:
        """Newton steps on the parabolas through four neighbours, which lie `steps` wavelengths away."""
        for step_mm in self.model.plate.wavelength_mm * np.array(steps):
            around = self.at(match.position + step_mm * np.array([-1, 1, -1j, 1j]), terms)
            before, after = np.array([one.unexplained for one in around]).reshape(2, 2).T
            bend = np.maximum(before + after - 2 * match.unexplained, 1e-6)
            move = np.clip((before - after) / (2 * bend), -1.5, 1.5) @ [1, 1j] * step_mm
            match = best_of([match, *around, *self.at(np.array([match.position + move]), terms)])
        return match


def best_of(matches: list[Match]) -> Match:
    return min(matches, key=lambda match: match.unexplained)


def _without(absorbed: Waves, waves: Waves) -> Waves:
    return waves - (waves @ absorbed.conj()) @ absorbed.swapaxes(1, 2)
