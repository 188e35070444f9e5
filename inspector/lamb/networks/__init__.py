"""The paper's generators and classifiers of pictures, each at full size and compact."""

from collections.abc import Callable
from functools import partial

from inspector.lamb.learning_settings import ClassifierName, GeneratorName, Size
from inspector.lamb.networks.base import Classifier, Generator
from inspector.lamb.networks.classifiers import densenet, resnet
from inspector.lamb.networks.diffusion import Diffusion
from inspector.lamb.networks.rivals import Dcgan, Vae

GENERATORS: dict[GeneratorName, Callable[[int, Size], Generator]] = {
    "attention-ddpm": partial(Diffusion, attends=True),
    "ddpm": partial(Diffusion, attends=False),
    "vae": Vae,
    "dcgan": Dcgan,
}
CLASSIFIERS: dict[ClassifierName, Callable[[int, Size], Classifier]] = {"densenet": densenet, "resnet": resnet}
