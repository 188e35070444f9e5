"""The Export menu. Each entry saves what was on show when it was chosen."""

from dataclasses import asdict, replace
from pathlib import Path

from PySide6.QtWidgets import QMenu

from inspector.core.progress import Progress
from inspector.core.tables import TABLE_SUFFIXES, about_lines, write_table
from inspector.gui.shell import Shell
from inspector.gui.thz.session import Session
from inspector.gui.widgets.exporting import Origin
from inspector.thz.features import feature_maps
from inspector.thz.imaging import c_scan
from inspector.thz.points import read_point
from inspector.thz.writers import write_dotthz
from inspector.workflows import thz_exports


def origin_of(session: Session) -> Origin:
    provenance = session.analysis.provenance("view", asdict(session.settings) | {"layer": session.layer})
    if session.network.learned and session.layer in ("network", "difference"):
        provenance = replace(provenance, model_id=session.network.learned.card.id)
    caption = "Simulated: " * session.scan.simulated + session.scan.name
    return Origin(session.opened.path, caption, about_lines(asdict(provenance)))


def fill_export_menu(menu: QMenu, session: Session, shell: Shell) -> None:
    def stem(what: str) -> str:
        return f"{session.opened.path.stem} {what}"

    def depth_map() -> None:
        if assessment := session.assessment:
            limits = session.limits
            shell.save_as(
                "Export the depth map",
                stem("depth"),
                thz_exports.MAP_SUFFIXES,
                lambda target, _: thz_exports.export_depth(assessment, limits, target),
            )

    def dents() -> None:
        if assessment := session.assessment:
            table, source = thz_exports.dent_table(assessment, session.limits), session.scan.source
            shell.save_as(
                "Export the dents", stem("dents"), TABLE_SUFFIXES, lambda target, _: write_table(table, target, source)
            )

    def image() -> None:
        analysis, settings = session.analysis, session.settings

        def write(target: Path, progress: Progress) -> None:
            made = c_scan(analysis.scan, settings, analysis.spectrometer, analysis.surface_ps, progress)
            thz_exports.export_image(analysis.scan, made, analysis.provenance("c-scan", asdict(settings)), target)

        shell.save_as("Export the C-scan", stem(settings.kind), thz_exports.MAP_SUFFIXES, write)

    def points() -> None:
        analysis, pixels = session.analysis, session.pins or [session.pixel]

        def write(target: Path, _progress: Progress) -> None:
            read = [read_point(analysis.scan, analysis.spectrometer, pixel) for pixel in pixels]
            write_table(thz_exports.point_table(analysis, read), target, analysis.scan.source)

        shell.save_as("Export the points", stem("points"), TABLE_SUFFIXES, write)

    def features() -> None:
        analysis = session.analysis

        def write(target: Path, progress: Progress) -> None:
            thz_exports.export_features(analysis, feature_maps(analysis.scan, analysis.spectrometer, progress), target)

        shell.save_as("Export the features", stem("features"), thz_exports.FEATURE_SUFFIXES, write)

    def scan() -> None:
        whole = session.scan
        shell.save_as(
            "Export the scan", stem("copy"), (".thz",), lambda target, progress: write_dotthz(whole, target, progress)
        )

    need_depth = [menu.addAction("Depth map…", depth_map), menu.addAction("Dent table…", dents)]
    need_hash = [
        menu.addAction("C-scan…", image),
        menu.addAction("Pinned points…", points),
        menu.addAction("Features of every pixel…", features),
    ]
    menu.addAction("Scan as dotTHz…", scan)

    def enable() -> None:
        for action in need_depth:
            action.setEnabled(session.analysis.assessment is not None)
        for action in need_hash:
            action.setEnabled(bool(session.analysis.source_sha256))

    session.analysed.connect(enable)
