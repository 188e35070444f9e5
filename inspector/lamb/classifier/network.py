"""A network over a set of paths: each votes, knowing what the others look like, and the votes are averaged."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from inspector.lamb.classifier.evidence import CHANNELS, PATH_NUMBERS, PLATE_NUMBERS

ARCHITECTURE = "scatter-set"
CLASSES = ("hole", "crack", "other")
"""`other` is a delamination, an added mass or two defects, and is reported as undetermined."""
_WIDTH = 48


def _layers(*sizes: int) -> nn.Sequential:
    return nn.Sequential(*(part for pair in pairwise(sizes) for part in (nn.Linear(*pair), nn.SiLU())))


def _mean(values: Tensor, present: Tensor) -> Tensor:
    return (values * present[..., None]).sum(dim=1) / present.sum(dim=1, keepdim=True)


class ScatterSet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.along_time = nn.Sequential(
            *(nn.Conv1d(CHANNELS, 20, 6, 2, 2), nn.SiLU()),
            *(nn.Conv1d(20, 24, 4, 2, 1), nn.SiLU()),
            *(nn.Conv1d(24, 24, 4, 2, 1), nn.SiLU()),
            nn.Flatten(),
        )
        self.each = _layers(24 * 8 + PATH_NUMBERS + PLATE_NUMBERS, _WIDTH, _WIDTH)
        self.vote = nn.Sequential(_layers(3 * _WIDTH + PLATE_NUMBERS, _WIDTH), nn.Linear(_WIDTH, len(CLASSES)))

    def votes(self, envelopes: Tensor, paths: Tensor, plate: Tensor, present: Tensor) -> Tensor:
        """(measurements, paths, classes) as logits. Paths that are not `present` only pad a batch."""
        rows, plate = present > 0, plate[:, None].expand(-1, paths.shape[1], -1)
        own = paths.new_zeros(*present.shape, _WIDTH)
        own[rows] = self.each(torch.cat([self.along_time(envelopes[rows]), paths[rows], plate[rows]], dim=1))
        mean = _mean(own, present)[:, None].expand_as(own)
        spread = (_mean((own - mean).square(), present) + 1e-4).sqrt()[:, None].expand_as(own)
        return self.vote(torch.cat([own, mean, spread, plate], dim=2))

    def forward(self, envelopes: Tensor, paths: Tensor, plate: Tensor, present: Tensor) -> Tensor:
        return _mean(self.votes(envelopes, paths, plate, present), present)
