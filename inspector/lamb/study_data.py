"""The study's pictures: the paper's three classes, split by signal as published, or by plate."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from inspector.core.arrays import Floats
from inspector.core.progress import Progress, silent
from inspector.lamb.baselines import prepare
from inspector.lamb.comparison import compare, look_at
from inspector.lamb.learning_settings import Variant
from inspector.lamb.networks.fitting import Examples
from inspector.lamb.paper_plates import CLASSES, PaperPlate
from inspector.lamb.pictures import pictures_of, span_of
from inspector.lamb.settings import Focus

SplitBy = Literal["signal", "plate"]
PATHS = 12
FIRST_PLATE, _PLATES_PER_SEED = 1_000_000, 10_000
"""The study's plates have seeds from the first of these up, so that lower ones are new to its networks."""


@dataclass(frozen=True)
class Material:
    variant: Variant = "raw"
    anywhere: bool = False
    healthy: bool = False
    """Each plate is measured before it gets its defect, yet keeps that label."""

    def pictures(self, plate: PaperPlate, state: str, repeat: int) -> Floats:
        measurement = plate.measure("intact" if self.healthy else state, repeat)
        (look,) = (
            look_at(measurement, Focus()) if self.variant == "raw" else compare(measurement, prepare(plate.baselines))
        )
        return pictures_of(look, span_of(look, measurement.layout), self.variant)


def draw(
    material: Material,
    split: SplitBy,
    seed: int,
    volumes: tuple[int, ...],
    tested: int,
    progress: Progress = silent,
) -> tuple[Examples, Examples]:
    """So many signals of each class to learn from, and `tested` of each to test on.

    By signal, each class is one plate, measured again and again, and its signals are shuffled. By plate, every
    measurement is of a new plate, and the test keeps whole measurements in order.
    """
    learned, held = [], []
    for kind, (state, volume) in enumerate(zip(CLASSES, volumes, strict=True)):
        parts, first = [], FIRST_PLATE + seed * _PLATES_PER_SEED + kind
        count = (test_count := math.ceil(tested / PATHS)) + math.ceil(volume / PATHS)
        for number in range(count):
            progress((kind + number / count) / len(CLASSES), "Simulating plates")
            plate = PaperPlate(first + len(CLASSES) * number * (split == "plate"), material.anywhere)
            parts.append(material.pictures(plate, state, number))
        pictures = np.concatenate(parts)
        if split == "signal":
            pictures = np.random.default_rng([seed, kind]).permutation(pictures)
        held.append(pictures[: test_count * PATHS])
        learned.append(pictures[test_count * PATHS :][:volume])
    return _labelled(learned), _labelled(held)


def _labelled(by_class: list[Floats]) -> Examples:
    return Examples(np.concatenate(by_class), np.repeat(np.arange(len(by_class)), list(map(len, by_class))))
