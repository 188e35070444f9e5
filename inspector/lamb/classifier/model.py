"""The trained classifier, and when it keeps quiet."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from inspector.core.arrays import Floats
from inspector.core.errors import InspectorError
from inspector.lamb.classifier.evidence import Evidence, evidence_of
from inspector.lamb.classifier.network import ARCHITECTURE, CLASSES, ScatterSet
from inspector.lamb.comparison import Comparison
from inspector.lamb.inspection import Inspection
from inspector.lamb.kind import SURE, Kind
from inspector.lamb.locating.scatter import Scatterer
from inspector.lamb.measurement import distinct_paths
from inspector.lamb.pictures import pictures_of, span_of
from inspector.learning.bundle import load_weights
from inspector.learning.cards import Card, read_card
from inspector.learning.classification import probabilities_of
from inspector.learning.runtime import one_thread

RANGES = ("paths", "frequency_khz", "span_mm", "cycles")


@dataclass(frozen=True)
class ScatterClassifier:
    card: Card
    network: ScatterSet

    def votes(self, evidence: Evidence) -> Floats:
        """(rows, classes), as calibrated logits. Their mean is the answer."""
        arrays = evidence.envelopes, evidence.paths, evidence.plate, np.ones(len(evidence.paths), np.float32)
        with one_thread(), torch.inference_mode():
            logits = self.network.votes(*(torch.as_tensor(values)[None] for values in arrays))[0]
        return logits.numpy().astype(float) / self.card.settings["temperature"]

    def classify(self, inspection: Inspection) -> Kind:
        look, field, located = inspection.look, inspection.field, inspection.located
        votes = np.full((len(look.pairs), len(CLASSES)), np.nan)
        pictures = pictures_of(look, span_of(look, inspection.layout))

        def answer(reason: str, name: str | None = None, probabilities: Floats | None = None) -> Kind:
            return Kind(self.card, name, reason, CLASSES, probabilities, look.pairs, votes, pictures)

        if field is None or not isinstance(look, Comparison):
            return answer("The model needs baselines and the sensors' positions.")
        if cannot := field.cannot_locate(look.health.usable):
            return answer(f"The model needs paths that can locate the damage: {cannot}.")
        if inspection.layout is not None and not isinstance(located, Scatterer):
            located = inspection.structure.locator(look.reference, inspection.layout).locate(look, "echo")
        if outside := self._outside(inspection, look, isinstance(located, Scatterer)):
            return answer(outside)
        evidence = evidence_of(look, field, located)
        logits = self.votes(evidence)
        votes[evidence.row_of >= 0] = probabilities_of(logits)[evidence.row_of[evidence.row_of >= 0]]
        probabilities = probabilities_of(logits.mean(axis=0))
        best = int(probabilities[:2].argmax())
        if probabilities[2] > probabilities[best]:
            return answer(
                "It looks like neither: perhaps a delamination, an added mass or two defects.", None, probabilities
            )
        if probabilities[best] < SURE:
            return answer(
                f"No kind reaches {SURE:.0%}; {CLASSES[best]} has {probabilities[best]:.0%}.", None, probabilities
            )
        by = "how it scatters by direction" if isinstance(located, Scatterer) else "the residuals' envelopes"
        return answer(f"Judged by {by}, with a model trained on simulation.", CLASSES[best], probabilities)

    def _outside(self, inspection: Inspection, look: Comparison, is_fitted: bool) -> str | None:
        """A fitted scatterer is described in wavelengths, so it holds at any frequency and size."""
        assert inspection.field is not None
        found: dict[str, tuple[float, str]] = {
            "paths": (len(distinct_paths(look.pairs[look.health.usable])), "usable sensor pairs")
        }
        if not is_fitted:
            found |= {
                "frequency_khz": (look.khz, "kHz"),
                "span_mm": (inspection.field.span_mm, "mm between the sensors"),
                "cycles": (look.window.burst_s * look.window.frequency_hz, "cycles in a burst"),
            }
        for key, (value, unit) in found.items():
            low, high = self.card.valid_range[key]
            if not low <= value <= high:
                return f"The model holds for {low:g} to {high:g} {unit}, and here there are {value:.3g}."
        return None


def load_classifier(folder: Path) -> ScatterClassifier:
    card, network = read_card(folder), ScatterSet()
    temperature = card.settings.get("temperature")
    if (
        card.architecture != ARCHITECTURE
        or set(card.valid_range) != set(RANGES)
        or not (isinstance(temperature, float) and temperature > 0)
    ):
        raise InspectorError(f"The model {folder.name} is damaged: its card is not that of a {ARCHITECTURE} network.")
    load_weights(folder, card, network)
    return ScatterClassifier(card, network)
