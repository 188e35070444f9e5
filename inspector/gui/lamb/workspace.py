"""Opening Lamb measurements, baselines and sensor tables. The panels and their libraries load with the first one."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QMenu, QStackedWidget

from inspector.core.errors import InspectorError
from inspector.core.failures import log
from inspector.core.progress import Progress, portion
from inspector.gui.shell import Shell
from inspector.gui.widgets.basics import button, column, row
from inspector.gui.widgets.empty import EmptyPage
from inspector.lamb.options import ReadOptions
from inspector.workflows.demo import LAMB_LAMINATE, lamb_sample

if TYPE_CHECKING:
    from inspector.gui.lamb.lab.page import LabPage
    from inspector.gui.lamb.view import LambView
    from inspector.lamb.laminate import Laminate
    from inspector.lamb.layout import Layout
    from inspector.workflows.lamb_files import Opened

_SAMPLE_SHOWN = "crack 30 mm"


class LambWorkspace(QStackedWidget):
    def __init__(self, shell: Shell, choose_files: Callable[[], None], choose_folder: Callable[[], None]) -> None:
        super().__init__()
        self.shell, self.choose_files, self.choose_folder = shell, choose_files, choose_folder
        self.view: LambView | None = None
        self.lab: LabPage | None = None
        self.back_button = button("← Back to the measurements", self.show_measurements)
        self.export_menu = QMenu("&Export", self)
        self.export_menu.setEnabled(False)
        self.open_button = button("Open…", choose_files)
        self.folder_button = button("Open a folder…", choose_folder, "One file for each path, or a series")
        self.sample_button = button("Try the sample", self.open_sample, "A simulated plate with a growing crack")
        text = (
            "Open or drop a measurement, then add healthy baselines, to see whether the structure has changed and "
            "where.\nOpen Guided Waves, MAT, oscilloscope text, LVM, TDMS, or a folder with one file for each path."
        )
        self.addWidget(EmptyPage("Lamb waves", text, self.open_button, self.folder_button, self.sample_button))

    def file_filters(self) -> list[str]:
        from inspector.lamb.readers import dialog_filters

        return dialog_filters().split(";;")

    def choose_baselines(self, mode: QFileDialog.FileMode) -> None:
        filters = [] if mode == QFileDialog.FileMode.Directory else self.file_filters()
        self.shell.choose_paths("Add baselines", mode, filters, lambda paths: self.open(paths, as_baselines=True))

    def choose_sensors(self) -> None:
        filters, mode = ["Sensor tables (*.csv *.txt *.tsv)", "All files (*)"], QFileDialog.FileMode.ExistingFile
        self.shell.choose_paths("Load sensor positions", mode, filters, lambda paths: self.open_sensors(paths[0]))

    def open(self, paths: Sequence[Path], as_baselines: bool = False) -> None:
        def work(answers: dict[str, str], progress: Progress) -> "Opened":
            return _read(paths, ReadOptions().answering(answers), as_baselines, progress)

        def done(opened: "Opened") -> None:
            for refusal in opened.refusals:
                log.warning("%s", refusal)
                self.shell.banner.show_problem(refusal)
            if opened.entries:
                self._panels().session.add(opened.all_entries)
            for path in opened.entries:
                log.info("Opened %s", path)
                if not as_baselines:
                    self.shell.opened.emit(path)

        self.shell.run_asking(f"Opening {paths[0].name}", work, done, check=ReadOptions().answering)

    def open_sensors(self, path: Path) -> None:
        def done(layout: "Layout") -> None:
            session = self._panels().session
            session.set_layout(layout, path)
            if not session.entries:
                self.shell.banner.show_note(f"The positions in {path.name} will serve the measurements opened next.")

        self.shell.jobs.background(f"Opening {path.name}", lambda _: _read_layout(path), done)

    def open_sample(self) -> None:
        def work(progress: Progress) -> tuple["Opened", "Layout", "Laminate"]:
            from inspector.lamb.laminate import read_laminate

            sample = lamb_sample(portion(progress, 0, 0.9))
            opened = _read([sample.series, sample.baselines], ReadOptions(), False, portion(progress, 0.9, 1))
            if opened.refusals:
                raise InspectorError(f"{opened.refusals[0]} Delete {sample.sensors.parent} to have it made again.")
            for entry in opened.entries[sample.baselines]:
                entry.is_baseline = True
            return opened, _read_layout(sample.sensors), read_laminate(LAMB_LAMINATE)

        def done(sample: tuple["Opened", "Layout", "Laminate"]) -> None:
            view, (opened, layout, laminate) = self._panels(), sample
            shown = next(entry for entry in opened.all_entries if _SAMPLE_SHOWN in entry.measurement.name)
            view.session.clear()
            view.session.set_layout(layout, shown.sensors_beside)
            view.session.set_laminate(laminate)
            view.dispersion.choose(LAMB_LAMINATE)
            view.session.add(opened.all_entries, shown)

        self.shell.jobs.background("Making the sample", work, done)

    def use_model(self, name: str) -> None:
        self.shell.settings.setValue("lamb/model", name)
        if self.view:
            self.view.session.classifier.run()

    def show_lab(self) -> None:
        if self.lab is None:
            from inspector.gui.lamb.lab.page import LabPage

            self.lab = LabPage(self.shell)
            self.lab.model_saved.connect(self.use_model)
            self._lab_page = column(row(self.back_button, None, margin=4), self.lab)
            self.addWidget(self._lab_page)
        self.setCurrentWidget(self._lab_page)

    def show_measurements(self) -> None:
        view = self.view
        entry = view.session.current if view else None
        self.setCurrentIndex(self.indexOf(view) if view and entry else 0)
        self.export_menu.setEnabled(entry is not None)
        self.setWindowTitle(entry.measurement.name + " (simulated)" * entry.measurement.simulated if entry else "")

    def _panels(self) -> "LambView":
        if self.view is None:
            from inspector.gui.lamb.view import LambView

            self.addWidget(view := LambView(self))
            view.session.listed.connect(self.show_measurements)
            self.view = view
        return self.view


def _read(paths: Sequence[Path], options: ReadOptions, as_baselines: bool, progress: Progress) -> "Opened":
    from inspector.workflows.lamb_files import open_entries

    for needed in ("inspection", "waveforms"):
        import_module(f"inspector.lamb.{needed}")  # Here, or the window would freeze while SciPy loads.
    return open_entries(paths, options, as_baselines, progress)


def _read_layout(path: Path) -> "Layout":
    from inspector.lamb.sensor_table import read_layout

    return read_layout(path)
