"""Opening several Lamb measurements at once, with what lies beside them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from inspector.core.errors import Cancelled, InspectorError, NeedsAnswer
from inspector.core.progress import Progress, portion
from inspector.lamb.measurement import Measurement
from inspector.lamb.options import ReadOptions
from inspector.lamb.readers import open_many


@dataclass(eq=False)
class Entry:
    """One line in the list of measurements or of baselines."""

    as_read: Measurement
    is_baseline: bool
    sensors_beside: Path | None
    baselines_beside: Path | None
    typed_celsius: float | None = None
    measurement: Measurement = field(init=False)
    """With the typed temperature."""

    def __post_init__(self) -> None:
        self.measurement = self.as_read

    def type_celsius(self, celsius: float | None) -> None:
        """None goes back to the file's."""
        self.typed_celsius, read = ReadOptions(celsius=celsius).celsius, self.as_read
        if celsius is None:
            self.measurement = read
            return
        stated = "" if read.celsius is None else f" Its file states {read.celsius:.1f} °C."
        sentence = f"{read.name} is at {celsius:g} °C, as typed.{stated}"
        self.measurement = replace(read, celsius=celsius, assumed=(*read.assumed, sentence))


@dataclass(frozen=True)
class Opened:
    entries: dict[Path, list[Entry]]
    """By the file or folder that was asked for."""
    refusals: list[str]

    @property
    def all_entries(self) -> list[Entry]:
        return [entry for found in self.entries.values() for entry in found]


def open_entries(paths: Sequence[Path], options: ReadOptions, are_baselines: bool, progress: Progress) -> Opened:
    """A file that is refused does not keep the others from opening."""
    opened = Opened({}, [])
    for done, path in enumerate(paths):
        try:
            opened.entries[path] = [
                Entry(one, are_baselines, _beside(one, "sensors.csv"), _beside(one, "baselines"))
                for one in open_many([path], options, portion(progress, done / len(paths), (done + 1) / len(paths)))
            ]
        except (Cancelled, NeedsAnswer):
            raise
        except InspectorError as error:
            opened.refusals.append(str(error))
    return opened


def _beside(measurement: Measurement, name: str) -> Path | None:
    places = (folder / name for folder in (measurement.source, *measurement.source.parents[:2]))
    with suppress(OSError):
        return next((place for place in places if place.exists()), None)
    return None
