"""The left panel: which scan, which image, how spectra are taken, and what counts as undamaged."""

from dataclasses import replace
from pathlib import Path
from typing import get_args

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QFileDialog, QFormLayout, QListWidget, QListWidgetItem, QPushButton, QSlider

from inspector.gui.thz.instrument import InstrumentDialog
from inspector.gui.thz.maps import MapsPanel
from inspector.gui.thz.session import Session
from inspector.gui.thz.workspace import ThzWorkspace
from inspector.gui.widgets.basics import (
    NumberEdit,
    SidePanel,
    button,
    choice,
    column,
    fill,
    heading,
    label,
    row,
    tooltip,
)
from inspector.gui.widgets.models import list_models
from inspector.learning.cards import cards_for
from inspector.thz.readers import open_trace
from inspector.thz.scan import Trace
from inspector.thz.settings import DEPTH_TASK, GATED_KINDS, SPECTRAL_KINDS, FftWindow

_IMAGE_TITLES = {
    "peak-to-peak": "Peak to peak in the gate",
    "peak": "Peak in the gate",
    "arrival": "Arrival time in the gate",
    "time": "Time domain",
    "frequency": "Frequency domain",
    "absorbance": "Absorbance",
}
_FOLLOWED_SPAN_PS = (-5.0, 15.0)
_HIGHEST_THZ = 5.0


class ControlPanel(SidePanel):
    def __init__(self, session: Session, workspace: ThzWorkspace, maps: MapsPanel) -> None:
        super().__init__()
        self._session, self._workspace = session, workspace
        self.scans = QListWidget()
        self.scans.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.scans.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scans.setFixedHeight(72)
        self.scans.setMinimumWidth(100)
        self.scans.itemClicked.connect(self._switch_scan)
        self.scans.itemActivated.connect(self._switch_scan)
        self.measurement = choice({}, self._switch_measurement)
        self.profile = choice({}, lambda name: None if name is None else workspace.use_profile(name))
        self.profile.setToolTip("The instrument profile for this scan and those opened next")
        self.instrument_button = button(
            "Set…", lambda: InstrumentDialog(workspace).open(), "Incidence angle, mode and units"
        )

        self.kind = choice(_IMAGE_TITLES, lambda kind: session.set_image(kind=kind))
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.valueChanged.connect(self._slide)
        self.position, self._position_name, self._position_unit = NumberEdit(signed=True), label(), label()
        self.position.entered.connect(lambda: self._set_position(self.position.value()))
        self._sliding = column(row(self._position_name, self.position, self._position_unit), self.slider)
        self.gate_start, self.gate_stop = NumberEdit(signed=True), NumberEdit(signed=True)
        self._gating = column(
            row(label("Gate"), self.gate_start, label("to"), self.gate_stop, label("ps")),
            label("Drag it on the trace below.", faint=True),
        )
        self.follow = QCheckBox("Follow the surface")
        self.follow.clicked.connect(lambda checked: session.set_image(follow_surface=checked))

        windows = {name: name.capitalize() for name in get_args(FftWindow)}
        self.fft_window = choice(windows, lambda name: session.set_spectra(replace(session.spectra, window=name)))
        self.reference = choice({}, self._choose_reference)
        self.band_low, self.band_high = NumberEdit(), NumberEdit()
        for edit, entered in zip(
            (self.gate_start, self.gate_stop, self.band_low, self.band_high),
            (self._type_gate, self._type_gate, self._type_band, self._type_band),
            strict=True,
        ):
            edit.entered.connect(entered)
        spectra = QFormLayout(verticalSpacing=4)
        spectra.addRow("FFT window", self.fft_window)
        spectra.addRow(label("Absorbance reference"))
        spectra.addRow(self.reference)
        band = row(label("Band"), self.band_low, label("to"), self.band_high, label("THz"))
        band.setToolTip("Left empty, the band is where the pulse is ten times the noise")

        self.mark_button = QPushButton("Mark")
        self.mark_button.setCheckable(True)
        self.mark_button.setToolTip("Drag rectangles over undamaged surface")
        self.mark_button.toggled.connect(self._toggle_marking)
        self.mark_button.toggled.connect(maps.set_marking)
        self.automatic_button = button("Automatic", lambda: session.set_undamaged([]))
        self.show_undamaged = QCheckBox("Show the area used")
        self.show_undamaged.toggled.connect(maps.show_undamaged)
        self._undamaged_state = label(faint=True, wrap=True)
        self.model = choice({}, workspace.use_model)
        self.train_button = button("Train…", workspace.show_lab, "Train a model on your own specimens")
        self._imaging = column(heading("C-scan"), self.kind, self._sliding, self._gating, self.follow)
        self._levelling = column(
            heading("Undamaged surface"),
            row(self.mark_button, self.automatic_button),
            self.show_undamaged,
            self._undamaged_state,
            heading("Depth model"),
            row(self.model, self.train_button),
        )
        self.hold(
            column(
                row(heading("Scans"), None, button("Open…", workspace.choose_files)),
                *(self.scans, self.measurement, heading("Instrument"), row(self.profile, self.instrument_button)),
                *(self._imaging, heading("Spectra"), spectra, band, self._levelling, None),
                margin=6,
            )
        )
        workspace.listed.connect(self._list_scans)
        session.settings_changed.connect(self._show_image_settings)
        session.analysed.connect(self._show_analysis_settings)
        session.network.changed.connect(self._list_models)
        session.started.connect(lambda: self.mark_button.setChecked(False))

    def _list_scans(self) -> None:
        self.scans.clear()
        for path, opened in self._workspace.scans.items():
            item = QListWidgetItem(path.name, self.scans)
            item.setData(Qt.ItemDataRole.UserRole, str(path))
            item.setToolTip(tooltip(str(path)))
            if opened is self._workspace.current:
                self.scans.setCurrentItem(item)
        scan = self._session.scan
        fill(self.measurement, {name: name for name in scan.measurements}, scan.measurement)
        self.measurement.setVisible(bool(scan.measurements))
        in_use = self._workspace.profile_in_use()
        own: dict[str | None, str] = {None: "Own answers"} if in_use is None else {}
        fill(self.profile, {**own, **self._workspace.profile_choices()}, in_use)
        self._imaging.setVisible(scan.trace_index.size > 1)

    def _list_models(self) -> None:
        list_models(self.model, *cards_for(DEPTH_TASK), self._session.network.model)

    def _switch_scan(self, item: QListWidgetItem) -> None:
        if (path := Path(item.data(Qt.ItemDataRole.UserRole))) != self._session.opened.path:
            self._workspace.open(path)

    def _switch_measurement(self, name: str) -> None:
        opened = self._session.opened
        self._workspace.open(opened.path, replace(opened.options, measurement=name))

    def _slider_scale(self) -> tuple[float, float, float]:
        """The least and greatest value, and the step."""
        scan, settings = self._session.scan, self._session.settings
        if settings.kind in SPECTRAL_KINDS:
            frequency = self._session.analysis.spectrometer.frequency_thz
            return frequency[1], min(frequency[-1], _HIGHEST_THZ), frequency[1]
        low, high = _FOLLOWED_SPAN_PS if settings.follow_surface else (scan.time_ps[0], scan.time_ps[-1])
        return low, high, scan.time_step_ps

    def _slide(self, place: int) -> None:
        low, _, step = self._slider_scale()
        self._set_position(float(low + place * step))

    def _set_position(self, value: float | None) -> None:
        name = "frequency_thz" if self._session.settings.kind in SPECTRAL_KINDS else "time_ps"
        self._session.set_image(**({} if value is None else {name: value}))

    def _type_gate(self) -> None:
        start, stop = self.gate_start.value(), self.gate_stop.value()
        self._session.set_image(gate_ps=None if start is None or stop is None else (start, stop))

    def _show_image_settings(self) -> None:
        settings = self._session.settings
        is_spectral, is_gated = settings.kind in SPECTRAL_KINDS, settings.kind in GATED_KINDS
        self.kind.setCurrentIndex(self.kind.findData(settings.kind))
        self._gating.setVisible(is_gated)
        self._sliding.setVisible(not is_gated)
        self.follow.setEnabled(not is_spectral and self._session.analysis.surface_ps is not None)
        self.follow.setChecked(settings.follow_surface)
        for edit, edge in zip((self.gate_start, self.gate_stop), settings.gate_ps or (None, None), strict=True):
            edit.set_value(edge, 2)
        value = settings.frequency_thz if is_spectral else settings.time_ps or 0.0
        self._position_name.setText("Frequency" if is_spectral else "Time")
        self._position_unit.setText("THz" if is_spectral else "ps")
        self.position.set_value(value)
        low, high, step = self._slider_scale()
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(round((high - low) / step))
            self.slider.setValue(round((min(max(value, low), high) - low) / step))

    def _type_band(self) -> None:
        (auto_low, auto_high), low, high = (
            self._session.analysis.spectrometer.band_thz,
            self.band_low.value(),
            self.band_high.value(),
        )
        band = (
            None
            if low is None and high is None
            else (auto_low if low is None else low, auto_high if high is None else high)
        )
        self._session.set_spectra(replace(self._session.spectra, band_thz=band))

    def _choose_reference(self, kind: str) -> None:
        session, shell = self._session, self._workspace.shell

        def use(reference: Trace) -> None:
            session.set_spectra(replace(session.spectra, reference=reference))

        def read(paths: list[Path]) -> None:
            shell.jobs.interactive("thz/reference", "Reading the reference", lambda _: open_trace(paths[0]), use)

        if kind == "file":
            shell.choose_paths("Choose a reference trace", QFileDialog.FileMode.ExistingFile, [], read)
        elif kind == "point" and session.points:
            point = session.points.point
            use(Trace(session.scan.time_ps, point.signal, f"point ({point.x_mm:g}, {point.y_mm:g})"))
        elif kind in ("trace", "surface"):
            session.set_spectra(replace(session.spectra, reference="trace" if kind == "trace" else "surface"))
        self._show_analysis_settings()

    def _show_analysis_settings(self) -> None:
        session, spectrometer = self._session, self._session.analysis.spectrometer
        settings, is_image = spectrometer.settings, session.scan.trace_index.size > 1
        self.fft_window.setCurrentIndex(self.fft_window.findData(settings.window))
        offered = {"used": spectrometer.reference_name[:1].upper() + spectrometer.reference_name[1:]}
        if session.scan.reference is not None and spectrometer.reference_name != session.scan.reference.name:
            offered["trace"] = "Reference trace"
        if is_image and (
            isinstance(settings.reference, Trace) or (session.scan.reference and settings.reference != "surface")
        ):
            offered["surface"] = "Undamaged surface"
        fill(self.reference, offered | ({"point": "The picked point"} if is_image else {}) | {"file": "From a file…"})
        self.reference.setToolTip(tooltip(f"Absorbance is against: {spectrometer.reference_name}"))
        for index, edit in enumerate((self.band_low, self.band_high)):
            edit.setPlaceholderText(f"{spectrometer.band_thz[index]:.2f}")
            edit.set_value(settings.band_thz[index] if settings.band_thz else None)
        self._levelling.setVisible(session.analysis.depth is not None)
        self.automatic_button.setEnabled(bool(session.opened.undamaged))
        self._toggle_marking(self.mark_button.isChecked())

    def _toggle_marking(self, is_marking: bool) -> None:
        depth, count = self._session.analysis.depth, len(self._session.opened.undamaged)
        how = f"{count} marked area{'s' * (count > 1)}" if count else "Chosen automatically"
        state = f"{how}: {depth.undamaged.mean():.0%} of the scan." if depth else ""
        self._undamaged_state.setText(state + " Drag on a map to add one." * is_marking)
