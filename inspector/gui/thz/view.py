"""The THz workspace's layout: choose on the left, look in the centre, the answer on the right, detail below."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QSplitter, QTabWidget

from inspector.gui.thz.answer import AnswerPanel
from inspector.gui.thz.controls import ControlPanel
from inspector.gui.thz.exports import fill_export_menu, origin_of
from inspector.gui.thz.listings import DentListing, FileListing, PinListing
from inspector.gui.thz.maps import MapsPanel
from inspector.gui.thz.profile import ProfilePlot
from inspector.gui.thz.relations import RelationsPanel
from inspector.gui.thz.session import Session
from inspector.gui.thz.surface import SurfacePage
from inspector.gui.thz.traces import TracesPanel
from inspector.gui.thz.workspace import ThzWorkspace
from inspector.gui.widgets.basics import menu_button, row
from inspector.gui.widgets.exporting import Exporter


class ThzView(QSplitter):
    def __init__(self, workspace: ThzWorkspace) -> None:
        super().__init__(childrenCollapsible=False)
        shell = workspace.shell
        session = self.session = Session(shell, self)
        exporter = Exporter(shell, lambda: origin_of(session))
        fill_export_menu(workspace.export_menu, session, shell)

        self.maps = MapsPanel(session, exporter)
        self.surface = SurfacePage(session, exporter)
        self.centre = QTabWidget()
        self.centre.addTab(self.maps, "Maps")
        self.centre.addTab(self.surface, "3D surface")
        self.centre.setCornerWidget(row(self.maps.options, menu_button("Export", workspace.export_menu)))
        self.centre.currentChanged.connect(lambda index: self.maps.show_contours.setEnabled(index == 0))

        self.traces = TracesPanel(session, exporter)
        self.profile = ProfilePlot(session, exporter, self.maps.depth_map)
        self.relations = RelationsPanel(session, exporter)
        self.pins, self.dents, self.file = PinListing(session), DentListing(session), FileListing(session)
        self.details = QTabWidget()
        for page, title in (
            (self.traces, "Trace and spectra"),
            (self.profile, "Profile"),
            (self.relations, "Features against depth"),
            (self.pins, "Pinned points"),
            (self.dents, "Dents"),
            (self.file, "File"),
        ):
            self.details.addTab(page, title)

        middle = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        middle.addWidget(self.centre)
        middle.addWidget(self.details)
        middle.setSizes([680, 320])
        self.controls = ControlPanel(session, workspace, self.maps)
        self.answer = AnswerPanel(session)
        for stretch, part in ((0, self.controls), (1, middle), (0, self.answer)):
            self.addWidget(part)
            self.setStretchFactor(self.count() - 1, stretch)
        self.setSizes([215, 2000, 315])
        shell.remember_sizes(self, "thz/columns")
        shell.remember_sizes(middle, "thz/rows")
        QShortcut(Qt.Key.Key_P, self, session.toggle_pin)
        session.started.connect(self._start)

    def _start(self) -> None:
        is_image = self.session.scan.trace_index.size > 1
        self.centre.setVisible(is_image)
        if is_image:
            self.maps.c_scan.setFocus()
        else:
            self.details.setCurrentWidget(self.traces)
