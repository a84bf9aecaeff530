"""The `METRIC name=number` lines in a command's output."""

import re
from collections import Counter
from typing import Any

from measure_widget.model import limits
from measure_widget.model.errors import FilingError
from measure_widget.model.numbers import plain_number
from measure_widget.model.quantities import tracked
from measure_widget.model.run import Run
from measure_widget.model.units import conversion, direction_of, measure_of, unit_in

_LINE = re.compile(rb"[\r\n][ \t.]*METRIC[ \t]+([^\s=]+)[ \t]*=([^\r\n]*)")  # Tests print dots.
_ANYWHERE = re.compile(rb"METRIC[ \t]+([^\s=]{1,200})=[-+]?\.?\d")
_COLOUR = re.compile(rb"\x1b\[[\d;]*[A-Za-z]")
_LONGEST_LINE = 1_000
_RATE = re.compile(r"(?i)([^\W_]+)(?:[_.]per[_.]|/|(?<=[kmg]b)_|(?<=[kmg]ib)_)([^\W_]+)$")


class MetricLines:
    """Listens to one stream."""

    def __init__(self) -> None:
        self.last: dict[bytes, bytes] = {}
        self.counts: Counter[bytes] = Counter()
        self.mentioned: set[bytes] = set()
        self._unfinished = b"\n"

    def __call__(self, piece: bytes) -> None:
        text = self._unfinished + piece
        end = max(end := text.rfind(b"\n"), text.rfind(b"\r", end + 1))
        self._unfinished = text[end : end + _LONGEST_LINE]
        if b"METRIC" in text and len(self.last) <= limits.VALUES:
            lines = _COLOUR.sub(b"", text[:end])
            for name, number in _LINE.findall(lines):
                self.last[name] = number
                self.counts[name] += 1
            if len(self.mentioned) <= limits.VALUES:
                self.mentioned.update(_ANYWHERE.findall(lines))


def printed_numbers(streams: list[MetricLines]) -> tuple[dict[str, float], list[str]]:
    """Each name's last number, and a caveat if any was printed more than once."""
    numbers, counts = dict[str, float](), Counter[bytes]()
    for stream in streams:
        stream(b"\n")
        counts += stream.counts
        for name, text in stream.last.items():
            line = (b"METRIC %s=%s" % (name, text)).decode(errors="backslashreplace").strip()
            if (number := plain_number(line.partition("=")[2])) is None:
                raise FilingError(
                    f"The line {line[:100]!r} does not end in a plain number. "
                    "A unit goes in the name, as in METRIC total_ms=12.5."
                )
            numbers[name.decode(errors="backslashreplace")] = number
    again = [name.decode(errors="backslashreplace") for name, count in counts.items() if count > 1]
    caveat = f"Printed more than once, and only the last is filed: {', '.join(again[:20])}."
    return numbers, [caveat] if again else []


def passed_over(streams: list[MetricLines]) -> str:
    """Some names that came only in the middle of a line."""
    names = {name for it in streams for name in it.mentioned}.difference(
        *(it.last for it in streams)
    )
    return b", ".join(sorted(names)[:5]).decode(errors="backslashreplace")


def as_values(
    numbers: dict[str, float], given: dict[str, Any], earlier: list[Run]
) -> dict[str, Any]:
    """Each with what its name says of it, unless the user says otherwise or has done so before."""
    unit = given.get("unit")
    told = {name: _told_by(name) for name in numbers}
    is_alike = len({own for own, _ in told.values()}) == 1
    if unit:  # It is for names with no unit, and overrules one that misleads, such as `tokens_s`.
        overrules = is_alike and not measure_of(unit)
        told |= {
            name: (unit, direction_of(unit)) for name, it in told.items() if overrules or not it[0]
        }
    before = {it.name: it for run in earlier for it in tracked(run)}
    values: dict[str, Any] = dict(numbers)
    for name, (unit, direction) in told.items():
        if was := before.get(name):
            unit = unit if conversion(unit, was.unit) or "unit" in given else unit and was.unit
            direction = direction if was.higher_is_better is None else was.higher_is_better
        if is_alike or told[name][1] is None:
            direction = given.get("higher_is_better", direction)
        if unit:
            values[name] = {"value": numbers[name], "unit": unit, "higher_is_better": direction}
    return values


def _told_by(name: str) -> tuple[str | None, bool | None]:
    """The unit that it ends in, and that unit's direction."""
    unit = unit_in(name.replace(".", "_")) or ("µs" if name.endswith("µs") else None)
    if (rate := _RATE.search(name)) and (period := measure_of(rate[2])) and period[0] == "time":
        unit = f"{rate[1]}/{'s' if period[1] == 1 else rate[2]}"
    return unit, direction_of(unit or "")
