"""Where the sensors are on the plate."""

from dataclasses import dataclass

import numpy as np

from inspector.core.arrays import Floats, Ints
from inspector.core.errors import InspectorError


@dataclass(frozen=True, eq=False)
class Layout:
    numbers: Ints
    """Each sensor's number, from 1, ascending."""
    xy_mm: Floats
    """(sensors, 2)"""
    name: str = "The sensor table"
    assumed: tuple[str, ...] = ()

    def places_of(self, numbers: Ints) -> Floats:
        """Positions in the shape of `numbers`, with x and y along a new last axis."""
        if missing := sorted(set(np.ravel(numbers).tolist()) - set(self.numbers.tolist())):
            raise InspectorError(
                f"{self.name} does not fit the measurement: it has no position for {sensors_text(missing)}. "
                f"It lists {sensors_text(self.numbers.tolist())}."
            )
        return self.xy_mm[np.searchsorted(self.numbers, numbers)]


def sensors_text(numbers: list[int]) -> str:
    return f"sensor{'s' * (len(numbers) != 1)} {', '.join(map(str, numbers))}"
