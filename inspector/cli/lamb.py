"""`inspector lamb …`"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from cyclopts import App, Parameter

from inspector.cli.output import AsJson, progress_bar, show
from inspector.core.progress import Progress
from inspector.lamb.options import ReadOptions

if TYPE_CHECKING:
    from inspector.lamb.measurement import Measurement

app = App(name="lamb", help="Lamb waves between PZT sensors: damage indices, a verdict and a position.")


@Parameter(name="*", group="Reading the files")
@dataclass(frozen=True)
class Source(ReadOptions):
    def open(self, path: Path, progress: Progress) -> "Measurement":
        from inspector.lamb.readers import open_measurement

        return open_measurement(path, self, progress)

    def open_many(self, paths: Iterable[Path], progress: Progress) -> list["Measurement"]:
        from inspector.lamb.readers import open_many

        return open_many(paths, self, progress)


SOURCE = Source()


@app.command
def info(file: Path, /, *, source: Source = SOURCE, as_json: AsJson = False) -> None:
    """Describe a measurement: a file, or a folder of its paths, frequencies or repeats."""
    with progress_bar() as progress:
        measurement = source.open(file, progress)
    details = {"pairs": measurement.records[0].pairs.tolist(), "metadata": dict(measurement.metadata)}
    mapping = {"files": measurement.metadata["files"].splitlines()} if "files" in measurement.metadata else {}
    show(measurement.describe() | mapping | (details if as_json else {}), as_json)


@app.command
def save(
    file: Path, /, *, out: Path, sensors: Path | None = None, source: Source = SOURCE, as_json: AsJson = False
) -> None:
    """Write a measurement as one HDF5 file.

    Parameters
    ----------
    out
        Where to write it: .h5.
    sensors
        A CSV table of sensor positions, to keep with it.
    """
    from inspector.lamb.sensor_table import read_layout
    from inspector.lamb.writer import save_measurement

    with progress_bar() as progress:
        measurement = source.open(file, progress)
    assumed = measurement.assumed
    if sensors is not None:
        layout = read_layout(sensors)
        for record in measurement.records:
            layout.places_of(record.pairs)
        measurement, assumed = replace(measurement, layout=layout), assumed + layout.assumed
    save_measurement(measurement, out)
    show({"written": out, "assumed": assumed}, as_json)
