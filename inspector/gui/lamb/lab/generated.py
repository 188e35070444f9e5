"""Generated signals beside real ones."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QGridLayout, QWidget

from inspector.gui.shell import Shell
from inspector.gui.widgets.basics import button, choice, fill, label, row
from inspector.gui.widgets.exporting import Exporter, Origin
from inspector.gui.widgets.plots import Curve, CurvePlot

if TYPE_CHECKING:
    from inspector.lamb.lab.augmenting import Showcase


class GeneratedPanel(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._showcase: Showcase | None = None
        self._turn = 0
        self.kind = choice({}, lambda _: self._draw())
        self.next_button = button("Next signal", self._next)
        self.caption = label("Preview trains the chosen generator, to show what it makes.", faint=True, wrap=True)
        exporter = Exporter(shell, lambda: Origin(Path("signals"), self.caption.text(), {"data": self.caption.text()}))
        self.generated, self.real = CurvePlot("generated", exporter), CurvePlot("real", exporter)
        self.generated.describe("Generated", "Flight time (µs)")
        self.real.describe("Real", "Flight time (µs)")
        self._browsing = row(label("Class"), self.kind, self.next_button, None)
        self._browsing.setEnabled(False)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._browsing, 0, 0)
        layout.addWidget(self.caption, 0, 1)
        for column, plot in enumerate((self.real, self.generated)):
            layout.addWidget(plot, 1, column)
            layout.setColumnStretch(column, 1)
        layout.setRowStretch(1, 1)

    def show_signals(self, showcase: "Showcase") -> None:
        self._showcase = showcase
        fill(self.kind, dict(enumerate(showcase.classes)), int(np.bincount(showcase.kinds).argmax()))
        self.caption.setText(showcase.caption)
        self._browsing.setEnabled(True)
        self._draw()

    def _next(self) -> None:
        self._turn += 1
        self._draw()

    def _draw(self) -> None:
        if (shown := self._showcase) is None:
            return
        rows, name = np.flatnonzero(shown.kinds == self.kind.currentData()), self.kind.currentText()
        turn = self._turn % len(rows)
        signals = shown.nearest[rows[turn]], shown.generated[rows[turn]]
        titles = f"The nearest {shown.origin} signal of {name}", f"Generated {name}, {turn + 1} of {len(rows)}"
        for plot, title, signal, series in zip((self.real, self.generated), titles, signals, (None, 0), strict=True):
            plot.describe(title, y_label=shown.quantity)
            plot.show_curves([Curve(title, shown.time_us, signal, series)])
            plot.reset_view()
            plot.setYRange(np.min(signals), np.max(signals))
