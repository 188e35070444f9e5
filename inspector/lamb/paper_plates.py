"""Simulated copies of the paper's plate, with its hole or its crack at the centre."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from inspector.lamb.measurement import Measurement
from inspector.lamb.simulate import PAPER_PLATE, Crack, Defect, Hole, Instrument, Plate, random_defect, simulate

_THICKNESS_MM = 4.8
DEFECTS: dict[str, tuple[Defect, ...]] = {
    "intact": (),
    "hole": (Hole(150, 150, 5, 3 / _THICKNESS_MM),),
    "crack": (Crack(150, 150, 30, 1 / _THICKNESS_MM),),
}
CLASSES = tuple(DEFECTS)
_ROOM_C, _BASELINES = (20, 26), 4


@dataclass(frozen=True)
class PaperPlate:
    """Its seed sets how it strays from the drawing. Nothing is simulated until it is asked for."""

    seed: int
    anywhere: bool = False
    """Whether its defect lies at a random place among the sensors, and at a random angle."""

    @property
    def plate(self) -> Plate:
        return replace(PAPER_PLATE, seed=self.seed)

    @cached_property
    def baselines(self) -> list[Measurement]:
        return [
            simulate(self.plate, Instrument(), (), celsius, number, f"plate {self.seed} baseline {number + 1}")
            for number, celsius in enumerate(np.linspace(*_ROOM_C, _BASELINES).tolist())
        ]

    def defects(self, state: str) -> tuple[Defect, ...]:
        if not self.anywhere:
            return DEFECTS[state]
        drawn = random_defect(self.plate, 0, "crack" if state == "crack" else "hole")
        return tuple(replace(drawn, size_mm=one.size_mm, depth_share=one.depth_share) for one in DEFECTS[state])

    def measure(self, state: str, repeat: int = 0) -> Measurement:
        """In one of `CLASSES`, at a room temperature that says nothing of which."""
        number = _BASELINES + len(CLASSES) * repeat + CLASSES.index(state)
        celsius = np.random.default_rng([self.seed, 6, number]).uniform(*_ROOM_C)
        name = f"plate {self.seed} {state} {repeat + 1}"
        return simulate(self.plate, Instrument(), self.defects(state), celsius, number, name)


def paper_plates(seeds: Iterable[int], anywhere: bool = False) -> Iterator[PaperPlate]:
    return (PaperPlate(seed, anywhere) for seed in seeds)
