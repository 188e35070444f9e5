"""Redraws the manual's pictures from the simulated samples.

xvfb-run -s "-screen 0 1366x768x24" .venv/bin/python docs/screenshots.py [thz] [lamb]
"""

import os
import sys
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from inspector.gui.opengl import request_core_profile
from inspector.gui.window import MainWindow
from inspector.workflows.demo import THZ_TRUTH, thz_sample

IMAGES = Path(__file__).parent / "images"


def settle(window: MainWindow) -> None:
    quiet = 0
    while quiet < 3:
        QTimer.singleShot(200, (pause := QEventLoop()).quit)
        pause.exec()
        quiet = quiet + 1 if window.shell.jobs.is_idle else 0


def shoot(window: MainWindow, name: str) -> None:
    settle(window)
    area = window.geometry()
    IMAGES.mkdir(exist_ok=True)
    window.screen().grabWindow(0, area.x(), area.y(), area.width(), area.height()).save(str(IMAGES / f"{name}.png"))


def shoot_thz(window: MainWindow) -> None:
    window.thz.open_sample()
    settle(window)
    view = window.thz.view
    view.answer.limits["max_depth_mm"].setText("0.5")
    shoot(window, "thz")

    window.set_theme("dark")
    view.session.pin_five_depths()
    view.centre.setCurrentWidget(view.surface)
    view.details.setCurrentWidget(view.relations)
    shoot(window, "thz-surface")
    window.set_theme("light")
    window.open_paths([thz_sample().with_name(THZ_TRUTH)])
    shoot(window, "thz-register")


def shoot_lamb(window: MainWindow) -> None:
    window.workspaces.setCurrentWidget(window.lamb)
    window.lamb.open_sample()
    shoot(window, "lamb")


def main(wanted: list[str]) -> None:
    request_core_profile()
    application = QApplication([])
    window = MainWindow()
    window.set_theme("light")
    window.show()
    for name, draw in (("thz", shoot_thz), ("lamb", shoot_lamb)):
        if name in wanted or not wanted:
            draw(window)
    window.close()
    application.quit()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["INSPECTOR_HOME"] = home
        main(sys.argv[1:])
