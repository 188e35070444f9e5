"""DenseNet and ResNet."""

import torch
from torch import Tensor, nn

from inspector.lamb.learning_settings import Size
from inspector.lamb.networks.base import Classifier

_DENSE_BLOCKS = {"paper": (6, 12, 48, 32), "compact": (3, 4, 3)}
_GROWTH = {"paper": 32, "compact": 12}
_RESIDUAL_STAGES = {"paper": (64, 64, 128, 128, 256, 256, 512, 512), "compact": (24, 48, 72)}
# A row holds 64 neighbouring samples, so it can be stepped along much faster than a column.
_STEM_STRIDE = {"paper": (1, 1), "compact": (2, 4)}


def _stem(width: int, size: Size) -> list[nn.Module]:
    first = nn.Conv2d(1, width, 7, _STEM_STRIDE[size], 3, bias=False)
    return [first, nn.BatchNorm2d(width), nn.ReLU(), nn.MaxPool2d(3, 2, 1)]


def _composite(before: int, after: int, kernel: int, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(before, after, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(nn.BatchNorm2d(before), nn.ReLU(), convolution)


class _DenseLayer(nn.Sequential):
    def forward(self, maps: Tensor) -> Tensor:
        return torch.cat([maps, super().forward(maps)], dim=1)


class _Residual(nn.Module):
    def __init__(self, before: int, after: int) -> None:
        super().__init__()
        self.change = nn.Sequential(_composite(before, after, 3, 1 + (after > before)), _composite(after, after, 3))
        self.shortcut = nn.Conv2d(before, after, 1, 2, bias=False) if after > before else nn.Identity()

    def forward(self, maps: Tensor) -> Tensor:
        return self.shortcut(maps) + self.change(maps)


def densenet(classes: int, size: Size) -> Classifier:
    growth = _GROWTH[size]
    width, neck = 2 * growth, growth * (4 if size == "paper" else 2)
    layers = _stem(width, size)
    for block, depth in enumerate(_DENSE_BLOCKS[size]):
        if block:
            layers += [_composite(width, width // 2, 1), nn.AvgPool2d(2)]
            width //= 2
        for _ in range(depth):
            layers.append(_DenseLayer(_composite(width, neck, 1), _composite(neck, growth, 3)))
            width += growth
    return Classifier(nn.Sequential(*layers, nn.BatchNorm2d(width), nn.ReLU()), width, classes)


def resnet(classes: int, size: Size) -> Classifier:
    """The paper gives no depth, so the full size is ResNet-18's."""
    widths = _RESIDUAL_STAGES[size]
    layers = [*_stem(widths[0], size), *map(_Residual, (widths[0], *widths), widths)]
    return Classifier(nn.Sequential(*layers, nn.BatchNorm2d(widths[-1]), nn.ReLU()), widths[-1], classes)
