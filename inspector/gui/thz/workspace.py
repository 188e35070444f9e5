"""Opening scans, and the list of those opened. The panels and their libraries load with the first one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QStackedWidget

from inspector.core.errors import InspectorError, NeedsAnswer
from inspector.core.failures import explain, log
from inspector.core.progress import Progress
from inspector.gui.shell import Shell
from inspector.gui.widgets.basics import button, choice, label, row
from inspector.gui.widgets.empty import EmptyPage
from inspector.gui.widgets.questions import QuestionDialog
from inspector.thz.options import ReadOptions
from inspector.thz.profiles import load_profile, load_profiles, save_profile
from inspector.thz.settings import Rectangle, SpectrumSettings

if TYPE_CHECKING:
    from inspector.gui.thz.lab.page import LabPage
    from inspector.gui.thz.view import ThzView
    from inspector.thz.analysis import Analysis


@dataclass
class OpenedScan:
    """What is kept of a scan while another one is shown."""

    path: Path
    options: ReadOptions
    pins: list[tuple[float, float]] = field(default_factory=list)
    undamaged: list[Rectangle] = field(default_factory=list)
    spectra: SpectrumSettings = field(default_factory=SpectrumSettings)


class ThzWorkspace(QStackedWidget):
    listed = Signal()
    """The list of scans, the current one or the profile has changed."""

    def __init__(self, shell: Shell, choose_files: Callable[[], None]) -> None:
        super().__init__()
        self.shell = shell
        self.scans: dict[Path, OpenedScan] = {}
        self.current: OpenedScan | None = None
        self.view: ThzView | None = None
        self.lab: LabPage | None = None
        self.export_menu = QMenu("&Export", self)
        self.export_menu.setEnabled(False)
        self.choose_files = choose_files
        self.open_button = button("Open…", choose_files)
        self.sample_button = button("Try the sample", self.open_sample, "A simulated panel with two dents")
        text = (
            "Open or drop a scan to see where its dents are and how deep.\n"
            "dotTHz, TeraView, HDF5, MAT, NPZ, text, or a folder of traces."
        )
        self.addWidget(EmptyPage("THz scans", text, self.open_button, self.sample_button))

    def file_filters(self) -> list[str]:
        from inspector.thz.readers import READERS

        kinds = {reader.name: [f"*{suffix}" for suffix in reader.suffixes] for reader in READERS if reader.suffixes}
        kinds = {"Scans": [pattern for patterns in kinds.values() for pattern in patterns], **kinds, "All files": ["*"]}
        return [f"{name} ({' '.join(patterns)})" for name, patterns in kinds.items()]

    @property
    def profile(self) -> str:
        """The instrument profile for scans opened from now on; empty for none."""
        return str(self.shell.settings.value("thz/profile", ""))

    def profile_choices(self) -> dict[str, str]:
        try:
            return {"": "No profile"} | {name: name for name in load_profiles()}
        except InspectorError as error:
            self.shell.banner.show_problem(explain(error))
            return {"": "No profile"}

    def profile_in_use(self) -> str | None:
        """The profile that the scan on show was read with; empty for none, None for answers of its own."""
        options = replace(self.current.options, measurement=None) if self.current else ReadOptions()
        if options == ReadOptions():
            return ""
        names = [name for name in (self.profile, *self.profile_choices()) if name and name in self.profile_choices()]
        return next((name for name in names if load_profile(name) == options), None)

    def use_profile(self, name: str) -> None:
        self.shell.settings.setValue("thz/profile", name)
        if self.current:
            options = load_profile(name) if name else ReadOptions()
            self.open(self.current.path, replace(options, measurement=self.current.options.measurement))

    def keep_profile(self, name: str, options: ReadOptions) -> None:
        save_profile(name, options)
        self.shell.settings.setValue("thz/profile", name.strip())

    def options_for(self, path: Path) -> ReadOptions:
        if path in self.scans:
            return self.scans[path].options
        return load_profile(self.profile) if self.profile and self.profile in self.profile_choices() else ReadOptions()

    def use_model(self, name: str) -> None:
        self.shell.settings.setValue("thz/model", name)
        if self.view:
            self.view.session.network.run()

    def show_scans(self) -> None:
        self.setCurrentIndex(self.indexOf(self.view) if self.view else 0)

    def show_lab(self) -> "LabPage":
        if self.lab is None:
            from inspector.gui.thz.lab.page import LabPage

            self.addWidget(lab := LabPage(self))
            self.lab = lab
        self.setCurrentWidget(self.lab)
        return self.lab

    def open_sample(self) -> None:
        from inspector.workflows.demo import thz_sample

        self.shell.jobs.background("Making the sample", thz_sample, lambda path: self.open(path, ReadOptions()))

    def open(self, path: Path, options: ReadOptions | None = None, keep_as: str = "") -> None:
        """Whatever is on show stays there unless the new scan opens."""
        path = path.absolute()
        options = options or self.options_for(path)

        def load(progress: Progress) -> "Analysis":
            from inspector.thz.analysis import Analysis
            from inspector.thz.readers import open_scan
            from inspector.thz.spectra import make_spectrometer

            scan = open_scan(path, options, progress)
            return Analysis(scan, make_spectrometer(scan))

        def loaded(analysis: "Analysis") -> None:
            self._show(path, options, analysis)
            if keep_as.strip():
                self.keep_profile(keep_as, options)
            self.listed.emit()

        def failed(error: Exception) -> bool:
            self.listed.emit()
            if isinstance(error, NeedsAnswer):
                self._ask(path, options, error, keep_as)
            return isinstance(error, NeedsAnswer)

        self.shell.jobs.background(f"Opening {path.name}", load, loaded, failed)

    def _ask(self, path: Path, options: ReadOptions, asked: NeedsAnswer, keep_as: str) -> None:
        name = QLineEdit(keep_as, placeholderText="a name, to be asked only once")
        extra = [row(label("Keep the answers as profile"), name)]

        def answered(answer: str) -> None:
            self.open(path, options.answering({asked.question.key: answer}), name.text())

        def use(profile: str) -> None:
            if profile:
                self.shell.settings.setValue("thz/profile", profile)
                self.open(path, options.over(load_profile(profile)))
                dialog.reject()

        if len(profiles := self.profile_choices()) > 1:
            extra.append(row(label("Or take them from profile"), choice(profiles, use)))
        dialog = QuestionDialog(self, asked, answered, *extra)
        dialog.open()

    def _show(self, path: Path, options: ReadOptions, analysis: "Analysis") -> None:
        if self.view is None:
            from inspector.gui.thz.view import ThzView

            self.view = ThzView(self)
            self.addWidget(self.view)
            self.export_menu.setEnabled(True)
        self.show_scans()
        if path not in self.scans or self.scans[path].options.measurement != options.measurement:
            self.scans[path] = OpenedScan(path, options)
        self.current = self.scans[path]
        self.current.options = options
        self.view.session.start(analysis, self.current)
        self.setWindowTitle(path.name + " (simulated)" * analysis.scan.simulated)
        log.info("Opened %s", path)
        self.shell.opened.emit(path)
