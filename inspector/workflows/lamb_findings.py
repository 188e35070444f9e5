"""All that is shown of one Lamb measurement, worked out in full so that showing it costs nothing."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from threading import Lock

from inspector.core.arrays import Floats, Mask
from inspector.core.errors import Cancelled, InspectorError
from inspector.core.progress import Progress
from inspector.lamb.baselines import prepare
from inspector.lamb.comparison import Look, compare, look_at
from inspector.lamb.indices import indices_of
from inspector.lamb.inspection import Inspection, Structure
from inspector.lamb.laminate import Laminate
from inspector.lamb.layout import Layout
from inspector.lamb.locating.field import Field
from inspector.lamb.measurement import Measurement
from inspector.lamb.settings import Focus, Imaging


@dataclass(frozen=True)
class Setup:
    baselines: tuple[Measurement, ...] = ()
    layout: Layout | None = None
    laminate: Laminate | None = None
    focus: Focus = field(default_factory=Focus)


@dataclass(frozen=True, eq=False)
class Findings:
    look: Look
    indices: dict[str, Floats]
    layout: Layout | None
    field: Field | None
    """None unless the layout fits."""
    covered: Mask | None
    left_out: dict[str, str]
    """Why each baseline that is not used is not."""
    inspection: Inspection | None = None
    is_locating: bool = False
    """The verdict stands, but its image, its position and its further reasons are still to come."""


class Examiner:
    """Keeps what was learned from the baselines for as long as the setup allows. Any thread may call it."""

    def __init__(self) -> None:
        self._setup, self._kept, self._lock = Setup(), Structure(), Lock()

    def judge(self, setup: Setup, measurement: Measurement, imaging: Imaging, progress: Progress) -> Findings:
        found = self.structure(setup, progress).inspect(measurement, imaging, progress)
        left_out = _left_out(found.structure)
        return Findings(found.look, found.indices, found.layout, found.field, found.covered, left_out, found)

    def judge_ahead(self, setup: Setup, measurement: Measurement, progress: Progress) -> Findings:
        """The verdict does not depend on the image, so it need not wait while the plate's echoes are learned."""
        quick = self.judge(setup, measurement, "rapid", progress)
        if (found := quick.inspection) is None or found.located is None:
            return quick
        bare = replace(found, located=None, verdict=replace(found.verdict, reasons=found.verdict.reasons[:1]))
        return replace(quick, inspection=bare, is_locating=True)

    def preview(self, setup: Setup, measurement: Measurement, progress: Progress) -> Findings:
        """The signals with no verdict, under as much of the setup as fits. A baseline is not compared with itself."""
        structure, look, area = Structure(None, setup.layout), None, None
        try:
            structure = self.structure(setup, progress)
            if structure.baselines and measurement not in setup.baselines:
                look = compare(measurement, structure.baselines)[0]
        except Cancelled:
            raise
        except InspectorError:
            pass  # `judge` gives the refusal.
        shown = look or _look_alone(measurement, setup.focus)
        if layout := structure.layout or measurement.layout:
            with suppress(InspectorError):
                area = Field.of(layout, shown.pairs)
        covered = area.covered(shown.health.usable) if area else None
        return Findings(shown, indices_of(shown), layout, area, covered, _left_out(structure))

    def structure(self, setup: Setup, progress: Progress) -> Structure:
        with self._lock:
            progress(0, "")  # A job that went stale while it waited must not undo a newer one's work.
            if setup != self._setup:
                prepared = self._kept.baselines
                if (setup.baselines, setup.focus) != (self._setup.baselines, self._setup.focus):
                    prepared = prepare(setup.baselines, setup.focus, progress) if setup.baselines else None
                self._setup, self._kept = setup, Structure(prepared, setup.layout, setup.laminate, setup.focus)
            return self._kept


def _look_alone(measurement: Measurement, focus: Focus) -> Look:
    with suppress(InspectorError):
        return look_at(measurement, focus)[0]
    return look_at(measurement, Focus())[0]


def _left_out(structure: Structure) -> dict[str, str]:
    references = structure.baselines.references if structure.baselines else ()
    return {name: why for reference in references for name, why in reference.left_out.items()}
