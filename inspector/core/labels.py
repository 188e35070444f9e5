"""The words, units and axes in names such as `Time (us)`, `dx [mm]` and `xPos`."""

import re

MM_PER_UNIT = {"nm": 1e-6, "um": 1e-3, "mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4}
_SPELLED = {
    **{"femtosecond": "fs", "picosecond": "ps", "psec": "ps", "nanosecond": "ns", "second": "s", "sec": "s"},
    **{"microsecond": "us", "usec": "us", "millisecond": "ms", "msec": "ms", "volt": "v", "millivolt": "mv"},
    **{"micron": "um", "micrometer": "um", "micrometre": "um", "millimeter": "mm", "millimetre": "mm"},
    **{"meter": "m", "metre": "m", "inch": "in", "inche": "in"},
}
TIME_WORDS = {"t", "time", "times", "delay", "delays", "tau", "taxis", "timeaxis", "tvec", "ts", "tt", "zeit"}
_AXIS_WORDS = {
    axis: re.compile(rf"(pos|position|stage|axis|motor)?{axis}(s|{axis}|v|pos|vec|axis|coords?|vals?|grid|positions?)?")
    for axis in "xy"
}


def words(label: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|[XY]\b)", " ", label.replace("µ", "u").replace("μ", "u"))
    return re.findall(r"[a-z]+", spaced.lower())


def unit_in(label: str, units: dict[str, float]) -> str | None:
    """The unit that a label ends with, or is."""
    last = (words(label) or [""])[-1]
    last = _SPELLED.get(last.removesuffix("s"), last)
    return last if last in units else None


def bracketed(label: str) -> str | None:
    """Whatever unit follows a name in brackets or after a slash."""
    found = re.search(r"[\[(/]\s*([^\[\]()/]{1,12}?)\s*[\])]?\s*$", label)
    return found.group(1) if found else None


def axis_named(label: str) -> str | None:
    """`x` or `y` if the label names exactly one of them."""
    found = [axis for axis, pattern in _AXIS_WORDS.items() if any(map(pattern.fullmatch, words(label)))]
    return found[0] if len(found) == 1 else None
