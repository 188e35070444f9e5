"""The plate from above: sensors, paths, the damage image, what no path covers, and the position."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor

from inspector.core.arrays import Mask
from inspector.core.tables import Table
from inspector.gui.lamb.session import Session
from inspector.gui.theme import colours
from inspector.gui.widgets.exporting import Exporter
from inspector.gui.widgets.maps import Extent, MapView
from inspector.lamb.layout import Layout
from inspector.lamb.locating.field import Grid
from inspector.lamb.settings import IMAGING_TITLES

Places = dict[int, tuple[float, float]]
"""By sensor number, in mm."""
_REACH_PX = 14
_BLANK_PLATE: Extent = (-25, 525, -25, 525)
_PICKED_ON_IMAGE, _POSITION = "#4fc3f7", "#3dff8f"


def places_in(layout: Layout | None) -> Places:
    rows = zip(layout.numbers.tolist(), layout.xy_mm.tolist(), strict=True) if layout else ()
    return {number: (x_mm, y_mm) for number, (x_mm, y_mm) in rows}


class PlateView(MapView):
    dragged = Signal(int, QPointF)
    """A sensor, while they are being edited."""

    def __init__(self, session: Session, exporter: Exporter) -> None:
        self._session: Session | None = None
        super().__init__("plate", exporter, "inferno")
        self._session = session
        self._draft: Places | None = None
        self.sensors: dict[int, pg.TargetItem] = {}
        self.view.setAspectLocked()
        self.hatching.setZValue(1)
        self.paths, self.lost_paths, self.picked_path = (
            pg.PlotCurveItem(connect="pairs", antialias=True) for _ in range(3)
        )
        self.circle = pg.PlotCurveItem(pen=pg.mkPen(_POSITION, width=2), antialias=True)
        self.position = pg.ScatterPlotItem(symbol="+", size=15, pen="k", brush=_POSITION)
        self.position.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        for height, item in enumerate((self.paths, self.lost_paths, self.picked_path, self.circle, self.position), 2):
            item.setZValue(height)
            self.addItem(item, ignoreBounds=True)
        self.describe("", "x (mm)", "y (mm)")
        self.clicked.connect(self._pick)
        session.found.connect(self._show)
        session.moved.connect(self._show_pick)

    @property
    def session(self) -> Session:
        assert self._session
        return self._session

    def show_draft(self, places: Places | None, reframe: bool = True) -> None:
        """Positions that are being edited take the place of the findings, until None is given."""
        self._draft = places
        self._show(reframe)

    def restyle(self) -> None:
        super().restyle()
        if self._session:
            self._show(reframe=False)

    def numbers(self) -> Table:
        if self.values is not None:
            return super().numbers()
        return Table(["sensor", "x_mm", "y_mm"], [[number, at.x(), at.y()] for number, at in self.sensors.items()])

    def _show(self, reframe: bool = True) -> None:
        session = self.session
        findings = session.findings if self._draft is None else None
        places = places_in(session.layout) if self._draft is None else self._draft
        inspection = findings.inspection if findings else None
        located, field = inspection.located if inspection else None, findings.field if findings else None
        extent = _around(places) if len(places) > 1 else _BLANK_PLATE
        if located:
            extent = located.grid.extent_mm
            self.show_map(located.image, extent, (0, 1), "Relative strength")
        elif places or self._draft is not None:
            extent = field.grid.extent_mm if field else extent
            self.show_bare_axes()
        else:
            self.show_message(
                "No sensor positions are known.\nLoad a table, or press Edit to place them." if findings else ""
            )
        self.hatching.colour = QColor(150, 150, 150, 170)
        if field and findings and findings.covered is not None:
            far = np.add(extent, 20 * field.span_mm * np.array([-1, 1, -1, 1]))
            self.hatching.cover(tuple(far), _runs(findings.covered, field.grid))
        else:
            self.hatching.cover(None)
        titles: Mapping[str, str] = {str(key): title for key, title in IMAGING_TITLES.items()}
        title = f"{titles.get(located.method, located.method)} image" if located else "Sensors and paths"
        self.describe(f"{title}; hatched: not covered" if field else "Sensors" * bool(places))
        self._show_sensors(places, inspection.faults if inspection else findings.look.health.faults if findings else {})
        self._show_paths()

        position = inspection.position_mm if inspection else None
        self.position.setData(pos=[position] if position else [])
        ring = np.empty(0, complex)
        if position and located:
            ring = complex(*position) + located.uncertainty_mm * np.exp(2j * np.pi * np.linspace(0, 1, 91))
        self.circle.setData(ring.real, ring.imag)
        x_mm, y_mm = np.append(ring.real, extent[:2]), np.append(ring.imag, extent[2:])
        if reframe and (whole := (x_mm.min(), x_mm.max(), y_mm.min(), y_mm.max())) != self._home:
            self.look_at(whole)

    def _show_sensors(self, places: Places, faults: Mapping[int, str]) -> None:
        look = colours()
        while self.sensors:
            self.removeItem(self.sensors.popitem()[1])
        for number, place in places.items():
            fault = faults.get(number)
            fill, ink = (look.bad, look.base) if fault else (look.base, look.text)
            mark = pg.TargetItem(
                place, 20, "s" if fault else "o", ink, look.accent, fill, fill, self._draft is not None
            )
            texts = [pg.TextItem(str(number), ink, anchor=(0.5, 0.5))]
            texts += [pg.TextItem(fault, ink, anchor=(0.5, -0.7), fill=fill)] if fault else []
            for text in texts:
                text.textItem.document().setDocumentMargin(1)
                text.setParentItem(mark)
            mark.sigPositionChanged.connect(lambda moved, number=number: self.dragged.emit(number, moved.pos()))
            mark.setZValue(10)
            self.addItem(mark, ignoreBounds=True)
            self.sensors[number] = mark

    def _ends(self) -> np.ndarray:
        """(paths, 2), as x + iy."""
        findings = self.session.findings
        return findings.field.ends if findings and findings.field and self._draft is None else np.empty((0, 2), complex)

    def _show_paths(self) -> None:
        ends, findings = self._ends(), self.session.findings
        usable = findings.look.health.usable if findings and len(ends) else np.empty(0, bool)
        ink = QColor("white" if self.values is not None else colours().faint)
        ink.setAlpha(110 if self.values is None else 70 if len(ends) < 30 else 32)
        for line, shown, pen in (
            (self.paths, ends[usable], pg.mkPen(ink)),
            (self.lost_paths, ends[~usable], pg.mkPen(colours().bad, style=Qt.PenStyle.DotLine)),
        ):
            line.setData(shown.real.ravel(), shown.imag.ravel(), pen=pen, connect="pairs")
        self._show_pick()

    def _show_pick(self) -> None:
        path = self.session.path or 0
        ends = self._ends()[path : path + 1].ravel()
        colour = colours().accent if self.values is None else _PICKED_ON_IMAGE
        self.picked_path.setData(ends.real, ends.imag, pen=pg.mkPen(colour, width=2))

    def _pick(self, at: QPointF) -> None:
        """The nearest path. A second click takes the next one on the same line, such as the way back."""
        if not len(ends := self._ends()):
            return
        offsets, ways = complex(at.x(), at.y()) - ends[:, 0], ends[:, 1] - ends[:, 0] + 1e-9
        apart_px = np.abs(offsets - ways * (offsets / ways).real.clip(0, 1)) / self.view.viewPixelSize()[0]
        if apart_px.min() < _REACH_PX:
            nearest, path = np.flatnonzero(apart_px < apart_px.min() + 0.01).tolist(), self.session.path
            following = nearest.index(path) + 1 if path in nearest else 0
            self.session.pick(self.session.pairs[nearest[following % len(nearest)]])


def _around(places: Places) -> Extent:
    xy = np.array([*places.values()])
    margin = max(0.2 * np.ptp(xy, axis=0).max(), 10)
    (left, bottom), (right, top) = xy.min(axis=0) - margin, xy.max(axis=0) + margin
    return left, right, bottom, top


def _runs(mask: Mask, grid: Grid) -> Iterator[Extent]:
    """A mask as rectangles, one row high."""
    (left, _, bottom, _), step = grid.extent_mm, grid.step_mm
    rows, columns = np.nonzero(np.diff(np.pad(mask, ((0, 0), (1, 1)))))
    x_mm = (left + step * columns).reshape(-1, 2)
    y_mm = bottom + step * (rows[::2, None] + [0, 1])
    for (start, stop), (low, high) in zip(x_mm.tolist(), y_mm.tolist(), strict=True):
        yield start, stop, low, high
