"""One interrogation of a structure: a signal for each path, at one or more burst frequencies."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inspector.core.arrays import Floats, Ints
from inspector.core.errors import InspectorError
from inspector.lamb.layout import Layout

SAME_FREQUENCY_SHARE = 0.04
"""Burst frequencies that were estimated from signals differ by up to this much."""


def distinct_paths(pairs: NDArray[Any]) -> Ints:
    """The first row for each two ends, whichever of them sends."""
    return np.unique(np.sort(pairs, axis=1), axis=0, return_index=True)[1]


def row_of_path(pairs: Ints, pair: tuple[int, int]) -> int:
    if not (rows := np.flatnonzero((pairs == pair).all(axis=1))).size:
        raise InspectorError(f"There is no path from actuator {pair[0]} to sensor {pair[1]}.")
    return int(rows[0])


@dataclass(frozen=True, eq=False)
class Record:
    """Every path at one burst frequency. Time zero is the start of the burst."""

    pairs: Ints
    """(paths, 2): actuator and sensor, numbered from 1. No pair appears twice."""
    signals: Floats
    """(paths, samples), in the measurement's unit, with gains undone. NaN where nothing was recorded."""
    sample_rate_hz: float
    start_s: Floats
    """(paths,): the time of each path's first sample."""
    frequency_hz: float
    burst_s: float
    """How long the burst lasts. A recorded excitation has the centre of its energy at exactly half of this."""
    excitation: Floats | None = None
    """(paths, samples), in volts, when it was recorded."""


@dataclass(frozen=True, eq=False)
class Measurement:
    source: Path
    records: tuple[Record, ...]
    """By ascending frequency."""
    celsius: float | None = None
    recorded: datetime | None = None
    layout: Layout | None = None
    unit: str = "V"
    simulated: bool = False
    assumed: tuple[str, ...] = ()
    """Sentences that are shown with every result."""
    metadata: Mapping[str, str] = field(default_factory=dict)
    sha256: str | None = None
    """Of its file, or of its files' hashes joined in name order. None when it was not read from any."""

    @property
    def name(self) -> str:
        return self.source.name

    def describe(self) -> dict[str, Any]:
        """The counts and the sample rate are those at the lowest frequency."""
        first = self.records[0]
        return {
            "source": self.name,
            "paths": len(first.pairs),
            "samples": first.signals.shape[1],
            "sample_rate_hz": first.sample_rate_hz,
            "frequencies_khz": [record.frequency_hz / 1e3 for record in self.records],
            "cycles": round(first.burst_s * first.frequency_hz, 1),
            "has_excitation": first.excitation is not None,
            "unit": self.unit,
            "celsius": self.celsius,
            "recorded": self.recorded and self.recorded.isoformat(timespec="seconds"),
            "has_positions": self.layout is not None,
            "simulated": self.simulated,
            "assumed": self.assumed,
        }

    def record_at(self, frequency_hz: float) -> Record:
        nearest = min(self.records, key=lambda record: abs(record.frequency_hz - frequency_hz))
        if abs(nearest.frequency_hz - frequency_hz) > SAME_FREQUENCY_SHARE * frequency_hz:
            held = ", ".join(f"{record.frequency_hz / 1e3:.4g}" for record in self.records)
            raise InspectorError(f"{self.name} holds bursts of {held} kHz, and none of {frequency_hz / 1e3:.4g} kHz.")
        return nearest
