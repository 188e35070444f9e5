"""Writes that either finish whole or leave what was there."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from inspector.core.errors import InspectorError


def check_target(target: Path, source: Path | None = None) -> None:
    """Refuse a path that cannot be written, or that is the source or lies inside a source folder."""
    if target.is_dir():
        raise InspectorError(f"{target} is a folder. Name a file to write.")
    if source is None or not source.exists():
        return
    if any(place.exists() and place.samefile(source) for place in (target, target.resolve().parent)):
        raise InspectorError(f"{target} would change the source {source.name}. Choose another place.")


def check_suffix(target: Path, allowed: tuple[str, ...]) -> str:
    """The target's lower-case ending, which must be one of `allowed`."""
    if target.suffix.lower() not in allowed:
        raise InspectorError(f"{target.name}: the name must end in {' or '.join(allowed)}.")
    return target.suffix.lower()


def check_outputs(outputs: Iterable[tuple[Path | None, tuple[str, ...]]], sources: Sequence[Path] = ()) -> None:
    """Refuse bad targets before any long work is done for them. Each comes with its endings, and may be None."""
    for target, suffixes in outputs:
        if target:
            check_suffix(target, suffixes)
            for source in (None, *sources):
                check_target(target, source)


@contextmanager
def replacing(target: Path, source: Path | None = None) -> Iterator[Path]:
    """Yield a scratch file that becomes `target` when the block ends without an error."""
    check_target(target, source)
    with _staged(target) as scratch:
        scratch.touch()
        yield scratch


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """Yield a scratch folder that becomes `target`, which must not exist."""
    if target.exists():
        raise InspectorError(f"{target} exists already. Choose another name, or remove it first.")
    with _staged(target) as scratch:
        scratch.mkdir()
        yield scratch


@contextmanager
def _staged(target: Path) -> Iterator[Path]:
    scratch = target.with_name(f".{secrets.token_hex(6)}.part{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        for path in scratch.iterdir() if scratch.is_dir() else [scratch]:
            with path.open("rb+") as written:
                os.fsync(written.fileno())
        scratch.replace(target)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InspectorError(f"{target} could not be written: {cause}. Nothing was changed.") from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        with suppress(OSError):
            scratch.unlink()
