"""On public and independently simulated files."""

import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.stats import spearmanr

from inspector.lamb.baselines import prepare
from inspector.lamb.inspection import Structure
from inspector.lamb.readers import open_many


@pytest.fixture(scope="module")
def plate(reference):
    folder = reference / "lamb" / "plate"
    return folder, json.loads((folder / "truth.json").read_bytes())


def test_every_verdict_place_and_kind_on_the_plate(plate, cli):
    folder, truth = plate
    known = "--baseline", folder / "baselines", "--sensors", folder / "sensors.csv"
    results = cli("lamb", "verdict", *(folder / name for name in truth), *known, "--json").json
    kinds = []
    for result, true in zip(results, truth.values(), strict=True):
        assert result["verdict"] == ("damaged" if "defect" in true else "intact")
        assert (
            result["faulty_sensors"] == [true["dead_sensor"]] if "dead_sensor" in true else not result["faulty_sensors"]
        )
        if defect := true.get("defect"):
            assert np.hypot(*np.subtract(result["location_mm"], (defect["x_mm"], defect["y_mm"]))) < 5
            kinds.append(result["kind"] and result["kind"] == defect["kind"])
    assert kinds.count(True) >= 6
    assert False not in kinds


def test_against_one_baseline_no_defect_is_intact_and_no_health_damaged(plate):
    folder, truth = plate
    for baseline, measurement in product(open_many([folder / "baselines"]), open_many(folder / name for name in truth)):
        wrong = "intact" if "defect" in truth[measurement.name] else "damaged"
        for celsius in (measurement.celsius, None):
            assert Structure(prepare([baseline])).judge(replace(measurement, celsius=celsius)).verdict.answer != wrong


@pytest.mark.parametrize("has_thermometer", [True, False])
def test_the_real_delamination(reference, has_thermometer):
    files = {one.source.stem: one for one in open_many((reference / "lamb/real/kaist").glob("*.h5"))}
    if not has_thermometer:
        files = {name: replace(one, celsius=None) for name, one in files.items()}

    def answer(name, *healthy):
        return Structure(prepare([files[one] for one in healthy])).judge(files[name]).verdict.answer

    assert answer("intact_50C", "intact_20C") == answer("damaged_50C", "intact_20C") == "inconclusive"
    for celsius in ("20C", "50C"):
        for healthy in ([f"intact_{celsius}"], ["intact_20C", "intact_50C"]):
            assert answer(f"damaged_{celsius}", *healthy) in ("damaged", "inconclusive")[: 2 - has_thermometer]
            assert answer(f"intact_{celsius}", *healthy) == "intact"


def test_the_real_delamination_has_no_kind(reference, cli):
    folder = reference / "lamb/real/kaist"
    known = "--baseline", folder / "intact_20C.h5", "--sensors", folder / "sensors.csv"
    (result,) = cli("lamb", "verdict", folder / "damaged_20C.h5", *known, "--json").json
    assert [result[key] for key in ("verdict", "kind", "location_mm")] == ["damaged", None, None]


@pytest.mark.parametrize("joint", ["T2", "T3"])
def test_the_default_index_ranks_real_cracks(reference, cli, joint):
    folder = reference / "lamb/real/phm2019"
    labels = [line.split(",") for line in (folder / "labels.csv").read_text().split()[1:]]
    lengths_mm = {cycle: float(length) for specimen, cycle, _, length, _ in labels if specimen == joint}
    rows = cli("lamb", "history", folder / joint, "--json").json["rows"]
    assert spearmanr([row["correlation"] for row in rows], [lengths_mm[row["measurement"]] for row in rows])[0] >= 0.97
