"""The plate's response between every two sensors, as a sum over rays."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from inspector.core.arrays import Complexes, Floats
from inspector.lamb.simulate.defects import Defect
from inspector.lamb.simulate.medium import medium_for
from inspector.lamb.simulate.plate import Plate
from inspector.lamb.simulate.rays import Routes, trace

REFERENCE_C = 20
LATEST_SHARE = 1.3
"""Of the record: by then a ray has been faded out."""
_FADE_SHARE = 0.2
_UNIT_DISTANCE_MM, _NEAR_FIELD_MM = 100, 3
_FAINTEST_SHARE = 3e-3
"""Of the strongest direct wave over the median path. Fainter rays are left out."""
_MOST_BOUNCES = 40
_EDGE_PHASES_RAD = (np.pi / 2, np.pi, 0)


class Field:
    """A mode of strength 1 has amplitude 1 after 100 mm without damping. Waves vary as exp(ikr − iωt)."""

    def __init__(
        self, plate: Plate, celsius: float, band_hz: tuple[float, float], frequencies_hz: Floats, record_s: float
    ) -> None:
        self._plate, self._build, self._record_s = plate, plate.as_built(), record_s
        self._medium, self._frequencies_hz = medium_for(plate.laminate, *band_hz), frequencies_hz
        self._to_phase, self._to_delay = self._medium.weights(frequencies_hz)
        self._slowness = self._build.slowness * (1 + np.array(plate.slowing_per_c) * (celsius - REFERENCE_C))
        self._modes = np.flatnonzero(plate.strengths).tolist()
        self._wavenumbers = self._medium.knots.mean(axis=1) @ self._to_phase
        apart_mm = np.abs(self._build.sensors - self._build.sensors[:, None])
        self.typical_amplitude = float(self._undisturbed(np.median(apart_mm[apart_mm > 0], keepdims=True)).max())
        self._reach_mm = self._reaches()

    def parts(self, defects: Sequence[Defect]) -> Iterator[tuple[Complexes, Floats]]:
        """The healthy plate's response, then what each defect adds by scattering it once.

        Each is (sensors, sensors, frequencies), and comes with the earliest time at which it can arrive.
        """
        bonds = _UNIT_DISTANCE_MM**0.5 * np.outer(self._build.bonds, self._build.bonds)[..., None]
        for one_way, earliest_s in (self._healthy(), *map(self._scattered, defects)):
            yield bonds * (one_way + one_way.transpose(1, 0, 2)), earliest_s

    def _healthy(self) -> tuple[Complexes, Floats]:
        sensors = self._build.sensors
        routes = self._trace(sensors)
        routes = routes.where(routes.source < routes.target)
        arriving = [
            self._arriving(mode, routes, len(sensors), lambda angles: np.ones((len(angles), 1))) for mode in self._modes
        ]
        strengths = np.take(self._plate.strengths, self._modes)
        return np.tensordot(strengths, arriving, 1)[:, :, 0], self._earliest_s(sensors)

    def _earliest_s(self, targets: Complexes) -> Floats:
        """(sensors, targets)"""
        legs = (targets - self._build.sensors[:, None]).reshape(-1, 1)
        delays = [self._slowness[mode] * self._medium.along(mode, legs) @ self._to_delay for mode in self._modes]
        return np.min(delays, axis=(0, 2)).reshape(-1, len(targets))

    def _scattered(self, defect: Defect) -> tuple[Complexes, Floats]:
        shortest = float(self._wavenumbers[self._modes, len(self._frequencies_hz) * 3 // 4].max())
        points = defect.points(shortest)
        self._plate.check_holds(points, "Every defect")
        routes = self._trace(points)
        arriving = np.array(
            [
                self._plate.strengths[mode] ** 0.5
                * self._arriving(mode, routes, len(points), lambda angles: defect.patterns(angles, shortest))
                for mode in self._modes
            ]
        )
        responses = np.array([defect.responses(self._wavenumbers[mode], shortest) for mode in self._modes])
        converted = np.tensordot(defect.conversion[np.ix_(self._modes, self._modes)], arriving, 1)
        one_way = np.einsum("maphf,msphf->asf", arriving * responses[:, None, None], converted, optimize=True)
        earliest_s = self._earliest_s(points)
        return one_way / 2, (earliest_s + earliest_s[:, None]).min(axis=2)

    def _undisturbed(self, lengths_mm: Floats) -> Floats:
        """(modes, lengths): the amplitude of a direct wave at the middle of the band, in its best direction."""
        middle = len(self._frequencies_hz) // 2
        delays_s_mm = (self._medium.knots @ self._to_delay[:, middle]).min(axis=1)
        damping_per_mm = np.pi * self._frequencies_hz[middle] * self._build.loss_factors * delays_s_mm
        spread = np.array(self._plate.strengths)[:, None] * np.sqrt(_UNIT_DISTANCE_MM / lengths_mm)
        return spread * np.exp(-damping_per_mm[:, None] * lengths_mm)

    def _reaches(self) -> Floats:
        """(modes, bounces): the longest route that can arrive in time and matter, whatever its direction."""
        quickest_s_mm = np.quantile((self._medium.knots @ self._to_delay).min(axis=1), 0.1, axis=1, keepdims=True)
        lengths_mm = np.linspace(0.005, 1, 200) * LATEST_SHARE * self._record_s / quickest_s_mm
        reflected = self._plate.edge_reflection ** np.arange(_MOST_BOUNCES + 1)[:, None]
        matters = self._undisturbed(lengths_mm)[:, None] * reflected > _FAINTEST_SHARE * self.typical_amplitude
        return np.where(matters, lengths_mm[:, None], 0).max(axis=2)

    def _trace(self, targets: Complexes) -> Routes:
        reach_mm = self._reach_mm.max(axis=0)
        return trace(self._plate.corners, self._build.sensors, targets, reach_mm[: max(1, np.count_nonzero(reach_mm))])

    def _arriving(self, mode: int, routes: Routes, targets: int, patterns: Callable[[Floats], Floats]) -> Complexes:
        """(sensors, targets, patterns, frequencies): the rays from each sensor, weighed by where they come from."""
        lengths_mm = np.abs(routes.legs).sum(axis=1)
        matters = lengths_mm < self._reach_mm[mode, routes.bounces]
        routes, lengths_mm = routes.where(matters), lengths_mm[matters]
        first, last = routes.legs[np.arange(len(lengths_mm)), routes.bounces], routes.legs[:, 0]
        focus = np.sqrt(self._medium.focus_along(mode, first) * self._medium.focus_along(mode, last))
        amplitudes = focus * self._plate.edge_reflection**routes.bounces / np.hypot(lengths_mm, _NEAR_FIELD_MM) ** 0.5
        weights = (amplitudes[:, None] * patterns(np.angle(last))).astype(np.float32)
        knots = (self._slowness[mode] * self._medium.along(mode, routes.legs)).astype(np.float32)
        turned = (routes.bounces * _EDGE_PHASES_RAD[mode]).astype(np.float32)[:, None]
        to_phase, to_share = self._to_phase.astype(np.float32), (self._to_delay / self._record_s).astype(np.float32)
        decay = (-np.pi * self._build.loss_factors[mode] * self._frequencies_hz * self._record_s).astype(np.float32)

        fields = np.zeros((len(self._build.sensors), targets, weights.shape[1], len(decay)), np.complex64)
        pair = routes.source * targets + routes.target
        order = np.argsort(pair, kind="stable")
        for rays in np.split(order, np.flatnonzero(np.diff(pair[order])) + 1) if len(order) else ():
            phases, lateness = knots[rays] @ to_phase + turned[rays], np.abs(knots[rays] @ to_share)
            sizes = np.exp(decay * lateness) * ((LATEST_SHARE - lateness) / _FADE_SHARE).clip(0, 1)
            field = fields[routes.source[rays[0]], routes.target[rays[0]]]
            field.real, field.imag = (weights[rays].T @ (sizes * part(phases)) for part in (np.cos, np.sin))
        return fields
