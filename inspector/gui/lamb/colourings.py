"""The ways to colour the path matrix: by a damage index, or by each path's vote."""

from dataclasses import dataclass

import numpy as np

from inspector.core.arrays import Floats
from inspector.lamb.comparison import Comparison
from inspector.lamb.indices import INDICES
from inspector.lamb.kind import Kind
from inspector.workflows.lamb_findings import Findings

_SIGNED = ("amplitude", "delay")


@dataclass(frozen=True, eq=False)
class Colouring:
    title: str
    unit: str
    meaning: str
    values: Floats
    """One for each path; NaN where it is left out."""
    levels: tuple[float, float]

    @property
    def colour_map(self) -> str:
        return "CET-D1" if self.levels[0] < 0 else "viridis"


def colourings(findings: Findings, signal_unit: str, kind: Kind | None) -> dict[str, Colouring]:
    found = {}
    for key, values in findings.indices.items():
        index = INDICES[key]
        top = max(float(np.abs(np.nan_to_num(values)).max()), _least_top(findings, key)) or 1.0
        levels = (-top if key in _SIGNED else 0, top)
        found[key] = Colouring(index.title, index.unit.format(signal_unit), index.meaning, values, levels)
    if kind is not None and np.isfinite(kind.votes).any():
        rows = {tuple(pair): votes for pair, votes in zip(kind.pairs.tolist(), kind.votes, strict=True)}
        silent = np.full(len(kind.classes), np.nan)
        votes = np.array([rows.get(tuple(pair), silent) for pair in findings.look.pairs.tolist()])
        for name, shares in zip(kind.classes, votes.T, strict=True):
            meaning = f"The probability of {name}, from this path alone"
            found[f"vote {name}"] = Colouring(f"Vote for {name}", "%", meaning, 100 * shares, (0, 100))
    return found


def _least_top(findings: Findings, key: str) -> float:
    """Scaled to its own values, a healthy plate's noise would look like damage."""
    look = findings.look
    if not (isinstance(look, Comparison) and look.health.usable.any()):
        return 0
    change = float(np.median(look.limits.most[look.health.usable]))
    tenth_radian_us = 1e5 / look.window.omega
    return {"correlation": change / 2, "energy": 100 * change, "amplitude": 10, "delay": tenth_radian_us}.get(key, 0)
