import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspector.core.errors import InspectorError
from inspector.lamb.dispersion import FUNDAMENTALS, cut_offs_hz, expected_arrivals, ray_speeds, waves
from inspector.lamb.dispersion_curves import frequency_sweep
from inspector.lamb.laminate import read_laminate
from tests.lamb.exact import is_root, rayleigh_lamb_m_s, stack

ALUMINIUM, SAMPLE, UNIDIRECTIONAL = read_laminate("aluminium-2024"), read_laminate("cfrp-sample"), stack("[0]")
SHEAR_M_S = (73.1e9 / 2.66 / 2780) ** 0.5


def named(*arguments):
    return {wave.mode: wave for wave in waves(*arguments)}


def reference_errors(reference):
    """For each listed root, how far in frequency the nearest branch passes at its wavenumber."""
    folder, solved = reference / "lamb/dispersion", {}
    with (folder / "laminates.csv").open() as stream:
        for name, *numbers in list(csv.reader(stream))[1:]:
            direction_deg, khz, phase_m_s = map(float, numbers)
            if (key := (name, direction_deg, khz)) not in solved:
                solved[key] = waves(read_laminate(folder / f"{name}.toml"), 1e3 * khz, direction_deg)
            nearest = min(solved[key], key=lambda wave: abs(wave.phase_m_s - phase_m_s))
            yield abs(nearest.group_m_s * (1 / phase_m_s - 1 / nearest.phase_m_s))


def test_every_reference_root_is_found(reference):
    errors = list(reference_errors(reference))
    assert len(errors) == 679
    assert max(errors) < 1e-3


@pytest.mark.parametrize("khz", [1, 200, 1200, 3000, 6000])
def test_an_isotropic_plate_has_the_classical_modes_and_no_others(khz):
    expected = {
        f"{letter}{order}": speed
        for letter in "AS"
        for order, speed in enumerate(rayleigh_lamb_m_s(ALUMINIUM, 1e3 * khz, letter == "S"))
    }
    step = SHEAR_M_S / (2 * 1.6 * khz)
    expected |= {f"SH{order}": SHEAR_M_S / (1 - (order * step) ** 2) ** 0.5 for order in range(int(1 / step) + 1)}
    found = {mode: wave.phase_m_s for mode, wave in named(ALUMINIUM, 1e3 * khz, 20).items() if wave.phase_m_s < 30e3}
    assert found == pytest.approx(expected, rel=3e-4)


def test_cut_offs_and_the_backward_wave():
    shear, stretch = SHEAR_M_S / 3.2e-3, SHEAR_M_S * (1.34 / 0.34) ** 0.5 / 3.2e-3
    expected = {"A1": shear, "SH1": shear, "S1": stretch, "S2": 2 * shear, "SH2": 2 * shear}
    assert cut_offs_hz(ALUMINIUM, 2.5e6) == pytest.approx(expected, rel=1e-4)
    found = named(ALUMINIUM, 1.8e6)
    assert found["S1"].group_m_s > 0 > found["S1b"].group_m_s
    assert {mode: round(hertz / 1e3) for mode, hertz in cut_offs_hz(SAMPLE, 3e5).items()} == {
        "A1": 163,
        "SH1": 163,
        "S1": 234,
    }


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from([0, 30, 45, -45, 90]), min_size=1, max_size=6),
    st.sampled_from(["cfrp-t700", "gfrp-e-glass"]),
    st.floats(0.5, 12),
    st.floats(2, 2500),
    st.floats(-180, 180),
)
def test_any_laminate_solves_the_exact_equations(angles, material, thickness_mm, khz_mm, direction_deg):
    laminate = stack(str(angles), thickness_mm, material)
    found = waves(laminate, 1e3 * khz_mm / thickness_mm, direction_deg)
    verdicts = [is_root(laminate, wave, 1e-3, found) for wave in found]
    assert True in verdicts
    assert False not in verdicts
    assert len({wave.mode for wave in found}) == len(found)
    assert {wave.mode for wave in found} >= set(FUNDAMENTALS)


@pytest.mark.parametrize("layup", ["[0]", "[0/90]s", "[0/90]", "[30/-60/10]", "[±45]s"])
def test_long_waves_keep_their_names_in_every_direction(layup):
    for hertz, direction_deg in zip([1e3, 1e5] * 7, range(0, 195, 15), strict=False):
        assert [wave.mode for wave in waves(stack(layup), hertz, direction_deg)] == ["A0", "SH0", "S0"]


def test_s0_is_the_extensional_wave_even_where_shear_is_faster():
    across = named(stack("[±30]s"), 1e4, 90)
    assert across["S0"].phase_m_s < across["SH0"].phase_m_s
    along = named(UNIDIRECTIONAL, 1e3, 0)
    assert along["S0"].phase_m_s == pytest.approx((172e9 / (1 - 0.35**2 * 7 / 172) / 1600) ** 0.5, rel=1e-4)
    assert along["SH0"].phase_m_s == pytest.approx((3.9e9 / 1600) ** 0.5, rel=1e-4)


@pytest.mark.parametrize("mode", FUNDAMENTALS)
def test_energy_velocity_is_the_gradient_of_frequency(mode):
    wave, higher, turned = (named(stack("[0/60]"), *at)[mode] for at in ((1e5, 25), (1.0001e5, 25), (1e5, 25.001)))
    assert wave.group_m_s == pytest.approx(
        2e-3 * np.pi * 10 / (higher.wavenumber_rad_mm - wave.wavenumber_rad_mm), rel=1e-3
    )
    slope = np.log(turned.phase_m_s / wave.phase_m_s) / np.radians(0.001)
    assert wave.skew_deg == pytest.approx(np.degrees(np.arctan(slope)), abs=0.02)


def test_rays_follow_the_energy_and_not_the_crests():
    for mode in ("A0", "S0"):
        wave = named(UNIDIRECTIONAL, 1e5, 50)[mode]
        assert wave.skew_deg < -20
        rays = np.angle(wave.energy_m_s) + np.array([[0, np.pi]])
        np.testing.assert_allclose(ray_speeds(UNIDIRECTIONAL, 1e5, rays)[mode], [[abs(wave.energy_m_s)] * 2], rtol=3e-3)
    flights = expected_arrivals(ALUMINIUM, 2e5, (-60, 80))
    assert list(flights) == ["S0", "SH0", "A0"]
    assert flights == pytest.approx(
        {mode: 0.1 / wave.group_m_s for mode, wave in named(ALUMINIUM, 2e5).items()}, rel=1e-3
    )


def test_curves_break_only_where_a_name_changes_branch():
    assert all(np.isfinite(y).all() for _, y in frequency_sweep(ALUMINIUM, 0, 1.7e6).lines("phase").values())
    _, y = frequency_sweep(stack("[0/90]s"), 30, 8e5).lines("phase")["SH0"]
    assert np.isnan(y).any()
    assert np.nanmax(np.abs(np.diff(y) / y[1:])) < 0.05


@pytest.mark.parametrize(("hertz", "direction_deg"), [(0, 0), (-5, 0), (np.nan, 0), (1e9, 0), (1e5, np.inf)])
def test_what_the_solver_does_not_cover_is_refused(hertz, direction_deg):
    with pytest.raises(InspectorError, match=r"solver covers|direction"):
        waves(ALUMINIUM, hertz, direction_deg)
