"""Scores and calibration of a classifier. Classes are numbered from 0, and probabilities are (examples, classes)."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from inspector.core.arrays import Floats, Ints

_TEMPERATURES = (0.02, 1000)


@dataclass(frozen=True)
class ClassScores:
    accuracy: float
    recall: float
    """The mean over the classes that occur."""
    calibration_error: float
    examples: int


def score_classes(truth: Ints, probabilities: Floats) -> ClassScores:
    counts = confusion(truth, probabilities.argmax(axis=1), probabilities.shape[1])
    accuracy = float(np.trace(counts) / len(truth))
    return ClassScores(
        accuracy, float(np.nanmean(recalls(counts))), calibration_error(truth, probabilities), len(truth)
    )


def confusion(truth: Ints, predicted: Ints, classes: int) -> Ints:
    """Counts, with the true class down and the predicted one across."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


def recalls(counts: Ints) -> Floats:
    """Of each class in a confusion matrix; NaN for one that never occurs."""
    totals = counts.sum(axis=1)
    return np.diag(counts) / np.where(totals > 0, totals, np.nan)


def calibration_error(truth: Ints, probabilities: Floats, bins: int = 10) -> float:
    """The expected gap between confidence and accuracy, over equally wide bins of confidence."""
    confidence, is_right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    gaps = np.bincount(np.minimum(confidence * bins, bins - 1).astype(int), confidence - is_right)
    return float(np.abs(gaps).sum() / len(truth))


def fit_temperature(truth: Ints, logits: Floats) -> float:
    """The divisor of held-out logits that makes them likeliest.

    The targets follow the rule of succession, so that a few right answers do not become certainty.
    """
    examples, classes = logits.shape
    targets = (examples * np.eye(classes)[truth] + 1) / (examples + classes)

    def surprise(log_temperature: float) -> float:
        return float(-(targets * log_softmax(logits / np.exp(log_temperature), axis=1)).sum())

    return float(np.exp(minimize_scalar(surprise, bounds=np.log(_TEMPERATURES), method="bounded").x))


def probabilities_of(logits: Floats, temperature: float = 1) -> Floats:
    return softmax(logits / temperature, axis=-1)


def frechet_distance(real: Floats, generated: Floats) -> float:
    """Squared, as is customary, between Gaussians fitted to two sets of feature rows."""
    first, second = ((rows - rows.mean(axis=0)) / np.sqrt(len(rows) - 1) for rows in (real, generated))
    # The trace of the root of the covariances' product, with no root of a matrix that may be singular.
    shared = np.linalg.norm(np.linalg.qr(first).R @ np.linalg.qr(second).R.T, "nuc")
    apart = real.mean(axis=0) - generated.mean(axis=0)
    return float(apart @ apart + (first**2).sum() + (second**2).sum() - 2 * shared)
