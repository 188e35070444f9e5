"""Findings as the panels print them."""

from inspector.gui.lamb.session import Pair
from inspector.gui.theme import colours
from inspector.lamb.verdict import Answer

VERDICTS: dict[Answer, str] = {"intact": "✓ Intact", "damaged": "✗ Damaged", "inconclusive": "? Inconclusive"}


def verdict_colour(answer: Answer | None) -> str:
    look = colours()
    return {"intact": look.good, "damaged": look.bad, "inconclusive": look.warning, None: look.text}[answer]


def path(pair: Pair | None) -> str:
    return "{}→{}".format(*pair) if pair else ""
