"""Counts the filed numbers that appear in a command's output."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

# Terminal colours, and the exit status that Claude Code adds before or after an output.
_NOT_OUTPUT = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]|\AExit code \d+|\[exited with code \d+\]")
# Not the digits inside a word or a hash, and not the hyphen in a date.
_START = r"(?<![\w.])"
_NUMBER = re.compile(
    rf"{_START}-?(?:\d{{1,40}}(?:\.\d{{1,40}})?|\.\d{{1,40}})(?:[eE][-+]?\d{{1,3}})?(?!\d)"
)
_GROUPED = re.compile(rf"{_START}-?\d{{1,3}}(?:,\d{{3}}){{1,9}}(?:\.\d{{1,40}})?(?!\d)")
_MINUTES = re.compile(rf"{_START}(\d{{1,9}})m ?(\d\d?(?:\.\d{{1,9}})?)s")  # As `time` prints them.


def count_found(filed: list[float], output: str, echoed: str = "", percent: bool = False) -> int:
    """Counts the filed numbers that the output shows.

    Numbers in `echoed` were printed by the script itself, and count only if seen again.
    With `percent`, a fraction in the output also stands for its percentage.
    """
    seen = Counter(_numbers(output)) - Counter(_numbers(echoed))
    shown = sorted([*seen, *(100 * number for number in seen if percent and 0 < abs(number) < 1)])

    def is_shown(number: float) -> bool:
        slack = _rounding(number)
        place = bisect_left(shown, number - slack)
        return place < len(shown) and shown[place] <= number + slack

    return sum(map(is_shown, filed))


def _numbers(text: str) -> Iterator[float]:
    text = _NOT_OUTPUT.sub("", text).replace("−", "-")
    yield from map(float, _NUMBER.findall(text))
    yield from (float(number.replace(",", "")) for number in _GROUPED.findall(text))
    yield from (60 * int(whole) + float(rest) for whole, rest in _MINUTES.findall(text))


def _rounding(number: float) -> float:
    """Returns half a unit of the last digit. 1,230,000 may be rounded; 1,200 and 0 are exact."""
    if not number:
        return 0
    _, digits, exponent = Decimal(repr(number)).normalize().as_tuple()
    place = int(exponent) if len(digits) >= 3 else min(int(exponent), 0)
    return 10.0**place / 2 + abs(number) * 1e-15
