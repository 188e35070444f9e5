import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from inspector.core.errors import InspectorError
from inspector.lamb.baselines import prepare
from inspector.lamb.classifier.evidence import evidence_of
from inspector.lamb.classifier.lessons import FAMILIES, FIRST_SEED
from inspector.lamb.classifier.model import load_classifier
from inspector.lamb.classifier.training import examples_of, train_classifier
from inspector.lamb.classify import with_kind
from inspector.lamb.inspection import Structure
from inspector.lamb.locating import locator
from inspector.lamb.paper_plates import PaperPlate
from inspector.lamb.simulate import Hole, Instrument, simulate
from inspector.learning.cards import find_model
from inspector.learning.recipe import Recipe


@pytest.fixture(autouse=True)
def no_echoes(monkeypatch):
    """Two strong modes cannot be learned, and finding that out takes seconds."""
    monkeypatch.setattr(locator, "likely_speeds", lambda *_: [])


@pytest.mark.parametrize("seed", [1, 2])
def test_the_papers_defects_are_named_on_new_plates(seed):
    plate = PaperPlate(seed)
    structure = Structure(prepare(plate.baselines))
    for state in ("hole", "crack"):
        found = with_kind(structure.inspect(plate.measure(state)))
        assert (found.summary()["kind"], found.kind.pictures.shape) == (state, (12, 64, 64))
        assert sum(found.summary()["kind_probabilities"].values()) == pytest.approx(1)


def test_amplitude_alone_is_no_evidence():
    plate = PaperPlate(1)
    found = Structure(prepare(plate.baselines)).judge(plate.measure("hole"))
    compensated = found.look.compensated
    fainter = replace(found.look, compensated=replace(compensated, residual=compensated.residual / 3))
    for name in ("envelopes", "paths", "plate"):
        before, after = (getattr(evidence_of(look, found.field, None), name) for look in (found.look, fainter))
        np.testing.assert_allclose(before, after, atol=0.02)


def test_outside_its_range_it_does_not_answer():
    def measure(celsius, *defects):
        return simulate(PaperPlate(1).plate, Instrument(cycles=8), defects, celsius, celsius)

    found = with_kind(
        Structure(prepare([measure(at) for at in (20, 22, 24, 26)])).inspect(measure(23, Hole(150, 140, 8)))
    )
    assert (found.verdict.answer, found.kind.name, found.kind.probabilities) == ("damaged", None, None)
    assert "cycles" in found.kind.reason


def test_training_learns_and_saves_a_model_that_loads(tmp_path):
    family, (make, _) = next(iter(FAMILIES.items()))
    examples = examples_of(make(FIRST_SEED), family, 0)
    copies = [replace(one, plate=plate) for plate in range(10) for one in examples]
    card = train_classifier(copies, tmp_path / "mine", Recipe(25, 25, 32, 5e-3))
    model = load_classifier(tmp_path / "mine")
    assert np.mean([model.votes(one.evidence).mean(axis=0).argmax() == one.truth for one in examples]) > 0.9
    assert (card.simulated, len(card.scores)) == (True, 1)


def test_a_card_with_no_calibration_is_refused(tmp_path):
    folder = shutil.copytree(find_model("lamb-kind"), tmp_path / "copy")
    card = json.loads((folder / "card.json").read_bytes())
    (folder / "card.json").write_text(json.dumps(card | {"settings": {}}))
    with pytest.raises(InspectorError, match="damaged"):
        load_classifier(folder)


def test_without_torch_the_verdict_stands(monkeypatch):
    def fail(*_):
        raise ImportError("DLL load failed")

    monkeypatch.setattr("inspector.lamb.classify._loaded", fail)
    plate = PaperPlate(1)
    summary = with_kind(Structure(prepare(plate.baselines)).inspect(plate.measure("hole"))).summary()
    assert (summary["verdict"], summary["kind"]) == ("damaged", None)
    assert "DLL load failed" in summary["kind_reason"]
