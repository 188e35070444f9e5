"""Every route between two places on a convex plate, by mirror images in its edges."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from inspector.core.arrays import Complexes, Floats, Ints
from inspector.lamb.simulate.plate import cross

_NUDGE_MM = 1e-4
"""Symmetric layouts send rays exactly through corners, where rounding would count them twice or not at all."""


@dataclass(frozen=True, eq=False)
class Routes:
    source: Ints
    target: Ints
    bounces: Ints
    legs: Complexes
    """(routes, most bounces + 1): each straight stretch as a vector, the last one first, then zeros."""

    def where(self, chosen: np.ndarray) -> Self:
        bounces = self.bounces[chosen]
        return type(self)(
            self.source[chosen], self.target[chosen], bounces, self.legs[chosen, : bounces.max(initial=0) + 1]
        )


def trace(corners: Complexes, sources: Complexes, targets: Complexes, reach_mm: Floats) -> Routes:
    """The routes that are shorter than `reach_mm[bounces]`."""
    starts, spans = corners, np.roll(corners, -1) - corners
    # A beam leaves an image of its source through a window, which runs anticlockwise from `right` to `left`.
    source = np.arange(len(sources))
    images = (sources + _NUDGE_MM * np.exp(1j * (1 + source)))[:, None]
    edges, right, left = np.empty((len(sources), 0), int), images[:, 0], images[:, 0]
    found = []
    for bounces, reach in enumerate(reach_mm):
        image = images[:, :1]
        to_right, to_left, to_targets = right[:, None] - image, left[:, None] - image, targets - image
        is_lit = (cross(to_right, to_targets) >= 0) & (cross(to_targets, to_left) >= 0)
        beam, target = np.nonzero(is_lit & (np.abs(to_targets) < reach))
        legs, place = np.zeros((len(beam), len(reach_mm)), complex), targets[target]
        for step, edge in enumerate(edges[beam].T):
            back = images[beam, step] - place
            legs[:, step] = -back * cross(spans[edge], starts[edge] - place) / cross(spans[edge], back)
            place = place - legs[:, step]
        legs[:, bounces] = place - images[beam, bounces]
        found.append((source[beam], target, np.full(len(beam), bounces), legs))

        low, high = np.zeros((len(image), len(spans))), np.ones((len(image), len(spans)))
        for side in (to_right, -to_left):
            offset, slope = cross(side, starts - image), cross(side, spans)
            limit = np.divide(-offset, slope, out=np.zeros_like(slope), where=slope != 0)
            low, high = (
                np.where(slope > 0, np.maximum(low, limit), low),
                np.where(slope < 0, np.minimum(high, limit), high),
            )
            high[(slope == 0) & (offset < 0)] = 0
        nearest = starts + spans * np.minimum(np.maximum(((image - starts) / spans).real, low), high)
        is_hit = (high > low + 1e-12) & (cross(spans, image - starts) > 0) & (np.abs(nearest - image) < reach)
        beam, edge = np.nonzero(is_hit)
        if not len(beam):
            break
        start, span = starts[edge], spans[edge]
        right, left = start + span * high[beam, edge], start + span * low[beam, edge]
        mirrored = start + span * np.conj((images[beam, 0] - start) / span)
        source, images = source[beam], np.column_stack([mirrored, images[beam]])
        edges = np.column_stack([edge, edges[beam]])
    return Routes(*map(np.concatenate, zip(*found, strict=True)))
