"""MAT files: `setup` with `a0`, `s0`, …, and the `coupon` of NASA's composite fatigue tests."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from inspector.core.hdf5 import as_text
from inspector.core.reading import is_mat
from inspector.lamb.readers.reading import MOST_VALUES, Capture, Reading, as_floats, positive


def is_setup(path: Path) -> bool:
    return {"setup", "s0"} <= _variables(path)


def is_coupon(path: Path) -> bool:
    return "coupon" in _variables(path)


def _variables(path: Path) -> set[str]:
    if not is_mat(path):
        return set()
    from scipy.io import whosmat

    return {name for name, _, _ in whosmat(path)}


def read_setup(reading: Reading) -> list[Capture]:
    loaded = _load(reading, "setup")
    setup, captures = loaded["setup"], []
    rate = reading.sample_rate(positive(setup.get("sampling_rate", ())))
    start_s = -(positive(setup.get("number_pretrigger", ())) or 0) / rate
    for number, path in enumerate(_listed(setup["signal_definition"])):
        if f"s{number}" not in loaded:
            reading.refuse(f"its setup defines a path whose signal, s{number}, is missing.")
        frequency = positive(path["frequency1"])
        cycles = re.fullmatch(r"BURST([\d.]+)", str(path.get("signal_type")))
        burst_s = float(cycles[1]) / frequency if cycles and frequency else None
        signals = loaded[f"s{number}"], loaded.get(f"a{number}", ())
        captures.append(_capture(reading, path, *signals, rate, start_s, frequency, burst_s))
    return captures


def read_coupon(reading: Reading) -> list[Capture]:
    captures = []
    for path in _listed(_load(reading, "coupon")["coupon"]["path_data"]):
        rate, khz = reading.sample_rate(positive(path["sampling_rate"])), positive(path["frequency"])
        signals = path["signal_sensor"], path.get("signal_actuator", ())
        captures.append(_capture(reading, path, *signals, rate, 0, khz and khz * 1e3, None))
    return captures


def _load(reading: Reading, described_in: str) -> dict[str, Any]:
    from scipy.io import loadmat

    if reading.path.stat().st_size > 8 * MOST_VALUES:
        reading.refuse(f"it is over {8 * MOST_VALUES // 10**6} MB, the limit for MAT files.")
    loaded = loadmat(reading.path, simplify_cells=True)
    if not isinstance(settings := loaded[described_in], dict):
        reading.refuse(f"its variable {described_in} is not a structure.")
    reading.metadata |= {key: as_text(value) for key, value in settings.items() if np.isscalar(value)}
    reading.unit = "counts"
    reading.assume("The file gives no scale in volts, so signals are in counts, with each gain undone as decibels.")
    return loaded


def _listed(structures: Any) -> list[dict[str, Any]]:
    return [structures] if isinstance(structures, dict) else list(np.ravel(structures))


def _capture(
    reading: Reading,
    path: dict[str, Any],
    signal: Any,
    drive: Any,
    rate_hz: float,
    start_s: float,
    frequency_hz: float | None,
    burst_s: float | None,
) -> Capture:
    reading.check_size(1, np.size(signal))
    signals = as_floats(np.ravel(signal))[None] / 10 ** (float(path["gain"]) / 20)
    excitation = as_floats(np.ravel(drive))[None] if np.size(drive) == signals.size else None
    pairs = reading.pairs(np.array([[path["actuator"], path["sensor"]]], float))
    return Capture(pairs, signals, rate_hz, np.array([start_s], float), frequency_hz, burst_s, excitation)
