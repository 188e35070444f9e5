"""What the user chooses about learning from pictures. Free of NumPy and torch, so that `--help` can use it."""

from dataclasses import dataclass, field
from typing import Literal

from inspector.core.errors import InspectorError

KIND_TASK, GENERATOR_TASK = "lamb-kind", "lamb-generator"
Variant = Literal["residual", "raw"]
"""A picture shows the baseline residual at a fixed scale, or as published, the recorded signal from least to most."""
Size = Literal["compact", "paper"]
GeneratorName = Literal["attention-ddpm", "ddpm", "vae", "dcgan"]
ClassifierName = Literal["densenet", "resnet"]
GENERATOR_TITLES: dict[GeneratorName | None, str] = {
    None: "No augmentation",
    "attention-ddpm": "Attention DDPM",
    "ddpm": "DDPM",
    "vae": "VAE",
    "dcgan": "DCGAN",
}
CLASSIFIER_TITLES: dict[ClassifierName, str] = {"densenet": "DenseNet", "resnet": "ResNet"}


@dataclass(frozen=True)
class Effort:
    """The learning rate falls over the steps. With None for them, it stays for the paper's 200 epochs."""

    size: Size = "compact"
    """The networks' size. `paper` takes about seventy times as long."""
    generator_steps: int | None = 600
    """Batches of 16 that a generator learns from, rounded up to whole epochs."""
    classifier_steps: int | None = 300
    """The same for a classifier."""

    def __post_init__(self) -> None:
        if any(steps is not None and steps < 1 for steps in (self.generator_steps, self.classifier_steps)):
            raise InspectorError("The numbers of steps must be 1 or more.")

    @property
    def learning_rate(self) -> float:
        return 1e-3 if self.size == "paper" else 3e-3


@dataclass(frozen=True)
class Choices:
    generator: GeneratorName | None = None
    classifier: ClassifierName = "densenet"
    effort: Effort = field(default_factory=Effort)
    seed: int = 0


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
    "full": StudySetting(Effort("paper", None, None), seeds=5),
}
