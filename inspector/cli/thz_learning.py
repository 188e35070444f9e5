"""`inspector thz …`: microscope truth, datasets, training and the study."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from inspector.cli.output import AsJson, progress_bar, show, show_models, table_text
from inspector.cli.thz import SOURCE, SPECTRA, Source, Spectra, app
from inspector.core.atomic import check_outputs
from inspector.core.progress import Progress, portion
from inspector.learning.recipe import Recipe
from inspector.thz.settings import SHIPPED_MODEL, InputSet, Placement

if TYPE_CHECKING:
    from inspector.thz.dataset import Dataset
    from inspector.thz.training import Evaluation
    from inspector.workflows.thz_specimens import LabSpecimen

Unit = Literal["mm", "um", "nm", "m", "in"]
Plot = Annotated[Path | None, Parameter(help="Where to write the plots, as .png.")]
DepthUnit = Annotated[Literal["mm", "um"] | None, Parameter(help="Unit of a table's depths, if it does not say.")]
Step = Annotated[int, Parameter(help="Use every n-th pixel along x and y.")]
Training = Annotated[Recipe, Parameter(name="*", group="Training")]


@Parameter(name="*", group="Reading the truth")
@dataclass(frozen=True)
class Truth:
    xy_unit: Unit | None = None
    """Unit of x and y, if the file does not say."""
    z_unit: Unit | None = None
    """Unit of z, if the file does not say."""

    def pair(
        self, scan: Path, cloud: Path, source: Source, spectra: Spectra, placement: Placement | None, progress: Progress
    ) -> "LabSpecimen":
        from inspector.thz.analysis import analyse
        from inspector.thz.readers.clouds import read_cloud
        from inspector.workflows.thz_specimens import pair

        points = read_cloud(cloud, self.xy_unit, self.z_unit)
        analysis = analyse(source.open(scan, progress), spectra.settings(), (), portion(progress, 0, 0.5))
        return pair(analysis, points, placement, portion(progress, 0.5, 1))


_TRUTH, _RECIPE = Truth(), Recipe()


def _tables(paths: list[Path], depth_unit: str | None) -> list["Dataset"]:
    from inspector.thz.readers.tables import read_dataset

    return [read_dataset(path, depth_unit) for path in paths]


@app.command
def register(
    scan: Path,
    cloud: Path,
    /,
    *,
    out: Annotated[Path | None, Parameter(help="Where to write its features and true depths, as .csv.")] = None,
    plot: Plot = None,
    at: Annotated[
        tuple[float, float, float] | None,
        Parameter(help="Place it by hand: its centre's X Y in mm, and its rotation in degrees."),
    ] = None,
    mirror: Annotated[bool, Parameter(help="With --at: mirror it first.")] = False,
    truth: Truth = _TRUTH,
    spectra: Spectra = SPECTRA,
    source: Source = SOURCE,
    as_json: AsJson = False,
) -> None:
    """Lay a microscope's point cloud or height map on a scan."""
    from inspector.report.learning_figures import write_registration_png
    from inspector.thz.dataset import write_dataset

    check_outputs([(out, (".csv",)), (plot, (".png",))], [scan, cloud])
    with progress_bar() as progress:
        specimen = truth.pair(scan, cloud, source, spectra, Placement(*at, mirror) if at else None, progress)
        if out:
            write_dataset(specimen.rows(progress), out)
    if plot:
        title = f"{cloud.name} on {scan.name}{' (simulated)' * specimen.analysis.scan.simulated}"
        write_registration_png(plot, title, specimen.depth, specimen.registration)
    show(specimen.summary(), as_json)


@app.command
def dataset(
    tables: list[Path] | None = None,
    /,
    *,
    out: Annotated[Path | None, Parameter(help="Where to write it, as .csv.")] = None,
    specimen: Annotated[list[tuple[Path, Path]] | None, Parameter(help="A SCAN and its CLOUD. Repeatable.")] = None,
    simulate: Annotated[int, Parameter(help="Add so many simulated specimens.")] = 0,
    points: Annotated[int, Parameter(help="Points from each simulated specimen.")] = 200,
    one_lab: Annotated[bool, Parameter(help="Simulate them all on one instrument.")] = False,
    seed: int = 0,
    step: Step = 1,
    depth_unit: DepthUnit = None,
    truth: Truth = _TRUTH,
    spectra: Spectra = SPECTRA,
    source: Source = SOURCE,
    as_json: AsJson = False,
) -> None:
    """Build a dataset of features and depths from specimens and ready tables, and compare sampling steps."""
    from inspector.thz.dataset import join, sampling_table, write_dataset
    from inspector.thz.population import simulated_dataset

    check_outputs([(out, (".csv",))], [*(tables or []), *(path for paths in specimen or [] for path in paths)])
    parts, registered = _tables(tables or [], depth_unit), {}
    with progress_bar() as progress:
        for scan, cloud in specimen or []:
            paired = truth.pair(scan, cloud, source, spectra, None, progress)
            parts.append(paired.rows(progress))
            registered[scan.name] = paired.summary()
        if simulate > 0:
            parts.append(simulated_dataset(simulate, points, seed, progress, one_lab))
    whole = join(parts)
    sampled, steps = whole.every(step), sampling_table(whole)
    if out:
        write_dataset(sampled, out)
    result: dict[str, Any] = {
        "points": len(sampled),
        "specimens": len(sampled.names),
        "simulated": whole.simulated,
        "written": out,
    }
    result |= {"assumed": whole.assumed, "registered": registered}
    show(result | {"sampling": steps.records() if as_json else f"\n{table_text(steps)}"}, as_json)


def _evaluation_result(evaluation: "Evaluation", data: "Dataset") -> dict[str, Any]:
    return {
        "scored_by": evaluation.scored_by,
        "simulated": data.simulated,
        "unit": "mm",
        **{name: asdict(scores) for name, scores in evaluation.scores.items()},
        "inside_interval": evaluation.covered,
        "outside_valid_range": evaluation.abstained,
        "assumed": data.assumed,
    }


@app.command
def train(
    tables: list[Path],
    /,
    *,
    name: Annotated[str | None, Parameter(help="Keep the model under this name in your data folder.")] = None,
    out: Annotated[Path | None, Parameter(help="Or write it to this new folder.")] = None,
    inputs: Annotated[InputSet | None, Parameter(help="By default invariant, if the data has those features.")] = None,
    step: Step = 1,
    plot: Plot = None,
    depth_unit: DepthUnit = None,
    recipe: Training = _RECIPE,
    as_json: AsJson = False,
) -> None:
    """Train FEN-CNN-BiLSTM on datasets. Run again after an interruption, it resumes."""
    from inspector.learning.bundle import save_bundle
    from inspector.learning.cards import new_model_folder
    from inspector.report.learning_figures import write_evaluation_png
    from inspector.thz.dataset import join
    from inspector.thz.training import train_depth_model

    folder = new_model_folder(name, out)
    check_outputs([(plot, (".png",))], tables)
    data = join(_tables(tables, depth_unit)).every(step)
    with progress_bar() as progress:
        training = train_depth_model(data, inputs, recipe, progress)
    card = save_bundle(folder, training.model.card, training.model.network)
    if plot:
        write_evaluation_png(
            plot, f"{card.name}: {card.trained_on}; {card.scored_by}", training.evaluation, training.history
        )
    result = {"model": card.id, "written": folder, "inputs": training.model.input_set, "epochs": len(training.history)}
    show(result | _evaluation_result(training.evaluation, data), as_json)


@app.command
def validate(
    tables: list[Path],
    /,
    *,
    model: str = SHIPPED_MODEL,
    plot: Plot = None,
    depth_unit: DepthUnit = None,
    as_json: AsJson = False,
) -> None:
    """Score a model, given by name or folder, on an external dataset."""
    from inspector.report.learning_figures import write_evaluation_png
    from inspector.thz import training
    from inspector.thz.dataset import join
    from inspector.thz.model import load_model

    check_outputs([(plot, (".png",))], tables)
    data, loaded = join(_tables(tables, depth_unit)), load_model(model)
    with progress_bar() as progress:
        evaluation = training.validate(loaded, data, progress)
    if plot:
        write_evaluation_png(
            plot, f"{loaded.card.name} on {evaluation.scored_by}{' (simulated)' * data.simulated}", evaluation
        )
    show({"model": loaded.card.id, **_evaluation_result(evaluation, data)}, as_json)


@app.command
def models(*, as_json: AsJson = False) -> None:
    """List the depth models. With --json, their whole cards."""
    from inspector.thz.settings import DEPTH_TASK

    show_models(DEPTH_TASK, as_json)


@app.command
def study(
    tables: list[Path] | None = None,
    /,
    *,
    out: Annotated[Path | None, Parameter(help="Where to write the table: .csv or .xlsx.")] = None,
    plot: Plot = None,
    model: Annotated[list[str] | None, Parameter(help="Only this model. Repeatable.")] = None,
    step: Step = 1,
    depth_unit: DepthUnit = None,
    recipe: Training = _RECIPE,
    as_json: AsJson = False,
) -> None:
    """Compare the paper's thirteen models with time of flight, on datasets or on 8,526 simulated points."""
    from inspector.core.tables import TABLE_SUFFIXES, Table, write_table
    from inspector.report.learning_figures import write_study_png
    from inspector.thz import study as comparison
    from inspector.thz.dataset import join
    from inspector.thz.population import simulated_dataset

    check_outputs([(out, TABLE_SUFFIXES), (plot, (".png",))], tables or [])
    with progress_bar() as progress:
        data = (
            join(_tables(tables, depth_unit)).every(step)
            if tables
            else simulated_dataset(21, 406, 1, progress, one_lab=True)
        )
        rows = comparison.study(data, recipe, model or comparison.MODELS, progress)
    about = {"data": data.description, "recipe": str(asdict(recipe)), "unit": "mm", "assumed": " ".join(data.assumed)}
    if len({row["split"] for row in rows}) == 1:
        about["caution"] = "A split by specimen needs three or more. A random split flatters every model."
    table = Table(list(rows[0]), [list(row.values()) for row in rows], about)
    if out:
        write_table(table, out)
    if plot:
        write_study_png(plot, data.description, rows)
    shown = ["model", "split", "mse", "rmse", "mae", "mape_percent", "r_squared", "rsd_percent", "parameters", "flops"]
    brief = table_text(Table(shown, [[row[key] for key in shown] for row in rows]))
    show(about | {"rows": rows if as_json else f"\n{brief}"}, as_json)
