"""The left panel: which measurement, against which baselines, with which sensors and which part of the signals."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QGridLayout, QMenu, QPushButton, QSizePolicy

from inspector.gui.lamb.exports import save_sensors
from inspector.gui.lamb.lists import EntryList
from inspector.gui.lamb.session import Session
from inspector.gui.lamb.workspace import LambWorkspace
from inspector.gui.widgets.basics import (
    NumberEdit,
    SidePanel,
    button,
    choice,
    column,
    fill,
    heading,
    label,
    menu_button,
    row,
    tooltip,
)
from inspector.lamb.measurement import SAME_FREQUENCY_SHARE
from inspector.lamb.settings import IMAGING_TITLES
from inspector.workflows.lamb_files import Entry

Span = tuple[float, float]


class SpanEdits:
    """Two ends, either of which may be left to what is in force."""

    def __init__(self, name: str, unit: str, entered: Callable[[Span | None], object]) -> None:
        self.low, self.high = self._edits = NumberEdit(), NumberEdit()
        self.row = row(self.low, label("to"), self.high, label(unit))
        self._entered = entered
        self._in_force: Span | None = None
        for edit, end in zip(self._edits, ("from", "to"), strict=True):
            edit.setAccessibleName(f"{name} {end}, in {unit}")
            edit.entered.connect(self._announce)

    def show(self, chosen: Span | None, in_force: Span | None) -> None:
        self._in_force = in_force or self._in_force
        for end, edit in enumerate(self._edits):
            edit.setPlaceholderText(f"{in_force[end]:.4g}" if in_force else "")
            if not edit.isModified():
                edit.set_value(chosen[end] if chosen else None, 1)

    def _announce(self) -> None:
        low, high = self.low.value(), self.high.value()
        if low is None and high is None:
            self._entered(None)
        elif usual := self._in_force:
            self._entered((usual[0] if low is None else low, usual[1] if high is None else high))


class ControlPanel(SidePanel):
    def __init__(self, session: Session, workspace: LambWorkspace, edit_sensors: Callable[[], None]) -> None:
        super().__init__()
        self._session, self._workspace = session, workspace
        self.measurements, self.baselines = EntryList(session, False), EntryList(session, True)
        self.baselines.dropped.connect(lambda paths: workspace.open(paths, as_baselines=True))
        self.open_menu, self.baseline_menu = QMenu(self), QMenu(self)
        self.open_menu.addAction("Files…", workspace.choose_files)
        self.open_menu.addAction("A folder…", workspace.choose_folder)
        self.baseline_menu.addAction("Files…", lambda: workspace.choose_baselines(QFileDialog.FileMode.ExistingFiles))
        self.baseline_menu.addAction("A folder…", lambda: workspace.choose_baselines(QFileDialog.FileMode.Directory))
        self.move_button = button("To baselines", lambda: session.move(self._selected()))
        self.remove_button = button("Remove", lambda: session.remove(self._selected()), "From the list, not the disk")
        self.clear_button = button("Close all", session.clear, "Start on another structure")
        self.celsius = NumberEdit(signed=True)
        self.celsius.setAccessibleName("Temperature in °C")
        self.celsius.setToolTip("Of the selected measurement or baseline. Left empty, it is the file's")
        self.celsius.entered.connect(lambda: session.type_celsius(self.celsius.value()))
        self.offered_baselines = button("Use the baselines folder", self._take_baselines)

        self.sensor_table = choice({}, self._choose_table)
        self.offered_sensors = button("Use sensors.csv", self._take_sensors)
        self.edit_button = button("Edit", edit_sensors, "Place the sensors on the plate view")
        self.save_button = button("Save…", lambda: save_sensors(session))

        self.frequency = choice({}, lambda khz: session.set_focus(khz=khz, band_khz=None))
        self.imaging = choice(IMAGING_TITLES, session.set_imaging)
        self.gate = SpanEdits("Gate", "µs", lambda span: session.set_focus(gate_us=span))
        self.band = SpanEdits("Band-pass", "kHz", lambda span: session.set_focus(band_khz=span))
        self.gate.row.setToolTip("From the burst's start. Drag it on the signal below")
        self.automatic_button = button("Automatic", lambda: session.set_focus(gate_us=None, band_khz=None))
        self.automatic_button.setToolTip("Gate out the crosstalk, and pass the burst's own band")
        analysis = QGridLayout()
        analysis.setSpacing(4)
        fields = {"Burst": self.frequency, "Image": self.imaging, "Gate": self.gate.row, "Band": self.band.row}
        for down, (name, part) in enumerate(fields.items()):
            analysis.addWidget(label(name), down, 0)
            analysis.addWidget(part, down, 1)
        for part, name in (self.frequency, "Burst"), (self.imaging, "Image"), (self.sensor_table, "Sensor table"):
            part.setAccessibleName(name)
        for listing, stretch in ((self.measurements, 5), (self.baselines, 3)):
            policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            policy.setVerticalStretch(stretch)
            listing.setSizePolicy(policy)
        self.hold(
            column(
                row(heading("Measurements"), None, menu_button("Open", self.open_menu)),
                self.measurements,
                row(heading("Baselines"), None, menu_button("Add", self.baseline_menu)),
                *(self.offered_baselines, self.baselines),
                row(label("Temperature"), self.celsius, label("°C")),
                row(self.move_button, self.remove_button),
                *(heading("Sensor positions"), self.sensor_table, self.offered_sensors),
                row(self.edit_button, self.save_button),
                *(row(heading("Analysis"), None, self.automatic_button), analysis, self.clear_button),
                margin=6,
            )
        )
        session.found.connect(self._show_setup)
        session.picked.connect(self._show_spans)

    def _selected(self) -> list[Entry]:
        current = self._session.current
        return self.measurements.selected() + self.baselines.selected() or ([current] if current else [])

    def _take_baselines(self) -> None:
        if (entry := self._session.current) and entry.baselines_beside:
            self._workspace.open([entry.baselines_beside], as_baselines=True)

    def _take_sensors(self) -> None:
        if (entry := self._session.current) and entry.sensors_beside:
            self._workspace.open_sensors(entry.sensors_beside)

    def _choose_table(self, which: str) -> None:
        if which == "file":
            self._workspace.choose_sensors()
        elif which == "none":
            self._session.set_layout(None)
        self._show_setup()

    def _show_setup(self) -> None:
        session, setup, layout = self._session, self._session.setup, self._session.layout
        if (entry := session.current) is None:
            return
        self.move_button.setText("To measurements" if entry.is_baseline else "To baselines")
        stated = entry.as_read.celsius
        self.celsius.setPlaceholderText("unknown" if stated is None else f"{stated:.1f}")
        if not self.celsius.isModified():
            self.celsius.set_value(entry.typed_celsius)
        _offer(self.offered_baselines, None if setup.baselines else entry.baselines_beside)
        _offer(self.offered_sensors, None if entry.sensors_beside == session.layout_source else entry.sensors_beside)
        used = {"used": layout.name if layout else "None", "file": "Load a table…"}
        fill(self.sensor_table, used | ({"none": "Stop using this table"} if setup.layout else {}))
        self.save_button.setEnabled(layout is not None)
        self.edit_button.setEnabled(session.findings is not None)

        held, chosen = [record.frequency_hz / 1e3 for record in entry.measurement.records], setup.focus.khz
        if chosen is not None:
            held = sorted([chosen, *(khz for khz in held if abs(khz / chosen - 1) > SAME_FREQUENCY_SHARE)])
        is_single = len(held) == 1 and chosen is None
        titles: dict[float | None, str] = {khz: f"{khz:.4g} kHz" for khz in held}
        fill(self.frequency, {None: titles[held[0]]} if is_single else {None: "All frequencies", **titles}, chosen)
        self.frequency.setEnabled(not is_single)
        self.automatic_button.setEnabled(bool(setup.focus.gate_us or setup.focus.band_khz))

    def _show_spans(self) -> None:
        focus, waves = self._session.setup.focus, self._session.waves
        self.gate.show(focus.gate_us, waves.gate_us if waves else None)
        self.band.show(focus.band_khz, waves.band_khz if waves else None)


def _offer(offer: QPushButton, path: Path | None) -> None:
    offer.setVisible(path is not None)
    offer.setToolTip(tooltip(f"Found beside the data: {path}"))
