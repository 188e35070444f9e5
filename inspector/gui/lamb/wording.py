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


def probability(share: float) -> str:
    """Never a certainty."""
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"
