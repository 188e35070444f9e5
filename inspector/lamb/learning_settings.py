"""What the user chooses about learning from pictures. Free of NumPy and torch, so that `--help` can use it."""

from typing import Literal

KIND_TASK = "lamb-kind"
Variant = Literal["residual", "raw"]
"""A picture shows the baseline residual at a fixed scale, or as published, the recorded signal from least to most."""
