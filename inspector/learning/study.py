"""Runs the many trainings of a study side by side, and remembers those that have finished."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from typing import Any

from inspector import __version__
from inspector.core.atomic import replacing
from inspector.core.errors import Cancelled
from inspector.core.folders import cache_folder
from inspector.core.progress import Progress, silent

Row = dict[str, Any]


def run_study(
    runs: Mapping[str, Callable[[Progress], Row]], identity: str, progress: Progress = silent, threads: int = 3
) -> list[Row]:
    """Each run's row, in order. `identity` must change whenever the data or the settings do."""
    shares, stop = dict.fromkeys(runs, 0.0), Event()

    def kept(name: str) -> Path:
        return (
            cache_folder()
            / "studies"
            / f"{hashlib.sha256(f'{__version__}{identity}{name}'.encode()).hexdigest()[:24]}.json"
        )

    def run(name: str) -> Row:
        def report(share: float, _activity: str) -> None:
            if stop.is_set():
                raise Cancelled
            shares[name] = share
            progress(sum(shares.values()) / len(shares), name)

        report(0, "")
        if not kept(name).exists():
            row = runs[name](report)
            with replacing(kept(name)) as scratch:
                scratch.write_text(json.dumps(row), encoding="utf-8")
        report(1, "")
        return json.loads(kept(name).read_bytes())

    with ThreadPoolExecutor(min(os.cpu_count() or 1, threads)) as pool:
        try:
            rows = list(pool.map(run, runs))
        finally:
            stop.set()
    for name in runs:
        kept(name).unlink(missing_ok=True)
    return rows
