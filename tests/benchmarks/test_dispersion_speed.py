import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from inspector.lamb import waveguide
from inspector.lamb.dispersion import waves
from inspector.lamb.laminate import read_laminate
from inspector.lamb.simulate import SAMPLE_DEFECTS, SAMPLE_PLATE, medium, simulate
from tests.benchmarks.conftest import best_seconds
from tests.lamb.exact import is_root, stack
from tests.lamb.test_dispersion import reference_errors

FREQUENCIES_HZ = np.linspace(10e3, 400e3, 40)


def displam_input(laminate):
    """With the 200 steps of phase velocity that its own example takes."""
    material = laminate.material
    (e1, e2, e3), (g12, g13, g23), (nu12, nu13, nu23) = material.e_gpa, material.g_gpa, material.poisson
    constants = (e1, e2, e3, g12, g23, g13, nu12, nu23, nu13 * e3 / e1)
    plies = "".join(f"ply {laminate.ply_mm} {angle}\n" for angle in laminate.angles_deg)
    return (
        f"LAYUP\n{plies}WAVE\npa 0.01\nia 90.0\nRANGE\ncp 0.1 14.0 200\nfq 0.01 0.4 40\n"
        f"MATERIAL\nply 9 {material.density_kg_m3 / 1e3} {' '.join(map(str, constants))}\n"
    )


def test_against_displam(reference, tmp_path):
    program = Path(pytest.importorskip("displam").__file__).parent / "bin" / "displam"
    laminate, found = read_laminate(reference / "lamb/dispersion/thick.toml"), []
    (tmp_path / "sample.inp").write_text(displam_input(laminate))

    def solve():
        waveguide._reduced.cache_clear()
        found[:] = [wave for hertz in FREQUENCIES_HZ for wave in waves(laminate, hertz, 0, FREQUENCIES_HZ[-1])]

    theirs, ours = best_seconds(lambda: subprocess.run([program], cwd=tmp_path, check=True, capture_output=True), solve)
    roots = np.loadtxt(tmp_path / "disp.txt", skiprows=1, usecols=(0, 1), encoding="latin-1")
    print(f"\nOurs {ours:.3f} s, {len(found)} roots; displam {theirs:.2f} s, {len(roots)}; {theirs / ours:.1f}× faster")
    assert len(np.unique(roots[:, 0])) == len(FREQUENCIES_HZ)
    for mhz_mm, km_s in roots:
        hertz = 1e6 * mhz_mm / laminate.thickness_mm
        speeds = np.array([wave.phase_m_s for wave in found if abs(wave.frequency_hz - hertz) < 100])
        assert np.abs(speeds / (1e3 * km_s) - 1).min() < 2e-3


def test_accuracy(reference):
    print(f"\nReference roots: at worst {max(reference_errors(reference)):.3%} off in frequency")
    generator, cases = np.random.default_rng(0), []
    for _ in range(100):
        angles, thickness_mm = (
            generator.choice([0, 30, 45, -45, 90], generator.integers(1, 25)),
            generator.uniform(0.5, 12),
        )
        laminate = stack(str(angles.tolist()), thickness_mm, generator.choice(["cfrp-t700", "gfrp-e-glass"]))
        found = waves(laminate, 5e6 * generator.uniform(0.02, 1) ** 2 / thickness_mm, generator.uniform(0, 180))
        cases += [(laminate, wave, found) for wave in found]
    for within in (1e-4, 5e-4, 1e-3):
        verdicts = [is_root(laminate, wave, within, found) for laminate, wave, found in cases]
        print(f"Within {within:.2%} of an exact root: {verdicts.count(True)} waves; not: {verdicts.count(False)}")
    assert False not in verdicts


def test_simulator():
    def first():
        waveguide._reduced.cache_clear()
        medium.medium_for.cache_clear()
        simulate(SAMPLE_PLATE)

    runs = {"first": first} | {
        name: lambda defects=defects: simulate(replace(SAMPLE_PLATE, seed=1), defects=defects)
        for name, defects in SAMPLE_DEFECTS.items()
    }
    for name, seconds in zip(runs, best_seconds(*runs.values(), rounds=3), strict=True):
        print(f"\n{name}: {1000 * seconds:.0f} ms", end="")
    assert np.isfinite(simulate(SAMPLE_PLATE).records[0].signals).all()
