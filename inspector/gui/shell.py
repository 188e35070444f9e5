"""What the window lends to every workspace."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QSplitter, QWidget

from inspector.core.errors import NeedsAnswer
from inspector.core.folders import data_folder
from inspector.core.progress import Progress
from inspector.gui.jobs import JobRunner, Result
from inspector.gui.widgets.banner import Banner
from inspector.gui.widgets.questions import QuestionDialog

_KINDS = {
    ".png": "Picture",
    ".csv": "CSV",
    ".xlsx": "Excel workbook",
    ".h5": "HDF5",
    ".hdf5": "HDF5",
    ".thz": "dotTHz",
}


class Shell(QObject):
    opened = Signal(Path)
    """A source that belongs on the recent list."""
    closing = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.window = window
        self.settings = QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat, self)
        self.banner = Banner()
        self.unsaved: set[str] = set()
        """Work that closing would lose, by name."""
        self.jobs = JobRunner(self)
        self.jobs.problem.connect(self.banner.show_problem)

    def remember_sizes(self, splitter: QSplitter, key: str) -> None:
        if (state := self.settings.value(key)) is not None:
            splitter.restoreState(state)
        splitter.splitterMoved.connect(lambda: self.settings.setValue(key, splitter.saveState()))

    def run_asking(
        self,
        title: str,
        work: Callable[[dict[str, str], Progress], Result],
        done: Callable[[Result], object],
        answers: Mapping[str, str] | None = None,
        check: Callable[[dict[str, str]], object] = dict,
    ) -> None:
        """A background job that is run again with each answer that it needs. `check` may refuse one in its dialog."""
        given = dict(answers or {})
        check(given)

        def ask(error: Exception) -> bool:
            if isinstance(error, NeedsAnswer):
                key = error.question.key
                QuestionDialog(
                    self.window, error, lambda text: self.run_asking(title, work, done, given | {key: text}, check)
                ).open()
            return isinstance(error, NeedsAnswer)

        self.jobs.background(title, lambda progress: work(given, progress), done, ask)

    def choose_paths(
        self, title: str, mode: QFileDialog.FileMode, filters: Sequence[str], chosen: Callable[[list[Path]], object]
    ) -> None:
        self._file_dialog(title, filters, chosen, mode).open()

    def save_as(
        self, title: str, stem: str, suffixes: Sequence[str], write: Callable[[Path, Progress], object]
    ) -> None:
        """Ask where, then write in the background."""

        def save(paths: list[Path]) -> None:
            self.jobs.background(
                f"Saving {paths[0].name}",
                lambda progress: write(paths[0], progress),
                lambda _: self.banner.show_note(f"Saved {paths[0]}"),
                must_finish=True,
            )

        filters = {f"{_KINDS[suffix]} (*{suffix})": suffix for suffix in suffixes}
        dialog = self._file_dialog(title, list(filters), save, QFileDialog.FileMode.AnyFile)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffixes[0])
        dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(filters[name]))
        dialog.selectFile(stem.replace(".", "_"))
        dialog.open()

    def _file_dialog(
        self, title: str, filters: Sequence[str], chosen: Callable[[list[Path]], object], mode: QFileDialog.FileMode
    ) -> QFileDialog:
        def accept(names: list[str]) -> None:
            self.settings.setValue("folder", str(Path(names[0]).parent))
            chosen([Path(name) for name in names])

        dialog = QFileDialog(self.window, title, str(self.settings.value("folder", str(Path.home()))))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(mode)
        dialog.setNameFilters(filters)
        dialog.filesSelected.connect(accept)
        return dialog
