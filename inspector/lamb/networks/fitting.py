"""Training and running the networks on labelled pictures."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from inspector.core.arrays import Floats, Ints
from inspector.core.progress import Progress, silent
from inspector.lamb.learning_settings import ClassifierName, Effort, GeneratorName
from inspector.lamb.networks import CLASSIFIERS, GENERATORS
from inspector.lamb.networks.base import Classifier, Generator, PictureNetwork
from inspector.lamb.pictures import SIDE
from inspector.learning.classification import frechet_distance
from inspector.learning.loop import Task, Watcher, train
from inspector.learning.recipe import Recipe
from inspector.learning.runtime import device, one_thread
from inspector.learning.splits import Split, set_aside

_BATCH, _BLOCK, _PAPER_EPOCHS = 16, 32, 200
_VALIDATION_SHARE = 1 / 7


@dataclass(frozen=True, eq=False)
class Examples:
    pictures: Floats
    classes: Ints

    def __len__(self) -> int:
        return len(self.classes)

    def rows(self, chosen: np.ndarray) -> "Examples":
        return Examples(self.pictures[chosen], self.classes[chosen])

    def __add__(self, other: "Examples") -> "Examples":
        return Examples(np.concatenate([self.pictures, other.pictures]), np.concatenate([self.classes, other.classes]))


@dataclass(frozen=True, eq=False)
class Lesson:
    """Real examples to learn from. A seventh of them only judges, for generator and classifier alike."""

    real: Examples
    effort: Effort
    seed: int = 0

    @property
    def counts(self) -> Ints:
        return np.bincount(self.real.classes)

    @property
    def split(self) -> Split:
        return set_aside(self.real.classes, _VALIDATION_SHARE, self.seed)

    def lacking(self, at_least: int = 0) -> Ints:
        """The classes of the pictures that would make every class as large as the largest, or `at_least`."""
        return np.repeat(np.arange(len(self.counts)), max(self.counts.max(), at_least) - self.counts)

    def generator(self, name: GeneratorName, progress: Progress = silent, watch: Watcher | None = None) -> Generator:
        def build(_member: int) -> Generator:
            return GENERATORS[name](len(self.counts), self.effort.size).scaled_for(self.real.pictures[self.split[0]])

        def loss(network: Callable[..., Tensor], *batch: Tensor) -> Tensor:
            return network(*batch)

        example = build(0)
        task = Task(
            build, (self.real.pictures, self.real.classes), loss, loss, example.draws, momentum=example.momentum
        )
        trained = self._train(task, self.split, self.effort.generator_steps, progress, watch)
        assert isinstance(trained, Generator)
        return trained

    def classifier(
        self,
        name: ClassifierName,
        generated: Examples | None = None,
        progress: Progress = silent,
        watch: Watcher | None = None,
    ) -> Classifier:
        def build(_member: int) -> Classifier:
            return CLASSIFIERS[name](len(self.counts), self.effort.size).scaled_for(self.real.pictures[learned])

        def loss(network: Callable[..., Tensor], pictures: Tensor, classes: Tensor) -> Tensor:
            return functional.cross_entropy(network(pictures), classes)

        (learned, judged), examples = self.split, self.real + generated if generated else self.real
        split = np.append(learned, np.arange(len(self.real), len(examples))), judged
        task = Task(build, (examples.pictures, examples.classes), loss, loss)
        trained = self._train(task, split, self.effort.classifier_steps, progress, watch)
        assert isinstance(trained, Classifier)
        return trained

    def _train(
        self, task: Task, split: Split, steps: int | None, progress: Progress, watch: Watcher | None
    ) -> torch.nn.Module:
        epochs = _PAPER_EPOCHS if steps is None else math.ceil(steps / math.ceil(len(split[0]) / _BATCH))
        recipe = Recipe(epochs, epochs, _BATCH, self.effort.learning_rate, self.seed)
        task = replace(task, is_stacked=False, cools=steps is not None)
        return train(task, [split], recipe, progress, watch).networks[0]


def in_blocks(
    network: PictureNetwork, run: Callable[[Tensor], Tensor], rows: np.ndarray, progress: Progress = silent
) -> Floats:
    """One of a network's methods over any number of rows, but not none."""
    network.to(device()).eval()
    results = []
    with one_thread(), torch.no_grad():
        for start in range(0, len(rows), _BLOCK):
            progress(start / len(rows), "Running the network")
            results.append(run(torch.as_tensor(rows[start : start + _BLOCK], device=device())).cpu().numpy())
    return np.concatenate(results)


def generate(generator: Generator, classes: Ints, seed: int = 0, progress: Progress = silent) -> Examples:
    if not len(classes):
        return Examples(np.empty((0, SIDE, SIDE), np.float32), classes)
    random = np.random.default_rng([seed, 5])
    return Examples(in_blocks(generator, lambda block: generator.generate(block, random), classes, progress), classes)


def votes_of(classifier: Classifier, pictures: Floats) -> Floats:
    """(pictures, classes): logarithms of probabilities."""
    return in_blocks(classifier, lambda block: classifier(block).log_softmax(dim=1), pictures).astype(float)


def features_of(classifier: Classifier, pictures: Floats) -> Floats:
    return in_blocks(classifier, classifier.features, pictures).astype(float)


def distance_between(judge: Classifier, real: Floats, other: Floats) -> float:
    """The Fréchet distance on a trained classifier's features, over the total variance of the real pictures' ones."""
    features = features_of(judge, real)
    return frechet_distance(features, features_of(judge, other)) / float(features.var(axis=0).sum())
