import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from inspector.gui.lamb.lab import LabPage
from inspector.gui.theme import colours
from inspector.lamb.lab.labels import read_labels
from inspector.lamb.lab.model import load_lab_model
from tests.gui.driver import LEFT, pixels
from tests.lamb.labelled import labelled, write_lab


@pytest.fixture
def page(user):
    page = LabPage(user.window.shell)
    user.window.workspaces.setCurrentIndex(user.window.workspaces.addTab(page, "Lab"))
    user.settle()
    yield page
    user.window.shell.unsaved.clear()


def texts(table):
    return [[table.cell(row, at).text() for at in range(table.columnCount())] for row in range(table.rowCount())]


def shows(plot, colour):
    return (np.abs(pixels(plot) - QColor(colour).getRgb()[:3]).sum(axis=2) < 90).sum() > 100


def test_from_files_to_a_saved_model(user, page, tmp_path):
    rows, panel, saved, stages = labelled(states=("baseline", "intact", "intact", "hole")), page.labels, [], set()
    table = write_lab(tmp_path, rows)
    table.write_text("".join(table.read_text("utf-8").splitlines(keepends=True)[:-1]), "utf-8")
    page.model_saved.connect(saved.append)
    user.click(panel.load_button)
    user.name_file(table)
    user.click(page.train_button)
    assert "hole has too few examples" in user.banner.message.text()
    assert texts(panel.balance) == [["intact", "3", "6", "72", "0"], ["hole", "2", "2", "24", "48"]]

    user.click(panel.files_button)
    user.name_file(tmp_path / rows[-1][1].name)
    user.click(panel.count_button)
    assert "needs both a class and a specimen" in user.banner.message.text()
    user.click(user.banner.dismiss_button)
    QTest.keyClicks(panel.kind, "Hole")
    user.type(panel.specimen, "plate 2")
    user.click(panel.save_button)
    user.name_file(tmp_path / "ours.csv")
    assert read_labels(tmp_path / "ours.csv") == panel.labels
    assert not user.window.shell.unsaved

    for edit in page.steps.values():
        user.type(edit, 5)
    user.choose(page.generator, "VAE")
    user.click(page.preview_button)
    user.click(page.signals.next_button)
    assert page.signals.generated.title == "Generated hole, 2 of 36"
    assert shows(page.signals.generated, colours().series[0])
    assert shows(page.signals.real, colours().accent)

    user.choose(page.generator, "No augmentation")
    QTest.mouseClick(page.train_button, LEFT)
    user.until(lambda: stages.add(page.loss.title.split(":")[0]) or page.training)
    assert {"Classifier, fold 1 of 3", "Classifier, all data"} <= stages
    assert [sum(map(int, row[1:])) for row in texts(page.confusion)] == [6, 3]
    assert [row[0] for row in texts(page.by_specimen)[::2]] == ["plate 0", "plate 1", "plate 2"]
    assert page.summary.text().startswith("Simulated data.")
    user.type(page.model_name, "our plates")
    user.click(page.save_button)
    assert load_lab_model(*saved).about.classes == ("intact", "hole")
    assert page.minimumSizeHint().width() <= 1340
    assert page.minimumSizeHint().height() <= 640


def test_editing_cancelling_and_the_warning(user, page, tmp_path):
    panel = page.labels
    panel.add(read_labels(write_lab(tmp_path, labelled([0], ("intact",) * 4) + labelled([1], ("hole",) * 3))))
    user.click(panel.table.viewport(), panel.table.visualItemRect(panel.table.cell(0, 1)).center())
    QTest.mouseDClick(panel.table.viewport(), LEFT, pos=panel.table.visualItemRect(panel.table.cell(0, 1)).center())
    QTest.keyClicks(panel.table.focusWidget(), "<b>odd")
    user.press(panel.table.focusWidget(), Qt.Key.Key_Return)
    assert panel.labels[0].kind == "<b>odd"
    user.click(panel.remove_button)
    QTest.mouseClick(page.train_button, LEFT)
    user.until(lambda: "epoch" in page.loss.title)
    assert "cannot tell defect from specimen" in panel.note.text()
    user.click(user.window.job_status.cancel_button)
    assert (page.training, page.train_button.isEnabled(), page.save_button.isEnabled()) == (None, True, False)
