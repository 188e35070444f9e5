import numpy as np
import pytest
from scipy.linalg import sqrtm

from inspector.learning.classification import (
    calibration_error,
    confusion,
    fit_temperature,
    frechet_distance,
    probabilities_of,
    score_classes,
)
from inspector.learning.splits import folds_sharing_classes, set_aside


def test_scores_by_hand():
    truth, probabilities = np.array([0, 0, 0, 1]), np.array([[0.95, 0.05], [0.95, 0.05], [0.35, 0.65], [0, 1]])
    assert confusion(truth, probabilities.argmax(axis=1), 2).tolist() == [[2, 1], [0, 1]]
    scores = score_classes(truth, probabilities)
    assert (scores.accuracy, scores.recall, scores.calibration_error) == pytest.approx((3 / 4, 5 / 6, 0.75 / 4))


def test_temperature_undoes_overconfidence_but_makes_no_certainty_of_a_few():
    random = np.random.default_rng(0)
    logits = 2 * random.normal(size=(4000, 3))
    truth = (logits + random.gumbel(size=logits.shape)).argmax(axis=1)
    temperature = fit_temperature(truth, 3 * logits)
    assert temperature == pytest.approx(3, rel=0.1)
    assert calibration_error(truth, probabilities_of(3 * logits)) > 0.1
    assert calibration_error(truth, probabilities_of(3 * logits, temperature)) < 0.03
    few = 9 * np.eye(2)[[0, 1, 0, 1]]
    assert probabilities_of(few, fit_temperature(few.argmax(axis=1), few)).max() == pytest.approx(5 / 6, abs=0.01)


def test_frechet_distance_is_the_textbook_one():
    random = np.random.default_rng(1)
    first, second = (random.normal(shift, size=(60, 4)) @ random.normal(size=(4, 4)) for shift in (0, 1))
    one, other = np.cov(first.T), np.cov(second.T)
    expected = np.sum((first.mean(0) - second.mean(0)) ** 2) + np.trace(one + other - 2 * sqrtm(one @ other).real)
    assert frechet_distance(first, second) == pytest.approx(expected)
    assert frechet_distance(first[:3], first[:3]) == pytest.approx(0, abs=1e-9)


def test_splits_keep_every_class_on_both_sides():
    groups, classes = np.repeat(np.arange(9), 4), np.repeat(np.arange(3), 12)
    fold_of = folds_sharing_classes(groups, classes, 3, 0)
    assert confusion(classes, fold_of, 3).tolist() == [[4] * 3] * 3
    learned, judged = set_aside(np.array([0] * 14 + [1] * 2), 1 / 7, 0)
    assert (sorted([*learned, *judged]), (judged >= 14).tolist()) == (list(range(16)), [False, False, True])
