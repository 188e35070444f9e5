"""The waves that a laminate carries: their names, speeds and cut-offs, and when they arrive."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np

from inspector.core.arrays import Floats, Mask
from inspector.core.errors import InspectorError
from inspector.lamb.laminate import Laminate
from inspector.lamb.waveguide import Waveguide, waveguide_for

FUNDAMENTALS = ("A0", "S0", "SH0")
_FAMILIES = (("A", 0, 1), ("S", 0, 1), ("SH", 0, 2), ("SH", 1, 2))
"""Letters, first number and step. Even shear-horizontal modes are symmetric, and odd ones antisymmetric."""
_NEARLY_PURE_SHEAR = 0.9
_COARSE_DIRECTIONS, _REFINEMENTS, _SMOOTH_STEP_SHARE = 36, 5, 0.05
_RAYS = 3600
"""Over half a turn, as a wave and its reverse are alike."""


@dataclass(frozen=True)
class Wave:
    """A plane wave whose crests face `direction_deg`."""

    mode: str
    frequency_hz: float
    direction_deg: float
    phase_m_s: float
    group_m_s: float
    """dω/dk in that direction: the part of the energy velocity that lies along it. Negative in a backward wave."""
    sideways_m_s: float
    """The part of the energy velocity at 90° to it, counted from x towards y."""

    @property
    def wavenumber_rad_mm(self) -> float:
        return 2e-3 * np.pi * self.frequency_hz / self.phase_m_s

    @property
    def skew_deg(self) -> float:
        return float(np.degrees(np.arctan(self.sideways_m_s / self.group_m_s)))

    @property
    def energy_m_s(self) -> complex:
        """The energy velocity, as x + iy."""
        return complex(self.group_m_s, self.sideways_m_s) * complex(np.exp(1j * np.radians(self.direction_deg)))


def waves(laminate: Laminate, frequency_hz: float, direction_deg: float = 0, up_to_hz: float = 0) -> list[Wave]:
    """Every travelling wave, slowest first. A sweep saves time by naming its highest frequency as `up_to_hz`."""
    if not np.isfinite(direction_deg):
        raise InspectorError("The direction must be a number of degrees.")
    guide, direction = waveguide_for(laminate, frequency_hz, up_to_hz), np.radians(direction_deg)
    wavenumbers, velocities, shapes = guide.roots(frequency_hz, direction)
    energies = 1e3 * (velocities @ [1, 1j]) * np.exp(-1j * direction)
    names = _names(_family_shares(laminate, guide, shapes, direction), energies.real > 0)
    return [
        Wave(name, frequency_hz, direction_deg, 2e-3 * np.pi * frequency_hz / wavenumber, energy.real, energy.imag)
        for name, wavenumber, energy in zip(names, wavenumbers.tolist(), energies.tolist(), strict=True)
    ]


def cut_offs_hz(laminate: Laminate, up_to_hz: float, direction_deg: float = 0) -> dict[str, float]:
    """Where each higher mode has infinite phase velocity, ascending. Only the names depend on direction."""
    guide = waveguide_for(laminate, up_to_hz)
    resonances_hz = guide.resonances_rad_us / (2e-6 * np.pi)
    order = np.argsort(resonances_hz)[: np.count_nonzero(resonances_hz <= up_to_hz)]
    shares = _family_shares(laminate, guide, np.eye(len(resonances_hz))[:, order], np.radians(direction_deg))
    named = zip(_names(shares, np.ones(len(order), bool)), resonances_hz[order].tolist(), strict=True)
    return {name: hertz for name, hertz in named if hertz > 0}


def ray_speeds(laminate: Laminate, frequency_hz: float, directions_rad: Floats) -> dict[str, Floats]:
    """How fast, in m/s, the energy of A0, S0 and SH0 travels along straight rays.

    Where a wave front folds, this is its first arrival. It is NaN where no wave of that name sends energy that way.
    """
    rays = np.rint(np.asarray(directions_rad) * _RAYS / np.pi).astype(int) % _RAYS
    return {mode: front[rays] for mode, front in _wave_fronts(laminate, float(frequency_hz)).items()}


def expected_arrivals(laminate: Laminate, frequency_hz: float, offset_mm: Sequence[float]) -> dict[str, float]:
    """Seconds of flight over (dx, dy), earliest first. A burst's centre comes half its length later."""
    offset = complex(*offset_mm)
    speeds = ray_speeds(laminate, frequency_hz, np.array(np.angle(offset)))
    flights = {mode: 1e-3 * abs(offset) / float(speed) for mode, speed in speeds.items() if np.isfinite(speed)}
    return dict(sorted(flights.items(), key=lambda flight: flight[1]))


@lru_cache(maxsize=64)
def _wave_fronts(laminate: Laminate, frequency_hz: float) -> dict[str, Floats]:
    """Each fundamental's energy velocities are joined by short chords, and every ray takes its farthest crossing."""

    @cache
    def at(direction_deg: float) -> dict[str, Wave]:
        return {wave.mode: wave for wave in waves(laminate, frequency_hz, direction_deg)}

    def chords(mode: str, first_deg: float, last_deg: float, refinements: int) -> list[tuple[complex, complex]]:
        first, last = at(first_deg)[mode], at(last_deg)[mode]
        middle_deg = (first_deg + last_deg) / 2
        if refinements and abs(first.energy_m_s / last.energy_m_s - 1) > _SMOOTH_STEP_SHARE:
            halves = ((first_deg, middle_deg), (middle_deg, last_deg))
            return [chord for half in halves for chord in chords(mode, *half, refinements - 1)]
        return [(first.energy_m_s, last.energy_m_s)] if is_one_branch(first, last) else []

    # Off the axes of symmetry, where a ray could slip between the first chord and the last.
    edges = (np.linspace(0, 180, _COARSE_DIRECTIONS + 1) + 0.3).tolist()
    rays, fronts = np.exp(-1j * np.pi * np.arange(_RAYS) / _RAYS), {}
    for mode in FUNDAMENTALS:
        fronts[mode] = fastest = np.full(_RAYS, np.nan)
        for first, last in (chord for span in pairwise(edges) for chord in chords(mode, *span, _REFINEMENTS)):
            crossed = (first * rays).imag * (last * rays).imag <= 0
            start, step = first * rays[crossed], (last - first) * rays[crossed]
            fastest[crossed] = np.fmax(fastest[crossed], np.abs(start.real - step.real * start.imag / step.imag))
    return fronts


def is_one_branch(first: Wave, second: Wave) -> bool:
    """Whether two neighbours' slopes explain the step between them. If not, the name has moved to another branch."""
    turn, rise = (
        np.radians(second.direction_deg - first.direction_deg),
        np.log(second.frequency_hz / first.frequency_hz),
    )
    low, high = sorted((rise * wave.phase_m_s - turn * wave.sideways_m_s) / wave.group_m_s for wave in (first, second))
    slack = 0.3 * (abs(turn) + abs(rise))
    return bool(low - slack <= np.log(second.wavenumber_rad_mm / first.wavenumber_rad_mm) <= high + slack)


@lru_cache(maxsize=64)
def _membrane_stiffness(laminate: Laminate) -> Floats:
    plane = [0, 1, 5]
    stiffnesses = np.array([laminate.material.stiffness_gpa(angle) for angle in laminate.angles_deg], float)
    return np.linalg.inv(np.linalg.inv(stiffnesses)[:, plane][:, :, plane]).mean(axis=0)


def _shear_axis(laminate: Laminate, direction_rad: float) -> Floats:
    """How a long SH0 wave moves the plate. It is the slower membrane wave, unless the faster is nearly pure shear."""
    c, s = np.cos(direction_rad), np.sin(direction_rad)
    strains = np.array([[c, 0], [0, s], [s, c]])
    slower, faster = np.linalg.eigh(strains.T @ _membrane_stiffness(laminate) @ strains).eigenvectors.T
    return faster if (faster @ [-s, c]) ** 2 > _NEARLY_PURE_SHEAR else slower


def _family_shares(laminate: Laminate, guide: Waveguide, shapes: Floats, direction_rad: float) -> Floats:
    """(waves, families): how each wave's kinetic energy divides."""
    x, y = _shear_axis(laminate, direction_rad)
    motion = np.tensordot([[y, -x, 0], [x, y, 0], [0, 0, 1]], guide.motion @ shapes, 1)
    even, odd = (((motion + sign * motion[:, ::-1]) ** 2).sum(axis=1) / 4 for sign in (1, -1))
    return np.column_stack([odd[0] + even[2], even[0] + odd[2], even[1], odd[1]])


def _names(shares: Floats, is_forward: Mask) -> list[str]:
    """Number each family from its shortest wave. A backward wave ends in b, and belongs to the branch before it."""
    families, owed = [], np.zeros(len(_FAMILIES))
    for share, forward in zip(shares, is_forward, strict=True):
        # Two waves that mix half and half must not both join one family, so what one leaves over goes to the next.
        family = int(np.argmax(np.where(share > 0.1, share + forward * owed, -np.inf)))
        owed += forward * (share - np.eye(len(_FAMILIES))[family])
        families.append(family)
    for family in range(len(FUNDAMENTALS)):
        if family not in families:
            spare = [one > 2 or families.count(one) > 1 for one in families]
            families[int(np.argmax(shares[:, family] * spare * is_forward))] = family
    names, counts = [], [0] * len(_FAMILIES)
    for family, forward in zip(families, is_forward, strict=True):
        letters, first, step = _FAMILIES[family]
        names.append(f"{letters}{first + step * max(counts[family] - (not forward), 0)}{'' if forward else 'b'}")
        counts[family] += bool(forward)
    return names
