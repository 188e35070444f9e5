"""The paper's Tables 3 and 4 on simulated plates, with controls, under its own split and under a split by plate."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import fmean, stdev

import numpy as np

from inspector.core.progress import Progress, portion, silent
from inspector.lamb.learning_settings import (
    CLASSIFIER_TITLES,
    GENERATOR_TITLES,
    ClassifierName,
    GeneratorName,
    StudySetting,
)
from inspector.lamb.networks.base import Classifier, Generator
from inspector.lamb.networks.fitting import Examples, Lesson, distance_between, generate, votes_of
from inspector.lamb.paper_plates import CLASSES
from inspector.lamb.study_data import PATHS, Material, SplitBy, draw
from inspector.learning.classification import confusion, recalls, score_classes
from inspector.learning.study import Row, run_study

_MOST_INTACT_SHARE = 4


@dataclass(frozen=True)
class Combination:
    generator: GeneratorName | None = None
    classifier: ClassifierName = "densenet"
    intact_share: float = 2
    """Intact signals for each signal of one defect."""
    material: Material = field(default_factory=Material)

    @property
    def title(self) -> str:
        if self.material.healthy:
            return "Baselines alone"
        return f"{GENERATOR_TITLES[self.generator]} + {CLASSIFIER_TITLES[self.classifier]}"


PUBLISHED = Combination("attention-ddpm")
_ON_RAW = (
    Combination(),
    Combination("vae"),
    Combination("dcgan"),
    Combination("ddpm", "resnet"),
    Combination("ddpm"),
    PUBLISHED,
    *(replace(PUBLISHED, intact_share=share) for share in (0.25, 0.5, 1, _MOST_INTACT_SHARE)),
    Combination(material=Material(healthy=True)),
)
_ON_RESIDUALS = (
    *(
        Combination(generator, material=Material("residual", anywhere))
        for anywhere in (False, True)
        for generator in (None, PUBLISHED.generator)
    ),
    Combination(material=Material("residual", healthy=True)),
)
COMBINATIONS: dict[SplitBy, tuple[Combination, ...]] = {"signal": _ON_RAW, "plate": _ON_RAW + _ON_RESIDUALS}


class Trial:
    """One split under one seed. Its combinations share their signals, and any network that they have in common."""

    def __init__(self, setting: StudySetting, split: SplitBy, seed: int) -> None:
        self.setting, self.split, self.seed = setting, split, seed
        self._signals: dict[Material, tuple[Examples, Examples]] = {}
        self._generators: dict[Combination, Generator] = {}
        self._classifiers: dict[Combination, Classifier] = {}

    def signals(self, material: Material, progress: Progress = silent) -> tuple[Examples, Examples]:
        if material not in self._signals:
            scarce = self.setting.scarce
            volumes = scarce * (_MOST_INTACT_SHARE if material == Material() else 2), scarce, scarce
            self._signals[material] = draw(material, self.split, self.seed, volumes, self.setting.tested, progress)
        return self._signals[material]

    def lesson(self, combination: Combination, progress: Progress = silent) -> Lesson:
        pool, intact = self.signals(combination.material, progress)[0], combination.intact_share * self.setting.scarce
        return Lesson(pool.rows((pool.classes > 0) | (np.arange(len(pool)) < intact)), self.setting.effort, self.seed)

    def generator(self, combination: Combination, progress: Progress = silent) -> Generator | None:
        key = replace(combination, classifier=PUBLISHED.classifier)
        if combination.generator and key not in self._generators:
            lesson = self.lesson(combination, portion(progress, 0, 0.1))
            self._generators[key] = lesson.generator(combination.generator, portion(progress, 0.1, 1))
        return self._generators.get(key)

    def classifier(self, combination: Combination, progress: Progress = silent) -> Classifier:
        """Generated signals fill every class up to the largest, and the defects to twice their number at least."""
        if combination not in self._classifiers:
            lesson = self.lesson(combination, portion(progress, 0, 0.1))
            generator = self.generator(combination, portion(progress, 0.1, 0.6))
            lacking = lesson.lacking(2 * self.setting.scarce)
            made = generate(generator, lacking, self.seed, portion(progress, 0.6, 0.7)) if generator else None
            self._classifiers[combination] = lesson.classifier(combination.classifier, made, portion(progress, 0.7, 1))
        return self._classifiers[combination]

    def scores(self, combination: Combination, progress: Progress = silent) -> Row:
        classifier = self.classifier(combination, portion(progress, 0, 0.8))
        test = self.signals(combination.material)[1]
        votes = votes_of(classifier, test.pictures)
        by_class = recalls(confusion(test.classes, votes.argmax(axis=1), len(CLASSES)))
        joined = score_classes(test.classes[::PATHS], np.exp(votes.reshape(-1, PATHS, len(CLASSES)).mean(axis=1)))
        return {
            "accuracy": float(by_class.mean()),
            "defect_recall": float(by_class[1:].mean()),
            **{f"{name}_recall": recall for name, recall in zip(CLASSES, by_class.tolist(), strict=True)},
            "measurement_accuracy": joined.accuracy if self.split == "plate" else None,
            "frechet": None if combination.material.healthy else self._frechet(combination, portion(progress, 0.8, 1)),
        }

    def _frechet(self, combination: Combination, progress: Progress) -> float:
        """From the test's signals to generated ones; with no generator, to the real ones that were learned from."""
        judge = self.classifier(Combination(material=combination.material), portion(progress, 0, 0.5))
        pool, test = self.signals(combination.material)
        other = pool.rows((pool.classes > 0) | (np.arange(len(pool)) < self.setting.scarce))
        if generator := self.generator(combination):
            other = generate(generator, other.classes, self.seed, portion(progress, 0.5, 1))
        return distance_between(judge, test.pictures, other.pictures)


def study(setting: StudySetting, progress: Progress = silent, cores: int = 2) -> list[Row]:
    """A row for each combination and split: means over the seeds, and their standard deviations."""

    def run(split: SplitBy, seed: int, report: Progress) -> Row:
        trial = Trial(setting, split, seed)
        runs = {repr(one): partial(trial.scores, one) for one in COMBINATIONS[split]}
        return {"scores": run_study(runs, f"{setting}{split}{seed}", report, threads=1)}

    keys = [(split, seed) for seed in range(setting.seeds) for split in COMBINATIONS]
    runs = {f"Split by {split}, seed {seed}": partial(run, split, seed) for split, seed in keys}
    trials = dict(zip(keys, run_study(runs, repr(setting), progress, cores), strict=True))
    return [
        _described(combination, split, setting)
        | _over_seeds([trials[split, seed]["scores"][place] for seed in range(setting.seeds)])
        for split, combinations in COMBINATIONS.items()
        for place, combination in enumerate(combinations)
    ]


def _described(combination: Combination, split: SplitBy, setting: StudySetting) -> Row:
    return {
        "split": split,
        "model": combination.title,
        "pictures": combination.material.variant,
        "defects": "anywhere" if combination.material.anywhere else "centre",
        "signals": f"{combination.intact_share * setting.scarce:g}:{setting.scarce}:{setting.scarce}",
    }


def _over_seeds(scores: Sequence[Row]) -> Row:
    summary: Row = {}
    for name in scores[0]:
        values = [one[name] for one in scores if one[name] is not None]
        summary |= {name: fmean(values) if values else None, f"{name}_sd": stdev(values) if values[1:] else None}
    return summary
