"""An image on real axes, with a colour bar. NaN shows as hatching."""

import html
import math
from collections.abc import Iterable

import numpy as np
import pyqtgraph as pg
from pyqtgraph.GraphicsScene.mouseEvents import MouseClickEvent, MouseDragEvent
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QKeyEvent, QPainter, QPainterPath
from PySide6.QtWidgets import QVBoxLayout, QWidget

from inspector.core.arrays import Floats, shrink_keeping_extremes
from inspector.core.tables import Table, image_table
from inspector.gui.theme import colours
from inspector.gui.widgets.basics import label
from inspector.gui.widgets.exporting import Exporter
from inspector.gui.widgets.plots import Plot

Extent = tuple[float, float, float, float]
"""Left, right, bottom and top edge."""

_ARROWS = {Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1), Qt.Key.Key_Up: (1, 0), Qt.Key.Key_Down: (-1, 0)}


class _MarkingView(pg.ViewBox):
    marked = Signal(QRectF)
    is_marking = False

    def mouseDragEvent(self, event: MouseDragEvent, axis: int | None = None) -> None:
        if not self.is_marking or event.button() != Qt.MouseButton.LeftButton or axis is not None:
            super().mouseDragEvent(event, axis)
            return
        event.accept()
        self.updateScaleBox(event.buttonDownPos(), event.pos())
        if event.isFinish():
            self.rbScaleBox.hide()
            self.marked.emit(QRectF(self.mapToView(event.buttonDownPos()), self.mapToView(event.pos())).normalized())


class _Hatching(pg.GraphicsObject):
    def __init__(self) -> None:
        super().__init__()
        self._area = QPainterPath()
        self.colour: QColor | None = None

    def cover(self, extent: Extent | None, but: Iterable[Extent] = ()) -> None:
        self.prepareGeometryChange()
        self._area = QPainterPath()
        for left, right, bottom, top in (extent, *but) if extent else ():
            self._area.addRect(left, bottom, right - left, top - bottom)
        self.update()

    def boundingRect(self) -> QRectF:
        return self._area.boundingRect()

    def paint(self, painter: QPainter, _option: object, _widget: QWidget | None = None) -> None:
        # In screen pixels, so that the pattern keeps its size at any zoom.
        area = painter.transform().map(self._area)
        painter.resetTransform()
        painter.setClipRect(area.boundingRect().adjusted(1, 1, -1, -1), Qt.ClipOperation.IntersectClip)
        painter.fillPath(area, QBrush(self.colour or QColor(colours().faint), Qt.BrushStyle.BDiagPattern))


class MapView(Plot):
    clicked = Signal(QPointF, bool)
    """Where, and whether Shift or Ctrl was held."""
    stepped = Signal(int, int)
    """Rows and columns, by the arrow keys."""

    def __init__(self, name: str, exporter: Exporter, colour_map: str) -> None:
        self.view = _MarkingView(enableMenu=False)
        super().__init__(name, exporter, self.view)
        self.values: Floats | None = None
        self.unit = ""
        self.extent: Extent = (0, 1, 0, 1)
        self._home: Extent | None = None
        self._is_home = True
        self._factors = (0, 0)
        self.hatching = _Hatching()
        self.image = pg.ImageItem(axisOrder="row-major")
        self.addItem(self.hatching, ignoreBounds=True)
        self.addItem(self.image)
        self.bar = pg.ColorBarItem(colorMap=pg.colormap.get(colour_map), width=10, interactive=False)
        self.bar.setImageItem(self.image, insert_in=self.plotItem)
        self.bar.axis.enableAutoSIPrefix(False)
        self.bar.axis.setWidth(50)
        self.plotItem.layout.setColumnFixedWidth(4, 2)
        self.axes.append(self.bar.axis)
        self.getAxis("left").setWidth(48)
        self.message = label(wrap=True, faint=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        QVBoxLayout(self.viewport()).addWidget(self.message)
        self.view.disableAutoRange()
        self.view.sigRangeChanged.connect(self._draw)
        self.view.sigResized.connect(self._fit_to_view)
        self.view.sigRangeChangedManually.connect(self._leave_home)
        self.scene().sigMouseClicked.connect(self._click)
        self.restyle()

    def show_map(self, values: Floats, extent: Extent, levels: tuple[float, float], unit: str) -> None:
        self.values, self.extent, self.unit, self._factors = values, extent, unit, (0, 0)
        self.message.hide()
        self.plotItem.show()
        self.bar.show()
        self.hatching.cover(extent)
        self._draw()
        self.bar.setLevels(levels)
        self.bar.axis.setLabel(html.escape(unit))

    def show_message(self, text: str) -> None:
        self.values = None
        self.image.clear()
        self.plotItem.hide()
        self.message.setText(text)
        self.message.show()

    def show_bare_axes(self) -> None:
        self.show_message("")
        self.message.hide()
        self.bar.hide()
        self.plotItem.show()

    def look_at(self, extent: Extent) -> None:
        """Show this area, also after a resize, until the user zooms or pans."""
        self._home, self._is_home = extent, True
        self.view.setRange(xRange=extent[:2], yRange=extent[2:], padding=0)

    def follow(self, other: "MapView") -> None:
        def copy_range() -> None:
            self._is_home = other._is_home
            self.view.setRange(other.view.viewRect(), padding=0)

        other.view.sigRangeChangedManually.connect(copy_range)

    def reset_view(self) -> None:
        self.look_at(self._home or self.extent)

    def numbers(self) -> Table:
        if self.values is None:
            return Table([self.title], [])
        (rows, columns), (left, right, bottom, top) = self.values.shape, self.extent
        x, y = (
            left + (np.arange(columns) + 0.5) * (right - left) / columns,
            bottom + (np.arange(rows) + 0.5) * (top - bottom) / rows,
        )
        down, across = (html.unescape(axis.labelText) for axis in self.axes[:2])
        return image_table(
            self.values, x.round(9), y.round(9), f"{self.title} ({self.unit}); {down} down; {across} across"
        )

    def _leave_home(self) -> None:
        self._is_home = False

    def _fit_to_view(self) -> None:
        if self._home is not None and self._is_home:
            self.reset_view()
        self._draw()

    def _draw(self) -> None:
        if self.values is None:
            return
        (rows, columns), (left, right, bottom, top) = self.values.shape, self.extent
        height, width = (top - bottom) / rows, (right - left) / columns
        shown = self.view.viewRect()
        factors = (
            min(rows, max(1, math.ceil(shown.height() / height / max(self.view.height(), 50)))),
            min(columns, max(1, math.ceil(shown.width() / width / max(self.view.width(), 50)))),
        )
        if factors != self._factors:
            self._factors, shrunk = factors, shrink_keeping_extremes(self.values, factors)
            self.image.setImage(shrunk, autoLevels=False, levels=self.bar.levels())
            self.image.setRect(
                left, bottom, shrunk.shape[1] * factors[1] * width, shrunk.shape[0] * factors[0] * height
            )

    def _click(self, event: MouseClickEvent) -> None:
        is_on_map = self.plotItem.isVisible() and self.view.sceneBoundingRect().contains(event.scenePos())
        if event.button() == Qt.MouseButton.LeftButton and is_on_map:
            held = event.modifiers() & (Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier)
            self.clicked.emit(self.view.mapSceneToView(event.scenePos()), bool(held))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _ARROWS.get(Qt.Key(event.key())):
            stride = 5 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
            self.stepped.emit(step[0] * stride, step[1] * stride)
        else:
            event.ignore()
