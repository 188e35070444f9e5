"""The Export menu. Each entry saves what was on show when it was chosen."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QMenu

from inspector import __version__
from inspector.core.progress import Progress
from inspector.core.tables import about_lines
from inspector.gui.lamb.session import UNSAVED_LAYOUT, Session
from inspector.gui.widgets.exporting import Origin
from inspector.lamb.sensor_table import write_layout
from inspector.lamb.writer import save_measurement


def origin_of(session: Session) -> Origin:
    assert session.current
    measurement, inspection = session.current.measurement, session.inspection
    about = {"source": measurement.name, "source_sha256": session.current.source_sha256}
    unjudged = {"assumed": measurement.assumed, "simulated": session.simulated, "app_version": __version__}
    caption = "Simulated: " * session.simulated + measurement.name
    return Origin(measurement.source, caption, about_lines(about | (inspection.summary() if inspection else unjudged)))


def save_sensors(session: Session) -> None:
    if layout := session.layout:

        def write(target: Path, _progress: Progress) -> None:
            write_layout(layout, target)
            if layout is session.setup.layout:
                session.shell.unsaved.discard(UNSAVED_LAYOUT)

        session.shell.save_as("Save the sensor positions", "sensors", (".csv",), write)


def fill_export_menu(menu: QMenu, session: Session) -> None:
    def measurement() -> None:
        assert session.current
        whole, findings = session.current.measurement, session.findings
        placed = replace(whole, layout=findings.layout) if findings and findings.field else whole
        session.shell.save_as(
            "Save the measurement",
            f"{whole.source.stem} copy",
            (".h5",),
            lambda target, _: save_measurement(placed, target),
        )

    menu.addAction("Measurement as HDF5…", measurement)
    sensors = menu.addAction("Sensor positions…", lambda: save_sensors(session))
    session.found.connect(lambda: sensors.setEnabled(session.layout is not None))
