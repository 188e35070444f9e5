"""The chosen classifier, run on a worker once the verdict stands, so that the verdict never waits for torch."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from inspector.core.errors import Cancelled
from inspector.core.failures import explain
from inspector.gui.shell import Shell
from inspector.lamb.classify import with_kind
from inspector.lamb.inspection import Inspection
from inspector.lamb.kind import Kind
from inspector.lamb.settings import SHIPPED_CLASSIFIER

_ONLY_DAMAGE = "Only damage is classified."


class ClassifierRunner(QObject):
    changed = Signal()

    def __init__(self, shell: Shell, parent: QObject) -> None:
        super().__init__(parent)
        self._shell = shell
        self._inspection: Inspection | None = None
        self.classified: Inspection | None = None
        self.why_none = ""

    @property
    def model(self) -> str:
        """Its name; empty for none."""
        return str(self._shell.settings.value("lamb/model", SHIPPED_CLASSIFIER))

    @property
    def kind(self) -> Kind | None:
        return self.classified.kind if self.classified else None

    def follow(self, inspection: Inspection | None) -> None:
        self._inspection = inspection
        self.run()

    def run(self) -> None:
        inspection, name = self._inspection, self.model
        self._shell.jobs.drop("lamb/kind")
        self.classified, self.why_none = None, "Not classified." if name else "No classifier is chosen."
        if name and inspection:
            self.why_none = "Classifying…" if inspection.verdict.answer == "damaged" else _ONLY_DAMAGE
            self._shell.jobs.interactive(
                "lamb/kind", f"Running {name}", partial(with_kind, inspection, name), self._finish, self._fail
            )
        self.changed.emit()

    def _finish(self, classified: Inspection) -> None:
        self.classified, self.why_none = classified, _ONLY_DAMAGE
        self.changed.emit()

    def _fail(self, error: Exception) -> bool:
        self.why_none = "Classifying was cancelled." if isinstance(error, Cancelled) else f"⚠ {explain(error)}"
        self.changed.emit()
        return True
