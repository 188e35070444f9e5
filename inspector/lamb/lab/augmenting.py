"""Generated signals to look at, each beside the real one that is most like it. No score ever rests on these."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from inspector.core.arrays import Floats, Ints
from inspector.core.errors import InspectorError
from inspector.core.progress import Progress, silent
from inspector.core.tables import Table
from inspector.lamb.lab.collection import Collection
from inspector.lamb.lab.folds import check_trainable
from inspector.lamb.lab.training import StageWatcher, command_for, lesson_of, unwatched
from inspector.lamb.learning_settings import GENERATOR_TASK, Choices
from inspector.lamb.networks import GENERATORS
from inspector.lamb.networks.base import Generator
from inspector.lamb.networks.bundles import About, new_card, open_bundle
from inspector.lamb.networks.fitting import generate
from inspector.lamb.pictures import signals_of, times_of
from inspector.learning.cards import Card

_FEWEST_SHOWN = 8


@dataclass(frozen=True, eq=False)
class Showcase:
    classes: tuple[str, ...]
    kinds: Ints
    time_us: Floats
    generated: Floats
    nearest: Floats
    quantity: str
    origin: str
    """Of the nearest signals: real or simulated."""
    caption: str

    def table(self) -> Table:
        header = [f"generated {self.classes[kind]} {number}" for number, kind in enumerate(self.kinds, 1)]
        rows = np.column_stack([self.time_us, self.generated.T]).tolist()
        return Table(["flight time (µs)", *header], rows, {"data": self.caption, "values": self.quantity})


@dataclass(frozen=True)
class LabGenerator:
    card: Card
    about: About
    network: Generator

    def showcase(self, collection: Collection, choices: Choices, progress: Progress = silent) -> Showcase:
        """What each class lacks, and a few of those that lack nothing."""
        about, lesson = self.about, lesson_of(collection, choices)
        if (about.classes, about.variant) != (collection.classes, collection.variant) or not np.allclose(
            about.span_s, collection.span, rtol=0.01
        ):
            raise InspectorError(f"The generator {self.card.name} learned other classes, or another kind of signal.")
        counts = np.maximum(lesson.counts.max() - lesson.counts, _FEWEST_SHOWN)
        made = generate(self.network, np.repeat(np.arange(len(counts)), counts), choices.seed, progress)
        apart = cdist(*(examples.pictures.reshape(len(examples), -1) for examples in (made, lesson.real)))
        nearest = np.where(made.classes[:, None] == lesson.real.classes, apart, np.inf).argmin(axis=1)
        return Showcase(
            about.classes,
            made.classes,
            times_of(about.span_s) * 1e6,
            signals_of(made.pictures, about.variant),
            signals_of(lesson.real.pictures[nearest], about.variant),
            "Residual / peak" if about.variant == "residual" else "Signal, 0 to 1",
            "simulated" if collection.simulated else "real",
            f"Generated, not measured: {self.card.architecture} trained on {self.card.trained_on}",
        )


def train_generator(
    collection: Collection, choices: Choices, progress: Progress = silent, watch: StageWatcher = unwatched
) -> LabGenerator:
    check_trainable(collection)
    name, lesson = choices.generator or "attention-ddpm", lesson_of(collection, choices)
    network = lesson.generator(name, progress, partial(watch, "Generator, all data"))
    about = About(
        classes=collection.classes, variant=collection.variant, span_s=collection.span, size=choices.effort.size
    )
    origin = {"trained_on": collection.description, "simulated": collection.simulated}
    command = command_for("augment", choices, generator=name)
    return LabGenerator(new_card(GENERATOR_TASK, name, about, lesson, command=command, **origin), about, network)


def load_generator(name_or_folder: str) -> LabGenerator:
    return LabGenerator(*open_bundle(name_or_folder, GENERATOR_TASK, About, GENERATORS))
