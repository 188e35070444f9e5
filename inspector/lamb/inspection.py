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
from inspector.lamb.locating.scatter import Scatterer
from inspector.lamb.measurement import Measurement
from inspector.lamb.settings import Focus, Imaging
from inspector.lamb.verdict import Verdict, deciding, fault_reasons, judge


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
        kind = self.kind
        return {
            "source": self.measurement.name,
            "source_sha256": self.measurement.sha256,
            "verdict": self.verdict.answer,
            "kind": kind and kind.name,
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
            "kind_reason": kind and kind.reason,
            "kind_probabilities": kind and kind.by_class,
            "model_id": kind and kind.card.id,
            "model_trained_on": kind and kind.card.trained_on,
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
        stored = (one.layout for one in (baselines.measurements if baselines else ()) if one.layout)
        self.layout = layout or next(stored, None)
        self._locators: dict[tuple[Reference, bytes], Locator] = {}

    def locator(self, reference: Reference, layout: Layout) -> Locator:
        key = reference, layout.places_of(reference.pairs).tobytes()
        if key not in self._locators:
            locator = Locator(reference, Field.of(layout, reference.pairs), self.laminate)
            locator.check_against_arrivals(layout.name)
            self._locators[key] = locator
        return self._locators[key]

    def judge(self, measurement: Measurement) -> Inspection:
        """With no image, which is quick. A small change stays inconclusive, where `inspect` may trace it to a flaw."""
        layout = self.layout or measurement.layout
        if self.baselines is None:
            looks = look_at(measurement, self.focus)
            health, field = looks[0].health, Field.of(layout, looks[0].pairs) if layout else None
            verdict = Verdict("inconclusive", ("There is no baseline to compare with.", *fault_reasons(health)))
            return Inspection(measurement, self, tuple(looks), looks[0], verdict, layout, field)

        comparisons = compare(measurement, self.baselines)
        fields = [self.locator(one.reference, layout).field if layout else None for one in comparisons]
        verdicts = list(map(judge, comparisons, fields))
        chosen = deciding(verdicts)
        comparison, verdict = comparisons[chosen], verdicts[chosen]
        if len(verdicts) > 1:
            each = ", ".join(f"{one.khz:.4g} kHz {its.answer}" for one, its in zip(comparisons, verdicts, strict=True))
            verdict = _adding(verdict, f"By frequency: {each}. The other reasons are for {comparison.khz:.4g} kHz.")
        return Inspection(measurement, self, tuple(comparisons), comparison, verdict, layout, fields[chosen])

    def inspect(self, measurement: Measurement, imaging: Imaging = "echo", progress: Progress = silent) -> Inspection:
        found = self.judge(measurement)
        look, verdict = found.look, found.verdict
        if not isinstance(look, Comparison) or not (verdict.answer == "damaged" or verdict.is_unsure_of_change):
            return found
        cannot = found.field.cannot_locate(look.health.usable) if found.field else "the sensors' places are not given"
        if found.layout is not None and cannot is None:
            return _with_image(found, look, self.locator(look.reference, found.layout), imaging, progress)
        return replace(
            found, verdict=_adding(verdict, f"There is no position: {cannot}." * (verdict.answer == "damaged"))
        )


def _with_image(
    found: Inspection, comparison: Comparison, locator: Locator, imaging: Imaging, progress: Progress
) -> Inspection:
    verdict, located = found.verdict, locator.locate(comparison, imaging, progress)
    if verdict.is_unsure_of_change:
        # Noise, heat and drift come from everywhere. Only a flaw sends its change from one spot.
        echo = located if imaging == "echo" else locator.locate(comparison, "echo", progress)
        if not isinstance(echo, Scatterer) or not echo.is_convincing:
            return replace(found, located=located)
        confirmed = f"The change is small, but {echo.explained:.0%} of it comes from one spot, as only a flaw's does."
        verdict = Verdict("damaged", (confirmed, *verdict.reasons[1:]))
    found = replace(found, verdict=verdict, located=located)
    if located is None:
        note = "There is no position: the baselines show no wave speed. Give the laminate."
    elif found.position_mm is None:
        note = f"There is no position: the image points to no one place. {located.note}".strip()
    elif isinstance(located, Scatterer):
        note = f"One small scatterer at the position explains {located.explained:.0%} of the change."
        if (other := located.second_spot) is not None:
            note += f" Much of the rest comes from a second spot, near ({other.real:.0f}, {other.imag:.0f}) mm."
    else:
        note = located.note
    return replace(found, verdict=_adding(verdict, note))


def _adding(verdict: Verdict, reason: str) -> Verdict:
    return replace(verdict, reasons=(*verdict.reasons, reason)) if reason else verdict
