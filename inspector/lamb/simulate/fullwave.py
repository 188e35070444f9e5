"""Bending waves on a free thin plate, by finite differences.

It knows nothing of rays, so it can test what does, and its defects scatter as a real plate's would.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.interpolate import CubicSpline
from scipy.signal import fftconvolve

from inspector.core.arrays import Complexes, Floats, Mask
from inspector.lamb.layout import Layout
from inspector.lamb.measurement import Measurement, Record
from inspector.lamb.simulate.defects import AddedMass, Crack, Defect, Delamination
from inspector.lamb.simulate.instrument import Instrument
from inspector.lamb.simulate.plate import Points, as_complex, as_points, margin_mm, rectangle

_POISSON, _CELLS_PER_WAVE, _SLOWING_PER_C = 0.33, 8, 7e-4
_THINNEST_SHARE = 0.2
"""A thinner ligament would need a far shorter time step."""


@dataclass(frozen=True)
class Sheet:
    outline_mm: Points
    """A convex polygon, anticlockwise, with no negative coordinate."""
    sensors_mm: Points
    frequency_hz: float = 40e3
    wavelength_mm: float = 22
    stiffer_along_x: float = 1
    loss_factor: float = 0.02

    @property
    def cell_mm(self) -> float:
        return self.wavelength_mm / _CELLS_PER_WAVE

    @property
    def instrument(self) -> Instrument:
        diagonal_mm = float(np.hypot(*np.max(self.outline_mm, axis=0)))
        return Instrument(
            self.frequency_hz, 5, 12.5 * self.frequency_hz, (diagonal_mm / self.wavelength_mm + 6) / self.frequency_hz
        )

    @property
    def layout(self) -> Layout:
        on_cells = np.rint(np.array(self.sensors_mm) / self.cell_mm) * self.cell_mm
        return Layout(np.arange(1, len(on_cells) + 1), on_cells, "The simulated layout")

    def measure(
        self, celsius: float, defects: Sequence[Defect] = (), seed: int = 0, noise_share: float = 5e-4
    ) -> Measurement:
        """`noise_share` is against the strongest path's peak."""
        generator, instrument = np.random.default_rng([seed, round(100 * celsius)]), self.instrument
        pairs, rate_hz, lead = (
            np.array(list(combinations(range(len(self.sensors_mm)), 2))),
            instrument.sample_rate_hz,
            30,
        )
        time_s = np.arange(-lead, int(instrument.record_s * rate_hz)) / rate_hz
        # Softening a plate evenly only slows its clock, so one solution serves every temperature.
        slowed_s = (time_s + generator.normal(0, 0.003 / self.frequency_hz)) * (1 - _SLOWING_PER_C * (celsius - 20))
        taps, burst = (
            _response(self, tuple(defects))(slowed_s)[:, pairs[:, 1], pairs[:, 0]].T,
            instrument.burst(time_s[lead:]),
        )
        signals = fftconvolve(taps, burst[None], axes=1)[:, lead : len(time_s)]
        gains = (
            1 + 0.15 * np.sin(2.1 * np.arange(len(self.sensors_mm))) + generator.normal(0, 0.007, len(self.sensors_mm))
        )
        signals *= gains[pairs].prod(axis=1)[:, None] / np.abs(signals).max()
        signals += 0.02 * burst + generator.normal(0, noise_share, signals.shape)
        record = Record(
            pairs + 1, signals.astype(np.float32), rate_hz, np.zeros(len(pairs)), self.frequency_hz, instrument.burst_s
        )
        read_c = celsius + generator.normal(0, 0.15)
        return Measurement(Path(f"{celsius:g} C {seed}"), (record,), read_c, layout=self.layout, simulated=True)

    def baselines(
        self, temperatures: Iterable[float] = range(20, 51, 5), noise_share: float = 5e-4
    ) -> list[Measurement]:
        return [self.measure(celsius, (), 1000, noise_share) for celsius in temperatures]


def _covers(defect: Defect, places: Complexes, cell_mm: float) -> Floats:
    """The share of each cell."""
    fine = np.linspace(-0.4, 0.4, 5) * cell_mm
    offsets = places[:, None] + (fine + 1j * fine[:, None]).ravel() - complex(defect.x_mm, defect.y_mm)
    if isinstance(defect, Crack):
        offsets *= np.exp(-1j * np.radians(defect.angle_deg))
        return ((np.abs(offsets.real) <= defect.size_mm / 2) & (np.abs(offsets.imag) <= 0.55 * cell_mm)).mean(axis=1)
    return (np.abs(offsets) <= defect.size_mm / 2).mean(axis=1)


def _stiffness(rows: int, columns: int, rigidity: Floats, inside: Mask, stiffer_along_x: float) -> Any:
    """From the bending energy, so that leaving out what reaches past an edge makes that edge free."""

    def difference(order: int, size: int) -> Any:
        return sparse.csr_array(np.pad(np.diff(np.eye(size), order, axis=0), ((order - 1, order - 1), (0, 0))))

    def weighted(first: Any, weights: Floats, second: Any) -> Any:
        whole = (abs(first) @ ~inside == 0) & (abs(second) @ ~inside == 0)
        return first.T @ sparse.diags(weights * whole) @ second

    xx, yy = (
        sparse.kron(sparse.eye(rows), difference(2, columns)),
        sparse.kron(difference(2, rows), sparse.eye(columns)),
    )
    xy, ratio = sparse.kron(difference(1, rows), difference(1, columns)), np.sqrt(stiffer_along_x)
    coupling = weighted(xx, _POISSON * rigidity, yy)
    twisting = weighted(xy, (1 - _POISSON) * (abs(xy) @ rigidity) / 2, xy)
    return weighted(xx, ratio * rigidity, xx) + weighted(yy, rigidity / ratio, yy) + twisting + coupling + coupling.T


@lru_cache(maxsize=16)
def _response(sheet: Sheet, defects: tuple[Defect, ...]) -> Any:
    """Every sensor's motion after a short tap on every other, as a spline in time."""
    cell_mm, omega, corners = sheet.cell_mm, 2 * np.pi * sheet.frequency_hz, as_complex(sheet.outline_mm)
    columns, rows = (np.rint(np.max(sheet.outline_mm, axis=0) / cell_mm).astype(int) + 1).tolist()
    places = (np.arange(columns) + 1j * np.arange(rows)[:, None]).ravel() * cell_mm
    mass, rigidity = np.ones((2, len(places)))
    for defect in defects:
        share = defect.depth_share * _covers(defect, places, cell_mm)
        if isinstance(defect, AddedMass):
            mass += 2 * share
        elif isinstance(defect, Delamination):
            rigidity *= 1 - 0.75 * share
        else:
            left = np.maximum(1 - share, _THINNEST_SHARE)
            mass, rigidity = mass * left, rigidity * left**3
    inside = margin_mm(corners, places) > -0.51 * cell_mm
    spring = sparse.diags((omega * (_CELLS_PER_WAVE / (2 * np.pi)) ** 2) ** 2 / mass) @ _stiffness(
        rows, columns, rigidity, inside, sheet.stiffer_along_x
    )
    # Gershgorin's bound on the highest frequency, taken on the symmetric form, where it is tighter.
    step_s = 1.9 / np.sqrt((np.sqrt(mass) * (abs(spring) @ mass**-0.5)).max())
    loss = sheet.loss_factor * omega * step_s / 2
    advance = sparse.csr_array((2 * sparse.eye(len(places)) - spring * step_s**2) / (1 + loss), dtype=np.float32)
    cells = np.rint(sheet.layout.xy_mm / cell_mm).astype(int) @ [1, columns]
    time_s = np.arange(-3 / sheet.frequency_hz, 1.02 * sheet.instrument.record_s, step_s)
    # A faint floor keeps the far field out of denormal numbers, which are slow.
    (before, now), heard = np.full((2, len(places), len(cells) - 1), 1e-15, np.float32), []
    for sharpness in ((omega * time_s / 2) ** 2).tolist():
        heard.append(now[cells])
        before *= np.float32((loss - 1) / (1 + loss))
        before += advance @ now
        before[cells[:-1], np.arange(len(cells) - 1)] += (1 - 2 * sharpness) * np.exp(-sharpness)
        before, now = now, before
    return CubicSpline(time_s, np.array(heard))


def random_sheet(seed: int, wavelengths: tuple[float, float] = (13, 24), sensors: int | None = None) -> Sheet:
    """A rectangle with sides of so many wavelengths, unequal margins, and sensors in two rows or a ring."""
    generator = np.random.default_rng([seed, 8])
    frequency_hz = float(generator.choice([25e3, 30e3, 40e3, 50e3, 60e3]))
    wavelength_mm, count = 22 * (40e3 / frequency_hz) ** 0.5, sensors or int(generator.choice([4, 6, 8, 8, 10, 12]))
    size_mm = (generator.uniform(*wavelengths, 2) * wavelength_mm).round()
    low, high = (share * size_mm for share in (generator.uniform(0.06, 0.2, 2), 1 - generator.uniform(0.06, 0.2, 2)))
    if seed % 3 == 0:
        shares = np.array([(across, up) for up in (0, 1) for across in np.linspace(0, 1, count // 2)])
    else:
        angles = 2 * np.pi * (np.arange(count) + 0.5 + (seed % 3 == 1) * generator.uniform(-0.3, 0.3, count)) / count
        ring = np.c_[np.cos(angles), np.sin(angles)]
        shares = (1 + ring / np.abs(ring).max(axis=0)) / 2
    places = as_points((low + shares * (high - low)) @ [1, 1j])
    return Sheet(rectangle(*size_mm.tolist()), places, frequency_hz, wavelength_mm, 1, generator.uniform(0.015, 0.04))


def awkward_sheet(seed: int) -> Sheet:
    """One that mirror images cannot model: anisotropic, or no rectangle."""
    sheet, generator = random_sheet(seed, (17, 24)), np.random.default_rng([seed, 9])
    if seed % 2:
        return replace(sheet, stiffer_along_x=float(generator.choice([0.3, 2, 4])))
    far, sensors = as_complex(sheet.outline_mm)[2], as_complex(sheet.sensors_mm)
    around = np.exp(2j * np.pi * (np.arange(7) + generator.uniform(0, 0.6, 7)) / 7)
    corners = (far.real * (1 + around.real) + 1j * far.imag * (1 + around.imag)) / 2
    return replace(
        sheet, outline_mm=as_points(corners), sensors_mm=as_points(0.65 * (sensors - sensors.mean()) + far / 2)
    )
