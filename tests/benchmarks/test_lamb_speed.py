import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.signal import hilbert

from inspector.lamb.baselines import prepare
from inspector.lamb.classify import with_kind
from inspector.lamb.inspection import Structure
from inspector.lamb.laminate import Laminate, read_material
from inspector.lamb.networks import CLASSIFIERS
from inspector.lamb.networks.fitting import votes_of
from inspector.lamb.paper_plates import PaperPlate
from inspector.lamb.pictures import pictures_of
from inspector.lamb.simulate import (
    Hole,
    Instrument,
    PerMode,
    Plate,
    rectangle,
    sample_baselines,
    sample_series,
    simulate,
)
from inspector.lamb.writer import save_measurement
from tests.benchmarks.conftest import best_seconds

HOLE = Hole(310, 190, 9, 0.6)


@pytest.fixture(scope="module")
def full_size():
    """66 × 13108 at 10 MS/s, as Open Guided Waves records: 20 baselines, then a damaged measurement."""
    sensors = tuple((x, y) for y in (470, 30) for x in range(450, 49, -80))
    sheet = Laminate(read_material("aluminium-2024"), (0,), 2, "aluminium")
    plate = Plate(sheet, rectangle(500, 500), sensors, PerMode(a0=1))
    instrument = Instrument(40e3, 5, 1e7, 1.3108e-3, both_ways=False)

    def measure(celsius, defects=()):
        one = simulate(plate, instrument, defects, celsius, round(10 * celsius))
        return replace(one, records=(replace(one.records[0], signals=one.records[0].signals.astype(np.float32)),))

    return [measure(celsius) for celsius in range(20, 60, 2)], measure(37.1, [HOLE])


def plain_image(signals, baselines, ends, points, speed_mm_s, rate_hz):
    """Per path: the baseline with the least squared difference, the residual's envelope, and delay-and-sum."""
    image = np.zeros(points.shape)
    for path, signal in enumerate(signals):
        residual = min((signal - baseline[path] for baseline in baselines), key=lambda one: one @ one)
        flight_s = (np.abs(points - ends[path, 0]) + np.abs(points - ends[path, 1])) / speed_mm_s
        image += np.interp(flight_s * rate_hz + 625, np.arange(len(signal)), np.abs(hilbert(residual)))
    return image


def test_verdict_and_image(full_size):
    healthy, damaged = full_size
    structure = Structure(prepare(healthy))
    found, onsets = structure.inspect(damaged), structure.inspect(damaged, "onset")
    arrays, points = [one.records[0].signals for one in healthy], found.located.grid.points
    plain, ours, fallback, alone = best_seconds(
        lambda: plain_image(damaged.records[0].signals, arrays, found.field.ends, points, 1.7e6, 1e7),
        lambda: structure.inspect(damaged),
        lambda: structure.inspect(damaged, "onset"),
        lambda: structure.judge(damaged),
        rounds=15,
    )
    print(f"\nVerdict and {points.shape} image: {ours:.3f} s; plain NumPy {plain:.3f} s; {plain / ours:.1f}× faster")
    print(f"With the fallback's {onsets.located.image.shape} image {fallback:.3f} s; the verdict alone {alone:.3f} s")
    assert found.located.method == "echo"
    assert abs(found.located.position - complex(HOLE.x_mm, HOLE.y_mm)) < 5


def test_the_command(full_size, tmp_path):
    for name, (healthy, damaged) in {
        "66 × 13108": full_size,
        "sample": (sample_baselines(), sample_series()[3]),
    }.items():
        folder = tmp_path / name
        for number, one in enumerate(healthy):
            save_measurement(one, folder / "healthy" / f"b{number}.h5")
        save_measurement(damaged, folder / "m.h5")
        command = [
            sys.executable,
            "-m",
            "inspector",
            "lamb",
            "verdict",
            folder / "m.h5",
            "--baseline",
            folder / "healthy",
        ]

        def run(*more, command=command):
            assert b"damaged" in subprocess.run([*command, *more], check=True, capture_output=True).stdout

        first, again, no_kind = best_seconds(run, run, lambda run=run: run("--model", "none"), rounds=1)
        print(f"\n{name} as a command: {first:.1f} s at first, then {again:.1f} s, or {no_kind:.1f} s with no kind")


def test_twelve_paths_are_classified():
    plate, paper = PaperPlate(1), CLASSIFIERS["densenet"](3, "paper")
    sample = Structure(prepare(sample_baselines())).inspect(sample_series()[3])
    for name, found in {
        "envelopes": Structure(prepare(plate.baselines)).inspect(plate.measure("crack")),
        "fits": sample,
    }.items():
        with torch.no_grad():
            slow, ours = best_seconds(
                lambda found=found: votes_of(paper, pictures_of(found.look, variant="raw")),
                lambda found=found: with_kind(found),
            )
        print(f"\nTwelve paths by {name}: {ours:.3f} s; the paper's DenseNet {slow:.3f} s; {slow / ours:.0f}× faster")
        assert with_kind(found).kind.votes.shape == (12, 3)
