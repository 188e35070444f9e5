import numpy as np
import pytest

from inspector.lamb import paper_plates, study
from inspector.lamb.learning_settings import STUDY_SETTINGS, Effort, StudySetting
from inspector.lamb.paper_plates import PaperPlate
from inspector.lamb.published import load_published, train_published
from inspector.lamb.study_data import Material, draw
from inspector.learning.bundle import save_bundle
from tests.lamb.labelled import SHORT

TINY = StudySetting(Effort("compact", 1, 1), seeds=2, scarce=4, tested=12)


@pytest.fixture(autouse=True)
def _short_records(monkeypatch):
    monkeypatch.setattr(paper_plates, "Instrument", lambda: SHORT)


@pytest.mark.parametrize(("split", "shared"), [("signal", 3), ("plate", 0)])
def test_only_the_published_split_tests_on_plates_that_it_learned(monkeypatch, split, shared):
    monkeypatch.setattr(Material, "pictures", lambda _, plate, *__: np.full((12, 1, 1), plate.seed))
    learned, tested = draw(Material(), split, 0, (40, 20, 20), 24)
    assert (np.bincount(learned.classes).tolist(), np.bincount(tested.classes).tolist()) == ([40, 20, 20], [24] * 3)
    assert len(np.intersect1d(learned.pictures, tested.pictures)) == shared


def test_the_control_on_baselines_holds_no_defect():
    plate = PaperPlate(1, anywhere=True)
    assert np.array_equal(Material(healthy=True).pictures(plate, "crack", 0), Material().pictures(plate, "intact", 0))
    ((crack,), (centred,)) = plate.defects("crack"), PaperPlate(1).defects("crack")
    assert (crack.size_mm, crack.depth_share) == (centred.size_mm, centred.depth_share) == (30, 1 / 4.8)
    assert (crack.x_mm, crack.y_mm) != (centred.x_mm, centred.y_mm) == (150, 150)


def test_the_study_command(cli, monkeypatch, tmp_path):
    assert {one.title for one in study.COMBINATIONS["signal"]} >= {
        *(f"{name} + DenseNet" for name in ("No augmentation", "VAE", "DCGAN", "DDPM", "Attention DDPM")),
        "DDPM + ResNet",
    }
    few = {"signal": (study.Combination("vae", "resnet", 0.5),), "plate": (study.Combination(),)}
    monkeypatch.setattr(study, "COMBINATIONS", few)
    monkeypatch.setitem(STUDY_SETTINGS, "budget", TINY)
    by_signal, by_plate = cli("lamb", "study", "--out", tmp_path / "study.csv", "--json").json["rows"]
    assert (by_signal["model"], by_signal["signals"], by_signal["measurement_accuracy"]) == (
        "VAE + ResNet",
        "2:4:4",
        None,
    )
    assert by_signal["frechet"] > by_plate["frechet"] > 0
    assert by_plate["frechet_sd"] > 0
    assert "Simulated" in (tmp_path / "study.csv").read_text("utf-8")


def test_the_published_pipeline_survives_saving(tmp_path):
    pipeline, measurement = train_published(TINY), PaperPlate(0).measure("hole")
    save_bundle(tmp_path / "published", pipeline.card, pipeline.network)
    loaded = load_published(str(tmp_path / "published"))
    assert loaded.probabilities(measurement) == pytest.approx(pipeline.probabilities(measurement))
    assert loaded.predict(measurement) == ("intact", "hole", "crack")[pipeline.probabilities(measurement).argmax()]
