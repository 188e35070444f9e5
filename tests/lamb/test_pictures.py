from dataclasses import replace

import numpy as np
import pytest

from inspector.lamb.baselines import prepare
from inspector.lamb.comparison import compare, look_at
from inspector.lamb.pictures import pictures_of, signals_of, span_of, times_of
from inspector.lamb.settings import Focus
from inspector.lamb.simulate import Instrument
from tests.lamb.labelled import compared, measured


def changed(measurement, **parts):
    return replace(measurement, records=(replace(measurement.records[0], **parts),))


def test_a_raw_picture_is_the_signal_row_by_row():
    measurement = measured(0, "hole", 0, Instrument())
    (look,), (record,) = look_at(measurement, Focus()), measurement.records
    span = span_of(look, measurement.layout)
    assert 160e-6 < span[1] < 250e-6 < span_of(look)[1]  # A0 takes 150 µs along the diagonal.
    pictures = pictures_of(look, span)
    assert pictures.shape == (12, 64, 64)
    signal = np.interp(times_of(span) + record.burst_s / 2, np.arange(2000) / 5e6, record.signals[1])
    assert signals_of(pictures, "raw")[1] == pytest.approx((signal - signal.min()) / np.ptp(signal), abs=0.015)


def test_a_residual_picture_has_a_fixed_scale():
    intact, crack = compared(0, "intact"), compared(0, "crack")
    assert pictures_of(crack).std() > 10 * pictures_of(intact).std()
    peaks = [np.abs(waves).max(axis=1) for waves in (crack.compensated.residual, crack.compensated.baseline)]
    assert np.abs(signals_of(pictures_of(crack), "residual")).max(axis=1) == pytest.approx(peaks[0] / peaks[1], rel=0.1)


@pytest.mark.parametrize("variant", ["raw", "residual"])
def test_pictures_follow_the_baselines_paths_and_ignore_gain(variant):
    (record,), baselines = measured(0, "crack").records, prepare([measured(0, "baseline", n) for n in range(2)])
    parts = {"pairs": record.pairs[:0:-1], "signals": 3 * record.signals[:0:-1], "start_s": record.start_s[1:]}
    pictures = pictures_of(compare(changed(measured(0, "crack"), **parts), baselines)[0], variant=variant)
    assert pictures[0] == pytest.approx(0.5, abs=0.01)
    assert pictures[1:] == pytest.approx(pictures_of(compared(0, "crack"), variant=variant)[1:], abs=0.03)
