"""The simulated plates that the classifier learns from, and is scored on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from inspector.lamb.measurement import Measurement
from inspector.lamb.paper_plates import DEFECTS
from inspector.lamb.simulate import (
    PAPER_PLATE,
    SAMPLE_PLATE,
    AddedMass,
    Crack,
    Defect,
    Delamination,
    Hole,
    Instrument,
    PerMode,
    Plate,
    random_plate,
    simulate,
)
from inspector.lamb.simulate.fullwave import random_sheet
from inspector.lamb.simulate.plate import Points, as_complex

_TURNS = ("hole", "crack", "hole", "crack", "two", "hole", "crack", "delamination", "hole", "crack", "added mass")


@dataclass(frozen=True)
class Specimen:
    baselines: list[Measurement]
    damaged: list[tuple[str, Measurement]]
    """Each with its entry in `_TURNS`."""
    learns_echoes: bool
    """False where the search for them would fail, and only cost time."""
    noisy_copies: int = 0
    """How many more times each measurement serves, with more noise."""


def draw_defects(generator: np.random.Generator, sensors_mm: Points, kind: str, scale: float = 1) -> tuple[Defect, ...]:
    """Among the sensors and clear of them. At scale 1, holes are 4.5–14 mm and cracks 12–32 mm."""
    sensors = as_complex(sensors_mm)
    places = generator.dirichlet(np.full(len(sensors), 2.5 / len(sensors)), 400) @ sensors
    places = sensors.mean() + 0.97 * (places - sensors.mean())
    clearance = np.abs(places[:, None] - sensors).min(axis=1)
    place = places[np.argmax(clearance >= min(30 * scale, clearance.max()))]
    at, depth_share = (float(place.real), float(place.imag)), min(1.0, generator.uniform(0.2, 1.15))
    match kind:
        case "hole":
            return (Hole(*at, scale * generator.uniform(4.5, 14), depth_share),)
        case "crack":
            return (Crack(*at, scale * generator.uniform(12, 32), depth_share, generator.uniform(0, 180)),)
        case "delamination":
            return (Delamination(*at, scale * generator.uniform(20, 40), generator.uniform(0.4, 1)),)
        case "added mass":
            return (AddedMass(*at, scale * generator.uniform(6, 14), generator.uniform(0.3, 1)),)
    both = (draw_defects(generator, sensors_mm, one, scale)[0] for one in generator.choice(["hole", "crack"], 2))
    return tuple(replace(one, depth_share=depth_share) for one in both)


def _kinds(seed: int, count: int) -> list[str]:
    return [_TURNS[(seed * count + turn) % len(_TURNS)] for turn in range(count)]


def _by_rays(
    plate: Plate, instrument: Instrument, defects: list[tuple[str, tuple[Defect, ...]]], learns_echoes: bool
) -> Specimen:
    generator = np.random.default_rng([plate.seed, 11])
    temperatures = 20 + generator.uniform(1.5, 4) * np.arange(generator.integers(4, 6))
    instrument = replace(instrument, noise_share=instrument.noise_share * float(np.exp(generator.uniform(-0.7, 0.7))))
    measure = partial(simulate, plate, instrument)
    damaged = [
        (kind, measure(flaws, generator.uniform(20, temperatures[-1]), 100 + number))
        for number, (kind, flaws) in enumerate(defects)
    ]
    return Specimen(
        [measure((), celsius, number) for number, celsius in enumerate(temperatures.tolist())], damaged, learns_echoes
    )


def _like_the_paper(seed: int, plate: Plate, count: int, learns_echoes: bool) -> Specimen:
    generator, defects = np.random.default_rng([seed, 10]), []
    for kind in _kinds(seed, count):
        flaws = draw_defects(generator, plate.sensors_mm, kind)
        if kind in DEFECTS and generator.random() < 0.3:
            flaws = (replace(flaws[0], size_mm=DEFECTS[kind][0].size_mm, depth_share=DEFECTS[kind][0].depth_share),)
        if generator.random() < 0.08:
            flaws = (replace(flaws[0], x_mm=generator.normal(150, 2), y_mm=generator.normal(150, 2)), *flaws[1:])
        defects.append((kind, flaws))
    return _by_rays(replace(plate, seed=seed), Instrument(both_ways=False), defects, learns_echoes)


def _paper(seed: int) -> Specimen:
    strengths = np.array(PAPER_PLATE.strengths) * np.exp(np.random.default_rng([seed, 12]).normal(0, 0.2, 3))
    return _like_the_paper(seed, replace(PAPER_PLATE, strengths=PerMode(*strengths.tolist())), 11, False)


def _any_plate(seed: int, is_plain: bool) -> Specimen:
    """A plain one is a rectangle, nearly isotropic, with one mode."""
    plate, instrument = random_plate(seed, *(("rectangle", "metal") if is_plain else ()))
    if is_plain:
        plate, instrument = (
            replace(plate, strengths=PerMode(a0=1)),
            replace(instrument, record_s=1.5 * instrument.record_s),
        )
    generator = np.random.default_rng([seed, 10])
    defects = [(kind, draw_defects(generator, plate.sensors_mm, kind)) for kind in _kinds(seed, 22 if is_plain else 11)]
    return _by_rays(plate, instrument, defects, is_plain)


def _full_wave(seed: int) -> Specimen:
    sheet, generator = random_sheet(seed, (11, 16)), np.random.default_rng([seed, 10])
    noise_share, damaged = float(np.exp(generator.uniform(np.log(3e-4), np.log(2e-3)))), []
    for number, kind in enumerate(_kinds(seed, 16)):
        flaws = draw_defects(
            generator, sheet.sensors_mm, kind, sheet.wavelength_mm / 22 * generator.uniform(0.85, 1.25)
        )
        if kind in ("hole", "crack", "two"):
            flaws = tuple(replace(one, depth_share=0.1 + 0.6 * one.depth_share) for one in flaws)
        damaged.append((kind, sheet.measure(generator.uniform(20, 40), flaws, number, noise_share)))
    return Specimen(sheet.baselines(range(20, 41, 5), noise_share), damaged, True, 3)


FAMILIES: dict[str, tuple[Callable[[int], Specimen], int]] = {
    "the paper's plate, by rays": (_paper, 600),
    "the sample's plate, by rays": (lambda seed: _like_the_paper(seed, SAMPLE_PLATE, 88, True), 10),
    "any laminate and outline, by rays": (partial(_any_plate, is_plain=False), 50),
    "metal rectangles, by rays": (partial(_any_plate, is_plain=True), 20),
    "thin rectangles, by finite differences": (_full_wave, 50),
}
"""How each kind of plate is made from a seed, and how many are."""
FIRST_SEED = 100_000
"""Lower seeds are left to tests and benchmarks."""
