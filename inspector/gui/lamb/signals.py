"""The picked path against time and against frequency."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from inspector.gui.lamb import wording
from inspector.gui.lamb.session import Session
from inspector.gui.theme import colours
from inspector.gui.widgets.exporting import Exporter
from inspector.gui.widgets.maps import Extent, MapView
from inspector.gui.widgets.plots import Curve, CurvePlot, draggable_span, shaded_span
from inspector.lamb.waveforms import Waveforms

_SERIES = {"baseline": 0, "residual": 5, "envelope": 1}
_TIME = "Time from the burst's start (µs)"
_HEADROOM = 1.6
"""Above the curves, for the legend."""
_SHOWN_DB = 80


def _curve(name: str, x: np.ndarray, y: np.ndarray) -> Curve:
    return Curve(name.capitalize(), x, y, _SERIES.get(name), dashed=name == "baseline", is_backdrop=name == "recorded")


class FramedPlot(CurvePlot):
    """It shows a given area, and keeps the user's zoom in time or frequency while that area's span stays."""

    def __init__(self, name: str, exporter: Exporter) -> None:
        self._home: Extent = (0, 1, 0, 1)
        super().__init__(name, exporter, legend_rows=1)
        self.getAxis("left").setWidth(72)
        self.setDownsampling(auto=True, mode="peak")
        self.disableAutoRange()

    def look_at(self, extent: Extent) -> None:
        is_new_span, self._home = not np.allclose(extent[:2], self._home[:2], rtol=1e-3), extent
        self.setRange(xRange=extent[:2] if is_new_span else None, yRange=extent[2:], padding=0)

    def reset_view(self) -> None:
        self.setRange(xRange=self._home[:2], yRange=self._home[2:], padding=0)


class _PathPage(QWidget):
    """Draws only while it is on show."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        session.picked.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._refresh()

    def _refresh(self) -> None:
        session = self._session
        if self.isVisible() and session.current:
            self._draw(session.waves, wording.path(session.waves_pair), session.current.measurement.unit)

    def _draw(self, waves: Waveforms | None, path: str, unit: str) -> None:
        raise NotImplementedError


class SignalsPanel(_PathPage):
    def __init__(self, session: Session, exporter: Exporter) -> None:
        super().__init__(session)
        self.signal, self.residual = FramedPlot("signal", exporter), FramedPlot("residual", exporter)
        self.signal.describe("", _TIME)
        self.residual.setXLink(self.signal)
        self.gate = draggable_span()
        self.gate.setBrush(230, 159, 0, 12)
        self.gate.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self.gate.hoverEvent = lambda _event: None  # Only its edges move; a drag between them pans.
        self.gate.sigRegionChangeFinished.connect(self._drag_gate)
        self.signal.addItem(self.gate, ignoreBounds=True)
        self.arrivals: list[pg.InfiniteLine] = []
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.signal, 6)
        layout.addWidget(self.residual, 7)

    def _drag_gate(self) -> None:
        self._session.set_focus(gate_us=tuple(round(edge, 1) for edge in self.gate.getRegion()))

    def _draw(self, waves: Waveforms | None, path: str, unit: str) -> None:
        while self.arrivals:
            self.signal.removeItem(self.arrivals.pop())
        self.gate.setVisible(waves is not None)
        if waves is None:
            for plot in (self.signal, self.residual):
                plot.show_curves([])
                plot.describe("")
            return
        curves, envelopes, time_us = waves.curves, waves.envelopes, waves.time_us
        has_baseline = "baseline" in curves
        self.residual.setVisible(has_baseline)
        self.signal.getAxis("bottom").setVisible(not has_baseline)
        self.signal.getAxis("bottom").setHeight(0 if has_baseline else None)
        ends_us = [*waves.raw_us[:1], *waves.raw_us[-1:], *waves.gate_us]
        margin_us = 0.01 * np.ptp(ends_us)
        span_us = max(min(ends_us), -10 * margin_us) - margin_us, max(ends_us) + margin_us
        peaks = {name: float(envelope.max()) for name, envelope in envelopes.items()}

        compared = [_curve(name, time_us, curves[name]) for name in ("signal", "baseline") if name in curves]
        envelope = _curve("envelope", time_us, envelopes["signal"])
        self.signal.show_curves([_curve("recorded", waves.raw_us, waves.raw), *compared, envelope])
        title = f"Path {path}: gated signal{' and compensated baseline' * has_baseline}"
        title += "; dotted: expected arrivals" * bool(waves.arrivals_us)
        self.signal.describe(title, None, f"Signal ({unit})")
        height = max(peaks.values()) or 1.0
        self.signal.look_at((*span_us, -1.15 * height, _HEADROOM * height))
        if has_baseline:
            self.residual.show_curves(
                [_curve("residual", time_us, curves["residual"]), _curve("envelope", time_us, envelopes["residual"])]
            )
            share = f", peaking at {peaks['residual'] / peaks['signal']:.1%} of the signal" if peaks["signal"] else ""
            self.residual.describe(f"Residual on its own scale{share}", _TIME, f"Residual ({unit})")
            height = peaks["residual"] or 1.0
            self.residual.look_at((*span_us, -1.15 * height, _HEADROOM * height))
        with QSignalBlocker(self.gate):
            self.gate.setRegion(waves.gate_us)
        for place, (mode, at_us) in enumerate(sorted(waves.arrivals_us.items(), key=lambda item: item[1])):
            line = pg.InfiniteLine(at_us, pen=pg.mkPen(colours().text, style=Qt.PenStyle.DotLine))
            anchors = [(1 - place % 2, 0.5)] * 2
            line.label = pg.InfLineLabel(line, mode, position=0.9, anchors=anchors, color=colours().text)
            self.signal.addItem(line, ignoreBounds=True)
            self.arrivals.append(line)


class SpectraPanel(_PathPage):
    def __init__(self, session: Session, exporter: Exporter) -> None:
        super().__init__(session)
        self.spectrum, self.spectrogram = FramedPlot("spectrum", exporter), MapView("spectrogram", exporter, "inferno")
        self.band = shaded_span()
        self.spectrum.addItem(self.band, ignoreBounds=True)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(1)
        layout.addWidget(self.spectrum, 1)
        layout.addWidget(self.spectrogram, 1)

    def _draw(self, waves: Waveforms | None, path: str, unit: str) -> None:
        self.band.setVisible(waves is not None)
        if waves is None:
            self.spectrum.show_curves([])
            self.spectrogram.show_message("")
            for plot in (self.spectrum, self.spectrogram):
                plot.describe("")
            return
        decibels = {name: 20 * np.log10(np.maximum(values, 1e-30)) for name, values in waves.spectra.items()}
        self.spectrum.show_curves([_curve(name, waves.frequency_khz, values) for name, values in decibels.items()])
        self.spectrum.describe(f"Spectrum of {path}; shaded: the band-pass", "Frequency (kHz)", f"dB re 1 {unit}/kHz")
        top = max(values.max() for values in decibels.values())
        self.spectrum.look_at((0, waves.frequency_khz[-1], top - _SHOWN_DB, top + 15))
        self.band.setRegion(waves.band_khz)
        extent = (*_edges(waves.spectrogram_us), *_edges(waves.spectrogram_khz))
        self.spectrogram.show_map(waves.spectrogram_db, extent, (-60, 0), "dB below the peak")
        self.spectrogram.look_at(extent)
        self.spectrogram.describe(f"Spectrogram of {path}, as recorded", _TIME, "Frequency (kHz)")


def _edges(middles: np.ndarray) -> tuple[float, float]:
    half = (middles[1] - middles[0]) / 2 if len(middles) > 1 else 0.5
    return middles[0] - half, middles[-1] + half
