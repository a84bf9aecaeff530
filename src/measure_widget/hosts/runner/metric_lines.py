"""The `METRIC name=number` lines in a command's output."""

import re
from collections import Counter
from typing import Any

from measure_widget.model import limits
from measure_widget.model.errors import FilingError
from measure_widget.model.numbers import plain_number
from measure_widget.model.units import measure_of, unit_in

_LINE = re.compile(rb"[\r\n][ \t]*METRIC[ \t]+([^\s=]+)[ \t]*=([^\r\n]*)")
_LONGEST_LINE = 1_000
_RATE = re.compile(r"([^\W_]+)[_.]per[_.](?:s|sec|second)$", re.IGNORECASE)


class MetricLines:
    """Listens to one stream."""

    def __init__(self) -> None:
        self.last: dict[bytes, bytes] = {}
        self.counts: Counter[bytes] = Counter()
        self._unfinished = b"\n"

    def __call__(self, piece: bytes) -> None:
        text = self._unfinished + piece
        end = max(text.rfind(b"\n"), text.rfind(b"\r"))
        self._unfinished = text[end : end + _LONGEST_LINE]
        if b"METRIC" in text and len(self.last) <= limits.VALUES:
            for name, number in _LINE.findall(text, 0, end):
                self.last[name] = number
                self.counts[name] += 1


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


def as_value(name: str, number: float) -> dict[str, Any]:
    """With the unit that its name ends in. A time or a size is a cost, and a rate is a gain."""
    if rate := _RATE.search(name):
        return {"value": number, "unit": f"{rate[1]}/s", "higher_is_better": True}
    unit = unit_in(name.replace(".", "_")) or ("µs" if name.endswith("µs") else None)
    is_cost = unit and measure_of(unit)
    return {"value": number, "unit": unit, "higher_is_better": False if is_cost else None}
