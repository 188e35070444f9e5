"""The published pipeline as one model to compare others with: attention DDPM and DenseNet on raw pictures."""

from dataclasses import dataclass

from inspector.core.arrays import Floats
from inspector.core.progress import Progress, silent
from inspector.lamb.comparison import look_at
from inspector.lamb.learning_settings import STUDY_SETTINGS, StudySetting
from inspector.lamb.measurement import Measurement
from inspector.lamb.networks import CLASSIFIERS
from inspector.lamb.networks.base import Classifier
from inspector.lamb.networks.bundles import About, new_card, open_bundle
from inspector.lamb.networks.fitting import votes_of
from inspector.lamb.paper_plates import CLASSES, PaperPlate
from inspector.lamb.pictures import pictures_of, span_of
from inspector.lamb.settings import Focus
from inspector.lamb.study import PUBLISHED, Trial
from inspector.learning.cards import Card
from inspector.learning.classification import probabilities_of

_TASK = "lamb-published"


@dataclass(frozen=True)
class PublishedPipeline:
    card: Card
    about: About
    network: Classifier

    def probabilities(self, measurement: Measurement) -> Floats:
        """For each of `about.classes`, joined over the paths. They are not calibrated."""
        pictures = pictures_of(look_at(measurement, Focus())[0], self.about.span_s, "raw")
        return probabilities_of(votes_of(self.network, pictures).mean(axis=0))

    def predict(self, measurement: Measurement) -> str:
        """It always answers."""
        return self.about.classes[self.probabilities(measurement).argmax()]


def train_published(
    setting: StudySetting = STUDY_SETTINGS["budget"], seed: int = 0, progress: Progress = silent
) -> PublishedPipeline:
    """The very network that the study trains for this seed, when split by plate."""
    trial, example = Trial(setting, "plate", seed), PaperPlate(0).measure("intact")
    network, lesson = trial.classifier(PUBLISHED, progress), trial.lesson(PUBLISHED)
    span = span_of(look_at(example, Focus())[0], example.layout)
    about = About(classes=CLASSES, variant="raw", span_s=span, size=setting.effort.size)
    card = new_card(
        _TASK,
        PUBLISHED.classifier,
        about,
        lesson,
        trained_on=f"{len(lesson.real)} signals of simulated copies of the paper's plate, and generated ones",
        simulated=True,
        command=f"inspector.lamb.published.train_published({setting}, {seed})",
    )
    return PublishedPipeline(card, about, network)


def load_published(name_or_folder: str) -> PublishedPipeline:
    return PublishedPipeline(*open_bundle(name_or_folder, _TASK, About, CLASSIFIERS))
