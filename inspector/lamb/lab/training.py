"""Training a lab's classifier, and scoring it on what each fold's networks never saw."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial

import numpy as np

from inspector.core.arrays import Floats, Ints, Mask
from inspector.core.progress import Progress, portion, silent
from inspector.core.tables import Cell, Table
from inspector.lamb.lab.collection import Collection
from inspector.lamb.lab.familiarity import outlines_of, strangeness_limit
from inspector.lamb.lab.folds import Folds, plan_folds
from inspector.lamb.lab.model import LabAbout, LabModel, remember
from inspector.lamb.learning_settings import KIND_TASK, Choices
from inspector.lamb.networks.base import Classifier
from inspector.lamb.networks.bundles import new_card
from inspector.lamb.networks.fitting import Examples, Lesson, generate, votes_of
from inspector.learning.classification import confusion, fit_temperature, recalls
from inspector.learning.recipe import Epoch

StageWatcher = Callable[[str, Sequence[Epoch]], object]
"""Told which network is learning, and its history so far."""


def unwatched(_stage: str, _history: Sequence[Epoch]) -> None:
    """For callers who draw no curves."""


@dataclass(frozen=True, eq=False)
class Training:
    """Its tables count measurements by their likeliest class when they were held out."""

    model: LabModel
    summary: str
    confusion: Table
    by_specimen: Table


def lesson_of(collection: Collection, choices: Choices, pictures: Mask | slice = slice(None)) -> Lesson:
    examples = Examples(collection.pictures[pictures], collection.kinds[collection.owners][pictures])
    return Lesson(examples, choices.effort, choices.seed)


def train_lab_model(
    collection: Collection, choices: Choices, progress: Progress = silent, watch: StageWatcher = unwatched
) -> Training:
    """Each fold fits its own generator and classifier. The model that is kept learns from everything."""
    folds = plan_folds(collection, choices.seed)
    count, owners = int(folds.fold_of.max()) + 1, collection.owners
    evidence = np.empty((len(collection.kinds), len(collection.classes)))
    for fold in range(count):
        lesson = lesson_of(collection, choices, folds.fold_of[owners] != fold)
        step = portion(progress, fold / (count + 1), (fold + 1) / (count + 1))
        network = _fit(lesson, choices, f"fold {fold + 1} of {count}", step, watch)
        for held in np.flatnonzero(folds.fold_of == fold):
            evidence[held] = votes_of(network, collection.pictures[owners == held]).mean(axis=0)
    lesson = lesson_of(collection, choices)
    network = _fit(lesson, choices, "all data", portion(progress, count / (count + 1), 1), watch)
    return _reported(_finished(network, collection, choices, folds, evidence), collection, evidence.argmax(axis=1))


def _fit(lesson: Lesson, choices: Choices, stage: str, progress: Progress, watch: StageWatcher) -> Classifier:
    generated = None
    if choices.generator and len(lacking := lesson.lacking()):
        watcher = partial(watch, f"Generator, {stage}")
        generator = lesson.generator(choices.generator, portion(progress, 0, 0.6), watcher)
        generated = generate(generator, lacking, lesson.seed, portion(progress, 0.6, 0.7))
        progress = portion(progress, 0.7, 1)
    return lesson.classifier(choices.classifier, generated, progress, partial(watch, f"Classifier, {stage}"))


def _finished(
    network: Classifier, collection: Collection, choices: Choices, folds: Folds, evidence: Floats
) -> LabModel:
    lesson, truth, owners = lesson_of(collection, choices), collection.kinds, collection.owners
    outlines = outlines_of(collection.pictures)
    members = [lesson.real.classes == kind for kind in range(len(collection.classes))]
    remember(network, [outlines[own] for own in members])
    about = LabAbout(
        classes=collection.classes,
        variant=collection.variant,
        span_s=collection.span,
        size=choices.effort.size,
        temperature=fit_temperature(truth, evidence),
        signals=lesson.counts.tolist(),
        strangeness_limits=tuple(
            strangeness_limit(outlines[own], owners[own], folds.groups[owners[own]]) for own in members
        ),
        caution=folds.caution,
    )
    counts = confusion(truth, evidence.argmax(axis=1), len(collection.classes))
    card = new_card(
        KIND_TASK,
        choices.classifier,
        about,
        lesson,
        trained_on=collection.description,
        simulated=collection.simulated,
        valid_range=collection.valid_range,
        scored_by=folds.scored_by,
        scores={
            "network": {"accuracy": np.trace(counts) / len(truth), "recall": recalls(counts).mean()},
            "commonest class": {"accuracy": counts.sum(axis=1).max() / len(truth), "recall": 1 / len(counts)},
        },
        command=command_for("train", choices, generator=choices.generator, classifier=choices.classifier),
    )
    return LabModel(card, about, network)


def _reported(model: LabModel, collection: Collection, predicted: Ints) -> Training:
    truth, classes, specimens = collection.kinds, collection.classes, collection.specimens

    def rows(own: Mask | slice, *lead: str) -> list[list[Cell]]:
        counts = confusion(truth[own], predicted[own], len(classes)).tolist()
        return [[*lead, name, *row] for name, row in zip(classes, counts, strict=True) if any(row)]

    header = ["True", *(f"as {name}" for name in classes)]
    by_specimen = [row for name in dict.fromkeys(specimens.tolist()) for row in rows(specimens == name, name)]
    summary = (
        f"{'Simulated data. ' * collection.simulated}{np.sum(predicted == truth)} of {len(truth)} measurements are "
        f"right, scored on {model.card.scored_by}. Always naming the commonest class gets {np.bincount(truth).max()}. "
        f"{model.about.caution}"
    )
    return Training(model, summary.strip(), Table(header, rows(slice(None))), Table(["Specimen", *header], by_specimen))


def command_for(verb: str, choices: Choices, **networks: str | None) -> str:
    options = networks | asdict(choices.effort) | {"seed": choices.seed}
    given = (f"--{name.replace('_', '-')} {value}" for name, value in options.items() if value is not None)
    return f"inspector lamb {verb} LABELS {' '.join(given)}"
