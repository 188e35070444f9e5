"""The Export menu. Each entry saves what was on show when it was chosen."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from inspector import __version__
from inspector.core.progress import Progress
from inspector.core.tables import TABLE_SUFFIXES, Table, about_lines, write_table
from inspector.gui.lamb.session import UNSAVED_LAYOUT, Session
from inspector.gui.widgets.exporting import Origin
from inspector.lamb.inspection import Inspection
from inspector.lamb.sensor_table import write_layout
from inspector.lamb.writer import save_measurement
from inspector.workflows.lamb_exports import IMAGE_SUFFIXES, export_image, index_table, verdict_table


def origin_of(session: Session) -> Origin:
    assert session.current
    measurement, inspection = session.current.measurement, session.inspection
    about = {"source": measurement.name, "source_sha256": measurement.sha256}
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

    def result(what: str, suffixes: Sequence[str], write: Callable[[Inspection, Path], object]) -> QAction:
        def save() -> None:
            if found := session.inspection:
                stem = f"{found.measurement.source.stem} {what}"
                session.shell.save_as(f"Export the {what}", stem, suffixes, lambda target, _: write(found, target))

        return menu.addAction(f"{what.capitalize()}…", save)

    def table_of(make: Callable[[Inspection], Table]) -> Callable[[Inspection, Path], None]:
        return lambda found, target: write_table(make(found), target, found.measurement.source)

    verdict = result("verdict", TABLE_SUFFIXES, table_of(lambda found: verdict_table([found.summary()])))
    indices = result("indices of every path", TABLE_SUFFIXES, table_of(index_table))
    image = result("damage image", IMAGE_SUFFIXES, export_image)
    menu.addAction("Measurement as HDF5…", measurement)
    sensors = menu.addAction("Sensor positions…", lambda: save_sensors(session))

    def enable() -> None:
        found = None if session.findings and session.findings.is_locating else session.inspection
        needs = {verdict: found, indices: found, image: found and found.located, sensors: session.layout}
        for action, needed in needs.items():
            action.setEnabled(needed is not None)

    session.found.connect(enable)
