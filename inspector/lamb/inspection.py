"""The whole job: a measurement against its baselines, to a verdict, an image and a position."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from inspector import __version__
from inspector.core.arrays import Floats, Mask
from inspector.core.progress import Progress, silent
from inspector.lamb.baselines import Baselines, Reference, distinct_names
from inspector.lamb.comparison import Comparison, Look, compare, look_at
from inspector.lamb.indices import indices_of
from inspector.lamb.kind import Kind
from inspector.lamb.laminate import Laminate
from inspector.lamb.layout import Layout
from inspector.lamb.locating.field import Field, Located
from inspector.lamb.locating.locator import Locator
from inspector.lamb.measurement import Measurement
from inspector.lamb.settings import Focus, Imaging
from inspector.lamb.verdict import Verdict, deciding, fault_reasons, judge

_CONFIRMING_SHARE = 0.5


@dataclass(frozen=True, eq=False)
class Inspection:
    measurement: Measurement
    structure: "Structure"
    looks: tuple[Look, ...]
    """One for each burst frequency; `Comparison`s when there are baselines."""
    look: Look
    """The one that decided."""
    verdict: Verdict
    layout: Layout | None
    field: Field | None
    located: Located | None = None
    """The image, wherever something changed. Only `position_mm` says whether its peak may be believed."""
    kind: Kind | None = None

    @property
    def position_mm(self) -> tuple[float, float] | None:
        if self.located is None or self.field is None or self.verdict.answer != "damaged":
            return None
        is_vague = self.located.uncertainty_mm > 0.75 * self.field.span_mm
        return None if is_vague else (self.located.position.real, self.located.position.imag)

    @cached_property
    def indices(self) -> dict[str, Floats]:
        return indices_of(self.look)

    @property
    def covered(self) -> Mask | None:
        """On `field.grid`: where a usable path passes close by."""
        return None if self.field is None else self.field.covered(self.look.health.usable)

    @property
    def faults(self) -> dict[int, str]:
        return dict(sorted(item for look in self.looks for item in look.health.faults.items()))

    @property
    def simulated(self) -> bool:
        return any(one.simulated for one in self._sources)

    @property
    def assumed(self) -> tuple[str, ...]:
        sentences = [sentence for one in self._sources for sentence in one.assumed]
        return tuple(dict.fromkeys([*sentences, *(self.layout.assumed if self.layout else ())]))

    @property
    def _sources(self) -> tuple[Measurement, ...]:
        baselines = self.structure.baselines
        return self.measurement, *(baselines.measurements if baselines else ())

    def summary(self) -> dict[str, Any]:
        position, located, structure, window = self.position_mm, self.located, self.structure, self.look.window
        return {
            "source": self.measurement.name,
            "verdict": self.verdict.answer,
            "kind": None,
            "location_mm": position and [round(value, 1) for value in position],
            "uncertainty_mm": float(np.ceil(located.uncertainty_mm)) if position and located else None,
            "faulty_sensors": list(self.faults),
            "faults": {str(sensor): fault for sensor, fault in self.faults.items()},
            "reasons": list(self.verdict.reasons),
            "smallest_change_percent": self.verdict.smallest_change_percent,
            "celsius": self.measurement.celsius,
            "frequency_khz": self.look.khz,
            "usable_paths": int(self.look.health.usable.sum()),
            "paths": len(self.look.pairs),
            "method": located and located.method,
            "settings": asdict(structure.focus) | {"laminate": structure.laminate and structure.laminate.name},
            "gate_us": [1e6 * (edge + window.burst_s / 2) for edge in window.gate_s],
            "baselines": distinct_names(self._sources[1:]),
            "outlier_baselines": list(self.look.reference.left_out) if isinstance(self.look, Comparison) else [],
            "assumed": list(self.assumed),
            "simulated": self.simulated,
            "app_version": __version__,
        }


class Structure:
    """What is known of one structure. Keep it, and what it has learned from its baselines serves every measurement."""

    def __init__(
        self,
        baselines: Baselines | None = None,
        layout: Layout | None = None,
        laminate: Laminate | None = None,
        focus: Focus | None = None,
    ) -> None:
        """`focus` is for use with no baselines; prepared ones bring their own."""
        self.baselines, self.laminate = baselines, laminate
        self.focus = baselines.focus if baselines else focus or Focus()
        self.layout = (
            layout or next((one.layout for one in baselines.measurements if one.layout), None) if baselines else layout
        )
        self._locators: dict[tuple[Reference, bytes], Locator] = {}

    def locator(self, reference: Reference, layout: Layout) -> Locator:
        key = reference, layout.places_of(reference.pairs).tobytes()
        if key not in self._locators:
            self._locators[key] = Locator(reference, Field.of(layout, reference.pairs), self.laminate)
        return self._locators[key]

    def inspect(self, measurement: Measurement, imaging: Imaging = "echo", progress: Progress = silent) -> Inspection:
        layout = self.layout or measurement.layout
        if self.baselines is None:
            looks = look_at(measurement, self.focus)
            health, field = looks[0].health, layout and Field.of(layout, looks[0].pairs)
            reasons = "There is no baseline to compare with.", *fault_reasons(health.faults, health.lost)
            return Inspection(
                measurement, self, tuple(looks), looks[0], Verdict("inconclusive", reasons), layout, field
            )

        comparisons = compare(measurement, self.baselines)
        locators = [layout and self.locator(one.reference, layout) for one in comparisons]
        verdicts = [judge(one, locator and locator.field) for one, locator in zip(comparisons, locators, strict=True)]
        chosen = deciding(verdicts)
        comparison, locator, verdict = comparisons[chosen], locators[chosen], verdicts[chosen]
        if len(verdicts) > 1:
            each = ", ".join(f"{one.khz:.4g} kHz {its.answer}" for one, its in zip(comparisons, verdicts, strict=True))
            verdict = _adding(verdict, f"By frequency: {each}. The other reasons are for {comparison.khz:.4g} kHz.")
        found = Inspection(
            measurement, self, tuple(comparisons), comparison, verdict, layout, locator and locator.field
        )
        if verdict.answer != "damaged" and not verdict.is_unsure_of_change:
            return found
        cannot = (
            locator.field.cannot_locate(comparison.health.usable) if locator else "the sensors' positions are not given"
        )
        if cannot or locator is None:
            return replace(
                found, verdict=_adding(verdict, f"There is no position: {cannot}." * (verdict.answer == "damaged"))
            )
        return _with_image(found, comparison, locator, imaging, progress)


def _with_image(
    found: Inspection, comparison: Comparison, locator: Locator, imaging: Imaging, progress: Progress
) -> Inspection:
    verdict, located = found.verdict, locator.locate(comparison, imaging, progress)
    if verdict.is_unsure_of_change:
        # Noise, heat and drift come from everywhere. Only a flaw sends its change from one spot.
        echo = located if imaging == "echo" else locator.locate(comparison, "echo", progress)
        if echo is None or (echo.explained or 0) < _CONFIRMING_SHARE:
            return replace(found, located=located)
        confirmed = f"The change is small, but {echo.explained:.0%} of it comes from one spot, as only a flaw's does."
        verdict = Verdict("damaged", (confirmed, *verdict.reasons[1:]))
    found = replace(found, verdict=verdict, located=located)
    if located is None:
        note = "There is no position: the baselines show no wave speed. Give the laminate."
    elif found.position_mm is None:
        note = f"There is no position: the image points to no one place. {located.note}".strip()
    elif located.explained is not None:
        note = f"One small scatterer at the position explains {located.explained:.0%} of the change."
        note += " There may be more damage than that, or a larger one." * (located.explained < 0.55)
    else:
        note = located.note
    return replace(found, verdict=_adding(verdict, note))


def _adding(verdict: Verdict, reason: str) -> Verdict:
    return replace(verdict, reasons=(*verdict.reasons, reason)) if reason else verdict
