"""The one window: workspaces, menus, the banner and the status bar."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import cast, get_args

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QByteArray, QSize, QUrl
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QDesktopServices, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QTabWidget, QVBoxLayout, QWidget

from inspector import __version__
from inspector.core.folders import log_file
from inspector.gui.lamb.workspace import LambWorkspace
from inspector.gui.shell import Shell
from inspector.gui.theme import ThemeName, apply_theme
from inspector.gui.thz.workspace import ThzWorkspace
from inspector.gui.widgets.basics import dropped_paths
from inspector.gui.widgets.empty import EmptyPage
from inspector.gui.widgets.job_status import JobStatus
from inspector.workflows.opening import Destination, by_content, by_name

_MOST_RECENT = 10


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        # Python's own collector could destroy Qt objects from a worker thread.
        self._collector = GarbageCollector(interval=1.0)
        self.shell = Shell(self)
        self._theme = str(self.shell.settings.value("theme", "system"))
        apply_theme(cast(ThemeName, self._theme))
        self.setAcceptDrops(True)

        self.thz = ThzWorkspace(self.shell, self.choose_files)
        self.lamb = LambWorkspace(self.shell, self.choose_files, self.choose_folder)
        self.workspaces = QTabWidget(documentMode=True)
        self.workspaces.addTab(self.thz, "THz")
        self.workspaces.addTab(self.lamb, "Lamb")
        self.workspaces.addTab(EmptyPage("Fleet", "This version of Inspector keeps no damage register."), "Fleet")
        self.setCentralWidget(central := QWidget())
        layout = QVBoxLayout(central)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.shell.banner)
        layout.addWidget(self.workspaces)
        self.job_status = JobStatus(self.shell.jobs)
        self.statusBar().addPermanentWidget(self.job_status, 1)

        self._build_menus()
        for signal in (self.workspaces.currentChanged, self.thz.windowTitleChanged, self.lamb.windowTitleChanged):
            signal.connect(self._follow_workspace)
        self._follow_workspace()
        self.shell.opened.connect(self._remember)
        self._closes_after_saving = False
        self.shell.jobs.busy_changed.connect(self._close_if_saved)
        self.shell.jobs.problem.connect(self._stay_open)
        self.resize(self.screen().availableSize().boundedTo(QSize(1600, 960)))
        self.restoreGeometry(cast(QByteArray, self.shell.settings.value("geometry", QByteArray())))

    def open_paths(self, paths: Sequence[Path]) -> None:
        paths, prefers_lamb = [path.absolute() for path in paths], self._workspace is self.lamb
        self._deliver({path: place for path in paths if (place := by_name(path))})
        if unsorted := [path for path in paths if not by_name(path)]:
            self.shell.jobs.background(
                f"Opening {unsorted[0].name}",
                lambda _: {path: by_content(path, prefers_lamb) for path in unsorted},
                self._deliver,
            )

    def _deliver(self, places: dict[Path, Destination]) -> None:
        if measurements := [path for path, place in places.items() if place == "lamb"]:
            self.lamb.open(measurements)
        for path, place in places.items():
            self.workspaces.setCurrentWidget(self.thz if place in ("thz", "truth") else self.lamb)
            if place == "truth":
                self.thz.show_lab().add_truth(path)
            elif place == "thz":
                self.thz.open(path)
            elif place == "sensors":
                self.lamb.open_sensors(path)

    @property
    def _workspace(self) -> ThzWorkspace | LambWorkspace:
        """The one that the File menu serves."""
        return self.lamb if self.workspaces.currentWidget() is self.lamb else self.thz

    def _follow_workspace(self) -> None:
        title = self.workspaces.currentWidget().windowTitle()
        self.setWindowTitle(f"{title} – Inspector" if title else "Inspector")
        for workspace in (self.thz, self.lamb):
            workspace.export_menu.menuAction().setVisible(workspace is self._workspace)

    def show_lab(self) -> None:
        self.workspaces.setCurrentWidget(self.thz)
        self.thz.show_lab()

    def show_lamb_lab(self) -> None:
        self.workspaces.setCurrentWidget(self.lamb)
        self.lamb.show_lab()

    def choose_files(self) -> None:
        filters = self._workspace.file_filters()
        self.shell.choose_paths("Open", QFileDialog.FileMode.ExistingFiles, filters, self.open_paths)

    def choose_folder(self) -> None:
        self.shell.choose_paths("Open a folder", QFileDialog.FileMode.Directory, [], self.open_paths)

    def _build_menus(self) -> None:
        def add(menu: QMenu, text: str, slot: Callable[[], object], shortcut: str = "") -> QAction:
            action = menu.addAction(text)
            action.setShortcut(shortcut)
            action.triggered.connect(lambda: slot())
            return action

        file = self.menuBar().addMenu("&File")
        add(file, "&Open…", self.choose_files, "Ctrl+O")
        add(file, "Open a &folder…", self.choose_folder, "Ctrl+Shift+O")
        self.recent_menu = file.addMenu("Open &recent")
        self._list_recent()
        add(file, "Try the &sample", lambda: self._workspace.open_sample())
        add(file, "&Train a THz depth model", self.show_lab)
        add(file, "Train a &Lamb classifier", self.show_lamb_lab)
        file.addSeparator()
        file.addMenu(self.thz.export_menu)
        file.addMenu(self.lamb.export_menu)
        file.addSeparator()
        add(file, "&Quit", self.close, "Ctrl+Q")

        view = self.menuBar().addMenu("&View")
        for index in range(self.workspaces.count()):
            add(
                view,
                self.workspaces.tabText(index),
                partial(self.workspaces.setCurrentIndex, index),
                f"Ctrl+{index + 1}",
            )
        view.addSeparator()
        themes = QActionGroup(self)
        for name in get_args(ThemeName):
            action = themes.addAction(add(view, f"{name.capitalize()} theme", partial(self.set_theme, name)))
            action.setCheckable(True)
            action.setChecked(name == self._theme)

        about = self.menuBar().addMenu("&Help")
        add(about, "Show the &log", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(log_file())))
        add(about, "&About", lambda: self.shell.banner.show_note(f"Inspector {__version__}. Its log is {log_file()}"))

    def set_theme(self, name: ThemeName) -> None:
        self.shell.settings.setValue("theme", name)
        apply_theme(name)

    def _recent(self) -> list[str]:
        return cast(list[str], self.shell.settings.value("recent", [], list))

    def _remember(self, path: Path) -> None:
        others = [name for name in self._recent() if name != str(path)]
        self.shell.settings.setValue("recent", [str(path), *others][:_MOST_RECENT])
        self._list_recent()

    def _list_recent(self) -> None:
        self.recent_menu.clear()
        for name in self._recent():
            action = self.recent_menu.addAction(name.replace("&", "&&"))
            action.triggered.connect(lambda _checked=False, name=name: self.open_paths([Path(name)]))
        self.recent_menu.setEnabled(bool(self._recent()))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_paths(dropped_paths(event))
        event.acceptProposedAction()

    def _close_if_saved(self) -> None:
        if self._closes_after_saving and not self.shell.jobs.is_saving:
            self.close()

    def _stay_open(self) -> None:
        """A failed save must be seen."""
        self._closes_after_saving = False

    def closeEvent(self, event: QCloseEvent) -> None:
        self._closes_after_saving = self.shell.jobs.is_saving
        if self._closes_after_saving:
            self.shell.jobs.stop_all_but_saves()
            self.shell.banner.show_note("Inspector will close when it has finished saving.")
            event.ignore()
            return
        if self.shell.unsaved:
            self.shell.banner.show_problem(f"{self.shell.unsaved.pop()} is not saved. Close again to discard it.")
            event.ignore()
            return
        self.shell.jobs.shut_down()
        self.shell.closing.emit()
        self.shell.settings.setValue("geometry", self.saveGeometry())
        self.shell.settings.sync()
        self._collector.timer.stop()
        super().closeEvent(event)
