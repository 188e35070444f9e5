"""The lists of measurements and of baselines. One entry of either is the current one."""

from PySide6.QtCore import QEvent, QItemSelectionModel, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QDragEnterEvent, QDragMoveEvent, QDropEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView

from inspector.gui.lamb import wording
from inspector.gui.lamb.session import Session
from inspector.gui.theme import colours
from inspector.gui.widgets.basics import dropped_paths, tooltip
from inspector.gui.widgets.tables import TextTable
from inspector.lamb.baselines import distinct_names
from inspector.workflows.lamb_files import Entry


class EntryList(TextTable):
    dropped = Signal(list)
    """Files and folders, on the baselines. Other drops go on to the window."""

    def __init__(self, session: Session, are_baselines: bool) -> None:
        super().__init__("Baselines" if are_baselines else "Measurements")
        self._session, self._are_baselines = session, are_baselines
        self._entries: list[Entry] = []
        self.setColumnCount(2)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTabKeyNavigation(False)
        self.setMinimumSize(100, 70)
        self.setAcceptDrops(are_baselines)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.itemSelectionChanged.connect(self._select)
        session.listed.connect(self._list)
        session.judged.connect(self._show_states)

    def selected(self) -> list[Entry]:
        return [self._entries[index.row()] for index in self.selectionModel().selectedRows()]

    def _select(self) -> None:
        if (chosen := self.selected()) and self._session.current not in chosen:
            self._session.select(chosen[0])

    def _list(self) -> None:
        entries, current = self._session.listed_as(self._are_baselines), self._session.current
        with QSignalBlocker(self):
            if entries != self._entries:
                self.clearSelection()
                self._entries = entries
                self.show_rows(["", ""], [[name, ""] for name in distinct_names([one.as_read for one in entries])])
                self.horizontalHeader().setStretchLastSection(False)
                for down, entry in enumerate(entries):
                    self.cell(down, 0).setToolTip(tooltip(str(entry.as_read.source)))
            if current not in entries:
                self.clearSelection()
            elif current not in self.selected():
                flags = QItemSelectionModel.SelectionFlag
                self.setCurrentCell(entries.index(current), 0, flags.ClearAndSelect | flags.Rows)
        self._show_states()

    def _show_states(self) -> None:
        session = self._session
        left_out = session.left_out() if self._are_baselines else {}
        for down, entry in enumerate(self._entries):
            measurement, text, colour, why = entry.measurement, "", colours().faint, ""
            findings = session.results.get(measurement)
            if entry in left_out:
                text, colour, why = "⚠ Left out", colours().warning, f"Left out: {left_out[entry]}."
            elif self._are_baselines:
                text = "? °C" if measurement.celsius is None else f"{measurement.celsius:.1f} °C"
            elif why := session.refusals.get(measurement, ""):
                text, colour = "⚠ Refused", colours().warning
            elif findings and findings.inspection and session.setup.baselines:
                answer, why = findings.inspection.verdict.answer, findings.inspection.verdict.reasons[0]
                text, colour = wording.VERDICTS[answer], wording.verdict_colour(answer)
            cell = self.cell(down, 1)
            cell.setText(text)
            cell.setForeground(QColor(colour))
            cell.setToolTip(tooltip(why) if why else "")
        self.resizeColumnToContents(1)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event)))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        self.dropped.emit(dropped_paths(event))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._are_baselines and not self._entries:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(colours().faint))
                painter.drawText(
                    self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, "Drop healthy\nmeasurements here"
                )

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.rowCount():
            self._show_states()
