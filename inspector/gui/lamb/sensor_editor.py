"""Placing, dragging and typing the sensors' positions. Nothing is judged by them until they are applied."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QScrollArea, QVBoxLayout, QWidget

from inspector.core.errors import InspectorError
from inspector.gui.lamb.plate import Places, PlateView, places_in
from inspector.gui.lamb.session import UNSAVED_LAYOUT, Session
from inspector.gui.widgets.basics import NumberEdit, button, heading, label, row
from inspector.lamb.layout import Layout, sensors_text
from inspector.lamb.sensor_table import check_positions


class SensorEditor(QWidget):
    finished = Signal()

    def __init__(self, session: Session, plate: PlateView) -> None:
        super().__init__()
        self._session, self._plate = session, plate
        self.edits: dict[int, tuple[NumberEdit, NumberEdit]] = {}
        self._needed: set[int] = set()
        self._started_from: Layout | None = None
        self.hint = label(wrap=True)
        self._rows = QScrollArea(widgetResizable=True)
        self.apply_button, self.cancel_button = button("Apply", self._apply), button("Cancel", self.finish)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 0, 6, 4)
        for part in (heading("Sensor positions"), self.hint, self._rows):
            layout.addWidget(part)
        layout.addWidget(row(None, self.apply_button, self.cancel_button))
        plate.clicked.connect(self._place_next)
        plate.dragged.connect(self._fill)
        session.listed.connect(self._follow)

    def start(self) -> None:
        places, self._started_from = places_in(self._session.layout), self._session.setup.layout
        self._needed = {number for pair in self._session.pairs for number in pair}
        numbers = sorted(self._needed | set(places))
        self.edits = {number: (NumberEdit(signed=True), NumberEdit(signed=True)) for number in numbers}
        grid = QGridLayout(content := QWidget())
        grid.setVerticalSpacing(2)
        for across, title in enumerate(("Sensor", "x (mm)", "y (mm)")):
            grid.addWidget(label(title, faint=True), 0, across, Qt.AlignmentFlag.AlignRight)
        for down, (number, edits) in enumerate(self.edits.items(), 1):
            grid.addWidget(label(str(number)), down, 0, Qt.AlignmentFlag.AlignRight)
            for axis, edit in enumerate(edits):
                edit.setAccessibleName(f"Sensor {number}, {'xy'[axis]} in mm")
                edit.set_value(places[number][axis] if number in places else None)
                edit.entered.connect(partial(self._show, reframe=True))
                grid.addWidget(edit, down, axis + 1)
        grid.setRowStretch(len(numbers) + 1, 1)
        self._rows.setWidget(content)
        self._show(reframe=True)

    def finish(self) -> None:
        self.edits = {}
        self._plate.show_draft(None)
        self.finished.emit()

    def _follow(self) -> None:
        if self.edits and (self._session.current is None or self._session.setup.layout is not self._started_from):
            self.finish()

    def _places(self) -> Places:
        typed = {number: (x.value(), y.value()) for number, (x, y) in self.edits.items()}
        return {number: (x, y) for number, (x, y) in typed.items() if x is not None and y is not None}

    def _unplaced(self) -> list[int]:
        return sorted(self._needed - set(self._places()))

    def _show(self, reframe: bool) -> None:
        unplaced = self._unplaced()
        self.hint.setText(
            f"Click the plate to place sensor {unplaced[0]}, or type where it is."
            if unplaced
            else "Drag a sensor, or type where it is. Locating needs positions right to about a millimetre."
        )
        self._plate.show_draft(self._places(), reframe)

    def _fill(self, number: int, at: QPointF) -> None:
        for edit, value in zip(self.edits[number], (at.x(), at.y()), strict=True):
            edit.set_value(value, 0)

    def _place_next(self, at: QPointF) -> None:
        if self.edits and (unplaced := self._unplaced()):
            self._fill(unplaced[0], at)
            self._show(reframe=False)

    def _apply(self) -> None:
        if unplaced := self._unplaced():
            self.hint.setText(f"⚠ First place {sensors_text(unplaced)}.")
            return
        places = self._places()
        if places != places_in(self._session.layout):
            assumed = ("The sensors' positions were entered by hand.",)
            layout = Layout(np.array([*places]), np.array([*places.values()]), "The edited table", assumed)
            try:
                check_positions(layout)
            except InspectorError as error:
                self.hint.setText(f"⚠ The {error}")
                return
            self._session.set_layout(layout)
            self._session.shell.unsaved.add(UNSAVED_LAYOUT)
        self.finish()
