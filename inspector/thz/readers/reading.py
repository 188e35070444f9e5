"""What every reader shares: refusing, asking, settling units, and making the scan."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np

from inspector.core.arrays import Floats, Ints
from inspector.core.labels import MM_PER_UNIT, bracketed, unit_in, words
from inspector.core.reading import Attempt
from inspector.thz.options import LengthUnit, ReadOptions, TimeUnit
from inspector.thz.readers.labels import PS_PER_STAGE_UNIT, PS_PER_UNIT, names_stage, without_unit
from inspector.thz.scan import Grid, Mode, Scan, Trace
from inspector.thz.traces import ArrayTraces, Traces

MOST_PIXELS = 4_000_000
FEWEST_SAMPLES, MOST_SAMPLES = 16, 131_072
_MODE_NAMES = ("mode", "measurementmode", "scanmode", "geometry", "scantype", "measurementtype", "modulename")
_INCIDENCE_NAMES = ("incidence", "incidenceangle", "incidentangle", "angleofincidence", "aoi")
_USUAL_STEP_PS, _POSSIBLE_STEP_PS = (0.002, 0.5), (0.0005, 1.0)
_USUAL_PITCH_MM, _POSSIBLE_PITCH_MM = (0.02, 10.0), (0.001, 100.0)


def _quoted(label: str) -> str:
    return f" “{label.strip()}”" if label.strip() else ""


def _within(value: float, limits: tuple[float, float]) -> bool:
    return limits[0] * 0.999 <= value <= limits[1] * 1.001


@dataclass
class Reading(Attempt[ReadOptions]):
    measurement: str = ""
    measurements: tuple[str, ...] = ()

    def check_size(self, pixels: int, samples: int) -> None:
        if pixels == 0 or samples < FEWEST_SAMPLES:
            self.refuse(f"it holds {pixels} traces of {samples} samples; a trace needs at least {FEWEST_SAMPLES}.")
        if pixels > MOST_PIXELS or samples > MOST_SAMPLES:
            self.refuse(
                f"{pixels:,} pixels of {samples:,} samples is past the limit of "
                f"{MOST_PIXELS:,} pixels and {MOST_SAMPLES:,} samples."
            )

    def choose(self, names: Sequence[str], must_ask: bool = False, preview: str = "") -> int:
        """Which of several measurements to read: the one asked for, else the first, unless that would be a guess."""
        wanted = self.options.measurement
        if wanted is not None and wanted not in names:
            self.refuse(f"it has no measurement “{wanted}”, only {', '.join(names[:20])}.")
        index = 0 if wanted is None else names.index(wanted)
        if len(names) > 1:
            if wanted is None and must_ask:
                self.ask("measurement", "Which of these holds the THz signal?", names, preview)
            if wanted is None:
                self.assume(f"The first of {len(names)} measurements, {names[0]}, is read.")
            self.measurement, self.measurements = names[index], tuple(names)
        return index

    def time_axis(self, values: Floats, label: str = "") -> Floats:
        """An even axis in ps. `label` is a name or unit from the file."""
        values = np.asarray(values, float).ravel()
        self.check_size(1, len(values))
        if not np.isfinite(values).all():
            self.refuse("its time axis holds values that are not numbers.")
        step = (values[-1] - values[0]) / (len(values) - 1)
        if not step > 0:
            self.refuse("its time axis does not rise.")
        even = values[0] + step * np.arange(len(values))
        if np.abs(values - even).max() > 0.45 * step:
            worst = int(np.abs(np.diff(values) - step).argmax())
            self.refuse(
                f"its time axis is uneven: it goes from {values[worst]:g} to {values[worst + 1]:g} "
                f"where the mean step is {step:g}. Samples may be missing or repeated."
            )
        return even * self.ps_per_unit(step, label)

    def check_same_time(self, time_ps: Floats, other_ps: Floats, name: str, other_name: str) -> None:
        """Traces whose windows differ would read as differences in depth."""
        if len(other_ps) != len(time_ps) or np.abs(other_ps - time_ps).max() > (time_ps[1] - time_ps[0]) / 10:
            spans = [f"{len(axis)} samples from {axis[0]:g} to {axis[-1]:g} ps" for axis in (time_ps, other_ps)]
            self.refuse(f"it is inconsistent: {name} has {spans[0]}, but {other_name} has {spans[1]}.")

    def show_middle_trace(self, array: Any, time_axis: int) -> None:
        middle = tuple(slice(None) if axis == time_axis else size // 2 for axis, size in enumerate(array.shape))
        self.picture = np.asarray(array[middle], float)

    def ps_per_unit(self, step: float, label: str) -> float:
        scales, stated = PS_PER_UNIT | PS_PER_STAGE_UNIT, unit_in(label, PS_PER_UNIT)
        unit = stated or self.options.time_unit
        if stated is None and step == 1 and (self.options.time_step_ps or unit is None):
            if self.options.time_step_ps is None:
                self.ask("time_step_ps", "Its time axis only counts samples. How many ps lie between them?")
            self.assume(f"The time step is taken as given, {self.options.time_step_ps:g} ps.")
            return self.options.time_step_ps
        if unit is None and _within(step, _USUAL_STEP_PS) and not names_stage(label) and not bracketed(label):
            self.assume("The time axis has no unit; ps is assumed.")
            unit = "ps"
        if unit is None:
            offered = [name for name in get_args(TimeUnit) if names_stage(label) or name in PS_PER_UNIT]
            fitting = [name for name in offered if _within(step * scales[name], _POSSIBLE_STEP_PS)]
            if not fitting:
                self.refuse(f"its time step, {step:g}, suits a THz trace in no unit.")
            preview = "\n".join(f"in {name}: {step * scales[name]:.4g} ps between samples" for name in fitting)
            text = f"The time axis{_quoted(label)} steps by {step:.4g}. In which unit?"
            self.ask("time_unit", text, fitting, preview)
        if not _within(step * scales[unit], _POSSIBLE_STEP_PS):
            self.refuse(f"its samples are {step:.4g} {unit} apart, so it is no THz trace; those step by about 0.05 ps.")
        if self.options.time_unit not in (None, unit):
            self.assume(f"The file states {unit}, so the given time unit is not used.")
        return scales[unit]

    def with_unit(self, name: str, *kinds: str) -> str:
        """A name followed by its unit, if the metadata has one for it or for one of these kinds of quantity."""
        unit = self.said(*(f"{kind}{end}" for kind in (without_unit(name), *kinds) for end in ("unit", "units")))
        has_own = unit_in(name, PS_PER_UNIT | MM_PER_UNIT) and len(words(name)) > 1
        return f"{name} [{unit}]" if unit and not has_own else name

    def with_length_unit(self, name: str) -> str:
        general = [""] if unit_in(self.said("unit", "units"), MM_PER_UNIT) else []
        return self.with_unit(name, "position", "pos", "length", "spatial", "xy", *general)

    def mm_per_unit(self, pitch: float, label: str) -> float:
        unit = unit_in(label, MM_PER_UNIT) or self.options.length_unit
        if unit is None and _within(pitch, _USUAL_PITCH_MM) and not bracketed(label):
            self.assume("The positions have no unit; mm is assumed.")
            unit = "mm"
        if unit is None:
            fitting = [name for name in get_args(LengthUnit) if _within(pitch * MM_PER_UNIT[name], _POSSIBLE_PITCH_MM)]
            if not fitting:
                self.refuse(f"its pixel pitch, {pitch:g}, suits a THz scan in no unit.")
            preview = "\n".join(f"in {name}: {pitch * MM_PER_UNIT[name]:.4g} mm between pixels" for name in fitting)
            self.ask(
                "length_unit",
                f"The positions{_quoted(label)} step by {pitch:.4g}. In which unit?",
                fitting,
                preview,
            )
        if not _within(pitch * MM_PER_UNIT[unit], _POSSIBLE_PITCH_MM):
            self.refuse(f"its pixels are {pitch:.4g} {unit} apart, which suits no THz scan.")
        if self.options.length_unit not in (None, unit):
            self.assume(f"The file states {unit}, so the given length unit is not used.")
        return MM_PER_UNIT[unit]

    def said(self, *names: str) -> str:
        """A text from the metadata, by any of its names less case, marks and unit; empty if there is none."""
        return next((text for _, text in self._entries(names)), "")

    def _entries(self, names: Sequence[str]) -> Iterator[tuple[str, str]]:
        entries = [(key.rsplit("/", 1)[-1], text) for key, text in self.metadata.items()]
        return ((label, text) for name in names for label, text in entries if without_unit(label) == name)

    def stated(self, *names: str) -> tuple[float, str] | None:
        """As `said`, but a number, with its label."""
        for label, text in self._entries(names):
            with suppress(ValueError):
                if np.isfinite(value := float(text)):
                    return value, label
        return None

    def _stated_incidence_deg(self) -> float | None:
        for label, text in self._entries(_INCIDENCE_NAMES):
            number = re.match(r"\s*\d+(\.\d*)?", text.replace(",", "."))
            in_radians = "rad" in f"{label} {text} {self.said('angleunit', 'angleunits')}".lower()
            angle = None if number is None else float(np.degrees(float(number[0])) if in_radians else number[0])
            if angle is None or angle > 75:
                self.ask(
                    "incidence_deg",
                    "What is the angle of incidence, in degrees from the normal?",
                    (),
                    f"{label}: {text}",
                )
            return angle
        return None

    def single(self, time_ps: Floats, signal: Floats, reference: Trace | None, signal_unit: str | None = None) -> Scan:
        if not np.isfinite(signal).any():
            self.refuse("its signal holds no numbers.")
        origin = Grid(np.zeros(1), np.zeros(1))
        return self.scan(time_ps, ArrayTraces(signal[None]), origin, np.zeros((1, 1), int), reference, signal_unit)

    def scan(
        self,
        time_ps: Floats,
        traces: Traces,
        grid: Grid,
        trace_index: Ints,
        reference: Trace | None = None,
        signal_unit: str | None = None,
    ) -> Scan:
        is_image = trace_index.size > 1
        if earlier := self.said("assumed"):
            self.assume(earlier)
        mode = self.options.mode or _mode_in(" ".join(map(self.said, _MODE_NAMES)))
        if mode is None and is_image:
            self.assume("The file does not say how it was taken; reflection is assumed.")
        incidence = self._stated_incidence_deg() if self.options.incidence_deg is None else self.options.incidence_deg
        if incidence is None and is_image and mode != "transmission":
            self.assume("Normal incidence is assumed.")
        return Scan(
            name=self.path.name,
            time_ps=time_ps,
            grid=grid,
            traces=traces,
            trace_index=trace_index,
            source=self.path,
            format=self.format,
            mode=mode or "reflection",
            incidence_deg=incidence or 0.0,
            signal_unit=signal_unit or self.said("signalunit") or "a.u.",
            reference=reference if reference is not None and np.isfinite(reference.signal).all() else None,
            simulated=self.said("description").lower().startswith("simulated"),
            assumed=tuple(self.assumed),
            measurement=self.measurement,
            measurements=self.measurements,
            metadata=self.metadata,
        )


def _mode_in(text: str) -> Mode | None:
    return "transmission" if "transmi" in text.lower() else "reflection" if "reflect" in text.lower() else None
