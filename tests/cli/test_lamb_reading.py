import subprocess
import sys

from inspector.lamb.readers import open_measurement
from tests.lamb.readers import files


def test_info_keeps_its_contract(cli, tmp_path):
    info = cli("lamb", "info", files.plain(tmp_path / "m.csv"), "--celsius", "-5", "--json").json
    assert [info[key] for key in ("paths", "samples", "sample_rate_hz", "celsius")] == [1, 400, 2e6, -5]
    assert any("seconds" in sentence for sentence in info["assumed"])


def test_a_question_names_the_option_that_answers_it(cli, tmp_path):
    path = files.mat_coupon(tmp_path / "c.mat", files.RATE / 10)
    asked = cli("lamb", "info", path, "--json")
    assert (asked.status, asked.out) == (1, "")
    assert "--sample-rate-hz 2000000 | 200000" in asked.err
    assert cli("lamb", "info", path, "--sample-rate-hz", "2e6", "--json").json["sample_rate_hz"] == 2e6


def test_save_keeps_a_sensor_table_only_if_it_fits(cli, tmp_path):
    for name in ("A1_S2", "A1_S3"):
        files.plain(tmp_path / "paths" / f"{name}.csv")
    table = files.write(tmp_path / "s.csv", "sensor,x_mm,y_mm\n1,0,0\n2,100,0\n")
    command = "lamb", "save", tmp_path / "paths", "--out", tmp_path / "m.h5", "--sensors", table
    assert "no position for sensor 3" in cli(*command).err
    assert not (tmp_path / "m.h5").exists()
    files.write(table, table.read_text() + "3,0,100\n")
    assert cli(*command).status == 0
    assert open_measurement(tmp_path / "m.h5").layout.xy_mm[2].tolist() == [0, 100]


def test_info_loads_no_heavy_library(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "inspector", "lamb", "info", files.plain(tmp_path / "m.csv")]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rsplit("|", 1)[-1].strip() for line in lines}
    assert "cyclopts" in imported
    assert not imported & {"PySide6", "vtkmodules", "torch", "matplotlib", "scipy.signal"}
