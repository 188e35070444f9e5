import csv

import numpy as np
import pytest
from scipy.stats import spearmanr

from inspector.core.errors import NeedsAnswer
from inspector.lamb.options import ReadOptions
from inspector.lamb.readers import is_lamb, open_many, open_measurement


@pytest.mark.parametrize(
    ("name", "paths", "samples", "rate"),
    [
        ("formats/keysight_scope_0.csv", 2, 2000, 1e9),
        ("formats/tek_TDS2024C_F0000CH1.CSV", 1, 2500, 5e3),
        ("formats/picoscope_guidedwave_300kHz.txt", 2, 1004, 5e6),
        ("formats/DS1054Z-A.csv", 4, 1200, 2e9),
        ("formats/short.lvm", 1, 10, 25.6e3),
        ("formats/raw1.tdms", 7, 2000, 50e3),
        ("plate/m00.h5", 66, 450, 500e3),
        ("real/kaist/intact_20C.h5", 1, 4000, 5e6),
        ("real/burst_300kHz.mat", 1, 4000, 48e6),
        ("real/phm2019/T2/50000/signal_1.csv", 1, 4000, 20e6),
        ("real/phm2019/T3/14000", 1, 4000, 20e6),
    ],
)
def test_real_files_open_with_no_options(reference, name, paths, samples, rate):
    facts = open_measurement(reference / "lamb" / name).describe()
    assert (facts["paths"], facts["samples"], facts["sample_rate_hz"]) == (paths, samples, rate)
    assert is_lamb(reference / "lamb" / name)


def test_real_thz_files_are_not_lamb(reference):
    assert [path for path in (reference / "thz").rglob("*") if is_lamb(path)] == []


def test_the_gain_of_a_real_burst_is_undone(reference):
    signal = open_measurement(reference / "lamb/real/burst_300kHz.mat").records[0].signals[0]
    assert (signal.argmax(), signal.max()) == (2171, pytest.approx(0.40265423))


def test_the_nasa_rate_is_raised(reference):
    with pytest.raises(NeedsAnswer, match=r"1\.2 MS/s.*12 MS/s"):
        open_measurement(path := reference / "lamb/real/nasa_cfrp.mat")
    facts = open_measurement(path, ReadOptions(sample_rate_hz=12e6)).describe()
    assert (facts["paths"], facts["cycles"], facts["frequencies_khz"]) == (36, 5, list(range(150, 451, 50)))


@pytest.mark.parametrize("joint", ["T2", "T3"])
def test_real_joints_are_timed_alike_and_rank_their_cracks(reference, joint):
    folder = reference / "lamb/real/phm2019"
    labels = csv.DictReader((folder / "labels.csv").read_text().splitlines())
    cracks = {row["cycle"]: float(row["crack_mm"]) for row in labels if row["specimen"] == joint}
    series = open_many([folder / joint])
    assert [one.name for one in series] == list(cracks)
    records, offsets = [one.records[0] for one in series], []
    for record in records:
        # The burst is symmetric, so the middle of its outermost steep flanks marks its centre.
        steep = np.flatnonzero(record.excitation[0] < -0.4)
        offsets.append(record.start_s[0] + steep[[0, -1]].mean() / record.sample_rate_hz - record.burst_s / 2)
    assert np.abs(offsets).max() * records[0].frequency_hz < 0.015
    waves = [record.signals[0] / np.linalg.norm(record.signals[0]) for record in records]
    changes = [1 - np.correlate(wave, waves[0], "same").max() for wave in waves]
    assert spearmanr(changes, list(cracks.values())).statistic > 0.97
