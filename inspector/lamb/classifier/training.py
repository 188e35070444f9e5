"""Builds the shipped classifier from nothing but the simulators."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from inspector import __version__
from inspector.core.progress import Progress, portion, silent
from inspector.lamb.baselines import prepare
from inspector.lamb.classifier.evidence import PLATE_NUMBERS, Evidence, evidence_of
from inspector.lamb.classifier.lessons import FAMILIES, FIRST_SEED, Specimen
from inspector.lamb.classifier.model import ScatterClassifier
from inspector.lamb.classifier.network import ARCHITECTURE, CLASSES, ScatterSet
from inspector.lamb.comparison import Comparison
from inspector.lamb.inspection import Structure
from inspector.lamb.kind import SURE
from inspector.lamb.learning_settings import KIND_TASK
from inspector.lamb.locating.scatter import Scatterer
from inspector.lamb.measurement import Measurement
from inspector.learning.bundle import save_bundle
from inspector.learning.cards import Card
from inspector.learning.classification import calibration_error, fit_temperature, probabilities_of
from inspector.learning.loop import Task, train
from inspector.learning.recipe import Recipe
from inspector.learning.splits import folds_by_group

RECIPE = Recipe(epochs=36, patience=36, batch_size=64, learning_rate=4e-3)
_MOST_ROWS = 15
"""Of a measurement's paths, while training."""
_VALID_RANGE = {"paths": (6.0, 500.0), "frequency_khz": (25.0, 250.0), "span_mm": (120.0, 550.0), "cycles": (4.5, 5.5)}


@dataclass(frozen=True)
class Example:
    family: str
    plate: int
    kind: str
    evidence: Evidence

    @property
    def truth(self) -> int:
        return CLASSES.index(self.kind if self.kind in CLASSES else "other")


def examples_of(specimen: Specimen, family: str, plate: int) -> list[Example]:
    """Those that are judged damaged. One with a fitted scatterer also serves without it."""
    structure, generator, examples = Structure(prepare(specimen.baselines)), np.random.default_rng([plate, 13]), []
    for kind, measurement in specimen.damaged:
        for copy in range(1 + specimen.noisy_copies):
            found = structure.judge(_noisier(measurement, generator) if copy else measurement)
            look, field = found.look, found.field
            if found.verdict.answer != "damaged" or not (field and found.layout and isinstance(look, Comparison)):
                continue
            if not copy:
                examples.append(Example(family, plate, kind, evidence_of(look, field, None)))
            if specimen.learns_echoes:
                look = _less_orderly(look, generator) if copy else look
                located = structure.locator(look.reference, found.layout).locate(look, "echo")
                if isinstance(located, Scatterer):
                    examples.append(Example(family, plate, kind, evidence_of(look, field, located)))
    return examples


def _less_orderly(comparison: Comparison, generator: np.random.Generator) -> Comparison:
    """On long paths and real plates, the model has each path's gain and phase a little wrong."""
    compensated = comparison.compensated
    errors = generator.normal(0, generator.uniform(0, 0.35), (len(comparison.pairs), 2)).view(complex)
    return replace(comparison, compensated=replace(compensated, residual=compensated.residual * (1 + errors)))


def _noisier(measurement: Measurement, generator: np.random.Generator) -> Measurement:
    """Small plates, which are cheap to solve, hear a flaw far better than large ones do."""
    (record,) = measurement.records
    spread = np.abs(record.signals).max() * np.exp(generator.uniform(np.log(2e-3), np.log(2e-2)))
    noise = generator.normal(0, spread, record.signals.shape)
    return replace(measurement, records=(replace(record, signals=record.signals + noise),))


def build_classifier(folder: Path, progress: Progress = silent) -> Card:
    plates = [
        (family, make, FIRST_SEED + 1000 * number + plate)
        for number, (family, (make, count)) in enumerate(FAMILIES.items())
        for plate in range(count)
    ]
    examples = []
    for done, (family, make, seed) in enumerate(plates):
        progress(0.9 * done / len(plates), f"Simulating {family}")
        examples += examples_of(make(seed), family, seed)
    return train_classifier(examples, folder, RECIPE, portion(progress, 0.9, 1))


def train_classifier(examples: Sequence[Example], folder: Path, recipe: Recipe, progress: Progress = silent) -> Card:
    """A tenth of the plates choose the epoch and set the calibration; another tenth are only scored."""
    folds, truth = (
        folds_by_group(np.array([one.plate for one in examples]), 10, recipe.seed),
        np.array([one.truth for one in examples]),
    )
    is_fitted = np.array([one.evidence.is_fitted for one in examples])
    learned = np.flatnonzero(folds > 1)
    # Fitted examples are few and costly, and are the ones that carry over to other solvers.
    learned = np.concatenate([learned, learned[is_fitted[learned]]])
    task = Task(
        lambda _member: ScatterSet(),
        (*_padded(examples), truth),
        _shaken_loss,
        _loss,
        _shakes,
        is_stacked=False,
        cools=True,
    )
    network = train(task, [(learned, np.flatnonzero(folds == 0))], recipe, progress).networks[0]
    assert isinstance(network, ScatterSet)
    card = Card(
        task=KIND_TASK,
        architecture=ARCHITECTURE,
        inputs=("scatterer fits", "residual envelopes"),
        scaling={},
        trained_on=(
            f"simulation only: {len({one.plate for one in examples})} plates, by rays and by finite differences, with "
            "holes, cracks, delaminations, added masses and pairs of defects"
        ),
        simulated=True,
        valid_range=_VALID_RANGE,
        scored_by="whole simulated plates that it never saw, where a guess is right half the time",
        scores={},
        settings={"classes": CLASSES, "temperature": 1.0},
        recipe=asdict(recipe),
        seed=recipe.seed,
        command="inspector lamb rebuild --out FOLDER",
        app_version=__version__,
    )
    raw = ScatterClassifier(card, network)
    logits = np.array(
        [
            raw.votes(one.evidence).mean(axis=0) if fold <= 1 else np.zeros(len(CLASSES))
            for one, fold in zip(examples, folds, strict=True)
        ]
    )
    temperature = fit_temperature(truth[folds == 0], logits[folds == 0])
    probabilities, scores = probabilities_of(logits, temperature), {}
    groups = np.array([f"{one.family}, from {'fits' if one.evidence.is_fitted else 'envelopes'}" for one in examples])
    for group in np.unique(groups[folds == 1]).tolist():
        rows = (folds == 1) & (groups == group)
        scores[group] = score_kinds(truth[rows], probabilities[rows])
    update = {"scores": scores, "settings": card.settings | {"temperature": temperature}}
    return save_bundle(folder, card.model_copy(update=update), network)


def score_kinds(truth: np.ndarray, probabilities: np.ndarray) -> dict[str, float | None]:
    """Shares of the holes and cracks named rightly and wrongly, and of the others named at all."""
    named = np.where(probabilities[:, :2].max(axis=1) >= SURE, probabilities.argmax(axis=1), -1)

    def share(happened: np.ndarray, among: np.ndarray) -> float | None:
        return round(float(happened[among].mean()), 3) if among.any() else None

    return {
        "right": share(named == truth, truth < 2),
        "wrong": share((named != truth) & (named >= 0), truth < 2),
        "others_named": share(named >= 0, truth == 2),
        "calibration_error": round(calibration_error(truth, probabilities), 3),
        "measurements": len(truth),
    }


def _padded(examples: Sequence[Example]) -> tuple[np.ndarray, ...]:
    generator, first = np.random.default_rng(0), examples[0].evidence
    envelopes, paths = (
        np.zeros((len(examples), _MOST_ROWS, *one.shape[1:]), np.float32) for one in (first.envelopes, first.paths)
    )
    present = np.zeros((len(examples), _MOST_ROWS), np.float32)
    for place, evidence in enumerate(one.evidence for one in examples):
        rows = generator.permutation(len(evidence.paths))[:_MOST_ROWS]
        envelopes[place, : len(rows)], paths[place, : len(rows)], present[place, : len(rows)] = (
            evidence.envelopes[rows],
            evidence.paths[rows],
            1,
        )
    return envelopes, paths, np.array([one.evidence.plate for one in examples]), present


def _shakes(generator: np.random.Generator, rows: int) -> tuple[np.ndarray, ...]:
    """Noise for the plate's numbers, and a chance for each path to be dropped."""
    return generator.normal(0, 0.12, (rows, PLATE_NUMBERS)).astype(np.float32), generator.random(
        (rows, _MOST_ROWS), np.float32
    )


def _loss(network: Callable[..., Tensor], *batch: Tensor) -> Tensor:
    return functional.cross_entropy(network(*batch[:4]), batch[4])


def _shaken_loss(network: Callable[..., Tensor], *batch: Tensor) -> Tensor:
    envelopes, paths, plate, present, truth, noise, chances = batch
    kept = (chances > 0.1) | (torch.arange(_MOST_ROWS, device=chances.device) == 0)
    return _loss(network, envelopes, paths, plate + noise * (plate != 0), present * kept, truth)
