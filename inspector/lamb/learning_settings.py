"""What the user chooses about learning from pictures. Free of NumPy and torch, so that `--help` can use it."""

from dataclasses import dataclass
from typing import Literal

KIND_TASK = "lamb-kind"
Variant = Literal["residual", "raw"]
"""A picture shows the baseline residual at a fixed scale, or as published, the recorded signal from least to most."""
Size = Literal["compact", "paper"]
GeneratorName = Literal["attention-ddpm", "ddpm", "vae", "dcgan"]
ClassifierName = Literal["densenet", "resnet"]


@dataclass(frozen=True)
class Effort:
    size: Size = "compact"
    generator_steps: int | None = 600
    classifier_steps: int | None = 300
    """Batches of 16, rounded up to whole epochs, with a falling learning rate. None is `epochs` at a steady rate."""
    learning_rate: float = 3e-3
    epochs: int = 200


@dataclass(frozen=True)
class StudySetting:
    effort: Effort
    seeds: int
    scarce: int = 80
    """Real signals of each defect to learn from. The intact ones number from a quarter of this to four times."""
    tested: int = 144
    """Signals of each class in the test."""


STUDY_SETTINGS = {
    "budget": StudySetting(Effort(), seeds=3),
    "full": StudySetting(Effort("paper", None, None, learning_rate=1e-3), seeds=5),
}
