"""The plate's laminate, and its dispersion curves."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QHBoxLayout, QWidget

from inspector.core.arrays import Floats
from inspector.core.errors import Cancelled
from inspector.core.failures import explain
from inspector.core.progress import Progress
from inspector.core.tables import Table
from inspector.gui.shell import Shell
from inspector.gui.theme import colours
from inspector.gui.widgets.basics import NumberEdit, button, choice, column, fill, label, row
from inspector.gui.widgets.exporting import Exporter, Origin
from inspector.gui.widgets.plots import Curve, CurvePlot, series_colour
from inspector.lamb.laminate import Laminate, read_laminate, shipped_laminates

if TYPE_CHECKING:
    from inspector.lamb.dispersion_curves import Sweep

_FIXED_SERIES = {"A0": None, "S0": 0, "SH0": 1}
_LABEL_SIZE = complex(0.05, 0.14)
"""As shares of the plot's width and height."""
_CUT_OFF_LABEL_WIDTH = 0.13


class DispersionPlot(CurvePlot):
    def __init__(self, exporter: Exporter) -> None:
        self.sweep: Sweep | None = None
        self.marks: list[pg.GraphicsObject] = []
        self._burst_hz: float | None = None
        self._extent = complex(1, 1)
        super().__init__("dispersion", exporter, legend=False)

    def show_nothing(self, why: str) -> None:
        self.sweep, self.curves = None, ()
        self.describe(why)
        self.restyle()

    def show_sweep(self, sweep: "Sweep", lines: dict[str, tuple[Floats, Floats]], burst_hz: float | None) -> None:
        self.sweep, self._burst_hz = sweep, burst_hz
        self.curves = [
            Curve(mode, x, y, _FIXED_SERIES.get(mode, 2 + index % 6), dashed=mode.startswith("SH"))
            for index, (mode, (x, y)) in enumerate(lines.items())
        ]
        # Phase velocity is infinite at a cut-off, so the fundamentals set the height.
        fundamental = max(np.nanmax(curve.y) for curve in self.curves if curve.name in _FIXED_SERIES)
        height = 1.15 * min(1.7 * fundamental, max(np.nanmax(curve.y) for curve in self.curves))
        self._extent = complex(np.nanmax(lines["A0"][0]), height)
        self.reset_view()
        self.restyle()

    def reset_view(self) -> None:
        lowest = min((np.nanmin(curve.y) for curve in self.curves), default=0)
        self.setRange(xRange=(0, self._extent.real), yRange=(min(0, lowest), self._extent.imag), padding=0)

    def restyle(self) -> None:
        super().restyle()
        for mark in self.marks:
            self.removeItem(mark)
        self.marks = [*self._frequency_marks(self.sweep), *self._mode_labels()] if self.sweep else []
        for mark in self.marks:
            self.addItem(mark, ignoreBounds=True)
        for axis in self.axes:
            axis.setVisible(self.sweep is not None)
        for action in self.menu.actions():
            action.setEnabled(self.sweep is not None)

    def numbers(self) -> Table:
        assert self.sweep
        return self.sweep.table()

    def _frequency_marks(self, sweep: "Sweep") -> list[pg.InfiniteLine]:
        def line(khz: float, text: str | None, colour: str, style: Qt.PenStyle, height: float) -> pg.InfiniteLine:
            made = pg.InfiniteLine(khz, pen=pg.mkPen(colour, style=style))
            if text:
                made.label = pg.InfLineLabel(
                    made, text, position=height, anchors=[(1, 0.5)] * 2, color=colour, fill=colours().base
                )
                made.label.textItem.document().setDocumentMargin(1)
            return made

        lines, labelled_khz = [], 0.0
        for hertz in sweep.cut_offs_hz.values():
            has_room = hertz / 1e3 - labelled_khz > _CUT_OFF_LABEL_WIDTH * self._extent.real
            labelled_khz = hertz / 1e3 if has_room else labelled_khz
            text = f"cut-off {hertz / 1e3:.0f}" if has_room else None
            lines.append(line(hertz / 1e3, text, colours().faint, Qt.PenStyle.DotLine, 0.95))
        if self._burst_hz and sweep.against == "frequency":
            lines.insert(0, line(self._burst_hz / 1e3, "burst", colours().text, Qt.PenStyle.SolidLine, 0.05))
        return lines

    def _mode_labels(self) -> list[pg.TextItem]:
        """Each name goes on its curve, where that is farthest from other curves and names."""
        width, height = self._extent.real, self._extent.imag
        cells = [curve.x / width / _LABEL_SIZE.real + 1j * curve.y / height / _LABEL_SIZE.imag for curve in self.curves]
        labels, taken = [], np.empty(0, complex)
        for curve, own in zip(self.curves, cells, strict=True):
            inside = np.flatnonzero((abs(curve.x / width - 0.5) < 0.47) & (abs(curve.y / height - 0.46) < 0.4))
            if not len(inside):
                continue
            others = np.concatenate([cell for cell in cells if cell is not own])
            to_curves = np.nanmin(np.abs(own[inside, None] - others), axis=1)
            to_names = np.abs(own[inside, None] - taken).min(axis=1, initial=np.inf)
            best = inside[np.argmax(np.minimum(to_curves, to_names - 1))]
            taken = np.append(taken, own[best])
            name = pg.TextItem(curve.name, series_colour(curve.series), anchor=(0.5, 0.5), fill=colours().base)
            name.textItem.document().setDocumentMargin(0)
            name.setPos(curve.x[best], curve.y[best])
            labels.append(name)
        return labels


class DispersionPanel(QWidget):
    laminate_changed = Signal(object)
    """The `Laminate`, or None."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.laminate: Laminate | None = None
        self._chosen = ""
        self._burst_hz: float | None = None
        self._is_stale = True
        self._titles = {"": "No laminate"} | {key: laminate.name for key, laminate in shipped_laminates().items()}
        self.laminates = choice(self._titles, self.choose)
        self.open_button = button("Open…", self._ask_for_file, "Open a laminate's TOML file")
        self.velocity = choice({"phase": "Phase velocity", "group": "Group velocity"}, lambda _: self._draw())
        self.velocity.setToolTip("Both are along the direction that the wave's crests face")
        against = {"frequency": "against frequency", "direction": "against direction"}
        self.against = choice(against, lambda _: self._solve())
        self.direction = NumberEdit("0", signed=True)
        self.direction.setToolTip("From the 0° fibres, which lie along x, towards y")
        self.direction.entered.connect(self._solve)
        for name, widget in (
            ("Laminate", self.laminates),
            ("Velocity", self.velocity),
            ("Horizontal axis", self.against),
            ("Direction in degrees", self.direction),
        ):
            widget.setAccessibleName(name)
        self.plot = DispersionPlot(Exporter(shell, self._origin))
        direction = row(label("Direction (°)"), self.direction)
        controls = column(self.laminates, self.open_button, self.velocity, self.against, direction, None)
        controls.setFixedWidth(self.fontMetrics().horizontalAdvance(max(self._titles.values(), key=len)) + 40)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(2, 2, 0, 0)
        layout.addWidget(controls)
        layout.addWidget(self.plot, 1)
        self._solve()

    def set_frequency(self, hertz: float | None) -> None:
        """The burst's, or None when no measurement is open."""
        if hertz != self._burst_hz:
            self._burst_hz = hertz
            self._solve()

    def choose(self, name_or_path: str | Path | None) -> None:
        """A file that cannot be read is reported, and leaves the laminate as it was."""
        key = str(name_or_path or "")
        self._shell.jobs.interactive(
            "lamb laminate",
            "Reading the laminate",
            lambda _: read_laminate(key) if key else None,
            lambda laminate: self._adopt(key, laminate),
            lambda _: fill(self.laminates, self._titles, self._chosen),
        )

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._is_stale:
            self._solve()

    def _ask_for_file(self) -> None:
        filters, mode = ["Laminates (*.toml)", "All files (*)"], QFileDialog.FileMode.ExistingFile
        self._shell.choose_paths("Open a laminate", mode, filters, lambda paths: self.choose(paths[0]))

    def _adopt(self, key: str, laminate: Laminate | None) -> None:
        self._chosen, self.laminate = key, laminate
        if laminate:
            self._titles[key] = laminate.name
        fill(self.laminates, self._titles, key)
        self._solve()
        self.laminate_changed.emit(laminate)

    def _solve(self) -> None:
        laminate, burst_hz, direction_deg = self.laminate, self._burst_hz, self.direction.value() or 0
        by_frequency = self.against.currentData() == "frequency"
        self.direction.setEnabled(by_frequency)
        self._shell.jobs.drop("lamb dispersion")
        self._is_stale = not self.isVisible()
        if laminate is None:
            self.plot.show_nothing("Choose the plate's laminate to see its waves and when they should arrive")
            return
        if burst_hz is None and not by_frequency:
            self.plot.show_nothing("Open a measurement: this plot is at its burst frequency")
            return

        def work(progress: Progress) -> "Sweep":
            from inspector.lamb.dispersion_curves import direction_sweep, frequency_sweep, useful_top_hz

            if burst_hz is not None and not by_frequency:
                return direction_sweep(laminate, burst_hz, progress)
            return frequency_sweep(laminate, direction_deg, useful_top_hz(laminate, burst_hz), progress)

        self.plot.show_nothing("Solving…")
        if self.isVisible():
            self._shell.jobs.interactive("lamb dispersion", "Solving the dispersion", work, self._draw, self._fail)

    def _fail(self, error: Exception) -> bool:
        self._is_stale = isinstance(error, Cancelled)
        self.plot.show_nothing(explain(error))
        return True

    def _draw(self, solved: "Sweep | None" = None) -> None:
        if not (sweep := solved or self.plot.sweep):
            return
        name, first = sweep.laminate.name, sweep.waves[0]
        if sweep.against == "frequency":
            title, x_label = f"{name}, towards {first.direction_deg:g}°", "Frequency (kHz)"
        else:
            title, x_label = f"{name}, at {first.frequency_hz / 1e3:.4g} kHz", "Direction (°)"
        self.plot.describe(title, x_label, f"{self.velocity.currentText()} (m/s)")
        self.plot.show_sweep(sweep, sweep.lines(self.velocity.currentData()), self._burst_hz)

    def _origin(self) -> Origin:
        assert self.plot.sweep
        laminate = self.plot.sweep.laminate
        caption = f"Computed from the elastic constants of {laminate.name}"
        return Origin(laminate.source or Path(laminate.name), caption, self.plot.sweep.about())
