import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtGui import QColor, QImage

from inspector.gui.lamb.dispersion import DispersionPanel
from inspector.gui.theme import apply_theme, colours
from inspector.lamb.dispersion import waves
from tests.gui.driver import pixels, place


@pytest.fixture
def panel(user):
    panel = DispersionPanel(user.window.shell)
    panel.setFixedSize(900, 230)
    user.window.workspaces.setCurrentIndex(user.window.workspaces.addTab(panel, "Dispersion"))
    user.settle()
    return panel


def is_drawn(plot, x, y, colour):
    at = place(plot, x, y)
    around = pixels(plot)[at.y() - 7 : at.y() + 8, at.x() - 15 : at.x() + 16]
    return np.abs(around - QColor(colour).getRgb()[:3]).sum(axis=2).min() < 120


def test_choosing_looking_and_saving(user, panel, tmp_path):
    heard, plot = [], panel.plot
    panel.laminate_changed.connect(heard.append)
    assert (panel.laminate, plot.curves) == (None, ())
    panel.set_frequency(210e3)
    user.type(panel.direction, "30")
    user.choose(panel.laminates, "CFRP unidirectional")
    assert heard == [panel.laminate]
    assert plot.title.endswith("towards 30°")
    a0, _, s0 = waves(panel.laminate, 100e3, 30)
    assert is_drawn(plot, 100, s0.phase_m_s, colours().series[0])
    assert {mark.textItem.toPlainText() for mark in plot.marks if isinstance(mark, pg.TextItem)} >= {"A0", "S0", "SH0"}
    marked = [mark.value() for mark in plot.marks if isinstance(mark, pg.InfiniteLine)]
    assert marked == pytest.approx([210, 364, 448], abs=1)

    apply_theme("dark")
    user.choose(panel.velocity, "Group")
    assert is_drawn(plot, 100, a0.group_m_s, colours().accent)
    user.choose(panel.against, "against direction")
    assert plot.title.endswith("at 210 kHz")
    assert plot.curves[0].y[30] == pytest.approx(waves(panel.laminate, 210e3, 30)[0].group_m_s)

    for action, name in (("Save the numbers", "curves.csv"), ("Save the picture", "curves.png")):
        user.menu(plot.menu, action)
        user.name_file(tmp_path / name)
    assert "\nS0,210,90," in (tmp_path / "curves.csv").read_text("utf-8-sig")
    assert QImage(str(tmp_path / "curves.png")).width() == plot.width()

    user.choose(panel.laminates, "No laminate")
    assert (heard[-1], plot.curves, plot.marks) == (None, (), [])


def test_own_files_and_what_cannot_be_shown(user, panel, tmp_path):
    (good := tmp_path / "skin.toml").write_text('material = "aluminium-2024"\nthickness_mm = 3')
    (bad := tmp_path / "typo.toml").write_text("thicknes_mm = 3")
    user.click(panel.open_button)
    user.name_file(good)
    assert (panel.laminates.currentText(), panel.laminate.thickness_mm) == ("skin", 3)
    assert {"A1", "S1"} <= {curve.name for curve in panel.plot.curves}

    problems = []
    user.window.shell.jobs.problem.connect(problems.append)
    panel.choose(bad)
    user.settle()
    assert "Did you mean thickness_mm" in problems[0]
    assert panel.laminates.currentText() == "skin"

    user.choose(panel.against, "against direction")
    assert "burst frequency" in panel.plot.title
    panel.set_frequency(1e8)
    user.settle()
    assert "solver covers" in panel.plot.title
    assert not panel.plot.curves
