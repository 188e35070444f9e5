"""What a measurement would look like if the structure were as in its baselines, at the measurement's temperature.

Heat slows waves, which turns their phase in proportion to flight time: a stretch. The nearest baselines are stretched
to the measurement, then blended path by path, with little more freedom than gain, jitter and uneven heat need.
"""

from dataclasses import dataclass

import numpy as np

from inspector.core.arrays import Floats, Ints, refine_peaks
from inspector.lamb.baseband import Waves, Window, energy, sum_tones

NEIGHBOURS = 4
LARGEST_STRETCH = 0.08
_JITTER_RAD = 0.3
_UNEVEN_STRETCH = 3e-4
"""What a degree between one path and another does."""
_TINY = 1e-100


@dataclass(frozen=True)
class Compensated:
    """Waves are (paths, times), faded by the window's weight."""

    baseline: Waves
    residual: Waves
    level: Floats
    """Each path's amplitude over its baselines'."""
    lag_rad: Floats
    """How far each path's phase trails its baselines', beyond the stretch that all paths share."""
    stretches: Floats
    """From every baseline to the measurement; positive when the measurement is slower."""
    nearest: Ints
    bridged: Floats
    """The share of each path's energy by which heat alone parts it from the nearest baseline."""
    noise: Floats
    """The residual energy that noise explains."""

    @property
    def change(self) -> Floats:
        """Each path's residual energy, as a share of its signal's."""
        return energy(self.residual) / self.strength

    @property
    def strength(self) -> Floats:
        return energy(self.baseline + self.residual) + _TINY


def best_stretches(window: Window, waves: Waves, baselines: Waves, limits: Floats) -> tuple[Floats, Floats]:
    """For each baseline, the stretch within its limit that matches best, and the mean correlation that it leaves."""
    own, theirs = (_unit(one * window.weight) for one in (waves, baselines))
    # Each step turns the latest sample by a quarter of a radian.
    steps = 2 * int(np.ceil(4 * LARGEST_STRETCH * window.omega * window.gate_s[1])) + 1
    tried, step = np.linspace(-LARGEST_STRETCH, LARGEST_STRETCH, steps, retstep=True)
    products, cycles = own * theirs.conj(), window.frequency_hz * window.time_s
    allowed = np.abs(tried) <= limits[:, None] + step / 2
    trusted = energy(own) > 0
    for _ in range(3 if len(waves) >= 4 else 1):
        mean = (trusted / max(1, trusted.sum())) @ products * np.exp(2j * np.pi * cycles * tried[0])
        matches = sum_tones(mean, cycles[0], cycles[1] - cycles[0], float(step), steps).real
        highest = np.where(allowed, matches, -np.inf).argmax(axis=1)
        places, peaks = refine_peaks(matches, highest)
        # A faulty sensor or a flaw must not sway the stretch, so the paths that match worse are not asked again.
        alike = (products[peaks.argmax()] @ np.exp(2j * np.pi * cycles * tried[highest[peaks.argmax()]])).real
        trusted = alike >= np.median(alike)
    return np.clip(np.interp(places, np.arange(len(tried)), tried), -limits, limits), peaks


def _unit(waves: Waves) -> Waves:
    return waves * (1 / np.sqrt(energy(waves) + _TINY))[..., None]


def compensate(
    window: Window, waves: Waves, noise: Floats, baselines: Waves, baseline_noise: Floats, limits: Floats
) -> Compensated:
    """`baselines` is (baselines, paths, times), and `limits` the largest stretch that each may be given."""
    time_s, omega, weight = window.time_s, window.omega, window.weight
    stretches, matches = best_stretches(window, waves, baselines, limits)
    typical_rad = omega * np.sqrt(np.average(time_s**2, weights=(np.abs(waves * weight) ** 2).sum(axis=0) + _TINY))
    nearest = np.argsort(1 - matches + 0.1 * (stretches * typical_rad) ** 2)[:NEIGHBOURS]
    stretch = abs(stretches[nearest[0]])

    measured = waves * weight
    stretched = baselines[nearest] * np.exp(-1j * omega * np.outer(stretches[nearest], time_s))[:, None]
    faded = stretched * weight
    gains = (measured * faded.conj()).sum(axis=-1) / (energy(faded) + _TINY)
    aligned = faded * gains[..., None]
    first, slope = aligned[0], window.slope(stretched[0]) * weight * gains[0, :, None]
    # Each column is scaled to what it may plausibly be, so that one ridge serves them all.
    columns = np.stack(
        [
            first,
            1j * first,
            slope * _JITTER_RAD / omega,
            1j * omega * time_s * first * (_UNEVEN_STRETCH + 0.2 * stretch),
            time_s * slope * (_UNEVEN_STRETCH + stretch),
            omega * time_s * first * 0.1 * stretch,
            *(aligned[1:] - first),
        ],
        axis=1,
    )
    gram = (columns @ columns.conj().swapaxes(1, 2)).real
    residual = measured - first
    for _ in range(2):
        ridge = (energy(residual) + 1e-12 * energy(first)) / window.independent_values + _TINY
        whitening = np.linalg.inv(np.linalg.cholesky(gram + ridge[:, None, None] * np.eye(gram.shape[1])))
        freedom = whitening @ columns
        amounts = ((measured - first)[:, None] @ freedom.conj().swapaxes(1, 2)).real
        residual = measured - first - (amounts @ freedom)[:, 0]

    others = (amounts @ whitening)[:, 0, 6:]
    shares = np.column_stack([1 - others.sum(axis=1), others]).T
    turned = np.abs(first) ** 2 * np.minimum((omega * stretch * time_s) ** 2, 2)
    return Compensated(
        baseline=measured - residual,
        residual=residual,
        level=np.sqrt(energy(measured) / (energy(faded[0]) + _TINY)),
        lag_rad=-np.angle(gains[0]),
        stretches=stretches,
        nearest=nearest,
        bridged=turned.sum(axis=1) / (energy(first) + _TINY),
        noise=noise + (np.minimum(shares**2, 1) * np.abs(gains) ** 2 * baseline_noise[nearest]).sum(axis=0),
    )
