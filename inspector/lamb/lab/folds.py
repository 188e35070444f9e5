"""Whether a collection can be learned from, and how to hold parts of it out."""

from dataclasses import dataclass

import numpy as np

from inspector.core.arrays import Ints
from inspector.core.errors import InspectorError
from inspector.lamb.lab.collection import Collection
from inspector.learning.splits import folds_sharing_classes

FOLDS = 3
FEWEST_MEASUREMENTS, FEWEST_SIGNALS = 3, 8
_FEWEST_LEFT = 2


@dataclass(frozen=True, eq=False)
class Folds:
    """The arrays have an entry for each measurement."""

    fold_of: Ints
    groups: np.ndarray
    """What is never divided: specimens, or failing that measurements."""
    scored_by: str
    caution: str = ""


def check_trainable(collection: Collection) -> None:
    if len(collection.classes) < 2:
        raise InspectorError(
            f"Every measurement has the class {collection.classes[0]}. A classifier needs two or more classes."
        )
    counts = (np.bincount(kinds).tolist() for kinds in (collection.kinds, collection.kinds[collection.owners]))
    for name, measurements, signals in zip(collection.classes, *counts, strict=True):
        if measurements < FEWEST_MEASUREMENTS or signals < FEWEST_SIGNALS:
            raise InspectorError(
                f"The class {name} has too few examples: {measurements} measurement{'s' * (measurements > 1)} with "
                f"{signals} usable signal{'s' * (signals > 1)}. Each class needs at least {FEWEST_MEASUREMENTS} "
                f"measurements and {FEWEST_SIGNALS} signals."
            )


def plan_folds(collection: Collection, seed: int = 0) -> Folds:
    check_trainable(collection)
    specimens, kinds = collection.specimens, collection.kinds
    if (fold_of := _folds_leaving_every_class(collection, specimens, seed)) is not None:
        return Folds(fold_of, specimens, f"held-out specimens ({len(set(specimens))}, in {fold_of.max() + 1} folds)")
    measurements = np.arange(len(kinds))
    if (fold_of := _folds_leaving_every_class(collection, measurements, seed)) is None:
        raise InspectorError("A class has too few examples to hold any out. Add measurements of the scarcest class.")
    alone = [name for kind, name in enumerate(collection.classes) if len(set(specimens[kinds == kind])) == 1]
    cause = "A class has nearly all its signals on one specimen"
    if len(alone) == len(collection.classes):
        cause = "There is one specimen per class"
    elif alone:
        cause = f"There is only one specimen of {' and of '.join(alone)}"
    caution = f"{cause}, so the score cannot tell defect from specimen, and says nothing about another specimen."
    return Folds(fold_of, measurements, "held-out measurements of the specimens that it learned from", caution)


def _folds_leaving_every_class(collection: Collection, groups: np.ndarray, seed: int) -> Ints | None:
    fold_of = folds_sharing_classes(groups, collection.kinds, FOLDS, seed)
    kinds, folds = collection.kinds[collection.owners], fold_of[collection.owners]
    left = (np.bincount(kinds[folds != fold], minlength=len(collection.classes)).min() for fold in np.unique(folds))
    return fold_of if min(left) >= _FEWEST_LEFT else None
