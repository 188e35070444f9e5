"""Echo-aware imaging: the residuals are matched against a small scatterer on the learned plate, edge echoes and all."""

from dataclasses import dataclass, replace

import numpy as np

from inspector.core.arrays import peaks
from inspector.core.progress import Progress, silent
from inspector.lamb.baseband import Waves, Window, energy
from inspector.lamb.comparison import Comparison
from inspector.lamb.locating.echo_match import Healthy
from inspector.lamb.locating.echoes import EchoPlate, Tones, turn
from inspector.lamb.locating.field import Field, Grid, Located

ORDERS = np.arange(-2, 3)
"""Monopole to quadrupole. Reciprocity leaves one strength for each pair of them."""
PAIRS = np.array(np.triu_indices(len(ORDERS)))
_PRIOR = 0.35 ** np.abs(ORDERS[PAIRS]).sum(axis=0)
_MOST_TABLE_VALUES = 24_000_000
_CANDIDATES, _MOST_CANDIDATES = 4, 40
CROSS = 1.9
PER = 1.8
SL = 0.5
RI = 0.0001


@dataclass(frozen=True)
class Match:
    position: complex
    unexplained: float
    strengths: Waves
    """For each of `PAIRS`."""


class ScatterImager:
    """Building one tabulates a plain scatterer's wave for every pixel and path; an image is then one product."""

    def __init__(
        self, plate: EchoPlate, window: Window, field: Field, baseline: Waves, progress: Progress = silent
    ) -> None:
        self.window, self.field = window, field
        self.speed_mm_s = window.omega / plate.wavenumber[1]
        healthy = Healthy(window, baseline, field.ends.astype(np.complex64), self.speed_mm_s, CROSS)
        self.plate = plate = replace(plate, reach_mm=healthy.reach_mm / 1.1)
        self.tones = tones = Tones.until(window, healthy.last_s, PER * healthy.last_s + window.burst_s)
        colour = np.polynomial.polynomial.polyval(tones.detuning, plate.source) * (1 + tones.detuning) ** SL
        self._to_time = (colour[:, None] * tones.to_time).astype(np.complex64)
        modelled = healthy.spectra(plate) * np.polynomial.polynomial.polyval(healthy.tones.detuning, plate.source)
        modelled = modelled @ healthy.tones.to_time
        self._gains = (tones.faded(baseline, window) * modelled.conj()).sum(axis=1) / (energy(modelled) + 1e-30)
        self.grid = self._grid()
        self._table = self._tabulate(progress)

    def _grid(self) -> Grid:
        """The plate, but no farther from the sensors than echoes can have shown its edges."""
        corners, near = self.plate.corners, self.field.grid.extent_mm
        wider = 0.15 * self.field.span_mm
        corners = corners.real.clip(near[0] - wider, near[1] + wider) + 1j * corners.imag.clip(
            near[2] - wider, near[3] + wider
        )
        affordable = (
            np.ptp(corners.real) * np.ptp(corners.imag) * len(self._gains) * len(self.tones.weight) / _MOST_TABLE_VALUES
        )
        return Grid.over(corners, max(0.4 * self.plate.wavelength_mm, float(np.sqrt(affordable))))

    def _fields(self, points: Waves, orders: np.ndarray) -> Waves:
        """(points, sensors, orders, tones): what each sensor sends to each point, weighted by its heading there."""
        plate, sensors = self.plate, self.field.sensors
        sources, ends = np.tile(sensors, len(points)), np.repeat(points, len(sensors)).astype(np.complex64)
        onward = np.repeat(np.abs(points[:, None] - sensors).min(axis=1), len(sensors))
        owners, bounces = plate.within_reach(sources, ends, plate.reach_mm - onward)
        length_mm, amplitude, heading = plate.rays(sources[owners], bounces, ends[owners])
        slots = np.arange(len(owners)) - np.searchsorted(owners, owners)
        weights = np.zeros((len(ends), len(orders), slots.max() + 1), np.complex64)
        weights[owners, :, slots] = amplitude[:, None] * turn(np.angle(heading)[:, None] * orders.astype(np.float32))
        travel = np.zeros((len(ends), slots.max() + 1, len(self.tones.detuning)), np.complex64)
        travel[owners, slots] = plate.travel(length_mm, self.tones.detuning)
        return (weights @ travel).reshape(len(points), len(sensors), len(orders), -1)

    def _tabulate(self, progress: Progress) -> Waves:
        points, (actuators, sensors) = self.grid.points.ravel(), self.field.paths.T
        table = np.empty((len(actuators), len(points), len(self.tones.weight)), np.complex64)
        for start in range(0, len(points), 64):
            progress(start / len(points), "Preparing the damage image")
            fields = self._fields(points[start : start + 64], np.zeros(1))[:, :, 0].swapaxes(0, 1)
            waves = (fields[actuators] * fields[sensors]) @ self._to_time
            table[:, start : start + 64] = waves / np.sqrt(energy(waves) + 1e-30)[..., None]
        return table

    def locate(self, comparison: Comparison) -> Located:
        fit = ScatterFit(self, comparison)
        shares = np.abs(self._table @ fit.waves.conj()[..., None])[..., 0] ** 2
        image = -np.log(1 - 0.9 * np.minimum(shares, 1)).sum(axis=0).reshape(self.grid.points.shape)
        own = self.grid.points / self.plate.turning
        left, right, bottom, top = self.plate.edges_mm
        image[(own.real < left) | (own.real > right) | (own.imag < bottom) | (own.imag > top)] = image.min()
        candidates = self.grid.points.flat[peaks(image)]
        rough = fit.at(candidates[:_CANDIDATES])
        if min(one.unexplained for one in rough) > 0.6 and len(candidates) > _CANDIDATES:
            rough += fit.at(candidates[_CANDIDATES:_MOST_CANDIDATES])
        rough.sort(key=lambda one: one.unexplained)
        close = [one for one in rough if one.unexplained < rough[0].unexplained + 0.25 * (1 - rough[0].unexplained)]
        best, *rivals = sorted(map(fit.refined, close[:3]), key=lambda one: one.unexplained)
        doubt = 0.15 * best.unexplained + 0.05 * (1 - best.unexplained)
        apart = [abs(one.position - best.position) for one in rivals if one.unexplained < best.unexplained + doubt]
        explained = min(1.0, (1 - best.unexplained) / fit.beyond_usual)
        own_mm = self.plate.wavelength_mm * (0.25 + 0.75 * (1 - explained) + self.plate.unexplained)
        scaled = ((image - image.min()) / (np.ptp(image) + 1e-30)) ** 2
        return Located("echo", self.grid, scaled, best.position, own_mm + max(apart, default=0), explained=explained)


class ScatterFit:
    """One measurement's residuals, each weighted to count about as much as it stands above its usual change."""

    def __init__(self, imager: ScatterImager, comparison: Comparison) -> None:
        self.imager, window, tones, compensated = imager, imager.window, imager.tones, comparison.compensated
        residual, baseline, usable = compensated.residual, compensated.baseline, comparison.health.usable
        usual, stretch = (
            comparison.limits.usual * compensated.strength,
            compensated.stretches[comparison.reference.middle],
        )
        time_s = window.time_s[: len(tones.weight)]
        residual, baseline = (
            tones.faded(waves, window) * turn(window.omega * stretch * time_s) for waves in (residual, baseline)
        )
        weight = usable / np.sqrt(energy(residual) + usual + 1e-200)
        self.waves = (residual * weight[:, None]).astype(np.complex64)
        self.beyond_usual = float(
            max(0.2, 1 - (np.minimum(usual / 4, energy(residual)) * weight**2).sum() / energy(self.waves).sum())
        )
        gains = imager._gains * weight
        self._gains = (gains / np.abs(gains).max()).astype(np.complex64)
        # Compensation takes from the residual whatever looks like the baseline, so the model must lose that too.
        self._absorbed = np.linalg.qr(np.stack([baseline, baseline * time_s / time_s[-1]], axis=-1))[0].astype(
            np.complex64
        )
        self._wanted = self._without_baseline(self.waves[:, None]).ravel()

    def _without_baseline(self, waves: Waves) -> Waves:
        return waves - (waves @ self._absorbed.conj()) @ self._absorbed.swapaxes(1, 2)

    def at(self, points: Waves) -> list[Match]:
        imager, matches, total = self.imager, [], float(energy(self._wanted))
        actuators, sensors = imager.field.paths.T
        for point, fields in zip(points.tolist(), imager._fields(points, ORDERS), strict=True):
            sent, heard = fields[actuators] * self._gains[:, None, None], fields[sensors]
            spectra = sent[:, PAIRS[0]] * heard[:, PAIRS[1]] + sent[:, PAIRS[1]] * heard[:, PAIRS[0]]
            shapes = (spectra.reshape(-1, spectra.shape[-1]) @ imager._to_time).reshape(*spectra.shape[:2], -1)
            shapes = self._without_baseline(shapes).swapaxes(0, 1).reshape(len(_PRIOR), -1)
            conjugate = shapes.conj()
            gram, reach = conjugate @ shapes.T, conjugate @ self._wanted
            ridge = RI * gram.diagonal().real.mean() / _PRIOR + 1e-30
            strengths = np.linalg.solve(gram + np.diag(ridge), reach)
            matches.append(Match(point, 1 - float((reach.conj() @ strengths).real) / total, strengths))
        return matches

    def refined(self, match: Match) -> Match:
        """Newton steps on the parabolas through four neighbours."""
        for step_mm in self.imager.plate.wavelength_mm * np.array([0.3, 0.15]):
            around = self.at(match.position + step_mm * np.array([-1, 1, -1j, 1j]))
            before, after = np.array([one.unexplained for one in around]).reshape(2, 2).T
            bend = np.maximum(before + after - 2 * match.unexplained, 1e-6)
            move = np.clip((before - after) / (2 * bend), -1.5, 1.5) @ [1, 1j] * step_mm
            match = min([match, *around, *self.at(np.array([match.position + move]))], key=lambda one: one.unexplained)
        return match
