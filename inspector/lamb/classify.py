"""Adds the kind of defect to an inspection. It never changes the verdict."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from inspector.core.progress import Progress, silent
from inspector.lamb.inspection import Inspection
from inspector.lamb.kind import Kind
from inspector.lamb.settings import SHIPPED_CLASSIFIER
from inspector.learning.cards import find_model, read_card


def with_kind(inspection: Inspection, model: str = SHIPPED_CLASSIFIER, progress: Progress = silent) -> Inspection:
    """Only damage has a kind, unless a lab's model was taught on signals with no baselines."""
    folder = find_model(model)
    card = read_card(folder)
    is_alone = inspection.structure.baselines is None and card.settings.get("variant") == "raw"
    if inspection.verdict.answer != "damaged" and not is_alone:
        return inspection
    progress(0, "Loading the model")
    try:
        classifier = _loaded(folder, card.model_dump_json())
    except (ImportError, OSError) as error:
        from inspector.lamb.pictures import pictures_of

        reason, look = f"The model needs torch, which does not load ({error}).", inspection.look
        votes = np.empty((len(look.pairs), 0))
        return replace(inspection, kind=Kind(card, None, reason, (), None, look.pairs, votes, pictures_of(look)))
    return replace(inspection, kind=classifier(inspection))


@lru_cache(maxsize=2)
def _loaded(folder: Path, _card_json: str) -> Callable[[Inspection], Kind]:
    from inspector.lamb.classifier.model import load_classifier
    from inspector.lamb.classifier.network import ARCHITECTURE
    from inspector.lamb.lab.model import load_lab_model

    if read_card(folder).architecture == ARCHITECTURE:
        return load_classifier(folder).classify
    own = load_lab_model(str(folder))
    return lambda inspection: own.classify(inspection.look)
