"""Small building blocks. Labels here never read their text as markup."""

import html
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QRegularExpression, Qt, Signal
from PySide6.QtGui import QDropEvent, QPalette, QRegularExpressionValidator
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)


def label(text: str = "", *, wrap: bool = False, faint: bool = False, bold: bool = False, scale: float = 1) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    font = made.font()
    font.setBold(bold)
    font.setPointSizeF(font.pointSizeF() * scale)
    made.setFont(font)
    if faint:
        made.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    if wrap:
        made.setMinimumWidth(40)
    return made


def dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


def tooltip(text: str) -> str:
    return f"<p>{html.escape(text)}</p>"


def button(text: str, clicked: Callable[[], object], tip: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setToolTip(tip)
    made.clicked.connect(lambda: clicked())
    return made


def menu_button(text: str, menu: QMenu) -> QToolButton:
    made = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setText(f"{text} ")
    made.setMenu(menu)
    return made


def choice(options: Mapping[Any, str], chosen: Callable[[Any], object] | None = None) -> QComboBox:
    """A drop-down list of values and their titles. `chosen` hears only what the user picks."""
    made = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    made.setMinimumContentsLength(8)
    fill(made, options)
    if chosen:
        made.activated.connect(lambda: chosen(made.currentData()))
    return made


def fill(box: QComboBox, options: Mapping[Any, str], current: Any = None) -> None:
    box.clear()
    for value, title in options.items():
        box.addItem(title, value)
    box.setCurrentIndex(max(0, box.findData(current)))


def _packed(layout: QBoxLayout, parts: tuple[QWidget | QLayout | None, ...], margin: int) -> QWidget:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(4)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    holder = QWidget()
    holder.setLayout(layout)
    return holder


def row(*parts: QWidget | QLayout | None, margin: int = 0) -> QWidget:
    """Side by side; None is a gap that stretches."""
    return _packed(QHBoxLayout(), parts, margin)


def column(*parts: QWidget | QLayout | None, margin: int = 0) -> QWidget:
    return _packed(QVBoxLayout(), parts, margin)


def heading(text: str) -> QLabel:
    made = label(text, bold=True)
    made.setContentsMargins(0, 6, 0, 0)
    return made


class SidePanel(QScrollArea):
    """Scrolls when the screen is too low, and is never narrower than its content."""

    def hold(self, content: QWidget) -> None:
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(content.minimumSizeHint().width() + self.verticalScrollBar().sizeHint().width())


class NumberEdit(QLineEdit):
    """A number or nothing. Unlike a spin box it reads 0,5 as a half in every locale, never as 5."""

    entered = Signal()

    def __init__(self, placeholder: str = "", *, signed: bool = False) -> None:
        super().__init__(placeholderText=placeholder, alignment=Qt.AlignmentFlag.AlignRight, maxLength=12)
        self.setValidator(QRegularExpressionValidator(QRegularExpression("-?" * signed + r"[0-9]*[.,]?[0-9]*")))
        self.setMinimumWidth(48)
        self.editingFinished.connect(self._announce)

    def _announce(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.entered.emit()

    def value(self) -> float | None:
        text = self.text().replace(",", ".")
        return float(text) if text.strip("-.") else None

    def set_value(self, value: float | None, decimals: int = 3) -> None:
        self.setText("" if value is None else f"{round(value, decimals):.10g}")
