"""A small full-wave plate, and ways to spoil its measurements."""

from dataclasses import replace
from functools import cache

import numpy as np

from inspector.lamb.baselines import prepare
from inspector.lamb.simulate import Crack, Hole, rectangle
from inspector.lamb.simulate.fullwave import Sheet

SENSORS = ((35, 30), (130, 28), (235, 35), (240, 120), (232, 215), (140, 218), (30, 210), (28, 125))
SHEET = Sheet(rectangle(275, 253), SENSORS)
HOLE, CRACK = Hole(170, 150, 10, 0.5), Crack(95, 90, 22, 0.55, 40)


@cache
def baselines(*temperatures):
    return prepare(SHEET.baselines(temperatures or range(20, 51, 5)))


def with_record(measurement, **changes):
    return replace(measurement, records=(replace(measurement.records[0], **changes),))


def only(measurement, rows):
    record = measurement.records[0]
    excitation = None if record.excitation is None else record.excitation[rows]
    kept = {name: getattr(record, name)[rows] for name in ("pairs", "signals", "start_s")}
    return replace(with_record(measurement, excitation=excitation, **kept), layout=None)


def spoiled(measurement, sensors, change):
    record = measurement.records[0]
    signals, own = record.signals.copy(), np.isin(record.pairs, sensors).any(axis=1)
    signals[own] = change(signals[own])
    return with_record(measurement, signals=signals)


def hiss(signals):
    return np.random.default_rng(0).normal(0, 5e-4, signals.shape)


def miss_mm(inspection, defect):
    return np.hypot(*np.subtract(inspection.position_mm, (defect.x_mm, defect.y_mm)))
