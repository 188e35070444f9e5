"""A class-conditional denoising diffusion model, with the plain sampler and a fast one."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from inspector.lamb.learning_settings import Size
from inspector.lamb.networks.base import Generator
from inspector.lamb.networks.unet import UNet
from inspector.lamb.pictures import SIDE

STEPS, FAST_STEPS = 100, 20
BETAS = np.linspace(1e-4**0.5, 0.5**0.5, STEPS) ** 2
_KEPT = np.cumprod(1 - BETAS)
"""The share of the variance at each step that is still the picture's."""
_CLARITY = 0.5 * np.log(_KEPT / (1 - _KEPT))
"""The logarithm of the picture's amplitude over the noise's."""
_FAST_CLARITIES = (-5.5, 2.0)
_MOST_WEIGHT = 5


class Diffusion(Generator):
    """At full size the U-Net predicts the noise and is sampled plainly, as published.

    The compact one predicts the clean picture, which is smooth and takes far fewer steps to learn.
    """

    kept: Tensor

    def __init__(self, classes: int, size: Size, attends: bool) -> None:
        super().__init__()
        self.is_published = size == "paper"
        self.unet = UNet(classes, 64, (1, 1), attends) if self.is_published else UNet(classes, 32, (8, 8), attends)
        self.register_buffer("kept", torch.tensor(_KEPT, dtype=torch.float32)[:, None, None, None])

    def draws(self, random: np.random.Generator, rows: int) -> tuple[np.ndarray, ...]:
        return random.integers(STEPS, size=rows), random.standard_normal((rows, 1, SIDE, SIDE), np.float32)

    def forward(self, pictures: Tensor, classes: Tensor, steps: Tensor, noise: Tensor) -> Tensor:
        clean, kept = self.standardised(pictures), self.kept[steps]
        predicted = self.unet(kept.sqrt() * clean + (1 - kept).sqrt() * noise, steps, classes)
        if self.is_published:
            return (predicted - noise).square().mean()
        return ((predicted - clean).square() / (1 - kept).clamp(min=1 / _MOST_WEIGHT)).mean()

    def _denoised(self, noisy: Tensor, step: int, classes: Tensor) -> Tensor:
        predicted = self.unet(noisy, torch.full_like(classes, step), classes)
        if self.is_published:
            predicted = (noisy - (1 - _KEPT[step]) ** 0.5 * predicted) / _KEPT[step] ** 0.5
        return predicted.clamp(-self.centre / self.spread, (1 - self.centre) / self.spread)

    def generate(self, classes: Tensor, random: np.random.Generator) -> Tensor:
        return (self.generate_plainly if self.is_published else self.generate_fast)(classes, random)

    def generate_plainly(self, classes: Tensor, random: np.random.Generator) -> Tensor:
        """The published loop over all 100 steps."""
        noisy = self.noise(random, len(classes), 1, SIDE, SIDE)
        for step in range(STEPS - 1, 0, -1):
            beta, kept, before = BETAS[step], _KEPT[step], _KEPT[step - 1]
            clean = self._denoised(noisy, step, classes)
            mean = clean * (before**0.5 * beta / (1 - kept)) + noisy * ((1 - beta) ** 0.5 * (1 - before) / (1 - kept))
            noisy = mean + self.noise(random, *noisy.shape) * (beta * (1 - before) / (1 - kept)) ** 0.5
        return self.as_pictures(self._denoised(noisy, 0, classes))

    def generate_fast(self, classes: Tensor, random: np.random.Generator) -> Tensor:
        """Strides over the steps, evenly in clarity, and extrapolates the clean picture across each stride."""
        steps = np.abs(_CLARITY - np.linspace(*_FAST_CLARITIES, FAST_STEPS)[:, None]).argmin(axis=1).tolist()
        noisy = self.noise(random, len(classes), 1, SIDE, SIDE)
        clean, last_stride = self._denoised(noisy, steps[0], classes), np.inf
        earlier = clean
        for step, following in pairwise(steps):
            stride = _CLARITY[following] - _CLARITY[step]
            fresh, deviation = -np.expm1(-2 * stride), (1 - _KEPT[following]) ** 0.5
            expected = torch.lerp(earlier, clean, 1 + 0.5 * stride / last_stride)
            noisy = (
                noisy * (deviation / (1 - _KEPT[step]) ** 0.5 * np.exp(-stride))
                + expected * (_KEPT[following] ** 0.5 * fresh)
                + self.noise(random, *noisy.shape) * (deviation * fresh**0.5)
            )
            earlier, clean, last_stride = clean, self._denoised(noisy, following, classes), stride
        return self.as_pictures(clean)
