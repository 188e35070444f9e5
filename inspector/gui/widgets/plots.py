"""Plots that follow the theme and export their picture and their numbers."""

import html
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QMenu, QToolButton

from inspector.core.arrays import Floats
from inspector.core.tables import Table
from inspector.gui.theme import colours
from inspector.gui.widgets.basics import label, tooltip
from inspector.gui.widgets.exporting import Exporter

_TITLE_PX = 20
HANDLE, HOVERED = pg.mkPen((230, 159, 0), width=2), pg.mkPen((230, 159, 0), width=4)


def draggable_span() -> pg.LinearRegionItem:
    return pg.LinearRegionItem(brush=(230, 159, 0, 28), hoverBrush=(230, 159, 0, 50), pen=HANDLE, hoverPen=HOVERED)


def shaded_span() -> pg.LinearRegionItem:
    return pg.LinearRegionItem(movable=False, brush=(128, 128, 128, 30), pen=pg.mkPen(None))


class Plot(pg.PlotWidget):
    def __init__(self, name: str, exporter: Exporter, view_box: pg.ViewBox | None = None) -> None:
        self._title = ""
        self._corner: QToolButton | None = None
        super().__init__(viewBox=view_box, enableMenu=False)
        self.name, self._exporter = name, exporter
        self.setAccessibleName(name)
        self.setAcceptDrops(False)  # So that a dropped file reaches the window.
        self.viewport().setAcceptDrops(False)
        self.setMinimumSize(120, 90)
        self.hideButtons()
        self.plotItem.layout.setContentsMargins(3, _TITLE_PX + 2, 8, 4)
        # pyqtgraph's own title would widen the plot beyond its widget.
        self._heading = label()
        self._heading.setParent(self)
        self._heading.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.axes = [self.getAxis("left"), self.getAxis("bottom")]
        for axis in self.axes:
            axis.enableAutoSIPrefix(False)
        self.menu = QMenu(self)
        self.menu.addAction("Save the picture…", self.save_picture)
        self.menu.addAction("Save the numbers…", lambda: exporter.save_numbers(self.name, self.numbers()))
        self.menu.addAction("Reset the view", self.reset_view)
        self._corner = QToolButton(self, autoRaise=True)
        self._corner.setText("⋯")
        self._corner.setToolTip("Save or reset this plot")
        self._corner.setFixedSize(22, 18)
        self._corner.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._corner.clicked.connect(self._show_menu)
        self.restyle()

    def numbers(self) -> Table:
        raise NotImplementedError

    def view_box(self) -> pg.ViewBox:
        return self.plotItem.vb

    def reset_view(self) -> None:
        self.enableAutoRange()

    def describe(self, title: str, x_label: str | None = None, y_label: str | None = None) -> None:
        """pyqtgraph reads axis labels as HTML, so they are escaped here."""
        self._title = title
        self._fit_title()
        for side, text in (("bottom", x_label), ("left", y_label)):
            if text is not None and self.getAxis(side).labelText != html.escape(text):
                self.setLabel(side, html.escape(text))

    @property
    def title(self) -> str:
        return self._title

    def _fit_title(self) -> None:
        self._heading.setGeometry(4, 0, self.width() - 30, _TITLE_PX)
        self._heading.setText(
            self.fontMetrics().elidedText(self._title, Qt.TextElideMode.ElideRight, self._heading.width())
        )
        self._heading.setToolTip(tooltip(self._title) if self._heading.text() != self._title else "")

    def restyle(self) -> None:
        look = colours()
        self.setBackground(look.base)
        for axis in self.axes:
            axis.setPen(look.line)
            axis.setTextPen(look.faint)

    def save_picture(self) -> None:
        picture = self.grab()
        with QPainter(picture) as painter:
            painter.fillRect(self.width() - 24, 0, 24, _TITLE_PX, QColor(colours().base))  # The menu button.
        self._exporter.save_picture(self.name, picture.toImage())

    def _show_menu(self) -> None:
        self.menu.popup(self.mapToGlobal(self.rect().topRight()))

    def sizeHint(self) -> QSize:
        return QSize(260, 160)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu.popup(event.globalPos())

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._corner:
            self._corner.move(self.width() - self._corner.width() - 1, 1)
            self._fit_title()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._corner:
            self.restyle()


@dataclass(frozen=True)
class Curve:
    name: str
    x: Floats
    y: Floats
    series: int | None = None
    """Which of the theme's series colours; None is the accent."""
    dashed: bool = False
    dot_px: int = 0
    """Above 0, dots of this size take the place of a line."""
    is_backdrop: bool = False
    """Drawn in pale grey, as context for the others."""


def series_colour(series: int | None) -> str:
    look = colours()
    return look.accent if series is None else look.series[series % len(look.series)]


class CurvePlot(Plot):
    def __init__(self, name: str, exporter: Exporter, *, legend: bool = True, legend_rows: int = 6) -> None:
        self._legend_rows = legend_rows
        self.curves: Sequence[Curve] = ()
        self._items: list[pg.PlotDataItem] = []
        self._legend: pg.LegendItem | None = None
        self._named: list[str] = []
        super().__init__(name, exporter)
        if legend:
            self._legend = pg.LegendItem(offset=(-2, 1), verSpacing=-8, labelTextSize="8pt")
            self._legend.setParentItem(self.plotItem.vb)
            if legend_rows == 1:
                self._legend.layout.setContentsMargins(0, 0, 4, 0)
                self._legend.anchor((1, 0), (1, 0), (-2, -3))

    def frame(self, left: float, right: float) -> None:
        """Show this span, and whatever height the curves need."""
        self.setXRange(left, right, padding=0.01)
        self.enableAutoRange(axis="y")

    def show_curves(self, curves: Sequence[Curve]) -> None:
        self.curves = curves
        while len(self._items) > len(curves):
            self.removeItem(self._items.pop())
        while len(self._items) < len(curves):
            self._items.append(self.plot())
        for item, curve in zip(self._items, curves, strict=True):
            colour = colours().line if curve.is_backdrop else series_colour(curve.series)
            x, y = (curve.x, curve.y) if np.isfinite(curve.y).any() else (np.empty(0), np.empty(0))
            if curve.dot_px:
                item.setData(x, y, pen=None, symbol="o", symbolSize=curve.dot_px, symbolBrush=colour, symbolPen=None)
            else:
                style = Qt.PenStyle.DashLine if curve.dashed else Qt.PenStyle.SolidLine
                item.setData(x, y, pen=pg.mkPen(colour, style=style), symbol=None, connect="finite")
        names = [curve.name for curve in curves] if len(curves) > 1 else []
        if self._legend is not None and names != self._named:
            self._named = names
            self._legend.clear()
            self._legend.setLabelTextColor(colours().text)
            self._legend.setColumnCount(max(1, math.ceil(len(names) / self._legend_rows)))
            for item, name in zip(self._items, names, strict=False):
                self._legend.addItem(item, html.escape(name))

    def restyle(self) -> None:
        super().restyle()
        self._named = []
        self.show_curves(self.curves)

    def numbers(self) -> Table:
        y_label, x_label = (html.unescape(axis.labelText) for axis in self.axes)
        header = [f"{curve.name}: {axis}" for curve in self.curves for axis in (x_label, y_label)]
        return Table(
            header, list(zip_longest(*(values.tolist() for curve in self.curves for values in (curve.x, curve.y))))
        )
