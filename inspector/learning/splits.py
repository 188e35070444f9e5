"""Dividing rows so that related ones stay together."""

import numpy as np

from inspector.core.arrays import Floats, Ints

Split = tuple[Ints, Ints]
"""The rows to learn from, and the rows to judge by."""
_DRAWS = 300


def folds_by_group(groups: np.ndarray, folds: int, seed: int) -> Ints:
    """Each row's fold. A group is never divided, so there are no more folds than groups."""
    names, group_of = np.unique(groups, return_inverse=True)
    return (np.random.default_rng(seed).permutation(len(names)) % folds)[group_of]


def held_out(fold_of: Ints, rows: Ints | None = None) -> list[Split]:
    """One split for each fold. `rows` gives the row numbers that `fold_of` speaks of."""
    rows = np.arange(len(fold_of)) if rows is None else rows
    return [(rows[fold_of != fold], rows[fold_of == fold]) for fold in np.unique(fold_of)]


def blocks(positions: Floats, across: int) -> Ints:
    """Each row's cell on a grid of `across` cells a side, over positions given as (rows, dimensions)."""
    span = np.ptp(positions, axis=0)
    cells = np.minimum((positions - positions.min(axis=0)) / np.where(span > 0, span, 1) * across, across - 1)
    return cells.astype(int) @ across ** np.arange(positions.shape[1])


def folds_sharing_classes(groups: np.ndarray, classes: Ints, folds: int, seed: int) -> Ints:
    """As `folds_by_group`, choosing among many draws the one that spreads each class most evenly over the folds."""

    def lopsidedness(fold_of: Ints) -> tuple[bool, float]:
        shares = [np.bincount(fold_of[classes == one]) / np.sum(classes == one) for one in np.unique(classes)]
        return any(share.max() == 1 for share in shares), sum(float(share @ share) for share in shares)

    return min((folds_by_group(groups, folds, _DRAWS * seed + draw) for draw in range(_DRAWS)), key=lopsidedness)


def set_aside(classes: Ints, share: float, seed: int) -> Split:
    """A random share of each class, and at least one row of it, to judge by."""
    generator = np.random.default_rng(seed)
    orders = (generator.permutation(np.flatnonzero(classes == one)) for one in np.unique(classes))
    judged = np.concatenate([order[: max(1, round(share * len(order)))] for order in orders])
    return np.setdiff1d(np.arange(len(classes)), judged), judged
