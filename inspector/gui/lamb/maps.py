"""The centre: the path matrix and the plate view, linked. The sensor editor takes the matrix's place."""

import math

from PySide6.QtWidgets import QGridLayout, QMenu, QSizePolicy, QStackedWidget, QWidget

from inspector.gui.lamb import wording
from inspector.gui.lamb.colourings import Colouring, colourings
from inspector.gui.lamb.matrix import PathMatrix
from inspector.gui.lamb.plate import PlateView
from inspector.gui.lamb.sensor_editor import SensorEditor
from inspector.gui.lamb.session import Session
from inspector.gui.widgets.basics import choice, fill, label, menu_button, row, tooltip
from inspector.gui.widgets.exporting import Exporter
from inspector.lamb.indices import DEFAULT_INDEX


class MapsPanel(QWidget):
    def __init__(self, session: Session, exporter: Exporter, export_menu: QMenu) -> None:
        super().__init__()
        self._session, self._wanted = session, DEFAULT_INDEX
        self._colouring: Colouring | None = None
        self.matrix, self.plate = PathMatrix(session, exporter), PlateView(session, exporter)
        self.editor = SensorEditor(session, self.plate)
        self._left = QStackedWidget()
        self._left.addWidget(self.matrix)
        self._left.addWidget(self.editor)
        self.colour_by = choice({}, self._choose)
        self.colour_by.setMinimumContentsLength(14)
        self.colour_by.setAccessibleName("Colour the matrix by")
        self.reading = label()
        self.reading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.reading.setContentsMargins(8, 0, 0, 0)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 2, 0, 0)
        layout.setSpacing(2)
        bar = row(label("Colour by"), self.colour_by, self.reading, menu_button("Export", export_menu))
        self.colour_by.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        bar.layout().setStretch(2, 1)  # type: ignore[union-attr]
        layout.addWidget(bar, 0, 0, 1, 2)
        layout.addWidget(self._left, 1, 0)
        layout.addWidget(self.plate, 1, 1)
        layout.setColumnStretch(0, 9)
        layout.setColumnStretch(1, 11)
        layout.setRowStretch(1, 1)
        self.editor.finished.connect(lambda: self._left.setCurrentWidget(self.matrix))
        session.classifier.changed.connect(self._colour)
        session.found.connect(self._colour)
        session.moved.connect(self._read_out)

    def edit_sensors(self) -> None:
        if self._left.currentWidget() is not self.editor:
            self._left.setCurrentWidget(self.editor)
            self.editor.start()

    def _choose(self, key: str) -> None:
        self._wanted = key
        self._colour()

    def _colour(self) -> None:
        session, self._colouring = self._session, None
        if session.findings and session.current:
            offered = colourings(session.findings, session.current.measurement.unit, session.classifier.kind)
            fill(self.colour_by, {key: one.title for key, one in offered.items()}, self._wanted)
            self._colouring = offered[self.colour_by.currentData()]
            self.colour_by.setToolTip(tooltip(self._colouring.meaning))
        self.matrix.show_colouring(self._colouring)
        self._read_out()

    def _read_out(self) -> None:
        text, path = "", self._session.path
        if self._colouring and path is not None:
            value, unit = self._colouring.values[path], self._colouring.unit
            amount = f"{unit} = {value:.3g}" if " " in unit else f"{value:.3g} {unit}"
            text = f"Path {wording.path(self._session.pair)}: {'left out' if math.isnan(value) else amount}"
        self.reading.setText(text)
