"""The generators that the paper compares with diffusion: a VAE and a DCGAN, both told the class."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional

from inspector.lamb.learning_settings import Size
from inspector.lamb.networks.base import Generator

_CODE, _COARSEST = 32, 4
_PIXELS_PER_FACT = 32
"""Neighbouring pixels repeat each other. Counted singly they outweigh the prior, whose codes then decode to junk."""
_WIDTHS = {"paper": (64, 128, 256, 512), "compact": (8, 16, 32, 64)}


class _Encoder(nn.Module):
    """Its answer is a shared one, plus that of the picture's class."""

    def __init__(self, classes: int, size: Size, outputs: int) -> None:
        super().__init__()
        widths = _WIDTHS[size]
        self.outputs = outputs
        self.layers = nn.Sequential(nn.Conv2d(1, widths[0], 4, 2, 1), nn.LeakyReLU(0.2))
        for before, after in pairwise(widths):
            self.layers.extend(
                [nn.Conv2d(before, after, 4, 2, 1, bias=False), nn.BatchNorm2d(after), nn.LeakyReLU(0.2)]
            )
        self.layers.extend([nn.Flatten(), nn.Linear(widths[-1] * _COARSEST**2, (classes + 1) * outputs)])

    def forward(self, images: Tensor, classes: Tensor) -> Tensor:
        heads = self.layers(images).unflatten(1, (-1, self.outputs))
        return heads[:, -1] + heads[torch.arange(len(classes)), classes]


class _Decoding(Generator):
    """Turns a random code and a class into a picture, in one pass."""

    def __init__(self, classes: int, size: Size) -> None:
        super().__init__()
        widths = _WIDTHS[size][::-1]
        self.kind, self.first = nn.Embedding(classes, _CODE), nn.Linear(2 * _CODE, widths[0] * _COARSEST**2)
        self.layers = nn.Sequential()
        for before, after in pairwise((*widths, 1)):
            self.layers.extend([nn.BatchNorm2d(before), nn.ReLU(), nn.ConvTranspose2d(before, after, 4, 2, 1)])

    def decode(self, codes: Tensor, classes: Tensor) -> Tensor:
        coarse = self.first(torch.cat([codes, self.kind(classes)], dim=1))
        return self.layers(coarse.unflatten(1, (_COARSEST, _COARSEST, -1)).permute(0, 3, 1, 2))

    def draws(self, random: np.random.Generator, rows: int) -> tuple[np.ndarray, ...]:
        return (random.standard_normal((rows, _CODE), np.float32),)

    def generate(self, classes: Tensor, random: np.random.Generator) -> Tensor:
        return self.as_pictures(self.decode(self.noise(random, len(classes), _CODE), classes))


class Vae(_Decoding):
    def __init__(self, classes: int, size: Size) -> None:
        super().__init__(classes, size)
        self.encoder = _Encoder(classes, size, 2 * _CODE)

    def forward(self, pictures: Tensor, classes: Tensor, noise: Tensor) -> Tensor:
        images = self.standardised(pictures)
        mean, log_variance = self.encoder(images, classes).chunk(2, dim=1)
        rebuilt = self.decode(mean + (log_variance / 2).exp() * noise, classes)
        divergence = (mean.square() + log_variance.exp() - log_variance - 1).sum()
        return (rebuilt - images).square().mean() + _PIXELS_PER_FACT * divergence / images.numel()


class Dcgan(_Decoding):
    momentum = 0.5

    def __init__(self, classes: int, size: Size) -> None:
        super().__init__(classes, size)
        self.critic = _Encoder(classes, size, 1)

    def forward(self, pictures: Tensor, classes: Tensor, noise: Tensor) -> Tensor:
        """In training, a sum whose gradient moves each player against the other's present weights.

        That says nothing of quality, so it is judged by the energy distance between real and generated images.
        """
        real, made = self.standardised(pictures), self.decode(noise, classes)
        if not self.training:
            rows = torch.cat([real, made]).flatten(1)
            sides = torch.cat([torch.ones_like(classes), -torch.ones_like(classes)]) / len(classes)
            return -sides @ torch.cdist(rows, rows) @ sides / rows.shape[1] ** 0.5
        frozen = {name: weights.detach() for name, weights in self.critic.named_parameters()}
        fooling = functional_call(self.critic, frozen, (made, classes))
        mistakes = torch.cat([-self.critic(real, classes), self.critic(made.detach(), classes), -fooling])
        return functional.softplus(mistakes).mean()
