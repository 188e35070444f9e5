import csv
import hashlib
from dataclasses import replace

import pytest
from PIL import Image

from inspector.lamb.sensor_table import write_layout
from inspector.lamb.writer import save_measurement
from tests.lamb.sheets import HOLE, SHEET, hiss, spoiled


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plate")
    files = {f"healthy/b{number}": one for number, one in enumerate(SHEET.baselines())}
    files |= {
        "intact": SHEET.measure(34.5),
        "=hole": SHEET.measure(41, [HOLE]),
        "dead": spoiled(SHEET.measure(24), [3], hiss),
    }
    for name, measurement in files.items():
        save_measurement(replace(measurement, layout=None), folder / f"{name}.h5")
    write_layout(SHEET.layout, folder / "sensors.csv")
    return folder


def known(folder):
    return "--baseline", folder / "healthy", "--sensors", folder / "sensors.csv"


def test_the_verdict_keeps_its_contract(cli, folder, tmp_path):
    files = [folder / f"{name}.h5" for name in ("intact", "=hole", "dead")]
    intact, hole, dead = cli("lamb", "verdict", *files, *known(folder), "--table", tmp_path / "t.csv", "--json").json
    keys = "verdict", "kind", "location_mm", "faulty_sensors"
    assert [intact[key] for key in keys] == ["intact", None, None, []]
    assert [hole[key] for key in keys] == ["damaged", "hole", pytest.approx([HOLE.x_mm, HOLE.y_mm], abs=4), []]
    assert [dead[key] for key in keys] == ["inconclusive", None, None, [3]]
    assert (hole["source_sha256"], hole["simulated"]) == (hashlib.sha256(files[1].read_bytes()).hexdigest(), True)
    rows = list(csv.reader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines()))
    assert rows[-2][:3] == ["'=hole.h5", "damaged", "hole"]


def test_the_image_is_written_but_never_over_a_source(cli, folder, tmp_path):
    command = "lamb", "verdict", folder / "=hole.h5", *known(folder), "--imaging", "das", "--model", "none"
    assert "=hole.h5: damaged" in cli(*command, "--image", tmp_path / "i.png").out
    assert len(Image.open(tmp_path / "i.png").getcolors(10**6)) > 200
    assert "would change the source" in cli(*command, "--image", folder / "sensors.csv").err


def test_temperatures_can_be_typed(cli, folder):
    command = "lamb", "verdict", folder / "intact.h5", "--baseline", folder / "healthy" / "b3.h5", "--json"
    assert cli(*command).json[0]["verdict"] == "intact"
    assert "outside" in cli(*command, "--celsius", 60).json[0]["reasons"][0]
    assert cli(*command, "--celsius", 60, "--baseline-celsius", 61).json[0]["verdict"] == "intact"
    assert "2 temperatures" in cli(*command, "--baseline-celsius", 1, "--baseline-celsius", 2).err


def test_paths_and_history(cli, folder):
    rows = cli("lamb", "paths", folder / "dead.h5", *known(folder), "--json").json["rows"]
    assert {row["correlation"] is None for row in rows if 3 in (row["actuator"], row["sensor"])} == {True}
    assert list(cli("lamb", "paths", folder / "dead.h5", "--json").json["rows"][0])[2:] == ["peak", "arrival_us"]
    gated = cli("lamb", "paths", folder / "=hole.h5", *known(folder), "--path", 1, 5, "--gate-us", 200, 400, "--json")
    assert 200 <= gated.json["rows"][0]["time_us"] < gated.json["rows"][-1]["time_us"] < 420
    assert "no path from actuator 5" in cli("lamb", "paths", folder / "dead.h5", "--path", 5, 1).err
    rows = cli("lamb", "history", folder / "intact.h5", folder / "=hole.h5", *known(folder), "--json").json["rows"]
    assert rows[1]["energy_percent"] > 20 * rows[0]["energy_percent"]
