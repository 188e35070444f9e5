"""The chosen depth model, run on a worker beside time of flight."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from inspector.core.errors import Cancelled, InspectorError
from inspector.core.progress import Progress
from inspector.gui.shell import Shell
from inspector.thz.analysis import Analysis
from inspector.thz.settings import SHIPPED_MODEL

if TYPE_CHECKING:
    from inspector.thz.learned import LearnedDepth


class NetworkRunner(QObject):
    changed = Signal()

    def __init__(self, shell: Shell, parent: QObject) -> None:
        super().__init__(parent)
        self._shell = shell
        self._analysis: Analysis | None = None
        self.learned: LearnedDepth | None = None
        self.why_none = ""

    @property
    def model(self) -> str:
        """Its name; empty for none."""
        return str(self._shell.settings.value("thz/model", SHIPPED_MODEL))

    def follow(self, analysis: Analysis) -> None:
        """Run again if the depth map is another one."""
        is_new = self._analysis is None or analysis.assessment is not self._analysis.assessment
        self._analysis = analysis
        if is_new:
            self.run()

    def run(self) -> None:
        analysis, name = self._analysis, self.model
        self._shell.jobs.drop("thz/network")
        self.learned, self.why_none = None, "No model is chosen."
        if name and analysis is not None and analysis.assessment is not None:

            def work(progress: Progress) -> "LearnedDepth":
                try:
                    from inspector.thz.model import load_model
                except (ImportError, OSError) as error:
                    raise InspectorError(f"Models cannot run, because torch does not load: {error}") from error
                return load_model(name).apply(analysis, progress)

            self.why_none = "The network is running…"
            self._shell.jobs.interactive("thz/network", f"Running {name}", work, self._finish, self._fail)
        self.changed.emit()

    def _finish(self, learned: "LearnedDepth") -> None:
        self.learned, self.why_none = learned, ""
        self.changed.emit()

    def _fail(self, error: Exception) -> None:
        self.why_none = (
            "The network was cancelled." if isinstance(error, Cancelled) else "The network failed; see the banner."
        )
        self.changed.emit()
