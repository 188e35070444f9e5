import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.lamb.burst import find_bursts, strongest_period
from tests.lamb.readers.files import burst

SAMPLES = np.arange(3000)


@given(st.floats(8, 120), st.sampled_from([3, 3.5, 5, 10]), st.floats(0, 1000), st.floats(-2, 2))
def test_a_burst_gives_its_period_length_and_centre(period, cycles, start, offset):
    found = find_bursts(offset + burst(SAMPLES - start, 1 / period, cycles)[None])
    assert (found.period, found.length) == pytest.approx((period, period * cycles), 0.03)
    assert found.centres[0] == pytest.approx(start + period * cycles / 2, abs=0.005 * period)


@pytest.mark.parametrize("beyond", [np.sign, np.zeros_like])
def test_a_clipped_noisy_burst_is_timed_to_a_hundredth_of_a_period(beyond):
    random = np.random.default_rng(1)
    starts = random.uniform(500, 1500, 30)
    rows = 2 * burst(SAMPLES - starts[:, None], 1 / 100, 3.5) + random.normal(0, 0.015, (30, len(SAMPLES)))
    found = find_bursts(np.where(np.abs(rows) < 1, np.round(rows / 0.04) * 0.04, beyond(rows)))
    assert found.period == pytest.approx(100, 0.02)
    assert found.centres - starts == pytest.approx(175, abs=1)


def test_noise_steps_tones_and_echoes_are_no_burst():
    noise = np.random.default_rng(2).normal(size=len(SAMPLES))
    echoes = burst(SAMPLES - 100, 0.02) + 0.7 * burst(SAMPLES - 900, 0.02)
    for row in (noise, 0 * noise, noise * np.nan, 1.0 * (SAMPLES > 900), np.sin(SAMPLES / 9), echoes):
        assert find_bursts(row[None]) is None
    assert np.isnan(find_bursts(np.array([burst(SAMPLES, 0.02), 0 * noise])).centres).tolist() == [False, True]


def test_drift_does_not_hide_the_strongest_period():
    drifting = burst(SAMPLES - 500, 1 / 40) + 20 * (1 - np.exp(-SAMPLES / 3000))
    assert strongest_period(drifting[None])[0] == pytest.approx(40, 0.02)
