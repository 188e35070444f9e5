"""Labelled measurements, read, checked against each other and turned into pictures."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inspector.core.arrays import Floats, Ints
from inspector.core.errors import InspectorError
from inspector.core.progress import Progress, portion, silent
from inspector.core.tables import Table
from inspector.lamb.baselines import prepare
from inspector.lamb.comparison import Comparison, Look, compare, look_at
from inspector.lamb.lab.conditions import Ranges, check_alike, ranges_around
from inspector.lamb.lab.labels import BASELINE, Label
from inspector.lamb.layout import Layout
from inspector.lamb.learning_settings import Variant
from inspector.lamb.measurement import Measurement
from inspector.lamb.options import ReadOptions
from inspector.lamb.pictures import Span, pictures_of, span_of
from inspector.lamb.readers import open_many
from inspector.lamb.settings import Focus

Labelled = tuple[Label, Measurement]
_NO_OPTIONS = ReadOptions()


@dataclass(frozen=True, eq=False)
class Collection:
    classes: tuple[str, ...]
    kinds: Ints
    """Each measurement's class."""
    specimens: np.ndarray
    """Each measurement's specimen, by name."""
    pictures: Floats
    """One for each usable path of each measurement."""
    owners: Ints
    """Each picture's measurement."""
    variant: Variant
    span: Span
    valid_range: Ranges
    simulated: bool
    assumed: tuple[str, ...]

    @property
    def description(self) -> str:
        count = len(set(self.specimens))
        return (
            f"{len(self.kinds)} {'simulated ' * self.simulated}measurements of {count} specimen{'s' * (count > 1)}"
            f", as {'baseline residuals' if self.variant == 'residual' else 'raw signals'}"
        )

    def balance(self) -> Table:
        signals = np.bincount(self.kinds[self.owners])
        rows = [
            (
                name,
                len(set(self.specimens[own := self.kinds == kind])),
                int(own.sum()),
                count,
                int(signals.max() - count),
            )
            for kind, (name, count) in enumerate(zip(self.classes, signals.tolist(), strict=True))
        ]
        return Table(["Class", "Specimens", "Measurements", "Signals", "Lacking"], rows)


def gather(
    labels: Sequence[Label],
    options: ReadOptions = _NO_OPTIONS,
    khz: float | None = None,
    layout: Layout | None = None,
    progress: Progress = silent,
) -> Collection:
    for label in labels:
        if not (label.kind.strip() and label.specimen.strip()):
            raise InspectorError(f"{label.source.name} needs both a class and a specimen.")
    labelled = []
    for done, label in enumerate(labels):
        step = portion(progress, 0.6 * done / len(labels), 0.6 * (done + 1) / len(labels))
        labelled += [(label, measurement) for measurement in open_many([label.source], options, step)]
    return collect(labelled, khz, layout, portion(progress, 0.6, 1))


def collect(
    labelled: Sequence[Labelled], khz: float | None = None, layout: Layout | None = None, progress: Progress = silent
) -> Collection:
    """At one burst frequency, by default the first measurement's lowest. With baselines, pictures are residuals."""
    examples = [(label, measurement) for label, measurement in labelled if not label.is_baseline]
    if not examples:
        raise InspectorError("There is nothing to learn from. Label measurements with classes other than baseline.")
    focus = Focus(examples[0][1].records[0].frequency_hz / 1e3 if khz is None else khz)
    check_alike([measurement for _, measurement in labelled], focus)
    _check_distinct(labelled)
    variant: Variant = "residual" if len(examples) < len(labelled) else "raw"
    looks = _looks(labelled, variant, focus, portion(progress, 0, 0.7))
    spans = [span_of(look, layout or one.layout) for look, (_, one) in zip(looks, examples, strict=True)]
    span = float(max(opens for opens, _ in spans)), float(min(closes for _, closes in spans))
    if span[1] - span[0] < 5 / looks[0].window.frequency_hz:
        raise InspectorError("The measurements share under five cycles of time after the burst. Record them alike.")
    pictures: list[Floats] = []
    for look, (_, measurement) in zip(looks, examples, strict=True):
        progress(0.7 + 0.3 * len(pictures) / len(looks), "Drawing the signals")
        if not look.health.usable.any():
            raise InspectorError(f"Every path of {measurement.name} is silent, clipped or missing. Leave it out.")
        if isinstance(look, Comparison) and not look.heat.is_covered:
            raise InspectorError(f"{measurement.name} cannot be learned from. {look.heat.text}")
        pictures.append(pictures_of(look, span, variant)[look.health.usable])
    classes, kinds = _numbered([label.kind for label, _ in examples])
    specimens, numbers = _numbered([label.specimen for label, _ in examples])
    assumed = [sentence for _, measurement in labelled for sentence in measurement.assumed]
    if lost := sum(int((~look.health.usable).sum()) for look in looks):
        assumed.append(f"{lost} signals are left out, because they are missing or their sensors are faulty.")
    if any(len(measurement.records) > 1 for _, measurement in examples):
        assumed.append(f"Only the bursts of {focus.khz:.4g} kHz are used.")
    if len({measurement.simulated for _, measurement in labelled}) > 1:
        assumed.append("Simulated and real measurements are mixed, so all results count as simulated.")
    return Collection(
        classes,
        kinds,
        np.array(specimens)[numbers],
        np.concatenate(pictures),
        np.repeat(np.arange(len(pictures)), list(map(len, pictures))),
        variant,
        span,
        ranges_around(looks),
        any(measurement.simulated for _, measurement in labelled),
        tuple(dict.fromkeys(assumed)),
    )


def _key(name: str) -> str:
    return " ".join(name.casefold().split())


def _numbered(names: list[str]) -> tuple[tuple[str, ...], Ints]:
    """The distinct names as first spelled, whatever their case and spacing, and each one's number."""
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(_key(name), name.strip())
    return tuple(spellings.values()), np.array([list(spellings).index(_key(name)) for name in names])


def _check_distinct(labelled: Sequence[Labelled]) -> None:
    """A copy would be tested on after its twin was learned. Specimens may share baselines, though."""
    seen: dict[bytes, Labelled] = {}
    for label, measurement in labelled:
        digest = hashlib.sha256(measurement.records[0].signals.tobytes()).digest()
        if digest in seen and not (label.is_baseline and seen[digest][0].is_baseline):
            raise InspectorError(
                f"{measurement.source} holds the same signals as {seen[digest][1].source}. List each measurement once."
            )
        seen[digest] = label, measurement


def _looks(labelled: Sequence[Labelled], variant: Variant, focus: Focus, progress: Progress) -> list[Look]:
    looks: list[Look] = []
    prepared = {}
    for done, (label, measurement) in enumerate(labelled):
        progress(done / len(labelled), f"Comparing {measurement.name}")
        if label.is_baseline:
            continue
        if variant == "raw":
            looks += look_at(measurement, focus)
            continue
        if (specimen := _key(label.specimen)) not in prepared:
            own = [one for other, one in labelled if other.is_baseline and _key(other.specimen) == specimen]
            if not own:
                raise InspectorError(
                    f"The specimen {label.specimen} has no baseline, while others have. Give every specimen "
                    f"measurements of the class {BASELINE}, or none. To learn healthy as a class, call it intact."
                )
            prepared[specimen] = prepare(own, focus)
        looks += compare(measurement, prepared[specimen])
    return looks
