"""What a classifier says of a defect."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from inspector.core.arrays import Floats, Ints

if TYPE_CHECKING:
    from inspector.learning.cards import Card

SURE = 0.75
"""The least probability at which a class is named."""


@dataclass(frozen=True, eq=False)
class Kind:
    card: "Card"
    name: str | None
    """None when undetermined."""
    reason: str
    classes: tuple[str, ...]
    probabilities: Floats | None
    """For each class. None when the model was not asked, or its answer means nothing here."""
    pairs: Ints
    votes: Floats
    """(paths, classes): each path's own probabilities. NaN for a path that had no say."""
    pictures: Floats
    """(paths, 64, 64), from 0 to 1: each path's signal as a grey image."""

    @property
    def by_class(self) -> dict[str, float] | None:
        return None if self.probabilities is None else dict(zip(self.classes, self.probabilities.tolist(), strict=True))
