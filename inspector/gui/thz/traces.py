"""The trace, spectrum and absorbance of the picked and the pinned points, with the draggable gate."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QBoxLayout, QWidget

from inspector.gui.thz.session import Session
from inspector.gui.widgets.exporting import Exporter
from inspector.gui.widgets.plots import HANDLE, HOVERED, Curve, CurvePlot, draggable_span, shaded_span
from inspector.thz.settings import GATED_KINDS, SPECTRAL_KINDS
from inspector.thz.spectra import WATER_LINES_THZ


class TracesPanel(QWidget):
    def __init__(self, session: Session, exporter: Exporter) -> None:
        super().__init__()
        self._session = session
        self.trace = CurvePlot("trace", exporter)
        self.spectrum, self.absorbance = (
            CurvePlot(name, exporter, legend=False) for name in ("spectrum", "absorbance")
        )
        layout = self._layout = QBoxLayout(QBoxLayout.Direction.LeftToRight, self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(1)
        for plot, stretch in ((self.trace, 6), (self.spectrum, 5), (self.absorbance, 5)):
            layout.addWidget(plot, stretch)

        self.gate = draggable_span()
        self.gate.sigRegionChanged.connect(self._drag_gate)
        self.time_line, self.frequency_line = (
            pg.InfiniteLine(movable=True, pen=HANDLE, hoverPen=HOVERED) for _ in "tf"
        )
        self.time_line.sigDragged.connect(lambda line: session.set_image(time_ps=line.value() - self._zero_ps()))
        self.frequency_line.sigDragged.connect(lambda line: session.set_image(frequency_thz=line.value()))
        self._band = shaded_span()
        for plot, items in (
            (self.trace, (self.gate, self.time_line)),
            (self.spectrum, (self._band, self.frequency_line)),
        ):
            for item in items:
                plot.addItem(item, ignoreBounds=True)
        for plot in (self.spectrum, self.absorbance):
            water = pg.VTickGroup(
                list(WATER_LINES_THZ), (0, 1), pg.mkPen((70, 150, 200, 130), style=Qt.PenStyle.DotLine)
            )
            plot.addItem(water, ignoreBounds=True)
            plot.view_box().setAutoVisible(y=True)
        session.started.connect(self._show_points)
        session.analysed.connect(self._frame)
        session.picked.connect(self._show_points)
        session.settings_changed.connect(self._show_handles)

    def _zero_ps(self) -> float:
        return self._session.surface_here_ps if self._session.settings.follow_surface else 0.0

    def _drag_gate(self) -> None:
        start, stop = (edge - self._zero_ps() for edge in self.gate.getRegion())
        if start < stop:
            self._session.set_image(gate_ps=(start, stop))

    def _frame(self) -> None:
        scan, spectrometer = self._session.scan, self._session.analysis.spectrometer
        (low, high), (early, late) = spectrometer.band_thz, self._session.echo_span_ps
        self.trace.describe("Trace", "Time (ps)", f"Signal ({scan.signal_unit})")
        self.spectrum.describe("Spectrum (dotted: water lines)", "Frequency (THz)", f"dB re 1 {scan.signal_unit}·ps")
        title = "Absorbance: no reference" if spectrometer.reference is None else "Absorbance"
        self.absorbance.describe(title, "Frequency (THz)", "Absorbance (OD)")
        is_alone = scan.trace_index.size == 1  # With no maps above, the plots have the whole height.
        self._layout.setDirection(QBoxLayout.Direction.TopToBottom if is_alone else QBoxLayout.Direction.LeftToRight)
        margin = max(late - early, 12)
        self.trace.frame(max(early - margin / 2, scan.time_ps[0]), min(late + margin, scan.time_ps[-1]))
        self.spectrum.frame(0, min(max(1.5 * high, 3), spectrometer.frequency_thz[-1]))
        self.absorbance.frame(low, high)
        self._band.setRegion((low, high))
        self.frequency_line.setBounds(spectrometer.frequency_thz[[1, -1]].tolist())

    def _show_points(self) -> None:
        session, picked = self._session, self._session.points
        named = [] if picked is None else [(f"P{index + 1}", pin, index) for index, pin in enumerate(picked.pins)]
        named += [] if picked is None else [("Point", picked.point, None)]  # type: ignore[list-item]
        traces = [Curve(name, session.scan.time_ps, point.signal, series) for name, point, series in named]
        if reference := session.scan.reference:
            traces.append(Curve("Reference", reference.time_ps, reference.signal, -1, dashed=True))
        self.trace.show_curves(traces)
        frequency = session.analysis.spectrometer.frequency_thz
        self.spectrum.show_curves(
            [Curve(name, frequency[1:], point.spectrum_db[1:], series) for name, point, series in named]
        )
        self.absorbance.show_curves(
            [Curve(name, point.band_thz, point.absorbance, series) for name, point, series in named]
        )
        self._show_handles()

    def _show_handles(self) -> None:
        scan, settings, zero = self._session.scan, self._session.settings, self._zero_ps()
        is_image = scan.trace_index.size > 1
        self.gate.setVisible(is_image and settings.kind in GATED_KINDS)
        self.time_line.setVisible(is_image and settings.kind == "time")
        self.frequency_line.setVisible(is_image and settings.kind in SPECTRAL_KINDS)
        with QSignalBlocker(self.gate):
            edges = np.add(settings.gate_ps, zero) if settings.gate_ps else scan.time_ps[[0, -1]]
            if not np.allclose(edges, self.gate.getRegion(), rtol=0):
                self.gate.setRegion(edges.tolist())
        self.time_line.setValue((settings.time_ps or 0) + zero)
        self.frequency_line.setValue(settings.frequency_thz)
