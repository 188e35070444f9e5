"""The simulated samples."""

from pathlib import Path
from typing import NamedTuple

from inspector import __version__
from inspector.core.folders import cache_folder
from inspector.core.progress import Progress, portion, silent

THZ_SAMPLE, THZ_TRUTH = "thz_sample.thz", "thz_sample_truth.xyz"
LAMB_SAMPLE, LAMB_LAMINATE = "lamb_sample", "cfrp-sample"


class LambSample(NamedTuple):
    series: Path
    baselines: Path
    sensors: Path


def write_samples(folder: Path, progress: Progress = silent) -> list[Path]:
    return [*_write_thz(folder, portion(progress, 0, 0.4)), *_write_lamb(folder, portion(progress, 0.4, 1))]


def _write_thz(folder: Path, progress: Progress) -> list[Path]:
    import numpy as np

    from inspector.core.atomic import replacing
    from inspector.thz.microscope import cloud_points
    from inspector.thz.settings import Placement
    from inspector.thz.simulate import SAMPLE, simulate
    from inspector.thz.writers import write_dotthz

    scan = simulate(SAMPLE, progress=portion(progress, 0, 0.9)).scan
    write_dotthz(scan, folder / THZ_SAMPLE, portion(progress, 0.9, 1))
    points = cloud_points(SAMPLE, Placement(26, 19, 12)).reshape(-1, 3)
    header = "Simulated microscope truth for the simulated sample\nx [mm]\ty [mm]\tz [mm]"
    with replacing(folder / THZ_TRUTH) as scratch:
        np.savetxt(scratch, points[np.isfinite(points[:, 2])], "%.5f", "\t", header=header)
    return [folder / THZ_SAMPLE, folder / THZ_TRUTH]


def _lamb_in(folder: Path) -> LambSample:
    return LambSample(*(folder / LAMB_SAMPLE / name for name in ("series", "baselines", "sensors.csv")))


def _write_lamb(folder: Path, progress: Progress) -> LambSample:
    from inspector.lamb.sensor_table import write_layout
    from inspector.lamb.simulate.specimens import sample_baselines, sample_series
    from inspector.lamb.writer import save_measurement

    sample = _lamb_in(folder)
    progress(0, "Simulating the baselines")
    for baseline in sample_baselines():
        save_measurement(baseline, sample.baselines / f"{baseline.name}.h5")
    progress(0.3, "Simulating the series")
    for number, measurement in enumerate(sample_series(), 1):
        save_measurement(measurement, sample.series / f"{number} {measurement.name}.h5")
    assert measurement.layout
    write_layout(measurement.layout, sample.sensors)  # Last, so that it marks a whole sample.
    return sample


def _cache() -> Path:
    return cache_folder() / f"samples-{__version__}"


def thz_sample(progress: Progress = silent) -> Path:
    """The sample scan in the user's cache, simulated on first use."""
    if not (_cache() / THZ_SAMPLE).exists():
        _write_thz(_cache(), progress)
    return _cache() / THZ_SAMPLE


def lamb_sample(progress: Progress = silent) -> LambSample:
    """The sample plate's files in the user's cache, simulated on first use."""
    sample = _lamb_in(_cache())
    return sample if sample.sensors.exists() else _write_lamb(_cache(), progress)
