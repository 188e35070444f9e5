"""Each index over a series of measurements, so that growth is seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from inspector.core.arrays import Floats, Ints
from inspector.core.progress import Progress, silent
from inspector.core.tables import Cell, Table
from inspector.lamb.baselines import Baselines, distinct_names, prepare, records_in
from inspector.lamb.comparison import compare
from inspector.lamb.indices import indices_of
from inspector.lamb.measurement import Measurement
from inspector.lamb.settings import Focus


@dataclass(frozen=True, eq=False)
class History:
    measurements: tuple[Measurement, ...]
    """By date if all have one, else as given."""
    names: list[str]
    khz: float
    pairs: Ints
    values: dict[str, Floats]
    """By index: (measurements, paths), NaN where a path is left out."""
    is_covered: list[bool]
    """Whether the baselines cover each one's temperature. If not, its indices may show heat."""
    against: str

    def worst(self, index: str) -> Floats:
        """Each measurement's value that lies farthest from zero."""
        values = self.values[index]
        return values[np.arange(len(values)), np.abs(np.nan_to_num(values)).argmax(axis=1)]

    def table(self, path: int | None = None) -> Table:
        """For one row of `pairs`, or else each index's worst path."""
        columns = np.array(
            [self.worst(key) if path is None else values[:, path] for key, values in self.values.items()]
        )
        rows: list[list[Cell]] = [
            [
                name,
                one.recorded and one.recorded.isoformat(" ", "seconds"),
                one.celsius,
                "yes" if covered else "no",
                *row,
            ]
            for name, one, covered, row in zip(
                self.names, self.measurements, self.is_covered, columns.T.tolist(), strict=True
            )
        ]
        units = {"energy": "_percent", "amplitude": "_percent", "delay": "_us", "arrival": "_us"}
        header = [
            "measurement",
            "recorded",
            "celsius",
            "temperature_covered",
            *(key + units.get(key, "") for key in self.values),
        ]
        about = {
            "against": self.against,
            "frequency_khz": f"{self.khz:g}",
            "path": "worst" if path is None else "{}→{}".format(*self.pairs[path]),
        }
        return Table(
            header, rows, about | ({"simulated": "yes"} if any(one.simulated for one in self.measurements) else {})
        )


def history(
    measurements: Sequence[Measurement],
    baselines: Baselines | None,
    focus: Focus | None = None,
    progress: Progress = silent,
) -> History:
    """With no baselines, the first measurement serves as one. The lowest frequency in focus is used."""
    series = list(measurements)
    if all(one.recorded for one in series):
        series.sort(key=lambda one: (one.recorded or datetime.min).replace(tzinfo=None))
    against = f"{len(baselines.measurements)} baselines" if baselines else f"the first measurement, {series[0].name}"
    baselines = baselines or prepare(series[:1], focus)
    frequency_hz, comparisons = records_in(series[0], baselines.focus)[0].frequency_hz, []
    for one in series:
        progress(len(comparisons) / len(series), "Following the series")
        comparisons.append(compare(replace(one, records=(one.record_at(frequency_hz),)), baselines)[0])
    indices = [indices_of(one) for one in comparisons]
    values = {key: np.array([one[key] for one in indices]) for key in indices[0]}
    covered = [one.heat.is_covered for one in comparisons]
    return History(
        tuple(series), distinct_names(series), comparisons[0].khz, comparisons[0].pairs, values, covered, against
    )
