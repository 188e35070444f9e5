import csv
from dataclasses import replace
from threading import Event

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest

from inspector.gui.lamb import classifier
from inspector.gui.theme import colours
from inspector.gui.widgets.questions import QuestionDialog
from inspector.lamb.inspection import Structure
from inspector.lamb.kind import Kind
from inspector.lamb.readers import open_measurement
from inspector.lamb.sensor_table import read_layout, write_layout
from inspector.lamb.simulate.defects import Crack
from inspector.lamb.simulate.instrument import Instrument, simulate
from inspector.lamb.simulate.plate import PerMode
from inspector.lamb.simulate.specimens import SAMPLE_DEFECTS, SAMPLE_PLATE
from inspector.lamb.writer import save_measurement
from inspector.learning.cards import find_model, read_card
from tests.gui.driver import LEFT, NO_KEY, colour_at, pixels, place
from tests.thz.readers import files as thz_files

VIRIDIS_TOP = (253, 231, 36)
PLATE = replace(SAMPLE_PLATE, strengths=PerMode(a0=1))
QUICK = Instrument(100e3, sample_rate_hz=1e6, record_s=350e-6)
CRACK = Crack(182, 128, 30, 1, angle_deg=25)


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    """Measurements that hold no positions, with baselines/ and sensors.csv beside them."""
    folder = tmp_path_factory.mktemp("rig")
    made = {
        **{f"baselines/b{number}": (QUICK, (), 20 + 2 * number) for number in range(5)},
        "a intact": (QUICK, (), 23),
        "b <i>crack": (QUICK, (CRACK,), 25),
        "c dead": (replace(QUICK, dead=(3,)), (), 24),
        "other/fast": (replace(QUICK, frequency_hz=150e3), (), 24),
    }
    for seed, (name, (instrument, defects, celsius)) in enumerate(made.items()):
        measurement = simulate(PLATE, instrument, defects, celsius, seed)
        save_measurement(replace(measurement, layout=None), folder / f"{name}.h5")
    write_layout(PLATE.layout, folder / "sensors.csv")
    return folder


@pytest.fixture
def lamb(user, rig):
    """The rig's series against its baselines, with no positions. RAPID needs no learning."""
    user.window.lamb.use_model("")
    user.window.open_paths(sorted(rig.glob("*.h5")))
    user.settle()
    view = user.window.lamb.view
    user.choose(view.controls.imaging, "RAPID")
    user.click(view.controls.offered_baselines)
    return view


def select(user, listing, row):
    user.click(listing.viewport(), listing.visualItemRect(listing.cell(row, 0)).center())


def states(listing):
    return [listing.cell(row, 1).text() for row in range(listing.rowCount())]


def count(widget, colour, around=None, reach=8):
    """How many pixels have a colour, in all of a widget or near one place on a plot."""
    shown = pixels(widget)
    if around is not None:
        at = place(widget, *around)
        shown = shown[at.y() - reach : at.y() + reach, at.x() - reach : at.x() + reach]
    return (np.abs(shown - QColor(colour).getRgb()[:3]).max(axis=2) < 25).sum()


def test_the_sample_is_judged_and_located_on_a_small_screen(user):
    user.window.workspaces.setCurrentWidget(user.window.lamb)
    QTest.mouseClick(user.window.lamb.sample_button, LEFT)
    user.until(lambda: user.window.lamb.view and user.window.lamb.view.session.inspection)
    view = user.window.lamb.view
    answer, plate = view.answer, view.maps.plate
    assert (answer.verdict.text(), answer.position.text(), plate.values) == ("✗ Damaged", "Locating…", None)
    user.settle()
    assert (answer.verdict.text(), answer.simulated.isVisible()) == ("✗ Damaged", True)
    assert states(view.controls.measurements) == ["✓ Intact", *["✗ Damaged"] * 4]
    x_mm, y_mm = view.session.inspection.position_mm
    assert answer.position.text().startswith(f"x {x_mm:.0f}, y {y_mm:.0f} mm ± ")
    (crack,) = SAMPLE_DEFECTS["crack 30 mm"]
    assert np.hypot(x_mm - crack.x_mm, y_mm - crack.y_mm) < float(answer.position.text().split()[-2]) < 40
    assert count(plate, "#3dff8f", (x_mm, y_mm)) > 3
    assert view.session.inspection.kind.name == "crack"
    assert np.divide(*plate.view.viewPixelSize()) == pytest.approx(1, abs=0.01)
    assert {line.label.format for line in view.signals.arrivals} == {"A0", "S0", "SH0"}
    assert (user.window.width(), user.window.height()) == (1366, 768)
    assert not view.controls.verticalScrollBar().isVisible()

    select(user, view.controls.measurements, 0)
    assert (answer.verdict.text(), answer.position.isVisible()) == ("✓ Intact", False)
    assert count(plate, "#3dff8f") == 0
    assert colour_at(view.maps.matrix, *view.maps.matrix.cell_of(view.session.pair))[0] < 150  # Noise is not yellow.


def test_matrix_plate_and_signals_are_linked(user, lamb):
    matrix, plate, signals = lamb.maps.matrix, lamb.maps.plate, lamb.signals
    assert states(lamb.controls.measurements) == ["✓ Intact", "✗ Damaged", "? Inconclusive"]
    user.click(lamb.controls.offered_sensors)
    assert not lamb.controls.offered_sensors.isVisible()
    user.click_map(matrix, 1, 0)
    assert signals.signal.title.startswith("Path 1→2")
    assert count(plate, colours().accent, (150, 70)) > 10
    user.click_map(plate, 230, 150)
    assert lamb.maps.reading.text().startswith("Path 2→3")
    user.click_map(plate, 231, 170)
    assert lamb.maps.reading.text().startswith("Path 3→2")
    assert count(plate, colours().accent, (150, 70)) == 0
    user.press(matrix, Qt.Key.Key_Right)
    assert signals.signal.title.startswith("Path 3→4")
    residual_rows = np.abs(pixels(signals.residual) - QColor(colours().series[5]).getRgb()[:3]).max(axis=2) < 25
    assert residual_rows.any(axis=1).sum() > 30

    select(user, lamb.controls.measurements, 1)
    assert lamb.answer.name.text() == "b <i>crack.h5, 25.0 °C"
    assert (plate.title.split()[0], lamb.session.pair) == ("RAPID", (3, 4))
    user.choose(lamb.maps.colour_by, "Residual energy")
    worst = lamb.session.pairs[lamb.session.findings.indices["energy"].argmax()]
    assert colour_at(matrix, *matrix.cell_of(worst)) == pytest.approx(VIRIDIS_TOP, abs=8)
    assert matrix.bar.axis.labelText == "%"
    user.show_tab(lamb.details, lamb.spectra)
    assert count(lamb.spectra.spectrum, colours().series[5]) > 100
    assert count(lamb.spectra.spectrogram, "#000004") > 1000
    user.show_tab(lamb.details, lamb.history)
    assert np.nanargmax(lamb.history.plot.curves[0].y) == 1
    assert count(lamb.history.plot, colours().series[0]) > 50

    user.window.set_theme("dark")
    user.click_map(lamb.history.plot, 2, 0)
    assert "Sensor 3 is dead" in lamb.answer.health.text()
    assert count(plate, colours().bad, (230, 230)) > 100 > count(plate, colours().bad, (70, 70))
    assert lamb.maps.reading.text() == "Path 3→4: left out"
    assert count(matrix, "#808080", matrix.cell_of((1, 3))) > 15
    bare, hatched = (count(plate, colours().base, at, 5) for at in ((150, 85), (225, 180)))
    assert bare == 100 > hatched


def test_temperature_baselines_and_gate_change_the_verdict(user, lamb):
    controls, answer = lamb.controls, lamb.answer
    user.type(controls.celsius, "45,5")
    assert (answer.verdict.text(), states(controls.measurements)[0]) == ("? Inconclusive",) * 2
    assert "45.5 °C, as typed. Its file states 23.0 °C." in answer.assumed.text()
    user.type(controls.celsius, "900")
    assert "must lie between" in user.banner.message.text()
    assert controls.celsius.text() == "45.5"
    user.type(controls.celsius, "23")

    user.drag(lamb.signals.signal, (lamb.session.waves.gate_us[1], 0), (250, 0))
    assert controls.gate.high.value() == pytest.approx(250, abs=2)
    assert lamb.signals.residual.curves[0].x.max() < 260
    user.type(controls.band.low, "130")
    assert answer.verdict.text() == "No verdict"
    assert "The band-pass must hold" in user.banner.message.text()
    user.click(controls.automatic_button)
    assert answer.verdict.text() == "✓ Intact"
    assert "band-pass" not in user.banner.message.text()

    select(user, controls.measurements, 1)
    user.click(controls.move_button)
    assert states(controls.baselines)[:2] == ["⚠ Left out", "20.0 °C"]
    select(user, controls.baselines, 0)
    assert (answer.verdict.text(), "outlier" in answer.reasons.text()) == ("Baseline", True)
    user.click(controls.move_button)
    assert answer.verdict.text() == "✗ Damaged"
    user.click(controls.clear_button)
    assert user.window.lamb.sample_button.isVisible()


def test_sensors_are_placed_dragged_typed_and_saved(user, lamb, tmp_path):
    editor, plate = lamb.maps.editor, lamb.maps.plate
    select(user, lamb.controls.measurements, 1)
    assert "There is no position" in lamb.answer.reasons.text()
    user.click(lamb.controls.edit_button)
    for at in ((70, 70), (230, 70), (300, 300)):
        user.click_map(plate, *at)
    user.drag(plate, (300, 300), (230, 230))
    user.click(editor.apply_button)
    assert editor.hint.text() == "⚠ First place sensor 4."
    user.type(editor.edits[4][0], "70")
    user.type(editor.edits[4][1], "230,5")
    user.click(editor.apply_button)
    assert plate.title.startswith("RAPID image")
    assert "entered by hand" in lamb.answer.assumed.text()
    assert user.window.shell.unsaved

    user.click(lamb.controls.save_button)
    user.name_file(tmp_path / "mine.csv")
    assert read_layout(tmp_path / "mine.csv").xy_mm == pytest.approx(PLATE.layout.xy_mm, abs=3)
    user.type(lamb.controls.celsius, "24")
    user.menu(user.window.lamb.export_menu, "Measurement")
    user.name_file(tmp_path / "whole.h5")
    saved = open_measurement(tmp_path / "whole.h5")
    assert (saved.celsius, saved.layout.xy_mm[3].tolist()) == (24, [70, 230.5])
    user.menu(lamb.maps.matrix.menu, "Save the numbers")
    user.name_file(tmp_path / "matrix.csv")
    rows = list(csv.reader((tmp_path / "matrix.csv").read_text("utf-8-sig").splitlines()))
    assert ["# verdict", "damaged"] in rows
    assert [float(row[2]) for row in rows[-12:]] == pytest.approx(lamb.session.findings.indices["correlation"])
    user.menu(user.window.lamb.export_menu, "Verdict")
    user.name_file(tmp_path / "verdict.csv")
    assert "\nb <i>crack.h5,damaged," in (tmp_path / "verdict.csv").read_text("utf-8-sig")
    user.menu(plate.menu, "Save the picture")
    user.name_file(tmp_path / "plate.png")
    assert QImage(tmp_path / "plate.png").width() == plate.width()


def test_what_does_not_fit_is_refused_and_the_signals_still_show(user, lamb, rig, tmp_path):
    (tmp_path / "three.csv").write_text("sensor,x_mm,y_mm\n1,0,0\n2,100,0\n3,0,100\n")
    user.drop(tmp_path / "three.csv", on=lamb.maps.matrix)
    assert "no position for sensor 4" in user.banner.message.text()
    assert (lamb.answer.verdict.text(), states(lamb.controls.measurements)) == ("No verdict", ["⚠ Refused"] * 3)
    assert count(lamb.signals.residual, colours().series[5]) > 200
    user.choose(lamb.controls.sensor_table, "Stop using")
    assert not user.banner.isVisible()

    user.drop(rig / "other/fast.h5", on=lamb.signals.signal)
    assert "fast.h5 does not fit the baselines" in user.banner.message.text()
    assert (lamb.maps.matrix.title, lamb.signals.residual.isVisible()) == ("Peak at 150 kHz", False)
    assert count(lamb.signals.signal, colours().accent) > 200


def test_a_slow_verdict_is_never_shown_for_another_file_and_can_be_cancelled(user, lamb, monkeypatch):
    inspect, may_finish = Structure.inspect, Event()

    def held(structure, measurement, imaging, progress):
        while not may_finish.wait(0.005):
            progress(0.5, "Learning")
        return inspect(structure, measurement, imaging, progress)

    listing, answer = lamb.controls.measurements, lamb.answer
    select(user, listing, 1)
    monkeypatch.setattr(Structure, "inspect", held)
    lamb.session.set_imaging("das")
    QTest.mouseClick(listing.viewport(), LEFT, NO_KEY, QPoint(10, 5))
    user.until(lambda: lamb.session.waves and user.window.job_status.text.text().startswith("Judging b"))
    assert (answer.verdict.text(), states(listing)) == ("Judging…", [""] * 3)
    user.click(user.window.job_status.cancel_button)
    assert answer.verdict.text() == "No verdict"

    shown = []
    lamb.session.found.connect(lambda: shown.append(answer.verdict.text()))
    select_crack = listing.visualItemRect(listing.cell(1, 0)).center()
    for at in (select_crack, QPoint(10, 5)):
        QTest.mouseClick(listing.viewport(), LEFT, NO_KEY, at)
    may_finish.set()
    user.settle()
    assert (set(shown), states(listing)[1]) == ({"Judging…", "✓ Intact"}, "✗ Damaged")


def test_the_kind_follows_the_verdict_with_votes_and_pictures(user, lamb, monkeypatch):
    card = read_card(find_model("thz-depth")).model_copy(update={"name": "ours", "trained_on": "six <b>plates"})
    may_finish = Event()

    def with_kind(inspection, name, _progress):
        may_finish.wait(30)
        if inspection.verdict.answer != "damaged":
            return inspection
        pairs, shares = inspection.look.pairs[::-1], np.linspace(1, 0, 12)
        named = ("crack", "All agree.") if name == "ours" else (None, "It is unlike the lessons.")
        pictures = shares[:, None, None] * np.ones((64, 64))
        votes = np.c_[1 - shares, shares]
        kind = Kind(card, *named, ("hole", "crack"), np.array([0.001, 0.999]), pairs, votes, pictures)
        return replace(inspection, kind=kind)

    monkeypatch.setattr(classifier, "with_kind", with_kind)
    panel, matrix = lamb.answer.kind, lamb.maps.matrix
    select(user, lamb.controls.measurements, 1)
    user.click(panel.train_button)
    user.window.lamb.lab.model_saved.emit("ours")
    assert (lamb.answer.verdict.text(), panel.reason.text()) == ("✗ Damaged", "Classifying…")
    may_finish.set()
    user.click(user.window.lamb.back_button)
    assert (panel.name.text(), panel.probabilities.text()) == ("Crack", "crack over 99%, hole under 1%")
    assert panel.trained_on.text() == "ours was trained on six <b>plates. That is simulated data."
    user.choose(lamb.maps.colour_by, "Vote for crack")
    user.show_tab(lamb.details, lamb.picture)
    for pair, grey in (((4, 3), 255), ((1, 2), 0)):
        user.click_map(matrix, *matrix.cell_of(pair))
        assert colour_at(lamb.picture, 32, 32) == pytest.approx([grey] * 3, abs=3)
    assert colour_at(matrix, *matrix.cell_of((4, 3))) == pytest.approx(VIRIDIS_TOP, abs=8)

    user.window.lamb.use_model("other")
    user.settle()
    assert (panel.name.text(), panel.reason.text()) == ("Undetermined", "It is unlike the lessons.")
    select(user, lamb.controls.measurements, 0)
    assert (panel.name.isVisible(), lamb.picture.values, matrix.title) == (False, None, "Correlation at 100 kHz")
    user.choose(panel.model, "None")
    assert panel.reason.text() == "No classifier is chosen."


def test_files_find_their_workspace_and_a_folder_previews_its_paths(user, rig, tmp_path):
    record = open_measurement(rig / "a intact.h5").records[0]
    (folder := tmp_path / "scope").mkdir()
    for (actuator, sensor), signal in zip(record.pairs, record.signals, strict=True):
        columns = np.c_[np.arange(len(signal)) / record.sample_rate_hz, signal]
        np.savetxt(folder / f"run {actuator} take {sensor}.csv", columns, delimiter=",", header="time (s),ch1 (V)")
    user.drop(folder, on=user.window.thz)
    dialog = user.dialog(QuestionDialog)
    assert "run 1 take 2.csv: actuator 1 → sensor 2" in dialog.preview.toPlainText()
    user.click(dialog.buttons.buttons()[0])
    view = user.window.lamb.view
    assert (view.isVisible(), len(view.session.pairs)) == (True, 12)
    assert view.answer.reasons.text().startswith("There is no baseline")
    assert user.window.windowTitle() == "scope – Inspector"
    user.drop(rig / "baselines", on=view.controls.baselines)
    assert (view.controls.measurements.rowCount(), view.controls.baselines.rowCount()) == (1, 5)

    user.window.thz.use_model("")
    user.drop(thz_files.folder(tmp_path / "pixels"), on=view.maps.matrix)
    assert user.window.thz.view.isVisible()
    assert user.window.windowTitle() == "pixels – Inspector"
