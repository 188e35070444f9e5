"""Problems and notes, shown above the workspaces without blocking them."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout

from inspector.gui.theme import colours
from inspector.gui.widgets.basics import button, label

_NOTE_MS = 8000
_MOST_PROBLEMS, _MOST_CHARACTERS = 4, 600


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self._tint = QColor()
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.dismiss_button = button("Dismiss", self.dismiss)
        self._kind = label(bold=True)
        self._problems: list[str] = []
        self._fade = QTimer(self, singleShot=True, interval=_NOTE_MS)
        self._fade.timeout.connect(self.dismiss)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(10, 4, 6, 4)
        layout.addWidget(self._kind)
        layout.addWidget(self.message, 1)
        layout.addWidget(self.dismiss_button)
        self.hide()

    def show_problem(self, text: str) -> None:
        """It stays, beside earlier ones, until dismissed."""
        text = text[:_MOST_CHARACTERS]
        self._problems = [*(other for other in self._problems if other != text), text]
        self._list_problems()

    def withdraw(self, text: str) -> None:
        """Take down a problem that no longer holds."""
        if text[:_MOST_CHARACTERS] in self._problems:
            self._problems.remove(text[:_MOST_CHARACTERS])
            self._list_problems() if self._problems else self.dismiss()

    def _list_problems(self) -> None:
        self._fade.stop()
        hidden = len(self._problems) - _MOST_PROBLEMS
        lines = [f"{hidden} earlier problems are in the log."] * (hidden > 0) + self._problems[-_MOST_PROBLEMS:]
        self._show("Problem", "\n".join(lines), colours().bad)

    def show_note(self, text: str) -> None:
        """It fades, and never hides a problem."""
        if self._problems:
            self.message.setText(f"{self._problems[-1]}\nNote: {text}")
            return
        self._show("Note", text, colours().accent)
        self._fade.start()

    def dismiss(self) -> None:
        self._problems.clear()
        self.message.clear()
        self.hide()

    def _show(self, kind: str, text: str, colour: str) -> None:
        self._tint = QColor(colour)
        self.update()
        self._kind.setText(kind)
        self.message.setText(text)
        self.show()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(0, self.height() - 2, self.width(), 2, self._tint)
            painter.setOpacity(0.16)
            painter.fillRect(self.rect(), self._tint)
