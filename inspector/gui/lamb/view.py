"""The Lamb workspace's layout: choose on the left, look in the centre, the answer on the right, detail below."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QTabWidget

from inspector.gui.lamb.answer import AnswerPanel
from inspector.gui.lamb.controls import ControlPanel
from inspector.gui.lamb.dispersion import DispersionPanel
from inspector.gui.lamb.exports import fill_export_menu, origin_of
from inspector.gui.lamb.history import HistoryPanel
from inspector.gui.lamb.kind import KindPanel, PictureView
from inspector.gui.lamb.maps import MapsPanel
from inspector.gui.lamb.session import Session
from inspector.gui.lamb.signals import SignalsPanel, SpectraPanel
from inspector.gui.lamb.workspace import LambWorkspace
from inspector.gui.widgets.exporting import Exporter
from inspector.gui.widgets.tables import FactTable


class LambView(QSplitter):
    def __init__(self, workspace: LambWorkspace) -> None:
        super().__init__(childrenCollapsible=False)
        shell = workspace.shell
        session = self.session = Session(shell, self)
        exporter = Exporter(shell, lambda: origin_of(session))
        fill_export_menu(workspace.export_menu, session)

        self.maps = MapsPanel(session, exporter, workspace.export_menu)
        self.signals, self.spectra = SignalsPanel(session, exporter), SpectraPanel(session, exporter)
        self.history, self.dispersion, self.file = HistoryPanel(session, exporter), DispersionPanel(shell), FactTable()
        self.picture = PictureView(session, exporter)
        self.details = QTabWidget()
        for page, title in (
            (self.signals, "Signal and residual"),
            (self.spectra, "Spectra"),
            (self.history, "History"),
            (self.picture, "Path image"),
            (self.dispersion, "Laminate and dispersion"),
            (self.file, "File"),
        ):
            self.details.addTab(page, title)

        middle = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        middle.addWidget(self.maps)
        middle.addWidget(self.details)
        middle.setSizes([560, 440])
        self.controls = ControlPanel(session, workspace, self.maps.edit_sensors)
        self.answer = AnswerPanel(session, KindPanel(session, workspace))
        for stretch, part in ((0, self.controls), (1, middle), (0, self.answer)):
            self.addWidget(part)
            self.setStretchFactor(self.count() - 1, stretch)
        self.setSizes([245, 2000, 295])
        shell.remember_sizes(self, "lamb/columns")
        shell.remember_sizes(middle, "lamb/rows")
        self.dispersion.laminate_changed.connect(session.set_laminate)
        session.listed.connect(self._describe_file)
        session.found.connect(self._mark_burst)

    def _describe_file(self) -> None:
        if entry := self.session.current:
            facts = entry.measurement.describe()
            facts |= {"frequencies_khz": tuple(facts["frequencies_khz"]), "source_sha256": entry.measurement.sha256}
            self.file.show_facts(facts, entry.measurement.metadata)
        elif self.session.setup.laminate is None and self.dispersion.laminate:
            self.dispersion.choose(None)

    def _mark_burst(self) -> None:
        if findings := self.session.findings:
            self.dispersion.set_frequency(1e3 * findings.look.khz)
