"""`inspector lamb …`: the verdict, and the numbers behind it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from inspector.cli.lamb import SOURCE, Source, app
from inspector.cli.output import AsJson, progress_bar, show, table_text
from inspector.core.atomic import check_outputs
from inspector.core.errors import InspectorError
from inspector.core.progress import Progress, portion
from inspector.lamb.settings import SHIPPED_CLASSIFIER, Focus, Imaging

if TYPE_CHECKING:
    from inspector.core.tables import Table
    from inspector.lamb.inspection import Structure
    from inspector.lamb.measurement import Measurement

Pair = Annotated[tuple[int, int] | None, Parameter(help="ACTUATOR SENSOR: one path, numbered from 1.")]
TableOut = Annotated[Path | None, Parameter(help="Where to write the table: .csv or .xlsx.")]


@Parameter(name="*", group="The structure")
@dataclass(frozen=True)
class Known(Focus):
    baseline: list[Path] | None = None
    """A healthy measurement, or a folder of them. Repeatable."""
    baseline_celsius: list[float] | None = None
    """The baselines' temperatures, in place of their files': once for all, or once for each in name order."""
    sensors: Path | None = None
    """A CSV table of sensor positions."""
    laminate: str | None = None
    """A laminate's TOML file or shipped name. Without it, wave speeds come from the baselines."""

    def open(
        self,
        files: Sequence[Path],
        source: Source,
        outputs: list[tuple[Path | None, tuple[str, ...]]],
        progress: Progress,
    ) -> tuple[list["Measurement"], "Structure"]:
        from inspector.lamb.baselines import prepare
        from inspector.lamb.inspection import Structure
        from inspector.lamb.laminate import read_laminate
        from inspector.lamb.sensor_table import read_layout

        check_outputs(outputs, [*files, *(self.baseline or ()), *filter(None, [self.sensors])])
        layout, laminate = (
            read_layout(self.sensors) if self.sensors else None,
            read_laminate(self.laminate) if self.laminate else None,
        )
        measurements, focus = (
            source.open_many(files, portion(progress, 0, 0.4)),
            Focus(self.khz, self.gate_us, self.band_khz),
        )
        healthy = replace(source, celsius=None).open_many(self.baseline or (), portion(progress, 0.4, 0.8))
        check_outputs(outputs, [one.source for one in (*measurements, *healthy)])
        if typed := self.baseline_celsius:
            if len(typed) not in (1, len(healthy)):
                raise InspectorError(f"There are {len(healthy)} baselines, and {len(typed)} temperatures for them.")
            checked = [replace(source, celsius=value).celsius for value in typed * (len(healthy) // len(typed))]
            healthy = [replace(one, celsius=celsius) for one, celsius in zip(healthy, checked, strict=True)]
        baselines = prepare(healthy, focus, portion(progress, 0.8, 1)) if healthy else None
        return measurements, Structure(baselines, layout, laminate, focus)


_KNOWN = Known()


@app.command
def verdict(
    files: list[Path],
    /,
    *,
    imaging: Imaging = "echo",
    model: str = SHIPPED_CLASSIFIER,
    image: Path | None = None,
    table: TableOut = None,
    known: Known = _KNOWN,
    source: Source = SOURCE,
    as_json: AsJson = False,
) -> None:
    """Say whether each measurement is intact, damaged or inconclusive; and where, of what kind, and why.

    Parameters
    ----------
    imaging
        `echo`, the default, learns the plate's echoes and falls back to `onset`. `das` is delay-and-sum.
    model
        The classifier for the kind of defect, by name or folder, or `none`.
    image
        Where to write one measurement's damage image: .png, .csv or .xlsx.
    """
    from inspector.core.tables import TABLE_SUFFIXES, write_table
    from inspector.lamb.classify import with_kind
    from inspector.workflows import lamb_exports

    with progress_bar() as progress:
        outputs = [(image, lamb_exports.IMAGE_SUFFIXES), (table, TABLE_SUFFIXES)]
        measurements, structure = known.open(files, source, outputs, portion(progress, 0, 0.2))
        if image and len(measurements) > 1:
            raise InspectorError(f"--image takes one measurement, and there are {len(measurements)}.")
        results = []
        for done, measurement in enumerate(measurements):
            step = portion(progress, *(0.2 + 0.8 * at / len(measurements) for at in (done, done + 1)))
            found = structure.inspect(measurement, imaging, step)
            found = found if model == "none" else with_kind(found, model, step)
            results.append(found.summary())
            if image:
                lamb_exports.export_image(found, image)
    if table:
        write_table(lamb_exports.verdict_table(results), table)
    assumed = dict.fromkeys(sentence for result in results for sentence in result["assumed"])
    show(results, as_json, "\n".join([*map(_verdict_text, results), *assumed]))


def _verdict_text(result: dict[str, Any]) -> str:
    from inspector.workflows.lamb_exports import headline

    kind = [f"Kind: {result['kind'] or 'undetermined'}. {result['kind_reason']}"] if result["kind_reason"] else []
    return "\n  ".join([f"{result['source']}: {headline(result)}", *result["reasons"], *kind])


@app.command
def paths(
    file: Path,
    /,
    *,
    path: Pair = None,
    out: TableOut = None,
    known: Known = _KNOWN,
    source: Source = SOURCE,
    as_json: AsJson = False,
) -> None:
    """List every path's damage indices, or with --path its signal, compensated baseline and residual."""
    from inspector.core.tables import TABLE_SUFFIXES
    from inspector.workflows import lamb_exports

    with progress_bar() as progress:
        measurements, structure = known.open([file], source, [(out, TABLE_SUFFIXES)], progress)
    if len(measurements) > 1:
        raise InspectorError(f"{file.name} holds {len(measurements)} measurements. Name one, or use `lamb history`.")
    found = structure.judge(measurements[0])
    _give(lamb_exports.waveform_table(found, path) if path else lamb_exports.index_table(found), out, as_json)


@app.command
def history(
    files: list[Path],
    /,
    *,
    path: Pair = None,
    out: TableOut = None,
    known: Known = _KNOWN,
    source: Source = SOURCE,
    as_json: AsJson = False,
) -> None:
    """Follow each index over a series: on the worst path, or on --path. With no baseline, the first is the baseline."""
    from inspector.core.tables import TABLE_SUFFIXES
    from inspector.lamb.history import history
    from inspector.lamb.measurement import row_of_path

    with progress_bar() as progress:
        measurements, structure = known.open(files, source, [(out, TABLE_SUFFIXES)], portion(progress, 0, 0.7))
        followed = history(measurements, structure.baselines, structure.focus, portion(progress, 0.7, 1))
    _give(followed.table(row_of_path(followed.pairs, path) if path else None), out, as_json)


def _give(table: "Table", out: Path | None, as_json: bool) -> None:
    from inspector.core.tables import write_table

    if out:
        write_table(table, out)
    about = [f"{name}: {text}" for name, text in table.about.items()]
    show(
        {**table.about, "rows": table.records()},
        as_json,
        "\n".join([f"Wrote {out}" if out else table_text(table), *about]),
    )


@app.command
def rebuild(*, out: Path, as_json: AsJson = False) -> None:
    """Simulate the shipped classifier's plates and train it again, into a new folder. It takes about an hour."""
    from inspector.lamb.classifier.training import build_classifier

    if out.exists():
        raise InspectorError(f"{out} exists already. Choose another name, or remove it first.")
    with progress_bar() as progress:
        card = build_classifier(out, progress=progress)
    show({"written": out, "model_id": card.id, "scores": card.scores}, as_json)
