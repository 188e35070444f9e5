"""What the user chooses about an inspection. Free of NumPy, so that `--help` can use it."""

from dataclasses import dataclass
from typing import Literal

SHIPPED_CLASSIFIER = "lamb-kind"
Imaging = Literal["echo", "onset", "das", "rapid"]
IMAGING_TITLES: dict[Imaging, str] = {
    "echo": "Echo-aware",
    "onset": "First arrivals",
    "das": "Delay-and-sum",
    "rapid": "RAPID",
}


@dataclass(frozen=True)
class Focus:
    """The part of each signal that is judged."""

    khz: float | None = None
    """Use only this burst frequency. By default, all that the measurement holds."""
    gate_us: tuple[float, float] | None = None
    """Start and end of the gate, after the burst's start. By default, from the end of the crosstalk on."""
    band_khz: tuple[float, float] | None = None
    """Low and high end of the band-pass. By default, the burst's own band."""
