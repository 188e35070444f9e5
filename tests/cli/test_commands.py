import csv
import hashlib
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import openpyxl
import pytest
from matplotlib.image import imread

from inspector import __version__
from inspector.lamb.readers import open_many
from inspector.lamb.sensor_table import read_layout
from inspector.thz.simulate import SAMPLE
from tests.accuracy import score, true_dents
from tests.thz.readers import files


def csv_rows(path):
    return [row for row in csv.reader(path.read_text("utf-8-sig").splitlines()) if not row[0].startswith("#")]


def test_demo_then_info(cli, tmp_path):
    path, truth, series, baselines, sensors = cli("demo", tmp_path / "new", "--json").json["simulated_samples"]
    assert [len(open_many([folder])) for folder in (series, baselines)] == [5, 9]
    assert read_layout(Path(sensors)).numbers.tolist() == [1, 2, 3, 4]
    assert cli("thz", "register", path, truth, "--json").json["rotation_deg"] == pytest.approx(12, abs=0.1)
    info = cli("thz", "info", path, "--json").json
    assert [info[key] for key in ("rows", "columns", "samples", "time_step_ps", "simulated")] == [
        80,
        100,
        512,
        0.05,
        True,
    ]


def test_depth_keeps_its_contract(cli, tmp_path, sample, sample_file):
    result = cli("thz", "depth", sample_file, "--out", tmp_path / "d.h5", "--method", "flight", "--json").json
    with h5py.File(tmp_path / "d.h5") as out:
        depth, uncertainty, arrival = (out[name][()] for name in ("depth_mm", "uncertainty_mm", "arrival_ps"))
        np.testing.assert_allclose(out["x_mm"], sample.scan.grid.x_mm)
        np.testing.assert_allclose(out["y_mm"], sample.scan.grid.y_mm)
        stored = out.attrs["source_sha256"], out.attrs["app_version"], out.attrs["format_version"]
    assert score(depth, uncertainty, result["dents"], sample.depth_mm, true_dents(SAMPLE)).misses() == {}
    assert np.isfinite(arrival).sum() > np.isfinite(depth).sum()
    assert stored == (hashlib.sha256(sample_file.read_bytes()).hexdigest(), __version__, 1)
    assert result["unmeasured_share"] == pytest.approx(np.isnan(depth).mean())
    assert result["simulated"]


def test_depth_writes_maps_and_tables(cli, tmp_path, sample_file):
    outs = "--out", tmp_path / "d.csv", "--out", tmp_path / "d.png", "--table", tmp_path / "t.xlsx"
    said = cli("thz", "depth", sample_file, *outs, "--max-depth-mm", 0.5).out
    assert all(words in said for words in ("2 dents", "unmeasured", "Only the surface", "beyond", "Simulated"))
    header, *rows = csv_rows(tmp_path / "d.csv")
    assert (header[35], rows[44][0], float(rows[44][35]), rows[62][83]) == (
        "17",
        "22",
        pytest.approx(0.72, abs=0.015),
        "",
    )
    header, *dents = openpyxl.load_workbook(tmp_path / "t.xlsx")["Table"].values
    assert [dent[header.index("verdict")] for dent in dents] == ["beyond", "within"]
    yellow = np.abs(imread(tmp_path / "d.png")[..., :3] - (0.99, 0.91, 0.14)).max(axis=2) < 0.08
    assert yellow[:, :600].sum() > 300


def test_image_point_and_features(cli, tmp_path, sample_file):
    made = cli(
        "thz",
        "image",
        sample_file,
        "--kind",
        "absorbance",
        "--frequency-thz",
        1.2,
        "--out",
        tmp_path / "a.h5",
        "--json",
    )
    assert (made.json["title"], made.json["settings"]["reference"]) == ("Absorbance at 1.211 THz", "undamaged surface")
    result = cli("thz", "point", sample_file, "--at", 41, 31, "--five", "--table", tmp_path / "p.csv", "--json").json
    hole, bottom, *_ = result["points"]
    assert (hole["depth_mm"], bottom["depth_mm"]) == (None, pytest.approx(0.72, abs=0.015))
    assert "hole" in hole["unmeasured_because"]
    assert result["against_depth"]["peak_time_ps"]["r_squared"] > 0.97
    assert len(csv_rows(tmp_path / "p.csv")) == 7
    fits = cli("thz", "features", sample_file, "--out", tmp_path / "f.csv", "--quadratic", "--json").json[
        "against_depth"
    ]
    assert (len(fits), len(fits["peak_value"]["coefficients"]), len(csv_rows(tmp_path / "f.csv"))) == (6, 3, 8001)


def test_questions_name_the_option_and_profiles_answer_them(cli, tmp_path):
    path = files.npz(tmp_path / "a.npz", cube=files.CUBE, t=files.TIME)
    asked = cli("thz", "info", path, "--json")
    assert (asked.status, asked.out, "--axes yxt | xyt" in asked.err) == (1, "", True)
    assert "--pitch-mm" in cli("thz", "info", path, "--axes", "yxt").err
    cli("thz", "info", path, "--axes", "yxt", "--pitch-mm", 2, "--incidence-deg", 30, "--save-profile", "rig")
    assert cli("thz", "export", path, "--profile", "rig", "--out", tmp_path / "a.thz").status == 0
    info = cli("thz", "info", tmp_path / "a.thz", "--json").json
    assert (info["x_range_mm"], info["incidence_deg"]) == ([0, 10], 30)
    assert list(cli("thz", "profiles", "--json").json) == ["rig"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--mode", "transmission"], "transmission"),
        (["--out", "d.txt"], "must end in"),
        (["--incidence-deg", "95"], "between 0 and 75"),
        (["--max-depth-mm", "-1"], "above zero"),
        (["--profile", "nobody"], "no instrument profile"),
        (["--no-such-option"], "no-such-option"),
    ],
)
def test_refusals_exit_non_zero_without_a_traceback(cli, sample_file, options, cause):
    refused = cli("thz", "depth", sample_file, "--json", *options)
    assert (refused.status != 0, refused.out, cause in refused.err, "Traceback" in refused.err) == (
        True,
        "",
        True,
        False,
    )


def test_results_never_replace_a_scan(cli, tmp_path, sample_file):
    scan = files.LAYOUTS["HDF5 cube"](tmp_path / "scan.h5")
    before = scan.read_bytes()
    assert "would change the source" in cli("thz", "depth", scan, "--out", scan).err
    assert "not an earlier export" in cli("thz", "depth", sample_file, "--out", scan).err
    assert scan.read_bytes() == before


def test_doctor(cli, home):
    report = cli("doctor", "--json").json
    assert (report["libraries"]["numpy"], report["log"]) == (np.__version__, str(home / "log/inspector.log"))
    assert report["view_3d"] == "available"


@pytest.mark.parametrize("arguments", [["--help"], ["thz", "info", "{}"]])
def test_light_commands_load_no_heavy_library(sample_file, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "inspector", *(part.format(sample_file) for part in arguments)]
    imported = {
        line.rsplit("|", 1)[-1].strip()
        for line in subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    }
    assert "cyclopts" in imported
    assert not imported & {"PySide6", "vtkmodules", "torch", "matplotlib", "scipy.signal"}
