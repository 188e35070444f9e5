"""Saving THz results. The ending of the target's name picks the format."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from inspector.core.arrays import Floats, finite_range
from inspector.core.atomic import check_outputs, check_suffix
from inspector.core.hdf5 import HDF5_SUFFIXES, check_replaceable
from inspector.core.provenance import Provenance
from inspector.core.tables import TABLE_SUFFIXES, Cell, Table, about_lines, image_table, write_table
from inspector.report.map_figure import write_map_png
from inspector.thz.analysis import Analysis
from inspector.thz.assessment import Assessment, describe_dent
from inspector.thz.dents import Dent
from inspector.thz.depth import WHY_UNMEASURED
from inspector.thz.features import FEATURES
from inspector.thz.imaging import Image
from inspector.thz.points import Point, depth_at
from inspector.thz.scan import Scan
from inspector.thz.settings import Limits
from inspector.thz.writers import MAPS_FORMAT, write_maps

MAP_SUFFIXES = (*HDF5_SUFFIXES, ".csv", ".png")
FEATURE_SUFFIXES = (*HDF5_SUFFIXES, *TABLE_SUFFIXES)
_DENT_COLUMNS = (
    *("x_mm", "y_mm", "depth_mm", "depth_uncertainty_mm", "length_mm", "width_mm", "size_uncertainty_mm"),
    *("area_mm2", "width_over_depth", "spacing_mm", "lower_bound_because", "verdict", "verdict_reasons"),
)


def check_export(target: Path, suffixes: tuple[str, ...], source: Path) -> None:
    """Refuse a bad target before any long work is done for it."""
    check_outputs([(target, suffixes)], [source])
    if target.suffix.lower() in HDF5_SUFFIXES:
        check_replaceable(target, MAPS_FORMAT, source)


def export_depth(assessment: Assessment, limits: Limits, target: Path) -> None:
    depth, about = assessment.depth, assessment.summary(limits)
    meanings = "; ".join(f"{status.value} {why}" for status, why in WHY_UNMEASURED.items())
    maps = {
        "depth_mm": (depth.depth_mm, "mm"),
        "uncertainty_mm": (depth.uncertainty_mm, "mm"),
        "arrival_ps": (depth.arrival_ps, "ps"),
        "coating_ps": (depth.coating_ps, "ps"),
        "status": (depth.status, f"0 measured; {meanings}"),
        "undamaged": (depth.undamaged.astype(np.uint8), "1 where the reference surface was fitted"),
        **assessment.method_maps,
    }
    caption = " ".join([assessment.headline, "Hatched: unmeasured.", *assessment.cautions, *assessment.scan.assumed])
    image = Image(depth.depth_mm, "Depth", "mm")
    _export_map(target, assessment.scan, image, maps, about, caption, depth.colour_range_mm, assessment.dents)


def export_image(scan: Scan, image: Image, provenance: Provenance, target: Path) -> None:
    caption = " ".join(["Simulated scan."] * scan.simulated + list(scan.assumed))
    about = {"title": image.title, **asdict(provenance)}
    _export_map(target, scan, image, {"image": (image.values, image.unit)}, about, caption, finite_range(image.values))


def _export_map(
    target: Path,
    scan: Scan,
    image: Image,
    maps: Mapping[str, tuple[np.ndarray, str]],
    about: Mapping[str, Any],
    caption: str,
    levels: tuple[float, float],
    dents: Sequence[Dent] = (),
) -> None:
    suffix = check_suffix(target, MAP_SUFFIXES)
    if suffix == ".png":
        origin = f"Inspector {about['app_version']}, source SHA-256 {about['source_sha256'][:16]}."
        write_map_png(target, scan, image, f"{caption} {origin}".strip(), levels, dents)
    elif suffix == ".csv":
        corner = f"{image.title} ({image.unit}); y (mm) down; x (mm) across"
        table = image_table(image.values, scan.grid.x_mm, scan.grid.y_mm, corner, about_lines({**about, "dents": None}))
        write_table(table, target, scan.source)
    else:
        write_maps(target, scan, maps, about)


def dent_table(assessment: Assessment, limits: Limits) -> Table:
    def cell(value: Any) -> Cell:
        return "; ".join(value) if isinstance(value, tuple) else round(value, 4) if isinstance(value, float) else value

    described = (describe_dent(dent, limits) for dent in assessment.dents)
    rows = [[number, *(cell(dent[key]) for key in _DENT_COLUMNS)] for number, dent in enumerate(described, 1)]
    return Table(["dent", *_DENT_COLUMNS], rows, about_lines(assessment.summary(limits) | {"dents": None}))


def point_table(analysis: Analysis, points: Sequence[Point]) -> Table:
    scan, depth, provenance = analysis.scan, analysis.depth, analysis.provenance("features")
    header = ["point", "x_mm", "y_mm", *(feature.title_for(scan) for feature in FEATURES)]
    rows: list[list[Cell]] = [
        [f"P{number}", point.x_mm, point.y_mm, *point.features.values()] for number, point in enumerate(points, 1)
    ]
    if depth is not None:
        header += ["depth_mm", "uncertainty_mm", "unmeasured_because"]
        for row, point in zip(rows, points, strict=True):
            row += vars(depth_at(depth, point.pixel)).values()
    return Table(header, rows, about_lines(asdict(provenance)))


def export_features(analysis: Analysis, features: Mapping[str, Floats], target: Path) -> None:
    """Maps in HDF5, or a table with a row for each pixel."""
    scan, depth, provenance = analysis.scan, analysis.depth, analysis.provenance("features")
    maps = {feature.key: (features[feature.key], feature.unit_for(scan)) for feature in FEATURES}
    if depth is not None:
        maps |= {"depth_mm": (depth.depth_mm, "mm"), "uncertainty_mm": (depth.uncertainty_mm, "mm")}
    if check_suffix(target, FEATURE_SUFFIXES) in HDF5_SUFFIXES:
        write_maps(target, scan, maps, asdict(provenance))
        return
    columns = [*np.meshgrid(scan.grid.x_mm, scan.grid.y_mm), *(values for values, _ in maps.values())]
    rows = np.stack(columns, axis=-1).reshape(-1, len(columns)).tolist()
    about = {"units": {name: unit for name, (_, unit) in maps.items()}, **asdict(provenance)}
    write_table(Table(["x_mm", "y_mm", *maps], rows, about_lines(about)), target, scan.source)
