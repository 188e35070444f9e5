"""How measurements were taken. Those that a model learns from must agree, and it answers only for others like them."""

from collections.abc import Mapping, Sequence

from inspector.core.errors import InspectorError
from inspector.lamb.baselines import records_in
from inspector.lamb.comparison import Look
from inspector.lamb.measurement import SAME_FREQUENCY_SHARE, Measurement, Record
from inspector.lamb.settings import Focus

Ranges = dict[str, tuple[float, float]]
_CONDITIONS = {
    # Each one's name, its unit, and the shares by which it may be lower and higher than in training.
    "sample_rate_mhz": ("sample rate", " MS/s", 2e-3, 2e-3),
    "frequency_khz": ("burst frequency", " kHz", SAME_FREQUENCY_SHARE, SAME_FREQUENCY_SHARE),
    "burst_us": ("burst length", " µs", 0.2, 0.2),
    "band_khz": ("band width", " kHz", 0.2, 0.2),
    "paths": ("number of usable paths", "", 0.5, 0),
}


def _of_record(record: Record) -> dict[str, float]:
    return {
        "sample_rate_mhz": record.sample_rate_hz / 1e6,
        "frequency_khz": record.frequency_hz / 1e3,
        "burst_us": record.burst_s * 1e6,
    }


def _of_look(look: Look) -> dict[str, float]:
    low_hz, high_hz = look.window.band_hz
    return _of_record(look.record) | {"band_khz": (high_hz - low_hz) / 1e3, "paths": int(look.health.usable.sum())}


def check_alike(measurements: Sequence[Measurement], focus: Focus) -> None:
    first, *others = (_of_record(records_in(measurement, focus)[0]) for measurement in measurements)
    for measurement, conditions in zip(measurements[1:], others, strict=True):
        for key, value in conditions.items():
            title, unit, share, _ = _CONDITIONS[key]
            if abs(value / first[key] - 1) > share:
                raise InspectorError(
                    f"The {title}s are mixed: {measurement.name} has {value:.4g}{unit}, and {measurements[0].name} "
                    f"has {first[key]:.4g}{unit}. A model could tell the classes by that. Use measurements taken alike."
                )


def ranges_around(looks: Sequence[Look]) -> Ranges:
    seen = [_of_look(look) for look in looks]
    return {
        key: (min(one[key] for one in seen) * (1 - below), max(one[key] for one in seen) * (1 + above))
        for key, (_, _, below, above) in _CONDITIONS.items()
    }


def why_outside(look: Look, ranges: Mapping[str, tuple[float, float]]) -> str | None:
    for key, value in _of_look(look).items():
        (title, unit, _, _), (low, high) = _CONDITIONS[key], ranges[key]
        if not low <= value <= high:
            return f"The {title} is {value:.4g}{unit}, and the model holds for {low:.4g} to {high:.4g}{unit}."
    return None


def is_complete(ranges: Mapping[str, tuple[float, float]]) -> bool:
    return set(ranges) == set(_CONDITIONS)
