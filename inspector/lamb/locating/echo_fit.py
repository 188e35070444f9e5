"""Learns a plate's wavenumber, damping and edges from one healthy measurement.

The match has a false optimum every half wavelength in every edge. So the edges are first found loosely, with each
echo free to take any phase, and only then tied to one law of reflection.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from inspector.core.arrays import Floats, peaks
from inspector.core.progress import Progress, portion, silent
from inspector.lamb.baseband import Waves, Window, energy
from inspector.lamb.locating.echo_match import DETAILED, FIRST_ECHOES, LOOSE, LOOSE_RAYS, PLAIN, Healthy
from inspector.lamb.locating.echoes import EchoPlate, turn

_GOOD_ENOUGH, _HOPELESS = 0.05, 0.55
_MOST_PATHS, _MOST_SEARCHED_PATHS = 120, 36
_PHASE_OVER_GROUP = (0.45, 1.1)
"""From thin-plate bending to an extensional wave."""
_SIDES = (-1, 1, -1, 1)


def fit_plate(
    window: Window, waves: Waves, ends: Waves, speeds_mm_s: Sequence[float], progress: Progress = silent
) -> EchoPlate:
    """The best model that any of the group speeds leads to. Its `unexplained` says whether to trust it."""
    _, distinct = np.unique(np.sort(ends, axis=1), axis=0, return_index=True)
    chosen = np.random.default_rng(0).permutation(distinct)[:_MOST_PATHS]
    attempts = list(product(speeds_mm_s, _likely_turns(np.unique(ends))))
    found = []
    for number, (speed, angle) in enumerate(attempts):
        step = portion(progress, number / len(attempts), (number + 1) / len(attempts))
        found.append(_fit_near(Healthy(window, waves[chosen], ends[chosen].astype(np.complex64), speed), angle, step))
        if found[-1].unexplained < 3 * _GOOD_ENOUGH:
            break
    return _best(found)[0]


def _likely_turns(sensors: Waves) -> list[float]:
    """Edges run along the table's axes, or along the sides of the smallest box round the sensors."""
    angles = np.unique(np.round(np.angle(sensors[:, None] - sensors) % (np.pi / 2), 4))
    turned = sensors * np.exp(-1j * angles)[:, None]
    areas = np.ptp(turned.real, axis=1) * np.ptp(turned.imag, axis=1)
    return [0.0] if areas.min() > 0.9 * areas[0] else [0.0, float(angles[areas.argmin()])]


def _best(plates: Sequence[EchoPlate], count: int = 1) -> list[EchoPlate]:
    return sorted(plates, key=lambda plate: plate.unexplained)[:count]


def _fit_near(healthy: Healthy, turn_rad: float, progress: Progress) -> EchoPlate:
    few = slice(_MOST_SEARCHED_PATHS)
    early = Healthy(healthy.window, healthy.all_waves[few], healthy.ends[few], healthy.speed_mm_s, 1.9, 50)

    def each(share: float, work: Callable[[EchoPlate], EchoPlate], plates: list[EchoPlate]) -> list[EchoPlate]:
        done = []
        for plate in plates:
            progress(share, "Learning the plate's echoes")
            done.append(work(plate))
        return done

    plates = each(0, lambda plate: _find_edges(early, plate), _direct_waves(early, turn_rad))
    plates = each(0.2, lambda plate: early.refine(plate, LOOSE, 4), _best(plates, 8))
    for _ in range(2):
        plates = each(0.4, lambda plate: early.refine(_find_edges(early, plate), LOOSE, 6), _best(plates, 4))
    if _best(plates)[0].unexplained > _HOPELESS:
        return _best(plates)[0]
    tied: list[EchoPlate] = []
    for loose in _best(plates, 4):
        starts = _best([early.scored(plate) for plate in _tied(early, loose)], 5)
        tied += each(
            0.6, lambda plate: _hop(early, plate), _best(each(0.6, lambda plate: early.refine(plate, PLAIN, 5), starts))
        )
        if tied[-1].unexplained < _GOOD_ENOUGH:
            break
    progress(0.9, "Learning the plate's echoes")
    best = _best(tied)[0]
    whole = replace(healthy, speed_mm_s=healthy.window.omega / best.wavenumber[1])
    return whole.refine(replace(best, reach_mm=whole.reach_mm), DETAILED, 10)


def _direct_waves(healthy: Healthy, turn_rad: float) -> list[EchoPlate]:
    """Plates with no edge in reach, at the wavenumbers where the direct waves agree best in phase."""
    direct, reach = np.abs(healthy.ends[:, 0] - healthy.ends[:, 1]), healthy.reach_mm
    slopes = healthy.window.omega / healthy.speed_mm_s / np.array([0.9, 0.94, 0.98, 1.03, 1.08])
    tried = np.arange(slopes[-1] / _PHASE_OVER_GROUP[1], slopes[0] / _PHASE_OVER_GROUP[0], 0.4 / direct.max())
    far = _edge_places(healthy.ends * np.exp(-1j * turn_rad), np.array([0.6 * reach]))[:, 0]

    def plate(wavenumber: float, slope: float) -> EchoPlate:
        # Bending waves speed up with frequency; by the time that phase speed nears group speed, that has stopped.
        bend = -slope / 2 * np.clip(0.5 - 1.6 * (slope / wavenumber - 0.5), 0, 0.5)
        return EchoPlate((float(wavenumber), float(slope), float(bend)), tuple(far.tolist()), reach, turn_rad, 1.0)

    def agreement(candidate: EchoPlate) -> float:
        pulses = candidate.travel(direct, healthy.tones.detuning) @ healthy.tones.to_time
        return abs(np.vdot(pulses, healthy.waves)) ** 2 / (energy(pulses).sum() + 1e-30)

    scores = np.array([[agreement(plate(wavenumber, slope)) for slope in slopes] for wavenumber in tried])
    return [plate(tried[peak], slopes[scores[peak].argmax()]) for peak in peaks(scores.max(axis=1))[:16]]


def _edge_places(ends: Waves, margins_mm: Floats) -> Floats:
    """(4, margins): each edge at each margin outside the sensors."""
    bounds = (ends.real.min(), ends.real.max(), ends.imag.min(), ends.imag.max())
    return np.array([bound + side * margins_mm for bound, side in zip(bounds, _SIDES, strict=True)])


def _with_edge(plate: EchoPlate, edge: int, position: float) -> EchoPlate:
    return replace(plate, edges_mm=(*plate.edges_mm[:edge], float(position), *plate.edges_mm[edge + 1 :]))


def _edge_echoes(healthy: Healthy, plate: EchoPlate, edge: int) -> tuple[Floats, Waves]:
    """Every place where an edge could be, a quarter wavelength apart, and the first echo that it would give."""
    ends, wavelength = healthy.ends / plate.turning, plate.wavelength_mm
    places = _edge_places(ends, np.arange(0.1 * wavelength, plate.reach_mm / 2, wavelength / 4))[edge]
    across, along = (ends.imag, ends.real) if edge // 2 else (ends.real, ends.imag)
    length_mm = np.hypot(2 * places[:, None] - across.sum(axis=1), along[:, 0] - along[:, 1])
    amplitude = np.exp(-plate.damping_per_m / 1e3 * length_mm) / np.sqrt(length_mm) * (length_mm < plate.reach_mm)
    return places, healthy.shapes(plate, length_mm, amplitude)


def _find_edges(healthy: Healthy, plate: EchoPlate) -> EchoPlate:
    """Move each edge in turn to where its first echo explains most of what the other rays leave."""
    wanted, rays = healthy.waves.ravel(), np.concatenate([LOOSE_RAYS, FIRST_ECHOES])
    for edge in (2, 3, 0, 1):
        axis = edge // 2
        apart = (rays[:, axis] * _SIDES[edge] <= 0) & (np.abs(rays[:, axis]) < 2)
        others = healthy.loose_shapes(plate)[apart]
        others = np.linalg.qr(others[energy(others) > 1e-6 * energy(others).max()].T)[0]
        places, echoes = _edge_echoes(healthy, plate, edge)
        left = wanted - others @ (wanted @ others.conj())
        new = 1.02 * energy(echoes) - energy(echoes @ others.conj())
        plate = _with_edge(plate, edge, places[np.argmax(np.abs(echoes @ left.conj()) ** 2 / (new + 1e-30))])
    return replace(plate, unexplained=float(energy(healthy.loose_misfit(plate)[0]).mean()))


def _tied(healthy: Healthy, loose: EchoPlate) -> Iterator[EchoPlate]:
    """Plates near a loose fit, with each edge nudged until its echo has the phase that one law gives them all."""
    direct = np.abs(healthy.ends[:, 0] - healthy.ends[:, 1])
    most = min(0.5 / (direct.std() + 1e-9), 0.06 * loose.wavenumber[0])
    for shift in (
        np.linspace(-most, most, 2 * int(most * loose.reach_mm / 1.2) + 1) if most * loose.reach_mm > 1.2 else [0]
    ):
        plate = replace(loose, wavenumber=(loose.wavenumber[0] + float(shift), *loose.wavenumber[1:]))
        amplitudes = healthy.loose_misfit(plate)[1]
        heading = plate.rays(healthy.ends[:, 0], FIRST_ECHOES[:, None], healthy.ends[:, 1]).heading
        sines = np.median(np.concatenate([heading[:2].imag, heading[2:].real]) ** 2, axis=1)
        echoes = (amplitudes[1:5] + sines * amplitudes[-4:]) * amplitudes[0].conj()
        for phase, tilt in product(np.linspace(0, 2 * np.pi, 6, endpoint=False), (0, 1.2)):
            late = np.angle(turn(phase + tilt * sines) * echoes.conj())
            moved = plate.edges_mm + _SIDES * late / (2 * plate.wavenumber[0] * np.sqrt(1 - sines + 0.01))
            yield replace(plate, edges_mm=tuple(moved.tolist()), reflection=(0.9, float(phase), tilt, 0))


def _hop(healthy: Healthy, plate: EchoPlate) -> EchoPlate:
    """Escape false optima: move edges by half wavelengths, alone or together with the reflection's phase."""
    for _ in range(4):
        half, hops = plate.wavelength_mm / 2, []
        for outward in (-1, 1):
            for edges in ((0,), (1,), (2,), (3,), (0, 1), (2, 3), (0, 1, 2, 3)):
                moved = plate.edges_mm + 1.05 * outward * half * np.isin(range(4), edges) * _SIDES
                hops.append(replace(plate, edges_mm=tuple(moved.tolist())))
            magnitude, phase, *tilt = plate.reflection
            moved = plate.edges_mm + outward * half / 2 * np.array(_SIDES)
            hops.append(replace(plate, edges_mm=tuple(moved.tolist()), reflection=(magnitude, phase + np.pi, *tilt)))
        for edge in range(4) if plate.unexplained > _GOOD_ENOUGH else ():
            places, echoes = _edge_echoes(healthy, plate, edge)
            left = healthy.misfit(_with_edge(plate, edge, places[-1]))[0]
            for peak in peaks(np.abs(echoes @ left.ravel().conj()) ** 2 / (energy(echoes) + 1e-30))[:3]:
                hops += [_with_edge(plate, edge, places[peak] + step * half / 4) for step in range(-4, 5)]
        hopped = _best([healthy.refine(one, PLAIN, 4) for one in _best([healthy.scored(one) for one in hops], 4)])[0]
        if hopped.unexplained > 0.97 * plate.unexplained:
            break
        plate = hopped
    return plate
