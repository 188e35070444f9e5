"""What all networks on pictures share."""

from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from inspector.core.arrays import Floats
from inspector.lamb.pictures import SIDE


class PictureNetwork(nn.Module):
    """Works on pictures with zero mean and unit variance. That scaling is saved with its weights."""

    centre: Tensor
    spread: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(SIDE, SIDE))
        self.register_buffer("spread", torch.ones(()))

    def scaled_for(self, pictures: Floats) -> Self:
        centre = pictures.mean(axis=0)
        self.centre.copy_(torch.as_tensor(centre))
        self.spread.fill_(max(float((pictures - centre).std()), 1e-4))
        return self

    def standardised(self, pictures: Tensor) -> Tensor:
        """(rows, 1, 64, 64), with the channel last in memory, where convolutions on a CPU are fastest."""
        return ((pictures - self.centre) / self.spread)[..., None].permute(0, 3, 1, 2)

    def as_pictures(self, images: Tensor) -> Tensor:
        return (images[:, 0] * self.spread + self.centre).clamp(0, 1)


class Classifier(PictureNetwork):
    def __init__(self, body: nn.Module, features: int, classes: int) -> None:
        super().__init__()
        self.body, self.head = body, nn.Linear(features, classes)

    def features(self, pictures: Tensor) -> Tensor:
        return self.body(self.standardised(pictures)).mean(dim=(2, 3))

    def forward(self, pictures: Tensor) -> Tensor:
        return self.head(self.features(pictures))


class Generator(PictureNetwork):
    """Called with pictures, their classes and its own `draws`, it returns its loss."""

    momentum = 0.9

    def draws(self, random: np.random.Generator, rows: int) -> tuple[np.ndarray, ...]:
        raise NotImplementedError

    def generate(self, classes: Tensor, random: np.random.Generator) -> Tensor:
        """A picture for each of `classes`."""
        raise NotImplementedError

    def noise(self, random: np.random.Generator, *shape: int) -> Tensor:
        return torch.as_tensor(random.standard_normal(shape, np.float32), device=self.centre.device)
