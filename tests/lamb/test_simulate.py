from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.signal import hilbert

from inspector.core.errors import InspectorError
from inspector.lamb.dispersion import expected_arrivals
from inspector.lamb.laminate import read_laminate
from inspector.lamb.simulate import (
    SAMPLE_DEFECTS,
    Crack,
    Hole,
    Instrument,
    PerMode,
    Plate,
    random_defect,
    random_plate,
    rectangle,
    sample_baselines,
    sample_series,
    simulate,
)
from inspector.lamb.simulate.plate import as_complex, margin_mm
from inspector.lamb.simulate.rays import trace
from tests.lamb.exact import stack

QUIET = Instrument(200e3, 5, 4e6, 300e-6, noise_share=0, crosstalk_share=0, gain_drift_share=0, jitter_s=0)
WIDE = Plate(
    read_laminate("aluminium-2024"),
    rectangle(600, 600),
    ((200, 200), (400, 200), (400, 400), (200, 400)),
    strengths=PerMode(a0=1),
    edge_reflection=0,
    variation=0,
)
"""Paths 0, 1 and 2 run from sensor 1 to sensors 2, 3 and 4."""


def signals(plate=WIDE, instrument=QUIET, *arguments, **options):
    return simulate(plate, instrument, *arguments, **options).records[0].signals


def scattered(*defects, plate=WIDE):
    return signals(plate, QUIET, defects) - signals(plate)


def peak(signal):
    return np.abs(hilbert(signal)).max(axis=-1)


def flight_s(signal):
    return np.abs(hilbert(signal)).argmax() / QUIET.sample_rate_hz - QUIET.burst_s / 2


def test_routes_on_a_square_are_its_mirror_images_even_through_corners():
    source, target = 70 + 70j, 230 + 230j
    routes = trace(as_complex(rectangle(300, 300)), np.array([source]), np.array([target]), np.full(12, 1500))
    mirrored = [600 * cell + sign * 70 for cell, sign in product(range(-4, 5), (1, -1))]
    lengths = sorted(length for x, y in product(mirrored, repeat=2) if (length := abs(complex(x, y) - target)) < 1500)
    np.testing.assert_allclose(np.sort(np.abs(routes.legs).sum(axis=1)), lengths, atol=1e-3)


def test_routes_on_a_polygon_turn_at_its_edges_and_can_be_reversed():
    corners, places = np.array([0, 400, 470 + 250j, 180 + 380j, -40 + 200j]), np.array([100 + 90j, 300 + 210j])
    routes = trace(corners, places, places, np.full(7, 1600))
    forth, back = (routes.where((routes.source == end) & (routes.target != end)) for end in (0, 1))
    assert len(forth.legs) > 30
    np.testing.assert_allclose(*(np.sort(np.abs(way.legs).sum(axis=1)) for way in (forth, back)), atol=1e-3)
    turns = places[1] - forth.legs.cumsum(axis=1)
    is_bounce = np.arange(turns.shape[1]) < forth.bounces[:, None]
    np.testing.assert_allclose(margin_mm(corners, turns[is_bounce]), 0, atol=1e-6)
    np.testing.assert_allclose(turns[:, -1], places[0], atol=1e-3)


@pytest.mark.parametrize("mode", ["A0", "S0"])
def test_a_mode_arrives_when_the_solver_says_in_each_direction(mode):
    plate = replace(WIDE, laminate=stack("[30]"), strengths=PerMode(**{mode.lower(): 1}))
    for signal, offset in zip(signals(plate), [(200, 0), (200, 200), (0, 200)], strict=False):
        expected_s = expected_arrivals(plate.laminate, 200e3, offset)[mode]
        assert flight_s(signal) == pytest.approx(expected_s, rel=0.02)


def test_waves_spread_damp_and_echo():
    lossless = replace(WIDE, strengths=PerMode(sh0=1), loss_factors=PerMode())
    direct, speed_mm_s = signals(lossless), 100 / expected_arrivals(WIDE.laminate, 200e3, (100, 0))["SH0"]
    assert peak(direct[0]) / peak(direct[1]) == pytest.approx(2**0.25, rel=0.01)
    damped = signals(replace(lossless, loss_factors=PerMode(sh0=0.01)))
    assert peak(damped[0]) / peak(direct[0]) == pytest.approx(
        np.exp(-np.pi * 0.01 * 200e3 * 200 / speed_mm_s), rel=0.02
    )
    echo = (signals(replace(lossless, edge_reflection=0.5)) - direct)[0, :720]
    assert flight_s(echo) == pytest.approx(np.hypot(200, 400) / speed_mm_s, rel=0.01)
    assert peak(echo) / peak(direct[0]) == pytest.approx(0.5 * (200 / np.hypot(200, 400)) ** 0.5, rel=0.03)


def test_a_longer_record_starts_the_same():
    plate, defects = replace(WIDE, strengths=PerMode(1, 1, 0.3), edge_reflection=0.8), [Hole(280, 330, 8, 0.5)]
    short, long = (signals(plate, replace(QUIET, record_s=record_s), defects) for record_s in (300e-6, 600e-6))
    np.testing.assert_allclose(short, long[:, :1200], atol=3e-3 * short.max())


def test_a_crack_mirrors_and_shadows_while_a_hole_scatters_broadly():
    facing, *turned = (peak(scattered(Crack(300, 300, 40, angle_deg=angle))[0]) for angle in (0, 20, 90))
    assert facing > 3 * max(turned)
    assert min(turned) > facing / 100
    healthy = peak(signals()[0])
    shadows = [peak(signals(WIDE, QUIET, [Crack(300, 200, 60, depth, 90)])[0]) / healthy for depth in (1, 0.3)]
    assert shadows[0] < 0.45 < 0.65 < shadows[1] < 0.9
    round_about = peak(scattered(Hole(300, 300, 6))[:3])
    assert round_about.min() > 0.4 * round_about.max()


def test_a_defect_echo_is_timed_by_its_place_and_defects_add():
    hole, crack = Hole(330, 310, 3), Crack(250, 340, 15)
    legs_s = [expected_arrivals(WIDE.laminate, 200e3, leg)["A0"] for leg in ((130, 110), (70, 110))]
    assert flight_s(scattered(hole)[0]) == pytest.approx(sum(legs_s), rel=0.03)
    np.testing.assert_allclose(scattered(hole, crack), scattered(hole) + scattered(crack), atol=1e-9)
    late = slice(900, None)
    echoing = scattered(hole, plate=replace(WIDE, edge_reflection=0.8))
    assert np.abs(echoing[:, late]).max() > 10 * np.abs(scattered(hole)[:, late]).max()


def test_only_a_part_depth_defect_turns_s0_into_a0():
    def converted(depth_share):
        both, a0, s0 = (
            scattered(Hole(300, 300, 8, depth_share), plate=replace(WIDE, strengths=strengths))[0]
            for strengths in (PerMode(1, 1), PerMode(a0=1), PerMode(s0=1))
        )
        return both - a0 - s0, peak(both)

    (through, whole), (part, _) = converted(1), converted(0.5)
    assert peak(through) < 0.02 * whole < peak(part) / 5
    flights = expected_arrivals(WIDE.laminate, 200e3, (100, 100))
    assert flight_s(part) == pytest.approx(flights["A0"] + flights["S0"], rel=0.04)


def test_heat_delays_a0_and_barely_moves_s0():
    def lag_rad(strengths):
        cold, warm = (hilbert(signals(replace(WIDE, strengths=strengths), celsius=celsius)[0]) for celsius in (20, 30))
        return np.angle(np.vdot(warm, cold))

    assert lag_rad(PerMode(a0=1)) > 20 * lag_rad(PerMode(s0=1)) > 0


def test_seeds_part_the_plate_from_the_measurement():
    plate, noisy = replace(WIDE, variation=1), replace(QUIET, noise_share=2e-3, gain_drift_share=0.01, jitter_s=5e-9)
    first = signals(plate, noisy)
    np.testing.assert_array_equal(first, signals(plate, noisy))
    again, other_copy = signals(plate, noisy, seed=1), signals(replace(plate, seed=1), noisy)
    assert 0 < 5 * np.linalg.norm(again - first) < np.linalg.norm(other_copy - first)
    np.testing.assert_array_equal(signals(plate, noisy, [Hole(300, 300, 8)])[:, :200], first[:, :200])


def test_faulty_sensors():
    pairs, healthy = simulate(WIDE, QUIET).records[0].pairs, signals()
    uses = (pairs == 2).any(axis=1)
    dead, debonded, clipped = (
        signals(WIDE, replace(QUIET, **{fault: (2,)})) for fault in ("dead", "debonded", "clipped")
    )
    assert not dead[uses].any()
    np.testing.assert_array_equal(dead[~uses], healthy[~uses])
    np.testing.assert_allclose(peak(debonded) / peak(healthy), np.where(uses, 0.3, 1), rtol=0.01)
    assert ((clipped == clipped.max(axis=1, keepdims=True)).sum(axis=1) > 3).tolist() == (pairs[:, 1] == 2).tolist()


def test_the_sample():
    baselines, series = sample_baselines(), sample_series()
    assert [one.celsius for one in baselines] == np.arange(20, 41, 2.5).tolist()
    assert [one.name for one in series] == list(SAMPLE_DEFECTS)
    dates = [one.recorded for one in baselines + series]
    assert dates == sorted(set(dates))
    (record,) = series[0].records
    assert (record.signals.shape, record.frequency_hz, record.sample_rate_hz) == ((12, 2000), 210e3, 5e6)
    assert series[0].simulated
    assert series[0].layout.places_of(record.pairs).shape == (12, 2, 2)
    energy = record.excitation[0] ** 2
    assert energy @ np.arange(2000) / energy.sum() / 5e6 == pytest.approx(record.burst_s / 2, rel=1e-4)
    healthy = np.array([one.records[0].signals for one in baselines])
    changes = [
        sum(np.linalg.lstsq(healthy[:, path].T, signal)[1][0] for path, signal in enumerate(one.records[0].signals))
        for one in series
    ]
    assert changes[:4] == sorted(changes[:4])
    assert min(changes[1:]) > 2 * changes[0]


@pytest.mark.parametrize(("seed", "outline", "kind"), [(1, "polygon", "unidirectional"), (2, "rectangle", "metal")])
def test_random_plates_show_their_defects(seed, outline, kind):
    plate, instrument = random_plate(seed, outline, kind, sensors=5)
    assert (plate, instrument) == random_plate(seed, outline, kind, sensors=5)
    healthy, damaged = (signals(plate, instrument, defects) for defects in ((), [random_defect(plate, seed)]))
    assert len(healthy) == 20
    assert 0.005 < np.linalg.norm(damaged - healthy) / np.linalg.norm(healthy) < 0.5


@pytest.mark.parametrize(
    "make",
    [
        lambda: replace(WIDE, outline_mm=((0, 0), (600, 0), (450, 300), (600, 600), (0, 600))),
        lambda: replace(WIDE, sensors_mm=((10, 10), (700, 10))),
        lambda: replace(WIDE, strengths=PerMode()),
        lambda: replace(QUIET, sample_rate_hz=4e5),
        lambda: signals(WIDE, replace(QUIET, dead=(5,))),
        lambda: scattered(Crack(595, 300, 30)),
        lambda: Hole(300, 300, 5, depth_share=2),
    ],
)
def test_impossible_specimens_are_refused(make):
    with pytest.raises(InspectorError):
        make()
