"""Results on stdout, progress on stderr."""

import json
import math
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from inspector.core.progress import Progress, silent

if TYPE_CHECKING:
    from inspector.core.tables import Table

AsJson = Annotated[bool, Parameter(name="--json", help="Print one JSON value.")]


def _plain(value: Any) -> Any:
    """JSON has no NaN; an unknown number is null."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.10g}") if math.isfinite(value) else None
    return str(value) if isinstance(value, Path) else value


def show(result: Any, as_json: bool, text: str | None = None) -> None:
    """Print a result as JSON, or as `text`, or failing that as indented names and values."""
    if as_json:
        print(json.dumps(_plain(result), indent=2))
    else:
        print("\n".join(_lines(_plain(result))) if text is None else text)


def _lines(result: Mapping[str, Any]) -> Iterator[str]:
    for name, value in result.items():
        if isinstance(value, dict) and value:
            yield f"{name}:"
            yield from (f"  {line}" for line in _lines(value))
        elif isinstance(value, list) and value and isinstance(value[0], str):
            yield f"{name}:"
            yield from (f"  {item}" for item in value)
        elif isinstance(value, float):
            yield f"{name}: {value:.6g}"
        else:
            yield f"{name}: {'none' if value in (None, '', [], {}) else value}"


def table_text(table: "Table") -> str:
    rows = table.as_text()
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows
    )


def show_models(task: str, as_json: bool) -> None:
    from inspector.learning.cards import cards_for

    cards, faults = cards_for(task)
    described = {
        name: card.model_dump() if as_json else f"trained on {card.trained_on}" for name, card in cards.items()
    }
    show(described | faults, as_json)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=1)
        yield lambda share, activity: bar.update(task, completed=share, description=activity)
