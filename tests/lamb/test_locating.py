from dataclasses import replace

import numpy as np
import pytest

from inspector.lamb.baselines import prepare
from inspector.lamb.classify import with_kind
from inspector.lamb.inspection import Structure
from inspector.lamb.layout import Layout
from inspector.lamb.locating import locator
from inspector.lamb.simulate import Hole, random_plate, simulate
from inspector.lamb.simulate.defects import AddedMass
from tests.lamb.sheets import CRACK, HOLE, SHEET, baselines, hiss, miss_mm, only, spoiled


@pytest.fixture(scope="module")
def structure():
    return Structure(baselines(), SHEET.layout)


@pytest.mark.parametrize("defect", [HOLE, CRACK])
def test_echoes_give_the_place_and_the_kind(structure, defect):
    found = with_kind(structure.inspect(SHEET.measure(47, [defect])))
    assert miss_mm(found, defect) < 4 < found.located.uncertainty_mm < 20
    assert (found.located.method, found.kind.name) == ("echo", defect.kind)
    assert found.kind.votes.shape == (28, 3)
    learned = structure.locator(found.look.reference, SHEET.layout).plate
    np.testing.assert_allclose(learned.edges_mm, [0, 275, 0, 253], atol=4)


@pytest.mark.parametrize("scale", [1e-7, 1e6])
def test_the_unit_of_the_signals_does_not_matter(scale):
    *healthy, damaged = (
        spoiled(one, range(9), lambda signals: scale * signals)
        for one in (*SHEET.baselines(), SHEET.measure(47, [HOLE]))
    )
    found = with_kind(Structure(prepare(healthy)).inspect(damaged))
    assert (miss_mm(found, HOLE) < 4, found.kind.name) == (True, "hole")


def test_a_dead_sensor_does_not_move_the_place(structure):
    found = with_kind(structure.inspect(spoiled(SHEET.measure(28, [HOLE]), [4], hiss)))
    assert miss_mm(found, HOLE) < 4
    assert np.isnan(found.kind.votes).all(axis=1).sum() == 7


def test_two_defects_are_both_told_and_have_no_kind(structure):
    found = with_kind(structure.inspect(SHEET.measure(28, [HOLE, Hole(80, 150, 10, 0.5)])))
    assert "second spot" in found.verdict.reasons[-1]
    assert found.kind.name is None


def test_an_added_mass_has_no_kind_and_health_is_not_classified(structure):
    found = with_kind(structure.inspect(SHEET.measure(28, [AddedMass(150, 110, 10, 0.6)])))
    assert (found.verdict.answer, found.kind.name) == ("damaged", None)
    assert with_kind(structure.inspect(SHEET.measure(28))).kind is None


@pytest.mark.parametrize("imaging", ["onset", "das", "rapid"])
def test_plainer_images_hold_the_defect_and_leave_the_kind_alone(structure, imaging):
    found = structure.inspect(SHEET.measure(28, [HOLE]), imaging)
    assert (found.located.method, found.located.image.min(), found.located.image.max()) == (
        imaging,
        0,
        pytest.approx(1),
    )
    assert abs(found.located.position - complex(HOLE.x_mm, HOLE.y_mm)) < found.located.uncertainty_mm
    assert with_kind(found).kind.name == "hole"


def test_a_turned_table_and_one_baseline_do_and_the_plate_is_learned_once(monkeypatch):
    sheet = replace(SHEET, sensors_mm=tuple((x, y) for y in (30, 215) for x in (35, 100, 170, 235)))
    turning, healthy = np.exp(0.5j), prepare(sheet.baselines([30]))
    places = (sheet.layout.xy_mm @ [1, 1j]) * turning
    layout, damaged = Layout(np.arange(1, 9), np.c_[places.real, places.imag]), sheet.measure(31, [HOLE])
    found = Structure(healthy, layout).inspect(damaged)
    assert "comes from one spot" in found.verdict.reasons[0]
    assert abs(complex(*found.position_mm) / turning - complex(HOLE.x_mm, HOLE.y_mm)) < 4
    monkeypatch.setattr(locator, "fit_plate", pytest.fail)
    assert Structure(healthy, layout).inspect(damaged).position_mm == found.position_mm


def test_a_plate_that_cannot_be_learned_falls_back_with_a_wider_circle():
    plate, instrument = random_plate(15)
    healthy = [simulate(plate, instrument, (), celsius, celsius) for celsius in (20, 23, 26, 29)]
    hole = Hole(*(plate.layout.xy_mm.mean(axis=0) + 30), 8)
    damaged = simulate(plate, instrument, [hole], 24, 1)
    found = Structure(prepare(healthy)).inspect(damaged)
    assert (found.located.method, "first arrivals" in found.verdict.reasons[-1]) == ("onset", True)
    assert miss_mm(found, hole) < found.located.uncertainty_mm < 60
    with_laminate = Structure(prepare(healthy), laminate=plate.laminate).inspect(damaged, "onset")
    assert miss_mm(with_laminate, hole) < with_laminate.located.uncertainty_mm < 60


def test_sensors_in_a_line_give_no_position():
    rows, layout = [0, 1, 7], replace(SHEET.layout, numbers=np.arange(1, 4), xy_mm=SHEET.layout.xy_mm[:3])
    structure = Structure(prepare([only(one, rows) for one in SHEET.baselines()]), layout)
    found = with_kind(structure.inspect(only(SHEET.measure(28, [HOLE]), rows)))
    assert (found.verdict.answer, found.position_mm, found.kind.name) == ("damaged", None, None)
    assert "in a line" in found.verdict.reasons[-1]
