from dataclasses import asdict, replace
from datetime import datetime

import h5py
import numpy as np
import pytest

from inspector.core.errors import InspectorError
from inspector.core.provenance import sha256_of
from inspector.lamb.layout import Layout
from inspector.lamb.readers import open_measurement
from inspector.lamb.sensor_table import read_layout, write_layout
from inspector.lamb.writer import save_measurement
from tests.lamb.readers import files

LAYOUT = Layout(np.array([1, 2, 10]), np.array([[0, -12.7], [254, 0], [50.8, 127]]), "Wing", ("In mm.",))


def test_a_saved_measurement_keeps_everything(tmp_path):
    source = open_measurement(files.guided_waves(tmp_path / "m.h5"))
    records = [replace(source.records[0], frequency_hz=1e4 * step) for step in range(1, 13)]
    records[1] = replace(records[1], excitation=None, signals=records[1].signals * np.nan)
    facts = {"recorded": datetime(2026, 3, 4, 5, 6), "layout": LAYOUT, "simulated": True, "assumed": ("5 µs.",)}
    measurement = replace(source, records=tuple(records), unit="counts", **facts)
    save_measurement(measurement, target := tmp_path / "A0_S1_33kHz.h5")
    again = open_measurement(target)
    np.testing.assert_equal(asdict(again), asdict(replace(measurement, source=target, sha256=sha256_of(target))))
    assert again.records[0].signals.dtype == np.float32


def test_saving_spares_sources_and_other_files(tmp_path):
    source, other = files.saved(tmp_path / "saved"), files.guided_waves(tmp_path / "other.h5")
    before = source.read_bytes(), other.read_bytes()
    for target, cause in ((source, "would change the source"), (other, "not an earlier export")):
        with pytest.raises(InspectorError, match=cause):
            save_measurement(open_measurement(source), target)
    assert (source.read_bytes(), other.read_bytes()) == before


def test_a_newer_file_is_refused(tmp_path):
    with h5py.File(path := files.saved(tmp_path / "saved"), "a") as file:
        file.attrs["format_version"] = 2
    with pytest.raises(InspectorError, match="newer Inspector"):
        open_measurement(path)


def test_a_written_sensor_table_reads_back(tmp_path):
    write_layout(LAYOUT, tmp_path / "s.csv")
    again = read_layout(tmp_path / "s.csv")
    np.testing.assert_equal((again.numbers, again.xy_mm, again.assumed), (LAYOUT.numbers, LAYOUT.xy_mm, ()))


@pytest.mark.parametrize(
    ("text", "assumed"),
    [
        ("Y (cm);Name;X (cm)\n12,7;PZT10;5,08\n-1,27;PZT1;0\n0;PZT 2;25,4\n", ""),
        ("Wing panel 3\n\nid\tx [in]\ty [in]\tnote\nS1\t0\t-0.5\tnew\nS2\t10\t0\nS10\t2\t5\n\t\t\n", ""),
        ("sensor,x,y\n,m,m\n1,0,-0.0127\n2,0.254,0\n10,0.0508,0.127\n", ""),
        ("no,sensor,x_mm,y_mm,z_mm\n1,1,0,-12.7,0\n2,2,254,0,0\n3,10,50.8,127,0\n", ""),
        ("sensor,x,y\n1,0,-12.7\n2,254,0\n10,50.8,127\n", "taken as mm"),
        ("Plate of 0.5 m\nsensor,x,y\n1,0,-12.7\n2,254,0\n10,50.8,127\n", "taken as mm"),
        ("Units: inches\nsensor,x,y\n1,0,-0.5\n2,10,0\n10,2,5\n", "taken as in"),
        ("1 0 -12.7\n2 254 0\n10 50.8 127\n", "no header"),
        (",x_mm,y_mm\n0,0,-12.7\n1,254,0\n9,50.8,127\n", "counts from 0"),
    ],
)
def test_sensor_tables_as_people_save_them(tmp_path, text, assumed):
    layout = read_layout(files.write(tmp_path / "s.csv", text))
    assert layout.numbers.tolist() == [1, 2, 10]
    np.testing.assert_allclose(layout.xy_mm, LAYOUT.xy_mm)
    assert assumed in layout.assumed[0] if assumed else not layout.assumed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sensor,x_mm,y_mm\n1,0,0\n2,50,0\n2,90,0", "sensor 2 more than once"),
        ("sensor,x_mm,y_mm\n1,0,0\n2,50,0\n3,50,0", "sensors 2, 3 are at the same place"),
        ("sensor,x_mm,y_mm\n1,0,0\n2,50,\n3,50,9", "line 3"),
        ("sensor,x_mm,y_mm\n1,0,0\n2,50,5,7", "line 3 has more cells"),
        ("sensor,x_mm,y_mm\nleft,0,0\nright,50,0", "Number it"),
        ("sensor,x,y\n1,0,0\n2,0.12,0", "no stated unit"),
        ("sensor,x_mm,y_mm\n1,0,0\n2,0.12,0", "not plausible"),
        ("sensor,x (ft),y (ft)\n1,0,0\n2,30,0", "unit of x"),
        ("sensor;x_mm;y_mm\n1;0;0\n2;1,200;0", "decimals or thousands"),
        ("sensor,x_mm,y_mm\n", "must list from 2"),
    ],
)
def test_doubtful_sensor_tables_are_refused(tmp_path, text, cause):
    with pytest.raises(InspectorError, match=f"s.csv: .*{cause}"):
        read_layout(files.write(tmp_path / "s.csv", text))
