"""Saving Lamb results. The ending of the target's name picks the format."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from inspector.core.atomic import check_suffix
from inspector.core.errors import InspectorError
from inspector.core.tables import TABLE_SUFFIXES, Cell, Table, about_lines, image_table, write_table
from inspector.lamb.indices import column_name
from inspector.lamb.inspection import Inspection
from inspector.lamb.measurement import row_of_path
from inspector.lamb.waveforms import waveforms
from inspector.report.plate_figure import write_plate_png

IMAGE_SUFFIXES = (".png", *TABLE_SUFFIXES)
_ABOUT = ("source", "source_sha256", "frequency_khz", "gate_us", "baselines", "assumed", "simulated", "app_version")


def headline(summary: Mapping[str, Any]) -> str:
    place = summary["location_mm"]
    where = f" at ({place[0]:.0f}, {place[1]:.0f}) ± {summary['uncertainty_mm']:.0f} mm" if place else ""
    return f"{summary['verdict']}{where}{' (simulated)' * summary['simulated']}"


def verdict_table(summaries: Sequence[Mapping[str, Any]]) -> Table:
    def cell(value: Any) -> Cell:
        return (
            " ".join(map(str, value)) if isinstance(value, list) else str(value) if isinstance(value, bool) else value
        )

    first, rest = (
        ("source", "verdict", "kind"),
        (
            "uncertainty_mm",
            "faulty_sensors",
            "celsius",
            "reasons",
            "assumed",
            "simulated",
            "model_id",
            "source_sha256",
            "app_version",
        ),
    )
    rows = [
        [*(one[key] for key in first), *(one["location_mm"] or (None, None)), *(cell(one[key]) for key in rest)]
        for one in summaries
    ]
    return Table([*first, "x_mm", "y_mm", *rest], rows, about_lines({"baselines": summaries[0]["baselines"]}))


def _about(inspection: Inspection, **more: object) -> dict[str, str]:
    summary = inspection.summary()
    return about_lines({key: summary[key] for key in _ABOUT} | {"signal_unit": inspection.measurement.unit} | more)


def index_table(inspection: Inspection) -> Table:
    values = np.array([*inspection.indices.values()]).T.tolist()
    rows = [[*pair, *row] for pair, row in zip(inspection.look.pairs.tolist(), values, strict=True)]
    return Table(["actuator", "sensor", *map(column_name, inspection.indices)], rows, _about(inspection))


def waveform_table(inspection: Inspection, pair: tuple[int, int]) -> Table:
    row = row_of_path(inspection.look.pairs, pair)
    drawn = waveforms(inspection.look, row, inspection.layout, inspection.structure.laminate)
    columns = (
        {"time_us": drawn.time_us} | drawn.curves | {f"{name}_envelope": one for name, one in drawn.envelopes.items()}
    )
    about = _about(inspection, expected_arrivals_us=drawn.arrivals_us or None)
    return Table(list(columns), np.array([*columns.values()]).T.tolist(), about)


def export_image(inspection: Inspection, target: Path) -> None:
    located, summary = inspection.located, inspection.summary()
    if check_suffix(target, IMAGE_SUFFIXES) == ".png":
        write_plate_png(target, inspection, f"{summary['source']}: {headline(summary)}")
    elif located is None:
        raise InspectorError(f"{summary['source']} is {summary['verdict']}, and has no damage image.")
    else:
        corner = "Damage image (0 to 1); y (mm) down; x (mm) across"
        write_table(
            image_table(located.image, located.grid.x_mm, located.grid.y_mm, corner, about_lines(summary)), target
        )
