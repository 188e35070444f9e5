"""What names such as `Time_abs/ps`, `dx [mm]` and `xPos` say."""

from functools import lru_cache

from inspector.core.labels import MM_PER_UNIT, TIME_WORDS, unit_in, words

PS_PER_UNIT = {"fs": 1e-3, "ps": 1.0, "ns": 1e3, "us": 1e6, "ms": 1e9, "s": 1e12}
PS_PER_STAGE_UNIT = {"mm-path": 1 / 0.299792458, "mm-travel": 2 / 0.299792458}
"""For a delay given as optical path, or as the travel of a mirror that the beam goes to and from."""
_REFERENCE_WORDS = {"ref", "reference", "background", "baseline", "bg", "dark"}


@lru_cache(4096)
def without_unit(label: str) -> str:
    """The label's words run together, less any unit: `X_min [mm]` gives `xmin`."""
    parts = words(label)
    has_unit = len(parts) > 1 and unit_in(
        label, PS_PER_UNIT | MM_PER_UNIT | dict.fromkeys(("deg", "degrees", "rad"), 1.0)
    )
    return "".join(parts[:-1] if has_unit else parts)


def names_time(label: str) -> bool:
    return bool(TIME_WORDS & set(words(label))) or unit_in(label, {"ps": 1, "fs": 1}) is not None


def names_stage(label: str) -> bool:
    return bool({"z", "stage", "position", "pos"} & set(words(label))) or unit_in(label, MM_PER_UNIT) is not None


def names_frequency(label: str) -> bool:
    parts = words(label)
    return parts in (["f"], ["thz"]) or any(
        part.startswith(("freq", "wavenum")) or (part in ("thz", "ghz", "hz") and parts[0] == "f") for part in parts
    )


def names_reference(label: str) -> bool:
    return bool(_REFERENCE_WORDS & set(words(label)))
