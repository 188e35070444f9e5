"""A lab's trained classifier, and its answer for a measurement."""

from dataclasses import dataclass

import numpy as np
import torch
from pydantic import NonNegativeFloat, PositiveFloat, ValidationInfo, field_validator

from inspector.core.arrays import Floats
from inspector.core.errors import InspectorError
from inspector.lamb.comparison import Comparison, Look
from inspector.lamb.kind import SURE, Kind
from inspector.lamb.lab.conditions import is_complete, why_outside
from inspector.lamb.lab.familiarity import BANDS, outlines_of, strangeness
from inspector.lamb.learning_settings import KIND_TASK
from inspector.lamb.networks import CLASSIFIERS
from inspector.lamb.networks.base import Classifier
from inspector.lamb.networks.bundles import About, open_bundle
from inspector.lamb.networks.fitting import votes_of
from inspector.lamb.pictures import pictures_of
from inspector.learning.cards import Card
from inspector.learning.classification import probabilities_of


class LabAbout(About, frozen=True):
    temperature: PositiveFloat
    signals: tuple[int, ...]
    """How many of each class it learned from."""
    strangeness_limits: tuple[NonNegativeFloat, ...]
    caution: str

    @field_validator("signals", "strangeness_limits")
    @classmethod
    def _one_for_each_class(cls, values: tuple[float, ...], info: ValidationInfo) -> tuple[float, ...]:
        if len(values) != len(info.data.get("classes", ())) or not 0 <= min(values) <= max(values) <= 1e7:
            raise ValueError("not one plausible value for each class")
        return values


@dataclass(frozen=True)
class LabModel:
    card: Card
    about: LabAbout
    network: Classifier
    """With the outlines of each class's training signals among its buffers."""

    def classify(self, look: Look) -> Kind:
        about, usable = self.about, look.health.usable
        pictures = pictures_of(look, about.span_s, about.variant)
        votes = np.full((len(look.pairs), len(about.classes)), np.nan)

        def answer(reason: str, name: str | None = None, probabilities: Floats | None = None) -> Kind:
            reason = f"{reason} {about.caution * (probabilities is not None)}".strip()
            return Kind(self.card, name, reason, about.classes, probabilities, look.pairs, votes, pictures)

        if refusal := self._why_not(look):
            return answer(refusal)
        evidence = votes_of(self.network, pictures[usable])
        probabilities = probabilities_of(evidence.mean(axis=0), about.temperature)
        best = int(probabilities.argmax())
        known = self.network.get_buffer(_outlines_name(best)).cpu().numpy()
        if strangeness(outlines_of(pictures[usable]), known) > about.strangeness_limits[best]:
            return answer("The signals are unlike those that the model learned from.")
        votes[usable] = probabilities_of(evidence, max(about.temperature, 1))
        name, paths = about.classes[best], len(evidence)
        if probabilities[best] < SURE:
            return answer(f"No class reaches {SURE:.0%}; {name} has {probabilities[best]:.0%}.", None, probabilities)
        agreeing = np.count_nonzero(evidence.argmax(axis=1) == best)
        return answer(f"{agreeing} of {paths} path{'s' * (paths > 1)} voted for {name}.", name, probabilities)

    def _why_not(self, look: Look) -> str | None:
        if self.about.variant == "residual":
            if not isinstance(look, Comparison):
                return "The model learned from baseline residuals, and there are no baselines."
            if not look.heat.is_covered:
                return look.heat.text
        (first, last), (opens, closes), slack = self.about.span_s, look.window.gate_s, 0.5 / look.window.frequency_hz
        if outside := why_outside(look, self.card.valid_range):
            return outside
        if opens > first + slack or closes < last - slack:
            return f"The model needs flight times of {first * 1e6:.0f} to {last * 1e6:.0f} µs, and the gate is shorter."
        return None


def _outlines_name(kind: int) -> str:
    return f"outlines{kind}"


def remember(network: Classifier, outlines: list[Floats]) -> None:
    for kind, values in enumerate(outlines):
        network.register_buffer(_outlines_name(kind), torch.tensor(values, dtype=torch.float32))


def load_lab_model(name_or_folder: str) -> LabModel:
    def make_room(network: Classifier, about: LabAbout) -> None:
        remember(network, [np.zeros((count, BANDS)) for count in about.signals])

    model = LabModel(*open_bundle(name_or_folder, KIND_TASK, LabAbout, CLASSIFIERS, make_room))
    if not is_complete(model.card.valid_range):
        raise InspectorError(f"The model {model.card.name} is damaged: its card's valid_range is wrong.")
    return model
