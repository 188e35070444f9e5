"""A read-only table of text."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem

from inspector.gui.widgets.basics import tooltip

_MOST_METADATA_ROWS = 500


class TextTable(QTableWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setWordWrap(False)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setMinimumSectionSize(18)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)

    def show_rows(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.setColumnCount(len(header))
        self.setHorizontalHeaderLabels(header)
        self.setRowCount(len(rows))
        for down, row in enumerate(rows):
            for across, text in enumerate(row):
                item = QTableWidgetItem(text)
                if len(text) > 30:
                    item.setToolTip(tooltip(text))
                self.setItem(down, across, item)
        self.horizontalHeader().setStretchLastSection(False)
        self.resizeColumnsToContents()
        self.horizontalHeader().setStretchLastSection(True)

    def cell(self, row: int, column: int) -> QTableWidgetItem:
        item = self.item(row, column)
        if item is None:
            raise IndexError(f"The table has no cell ({row}, {column}).")
        return item


class FactTable(TextTable):
    """What is known of a file, and then what its vendor wrote into it."""

    def __init__(self) -> None:
        super().__init__("File")
        self.horizontalHeader().setMaximumSectionSize(1000)

    def show_facts(self, facts: Mapping[str, object], metadata: Mapping[str, str]) -> None:
        rows = [[name.replace("_", " "), _text(value)] for name, value in facts.items() if _text(value)]
        lines = [[name, line[:2000]] for name, text in metadata.items() for line in text.splitlines()]
        self.show_rows(["Item", "Value"], rows + lines[:_MOST_METADATA_ROWS])


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        return (" to " if isinstance(value, list) else "; ").join(map(_text, value))
    return "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
