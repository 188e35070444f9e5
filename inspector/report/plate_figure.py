"""A Lamb inspection as a picture that stands alone."""

import textwrap
from pathlib import Path
from typing import Any

from inspector import __version__
from inspector.core.atomic import replacing
from inspector.core.errors import InspectorError
from inspector.lamb.inspection import Inspection
from inspector.lamb.settings import IMAGING_TITLES


def write_plate_png(target: Path, inspection: Inspection, title: str) -> None:
    from matplotlib.figure import Figure
    from matplotlib.patches import Circle

    field, layout, located, covered = inspection.field, inspection.layout, inspection.located, inspection.covered
    if field is None or layout is None or covered is None:
        raise InspectorError("A picture of the plate needs the sensors' positions. Give --sensors.")
    figure = Figure(figsize=(8, 7.5), layout="constrained")
    axes = figure.add_subplot(xlabel="x (mm)", ylabel="y (mm)", aspect="equal")
    axes.set_title(title, parse_math=False)
    if located:
        shown = axes.imshow(located.image, origin="lower", extent=located.grid.extent_mm, vmin=0, vmax=1)
        figure.colorbar(shown, ax=axes, shrink=0.8, label=f"{IMAGING_TITLES[located.method]} image (share of its peak)")
    if not covered.all():
        axes.contourf(
            field.grid.x_mm, field.grid.y_mm, ~covered, [0.5, 1], colors="none", hatches=["//"]
        ).set_edgecolor("0.6")
    for ends in field.ends[inspection.look.health.usable]:
        axes.plot(ends.real, ends.imag, color="0.6", linewidth=0.4)
    for number, place in zip(layout.numbers.tolist(), layout.xy_mm.tolist(), strict=True):
        fault = inspection.faults.get(number)
        axes.plot(*place, "X" if fault else "o", color="tab:red" if fault else "white", markeredgecolor="black")
        label: dict[str, Any] = {
            "xytext": (5, 5),
            "textcoords": "offset points",
            "bbox": {"color": "white", "pad": 0.5},
        }
        axes.annotate(f"{number} {fault}" if fault else str(number), place, fontsize=8, **label)
    if located and (position := inspection.position_mm):
        axes.add_patch(Circle(position, located.uncertainty_mm, fill=False, color="tab:red", linewidth=1.5))
    origin = f"Inspector {__version__}, source SHA-256 {(inspection.measurement.sha256 or 'unknown')[:16]}."
    caption = " ".join(
        [*inspection.verdict.reasons, "Hatched: no usable path passes near.", *inspection.assumed, origin]
    )
    figure.supxlabel(textwrap.fill(caption, 125), fontsize=8, parse_math=False)
    with replacing(target, inspection.measurement.source) as scratch:
        figure.savefig(scratch, dpi=150, format="png")
