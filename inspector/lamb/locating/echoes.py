"""One wave mode on a rectangular plate, with every edge echo as a mirror image of its source."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inspector.core.arrays import Floats, Ints
from inspector.lamb.baseband import Waves, Window, ramp

_MOST_BOUNCES = 5
_BOUNCES = np.array(
    [
        (across, up)
        for across in range(-_MOST_BOUNCES, _MOST_BOUNCES + 1)
        for up in range(-_MOST_BOUNCES, _MOST_BOUNCES + 1)
        if abs(across) + abs(up) <= _MOST_BOUNCES
    ]
)
TONE_SPAN = 1.6
"""Tones are modelled to this many times 1/burst either side of the burst frequency."""


Edges = Sequence[Floats | float]
"""In place of a plate's own. An array tries many at once."""


class Rays(NamedTuple):
    length_mm: Floats
    """Scaled by the direction's slowness, so that one wavenumber serves every ray."""
    amplitude: Waves
    heading: Waves
    """A unit complex number: the direction from the ray's end back along it."""


@dataclass(frozen=True)
class EchoPlate:
    """Positions are complex numbers, x + iy in mm. Detuning is frequency over the burst's, less one."""

    wavenumber: tuple[float, ...]
    """A polynomial in detuning, in rad/mm."""
    edges_mm: tuple[float, ...]
    """Left, right, bottom and top, after the plate is turned back by `turn_rad`."""
    reach_mm: float
    """Longer rays arrive after the part of the record that is used."""
    turn_rad: float = 0.0
    damping_per_m: float = 0.0
    reflection: tuple[float, ...] = (0.9, 0.0, 0.0, 0.0)
    """Magnitude, then phase as a polynomial in the squared sine of incidence."""
    anisotropy: tuple[float, ...] = (0.0, 0.0)
    """How the wavenumber varies with cos 2θ and cos 4θ."""
    source: tuple[complex, ...] = (1,)
    """A polynomial in detuning that colours the burst's spectrum."""
    unexplained: float = 1.0
    """The share of the baselines' energy that this model leaves."""

    @property
    def wavelength_mm(self) -> float:
        return 2 * np.pi / self.wavenumber[0]

    @property
    def corners(self) -> Waves:
        left, right, bottom, top = self.edges_mm
        return (np.array([left, right, right, left]) + 1j * np.array([bottom, bottom, top, top])) * self.turning

    @property
    def turning(self) -> complex:
        return complex(np.exp(1j * self.turn_rad))

    def images(self, sources: Waves, bounces: Ints, edges_mm: Edges | None = None) -> Waves:
        """Where `sources` appear after `bounces` (…, 2) off the side edges and the others, in the plate's axes."""

        def unfolded(values: Floats, count: Ints, low: Floats | float, high: Floats | float) -> Floats:
            return np.where(count % 2, low + high - values, values) + count.astype(values.dtype) * (high - low)

        own, edges_mm = sources / self.turning, edges_mm or self.edges_mm
        across = unfolded(own.real, bounces[..., 0], *edges_mm[:2])
        return across + 1j * unfolded(own.imag, bounces[..., 1], *edges_mm[2:])

    def within_reach(self, sources: Waves, ends: Waves, reach_mm: Floats | float) -> tuple[Ints, Ints]:
        """For the rays from each source to its end that are short enough: whose they are, and their bounces."""
        lengths = np.abs(self.images(sources[:, None], _BOUNCES) - (ends / self.turning)[:, None])
        owners, kinds = np.nonzero((lengths <= np.reshape(reach_mm, (-1, 1))) | ~_BOUNCES.any(axis=1))
        return owners, _BOUNCES[kinds]

    def rays(self, sources: Waves, bounces: Ints, ends: Waves, edges_mm: Edges | None = None) -> Rays:
        offset = (self.images(sources, bounces, edges_mm) - ends / self.turning).astype(ends.dtype)
        length = np.maximum(np.abs(offset), self.wavelength_mm / 8)
        heading = offset / length
        sideways, counts = heading.imag**2, np.abs(bounces).astype(length.dtype)
        magnitude, *turns = self.reflection
        sines = np.stack([sideways, 1 - sideways], axis=-1)
        each = counts * (turns[0] + sines * (turns[1] + sines * turns[2]))
        phase = each[..., 0] + each[..., 1]
        double = 1 - 2 * sideways
        slowness = 1 + self.anisotropy[0] * double + self.anisotropy[1] * (2 * double**2 - 1)
        size = abs(magnitude) ** counts.sum(axis=-1) * np.exp(-self.damping_per_m / 1e3 * length) / np.sqrt(length)
        size *= ramp(length, 1.15 * self.reach_mm, self.reach_mm)
        return Rays(length * slowness, size * turn(phase), heading)

    def travel(self, length_mm: Floats, detuning: Floats) -> Waves:
        """The phase turn over each length, with the tones along a new last axis."""
        constant, slope, bend, twist = self.wavenumber
        wavenumbers = (constant + detuning * (slope + detuning * (bend + detuning * twist))).astype(np.float32)
        return turn(length_mm.astype(np.float32)[..., None] * -wavenumbers)


def turn(phase: Floats) -> Waves:
    """exp(i·phase), several times faster than NumPy's complex exponential in single precision."""
    turned = np.empty(phase.shape, np.result_type(phase, np.complex64))
    turned.real, turned.imag = np.cos(phase), np.sin(phase)
    return turned


@dataclass(frozen=True)
class Tones:
    """The frequencies at which the model is worked out, and the way from them to gated envelopes."""

    detuning: Floats
    to_time: Waves
    """(tones, times), with the burst's spectrum, the band-pass and `weight` applied."""
    time_s: Floats
    """Every second one of the window's first times, which is enough for the burst's main lobe."""
    weight: Floats

    @classmethod
    def until(cls, window: Window, last_s: float, period_s: float) -> "Tones":
        """Rays must arrive before `period_s`, or they come round to the start again."""
        used = slice(0, np.searchsorted(window.time_s, last_s), 2)
        time_s, cycle = window.time_s[used], 1 / window.frequency_hz
        weight = np.sqrt(2) * window.weight[used] * ramp(time_s, last_s, last_s - 2 * cycle)
        count = int(min(TONE_SPAN / window.burst_s, 0.8 * window.frequency_hz) * period_s)
        offset_hz = np.arange(-count, count + 1) / period_s
        lobes, passes = offset_hz * window.burst_s, window.passes(window.frequency_hz + offset_hz)
        spectrum = (np.sinc(lobes) + (np.sinc(lobes - 1) + np.sinc(lobes + 1)) / 2) * passes * window.burst_s / period_s
        to_time = spectrum[:, None] * turn(2 * np.pi * np.outer(offset_hz, time_s)) * weight
        return cls(offset_hz / window.frequency_hz, to_time.astype(np.complex64), time_s, weight)

    def faded(self, waves: Waves, window: Window) -> Waves:
        """Waves that carry the window's weight, cut and faded as the model's are, with their energy kept."""
        used = slice(0, 2 * len(self.weight), 2)
        return waves[..., used] * (self.weight / np.maximum(window.weight[used], 1e-9))
