"""Whether signals resemble those that a model learned from, by how their strength runs over time."""

import numpy as np
from scipy.spatial.distance import cdist

from inspector.core.arrays import Floats, Ints

BANDS = 16
_FAINTEST_GREY, _MARGIN = 0.01, 1.5


def outlines_of(pictures: Floats) -> Floats:
    return np.log(pictures.reshape(len(pictures), BANDS, -1).std(axis=2) + _FAINTEST_GREY)


def strangeness(outlines: Floats, known: Floats) -> float:
    """How far a measurement's typical path lies from the nearest known one."""
    return float(np.median(cdist(outlines, known).min(axis=1)))


def strangeness_limit(outlines: Floats, owners: Ints, groups: np.ndarray) -> float:
    """Somewhat more than a class's own measurements differ from those of its other groups. All are by picture."""
    seen = [
        strangeness(outlines[owners == one], outlines[groups != groups[owners == one][0]]) for one in np.unique(owners)
    ]
    return _MARGIN * float(np.quantile(seen, 0.9))
