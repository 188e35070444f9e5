from datetime import datetime
from pathlib import Path

import numpy as np
import pytest

from inspector.core.errors import Cancelled, InspectorError, NeedsAnswer
from inspector.lamb.options import ReadOptions
from inspector.lamb.readers import is_lamb, open_many, open_measurement
from inspector.lamb.readers.names import map_files, name_file
from tests.lamb.readers import files
from tests.lamb.readers.files import SIGNAL, write


def add_strays(folder):
    write(folder / "sensors.csv", "sensor,x_mm,y_mm\n1,0,0\n2,120,0\n")
    for name in ("truth.json", "README", "README.txt", "._b1.h5", ".DS_Store", "figures/plot.png"):
        write(folder / name, "Nothing to read.")


@pytest.mark.parametrize(
    "name",
    ["A3_S12", "s12-a3", "plate2_Tx03Rx12_100kHz", "PZT3_PZT12", "path_3_12", "3-12", "3to12", "T3R12", "A3S12_20C"],
)
def test_names_give_the_path(name):
    assert name_file(Path(f"{name}.csv")).pair == (3, 12)


@pytest.mark.parametrize("name", ["signal_1", "b12", "2024-01-05", "plate1_run2", "1_20C", "data1_s2", "F0000CH1"])
def test_other_names_give_none(name):
    assert name_file(Path(f"{name}.csv")).pair is None


@pytest.mark.parametrize(
    ("names", "sizes"),
    [
        ("A1_S2_cold A1_S3_cold A1_S2_warm A1_S3_warm", [2, 2]),
        ("A1_S2_101500 A1_S3_101507", [2]),
        ("A1_S2_rep1 A1_S2_rep2 A1_S3_rep1", [3]),
        ("scope_0 scope_1 scope_2", [1, 1, 1]),
        ("b1_20C b2_30C", [1, 1]),
        ("intact_40kHz intact_60kHz hit_40kHz", [2, 1]),
    ],
)
def test_names_sort_files_into_measurements(names, sizes):
    assert [len(group) for group in map_files([Path(f"{name}.csv") for name in names.split()])] == sizes


@pytest.mark.parametrize("names", ["1_1 1_2 2_1", "03-12 03-13", "T20_R1 T30_R1", "day1_load5 day2_load7"])
def test_numbers_that_may_not_be_paths_are_asked_about_unless_the_files_list_theirs(names):
    with pytest.raises(NeedsAnswer):
        map_files([Path(f"{name}.csv") for name in names.split()])
    assert len(map_files([Path(f"{name}.h5") for name in names.split()])) == len(names.split())


def test_a_folder_of_paths_and_frequencies(tmp_path):
    for actuator, sensor in ((1, 2), (1, 10), (10, 2)):
        for khz in (150, 100):
            files.plain(tmp_path / f"A{actuator}_S{sensor}_{khz}kHz.csv", actuator + sensor, frequency=khz * 1e3)
    add_strays(tmp_path)
    measurement = open_measurement(tmp_path)
    record = measurement.records[0]
    assert is_lamb(tmp_path)
    assert measurement.describe()["frequencies_khz"] == [100, 150]
    assert record.pairs.tolist() == [[1, 2], [1, 10], [10, 2]]
    np.testing.assert_allclose(record.signals, np.outer([3, 11, 12], SIGNAL), atol=1e-6)


def test_ambiguous_names_are_asked_about_with_a_preview(tmp_path):
    for name in ("test0_wave1", "test0_wave2", "test1_wave2"):
        files.plain(tmp_path / f"{name}.csv")
    with pytest.raises(NeedsAnswer) as asked:
        open_measurement(tmp_path)
    assert "test1_wave2.csv: actuator 1 → sensor 2" in asked.value.question.preview
    measurement = open_measurement(tmp_path, ReadOptions(files="sensor-actuator"))
    assert measurement.records[0].pairs.tolist() == [[2, 1], [3, 1], [3, 2]]
    assert len(open_many([tmp_path], ReadOptions(files="separate"))) == 3


def test_repeats_are_aligned_and_averaged(tmp_path):
    files.plain(tmp_path / "signal_1.csv", 0.9)
    files.plain(tmp_path / "signal_2.csv", 1.1, lead_s=26.13e-6)
    (measurement,) = open_many([tmp_path])
    np.testing.assert_allclose(measurement.records[0].signals, [SIGNAL], atol=5e-5)
    assert "repeats" in measurement.assumed[-1]


def test_unlike_records_are_not_averaged_unasked(tmp_path):
    files.plain(tmp_path / "signal_1.csv")
    files.plain(tmp_path / "signal_2.csv", -1)
    with pytest.raises(NeedsAnswer, match="correlate"):
        open_measurement(tmp_path)


def test_a_set_of_files_comes_in_natural_order(tmp_path):
    for number in (10, 2, 1):
        files.guided_waves(tmp_path / f"b{number}.h5")
    add_strays(tmp_path)
    assert [(one.name, one.assumed) for one in open_many([tmp_path])] == [(f"b{n}.h5", ()) for n in (1, 2, 10)]
    with pytest.raises(InspectorError, match="holds 3 measurements"):
        open_measurement(tmp_path)


def test_a_set_of_folders_with_a_file_for_each_frequency(tmp_path):
    for time in ("20181213T110000", "20181213T090000"):
        for khz in (100, 80):
            files.guided_waves(tmp_path / "healthy" / time / f"pc_f{khz}kHz.h5", khz * 1e3)
    add_strays(tmp_path)
    series = open_many([tmp_path])
    assert [one.recorded for one in series] == [datetime(2018, 12, 13, 9), datetime(2018, 12, 13, 11)]
    assert [one.describe()["frequencies_khz"] for one in series] == [[80, 100]] * 2


@pytest.mark.parametrize(("name", "text"), [("b2.h5", "junk"), ("b2.csv", "time,ch1,ch2\n0,0"), ("other.csv", "")])
def test_a_damaged_file_stops_the_set(tmp_path, name, text):
    files.plain(tmp_path / "b1.csv")
    write(tmp_path / name, text)
    with pytest.raises(InspectorError, match=name):
        open_many([tmp_path])


def test_a_doubtful_file_is_named_when_left_out(tmp_path):
    files.plain(tmp_path / "cold.csv")
    write(tmp_path / "warm.csv", "time,ch1,ch2\n")
    assert any("warm.csv" in sentence for sentence in open_many([tmp_path])[0].assumed)


def test_paths_sampled_differently_are_refused(tmp_path):
    files.plain(tmp_path / "A1_S2.csv")
    write(tmp_path / "A1_S3.csv", "\n".join((tmp_path / "A1_S2.csv").read_text().splitlines()[:301]))
    with pytest.raises(InspectorError, match="1 → 3 has 300 samples"):
        open_measurement(tmp_path)


def test_reading_can_be_cancelled(tmp_path):
    def cancel(share, activity):
        raise Cancelled

    with pytest.raises(Cancelled):
        open_many([files.plain(tmp_path / "b1.csv")], progress=cancel)
