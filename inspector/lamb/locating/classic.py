"""Images that need no model of the plate's echoes."""

from collections.abc import Sequence

import numpy as np

from inspector.core.arrays import Floats, Mask
from inspector.lamb.baseband import Waves, Window, energy
from inspector.lamb.locating.arrivals import Curves, Front, envelopes, freshness
from inspector.lamb.locating.field import Field, Located, located_at_peak

_RAPID_DETOUR = 1.05
_COARSE = (slice(None), slice(1, None, 3), slice(1, None, 3))
_RIVAL_SHARE, _LEAST_PULSES = 0.92, 0.14
"""Set on simulated plates so that nine positions in ten, or more, lie inside their circle."""


def rapid(field: Field, index: Floats, usable: Mask) -> Located:
    """Each path's damage index, spread over a narrow ellipse round it."""
    weights = np.clip((_RAPID_DETOUR - field.detours[usable]) / (_RAPID_DETOUR - 1), 0, 1)
    return located_at_peak("rapid", field.grid, np.tensordot(index[usable], weights, 1), 0.4, 0.25 * field.span_mm)


class FrontImager:
    def __init__(self, window: Window, field: Field, fronts: Sequence[Front]) -> None:
        self.window, self.field, self.fronts = window, field, fronts
        self._flights_s = [front.flight_s(field.offsets).astype(np.float32) for front in fronts]

    def _summed(self, curves: Curves, flights_s: Floats) -> Floats:
        actuators, sensors = self.field.paths.T
        return curves.at(flights_s[actuators] + flights_s[sensors]).sum(axis=0)

    def _pulse_mm(self, front: int) -> float:
        return float(self.window.burst_s * self.fronts[front].speeds_mm_s.mean())

    def delay_and_sum(self, residual: Waves, usable: Mask) -> Located:
        """The residuals' envelopes, each read at the time that a wave takes by way of the pixel."""
        time_s, heights = envelopes(self.window, residual)
        curves = Curves.of(time_s, heights * usable[:, None] / (heights[usable].max() + 1e-100))
        return located_at_peak(
            "das", self.field.grid, self._summed(curves, self._flights_s[0]), 0.65, self._pulse_mm(0) / 2
        )

    def onsets(self, residual: Waves, baseline: Waves, noise: Floats, usable: Mask) -> Located:
        """Where each residual's first packet can have come from. Echoes come later, and do not mislead it."""
        window = self.window
        # Compensation leaks a little of the baseline into the residual.
        leak = 0.3 * np.sqrt(energy(residual) / (energy(baseline) + 1e-200))[:, None] * envelopes(window, baseline)[1]
        floor = 1.5 * np.sqrt(noise / (window.weight**2).sum())[:, None] + leak
        curves = freshness(window, residual * usable[:, None], floor, is_first=True)
        scores = [
            self._summed(curves, flights_s[_COARSE]).max() * front.support
            for front, flights_s in zip(self.fronts, self._flights_s, strict=True)
        ]
        order = [
            int(front)
            for front in np.argsort(scores)[::-1][:6]
            if scores[front] >= min(0.75 * max(scores), max(scores))
        ]
        images = [self._summed(curves, self._flights_s[front]) * self.fronts[front].support for front in order]
        image = np.maximum(np.max(images, axis=0), 0)
        rivals_from = _RIVAL_SHARE - 0.42 / (image.max() + 1e-9) ** 0.5
        least_mm = np.hypot(_LEAST_PULSES * self._pulse_mm(order[0]), 0.03 * self.field.span_mm)
        return located_at_peak("onset", self.field.grid, image**2, max(rivals_from, 0) ** 2, least_mm)
