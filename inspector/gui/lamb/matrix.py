"""The actuator × sensor matrix."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt

from inspector.core.tables import Table
from inspector.gui.lamb.colourings import Colouring
from inspector.gui.lamb.session import Pair, Session
from inspector.gui.widgets.exporting import Exporter
from inspector.gui.widgets.maps import MapView

_MOST_TICKS = 14
_FEWEST_CELLS = 3
"""The view is at least this wide and high, so that a lone path does not fill it."""
_CELL_OUTLINE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * 0.47


class PathMatrix(MapView):
    def __init__(self, session: Session, exporter: Exporter) -> None:
        super().__init__("path matrix", exporter, "viridis")
        self._session = session
        self._colouring: Colouring | None = None
        self._actuators: list[int] = []
        self._sensors: list[int] = []
        self.view.invertY()
        self.view.setMouseEnabled(False, False)
        self.getAxis("left").setWidth(40)
        self.bar.axis.setWidth(66)
        self.hatching.hide()
        self.left_out = pg.ScatterPlotItem(symbol="x", size=11, brush=(128, 128, 128), pen=None)
        self.left_out.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self._outlines = [pg.PlotCurveItem(pen=pg.mkPen(ink, width=width)) for ink, width in (("k", 4), ("w", 2))]
        for item in (self.left_out, *self._outlines):
            self.addItem(item, ignoreBounds=True)
        self.clicked.connect(self._pick)
        self.stepped.connect(self._step)
        session.moved.connect(self._show_pick)

    def cell_of(self, pair: Pair) -> tuple[int, int]:
        """Across and down."""
        return self._sensors.index(pair[1]), self._actuators.index(pair[0])

    def show_colouring(self, colouring: Colouring | None) -> None:
        self._colouring, findings, pairs = colouring, self._session.findings, self._session.pairs
        if colouring is None or findings is None:
            self.describe("")
            self.show_message(self._session.why_no_findings)
            return
        self._actuators, self._sensors = (sorted(set(numbers)) for numbers in zip(*pairs, strict=True))
        across, down = np.array([self.cell_of(pair) for pair in pairs]).T
        cells = np.full((len(self._actuators), len(self._sensors)), np.nan)
        cells[down, across] = colouring.values
        is_out = np.isnan(colouring.values)
        self.left_out.setData(across[is_out], down[is_out])
        for side, numbers in (("left", self._actuators), ("bottom", self._sensors)):
            stride = math.ceil(len(numbers) / _MOST_TICKS)
            self.getAxis(side).setTicks([[(place, str(number)) for place, number in enumerate(numbers)][::stride]])
        extent = (-0.5, len(self._sensors) - 0.5, -0.5, len(self._actuators) - 0.5)
        self.bar.setColorMap(pg.colormap.get(colouring.colour_map))
        self.show_map(cells, extent, colouring.levels, colouring.unit)
        across_by, down_by = (max(0, _FEWEST_CELLS - count) / 2 for count in cells.shape[::-1])
        self.look_at((extent[0] - across_by, extent[1] + across_by, extent[2] - down_by, extent[3] + down_by))
        title = f"{colouring.title} at {findings.look.khz:.4g} kHz{'; ×: left out' * bool(is_out.any())}"
        self.describe(title, "Sensor", "Actuator")
        self._show_pick()

    def numbers(self) -> Table:
        if self._colouring is None:
            return super().numbers()
        values = zip(self._session.pairs, self._colouring.values.tolist(), strict=True)
        header = ["actuator", "sensor", f"{self._colouring.title} ({self._colouring.unit})"]
        return Table(header, [[*pair, value] for pair, value in values])

    def _show_pick(self) -> None:
        if pair := self._session.pair:
            for outline in self._outlines:
                outline.setData(*(_CELL_OUTLINE + self.cell_of(pair)).T)

    def _pick(self, at: QPointF) -> None:
        across, down = round(at.x()), round(at.y())
        if 0 <= across < len(self._sensors) and 0 <= down < len(self._actuators):
            self._session.pick((self._actuators[down], self._sensors[across]))

    def _step(self, up: int, right: int) -> None:
        """To the next path that way, over cells that hold none."""
        if pair := self._session.pair:
            here, way = complex(*self.cell_of(pair)), complex(np.sign(right), -np.sign(up))
            steps = {other: (complex(*self.cell_of(other)) - here) / way for other in self._session.pairs}
            if ahead := {other: step.real for other, step in steps.items() if step.real > 0 and not step.imag}:
                self._session.pick(min(ahead, key=ahead.__getitem__))
