"""Stacking sequences as engineers write them: `[45/0/-45/90]3s`, `[(±45)2/0_2]s`, `[0/90]T`."""

import re
from typing import NoReturn

from inspector.core.errors import InspectorError

MOST_PLIES = 200
_LONGEST_TEXT, _DEEPEST_NESTING = 2000, 10
_CLOSERS = {"[": "]", "(": ")"}
_SPELLINGS = str.maketrans("₀₁₂₃₄₅₆₇₈₉ₛ−–\u0305", "0123456789s--\u0304", "{}")
_PLY = re.compile(r"([-+±∓]?)([0-9]+(?:\.[0-9]+)?)°?(\u0304?)(?:_([0-9]+))?")
_AFTER_GROUP = re.compile(r"_?([0-9]*)(s?)([0-9]*)t?")
_SIGNS = {"": (1,), "+": (1,), "-": (-1,), "±": (1, -1), "∓": (-1, 1)}


def parse_layup(text: str) -> tuple[float, ...]:
    """Ply angles in degrees, from the top. A bar over the last ply before `s` marks the one middle ply."""
    return tuple(_Parser(text).plies())


class _Parser:
    def __init__(self, text: str) -> None:
        self.shown = text if len(text) <= 60 else f"{text[:60]}…"
        if len(text) > _LONGEST_TEXT:
            self.refuse("is too long")
        if "/" in text and "," in text:
            self.refuse("mixes / and commas. Part the plies with /, and write decimals with a point")
        if re.search(r"\d\s+\d", text):
            self.refuse("has two numbers with only a space between them")
        text = re.sub(r"(?<=[0-9°])(?=[₀-₉])", "_", "".join(text.lower().split())).translate(_SPELLINGS)
        text = re.sub(r"\+/?-", "±", text).replace("-+", "∓").replace(",", "/")
        self.rest = re.sub(r"\u0304(?=[0-9.])", "", text)

    def refuse(self, cause: str) -> NoReturn:
        raise InspectorError(f"The layup “{self.shown}” {cause}. Examples: [45/0/-45/90]3s, [±45/0_2]s, [0/90]2.")

    def take(self, pattern: re.Pattern[str]) -> tuple[str, ...]:
        if not (found := pattern.match(self.rest)):
            self.refuse_here()
        self.rest = self.rest[found.end() :]
        return found.groups("")

    def skip(self, mark: str) -> bool:
        is_there = self.rest.startswith(mark)
        self.rest = self.rest.removeprefix(mark)
        return is_there

    def refuse_here(self) -> NoReturn:
        self.refuse(f"cannot be read from “{self.rest[:12]}”" if self.rest else "ends too soon")

    def plies(self) -> list[float]:
        plies, has_middle = self.sequence(0)
        if self.rest:
            self.refuse_here()
        self.forbid_bar(has_middle)
        return plies

    def forbid_bar(self, is_barred: bool) -> None:
        if is_barred:
            self.refuse("has a bar over a ply that is not the middle of a symmetric stack")

    def repeated(self, plies: list[float], count: str = "") -> list[float]:
        if not 0 < len(plies) * int(count or 1) <= MOST_PLIES:
            self.refuse(f"must have from 1 to {MOST_PLIES} plies")
        return plies * int(count or 1)

    def sequence(self, depth: int) -> tuple[list[float], bool]:
        plies: list[float] = []
        while True:
            more, is_barred = (self.group(depth + 1), False) if self.rest[:1] in _CLOSERS else self.ply()
            plies = self.repeated(plies + more)
            if not self.skip("/"):
                return plies, is_barred
            self.forbid_bar(is_barred)

    def ply(self) -> tuple[list[float], bool]:
        sign, angle, bar, count = self.take(_PLY)
        if float(angle) > 180 or re.match("0[0-9]", angle):
            self.refuse(f"has a ply at {angle}°. A repeated ply is written 0_2 or 45_2")
        return self.repeated([one * float(angle) for one in _SIGNS[sign]], count), bool(bar)

    def group(self, depth: int) -> list[float]:
        if depth > _DEEPEST_NESTING:
            self.refuse("has too many brackets")
        closer, self.rest = _CLOSERS[self.rest[0]], self.rest[1:]
        plies, has_middle = self.sequence(depth)
        if not self.skip(closer):
            self.refuse_here()
        before, mirrored, after = self.take(_AFTER_GROUP)
        self.forbid_bar(has_middle and not mirrored)
        plies = self.repeated(plies, before)
        return self.repeated(plies + plies[::-1][has_middle:] if mirrored else plies, after)
