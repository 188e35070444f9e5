"""The measurements that are open and what the user has chosen about them. Panels call it, and redraw on its signals."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from inspector.core.errors import Cancelled, InspectorError
from inspector.core.failures import explain
from inspector.core.progress import Progress
from inspector.gui.lamb.classifier import ClassifierRunner
from inspector.gui.shell import Shell
from inspector.lamb.baselines import distinct_names, records_in
from inspector.lamb.indices import DEFAULT_INDEX
from inspector.lamb.inspection import Inspection
from inspector.lamb.laminate import Laminate
from inspector.lamb.layout import Layout
from inspector.lamb.measurement import Measurement
from inspector.lamb.settings import Focus, Imaging
from inspector.lamb.waveforms import Waveforms, waveforms
from inspector.workflows.lamb_files import Entry
from inspector.workflows.lamb_findings import Examiner, Findings, Setup

Pair = tuple[int, int]
UNSAVED_LAYOUT = "The sensor table"


class Session(QObject):
    listed = Signal()
    """The entries, the current one or the setup have changed."""
    judged = Signal()
    """Some entry's verdict has come or gone."""
    found = Signal()
    """What is known of the current entry has changed."""
    moved = Signal()
    """Another path is picked; its signals follow with `picked`."""
    picked = Signal()

    def __init__(self, shell: Shell, parent: QObject) -> None:
        super().__init__(parent)
        self.shell, self._jobs = shell, shell.jobs
        self.examiner, self.classifier = Examiner(), ClassifierRunner(shell, self)
        self.entries: list[Entry] = []
        self.current: Entry | None = None
        self.setup = Setup()
        self.layout_source: Path | None = None
        self.imaging: Imaging = "echo"
        self.results: dict[Measurement, Findings] = {}
        self.refusals: dict[Measurement, str] = {}
        self.findings: Findings | None = None
        self.why_no_findings = ""
        self.waves: Waveforms | None = None
        self.waves_pair: Pair | None = None
        self.pair: Pair | None = None
        self.was_cancelled = False
        self._left_out: dict[str, str] = {}
        self._chosen_pair: Pair | None = None
        self._is_judging = False
        self._on_banner = ""

    def listed_as(self, is_baseline: bool) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_baseline == is_baseline]

    @property
    def inspection(self) -> Inspection | None:
        return self.classifier.classified or (self.findings.inspection if self.findings else None)

    @property
    def refusal(self) -> str:
        return self.refusals.get(self.current.measurement, "") if self.current else ""

    @property
    def layout(self) -> Layout | None:
        """The user's table, or else one that came in the files."""
        return self.setup.layout or (self.findings.layout if self.findings else None)

    @property
    def pairs(self) -> list[Pair]:
        return [(actuator, sensor) for actuator, sensor in self.findings.look.pairs.tolist()] if self.findings else []

    @property
    def path(self) -> int | None:
        """The picked row of `pairs`."""
        return self.pairs.index(self.pair) if self.pair else None

    @property
    def simulated(self) -> bool:
        shown = [self.current.measurement] if self.current else []
        return any(one.simulated for one in (*shown, *self.setup.baselines))

    def left_out(self) -> dict[Entry, str]:
        """The baselines that are not used, and why."""
        names = zip(self.listed_as(True), distinct_names(self.setup.baselines), strict=True)
        return {entry: self._left_out[name] for entry, name in names if name in self._left_out}

    def add(self, entries: Sequence[Entry], shown: Entry | None = None) -> None:
        """A file that is listed already is replaced, and keeps its typed temperature."""
        known = {entry.as_read.source: entry for entry in self.entries}
        for entry in entries:
            if earlier := known.get(entry.as_read.source):
                entry.type_celsius(earlier.typed_celsius)
            known[entry.as_read.source] = entry
        self.entries = list(known.values())
        if not entries[0].is_baseline:
            self.current = shown or known[entries[0].as_read.source]
        try:
            records_in(entries[0].measurement, self.setup.focus)
        except InspectorError:
            self.set_focus(khz=None, band_khz=None)  # They were chosen for data at another frequency.
        else:
            self._change()

    def move(self, entries: Sequence[Entry]) -> None:
        """To the other list."""
        for entry in entries:
            entry.is_baseline = not entry.is_baseline
        if self.current and self.current.is_baseline:
            self.current = next(iter(self.listed_as(False)), self.current)
        self._change()

    def remove(self, entries: Sequence[Entry]) -> None:
        self.entries = [entry for entry in self.entries if entry not in entries]
        self._change()

    def clear(self) -> None:
        self.entries, self.current, self._chosen_pair = [], None, None
        self._change(laminate=None, focus=Focus())
        self.set_layout(None)

    def select(self, entry: Entry) -> None:
        if entry is not self.current:
            self.current = entry
            self._change()

    def type_celsius(self, celsius: float | None) -> None:
        try:
            if self.current:
                self.current.type_celsius(celsius)
        except InspectorError as error:
            self.shell.banner.show_problem(explain(error))
        self._change()

    def set_layout(self, layout: Layout | None, source: Path | None = None) -> None:
        self.layout_source = source
        self.shell.unsaved.discard(UNSAVED_LAYOUT)
        self._change(layout=layout)

    def set_laminate(self, laminate: Laminate | None) -> None:
        if laminate != self.setup.laminate:
            self._change(laminate=laminate)

    def set_focus(self, **changes: Any) -> None:
        self._change(focus=replace(self.setup.focus, **changes))

    def set_imaging(self, imaging: Imaging) -> None:
        self.imaging = imaging
        self._forget_verdicts()
        self._change()

    def resume(self) -> None:
        self._change()

    def _forget_verdicts(self) -> None:
        self._jobs.drop("lamb/verdict")
        self.results, self.refusals, self._is_judging = {}, {}, False

    def _change(self, **changes: Any) -> None:
        setup = replace(self.setup, baselines=tuple(one.measurement for one in self.listed_as(True)), **changes)
        if setup != self.setup:
            self.setup, self._left_out = setup, {}
            self._forget_verdicts()
        if self.current not in self.entries:
            self.current = next(iter(self.listed_as(False) + self.entries), None)
        listed = {entry.measurement for entry in self.entries}
        self.results = {one: findings for one, findings in self.results.items() if one in listed}
        self.was_cancelled = False
        self._jobs.drop("lamb/preview")
        self._show(self.results.get(self.current.measurement) if self.current else None, "Reading the signals…")
        self.listed.emit()
        if self.current and self.findings is None:
            measurement = self.current.measurement
            self._jobs.interactive(
                "lamb/preview",
                f"Comparing {measurement.name}",
                lambda progress: self.examiner.preview(setup, measurement, progress),
                self._show,
                self._no_preview,
            )
        self._judge_next()

    def _no_preview(self, error: Exception) -> bool:
        self.was_cancelled = isinstance(error, Cancelled)
        self._show(None, explain(error))
        return isinstance(error, InspectorError)

    def _judge_next(self) -> None:
        """The current entry first. Picking another does not stop the job, as it may be learning the plate."""
        waiting = [
            entry.measurement
            for entry in (self.current, *(self.entries if self.setup.baselines else ()))
            if entry and not entry.is_baseline
            if entry.measurement not in self.refusals
            if entry.measurement not in self.results or self.results[entry.measurement].is_locating
        ]
        if self._is_judging or not waiting:
            return
        setup, imaging, measurement = self.setup, self.imaging, waiting[0]
        is_ahead = imaging == "echo" and measurement not in self.results and self._is_current(measurement)

        def work(progress: Progress) -> Findings:
            if is_ahead:
                return self.examiner.judge_ahead(setup, measurement, progress)
            return self.examiner.judge(setup, measurement, imaging, progress)

        def done(outcome: Findings | Exception) -> bool:
            self._is_judging, self.was_cancelled = False, isinstance(outcome, Cancelled)
            if isinstance(outcome, Findings):
                self.results[measurement] = outcome
            elif not self.was_cancelled:
                self.refusals[measurement] = explain(outcome)
            is_current = self._is_current(measurement)
            if is_current and isinstance(outcome, Findings):
                self._jobs.drop("lamb/preview")
                self._show(outcome)
            elif is_current or self.was_cancelled:
                self._announce()
            self.judged.emit()
            if not self.was_cancelled:
                self._judge_next()
            return True

        self._is_judging = True
        self._jobs.interactive("lamb/verdict", f"Judging {measurement.name}", work, done, done)

    def _is_current(self, measurement: Measurement) -> bool:
        return self.current is not None and self.current.measurement is measurement

    def _show(self, findings: Findings | None, why_none: str = "") -> None:
        self._jobs.drop("lamb/path")
        self.findings, self.why_no_findings, self.pair = findings, why_none, None
        if findings:
            self._left_out = findings.left_out
            strongest = int(np.nan_to_num(findings.indices.get(DEFAULT_INDEX, findings.indices["peak"])).argmax())
            self.pair = self._chosen_pair if self._chosen_pair in self.pairs else self.pairs[strongest]
        self.classifier.follow(findings.inspection if findings and not findings.is_locating else None)
        self._announce()
        self._show_waves(None, None)
        self._read_path()
        self.judged.emit()

    def _announce(self) -> None:
        if self.refusal != self._on_banner:
            self.shell.banner.withdraw(self._on_banner)
            self._on_banner = self.refusal
            if self.refusal:
                self.shell.banner.show_problem(self.refusal)
        self.found.emit()

    def pick(self, pair: Pair) -> None:
        if pair in self.pairs:
            self.pair = self._chosen_pair = pair
            self.moved.emit()
            self._read_path()

    def _read_path(self) -> None:
        if (findings := self.findings) and (path := self.path) is not None:
            pair, layout, laminate = self.pair, findings.layout if findings.field else None, self.setup.laminate
            self._jobs.interactive(
                "lamb/path",
                "Reading the path",
                lambda _: waveforms(findings.look, path, layout, laminate),
                lambda waves: self._show_waves(waves, pair),
                lambda _: self._show_waves(None, None),
                live=True,
            )

    def _show_waves(self, waves: Waveforms | None, pair: Pair | None) -> None:
        self.waves, self.waves_pair = waves, pair
        self.picked.emit()
