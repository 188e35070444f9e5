"""Answers to what a scan file may leave unsaid."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from inspector.core.answers import Answers

TimeUnit = Literal["fs", "ps", "ns", "s", "mm-path", "mm-travel"]
LengthUnit = Literal["um", "mm", "cm", "m", "in"]
Axes = Literal["yxt", "xyt", "tyx", "txy", "ytx", "xty"]


@dataclass(frozen=True)
class ReadOptions(Answers):
    """Units, pitch and axes fill in for a file that does not state them. The rest always apply."""

    RANGES: ClassVar = {
        "time_step_ps": (0.0005, 1),
        "pitch_mm": (0.001, 100),
        "pitch_y_mm": (0.001, 100),
        "columns": (1, 1e6),
        "incidence_deg": (0, 75),
    }

    measurement: str | None = None
    """Which measurement, array or column to read, by name."""
    time_unit: TimeUnit | None = None
    """Unit of the time axis; mm-travel is that of a delay mirror, mm-path the optical path."""
    time_step_ps: float | None = None
    """Time between samples, for a file whose time axis is missing or only counts."""
    length_unit: LengthUnit | None = None
    """Unit of the positions."""
    pitch_mm: float | None = None
    """Distance between pixels, for a file with no positions."""
    pitch_y_mm: float | None = None
    """Distance between rows, if it differs from the pitch."""
    axes: Axes | None = None
    """Order of a cube's axes."""
    columns: int | None = None
    """Pixels in a row, for a list of traces with no positions."""
    serpentine: bool | None = None
    """Whether every second row was stored backwards. By default the traces show it."""
    mode: Literal["reflection", "transmission"] | None = None
    """How the scan was taken."""
    incidence_deg: float | None = None
    """Angle between the beam and the surface's normal."""
