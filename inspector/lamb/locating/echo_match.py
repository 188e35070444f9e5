"""How well an echo model matches a healthy measurement, and its refinement by least squares."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inspector.core.arrays import Floats, Ints
from inspector.lamb.baseband import Waves, Window, energy
from inspector.lamb.locating.echoes import EchoPlate, Tones
from inspector.lamb.measurement import distinct_paths

PLAIN, DETAILED = 12, 16
"""How many of a plate's numbers each stage may change."""
_COLOURS = 3


@dataclass(frozen=True)
class Healthy:
    """A baseline's paths between `ends` (paths, 2), for as long as waves need to cross the array a few times."""

    window: Window
    all_waves: Waves
    ends: Waves
    speed_mm_s: float
    crossings: float = 2.5
    most_cycles: float = 90
    least_bursts: float = 100
    """Over all paths: few paths say little, so they are followed for longer."""

    @cached_property
    def last_s(self) -> float:
        crossing_s = np.abs(self.ends[:, 0] - self.ends[:, 1]).max() / self.speed_mm_s
        enough_s = min(self.least_bursts / len(distinct_paths(self.ends)) * self.window.burst_s, 6 * crossing_s)
        wanted = max(self.crossings * crossing_s, crossing_s + 3 * self.window.burst_s, enough_s)
        longest = max(self.most_cycles / self.window.frequency_hz, 1.2 * crossing_s)
        return float(min(self.window.gate_s[1], wanted, longest))

    @property
    def reach_mm(self) -> float:
        return float(self.speed_mm_s * (1.1 * self.last_s + self.window.burst_s / 2))

    @cached_property
    def tones(self) -> Tones:
        return Tones.until(self.window, self.last_s, 1.45 * self.last_s + self.window.burst_s)

    @cached_property
    def waves(self) -> Waves:
        """Each path with an energy of one."""
        faded = self.tones.faded(self.all_waves, self.window)
        return (faded / np.sqrt(energy(faded) + 1e-200)[:, None]).astype(np.complex64)

    def spectra(self, plate: EchoPlate, rays: tuple[Ints, Ints] | None = None) -> Waves:
        owners, bounces = rays or plate.within_reach(self.ends[:, 0], self.ends[:, 1], plate.reach_mm)
        length_mm, amplitude, _ = plate.rays(self.ends[owners, 0], bounces, self.ends[owners, 1])
        each = amplitude[:, None] * plate.travel(length_mm, self.tones.detuning)
        return np.add.reduceat(each, np.searchsorted(owners, np.arange(len(self.ends))))

    def misfit(self, plate: EchoPlate, rays: tuple[Ints, Ints] | None = None) -> tuple[Waves, Waves]:
        """What is left after the best source spectrum and path gains, and that spectrum's polynomial."""
        powers = (self.tones.detuning ** np.arange(_COLOURS)[:, None, None]).astype(np.float32)
        shapes = (self.spectra(plate, rays) * powers) @ self.tones.to_time
        shapes /= np.sqrt(energy(shapes[0]) + 1e-30)[:, None]
        source = _best_mix(shapes.reshape(_COLOURS, -1), self.waves.ravel())
        modelled = np.tensordot(source, shapes, 1)
        gains = np.maximum((self.waves * modelled.conj()).sum(axis=1).real, 0) / (energy(modelled) + 1e-30)
        return self.waves - gains[:, None] * modelled, source

    def scored(self, plate: EchoPlate) -> EchoPlate:
        left, source = self.misfit(plate)
        return replace(plate, source=tuple(source.tolist()), unexplained=float(energy(left).mean()))

    def refine(self, plate: EchoPlate, free: int, steps: int) -> EchoPlate:
        rays = plate.within_reach(self.ends[:, 0], self.ends[:, 1], plate.reach_mm)
        fine, slope, edge = 0.3 / plate.reach_mm, plate.wavenumber[1], plate.wavelength_mm / 30
        (constant, _, bend, twist), (magnitude, phase, tilt, curve) = plate.wavenumber, plate.reflection
        start, scale = np.array(
            [
                *((constant, fine), (slope, 0.01 * slope), (bend, 0.05 * slope)),
                *((position, edge) for position in plate.edges_mm),
                (plate.damping_per_m, 0.3),
                *((term, fine / constant) for term in plate.anisotropy),
                *((magnitude, 0.02), (phase, 0.15), (plate.turn_rad, 0.001)),
                *((tilt, 0.1), (curve, 0.1), (twist, 0.1 * slope)),
            ]
        ).T

        def built(moves: Floats) -> EchoPlate:
            new = (start + scale * np.pad(moves, (0, len(start) - free))).tolist()
            damping, reflection = min(max(new[7], 0), 100), (min(new[10], 1.1), new[11], *new[13:15])
            return EchoPlate(
                (*new[:3], new[15]), tuple(new[3:7]), plate.reach_mm, new[12], damping, reflection, tuple(new[8:10])
            )

        def errors(moves: Floats) -> Floats:
            left = self.misfit(built(moves), rays)[0]
            # The faint pull to the start holds what the signals say nothing about, such as an edge out of reach.
            return np.concatenate([left.real.ravel(), left.imag.ravel(), 0.006 * moves])

        return self.scored(built(_least_squares(errors, free, steps)))


def _best_mix(shapes: Waves, wanted: Waves) -> Waves:
    conjugate = shapes.conj()
    gram = conjugate @ shapes.T
    ridge = 1e-4 * gram.diagonal().real + 1e-6 * gram.real.max() + 1e-30
    return np.linalg.solve(gram + np.diag(ridge), conjugate @ wanted)


def _least_squares(errors: Callable[[Floats], Floats], count: int, steps: int) -> Floats:
    """Levenberg–Marquardt from zero. SciPy's takes differences too small for single precision."""
    moves, caution = np.zeros(count), 1e-2
    left = errors(moves)
    for _ in range(steps):
        slopes = np.array([(errors(moves + nudge) - left) / 0.03 for nudge in 0.03 * np.eye(count)])
        gram, before = slopes @ slopes.T, left @ left
        for _ in range(5):
            tried = moves - np.linalg.solve(gram + caution * np.diag(gram.diagonal()), slopes @ left)
            if (after := errors(tried)) @ after < before:
                moves, left, caution = tried, after, caution / 5
                break
            caution *= 8
        if left @ left > 0.99 * before:
            break
    return moves
