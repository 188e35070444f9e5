"""The page: labels on the left; augmenting, training, scores and saving on the right."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from inspector.core.progress import Progress, portion
from inspector.gui.lamb.lab.generated import GeneratedPanel
from inspector.gui.lamb.lab.labelling import LabelPanel
from inspector.gui.shell import Shell
from inspector.gui.widgets.basics import NumberEdit, button, choice, column, label, row
from inspector.gui.widgets.exporting import Exporter, Origin
from inspector.gui.widgets.tables import TextTable
from inspector.gui.widgets.training import LossPlot
from inspector.lamb.learning_settings import CLASSIFIER_TITLES, GENERATOR_TITLES, Choices, Effort
from inspector.learning.recipe import Epoch

if TYPE_CHECKING:
    from inspector.lamb.lab.augmenting import Showcase
    from inspector.lamb.lab.collection import Collection
    from inspector.lamb.lab.training import Training

_UNSAVED = "The Lamb model that you trained"


class LabPage(QWidget):
    model_saved = Signal(str)
    _epoch_ended = Signal(str, object)

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell = shell
        self.training: Training | None = None
        self._is_busy, self._learning_from = False, ""
        self.labels, self.signals = LabelPanel(shell), GeneratedPanel(shell)
        self.generator = choice(GENERATOR_TITLES, lambda _: self._enable())
        self.generator.setMinimumContentsLength(13)
        self.classifier = choice(CLASSIFIER_TITLES)
        self.steps = {
            name: NumberEdit(str(getattr(Effort(), name))) for name in ("generator_steps", "classifier_steps")
        }
        self.preview_button = button("Preview", lambda: self._start(self._preview, self.signals.show_signals))
        self.train_button = button("Train", lambda: self._start(self._train, self._show_training))
        self.loss = LossPlot(
            Exporter(shell, lambda: Origin(Path("model"), self._learning_from, {"data": self._learning_from}))
        )
        self.confusion, self.by_specimen = TextTable("Confusion matrix"), TextTable("Held-out specimens")
        self.summary = label("Scores appear here after training.", bold=True, wrap=True)
        self.model_name = QLineEdit(placeholderText="a name for the model")
        self.save_button = button("Save and use", self._save, "Keep the model, and choose it for verdicts")
        self._lay_out()
        self._epoch_ended.connect(self._show_history)
        self._enable()

    def _lay_out(self) -> None:
        for edit in self.steps.values():
            edit.setMaximumWidth(70)
        generator_steps, classifier_steps = ((label("Steps"), edit) for edit in self.steps.values())
        results = QHBoxLayout()
        results.addWidget(self.loss, 1)
        results.addWidget(
            column(label("Held-out measurements, by class and by specimen"), self.confusion, self.by_specimen), 1
        )
        work = QVBoxLayout()
        work.setContentsMargins(0, 9, 9, 9)
        augmenting = label("Fill up scarce classes", bold=True), self.generator, *generator_steps, self.preview_button
        work.addWidget(row(*augmenting, None))
        work.addWidget(self.signals, 4)
        work.addWidget(row(label("Classifier", bold=True), self.classifier, *classifier_steps, self.train_button, None))
        work.addLayout(results, 5)
        work.addWidget(self.summary)
        work.addWidget(row(None, self.model_name, self.save_button))
        self.model_name.setMinimumWidth(220)
        self.labels.setFixedWidth(450)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.labels)
        layout.addLayout(work, 1)

    def _enable(self) -> None:
        self.train_button.setEnabled(not self._is_busy)
        self.preview_button.setEnabled(not self._is_busy and self.generator.currentData() is not None)
        for part in (self.model_name, self.save_button):
            part.setEnabled(self.training is not None)

    def _start(self, job: Callable[["Collection", Choices, Progress], Any], done: Callable[[Any], object]) -> None:
        typed: dict[str, Any] = {
            name: int(value) for name, edit in self.steps.items() if (value := edit.value()) is not None
        }
        networks = self.generator.currentData(), self.classifier.currentData()

        def ended(_error: Exception | None = None) -> None:
            self._is_busy = False
            self._enable()

        def finish(result: Any) -> None:
            done(result)
            ended()

        def begin(collection: "Collection") -> None:
            if self._is_busy:
                return
            self._is_busy, self._learning_from = True, collection.description
            self._enable()
            self.loss.show_history(())
            self._shell.jobs.background(
                "Training",
                lambda progress: job(collection, Choices(*networks, Effort(**typed)), progress),
                finish,
                ended,
                queue="training",
            )

        self.labels.gather(begin)

    def _preview(self, collection: "Collection", choices: Choices, progress: Progress) -> "Showcase":
        from inspector.lamb.lab.augmenting import train_generator

        generator = train_generator(collection, choices, portion(progress, 0, 0.9), self._epoch_ended.emit)
        return generator.showcase(collection, choices, portion(progress, 0.9, 1))

    def _train(self, collection: "Collection", choices: Choices, progress: Progress) -> "Training":
        from inspector.lamb.lab.training import train_lab_model

        return train_lab_model(collection, choices, progress, self._epoch_ended.emit)

    def _show_history(self, stage: str, history: Sequence[Epoch]) -> None:
        self.loss.show_history(history)
        self.loss.describe(f"{stage}: loss after epoch {len(history)}")

    def _show_training(self, training: "Training") -> None:
        self.training = training
        self._shell.unsaved.add(_UNSAVED)
        self.summary.setText(training.summary)
        for widget, table in ((self.confusion, training.confusion), (self.by_specimen, training.by_specimen)):
            header, *rows = table.as_text()
            widget.show_rows(header, rows)

    def _save(self) -> None:
        if (training := self.training) is None:
            return
        name, model = self.model_name.text().strip(), training.model

        def save(_progress: Progress) -> str:
            from inspector.learning.bundle import save_bundle
            from inspector.learning.cards import own_model_folder

            return save_bundle(own_model_folder(name), model.card, model.network).name

        def saved(name: str) -> None:
            if self.training is training:
                self._shell.unsaved.discard(_UNSAVED)
            self._shell.banner.dismiss()
            self._shell.banner.show_note(f"The model {name} is saved.")
            self.model_saved.emit(name)

        self._shell.jobs.background("Saving the model", save, saved, must_finish=True)
