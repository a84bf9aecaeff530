"""Numbers as they are read from filings and written for people."""

import math
import re
from collections.abc import Iterable

_PLAIN = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_HASH = re.compile(r"\d+e\d+")  # Such as the commit 1234e56.
_MOST_DIGITS = 12  # Beyond these lies the dust of floating point.


def plain_number(text: str) -> int | float | None:
    """The number that a string such as `12` or `-1.5e3` spells, else `None`."""
    text = text.strip()
    if len(text) > 300 or not _PLAIN.fullmatch(text) or (len(text) > 6 and _HASH.fullmatch(text)):
        return None
    number = int(text) if text.lstrip("+-").isdigit() else float(text)
    return number if math.isfinite(number) else None


def median(values: Iterable[float]) -> float:
    ordered = sorted(values)
    low, high = ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2]
    return low if low == high else low / 2 + high / 2


def format_number(number: float, digits: int = 4) -> str:
    """`digits` significant digits; more for the whole part, or to keep 99.999 from being 100."""
    size = abs(number)
    if size == 0:
        return "0"
    if size < 1e-4 or size >= 1e15:
        mantissa, exponent = f"{number:.{digits - 1}e}".split("e")
        return f"{_trimmed(mantissa)}e{int(exponent)}"
    decimals = max(0, digits - 1 - math.floor(math.log10(size)))
    text = _trimmed(f"{number:,.{decimals}f}")
    if text in ("1", "100", "-100") and size < abs(int(text)) and digits < _MOST_DIGITS:
        return format_number(number, digits + 1)
    return text


def distinct_digits(numbers: Iterable[float], digits: int = 4) -> int:
    """How many digits it takes for numbers that differ to be written differently."""
    distinct = {format_number(number, _MOST_DIGITS): number for number in numbers}.values()
    while len({format_number(number, digits) for number in distinct}) < len(distinct):
        digits += 1
    return digits


def format_signed(number: float, digits: int = 3) -> str:
    return ("+" if number > 0 else "") + format_number(number, digits)


def format_quantity(number: float, unit: str | None, digits: int = 4) -> str:
    gap = " " if unit and unit != "%" else ""
    return f"{format_number(number, digits)}{gap}{unit or ''}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _trimmed(text: str) -> str:
    return text.rstrip("0").rstrip(".") if "." in text else text
