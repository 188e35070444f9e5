"""Offering the trained models."""

from collections.abc import Mapping

from PySide6.QtWidgets import QComboBox

from inspector.gui.widgets.basics import fill, tooltip
from inspector.learning.cards import Card


def list_models(box: QComboBox, cards: Mapping[str, Card], faults: Mapping[str, str], chosen: str) -> None:
    """Damaged models are listed too, so that choosing one says what is wrong with it."""
    fill(box, {name: name or "None" for name in ("", *cards, *faults, chosen)}, chosen)
    box.setToolTip(tooltip(f"Trained on {cards[chosen].trained_on}") if chosen in cards else "")
