"""The label table, and the class balance that follows from it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFileDialog,
    QHeaderView,
    QLineEdit,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from inspector.core.errors import InspectorError
from inspector.core.progress import Progress
from inspector.core.tables import TABLE_SUFFIXES
from inspector.gui.shell import Shell
from inspector.gui.widgets.basics import NumberEdit, button, heading, label, row, tooltip
from inspector.gui.widgets.tables import TextTable
from inspector.lamb.lab.labels import BASELINE, Label, read_labels, write_labels
from inspector.lamb.options import ReadOptions

if TYPE_CHECKING:
    from inspector.lamb.lab.collection import Collection

_TYPED_COLUMNS = (1, 2)
_UNSAVED = "The labels that you typed"
_HINT = (
    f"Select rows, type their class and specimen, and press Enter. The class “{BASELINE}” marks a specimen's healthy "
    "baselines; with them, a model carries over to other specimens far better."
)


class LabelPanel(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.labels: list[Label] = []
        self._answers: dict[str, str] = {}
        self._collection: Collection | None = None
        self._edition = 0
        self.files_button = button("Add files…", lambda: self._choose(QFileDialog.FileMode.ExistingFiles))
        self.folder_button = button(
            "Add folder…", lambda: self._choose(QFileDialog.FileMode.Directory), "One measurement, or several alike"
        )
        self.remove_button = button("Remove", self._remove)
        self.load_button = button("Load labels…", self._choose_table, "Add the rows of a file, class, specimen table")
        self.save_button = button("Save labels…", self._save)
        self.table = TextTable("Labelled measurements")
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.DoubleClicked)
        self.table.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.kind, self.specimen = QLineEdit(placeholderText="class"), QLineEdit(placeholderText="specimen")
        self.khz = NumberEdit("lowest")
        self.khz.setMaximumWidth(70)
        self.count_button = button("Read and count", lambda: self.gather(lambda _: None))
        self.balance, self.note = TextTable("Class balance"), label(wrap=True)
        layout = QVBoxLayout(self)
        layout.addWidget(row(heading("Measurements"), None, self.load_button, self.save_button))
        layout.addWidget(row(self.files_button, self.folder_button, self.remove_button, None))
        layout.addWidget(self.table, 3)
        layout.addWidget(row(label("Label the selected"), self.kind, self.specimen))
        layout.addWidget(row(heading("Class balance"), None, label("Burst (kHz)"), self.khz, self.count_button))
        layout.addWidget(self.balance, 1)
        layout.addWidget(self.note)
        self.table.itemChanged.connect(self._take_edit)
        for edit in (self.kind, self.specimen):
            edit.returnPressed.connect(self._label_selected)
        self.khz.textChanged.connect(self._forget)
        self._list()

    def add(self, labels: Sequence[Label]) -> None:
        """New rows that have no class are left selected, ready for one. Answers about earlier files are forgotten."""
        before, self._answers = len(self.labels), {}
        self.labels += [one for one in labels if one not in self.labels]
        self._list()
        self.table.clearSelection()
        for place in range(before, len(self.labels)):
            for column in range(self.table.columnCount()):
                self.table.cell(place, column).setSelected(not self.labels[place].kind)
        self.table.scrollToBottom()

    def gather(self, then: Callable[["Collection"], object]) -> None:
        """Read the measurements, unless that is done, and go on if they can be learned from."""
        if self._collection is not None:
            then(self._collection)
            return
        labels, khz, edition = tuple(self.labels), self.khz.value(), self._edition

        def work(answers: dict[str, str], progress: Progress) -> tuple["Collection", str, str, dict[str, str]]:
            from inspector.lamb.lab.collection import gather
            from inspector.lamb.lab.folds import plan_folds

            collection = gather(labels, ReadOptions().answering(answers), khz, progress=progress)
            try:
                return collection, plan_folds(collection).caution, "", answers
            except InspectorError as error:
                return collection, "", str(error), answers

        def done(result: tuple["Collection", str, str, dict[str, str]]) -> None:
            if edition != self._edition:
                self._shell.banner.show_note("The labels changed while they were read. Try again.")
                return
            collection, caution, problem, self._answers = result
            header, *rows = collection.balance().as_text()
            self.balance.show_rows(header, rows)
            notes, more = " ".join(collection.assumed[:1]), len(collection.assumed) - 1
            notes += f" Point here for {more} more." * (more > 0)
            self.note.setText(f"{collection.description}. {caution or problem} {notes}")
            self.note.setToolTip("".join(map(tooltip, collection.assumed[:20])))
            if problem:
                self._shell.banner.show_problem(problem)
            else:
                self._collection = collection
                then(collection)

        self._shell.run_asking("Reading the labelled measurements", work, done, self._answers)

    def _selected(self) -> set[int]:
        return {index.row() for index in self.table.selectedIndexes()}

    def _choose(self, mode: QFileDialog.FileMode) -> None:
        self._shell.choose_paths("Add measurements", mode, [], lambda paths: self.add(list(map(Label, paths))))

    def _choose_table(self) -> None:
        def read(paths: list[Path]) -> None:
            self._shell.jobs.background(f"Reading {paths[0].name}", lambda _: read_labels(paths[0]), self.add)

        filters = ["Label tables (*.csv *.tsv *.txt *.xlsx)", "All files (*)"]
        self._shell.choose_paths("Load labels", QFileDialog.FileMode.ExistingFile, filters, read)

    def _save(self) -> None:
        labels = tuple(self.labels)

        def write(target: Path, _progress: Progress) -> None:
            write_labels(labels, target)
            if labels == tuple(self.labels):
                self._shell.unsaved.discard(_UNSAVED)

        self._shell.save_as("Save the labels", "labels", TABLE_SUFFIXES, write)

    def _remove(self) -> None:
        selected = self._selected()
        self.labels = [one for place, one in enumerate(self.labels) if place not in selected]
        self.table.clearSelection()
        if not self.labels:
            self._shell.unsaved.discard(_UNSAVED)
        self._list()

    def _label_selected(self) -> None:
        for place in (selected := self._selected()):
            for column, edit in zip(_TYPED_COLUMNS, (self.kind, self.specimen), strict=True):
                if edit.text():
                    self.table.cell(place, column).setText(edit.text())
        if selected:
            self.kind.clear()
            self.specimen.clear()

    def _take_edit(self, item: QTableWidgetItem) -> None:
        typed = (self.table.cell(item.row(), column).text() for column in _TYPED_COLUMNS)
        self.labels[item.row()] = Label(self.labels[item.row()].source, *typed)
        self._shell.unsaved.add(_UNSAVED)
        self._forget()

    def _list(self) -> None:
        rows = [["/".join(one.source.parts[-2:]), one.kind, one.specimen] for one in self.labels]
        with QSignalBlocker(self.table):
            self.table.show_rows(["File", "Class", "Specimen"], rows)
            for place, one in enumerate(self.labels):
                file = self.table.cell(place, 0)
                file.setFlags(file.flags() & ~Qt.ItemFlag.ItemIsEditable)
                file.setToolTip(tooltip(str(one.source)))
        header = self.table.horizontalHeader()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for column in _TYPED_COLUMNS:
            header.resizeSection(column, 90)
        for part in (self.remove_button, self.save_button, self.count_button):
            part.setEnabled(bool(self.labels))
        self._forget()

    def _forget(self) -> None:
        self._collection, self._edition = None, self._edition + 1
        self.balance.show_rows([], [])
        self.note.setText(_HINT)
        self.note.setToolTip("")
