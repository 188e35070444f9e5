"""When packets arrive, and the wave speeds that healthy signals imply."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from inspector.core.arrays import Floats, peaks
from inspector.lamb.baseband import Waves, Window
from inspector.lamb.dispersion import ray_speeds
from inspector.lamb.laminate import Laminate
from inspector.lamb.measurement import distinct_paths

DIRECTIONS_RAD = np.linspace(0, np.pi, 36, endpoint=False)
_SPEEDS_MM_S = np.geomspace(2e5, 1.3e7, 210)
_FINER = 3
_FAINTEST = 0.12
"""Of a path's peak: what is fainter may be a filter's ringing."""


@dataclass(frozen=True, eq=False)
class Front:
    """One mode's speed in each of `DIRECTIONS_RAD`."""

    speeds_mm_s: Floats
    support: float
    """How well it fits the healthy arrivals, against the best front's 1."""

    def flight_s(self, offsets: Waves) -> Floats:
        slowness = np.interp(np.angle(offsets), DIRECTIONS_RAD, 1 / self.speeds_mm_s, period=np.pi)
        return np.abs(offsets) * slowness


@dataclass(frozen=True, eq=False)
class Curves:
    """A value for each path and flight time."""

    start_s: float
    step_s: float
    values: Floats
    """With a zero at each end, for times outside the gate."""

    @classmethod
    def of(cls, time_s: Floats, values: Floats) -> "Curves":
        step_s = time_s[1] - time_s[0]
        return cls(time_s[0] - step_s, step_s, np.pad(values, ((0, 0), (1, 1))).astype(np.float32))

    def at(self, flight_s: Floats) -> Floats:
        """`flight_s` has the paths along its first axis."""
        paths, count = self.values.shape
        places = np.clip((flight_s - (self.start_s - self.step_s / 2)) / self.step_s, 0, count - 1).astype(np.int32)
        places += count * np.arange(paths, dtype=np.int32).reshape(-1, *[1] * (places.ndim - 1))
        return self.values.take(places)


def envelopes(window: Window, waves: Waves) -> tuple[Floats, Floats]:
    time_s, dense = window.finer(waves, _FINER)
    return time_s, np.abs(dense)


def freshness(window: Window, waves: Waves, floor: Floats | float = 0, is_first: bool = False) -> Curves:
    """High at the middle of a packet that is much stronger than all before it.

    `floor` is the envelope, by path and time, below which nothing counts. With `is_first`, anything earlier counts
    against a time.
    """
    time_s, heights = envelopes(window, waves)
    floor = floor + _FAINTEST * heights.max(axis=1, keepdims=True) + 1e-100
    step_s, highest = time_s[1] - time_s[0], np.maximum.accumulate(heights, axis=1)
    lag = round(0.65 * window.burst_s / step_s)
    before = np.pad(np.maximum.accumulate(heights / floor, axis=1), ((0, 0), (lag, 0)))[:, :-lag]
    fresh = np.log(np.clip((heights / floor + 1) / (before + 1), 1, 4))
    # A packet is timed by its front flank, since echoes pile up behind it. A shoulder counts as its peak.
    rise = np.gradient(heights, axis=1)
    slackens = rise < 0.3 * np.maximum.accumulate(rise, axis=1)
    paths, tops = np.nonzero(slackens[:, 1:] & ~slackens[:, :-1] & (fresh[:, :-1] > 0.1))
    half = heights[paths, tops, None] / 2
    after = np.maximum((highest[paths] < half).sum(axis=1), 1)
    low, high = highest[paths, after - 1], highest[paths, after]
    middles_s = (
        time_s[after] - step_s * np.clip((high - half[:, 0]) / (high - low + 1e-100), 0, 1) + 0.27 * window.burst_s
    )
    spread_s = np.hypot(0.12 * window.burst_s, 0.04 * time_s)
    # What rises while the gate opens may have begun long before.
    trust = fresh[paths, tops] * np.where(time_s[after] < time_s[0] + 2.2 / window.frequency_hz, 0.3, 1)
    curves = np.zeros_like(heights)
    np.maximum.at(curves, paths, trust[:, None] * np.exp(-0.5 * ((time_s - middles_s[:, None]) / spread_s) ** 2))
    return Curves.of(time_s, curves - is_first * 0.8 * np.log(np.clip(before / 1.5, 1, 4)))


def share_explained_by_distance(window: Window, waves: Waves, ends: Waves) -> float | None:
    """Of how first arrivals or strengths vary from path to path, whichever is best explained, allowing for anisotropy.

    None where too little varies to tell.
    """
    time_s, heights = envelopes(window, waves)
    # At any one level, a faint fast mode may come first on some paths and not on others.
    levels = np.array([0.02, 0.06, 0.2, 0.6])[:, None, None] * heights.max(axis=1, keepdims=True)
    firsts_s = time_s[(heights > levels).argmax(axis=2)].T
    if len(distinct_paths(ends)) < 20 or firsts_s[:, 2].std() < 0.6 * window.burst_s:
        return None
    offsets = ends[:, 0] - ends[:, 1]
    skew = np.abs(offsets) * np.exp(2j * np.angle(offsets))
    terms = np.column_stack([np.ones(len(ends)), np.abs(offsets), skew.real, skew.imag])
    signs = np.column_stack([firsts_s / window.burst_s, np.log(heights.max(axis=1) + 1e-100)])
    left = signs - terms @ np.linalg.lstsq(terms, signs)[0]
    return float(1 - ((left.var(axis=0) + 1e-3) / (signs.var(axis=0) + 1e-3)).min())


def likely_speeds(window: Window, waves: Waves, ends: Waves) -> list[float]:
    """Speeds at which a fresh packet arrives on most paths, whatever their direction; likeliest first."""
    scores = freshness(window, waves).at(np.abs(ends[:, :1] - ends[:, 1:]) / _SPEEDS_MM_S).mean(axis=0)
    speeds: list[float] = []
    for peak in peaks(scores):
        if scores[peak] > 0.25 * scores.max() and all(abs(np.log(_SPEEDS_MM_S[peak] / one)) > 0.15 for one in speeds):
            speeds.append(float(_SPEEDS_MM_S[peak]))
    return speeds[:3]


def likely_fronts(window: Window, waves: Waves, ends: Waves, laminate: Laminate | None) -> list[Front]:
    """Every front that the healthy arrivals allow, best first. Few paths allow many."""
    fresh, offsets = freshness(window, waves), ends[:, 0] - ends[:, 1]
    if laminate is None:
        harmonics = np.array(
            [
                np.cos(2 * DIRECTIONS_RAD),
                np.sin(2 * DIRECTIONS_RAD),
                np.cos(4 * DIRECTIONS_RAD),
                np.sin(4 * DIRECTIONS_RAD),
            ]
        )
        twofold, fourfold = np.array([0, 0.07, 0.15, 0.25, 0.38]), np.array([0, -0.1, 0.1])
        twofold = np.append(twofold, -twofold[1:])
        terms = np.array(list(product(twofold, twofold, fourfold, fourfold)))
        shapes, scales = np.exp(terms @ harmonics), np.tile(_SPEEDS_MM_S, (len(terms), 1))
        doubt = np.abs(terms).sum(axis=1) * (0.25 + 1 / len(distinct_paths(ends)))
    else:
        known = ray_speeds(laminate, window.frequency_hz, DIRECTIONS_RAD)
        shapes = np.array([1e3 * speeds for speeds in known.values() if np.isfinite(speeds).all()])
        scales, doubt = np.tile(np.geomspace(0.88, 1.14, 14), (len(shapes), 1)), np.zeros(len(shapes))
    flights = np.array([Front(shape, 0).flight_s(offsets) for shape in shapes], np.float32).T
    scores = np.array([fresh.at(flights / scale.astype(np.float32)).mean(axis=0) for scale in scales.T]).T
    scores = scores / (scores.max() + 1e-30) * (1 - doubt[:, None])
    fronts: list[Front] = []
    # The best of each speed range, so that a weaker mode is not crowded out by variants of the strongest.
    for scale in peaks(scores.max(axis=0))[:4] if laminate is None else range(1):
        near = scores * (np.abs(np.log(scales / scales[0, scale])) < (0.15 if laminate is None else 1))
        own: list[Front] = []
        for place in np.argsort(-near, axis=None)[:200]:
            front = Front(shapes[place // scores.shape[1]] * scales.flat[place], float(near.flat[place] / scores.max()))
            if len(own) == 6 or front.support < max(0.3, (0.85 if laminate is None else 0) * near.max() / scores.max()):
                break
            if all(np.abs(np.log(front.speeds_mm_s / one.speeds_mm_s)).max() > 0.07 for one in fronts + own):
                own.append(front)
        fronts += own
    return sorted(fronts, key=lambda front: -front.support)
