"""One number for each path."""

from dataclasses import dataclass

import numpy as np

from inspector.core.arrays import Floats
from inspector.lamb.comparison import Comparison, Look

DEFAULT_INDEX = "correlation"


@dataclass(frozen=True)
class Index:
    title: str
    unit: str
    """`{}` stands for the signals' unit."""
    meaning: str


INDICES = {
    "correlation": Index("Correlation", "1 − ρ", "One less the correlation with the compensated baseline"),
    "energy": Index("Residual energy", "%", "The residual's energy, as a share of the signal's"),
    "amplitude": Index("Amplitude", "%", "The change in amplitude"),
    "delay": Index("Delay", "µs", "The phase delay beyond what heat explains, within half a cycle"),
    "peak": Index("Peak", "{}", "The envelope's highest value inside the gate"),
    "arrival": Index("Arrival", "µs", "The flight time of the strongest packet"),
}


def indices_of(look: Look) -> dict[str, Floats]:
    """Those that can be had, by their key in `INDICES`. NaN for a path that is left out."""
    time_s, waves = look.window.finer(look.heard.waves * look.window.weight, 8)
    found = {"peak": np.abs(waves).max(axis=1), "arrival": 1e6 * time_s[np.abs(waves).argmax(axis=1)]}
    if isinstance(look, Comparison):
        compensated = look.compensated
        found = {
            "correlation": 1 - np.sqrt(np.clip(1 - compensated.change, 0, 1)),
            "energy": 100 * compensated.change,
            "amplitude": 100 * (compensated.level - 1),
            "delay": 1e6 * compensated.lag_rad / look.window.omega,
        } | found
    return {key: np.where(look.health.usable, values, np.nan) for key, values in found.items()}


def column_name(key: str) -> str:
    return key + {"%": "_percent", "µs": "_us"}.get(INDICES[key].unit, "")
