"""The U-Net that denoises a picture, given the step and the class."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from inspector.lamb.pictures import SIDE

_LEVELS, _HEAD_WIDTH = 3, 32


class _AxisAttention(nn.Module):
    """Self-attention along the last axis but one of (rows, lines, places, channels)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.into, self.out = nn.LayerNorm(width), nn.Linear(width, 3 * width), nn.Linear(width, width)

    def forward(self, maps: Tensor) -> Tensor:
        heads = self.into(self.norm(maps.flatten(0, 1))).unflatten(-1, (3, -1, _HEAD_WIDTH)).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(*heads.unbind())
        return self.out(mixed.transpose(1, 2).reshape(maps.shape))


class TwoAxisAttention(nn.Module):
    """Along each row, where samples follow one another, and then down each column."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.along, self.down = _AxisAttention(width), _AxisAttention(width)

    def forward(self, maps: Tensor) -> Tensor:
        rows = maps.permute(0, 2, 3, 1)
        columns = (rows + self.along(rows)).transpose(1, 2)
        return (columns + self.down(columns)).transpose(1, 2).contiguous().permute(0, 3, 1, 2)


class _Block(nn.Module):
    """A residual layer. With attention, that takes the place of its second convolution."""

    def __init__(self, width: int, embedding: int, attends: bool) -> None:
        super().__init__()
        self.first = nn.Sequential(nn.GroupNorm(4, width), nn.SiLU(), nn.Conv2d(width, width, 3, padding=1))
        self.steering = nn.Linear(embedding, 2 * width)
        self.second = TwoAxisAttention(width) if attends else nn.Conv2d(width, width, 3, padding=1)

    def forward(self, maps: Tensor, embedding: Tensor) -> Tensor:
        gain, shift = self.steering(embedding)[..., None, None].chunk(2, dim=1)
        return maps + self.second(functional.silu(self.first(maps) * (1 + gain) + shift))


class UNet(nn.Module):
    def __init__(self, classes: int, width: int, patch: tuple[int, int], attends: bool) -> None:
        """Each `patch` of pixels is one place in the finest level."""
        super().__init__()
        widths, embedding = [width * min(level + 1, 2) for level in range(_LEVELS)], 2 * width
        self.time, self.kind = nn.Linear(embedding, embedding), nn.Embedding(classes, embedding)
        self.enter, self.leave = nn.Conv2d(1, width, patch, patch), nn.Linear(width, patch[0] * patch[1])
        self.places = nn.Parameter(0.1 * torch.randn(1, width, SIDE // patch[0], SIDE // patch[1]))
        self.falling = nn.ModuleList(_Block(one, embedding, attends) for one in widths)
        self.rising = nn.ModuleList(_Block(one, embedding, attends) for one in widths[:-1])
        steps = list(pairwise(widths))
        self.shrinking = nn.ModuleList(nn.Conv2d(fine, coarse, 2, 2) for fine, coarse in steps)
        self.growing = nn.ModuleList(nn.ConvTranspose2d(coarse, fine, 2, 2) for fine, coarse in steps)
        nn.init.zeros_(self.leave.weight)

    def forward(self, images: Tensor, steps: Tensor, classes: Tensor) -> Tensor:
        angles = steps[:, None] * torch.logspace(0, -2.5, self.time.in_features // 2, device=images.device)
        embedding = functional.silu(self.time(torch.cat([angles.sin(), angles.cos()], dim=1)) + self.kind(classes))
        maps, skipped = (self.enter(images) + self.places).contiguous(memory_format=torch.channels_last), []
        for block, shrink in zip(self.falling, self.shrinking, strict=False):
            skipped.append(block(maps, embedding))
            maps = shrink(skipped[-1])
        maps = self.falling[-1](maps, embedding)
        for block, grow in zip(self.rising[::-1], self.growing[::-1], strict=True):
            maps = block(grow(maps) + skipped.pop(), embedding)
        patches = self.leave(maps.permute(0, 2, 3, 1)).unflatten(-1, self.enter.kernel_size)
        return patches.transpose(2, 3).reshape(images.shape)
