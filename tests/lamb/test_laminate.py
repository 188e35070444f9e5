import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspector.core.errors import InspectorError
from inspector.lamb.laminate import read_laminate, read_material, shipped_laminates
from inspector.lamb.layup import MOST_PLIES, parse_layup

PLY = 'material = "cfrp-t700"\nlayup = "[0/90]s"\nply_mm = 0.2\n'
SHEET = "thickness_mm = 2\ndensity_kg_m3 = 2700\ne_gpa = 70\npoisson = 0.33\n"


@pytest.mark.parametrize(
    ("text", "angles"),
    [
        ("[45/0/-45/90]3s", [45, 0, -45, 90] * 3 + [90, -45, 0, 45] * 3),
        ("[+45°/0°/−45°]_2S", [45, 0, -45] * 2 + [-45, 0, 45] * 2),
        ("[±45/0_2]s", [45, -45, 0, 0, 0, 0, -45, 45]),
        ("[(+/-30)2/90₂]T", [30, -30, 30, -30, 90, 90]),
        ("[∓22.5_2]", [-22.5, 22.5] * 2),
        ("[0/90\u0304]s", [0, 90, 0]),
        ("[0/9\u03050\u0305]ₛ", [0, 90, 0]),
        ("[0, 90]_{2}", [0, 90, 0, 90]),
        ("[0/90]s2", [0, 90, 90, 0] * 2),
        ("0 / 45 / 90", [0, 45, 90]),
    ],
)
def test_layups(text, angles):
    assert parse_layup(text) == tuple(angles)


@pytest.mark.parametrize(
    "text",
    ["", "[]", "[0/90", "[0/90)", "[0//90]", "[02/90]s", "[452]", "[4 5]", "[22,5/0]", "[0]0", "[0]999999999999",
     "[0\u0304/90]s", "[0/90\u0304]", "[0/90]x", "(" * 500 + "0" + ")" * 500, "[0_" + "9" * 5000 + "]"],
    ids=lambda text: ascii(text[:12]),
)  # fmt: skip
def test_bad_layups_are_refused(text):
    with pytest.raises(InspectorError, match="The layup"):
        parse_layup(text)


@given(st.lists(st.integers(-90, 90), min_size=1, max_size=8), st.integers(1, 6), st.booleans())
def test_a_written_layup_reads_back(angles, repeats, is_symmetric):
    half = angles * repeats
    text = f"[{'/'.join(map(str, angles))}]{repeats}{'s' * is_symmetric}"
    assert parse_layup(text) == tuple(half + half[::-1] * is_symmetric)


@given(st.lists(st.sampled_from([*"[]()/_s±-.2", "45", "0", "[0/90]", "\u0304"]), max_size=9).map("".join))
def test_any_text_is_a_layup_or_is_refused(text):
    with contextlib.suppress(InspectorError):
        assert 1 <= len(parse_layup(text)) <= MOST_PLIES


def read(tmp_path, text):
    (path := tmp_path / "plate.toml").write_text(text, "utf-8-sig")
    return read_laminate(path)


def test_files_and_names(tmp_path):
    assert read(tmp_path, PLY) == read(tmp_path, PLY.replace("ply_mm = 0.2", "thickness_mm = 0.8"))
    assert read(tmp_path, PLY.replace('"[0/90]s"', "[0, 90, 90, 0]")).angles_deg == (0, 90, 90, 0)
    assert read(tmp_path, PLY + "density_kg_m3 = 1500").material.density_kg_m3 == 1500
    assert read(tmp_path, SHEET).material.g_gpa[0] == pytest.approx(70 / 2.66)
    assert read_laminate("cfrp-sample") == shipped_laminates()["cfrp-sample"]
    assert read_laminate("cfrp-sample").thickness_mm == pytest.approx(4.8)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (PLY.replace("ply_mm", "ply_nm"), "Did you mean ply_mm"),
        (PLY.replace("t700", "t70"), "Did you mean cfrp-t700"),
        (PLY.replace('layup = "[0/90]s"', ""), "layup is missing"),
        (PLY.replace("0.2", "0.0002"), "unit"),
        (PLY + "thickness_mm = 1.6", "make 0.8 mm"),
        (PLY + "e_gpa = [172000, 7000, 7000]", "e_gpa is 172000"),
        (PLY + "g_gpa = [4, 4]", "three numbers"),
        (PLY + "poisson = [0.3, 0.3, 1.2]", "No solid"),
        (SHEET.replace("2700", "2.7"), "density_kg_m3 is 2.7"),
        (SHEET.replace("70\n", "nan\n"), "must be a number"),
        (SHEET.replace("0.33", "0.5"), "poisson is 0.5"),
        (SHEET + "g_gpa = 5", "isotropic"),
        ("layup = [", "not valid TOML"),
        ("#" * 100_000, "too large"),
    ],
    ids=lambda value: value[-16:],
)
def test_bad_files_are_refused_with_the_cause(tmp_path, text, words):
    with pytest.raises(InspectorError, match=f"plate.toml.*{words}"):
        read(tmp_path, text)


def test_a_turned_ply_is_stiffest_along_its_fibres():
    c, s = np.cos(np.radians(30)), np.sin(np.radians(30))
    pull = np.array([c * c, s * s, 0, 0, 0, c * s])
    assert 1 / (pull @ np.linalg.inv(read_material("cfrp-t700").stiffness_gpa(30)) @ pull) == pytest.approx(172)
