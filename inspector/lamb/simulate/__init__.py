"""Simulated Lamb measurements: rays of A0, S0 and SH0 on a plate, its defects, and an imperfect instrument."""

from inspector.lamb.simulate.defects import AddedMass, Crack, Defect, Delamination, Hole
from inspector.lamb.simulate.instrument import Instrument, simulate
from inspector.lamb.simulate.plate import PerMode, Plate, rectangle
from inspector.lamb.simulate.specimens import (
    PAPER_PLATE,
    SAMPLE_DEFECTS,
    SAMPLE_PLATE,
    random_defect,
    random_plate,
    sample_baselines,
    sample_series,
)

__all__ = [
    "PAPER_PLATE",
    "SAMPLE_DEFECTS",
    "SAMPLE_PLATE",
    "AddedMass",
    "Crack",
    "Defect",
    "Delamination",
    "Hole",
    "Instrument",
    "PerMode",
    "Plate",
    "random_defect",
    "random_plate",
    "rectangle",
    "sample_baselines",
    "sample_series",
    "simulate",
]
