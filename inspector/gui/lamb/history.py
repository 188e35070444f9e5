"""One index over the series of measurements."""

import math

import numpy as np
import pyqtgraph as pg
from pyqtgraph.GraphicsScene.mouseEvents import MouseClickEvent
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from inspector.core.errors import Cancelled
from inspector.core.failures import explain
from inspector.core.progress import Progress
from inspector.core.tables import Table
from inspector.gui.lamb import wording
from inspector.gui.lamb.session import Session
from inspector.gui.widgets.basics import choice, column, label
from inspector.gui.widgets.exporting import Exporter
from inspector.gui.widgets.plots import Curve, CurvePlot
from inspector.lamb.history import History, history
from inspector.lamb.indices import INDICES

_MOST_NAME_CHARACTERS = 22


class _HistoryPlot(CurvePlot):
    table = Table([], [])

    def numbers(self) -> Table:
        return self.table


class HistoryPanel(QWidget):
    def __init__(self, session: Session, exporter: Exporter) -> None:
        super().__init__()
        self._session = session
        self.history: History | None = None
        self._made_from: object = None
        self.index = choice({key: index.title for key, index in INDICES.items()}, lambda _: self._draw())
        self.index.setAccessibleName("Index")
        self.note = label(wrap=True, faint=True)
        self.plot = _HistoryPlot("history", exporter, legend_rows=1)
        self.plot.getAxis("left").setWidth(66)
        self.marks = pg.ScatterPlotItem()
        self.marks.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self.marks.setZValue(1)
        self.plot.addItem(self.marks)
        self._current = pg.LinearRegionItem(movable=False, brush=(128, 128, 128, 40), pen=pg.mkPen(None))
        self.plot.addItem(self._current, ignoreBounds=True)
        self.plot.scene().sigMouseClicked.connect(self._select)
        side = column(self.index, self.note, None)
        side.setFixedWidth(150)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(2, 2, 0, 0)
        layout.addWidget(side)
        layout.addWidget(self.plot, 1)
        session.listed.connect(self._follow)
        session.found.connect(self._draw)
        session.moved.connect(self._draw)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()
        self._draw()

    def _follow(self) -> None:
        session, setup = self._session, self._session.setup
        series = [entry.measurement for entry in session.listed_as(False)]
        if (made_from := (series, setup.baselines, setup.focus)) == self._made_from:
            return
        session.shell.jobs.drop("lamb/history")
        self._made_from = None
        self._show(None, "Following the series…" if len(series) > 1 else "Open two or more measurements to see growth.")
        if len(series) > 1 and self.isVisible():

            def work(progress: Progress) -> History:
                return history(series, session.examiner.structure(setup, progress).baselines, setup.focus, progress)

            self._made_from = made_from
            session.shell.jobs.interactive("lamb/history", "History", work, self._show, self._fail)

    def _fail(self, error: Exception) -> bool:
        self._made_from = None if isinstance(error, Cancelled) else self._made_from
        self._show(None, explain(error))
        return True

    def _show(self, made: History | None, why_none: str = "") -> None:
        self.history = made
        self.note.setText(why_none)
        self.plot.setVisible(made is not None)
        self.index.setVisible(made is not None)
        self.note.parentWidget().setFixedWidth(150 if made else 600)  # type: ignore[union-attr]
        self._draw()

    def _draw(self) -> None:
        made, session, key = self.history, self._session, self.index.currentData()
        if made is None or session.current is None or not self.isVisible():
            return
        places, pairs = np.arange(len(made.names), dtype=float), [tuple(pair) for pair in made.pairs.tolist()]
        path = pairs.index(session.pair) if session.pair in pairs else None
        curves = [Curve("Worst path", places, made.worst(key), 0, dashed=True)] if len(pairs) > 1 else []
        if path is not None:
            curves.append(Curve(f"Path {wording.path(session.pair)}", places, made.values[key][:, path]))
        self.plot.show_curves(curves)
        self.marks.setData(
            [
                {"pos": (x, y), "symbol": "o" if is_covered else "x", "size": 7 if is_covered else 13}
                for curve in curves
                for x, y, is_covered in zip(curve.x, curve.y, made.is_covered, strict=True)
                if np.isfinite(y)
            ],
            brush=(128, 128, 128),
            pen=None,
        )
        index, table = INDICES[key], made.table(path)
        unit = index.unit.format(made.measurements[0].unit)
        self.plot.describe(f"{index.title} at {made.khz:.4g} kHz, against {made.against}", "Measurement", unit)
        self.plot.table = table
        uncovered = " ×: the baselines do not cover its temperature, so this may be heat." * (not all(made.is_covered))
        self.note.setText(f"{index.meaning}.{uncovered}")

        names = [self._short(name) for name in made.names]
        widest = max(self.fontMetrics().horizontalAdvance(name) for name in names) + 10
        stride = math.ceil(len(names) * widest / max(self.width() - 240, 100))
        self.plot.getAxis("bottom").setTicks([list(enumerate(names))[::stride]])
        values = np.nan_to_num([0, *(value for curve in curves for value in curve.y)])
        low, height = values.min(), np.ptp(values) or 1
        self.plot.setRange(xRange=(-0.5, len(names) - 0.5), yRange=(low, low + 1.15 * height), padding=0.03)
        is_listed = session.current.measurement in made.measurements
        self._current.setVisible(is_listed)
        if is_listed:
            self._current.setRegion(made.measurements.index(session.current.measurement) + np.array([-0.2, 0.2]))

    def _short(self, name: str) -> str:
        width = _MOST_NAME_CHARACTERS * self.fontMetrics().averageCharWidth()
        return self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, width)

    def _select(self, event: MouseClickEvent) -> None:
        place = round(self.plot.view_box().mapSceneToView(event.scenePos()).x())
        if self.history and event.button() == Qt.MouseButton.LeftButton and 0 <= place < len(self.history.names):
            clicked = self.history.measurements[place]
            self._session.select(next(entry for entry in self._session.entries if entry.measurement is clicked))
