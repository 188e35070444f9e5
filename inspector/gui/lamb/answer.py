"""The right panel: the verdict, where, of what kind, why, and on which assumptions."""

import math

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QLabel

from inspector.gui.lamb import wording
from inspector.gui.lamb.kind import KindPanel
from inspector.gui.lamb.session import Session
from inspector.gui.widgets.basics import SidePanel, button, column, heading, label
from inspector.workflows.lamb_findings import Findings

_MOST_ASSUMED = 12


class AnswerPanel(SidePanel):
    def __init__(self, session: Session, kind: KindPanel) -> None:
        super().__init__()
        self._session, self.kind = session, kind
        self.name = label(bold=True, wrap=True)
        self.simulated = label("Simulated data", bold=True)
        self.verdict, self.position = label(bold=True, scale=2.2), label(bold=True, scale=1.2, wrap=True)
        self.reasons, self.health, self.assumed = label(wrap=True), label(wrap=True), label(wrap=True, faint=True)
        self.retry_button = button("Judge again", session.resume)
        self._sensors, self._assumptions = (
            column(heading("Sensor health"), self.health),
            column(heading("Assumed"), self.assumed),
        )
        for text in (self.position, self.reasons, self.assumed):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.hold(
            column(
                *(self.name, self.simulated, self.verdict, self.position, self.reasons, self.retry_button),
                *(kind, self._sensors, self._assumptions, None),
                margin=8,
            )
        )
        session.found.connect(self._show)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.widget():
            self._show()

    def _headline(self) -> tuple[str, list[str]]:
        session = self._session
        if session.current and session.current.is_baseline:
            why = session.left_out().get(session.current)
            return "Baseline", [f"⚠ It is left out: {why}." if why else "It is taken as healthy, and is not judged."]
        if inspection := session.inspection:
            how = ["Add healthy measurements of this structure under Baselines."] * (not session.setup.baselines)
            return wording.VERDICTS[inspection.verdict.answer], [*inspection.verdict.reasons, *how]
        if session.refusal or session.was_cancelled:
            return "No verdict", [session.refusal or "Judging was cancelled."]
        return "Judging…", []

    def _position(self) -> str:
        session, inspection = self._session, self._session.inspection
        if session.findings and session.findings.is_locating:
            return "Not located" if session.was_cancelled or session.refusal else "Locating…"
        if inspection and inspection.located and (position := inspection.position_mm):
            return f"x {position[0]:z.0f}, y {position[1]:z.0f} mm ± {math.ceil(inspection.located.uncertainty_mm)} mm"
        return ""

    def _show(self) -> None:
        session, findings, inspection = self._session, self._session.findings, self._session.inspection
        if session.current is None:
            return
        measurement, (verdict, reasons) = session.current.measurement, self._headline()
        self.name.setText(measurement.name + ("" if measurement.celsius is None else f", {measurement.celsius:.1f} °C"))
        self.simulated.setVisible(session.simulated)
        self.verdict.setText(verdict)
        _paint(self.verdict, wording.verdict_colour(inspection.verdict.answer if inspection else None))
        _paint(self.simulated, wording.verdict_colour("inconclusive"))
        self.position.setText(self._position())
        self.position.setVisible(bool(self.position.text()))
        self.reasons.setText("\n\n".join([*reasons[:1], "\n".join(f"• {reason}" for reason in reasons[1:])]).strip())
        self.retry_button.setVisible(session.was_cancelled)
        self._sensors.setVisible(findings is not None)
        self.health.setText(_health(findings) if findings else "")
        assumed = inspection.assumed if inspection else measurement.assumed
        more = [f"And {len(assumed) - _MOST_ASSUMED} more, which exports list."] * (len(assumed) > _MOST_ASSUMED)
        self.assumed.setText("\n".join([*assumed[:_MOST_ASSUMED], *more]))
        self._assumptions.setVisible(bool(assumed))


def _health(findings: Findings) -> str:
    health = findings.look.health
    faults = findings.inspection.faults if findings.inspection else health.faults
    named = [f"⚠ Sensor {sensor} is {fault}." for sensor, fault in faults.items()] or ["No faulty sensor was found."]
    return "\n".join([*named, f"Usable paths: {health.usable.sum()} of {len(health.usable)}."])


def _paint(text: QLabel, colour: str) -> None:
    palette = QPalette()
    palette.setColor(QPalette.ColorRole.WindowText, QColor(colour))
    text.setPalette(palette)
