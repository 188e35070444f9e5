"""Microscope truth: point clouds and height maps, as points in millimetres."""

import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inspector.core.arrays import Floats
from inspector.core.errors import InspectorError, NeedsAnswer, Question
from inspector.core.labels import MM_PER_UNIT, axis_named, unit_in, words
from inspector.core.reading import refusing_damage
from inspector.core.text import filled_lines, find_dialect, parse_numbers, read_text

MOST_POINTS = 40_000_000
_FEWEST_POINTS = 50


@dataclass(frozen=True)
class Cloud:
    source: Path
    format: str
    points_mm: Floats
    """(points, 3). Whether z is height or depth is left to the registration."""
    assumed: tuple[str, ...] = ()
    answers: str = ""
    """The command-line options that it was read with."""

    @property
    def size_mm(self) -> tuple[float, ...]:
        return tuple(np.ptp(self.points_mm, axis=0).tolist())


@dataclass(frozen=True)
class _Stored:
    format: str
    points: Floats
    units: tuple[str | None, ...]
    """Of x, y and z, where the file states them."""
    assumed: tuple[str, ...] = ()


def read_cloud(path: Path, xy_unit: str | None = None, z_unit: str | None = None) -> Cloud:
    """The units fill in for a file that does not state them."""
    with refusing_damage(path):
        with path.open("rb") as stream:
            is_ply = stream.read(3) == b"ply"
        stored = _ply(path) if is_ply else _x3p(path) if zipfile.is_zipfile(path) else _text(path)
    points = stored.points[np.isfinite(stored.points).all(axis=1)]
    if not _FEWEST_POINTS <= len(points) <= MOST_POINTS or not np.ptp(points[:, :2], axis=0).all():
        raise InspectorError(
            f"{path.name} holds {len(points):,} points; a surface needs "
            f"{_FEWEST_POINTS} to {MOST_POINTS:,}, spread in x and y."
        )

    scales, spans = [], np.ptp(points, axis=0)
    for stated, (key, given, what) in zip(
        stored.units, [("xy_unit", xy_unit, "x and y")] * 2 + [("z_unit", z_unit, "z")], strict=True
    ):
        if (unit := stated or given) is None:
            preview = f"{len(points):,} points span {spans[0]:.4g} × {spans[1]:.4g} in x and y, and {spans[2]:.4g} in z"
            question = Question(
                key, f"It does not state the unit of {what}. Which is it?", ("mm", "um", "nm", "m", "in"), preview
            )
            raise NeedsAnswer(path.name, question)
        scales.append(MM_PER_UNIT[unit])
    answers = "".join(f" --{name}-unit {unit}" for name, unit in (("xy", xy_unit), ("z", z_unit)) if unit)
    return Cloud(path, stored.format, points * scales, stored.assumed, answers)


def _unit_among(text: str) -> str | None:
    units = (unit_in(word, MM_PER_UNIT) for word in words(text) if word != "in")
    return next((unit for unit in units if unit), None)


def _stated_unit(lines: list[str] | tuple[str, ...]) -> str | None:
    """The one unit that a `units` line gives. Where it gives several, they are asked for."""
    said = (word for line in lines if {"unit", "units"} & set(words(line)) for word in words(line))
    units = {_unit_among(word) for word in said} - {None}
    return units.pop() if len(units) == 1 else None


def _ply(path: Path) -> _Stored:
    from trimesh.exchange.ply import load_ply

    with path.open("rb") as stream:
        header = stream.read(4096).split(b"end_header")[0].decode(errors="replace")
        stream.seek(0)
        points = np.asarray(load_ply(stream, skip_materials=True).get("vertices", np.empty((0, 3))), float)
    if (claimed := re.search(r"element vertex (\d+)", header)) and int(claimed[1]) != len(points):
        raise InspectorError(f"{path.name} is cut short: it holds {len(points)} of its {claimed[1]} points.")
    return _Stored("PLY", points, (_stated_unit(header.splitlines()),) * 3)


def _x3p(path: Path) -> _Stored:
    import x3pio

    try:
        layer = x3pio.read(path).layers[0]
    except x3pio.X3pError as error:
        raise InspectorError(f"{path.name} is no sound X3P file: {error}") from error
    return _Stored("X3P", np.asarray(layer.points(), float).reshape(-1, 3), ("m",) * 3)


def _text(path: Path) -> _Stored:
    text = read_text(path)
    lines = [line for line in text.splitlines() if line.strip()]  # A row of bare separators is a row of heights.
    starts = [" ".join(words(line[:40])) for line in lines[:200]]
    if any(start.startswith("xy calibration") for start in starts):
        return _keyence(path, lines, starts)
    if header := next(
        (index for index, start in enumerate(starts) if start.replace(" ", "").startswith("dataline")), None
    ):
        return _olympus(path, lines[:header], lines[header + 1 :])

    table = parse_numbers(text, path.name)
    named = [axis_named(name) or ("z" if {"z", "height", "depth"} & set(words(name)) else "") for name in table.names]
    if not set("xyz") <= set(named) and not 3 <= len(named) <= 10:
        raise InspectorError(f"{path.name} has {len(named)} columns of numbers, where a point cloud has x, y and z.")
    columns = [named.index(axis) for axis in "xyz"] if set("xyz") <= set(named) else [0, 1, 2]
    units = tuple(unit_in(table.names[column], MM_PER_UNIT) or _stated_unit(table.preamble) for column in columns)
    return _Stored("Point list", table.values[:, columns], units)


def _matrix(path: Path, lines: list[str], skip: int = 0) -> Floats:
    """Heights, with NaN for a blank cell, less `skip` leading columns."""
    if (layout := find_dialect(filled_lines("\n".join(lines))[0], is_ragged=True)) is None:
        raise InspectorError(f"{path.name} holds no matrix of heights.")
    dialect = layout[0]
    rows = [dialect.numbers(line, skip) for line in lines]
    if len({len(row) for row in rows}) > 1:
        raise InspectorError(f"{path.name} is cut short or damaged: its rows of heights differ in length.")
    heights = np.array(rows)
    return heights[:, :-1] if np.isnan(heights[:, -1]).all() else heights


def _as_points(heights: Floats, step_x: float, step_y: float) -> Floats:
    """The first row is the top of the picture."""
    x, y = np.meshgrid(np.arange(heights.shape[1]) * step_x, np.arange(len(heights))[::-1] * step_y)
    return np.column_stack([x.ravel(), y.ravel(), heights.ravel()])


def _number_in(line: str) -> float:
    if (found := re.search(r"\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?", line)) is None:
        raise ValueError(f"no number in “{line[:60]}”")
    return float(found[0].replace(",", "."))


def _keyence(path: Path, lines: list[str], starts: list[str]) -> _Stored:
    if "height" not in starts:
        raise InspectorError(f"{path.name} is a Keyence export with no Height data.")
    header = {
        start.split()[0]: line for start, line in zip(starts[: starts.index("height")], lines, strict=False) if start
    }
    heights = _matrix(path, lines[starts.index("height") + 1 :])
    stated = tuple(round(_number_in(header[key])) for key in ("vertical", "horizontal"))
    if heights.shape[0] != stated[0] or heights.shape[1] > stated[1]:
        raise InspectorError(
            f"{path.name} states {stated[1]} × {stated[0]} points but holds {heights.shape[1]} × {len(heights)}."
        )
    step, across = _number_in(header["xy"]), _unit_among(header["xy"])
    return _Stored(
        "Keyence height map", _as_points(heights, step, step), (across, across, _unit_among(header.get("unit", "")))
    )


def _olympus(path: Path, header: list[str], lines: list[str]) -> _Stored:
    resolutions = [line for line in header if "resolution" in line.lower()]
    resolutions = resolutions if len(resolutions) == 3 else header[3:6]
    step_x, step_y, step_z = map(_number_in, resolutions)
    heights = _matrix(path, lines, skip=1)
    are_counts = bool((np.nan_to_num(heights) % 1 == 0).all())
    how = (
        "are whole numbers, taken as steps of the z resolution"
        if are_counts
        else "are taken in the z resolution's unit"
    )
    units = tuple(_unit_among(line) or _stated_unit(header) for line in resolutions)
    points = _as_points(heights * step_z if are_counts else heights, step_x, step_y)
    return _Stored("Olympus height map", points, units, (f"The heights in {path.name} {how}.",))
