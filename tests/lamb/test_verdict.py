from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import hilbert, lfilter

from inspector.core.errors import InspectorError
from inspector.lamb.baseband import Window, energy
from inspector.lamb.baselines import prepare
from inspector.lamb.history import history
from inspector.lamb.inspection import Structure
from inspector.lamb.layout import Layout
from inspector.lamb.measurement import Record
from inspector.lamb.settings import Focus
from inspector.lamb.simulate import PAPER_PLATE, Hole, Instrument, random_plate, simulate
from inspector.lamb.waveforms import waveforms
from tests.lamb.sheets import CRACK, HOLE, SHEET, baselines, hiss, only, spoiled, with_record


def judged(measurement, *temperatures):
    return Structure(baselines(*temperatures), SHEET.layout).judge(measurement)


def said(inspection):
    return f"{inspection.verdict.answer}: {' '.join(inspection.verdict.reasons)}"


@given(st.floats(5, 60), st.floats(-3, 3), st.floats(0.85, 1.15), st.floats(-2, 2))
def test_envelopes_keep_a_tone_whatever_the_sampling(samples_per_cycle, phase, detuned, early_bursts):
    rate, start = 1e5 * samples_per_cycle, 5e-5 * min(early_bursts, 0)
    time_s = start + np.arange(int(6e-4 * rate)) / rate
    tone = 3 * np.cos(2 * np.pi * 1e5 * detuned * (time_s - 2.5e-5) + phase) + 7
    record = Record(np.array([[1, 2]]), tone[None], rate, np.array([start]), 1e5, 5e-5)
    window = Window.around([record], Focus())
    wanted = 3 * np.exp(1j * (2 * np.pi * 1e5 * (detuned - 1) * window.time_s + phase))
    np.testing.assert_allclose(window.envelopes(record).waves[0, 12:-12], wanted[12:-12], atol=0.03)


def test_noise_is_judged_from_above_the_band():
    signals = np.random.default_rng(0).normal(size=(200, 2000))
    record = Record(np.ones((200, 2), int), signals, 2e6, np.zeros(200), 1e5, 5e-5)
    window = Window.around([record], Focus())
    heard = window.envelopes(record)
    assert heard.noise.mean() == pytest.approx(energy(heard.waves * window.weight).mean(), rel=0.1)


@pytest.mark.parametrize("celsius", [18.5, 22.5, 31, 37.4, 47.5, 51.5])
@pytest.mark.parametrize("is_known", [True, False])
def test_heat_is_no_damage_and_hides_none(celsius, is_known):
    healthy, damaged = (SHEET.measure(celsius, defects) for defects in ([], [CRACK]))
    if not is_known:
        healthy, damaged = replace(healthy, celsius=None), replace(damaged, celsius=None)
    assert judged(healthy).verdict.answer == "intact"
    assert judged(damaged).verdict.answer == "damaged"


@pytest.mark.parametrize("defects", [[], [HOLE]])
@pytest.mark.parametrize(("read_c", "cause"), [(42, "°C outside"), (None, "waves look like 4"), (25, "Check the")])
def test_outside_the_baselines_nothing_is_concluded(defects, read_c, cause):
    found = judged(replace(SHEET.measure(42, defects), celsius=read_c), 20, 25, 30)
    assert found.verdict.answer == "inconclusive"
    assert cause in said(found)


def test_with_no_thermometer_at_all_the_signals_show_coverage():
    structure = Structure(prepare([replace(one, celsius=None) for one in SHEET.baselines([20, 25, 30])]))
    answers = [structure.judge(replace(SHEET.measure(at), celsius=None)).verdict.answer for at in (10, 27, 38)]
    assert answers == ["inconclusive", "intact", "inconclusive"]


def test_a_wide_gap_between_baselines_raises_no_false_alarm():
    assert judged(SHEET.measure(35), 20, 50).verdict.answer != "damaged"
    for celsius in (21, 30, 35):
        assert judged(SHEET.measure(celsius, [CRACK]), 20, 50).verdict.answer != "intact"


def test_one_baseline_calls_no_defect_intact():
    assert judged(SHEET.measure(31), 30).verdict.answer == "intact"
    for defect in (HOLE, CRACK):
        assert "too little to be sure" in said(judged(SHEET.measure(31.5, [defect]), 30))


def test_the_smallest_change_seen_is_true():
    healthy = SHEET.measure(33)
    record, smallest = healthy.records[0], judged(healthy).verdict.smallest_change_percent

    def with_echo(percent):
        late = np.roll(record.signals - 0.02 * SHEET.instrument.burst(np.arange(record.signals.shape[1]) / 5e5), 37, 1)
        return judged(with_record(healthy, signals=record.signals + percent / 100 * late)).verdict.answer

    assert (with_echo(0.2 * smallest), with_echo(4 * smallest)) == ("intact", "damaged")
    assert with_echo(1.5 * smallest) != "intact"


def test_a_noisier_record_and_stronger_crosstalk_are_no_damage():
    noisy = SHEET.measure(33, noise_share=4e-3)
    burst = SHEET.instrument.burst(np.arange(noisy.records[0].signals.shape[1]) / 5e5)
    assert judged(noisy).verdict.answer == "intact"
    clean = SHEET.measure(33)
    assert judged(with_record(clean, signals=clean.records[0].signals + 0.3 * burst)).verdict.answer == "intact"


@pytest.mark.parametrize(
    ("fault", "change"),
    [
        ("dead", hiss),
        ("dead", np.zeros_like),
        ("missing", lambda signals: signals * np.nan),
        ("dead", lambda signals: 300 * hiss(signals)),
        ("debonded", lambda signals: 0.5 * signals),
        ("debonded", lambda signals: (hilbert(signals) * 0.9 * np.exp(0.5j)).real),
        ("debonded", lambda signals: lfilter([0.35], [1, -0.65], signals)),
        ("clipped", lambda signals: signals.clip(-0.06, 0.06)),
    ],
)
@pytest.mark.parametrize("sensor", [1, 6])
def test_a_faulty_sensor_is_named_and_is_no_damage(fault, change, sensor):
    found = judged(spoiled(SHEET.measure(33), [sensor], change))
    assert found.faults == {sensor: fault}
    assert found.verdict.answer != "damaged"
    found = judged(spoiled(SHEET.measure(33, [HOLE]), [sensor], change))
    assert (found.faults, found.verdict.answer) == ({sensor: fault}, "damaged")


def test_coarse_rounding_is_no_clipping():
    measurement = simulate(PAPER_PLATE, Instrument(sample_rate_hz=2e7, record_s=2e-4))
    signals = measurement.records[0].signals
    step = np.abs(signals).max() / 60
    assert not Structure().judge(with_record(measurement, signals=np.round(signals / step) * step)).faults


def test_lost_coverage_is_not_intact():
    assert "no longer covered" in said(found := judged(spoiled(SHEET.measure(33), [1, 2], hiss)))
    assert found.covered.sum() < judged(SHEET.measure(33)).covered.sum()
    assert "inconclusive: Only 10 of 28" in said(judged(spoiled(SHEET.measure(33, [HOLE]), [1, 2, 5], hiss)))
    assert "inconclusive: Only" in said(judged(only(SHEET.measure(33), slice(9))))
    assert "inconclusive: Only 0 of 28" in said(judged(spoiled(SHEET.measure(33), range(9), np.zeros_like)))


@pytest.mark.parametrize(("fault", "sensor"), [("dead", 2), ("debonded", 1), ("clipped", 4)])
def test_one_of_four_sensors_costs_coverage(fault, sensor):
    healthy = [simulate(PAPER_PLATE, Instrument(), (), celsius, celsius) for celsius in (20, 23, 26, 29)]
    found = Structure(prepare(healthy)).judge(simulate(PAPER_PLATE, Instrument(**{fault: (sensor,)}), (), 24, 1))
    assert (found.faults, found.verdict.answer) == ({sensor: fault}, "inconclusive")


def test_a_path_that_only_fades_is_not_intact():
    healthy = SHEET.measure(33)
    gains = np.where(np.isin(np.arange(28), [3, 10]), 0.5, 1)[:, None]
    assert "damaged: 2 of 28 paths lost" in said(
        judged(with_record(healthy, signals=healthy.records[0].signals * gains))
    )
    assert judged(with_record(healthy, signals=healthy.records[0].signals * 2)).verdict.answer == "intact"


@pytest.mark.parametrize("samples", [-9, 3, 20])
def test_a_moved_trigger_is_no_damage(samples):
    healthy = SHEET.measure(33)
    moved = with_record(healthy, signals=np.roll(healthy.records[0].signals, samples, axis=1))
    assert judged(moved).verdict.answer != "damaged"
    known = with_record(moved, start_s=np.full(28, -samples / 5e5))
    assert judged(known).verdict.answer == "intact"


@pytest.mark.parametrize("bad_c", [20, 35, 45])
def test_a_damaged_baseline_is_left_out(bad_c):
    mixed = [SHEET.measure(celsius, [HOLE] * (celsius == bad_c), 5) for celsius in range(20, 51, 5)]
    structure = Structure(prepare(mixed))
    assert list(structure.baselines.references[0].left_out) == [f"{bad_c} C 5"]
    assert "damaged" in said(found := structure.judge(SHEET.measure(max(bad_c, 26), [HOLE])))
    assert "outlier" in said(found)
    assert not baselines().references[0].left_out


def test_a_baseline_with_a_dead_sensor_is_left_out():
    *healthy, last = SHEET.baselines()
    (reference,) = prepare([*healthy, spoiled(last, [3], lambda signals: signals / 20)]).references
    assert (list(reference.left_out), reference.usable.all()) == ([last.name], True)


def test_one_path_gives_a_verdict_and_no_position():
    structure = Structure(prepare([only(one, [10]) for one in SHEET.baselines()]), None)
    assert structure.inspect(only(SHEET.measure(33), [10])).verdict.answer == "intact"
    layout = Layout(np.array([2, 6]), SHEET.layout.xy_mm[[1, 5]])
    found = Structure(structure.baselines, layout).inspect(only(SHEET.measure(33, [HOLE]), [10]))
    assert (found.verdict.answer, found.position_mm) == ("damaged", None)
    assert "at least three paths" in said(found)


def test_the_order_of_paths_does_not_matter():
    damaged = SHEET.measure(33, [HOLE])
    np.testing.assert_allclose(
        *(judged(one).indices["correlation"] for one in (damaged, only(damaged, slice(None, None, -1))))
    )


def test_damage_at_any_frequency_is_damage():
    def both(celsius, seed, defects=()):
        low, high = (simulate(PAPER_PLATE, Instrument(hz), defects * (hz > 1e5), celsius, seed) for hz in (8e4, 2.1e5))
        return replace(low, records=low.records + high.records)

    healthy, damaged = [both(celsius, celsius) for celsius in (20, 22, 24, 26)], both(23, 1, (Hole(150, 140, 8),))
    assert "80 kHz intact, 210 kHz damaged" in said(found := Structure(prepare(healthy)).judge(damaged))
    assert (found.verdict.answer, found.look.khz) == ("damaged", 210)
    assert Structure(prepare(healthy, Focus(khz=80))).judge(damaged).verdict.answer == "intact"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda record: {"sample_rate_hz": 1e6}, "sample rate is 1 MS/s, against 0.5"),
        (lambda record: {"frequency_hz": 6e4}, "60 kHz"),
        (lambda record: {"signals": record.signals[:, :200]}, "200 samples"),
        (lambda record: {"pairs": record.pairs + 1}, "7 of its 28 paths"),
    ],
)
def test_what_does_not_fit_the_baselines_is_refused(change, cause):
    other = with_record(healthy := SHEET.measure(33), **change(healthy.records[0]))
    with pytest.raises(InspectorError, match=cause):
        judged(other)
    with pytest.raises(InspectorError, match=r"does not fit|holds bursts"):
        prepare([healthy, other])


def test_a_sensor_table_that_does_not_fit_is_refused():
    places = SHEET.layout.xy_mm
    with pytest.raises(InspectorError, match="no position for sensors 7, 8"):
        Structure(baselines(), Layout(np.arange(1, 7), places[:6])).judge(SHEET.measure(33))
    with pytest.raises(InspectorError, match="lists 24 sensors"):
        Structure(baselines(), Layout(np.arange(1, 25), np.tile(places, (3, 1)))).judge(SHEET.measure(33))
    wide = replace(
        PAPER_PLATE,
        outline_mm=tuple((2 * x, 2 * y) for x, y in PAPER_PLATE.outline_mm),
        sensors_mm=tuple((2 * x, 2 * y) for x, y in SHEET.sensors_mm),
    )
    healthy = simulate(wide, Instrument(both_ways=False))
    assert Structure(prepare([healthy])).judge(healthy).verdict.answer == "intact"
    with pytest.raises(InspectorError, match="numbered as they are wired"):
        Structure(prepare([healthy]), Layout(np.arange(1, 9), 2 * places[[0, 4, 7, 2, 5, 1, 3, 6]])).judge(healthy)


def test_a_right_table_stands_when_two_modes_take_turns_to_come_first():
    healthy = simulate(*random_plate(5004))
    assert Structure(prepare([healthy])).judge(healthy).verdict.answer == "intact"


def test_another_plate_is_not_called_damaged():
    other = replace(SHEET, outline_mm=((0, 0), (290, 0), (290, 240), (0, 240)), wavelength_mm=25)
    longer = np.pad(other.measure(33).records[0].signals, ((0, 0), (0, 100)))[
        :, : SHEET.measure(33).records[0].signals.shape[1]
    ]
    assert judged(with_record(SHEET.measure(33), signals=longer)).verdict.answer == "inconclusive"


def test_waveforms_add_up_and_work_with_no_baseline():
    drawn = waveforms(judged(damaged := SHEET.measure(33, [HOLE])).look, 3)
    np.testing.assert_allclose(drawn.curves["signal"], drawn.curves["baseline"] + drawn.curves["residual"], atol=1e-9)
    inside = (drawn.time_us > 220) & (drawn.time_us < 450)
    recorded = np.interp(drawn.time_us, drawn.raw_us, drawn.raw)
    assert np.corrcoef(drawn.curves["signal"][inside], recorded[inside])[0, 1] > 0.99
    alone = Structure().judge(damaged)
    assert (list(alone.indices), alone.verdict.answer) == (["peak", "arrival"], "inconclusive")
    drawn = waveforms(alone.look, 3)
    assert drawn.frequency_khz[drawn.spectra["signal"].argmax()] == pytest.approx(40, abs=7)


def test_history_shows_growth():
    series = [SHEET.measure(30 + seed, defects, seed) for seed, defects in enumerate([[], [CRACK], [CRACK, HOLE]])]
    for known in (baselines(), None):
        assert np.all(np.diff(history(series, known).worst("correlation")) > 0)
