"""Learns a plate's wavenumber, damping and edges from one healthy measurement.

The match has a false optimum every half wavelength in every edge, and near an edge the first echo overlaps the direct
wave. So many wavenumbers are tried, each with its best edges, and the field is thinned as least squares refine it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from inspector.core.arrays import Floats, Ints, peaks
from inspector.core.progress import Progress, portion, silent
from inspector.lamb.baseband import Waves, Window, energy
from inspector.lamb.locating.echo_match import DETAILED, PLAIN, Healthy
from inspector.lamb.locating.echoes import EchoPlate, Edges, turn
from inspector.lamb.measurement import distinct_paths

_GOOD_ENOUGH, _HOPELESS = 0.06, 0.55
_MOST_PATHS, _MOST_SEARCHED_PATHS = 120, 28
_PHASE_OVER_GROUP = (0.45, 1.3)
"""Phase speed over group speed, from thin-plate bending to an extensional wave near its knee."""
_OUTWARD = np.array([-1, 1, -1, 1])
_SEARCHED_BOUNCES = np.array(
    [(across, up) for across in range(-2, 3) for up in range(-2, 3) if abs(across) + abs(up) <= 3]
)
_ONE_BY_ONE, _IN_PAIRS = ((2,), (3,), (0,), (1,)), ((2, 3), (0, 1))
_LAWS = ((0.9, 4.5, 1.2, 0), (0.85, np.pi, 0, 0), (0.85, 0, 0, 0))
"""A free edge for bending waves, a simply supported one, and a free one for extension. Others lie near these."""


def fit_plate(
    window: Window, waves: Waves, ends: Waves, speeds_mm_s: Sequence[float], progress: Progress = silent
) -> EchoPlate:
    """The best model that any of the group speeds leads to. Its `unexplained` says whether to trust it."""
    distinct = distinct_paths(ends)
    first, *others = speeds_mm_s
    attempts = list(product([1.04 * first, 1.12 * first, 0.97 * first, *others[:1]], _likely_turns(np.unique(ends))))
    found = []
    for number, (speed, angle) in enumerate(attempts):
        chosen = np.random.default_rng(number).permutation(distinct)[:_MOST_PATHS]
        step = portion(progress, number / len(attempts), (number + 1) / len(attempts))
        found.append(_fit_near(Healthy(window, waves[chosen], ends[chosen].astype(np.complex64), speed), angle, step))
        is_found_again = any(_is_alike(found[-1], one) for one in found[:-1])
        if found[-1].unexplained < _GOOD_ENOUGH * (3 if is_found_again else 1):
            break
    return _best(found)[0]


def _likely_turns(sensors: Waves) -> list[float]:
    """Edges run along the table's axes, or along the sides of the smallest box round the sensors."""
    angles = np.unique(np.round(np.angle(sensors[:, None] - sensors) % (np.pi / 2), 4))
    turned = sensors * np.exp(-1j * angles)[:, None]
    areas = np.ptp(turned.real, axis=1) * np.ptp(turned.imag, axis=1)
    return [0.0] if areas.min() > 0.9 * areas[0] else [0.0, float(angles[areas.argmin()])]


def _best(plates: Sequence[EchoPlate], count: int = 1) -> list[EchoPlate]:
    """The best few that differ."""
    kept: list[EchoPlate] = []
    for plate in sorted(plates, key=lambda plate: plate.unexplained):
        if len(kept) < count and not any(_is_alike(plate, other) for other in kept):
            kept.append(plate)
    return kept


def _is_alike(first: EchoPlate, second: EchoPlate) -> bool:
    edges_apart = np.abs(np.subtract(first.edges_mm, second.edges_mm)).max() / first.wavelength_mm
    return edges_apart < 0.15 and abs(first.wavenumber[0] - second.wavenumber[0]) * first.reach_mm < 1


def _fit_near(healthy: Healthy, turn_rad: float, progress: Progress) -> EchoPlate:
    few = slice(_MOST_SEARCHED_PATHS)
    paths = len(healthy.ends[few])
    # Few paths say little and cost little, so they are followed longer and searched more widely.
    breadth = round(np.sqrt(_MOST_SEARCHED_PATHS / paths) * 2) / 2
    early = Healthy(
        healthy.window, healthy.all_waves[few], healthy.ends[few], healthy.speed_mm_s, 1.3 + 0.55 * breadth, 50, 0
    )

    def each(share: float, work: Callable[[EchoPlate], EchoPlate], plates: list[EchoPlate]) -> list[EchoPlate]:
        done = []
        for plate in plates:
            progress(share, "Learning the plate's echoes")
            done.append(work(plate))
        return done

    def swept(plate: EchoPlate) -> EchoPlate:
        return _sweep_edges(early, plate)

    starts = _direct_waves(early, turn_rad, int(16 * breadth**2))
    starts = [replace(plate, reflection=law) for plate in starts for law in _LAWS]
    plates = each(0, swept, starts) + each(0.2, lambda plate: _sweep_edges(early, plate, _IN_PAIRS), starts)
    for share, count in ((0.3, 12), (0.5, 6), (0.7, 3)):
        plates = each(share, lambda plate: early.refine(swept(plate), PLAIN, 5), _best(plates, int(count * breadth)))
        if not _GOOD_ENOUGH < _best(plates)[0].unexplained < _HOPELESS + 0.7 - share:
            break
    best = _best(plates)[0]
    if best.unexplained > _HOPELESS:
        return best
    (best,) = each(0.8, lambda plate: _hop(early, plate), [best])
    whole = replace(healthy, speed_mm_s=healthy.window.omega / best.wavenumber[1])
    # Out to the full reach in two steps, so that the phase of the longest rays cannot slip by a turn.
    for stage in (replace(whole, least_bursts=0), whole)[: 1 + (whole.last_s > 1.3 * early.last_s)]:
        best = stage.refine(replace(best, reach_mm=stage.reach_mm), DETAILED, 10)
    return best


def _direct_waves(healthy: Healthy, turn_rad: float, count: int) -> list[EchoPlate]:
    """Plates with no edge in reach, at the wavenumbers where the direct waves agree best in phase."""
    direct, reach = np.abs(healthy.ends[:, 0] - healthy.ends[:, 1]), healthy.reach_mm
    slope = healthy.window.omega / healthy.speed_mm_s
    tried = np.arange(slope / _PHASE_OVER_GROUP[1], slope / _PHASE_OVER_GROUP[0], 0.4 / direct.max())
    far = _edge_places(healthy.ends * np.exp(-1j * turn_rad), np.array([0.6 * reach]))[:, 0]
    # Bending waves speed up with frequency; by the time that phase speed nears group speed, that has stopped.
    bends = -slope / 2 * np.clip(0.5 - 1.6 * (slope / tried - 0.5), 0, 0.5)
    fourfold = np.arange(-3, 4) * min(0.008, 1.2 / (np.median(tried) * direct.max()))
    plates = [
        EchoPlate((wavenumber, float(slope), bend, 0), tuple(far.tolist()), reach, turn_rad, 2.0)
        for wavenumber, bend in zip(tried.tolist(), bends.tolist(), strict=True)
    ]
    pulses = np.array([plate.travel(direct, healthy.tones.detuning) for plate in plates]) @ healthy.tones.to_time
    skew = direct * np.cos(4 * (np.angle(healthy.ends[:, 0] - healthy.ends[:, 1]) - turn_rad))
    skewed = turn(tried[:, None, None] * fourfold[:, None] * skew)
    scores = np.abs(skewed @ (pulses.conj() * healthy.waves).sum(axis=2)[..., None])[..., 0]
    chosen: list[tuple[int, int]] = []
    for place in [
        *(peak for peak in peaks(scores) if scores.flat[peak] > 0.6 * scores.max()),
        *np.argsort(-scores, None),
    ]:
        row, column = divmod(int(place), len(fourfold))
        if len(chosen) < count and all(abs(row - one[0]) >= 4 or column != one[1] for one in chosen):
            chosen.append((row, column))
    return [replace(plates[row], anisotropy=(0, float(fourfold[column]))) for row, column in chosen]


def _edge_places(ends: Waves, margins_mm: Floats) -> Floats:
    """(4, margins): each edge at each margin outside the sensors."""
    bounds = np.array([ends.real.min(), ends.real.max(), ends.imag.min(), ends.imag.max()])
    return bounds[:, None] + _OUTWARD[:, None] * margins_mm


def _sweep_edges(healthy: Healthy, plate: EchoPlate, groups: Sequence[tuple[int, ...]] = _ONE_BY_ONE) -> EchoPlate:
    """Move each edge in turn to wherever the whole model matches best. Two in a group keep equal margins."""
    along_mm = np.linspace(0, 1.2 * plate.reach_mm, 12 * len(healthy.tones.weight))
    pulses = replace(plate, wavenumber=(0, *plate.wavenumber[1:])).travel(along_mm, healthy.tones.detuning)
    pulses, (sources, ends) = pulses @ healthy.tones.to_time, healthy.ends.T

    def rays(bounces: Ints, edges_mm: Edges) -> tuple[Ints, Waves]:
        length_mm, amplitude, _ = plate.rays(sources, bounces[:, None, None], ends, edges_mm)
        nearest = np.minimum(length_mm / np.float32(along_mm[1]) + 0.5, len(along_mm) - 1).astype(np.int32)
        return nearest, amplitude * turn(np.float32(-plate.wavenumber[0]) * length_mm)

    def waves(nearest: Ints, amplitude: Waves) -> Waves:
        return (np.moveaxis(amplitude, 0, -1)[..., None, :] @ pulses[np.moveaxis(nearest, 0, -1)])[..., 0, :]

    wavelength, edges, agreement = plate.wavelength_mm, list(plate.edges_mm), np.zeros(1)
    margins = np.append(np.arange(0.1 * wavelength, 0.45 * plate.reach_mm, wavelength / 10), 0.6 * plate.reach_mm)
    places = _edge_places(healthy.ends / plate.turning, margins).astype(np.float32)
    for group in groups:
        axis, outward = group[0] // 2, _OUTWARD[list(group)]

        def placed(tried: Ints, group: tuple[int, ...] = group) -> list[Floats | float]:
            return [
                np.append(places[edge, tried], np.float32(at))[:, None] if edge in group else at
                for edge, at in enumerate(edges)
            ]

        own = _SEARCHED_BOUNCES[:, axis]
        moves = np.isin(own, outward) | (np.abs(own) > 1)
        fixed = waves(*rays(_SEARCHED_BOUNCES[~moves], edges))[0]
        # First echoes alone pick the few places that are worth working out in full.
        scale = 1 / np.sqrt(energy(fixed) + 1e-3 * energy(fixed).max())[:, None]
        source = (healthy.waves * (scale * fixed).conj()).sum() / len(fixed)
        matched = ((healthy.waves - source * scale * fixed).conj() * source * scale).astype(np.complex64) @ pulses.T
        nearest, amplitude = rays(np.outer(outward, np.arange(2) == axis), placed(np.arange(len(margins))))
        promise = (matched.take(nearest + len(along_mm) * np.arange(len(ends))) * amplitude).real.sum(axis=(0, 2))
        likely = placed(np.array([*peaks(promise[:-1])[:12], -1]))
        whole = fixed + waves(*rays(_SEARCHED_BOUNCES[moves], likely))
        agreement = np.abs(((whole * healthy.waves.conj()).sum(axis=2) / np.sqrt(energy(whole) + 1e-30)).mean(axis=1))
        for edge in group:
            edges[edge] = float(np.ravel(likely[edge])[agreement.argmax()])
    return replace(plate, edges_mm=tuple(edges), unexplained=float(1 - agreement.max() ** 2))


def _hop(healthy: Healthy, plate: EchoPlate) -> EchoPlate:
    """Escape the false optima that no one edge can leave: nudge one thing, and let the edges settle round it."""
    for _ in range(4):
        if plate.unexplained < _GOOD_ENOUGH:
            break
        (wavenumber, *rest), (twofold, fourfold), hops = plate.wavenumber, plate.anisotropy, []
        for law, way in product(_LAWS, (-1, 0, 1)):
            fresh, nudge = replace(plate, reflection=law), way * 2 / plate.reach_mm
            hops.append(replace(fresh, wavenumber=(wavenumber + nudge, *rest), anisotropy=(0, fourfold)))
            hops.append(replace(fresh, anisotropy=(twofold, fourfold + nudge / wavenumber)))
        hops = [_sweep_edges(healthy, hop, 2 * _ONE_BY_ONE[::way]) for hop in hops for way in (1, -1)]
        for edge, way in product(range(4), (-1, 1)):
            moved = plate.edges_mm + way * plate.wavelength_mm / 2 * (np.arange(4) == edge)
            others = [group for group in _ONE_BY_ONE if group != (edge,)]
            hops.append(_sweep_edges(healthy, replace(plate, edges_mm=tuple(moved.tolist())), others))
        (best,) = _best([healthy.refine(hop, PLAIN, 5) for hop in _best(hops, 8)])
        if best.unexplained > 0.95 * plate.unexplained:
            break
        plate = best
    return plate
