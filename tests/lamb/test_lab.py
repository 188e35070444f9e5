import json
from dataclasses import replace

import numpy as np
import pytest

from inspector.core.errors import InspectorError
from inspector.lamb.baselines import prepare
from inspector.lamb.comparison import compare, look_at
from inspector.lamb.lab.collection import collect
from inspector.lamb.lab.folds import plan_folds
from inspector.lamb.lab.labels import Label, read_labels, write_labels
from inspector.lamb.lab.model import load_lab_model
from inspector.lamb.lab.training import train_lab_model
from inspector.lamb.learning_settings import Choices, Effort
from inspector.lamb.networks.fitting import Lesson
from inspector.lamb.settings import Focus
from inspector.lamb.simulate import Hole
from inspector.learning.bundle import save_bundle
from tests.lamb.labelled import SHORT, compared, labelled, measured, write_lab


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INSPECTOR_HOME", str(folder))
        training = train_lab_model(collect(labelled()), Choices(effort=Effort(classifier_steps=40)))
    save_bundle(folder / "ours", training.model.card, training.model.network)
    return training, folder / "ours"


def test_it_names_the_defects_of_a_new_plate(trained):
    training, folder = trained
    assert training.confusion.rows == [["intact", 6, 0, 0], ["hole", 0, 3, 0], ["crack", 0, 0, 3]]
    assert training.summary.startswith("Simulated data. 12 of 12 measurements are right, scored on held-out specimens")
    model = load_lab_model(str(folder))
    for state in ("intact", "hole", "crack"):
        kind = model.classify(compared(7, state))
        assert kind.name == state
        assert kind.probabilities.max() < 0.99
        assert kind.votes.sum(axis=1) == pytest.approx(np.ones(12))
    unsure = replace(model, about=model.about.model_copy(update={"temperature": 100})).classify(compared(7, "hole"))
    assert (unsure.name, unsure.reason[:20]) == (None, "No class reaches 75%")


@pytest.mark.parametrize(
    ("look", "reason"),
    [
        (lambda: compared(7, "hole", replace(SHORT, sample_rate_hz=4e6)), "sample rate is 4 MS/s"),
        (lambda: replace(one := compared(7, "hole"), record=replace(one.record, frequency_hz=19e4)), "is 190 kHz"),
        (lambda: compared(7, "hole", replace(SHORT, record_s=100e-6)), "gate is shorter"),
        (lambda: compared(7, "hole", SHORT, (Hole(110, 90, 25),)), "unlike"),
        (lambda: compare(measured(7, "hole", 9), prepare([measured(7, "baseline")]))[0], "heat can"),
        (lambda: look_at(measured(7, "hole"), Focus())[0], "no baselines"),
    ],
)
def test_it_abstains_outside_what_it_learned(trained, look, reason):
    kind = trained[0].model.classify(look())
    assert (kind.name, kind.probabilities) == (None, None)
    assert reason in kind.reason
    assert np.isnan(kind.votes).all()


@pytest.mark.parametrize(("key", "value"), [("signals", [1]), ("temperature", 0), ("classes", ["a", "b", "c", "d"])])
def test_a_damaged_card_is_refused(trained, tmp_path, key, value):
    card = json.loads((trained[1] / "card.json").read_bytes())
    card["settings"][key] = value
    (tmp_path / "card.json").write_text(json.dumps(card))
    with pytest.raises(InspectorError, match="is damaged: its card's"):
        load_lab_model(str(tmp_path))


def test_generators_never_see_the_held_out_specimen(monkeypatch):
    collection, seen, generator = collect(labelled()), [], Lesson.generator
    monkeypatch.setattr(Lesson, "generator", lambda lesson, *rest: seen.append(lesson) or generator(lesson, *rest))
    monkeypatch.setattr(Lesson, "_train", lambda _, task, *__: task.build(0))
    train_lab_model(collection, Choices("vae", effort=Effort("compact", 1, 1)))
    by_picture = dict(zip(map(bytes, collection.pictures), collection.specimens[collection.owners], strict=True))
    learned = [frozenset(by_picture[bytes(picture)] for picture in lesson.real.pictures) for lesson in seen]
    assert (list(map(len, learned)), len(set(learned))) == ([2, 2, 2, 3], 4)


def test_one_specimen_for_each_class_is_flagged():
    rows = labelled([0], ("intact",) * 3) + labelled([1], ("hole",) * 3)
    assert plan_folds(collect(rows)).caution.startswith("There is one specimen per class, so the score cannot tell")
    assert "only one specimen of hole" in plan_folds(collect(rows + labelled([2], ("intact",)))).caution
    assert not plan_folds(collect(rows + labelled([2], ("intact", "hole")))).caution


def with_another(*how):
    measurement = measured(0, "hole", *how)
    return [*labelled(), (Label(measurement.source, "hole", "plate 0"), measurement)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (lambda: labelled(states=("hole",)), "two or more classes"),
        (lambda: labelled([0, 1], ("intact", "intact", "hole")), "hole has too few examples: 2 measurements"),
        (lambda: with_another(1, replace(SHORT, sample_rate_hz=4e6)), "sample rates are mixed"),
        (lambda: labelled() + labelled([0], ("hole",)), "holds the same signals as"),
        (lambda: labelled() + labelled([3], ("hole",)), "plate 3 has no baseline"),
        (lambda: with_another(9), "heat can"),
        (lambda: labelled(states=("baseline",)), "nothing to learn from"),
    ],
)
def test_refusals_come_before_training(cli, tmp_path, home, rows, message):
    outcome = cli("lamb", "train", write_lab(tmp_path, rows()), "--name", "ours")
    assert outcome.status == 1
    assert message in outcome.err
    assert not (home / "cache" / "training").exists()


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_labels_stay_text(tmp_path, suffix):
    labels = [Label(tmp_path / "a, b" / "é.h5", "=crack", "007"), Label(tmp_path.parent / "x.h5", "裂纹", "-1")]
    write_labels(labels, tmp_path / f"labels{suffix}")
    assert read_labels(tmp_path / f"labels{suffix}") == labels


def test_a_table_as_a_spreadsheet_saves_it(tmp_path):
    text = "Trials 2024;;;\r\nPlate no.;Damage size;Damage type;File name\r\nP1;5,5;Löcher;runs\\a.h5\r\n;;;\r\n"
    (path := tmp_path / "labels.csv").write_bytes(text.encode("utf-16"))
    assert read_labels(path) == [Label(tmp_path / "runs" / "a.h5", "Löcher", "P1")]
    path.write_text("file,class\na.h5,hole\n")
    with pytest.raises(InspectorError, match="file, class and specimen"):
        read_labels(path)


def test_the_commands(cli, tmp_path):
    rows = labelled([0], ("intact",) * 4) + labelled([1], ("hole",) * 3)
    rows[-1] = replace(rows[-1][0], kind="HOLE "), rows[-1][1]
    table, quick = write_lab(tmp_path, rows), ("--generator-steps", 1, "--classifier-steps", 1, "--json")
    result = cli("lamb", "train", table, "--name", "ours", "--classifier", "resnet", *quick).json
    assert [list(row.values()) for row in result["balance"]] == [["intact", 1, 4, 48, 0], ["hole", 1, 3, 36, 12]]
    assert "cannot tell defect from specimen" in result["caution"]
    assert cli("lamb", "models", "--json").json["ours"]["settings"]["variant"] == "raw"

    augment, first, again = ("lamb", "augment", table, *quick), tmp_path / "first.csv", tmp_path / "again.csv"
    assert cli(*augment, "--generator", "vae", "--keep", tmp_path / "kept", "--out", first).json["generated"] == 20
    assert cli(*augment, "--reuse", tmp_path / "kept", "--out", again, "--plot", tmp_path / "shown.png").json
    assert first.read_text("utf-8").count("generated hole") == 12
    assert first.read_bytes() == again.read_bytes()
    assert "would change the source" in cli(*augment, "--out", table).err
    with pytest.raises(InspectorError, match="is a vae for lamb-generator"):
        load_lab_model(str(tmp_path / "kept"))
