"""A small lab's own model, with the default choices, on simulated plates that it never saw."""

import time
from collections import Counter

import pytest

from inspector.lamb.baselines import prepare
from inspector.lamb.comparison import compare
from inspector.lamb.lab.collection import collect
from inspector.lamb.lab.labels import BASELINE, Label
from inspector.lamb.lab.training import train_lab_model
from inspector.lamb.learning_settings import Choices
from inspector.lamb.paper_plates import CLASSES, PaperPlate, paper_plates


def outcome(model, plate, state):
    kind = model.classify(compare(plate.measure(state), prepare(plate.baselines))[0])
    if kind.name is None:
        return "unfamiliar" if kind.probabilities is None else "unsure"
    return "right" if kind.name == state else "wrong"


@pytest.mark.parametrize("has_baselines", [True, False])
def test_four_plates(has_baselines):
    labelled = [
        (Label(one.source, state, str(plate.seed)), one)
        for plate in paper_plates(range(4))
        for state, one in [(state, plate.measure(state)) for state in CLASSES]
        + [(BASELINE, one) for one in plate.baselines if has_baselines]
    ]
    start = time.process_time()
    training = train_lab_model(collect(labelled), Choices())
    print(f"\n{training.model.card.trained_on}, in {time.process_time() - start:.0f} s. {training.summary}")
    for title, anywhere, states in (("as taught", False, CLASSES), ("defects elsewhere", True, CLASSES[1:])):
        plates = [PaperPlate(seed, anywhere) for seed in range(100, 120)]
        print(f"  {title}: {dict(Counter(outcome(training.model, one, state) for one in plates for state in states))}")
