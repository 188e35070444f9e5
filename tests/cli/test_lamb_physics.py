import csv

import openpyxl
import pytest


def test_json_keeps_its_contract(cli, tmp_path):
    (path := tmp_path / "sheet.toml").write_text("thickness_mm = 1\ndensity_kg_m3 = 2700\ne_gpa = 70\npoisson = 0.33")
    found = cli("lamb", "dispersion", path, "--direction", -30, "--khz", 10, "--json").json
    assert [list(wave) for wave in found] == [["mode", "phase_m_s", "group_m_s"]] * 3
    assert [wave["mode"] for wave in found] == ["A0", "SH0", "S0"]
    assert found[2]["group_m_s"] == pytest.approx((70e9 / 2700 / (1 - 0.33**2)) ** 0.5, rel=1e-4)


def test_text_lists_cut_offs(cli):
    text = cli("lamb", "dispersion", "cfrp-sample", "--khz", 210).out
    assert "A1 162.6 kHz" in text
    assert "S1 233.8 kHz" in text


def test_curves_are_written(cli, tmp_path):
    ask = ("lamb", "dispersion", "titanium", "--khz", 300, "--json", "--out")
    s0 = cli(*ask, tmp_path / "f.csv").json[2]
    rows = [row for row in csv.reader((tmp_path / "f.csv").read_text("utf-8-sig").splitlines()) if row[0] == "S0"]
    assert [float(cell) for cell in rows[-1][1:4]] == pytest.approx([300, 0, s0["phase_m_s"]])
    assert cli(*ask, tmp_path / "d.xlsx", "--against", "direction").status == 0
    assert openpyxl.load_workbook(tmp_path / "d.xlsx")["Table"].max_row == 1 + 3 * 181


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("absent.toml", "--khz", 100), "cfrp-sample"),
        (("titanium", "--khz", 210000), "solver covers"),
        (("titanium", "--khz", 100, "--out", "curves.png"), ".csv or .xlsx"),
    ],
)
def test_refusals(cli, arguments, words):
    outcome = cli("lamb", "dispersion", *arguments, "--json")
    assert (outcome.status, outcome.out) == (1, "")
    assert words in outcome.err
