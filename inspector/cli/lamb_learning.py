"""`inspector lamb …`: a lab's own model, and the study."""

from dataclasses import asdict, dataclass, replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter, validators

from inspector.cli.lamb import SOURCE, Source, app
from inspector.cli.output import AsJson, progress_bar, show, show_models, table_text
from inspector.core.atomic import check_outputs, check_target
from inspector.core.progress import Progress, portion
from inspector.lamb.learning_settings import KIND_TASK, STUDY_SETTINGS, Choices, ClassifierName, Effort, GeneratorName

if TYPE_CHECKING:
    from inspector.lamb.lab.collection import Collection

Count = Annotated[int, Parameter(validator=validators.Number(gte=1))]
Seed = Annotated[int, Parameter(validator=validators.Number(gte=0, lt=2**31))]
Training = Annotated[Effort, Parameter(name="*", group="Training")]


@Parameter(name="*", group="The signals")
@dataclass(frozen=True)
class Signals:
    khz: float | None = None
    """The burst frequency to learn from. By default, the lowest."""
    sensors: Path | None = None
    """A CSV table of sensor positions. A picture then ends with the slowest direct wave, not with the record."""

    def gather(self, labels: Path, source: Source, outputs: list[Path | None], progress: Progress) -> "Collection":
        from inspector.lamb.lab.collection import gather
        from inspector.lamb.lab.labels import read_labels
        from inspector.lamb.sensor_table import read_layout

        listed = read_labels(labels)
        inputs = [labels, self.sensors, *(label.source for label in listed)]
        for target, read in product(filter(None, outputs), inputs):
            check_target(target, read)
        return gather(listed, source, self.khz, read_layout(self.sensors) if self.sensors else None, progress)


_SIGNALS, _EFFORT = Signals(), Effort()


@app.command
def train(
    labels: Path,
    /,
    *,
    name: str | None = None,
    out: Path | None = None,
    generator: GeneratorName | None = None,
    classifier: ClassifierName = "densenet",
    seed: Seed = 0,
    effort: Training = _EFFORT,
    signals: Signals = _SIGNALS,
    source: Source = SOURCE,
    as_json: AsJson = False,
) -> None:
    """Train a classifier on your own measurements, and score it on held-out specimens.

    Parameters
    ----------
    labels
        A table with the columns file, class and specimen. The class `baseline` marks a specimen's baselines.
    name
        Keep the model under this name in your data folder.
    out
        Or write it to this new folder.
    generator
        Fill the scarce classes up with this generator's signals.
    """
    from inspector.lamb.lab.training import train_lab_model
    from inspector.learning.bundle import save_bundle
    from inspector.learning.cards import new_model_folder

    folder = new_model_folder(name, out)
    with progress_bar() as progress:
        data = signals.gather(labels, source, [], portion(progress, 0, 0.1))
        training = train_lab_model(data, Choices(generator, classifier, effort, seed), portion(progress, 0.1, 1))
    card = save_bundle(folder, training.model.card, training.model.network)
    tables = {"balance": data.balance(), "confusion": training.confusion, "by_specimen": training.by_specimen}
    result: dict[str, Any] = {
        "model": card.id,
        "written": folder,
        "trained_on": card.trained_on,
        "simulated": card.simulated,
    }
    result |= {key: table.records() if as_json else f"\n{table_text(table)}" for key, table in tables.items()}
    scores = {"scored_by": card.scored_by, "scores": card.scores, "caution": training.model.about.caution or None}
    show(result | (scores if as_json else {}) | {"summary": training.summary, "assumed": data.assumed}, as_json)


@app.command
def augment(
    labels: Path,
    /,
    *,
    out: Path | None = None,
    plot: Path | None = None,
    generator: GeneratorName = "attention-ddpm",
    keep: Path | None = None,
    reuse: Path | None = None,
    seed: Seed = 0,
    effort: Training = _EFFORT,
    signals: Signals = _SIGNALS,
    source: Source = SOURCE,
    as_json: AsJson = False,
) -> None:
    """Show the class balance, and generate the signals that scarce classes lack.

    Parameters
    ----------
    labels
        A table with the columns file, class and specimen.
    out
        Where to write the generated signals: .csv or .xlsx.
    plot
        Where to draw some of them beside real ones: .png.
    keep
        A new folder to save the generator in.
    reuse
        The folder of a saved generator, to use in place of training one.
    """
    from inspector.core.tables import TABLE_SUFFIXES, write_table
    from inspector.lamb.lab.augmenting import load_generator, train_generator
    from inspector.learning.bundle import save_bundle
    from inspector.learning.cards import new_model_folder
    from inspector.report.learning_figures import write_showcase_png

    check_outputs([(out, TABLE_SUFFIXES), (plot, (".png",))])
    folder, choices = keep and new_model_folder(None, keep), Choices(generator, effort=effort, seed=seed)
    result: dict[str, Any] = {"written": [path for path in (out, plot, keep) if path]}
    with progress_bar() as progress:
        data = signals.gather(labels, source, [out, plot], portion(progress, 0, 0.1))
        if result["written"]:
            model = load_generator(str(reuse)) if reuse else train_generator(data, choices, portion(progress, 0.1, 0.9))
            showcase = model.showcase(data, choices, portion(progress, 0.9, 1))
            result |= {"generated": len(showcase.kinds), "caption": showcase.caption}
            if folder:
                save_bundle(folder, model.card, model.network)
            if out:
                write_table(showcase.table(), out)
            if plot:
                write_showcase_png(plot, showcase)
    balance = data.balance().records() if as_json else f"\n{table_text(data.balance())}"
    about = {"data": data.description, "simulated": data.simulated, "balance": balance, "assumed": data.assumed}
    show(about | result, as_json)


@app.command
def models(*, as_json: AsJson = False) -> None:
    """List the classifiers of a defect's kind. With --json, their whole cards."""
    show_models(KIND_TASK, as_json)


@app.command
def study(
    *,
    setting: Literal["budget", "full"] = "budget",
    seeds: Count | None = None,
    cores: Count = 2,
    out: Path | None = None,
    as_json: AsJson = False,
) -> None:
    """Compare the paper's generators, classifiers and class ratios on simulated plates. Run again, it resumes.

    Parameters
    ----------
    setting
        `budget` has compact networks and ends within an hour. `full` has the paper's, and needs a GPU or weeks.
    seeds
        How often to repeat it on new plates.
    cores
        How many repeats run side by side.
    out
        Where to write the table: .csv or .xlsx.
    """
    from inspector.core.tables import TABLE_SUFFIXES, Table, write_table
    from inspector.lamb import study as comparison

    check_outputs([(out, TABLE_SUFFIXES)])
    chosen = replace(STUDY_SETTINGS[setting], seeds=seeds or STUDY_SETTINGS[setting].seeds)
    with progress_bar() as progress:
        rows = comparison.study(chosen, progress, cores)
    about = {
        "data": "Simulated plates. These are not the paper's figures, and cannot be compared with them.",
        "setting": f"{setting}: {asdict(chosen)}",
        "frechet": "On the features of the DenseNet with no augmentation. In its own row, between two real sets.",
    }
    if out:
        write_table(Table(list(rows[0]), [list(row.values()) for row in rows], about), out)
    shown = ["split", "model", "pictures", "defects", "signals", "accuracy", "accuracy_sd", "defect_recall", "frechet"]
    brief = table_text(Table(shown, [[row[key] for key in shown] for row in rows]))
    show(about | {"rows": rows if as_json else f"\n{brief}"}, as_json)
