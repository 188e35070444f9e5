"""Bending waves on a free thin plate by finite differences. It knows nothing of rays, so it can test what does."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.interpolate import CubicSpline
from scipy.signal import fftconvolve
from skimage.measure import points_in_poly

from inspector.lamb.layout import Layout
from inspector.lamb.measurement import Measurement, Record

POISSON, CYCLES = 0.33, 5


@dataclass(frozen=True)
class Flaw:
    kind: str
    x_mm: float
    y_mm: float
    size_mm: float
    angle_rad: float = 0.0
    depth_share: float = 0.5

    def covers(self, x, y, cell_mm):
        offset = (x - self.x_mm + 1j * (y - self.y_mm)) * np.exp(-1j * self.angle_rad)
        if self.kind == "crack":
            return (abs(offset.real) <= self.size_mm / 2) & (abs(offset.imag) <= 0.6 * cell_mm)
        return abs(offset) <= self.size_mm / 2


@dataclass(frozen=True)
class Sheet:
    size_mm: tuple[float, float]
    sensors_mm: tuple[tuple[float, float], ...]
    khz: float = 40
    wavelength_mm: float = 22
    stiffer_along_x: float = 1
    outline_mm: tuple[tuple[float, float], ...] | None = None
    slowing_per_c: float = 7e-4
    noise: float = 5e-4
    cells_per_wave: float = 8

    @property
    def cell_mm(self):
        return self.wavelength_mm / self.cells_per_wave

    @property
    def record_s(self):
        return 1.9 * np.hypot(*self.size_mm) / (1.8 * self.wavelength_mm * self.khz * 1e3) + CYCLES / self.khz / 1e3

    @property
    def layout(self):
        on_cells = np.rint(np.array(self.sensors_mm) / self.cell_mm) * self.cell_mm
        return Layout(np.arange(1, len(on_cells) + 1), on_cells)

    def measure(self, celsius, flaws=(), seed=0):
        rng = np.random.default_rng([seed, round(100 * celsius)])
        pairs = np.array(list(combinations(range(len(self.sensors_mm)), 2)))
        response = _response(replace(self, noise=0, slowing_per_c=0), tuple(flaws))
        hz = self.khz * 1e3
        rate = 12.5 * hz
        count, lead = int(self.record_s * rate), 30
        time_s = (np.arange(count + lead) - lead) / rate + rng.normal(0, 0.003 / hz)
        pulses = response(time_s * (1 - self.slowing_per_c * (celsius - 20)))[:, pairs[:, 1], pairs[:, 0]].T
        cycles = np.arange(count) / rate * hz
        burst = np.sin(2 * np.pi * cycles) * np.sin(np.pi * cycles / CYCLES) ** 2 * (cycles < CYCLES)
        signals = fftconvolve(pulses, burst[None], axes=1)[:, lead : lead + count]
        signals /= abs(signals).max()
        gains = 1 + 0.15 * np.sin(np.arange(len(self.sensors_mm)) * 2.1) + rng.normal(0, 0.007, len(self.sensors_mm))
        signals = signals * gains[pairs].prod(axis=1)[:, None] + 0.02 * burst + rng.normal(0, self.noise, signals.shape)
        record = Record(pairs + 1, signals.astype(np.float32), rate, np.zeros(len(pairs)), hz, CYCLES / hz)
        return Measurement(Path(f"{celsius:g}C-{seed}.h5"), (record,), celsius + rng.normal(0, 0.15), simulated=True)

    def baselines(self, temperatures=range(20, 51, 5)):
        return [self.measure(celsius, seed=1000) for celsius in temperatures]


@cache
def _response(sheet, flaws):
    """Every sensor's motion after a short tap on every other, as a spline in time."""
    cell, hz = sheet.cell_mm, sheet.khz * 1e3
    columns, rows = (round(side / cell) + 1 for side in sheet.size_mm)
    y, x = np.mgrid[:rows, :columns] * cell
    inside = np.ones(x.size, bool)
    if sheet.outline_mm:
        inside = points_in_poly(np.c_[x.ravel(), y.ravel()], np.array(sheet.outline_mm))
    thickness = np.ones(x.size)
    for flaw in flaws:
        fine = np.linspace(-0.4, 0.4, 5) * cell
        covered = np.mean([flaw.covers(x + across, y + up, cell) for across in fine for up in fine], axis=0)
        thickness *= 1 - flaw.depth_share * covered.ravel()

    def difference(order, size):
        return sparse.csr_array(np.diff(np.eye(size), order, axis=0))

    def centred(size):
        return sparse.vstack([sparse.csr_array((1, size)), difference(2, size), sparse.csr_array((1, size))])

    def whole(bend):
        return (abs(bend) @ ~inside == 0) & (abs(bend) @ inside > 0)

    xx, yy = sparse.kron(sparse.eye(rows), centred(columns)), sparse.kron(centred(rows), sparse.eye(columns))
    xy = sparse.kron(difference(1, rows), difference(1, columns))
    stiff, ratio = thickness**3, np.sqrt(sheet.stiffer_along_x)
    coupling = xx.T @ sparse.diags(POISSON * stiff * whole(xx) * whole(yy)) @ yy
    stiffness = (
        xx.T @ sparse.diags(ratio * stiff * whole(xx)) @ xx
        + yy.T @ sparse.diags(stiff / ratio * whole(yy)) @ yy
        + xy.T @ sparse.diags(2 * (1 - POISSON) * (abs(xy) @ stiff) / 4 * whole(xy)) @ xy
        + coupling
        + coupling.T
    )
    spring = sparse.diags(1 / thickness) @ stiffness * (2 * np.pi * hz * (sheet.cells_per_wave / (2 * np.pi)) ** 2) ** 2
    step_s = 1.9 / np.sqrt(abs(spring).sum(axis=1).max())
    loss = 0.01 * 2 * np.pi * hz * step_s
    advance = sparse.csr_array((2 * sparse.eye(x.size) - spring * step_s**2) / (1 + loss), dtype=np.float32)
    cells = np.rint(sheet.layout.xy_mm / cell).astype(int) @ [1, columns]
    time_s = np.arange(-3 / hz, 1.02 * sheet.record_s, step_s)
    sharpness = (np.pi * hz * time_s) ** 2
    # A faint floor keeps the far field out of denormal numbers, which are slow.
    before, now = np.full((2, x.size, len(cells)), 1e-15, np.float32)
    heard = []
    for tap in (1 - 2 * sharpness) * np.exp(-sharpness):
        heard.append(now[cells])
        before *= np.float32((loss - 1) / (1 + loss))
        before += advance @ now
        before[cells, np.arange(len(cells))] += tap
        before, now = now, before
    return CubicSpline(time_s, np.array(heard))


def random_sheet(seed, **changes):
    """A rectangle with its own size, wavelength and kind of layout, and unequal margins."""
    rng = np.random.default_rng(seed)
    size = rng.uniform(280, 480, 2).round()
    low, high = rng.uniform(20, 80, 2), size - rng.uniform(20, 80, 2)
    count = int(rng.choice([4, 6, 8, 8, 10, 12]))
    if seed % 3 == 0:
        shares = np.array([(across, up) for up in (0, 1) for across in np.linspace(0, 1, count // 2)])
    else:
        angles = 2 * np.pi * (np.arange(count) + 0.5 + (seed % 3 == 1) * rng.uniform(-0.3, 0.3, count)) / count
        ring = np.c_[np.cos(angles), np.sin(angles)]
        shares = (1 + ring / abs(ring).max(axis=0)) / 2
    sensors = tuple(map(tuple, (low + shares * (high - low)).tolist()))
    khz = float(rng.choice([25, 30, 40, 50, 60]))
    return replace(Sheet(tuple(size.tolist()), sensors, khz, 22 * np.sqrt(40 / khz)), **changes)


def random_flaw(sheet, seed):
    rng = np.random.default_rng([seed, 7])
    sensors = sheet.layout.xy_mm
    while True:
        place = rng.dirichlet(np.full(len(sensors), 0.35)) @ sensors
        if np.hypot(*(sensors - place).T).min() > 35:
            break
    if seed % 2:
        return Flaw("crack", *place.tolist(), rng.uniform(15, 28), rng.uniform(0, np.pi), rng.uniform(0.3, 0.6))
    return Flaw("hole", *place.tolist(), rng.uniform(6, 13), 0, rng.uniform(0.3, 0.6))
