"""A ready table of the six features and depth, from Inspector or from anywhere else."""

import csv
import json
import shlex
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from inspector.core.errors import InspectorError, NeedsAnswer, Question
from inspector.core.labels import MM_PER_UNIT, unit_in, words
from inspector.core.reading import refusing_damage
from inspector.core.text import Records, parse_records, read_table_text
from inspector.thz.dataset import FORMAT_VERSION, INPUTS, SPECIMEN, TRUTH, Dataset, specimen_name
from inspector.thz.invariants import CONDITIONS, FLIGHT_DEVIATION, INVARIANTS
from inspector.thz.readers.labels import PS_PER_UNIT, without_unit

_NEEDED = (*INPUTS["published"], TRUTH)
_FROM_SCANS = (*INVARIANTS, *CONDITIONS, FLIGHT_DEVIATION)
_DEEPEST_MM, _FEWEST_ROWS_EACH = 50, 4
_SPECIMEN_WORDS = {"specimen", "sample", "coupon", "panel", "part"}


def read_dataset(path: Path, depth_unit: str | None = None) -> Dataset:
    with refusing_damage(path):
        text = read_table_text(path)
        table = parse_records(text, path.name, len(_NEEDED) - 1)
        about = _about(table)
    if about.get("thz_dataset_version", 0) > FORMAT_VERSION:
        raise InspectorError(f"{path.name} was written by a newer Inspector. Upgrade to read it.")
    assumed, meanings = list(about.get("assumed", ())), [_meaning(name) for name in table.names]
    if len(meanings) == len(_NEEDED) and not any(meanings[:-1]):
        meanings = list(_NEEDED)
        assumed.append(f"The columns of {path.name} are taken in the paper's order, with depth last.")
    for key in _NEEDED:
        if meanings.count(key) != 1:
            raise InspectorError(
                f"{path.name} has {meanings.count(key)} columns for {key.replace('_', ' ')}. "
                f"It needs one each of {', '.join(_NEEDED)}."
            )
    left_out = {"", SPECIMEN, *(() if set(_FROM_SCANS) <= set(meanings) else _FROM_SCANS)}
    columns = {key: table.numbers(column) for column, key in enumerate(meanings) if key not in left_out}
    columns["peak_time_ps"] *= PS_PER_UNIT[unit_in(table.names[meanings.index("peak_time_ps")], PS_PER_UNIT) or "ps"]

    unit = unit_in(table.names[meanings.index(TRUTH)], MM_PER_UNIT) or depth_unit
    depths = np.abs(columns[TRUTH][np.isfinite(columns[TRUTH])])
    if unit is None and depths.size and (deep := np.quantile(depths, 0.95)) > 10:
        preview = f"they reach about {deep:g}"
        raise NeedsAnswer(
            path.name, Question("depth_unit", "Its depths have no unit. Which is it?", ("um", "mm"), preview)
        )
    if unit is None:
        assumed.append(f"The depths in {path.name} have no unit; mm is assumed.")
    columns[TRUTH] *= MM_PER_UNIT[unit or "mm"]
    whole = np.isfinite(sum(columns.values(), np.zeros(len(table.rows)))) & (np.abs(columns[TRUTH]) <= _DEEPEST_MM)
    if not whole.all():
        assumed.append(
            f"{(~whole).sum()} rows of {path.name} lack a number, or hold a no-data depth, and are left out."
        )

    specimens = _specimens(table.texts(meanings.index(SPECIMEN)) if SPECIMEN in meanings else [""] * len(whole), path)
    if len(np.unique(specimens)) > max(1, len(specimens) / _FEWEST_ROWS_EACH):
        specimens = _specimens([""] * len(whole), path)
        assumed.append(f"The sample column of {path.name} counts rows, so the file is taken as one specimen.")
    copying = f"inspector thz dataset {shlex.quote(path.name)} --depth-unit {unit or 'mm'} --out data.csv"
    made_by, spectra = tuple(about.get("made_by") or [copying]), about.get("spectra", {})
    return Dataset(columns, specimens, bool(about.get("simulated")), spectra, tuple(assumed), made_by).rows(whole)


def _about(table: Records) -> dict[str, Any]:
    rows = (row for row in csv.reader(table.preamble) if len(row) >= 2)
    return {
        row[0][2:]: json.loads(row[1])
        for row in rows
        if row[0] in ("# thz_dataset_version", "# simulated", "# spectra", "# made_by", "# assumed")
    }


def _meaning(name: str) -> str:
    if name in (*_NEEDED, *_FROM_SCANS):
        return name
    said = set(words(name))
    if without_unit(name) in ("x", "y") and unit_in(name, MM_PER_UNIT) in (None, "mm"):
        return f"{without_unit(name)}_mm"
    if "depth" in said or without_unit(name) == "z":
        return TRUTH
    if said & _SPECIMEN_WORDS:
        return SPECIMEN
    if said & {"baseline", "absorbance", "absorption", "abs"}:
        return "absorbance_baseline" if "baseline" in said else "absorbance_peak"
    if said & {"area", "areas", "integral"}:
        return "spectral_area"
    if said & {"frequency", "freq", "spectral", "spectrum", "fd"}:
        return "spectral_peak"
    if said & {"value", "amplitude"}:
        return "peak_value"
    if said & {"intensity", "intensities"}:
        return "peak_value" if "time" in said else "spectral_peak"
    return "peak_time_ps" if said & {"time", "tof"} else ""


def _specimens(cells: list[str], path: Path) -> np.ndarray:
    """A blank cell goes on with the name above it, as merged cells are saved."""
    return np.array(list(accumulate(cells, lambda above, cell: cell or above, initial=specimen_name(path)))[1:])
