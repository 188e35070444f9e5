"""The tables below the maps: pinned points, dents, and what the file says."""

from inspector.gui.thz import wording
from inspector.gui.thz.session import Session
from inspector.gui.widgets.tables import FactTable, TextTable
from inspector.thz.features import FEATURES
from inspector.thz.limits import judge


class PinListing(TextTable):
    def __init__(self, session: Session) -> None:
        super().__init__("Pinned points")
        self._session = session
        self.cellClicked.connect(lambda row: session.pick(session.pins[row]) if row < len(session.pins) else None)
        session.started.connect(self._list)
        session.picked.connect(self._list)

    def _list(self) -> None:
        session = self._session
        titles = [
            item.title_for(session.scan).replace(" (", "\n(").replace("Absorbance ", "Abs. ") for item in FEATURES
        ]
        rows = [
            [
                *(
                    f"P{number}",
                    f"{pin.x_mm:g}",
                    f"{pin.y_mm:g}",
                    wording.point_depth(session.analysis.depth_at(pin.pixel)),
                ),
                *(wording.number(pin.features[item.key], item.unit) for item in FEATURES),
            ]
            for number, pin in enumerate(session.points.pins if session.points else [], 1)
        ]
        self.show_rows(["", "x\n(mm)", "y\n(mm)", "Depth\n(mm)", *titles], rows)


class DentListing(TextTable):
    def __init__(self, session: Session) -> None:
        super().__init__("Dent table")
        self._session = session
        self.cellClicked.connect(session.pick_dent)
        session.assessed.connect(self._list)
        session.limits_changed.connect(self._list)

    def _list(self) -> None:
        rows = []
        for number, dent in enumerate(self._session.dents, 1):
            judged = judge(dent, self._session.limits)
            sizes = [f"{size:.1f} ± {dent.size_uncertainty_mm:.1f}" for size in (dent.length_mm, dent.width_mm)]
            rows.append(
                [
                    *(str(number), f"{dent.x_mm:.1f}", f"{dent.y_mm:.1f}", dent.depth_text, *sizes),
                    *(f"{dent.area_mm2:.0f}", f"{dent.width_over_depth:.1f}"),
                    "–" if dent.spacing_mm is None else f"{dent.spacing_mm:.1f}",
                    *(wording.verdict(judged), wording.dent_remarks(dent, judged)),
                ]
            )
        lengths = [f"{name}\n(mm)" for name in ("x", "y", "Depth", "Length", "Width")]
        self.show_rows(["#", *lengths, "Area\n(mm²)", "Width/\ndepth", "Spacing\n(mm)", "Limits", "Remarks"], rows)


class FileListing(FactTable):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        session.analysed.connect(self._list)

    def _list(self) -> None:
        analysis = self._session.analysis
        facts = analysis.scan.describe() | {"source_sha256": analysis.source_sha256}
        if depth := analysis.depth:
            names = ("backlash_mm", "row_drift_mm", "roughness_mm")
            facts |= {f"{name}, as measured": getattr(depth, name) for name in names}
            facts |= {f"unmeasured: {why}": f"{share:.2%}" for why, share in depth.unmeasured_because.items()}
        self.show_facts(facts, analysis.scan.metadata)
