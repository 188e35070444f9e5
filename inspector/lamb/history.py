"""Each index over a series of measurements, so that growth is seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from inspector.core.arrays import Floats, Ints
from inspector.core.progress import Progress, silent
from inspector.core.tables import Cell, Table, about_lines
from inspector.lamb.baselines import Baselines, distinct_names, prepare, records_in
from inspector.lamb.comparison import Comparison, compare
from inspector.lamb.indices import column_name, indices_of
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
        columns = [self.worst(key) if path is None else values[:, path] for key, values in self.values.items()]
        rows: list[list[Cell]] = []
        for at, (one, indices) in enumerate(zip(self.measurements, np.transpose(columns).tolist(), strict=True)):
            recorded = one.recorded.isoformat(" ", "seconds") if one.recorded else None
            rows.append([self.names[at], recorded, one.celsius, "yes" if self.is_covered[at] else "no", *indices])
        about = {
            "against": self.against,
            "frequency_khz": self.khz,
            "path": "worst" if path is None else "{}→{}".format(*self.pairs[path]),
            "assumed": list(dict.fromkeys(sentence for one in self.measurements for sentence in one.assumed)),
            "simulated": any(one.simulated for one in self.measurements),
        }
        header = ["measurement", "recorded", "celsius", "temperature_covered", *map(column_name, self.values)]
        return Table(header, rows, about_lines(about))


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
    frequency_hz, comparisons = records_in(series[0], baselines.focus)[0].frequency_hz, list[Comparison]()
    for one in series:
        progress(len(comparisons) / len(series), "Following the series")
        comparisons.append(compare(replace(one, records=(one.record_at(frequency_hz),)), baselines)[0])
    indices = [indices_of(one) for one in comparisons]
    values = {key: np.array([one[key] for one in indices]) for key in indices[0]}
    covered = [one.heat.is_covered for one in comparisons]
    return History(
        tuple(series), distinct_names(series), comparisons[0].khz, comparisons[0].pairs, values, covered, against
    )
