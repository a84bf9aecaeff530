"""One quantity's recent values on a line."""

import math
import struct
from base64 import b64decode, b64encode
from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from measure_widget.analysis.likeness import same_statistic
from measure_widget.analysis.mark import Mark
from measure_widget.model.units import conversion


class Jump(NamedTuple):
    """A shift, as a stretch keeps it."""

    number: int
    mark: Mark
    before: float
    after: float


@dataclass
class Stretch:
    """The values of one quantity since its method last changed, in its newest unit."""

    method: str
    unit: str | None
    statistic: str | None
    numbers: list[int] = field(default_factory=list)
    """Those of the runs that the values are from."""
    values: list[float] = field(default_factory=list)
    errors: list[float] = field(default_factory=list)
    """The standard error that each run gave for its value, or 0."""
    final: list[Jump] = field(default_factory=list)

    def packed(self) -> list[Any]:
        """For JSON. A line may hold 150,000 values, which as text are slow to write and read."""
        numbers = self.numbers
        is_unbroken = len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1
        errors = _pack(self.errors) if any(self.errors) else None
        likeness = [self.method, self.unit, self.statistic]
        return [
            likeness,
            numbers[0] if is_unbroken else numbers,
            _pack(self.values),
            errors,
            self.final,
        ]

    @classmethod
    def unpacked(cls, stored: list[Any]) -> Self:
        (method, unit, statistic), numbers, packed, errors, final = stored
        values = _unpack(packed)
        return cls(
            method,
            unit,
            statistic,
            list(range(numbers, numbers + len(values))) if isinstance(numbers, int) else numbers,
            values,
            _unpack(errors) if errors else [0.0] * len(values),
            [Jump(number, Mark(*mark), before, after) for number, mark, before, after in final],
        )

    def factor_to(self, method: str, unit: str | None, statistic: str | None) -> float | None:
        """What turns its values into that unit, or `None` if they are not of the same thing."""
        if method != self.method or not same_statistic(statistic, self.statistic):
            return None
        if unit == self.unit:
            return 1
        factor = conversion(self.unit, unit)
        sizes = [*self.values, *self.errors, *(x for jump in self.final for x in jump[2:])]
        fits = factor and math.isfinite(max(map(abs, sizes), default=0) * factor)
        return factor if fits else None

    def convert(self, factor: float) -> None:
        self.values = [value * factor for value in self.values]
        self.errors = [error * factor for error in self.errors]
        self.final = [
            jump._replace(before=jump.before * factor, after=jump.after * factor)
            for jump in self.final
        ]

    def holds(self, number: int) -> bool:
        at = bisect_left(self.numbers, number)
        return self.numbers[at : at + 1] == [number]


def _pack(values: list[float]) -> str:
    return b64encode(struct.pack(f"<{len(values)}d", *values)).decode()


def _unpack(text: str) -> list[float]:
    data = b64decode(text)
    return list(struct.unpack_from(f"<{len(data) // 8}d", data))
