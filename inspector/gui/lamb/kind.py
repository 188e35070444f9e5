"""What the classifier says, and the picked path as it sees it."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from inspector.gui.lamb import wording
from inspector.gui.lamb.session import Session
from inspector.gui.lamb.workspace import LambWorkspace
from inspector.gui.widgets.basics import button, choice, heading, label, row
from inspector.gui.widgets.exporting import Exporter
from inspector.gui.widgets.maps import MapView
from inspector.gui.widgets.models import list_models
from inspector.lamb.learning_settings import KIND_TASK
from inspector.learning.cards import cards_for


class KindPanel(QWidget):
    def __init__(self, session: Session, workspace: LambWorkspace) -> None:
        super().__init__()
        self._runner, self._jobs = session.classifier, session.shell.jobs
        self._listed_for: str | None = None
        self.name, self.probabilities = label(bold=True, scale=1.2, wrap=True), label(wrap=True)
        self.reason, self.trained_on = label(wrap=True), label(wrap=True, faint=True)
        self.model = choice({}, workspace.use_model)
        self.model.setAccessibleName("Classifier")
        self.train_button = button("Train…", workspace.show_lab, "Train a classifier on your own specimens")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        for part in (heading("Kind of damage"), self.name, self.probabilities, self.reason, self.trained_on):
            layout.addWidget(part)
        layout.addWidget(row(self.model, self.train_button))
        self._runner.changed.connect(self._show)

    def _show(self) -> None:
        kind, chosen = self._runner.kind, self._runner.model
        name, shares, reason, trained_on = "", "", self._runner.why_none, ""
        if kind:
            name, reason = kind.name[:1].upper() + kind.name[1:] if kind.name else "Undetermined", kind.reason
            trained_on = f"{kind.card.name} was trained on {kind.card.trained_on.rstrip('.')}."
            trained_on += " That is simulated data." * (kind.card.simulated and "simulat" not in trained_on.lower())
            if kind.probabilities is not None:
                ranked = sorted(zip(kind.probabilities.tolist(), kind.classes, strict=True), reverse=True)
                shares = ", ".join(f"{one} {wording.probability(share)}" for share, one in ranked)
        for part, text in zip(
            (self.name, self.probabilities, self.reason, self.trained_on),
            (name, shares, reason, trained_on),
            strict=True,
        ):
            part.setText(text)
            part.setVisible(bool(text))
        if chosen != self._listed_for:
            self._listed_for = chosen
            self._jobs.interactive(
                "lamb/models",
                "Listing the models",
                lambda _: cards_for(KIND_TASK),
                lambda found: list_models(self.model, found[0], found[1], chosen),
            )


class PictureView(MapView):
    def __init__(self, session: Session, exporter: Exporter) -> None:
        super().__init__("path image", exporter, "CET-L1")
        self._session = session
        self.view.invertY()
        self.view.setAspectLocked()
        session.classifier.changed.connect(self._show)
        session.moved.connect(self._show)

    def _show(self) -> None:
        runner, pair = self._session.classifier, self._session.pair
        pairs = [tuple(one) for one in runner.kind.pairs.tolist()] if runner.kind else []
        if runner.kind is None or pair not in pairs:
            self.describe("")
            self.show_message("The classifier did not look at this path." if runner.kind else runner.why_none)
            return
        picture = runner.kind.pictures[pairs.index(pair)]
        extent = (0, picture.shape[1], 0, picture.shape[0])
        self.show_map(picture, extent, (0, 1), "Grey level")
        self.look_at(extent)
        self.getAxis("bottom").setTicks([[(at, str(at)) for at in range(0, extent[1] + 1, 16)]])
        self.describe(f"Path {wording.path(pair)} as a grey image, filled row by row", "Column (px)", "Row (px)")
