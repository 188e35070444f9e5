import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inspector.core.errors import InspectorError, NeedsAnswer
from inspector.lamb.options import ReadOptions
from inspector.lamb.readers import READERS, dialog_filters, is_lamb, open_measurement
from tests.lamb.readers import files
from tests.lamb.readers.files import DRIVE, FREQUENCY, LEAD_S, RATE, SIGNAL, TIME, rows, write
from tests.thz.readers import files as thz_files


def question(path, **options):
    with pytest.raises(NeedsAnswer) as asked:
        open_measurement(path, ReadOptions(**options))
    return asked.value.question


def answered(path, **answers):
    return open_measurement(path, ReadOptions().answering(answers))


@pytest.mark.parametrize("layout", files.LAYOUTS)
def test_every_layout_gives_the_same_path_whatever_its_name(tmp_path, layout):
    path = layout(tmp_path / "nameless")
    (record,) = open_measurement(path).records
    assert is_lamb(path)
    assert (record.pairs.tolist(), record.sample_rate_hz) == ([[1, 2]], RATE)
    assert (record.frequency_hz, record.burst_s, record.start_s[0]) == pytest.approx((FREQUENCY, 50e-6, -LEAD_S), 0.01)
    np.testing.assert_allclose(record.signals, [SIGNAL], atol=1e-6)
    np.testing.assert_allclose(record.excitation, [DRIVE], atol=1e-4)


@pytest.mark.parametrize("layout", [files.keysight, files.rigol, files.siglent])
def test_exports_survive_a_spreadsheet(tmp_path, layout):
    lines = layout(tmp_path / "m.csv").read_text().splitlines()
    quoted = [";".join(f'"{cell}"' for cell in line.split(",")).replace(".", ",") for line in lines]
    (tmp_path / "m.csv").write_bytes("\r".join(["Wing panel", *quoted]).encode("utf-16"))
    (record,) = open_measurement(tmp_path / "m.csv").records
    assert record.sample_rate_hz == RATE
    np.testing.assert_allclose(record.signals, [SIGNAL], atol=1e-6)


def test_every_reader_has_a_layout_and_a_filter(tmp_path):
    paths = [layout(tmp_path / layout.__name__) for layout in files.LAYOUTS]
    assert all(any(reader.recognises(path) for path in paths if path.is_file()) for reader in READERS)
    assert all(f"*{suffix}" in dialog_filters().split(";;")[0] for reader in READERS for suffix in reader.suffixes)


@pytest.mark.parametrize(
    "layout", [files.tektronix_columns, files.siglent, files.lvm, files.tdms, files.guided_waves, files.mat_setup]
)
@pytest.mark.parametrize("share", [0, 0.01, 0.6])
def test_a_file_cut_short_is_refused(tmp_path, layout, share):
    path = layout(tmp_path / "cut")
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InspectorError, match="cut"):
        open_measurement(path)


def test_thz_scans_and_other_files_are_not_lamb(tmp_path):
    writers = [*thz_files.LAYOUTS.values(), thz_files.text_trace]
    paths = [layout(tmp_path / str(number)) for number, layout in enumerate(writers)]
    paths += [tmp_path / "missing", write(tmp_path / "sensors.csv", "sensor,x_mm,y_mm\n1,0,0\n2,120,0\n")]
    assert [path for path in paths if is_lamb(path)] == []


@pytest.mark.parametrize(("values", "celsius"), [(None, None), ([], None), ([np.nan], None), ([np.nan, 30, -999], 30)])
def test_temperature_may_be_missing_or_typed(tmp_path, values, celsius):
    path = files.guided_waves(tmp_path / "m.h5", changes={"Temperature/values": values})
    assert (open_measurement(path).celsius, answered(path, celsius="0").celsius) == (celsius, 0)


def test_guided_waves_may_be_turned_over_and_lack_the_burst(tmp_path):
    catch = np.array([SIGNAL, 2 * SIGNAL, 3 * SIGNAL], "f4")
    changes = {"pitchcatch/catch": catch.T, "command/pitchcatch/channels": [[0, 0, 2], [1, 2, 1]]}
    changes |= {"pitchcatch/pitch": None, "command/pitchcatch/signal_cycles": None}
    measurement = open_measurement(files.guided_waves(tmp_path / "m.h5", changes=changes))
    (record,) = measurement.records
    np.testing.assert_array_equal(record.signals, catch, strict=True)
    assert (record.pairs.tolist(), record.start_s.tolist()) == ([[1, 2], [1, 3], [3, 2]], [0, 0, 0])
    assert record.burst_s == pytest.approx(5 / FREQUENCY)
    assert "assumed to last 5 cycles" in measurement.assumed[0]


def test_inconsistent_and_huge_files_are_refused(tmp_path):
    path = files.guided_waves(tmp_path / "m.h5", changes={"command/pitchcatch/channels": [[0, 1], [0, 2], [1, 2]]})
    with pytest.raises(InspectorError, match="lists 3 paths"):
        open_measurement(path)
    with h5py.File(files.guided_waves(path, changes={"pitchcatch/catch": None}), "a") as file:
        file.create_dataset("pitchcatch/catch", (1, 10**11), "f4", chunks=(1, 1000))
    with pytest.raises(InspectorError, match="over the limit"):
        open_measurement(path)


def test_a_contradicted_rate_is_asked_about_and_gains_are_undone(tmp_path):
    path = files.mat_coupon(tmp_path / "c.mat", RATE / 10, gains=(20, 33))
    asked = question(path)
    assert (asked.key, asked.choices) == ("sample_rate_hz", ("2000000", "200000"))
    assert all(rate in asked.text for rate in ("200 kS/s", "2 MS/s"))
    for choice, frequency in zip(asked.choices, (FREQUENCY, FREQUENCY / 10), strict=True):
        (record,) = answered(path, sample_rate_hz=choice).records
        assert (record.sample_rate_hz, record.frequency_hz) == pytest.approx((float(choice), frequency), 0.01)
        np.testing.assert_allclose(record.signals, [SIGNAL, SIGNAL], atol=1e-9)


def test_the_signals_alone_can_contradict_the_rate_but_noise_cannot(tmp_path):
    changes = {"pitchcatch/pitch": None, "command/pitchcatch/sampling_frequency": [RATE * 10]}
    assert question(files.guided_waves(tmp_path / "m.h5", changes=changes)).choices == ("2000000", "20000000")
    changes["pitchcatch/catch"] = np.random.default_rng(0).normal(size=(1, 400))
    assert open_measurement(files.guided_waves(tmp_path / "m.h5", changes=changes)).records[0].frequency_hz == FREQUENCY


def test_a_given_rate_does_not_overrule_a_file_that_fits(tmp_path):
    assert answered(files.guided_waves(tmp_path / "m.h5"), sample_rate_hz=5e6).records[0].sample_rate_hz == RATE


@pytest.mark.parametrize(
    ("text", "key", "answer"),
    [
        (rows("{:g} {:g}", TIME * 1e6, SIGNAL), "time_unit", "us"),
        ("sample,signal\n" + rows("{},{:g}", range(400), SIGNAL), "sample_rate_hz", "2e6"),
        ("signal\n" + rows("{:g}", SIGNAL), "sample_rate_hz", "2e6"),
        ("t,a,b\n" + rows("{:g},{:g},{:g}", TIME, DRIVE / 200, files.burst(TIME - 90e-6) / 50), "excitation", "a"),
        ("t,S1,S2\n" + rows("{:g},{:g},{:g}", TIME, SIGNAL, SIGNAL), "actuator", "3"),
        (rows("{:g},0", TIME), "frequency_khz", "100"),
    ],
    ids=["unit", "counter", "one column", "two bursts", "sensors", "flat"],
)
def test_what_columns_leave_open_is_asked(tmp_path, text, key, answer):
    path = write(tmp_path / "m.txt", text)
    assert question(path).key == key
    (record,) = answered(path, **{key: answer}).records
    assert (record.sample_rate_hz, record.frequency_hz) == pytest.approx((RATE, FREQUENCY), 0.03)


def test_columns_named_as_paths_or_sensors_keep_their_numbers(tmp_path):
    body = rows("{:g},{:g},{:g},{:g}", TIME, SIGNAL, DRIVE, SIGNAL)
    for header, pairs in (("t,PZT1,PZT4,PZT7", [[4, 1], [4, 7]]), ("t,2-1,drive,A3_S1", [[2, 1], [3, 1]])):
        assert open_measurement(write(tmp_path / "m.csv", f"{header}\n{body}")).records[0].pairs.tolist() == pairs


def test_tdms_groups_are_asked_about(tmp_path):
    path = files.tdms(tmp_path / "m.tdms", ("Before", "After"))
    assert question(path).choices == ("Before", "After")
    assert answered(path, group="After").describe()["paths"] == 1


def test_samples_beyond_the_range_are_clipped(tmp_path):
    cells = [f"{value:g}" if abs(value) < 0.015 else "-∞" if value < 0 else "∞" for value in SIGNAL]
    measurement = open_measurement(write(tmp_path / "m.csv", "t (s),A (V)\n" + rows("{:g},{}", TIME, cells)))
    np.testing.assert_allclose(measurement.records[0].signals[0], np.clip(SIGNAL, -0.015, 0.015), atol=1e-3)
    assert "clipped" in measurement.assumed[0]


@settings(max_examples=25)
@given(
    rate=st.sampled_from([1e6, 2e6, 6.25e6, 20e6, 48e6]),
    first=st.integers(-200, 50),
    form=st.sampled_from(["{:.3g}", "{:.2E}", "{:.5g}", "{:.8f}", "{!r}"]),
    missing=st.sets(st.integers(0, 399), max_size=20),
)
def test_rounded_and_missing_times_give_the_rate(tmp_path_factory, rate, first, form, missing):
    times = ["NA" if row in missing else form.format((first + row) / rate) for row in range(400)]
    path = write(tmp_path_factory.getbasetemp() / "times.csv", "time,ch1\n" + rows("{},{:g}", times, SIGNAL))
    (record,) = open_measurement(path).records
    assert record.sample_rate_hz == pytest.approx(rate, 5e-4)
    assert record.start_s[0] * rate == pytest.approx(first, abs=0.2)


@pytest.mark.parametrize("step", [1e-6, 5e-7, 1 / 48e6])
@pytest.mark.parametrize("order", [np.r_[:200, 201:400], np.r_[:30, 29:400], np.r_[:50, 51, 50, 52:400]])
def test_missing_repeated_and_swapped_rows_are_refused(tmp_path, step, order):
    with pytest.raises(InspectorError, match="not evenly spaced"):
        open_measurement(write(tmp_path / "m.csv", rows("{:g},{:g}", order * step, SIGNAL[order])))
