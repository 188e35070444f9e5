"""The sample plate, and random ones for evaluation and training."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Literal

import numpy as np

from inspector.core.arrays import Complexes
from inspector.core.errors import InspectorError
from inspector.lamb.dispersion import ray_speeds
from inspector.lamb.laminate import Laminate, read_laminate, read_material
from inspector.lamb.layup import parse_layup
from inspector.lamb.measurement import Measurement
from inspector.lamb.simulate.defects import Crack, Defect, Hole
from inspector.lamb.simulate.instrument import Instrument, simulate
from inspector.lamb.simulate.plate import PerMode, Plate, as_complex, as_points, margin_mm, rectangle
from inspector.lamb.waveguide import shear_resonance_hz

PAPER_PLATE = Plate(read_laminate("cfrp-sample"), rectangle(300, 300), ((70, 70), (230, 70), (230, 230), (70, 230)))
SAMPLE_PLATE = replace(PAPER_PLATE, strengths=PerMode(a0=0.2, s0=1, sh0=0.04))
"""At 210 kHz the 8 mm discs span about one wavelength of A0, and so mostly send S0."""
SAMPLE_DEFECTS: dict[str, tuple[Defect, ...]] = {
    "intact": (),
    **{f"crack {length_mm} mm": (Crack(190, 170, length_mm, 0.85, angle_deg=110),) for length_mm in (8, 16, 30)},
    "hole 5 mm": (Hole(150, 150, 5, 3 / 4.8),),
}
"""The series by name, oldest first."""
_SERIES_C = (23.4, 31.2, 26.8, 36.1, 28.7)
_FIRST_DAY = datetime(2025, 3, 3, 9)

Outline = Literal["rectangle", "polygon"]
Stack = Literal["metal", "quasi-isotropic", "cross-ply", "unidirectional"]
_LAYUPS = {
    "metal": ("[0_16]",),
    "quasi-isotropic": ("[45/0/-45/90]2s", "[0/±45/90]2s", "[0/±60]3s"),
    "cross-ply": ("[0/90]4s", "[±45]4s", "[0_3/90]2s"),
    "unidirectional": ("[0_16]", "[90_16]", "[30_16]"),
}
_METALS, _COMPOSITES = ("aluminium-2024", "titanium-6al-4v"), ("cfrp-t700", "cfrp-standard-modulus", "gfrp-e-glass")


def sample_baselines() -> list[Measurement]:
    """The healthy sample plate from 20 to 40 °C."""
    return [
        simulate(
            SAMPLE_PLATE,
            Instrument(),
            (),
            celsius,
            step,
            f"baseline {celsius:.1f} C",
            _FIRST_DAY + timedelta(minutes=40 * step),
        )
        for step, celsius in enumerate(np.linspace(20, 40, 9).tolist())
    ]


def sample_series() -> list[Measurement]:
    """The sample plate with each of `SAMPLE_DEFECTS`, four weeks apart."""
    return [
        simulate(SAMPLE_PLATE, Instrument(), defects, celsius, 100 + step, name, _FIRST_DAY + timedelta(weeks=4 * step))
        for step, ((name, defects), celsius) in enumerate(zip(SAMPLE_DEFECTS.items(), _SERIES_C, strict=True), 1)
    ]


def random_plate(
    seed: int, outline: Outline | None = None, stack: Stack | None = None, sensors: int | None = None
) -> tuple[Plate, Instrument]:
    """A plate, and an instrument whose burst lies below its first cut-off. What is not given is drawn."""
    generator = np.random.default_rng([seed, 3])
    drawn = generator.choice(["rectangle", "polygon"]), generator.choice(list(_LAYUPS)), int(generator.integers(4, 11))
    outline_name, stack_name, count = outline or drawn[0], stack or drawn[1], sensors or drawn[2]
    material = str(generator.choice(_METALS if stack_name == "metal" else _COMPOSITES))
    layup = str(generator.choice(_LAYUPS[stack_name]))
    angles, thickness_mm = parse_layup(layup), generator.uniform(1.5, 4)
    name = f"{material}{'' if stack_name == 'metal' else f' {layup}'}, {thickness_mm:.2f} mm"
    laminate = Laminate(read_material(material), angles, thickness_mm / len(angles), name)

    width_mm, height_mm = generator.uniform(300, 600, 2).round().tolist()
    corners = as_complex(rectangle(width_mm, height_mm))
    if outline_name == "polygon":
        around = np.exp(1j * _spread_angles(generator, int(generator.integers(4, 8))))
        corners = 0.6 * (width_mm * (1 + around.real) + 1j * height_mm * (1 + around.imag))
    centre = corners.mean()
    rays = (corners[0] - centre) * np.exp(1j * _spread_angles(generator, count))
    outwards = centre + rays[:, None] * np.linspace(0, 2, 400)
    inside = np.count_nonzero(margin_mm(corners, outwards) > 0, axis=1)
    places = outwards[np.arange(count), (inside * generator.uniform(0.55, 0.8, count)).astype(int)]

    frequency_hz = 5e3 * round(
        min(np.exp(generator.uniform(np.log(40e3), np.log(250e3))), 0.6 * shear_resonance_hz(laminate)) / 5e3
    )
    # Sensors favour A0 at low frequency and S0 at high.
    s0_strength = min(1.5, generator.uniform(0.3, 1.5) * (frequency_hz / 200e3) ** 1.5)
    plate = Plate(
        laminate,
        as_points(corners.round(1)),
        as_points(places.round(1)),
        strengths=PerMode(1, s0_strength, generator.uniform(0, 0.2) * s0_strength),
        edge_reflection=generator.uniform(0.6, 0.9),
        seed=seed,
    )
    if stack_name == "metal":
        plate = replace(plate, loss_factors=PerMode(0.003, 0.002, 0.002), slowing_per_c=PerMode(1.5e-4, 2e-4, 2e-4))
    slowest_m_s = float(np.nanmin(ray_speeds(laminate, frequency_hz, np.linspace(0, np.pi, 13))["A0"]))
    instrument = Instrument(
        frequency_hz, 5, 1e6 * np.ceil(12 * frequency_hz / 1e6), both_ways=count <= 6, record_s=5e-3
    )
    return plate, replace(instrument, record_s=1e-3 * _widest_mm(corners) / slowest_m_s + 2 * instrument.burst_s)


def random_defect(plate: Plate, seed: int, kind: Literal["hole", "crack"] | None = None) -> Defect:
    """A hole of 5–12 mm or a crack of 12–30 mm, through or part depth, among the sensors and clear of them."""
    generator, sensors = np.random.default_rng([plate.seed, 4, seed]), as_complex(plate.sensors_mm)
    places = generator.dirichlet(np.full(len(sensors), 2 / len(sensors)), 500) @ sensors
    is_clear = (np.abs(places[:, None] - sensors).min(axis=1) > 30) & (margin_mm(plate.corners, places) > 20)
    if not is_clear.any():
        raise InspectorError("The sensors leave no room for a simulated defect between them.")
    x_mm, y_mm = as_points(places[is_clear])[0]
    depth_share, is_hole = min(1.0, generator.uniform(0.3, 1.4)), generator.random() < 0.5
    if kind == "hole" or (kind is None and is_hole):
        return Hole(x_mm, y_mm, generator.uniform(5, 12), depth_share)
    return Crack(x_mm, y_mm, generator.uniform(12, 30), depth_share, generator.uniform(0, 180))


def _spread_angles(generator: np.random.Generator, count: int) -> np.ndarray:
    """Ascending round a circle, unevenly but never bunched."""
    return 2 * np.pi * (np.arange(count) + generator.random() + generator.uniform(-0.25, 0.25, count)) / count


def _widest_mm(corners: Complexes) -> float:
    return float(np.abs(corners - corners[:, None]).max())
