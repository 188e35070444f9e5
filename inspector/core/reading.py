"""What every domain's readers share: recognising files, refusing, asking and assuming."""

import struct
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, NoReturn, TypeVar

from inspector.core.arrays import Floats
from inspector.core.errors import InspectorError, NeedsAnswer, Question
from inspector.core.progress import Progress

Options = TypeVar("Options")
# What h5py, scipy.io and zipfile raise on a file that is not as its header says.
_DAMAGE = (ValueError, KeyError, IndexError, TypeError, RuntimeError, EOFError, OverflowError)
_BROKEN_ARCHIVE = (zipfile.BadZipFile, zlib.error, struct.error)


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    """Turn whatever a library raises on a missing, locked or broken file into a refusal."""
    try:
        if not path.exists():
            raise InspectorError(f"{path} does not exist.")
        if not path.is_dir() and (not path.is_file() or path.stat().st_size == 0):
            raise InspectorError(f"{path.name}: the file is empty.")
        yield
    except (PermissionError, BlockingIOError) as error:
        raise InspectorError(f"{path.name} is locked by another program, or you may not read it.") from error
    except IsADirectoryError as error:
        raise InspectorError(f"{path.name} is a folder, where a file is needed.") from error
    except (OSError, *_DAMAGE, *_BROKEN_ARCHIVE) as error:
        fault = "is cut short" if "truncated" in str(error) else "is damaged or cut short"
        raise InspectorError(f"{path.name} {fault} ({error}). Copy or export it again.") from error


def starts_with(path: Path, signature: bytes) -> bool:
    with path.open("rb") as stream:
        return stream.read(len(signature)) == signature


def is_mat(path: Path) -> bool:
    return starts_with(path, b"MATLAB 5.0")


@dataclass
class Attempt(Generic[Options]):
    """One attempt to read one source."""

    path: Path
    options: Options
    progress: Progress
    format: str = ""
    metadata: dict[str, str] = field(default_factory=dict)
    assumed: list[str] = field(default_factory=list)
    picture: Floats | None = None
    """Shown beside any question."""

    def refuse(self, cause: str) -> NoReturn:
        raise InspectorError(f"{self.path.name}: {cause}")

    def ask(self, key: str, text: str, choices: Sequence[str] = (), preview: str = "") -> NoReturn:
        raise NeedsAnswer(self.path.name, Question(key, text, tuple(choices), preview, self.picture))

    def assume(self, text: str) -> None:
        if text not in self.assumed:
            self.assumed.append(text)
