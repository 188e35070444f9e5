"""`inspector lamb …`: a lab's own model, and the study."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter, validators

from inspector.cli.lamb import app
from inspector.cli.output import AsJson, progress_bar, show, table_text
from inspector.core.atomic import check_outputs
from inspector.lamb.learning_settings import STUDY_SETTINGS

Count = Annotated[int, Parameter(validator=validators.Number(gte=1))]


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
