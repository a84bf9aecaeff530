"""A claim about a single number.

Once some figure states the value, the other levels are context. A change is held against the
previous run unless its words may point to another starting point.
"""

import re
from collections.abc import Iterator
from itertools import permutations

from measure_widget.analysis.claims.data import Column
from measure_widget.analysis.claims.figures import ROUND, Figure
from measure_widget.analysis.claims.matching import DERIVED, in_terms_of, states, states_change
from measure_widget.analysis.claims.reading import Reading
from measure_widget.analysis.claims.roles import counted_nouns, role_of, stated_direction
from measure_widget.analysis.words import vocabulary, words
from measure_widget.model.numbers import format_quantity

NEAR = 3
"""A figure with no unit to go by may be meant as the value, if it is within this factor of it."""
# "Requests over 500 ms" picks what to measure; "takes over 500 ms" says what was measured.
_ASSERTS = re.compile(r"\b(?:is|are|was|were|takes?|took|stays?|now|in|has|have) (?:\w+ ){1,2}$")
_PREVIOUS_RUN = re.compile(
    r"\b(?:previous|last|prior|earlier) (?:run|time|measurement|reading)\b|\bthan before\W*$"
    r"|\bpreviously\b"
)
_PART = vocabulary("alone each slowest fastest largest smallest biggest longest")
_OTHER_BASELINE = vocabulary(
    "than since versus vs against compared relative over from on after with without above below "
    "under behind ahead this in yoy mom wow qoq year month week quarter"
)


class SingleNumber:
    def __init__(self, reading: Reading, column: Column, previous: float | None) -> None:
        self.reading = reading
        self.column = column
        self.value = column.values[0]
        self.previous = previous
        self.stated = [figure for figure in reading.figures if self._states_value(figure)]

    def contradictions(self) -> Iterator[tuple[Figure, str]]:
        """Each contradicted figure, and what the data says instead."""
        for figure in self.reading.figures:
            if figure not in self.stated and (actual := self._instead_of(figure)):
                yield figure, actual

    def _instead_of(self, figure: Figure) -> str | None:
        role, value = role_of(figure), self._show(self.value)
        if role == "change" and not (figure.kind == self.column.kind == "ratio"):
            return self._wrong_change(figure)
        if role == "aside" or self.reading.is_given(figure):
            return None
        if role == "earlier":
            return self._wrong_previous(figure)
        if self.stated:
            return self._wrong_share(figure)
        if role in ("at_least", "at_most"):
            is_claimed = _ASSERTS.search(figure.before) and self._is_near(figure)
            is_broken = (self._size_for(figure) < figure.amount) == (role == "at_least")
            if not (is_claimed and is_broken):
                return None
        return f"the value is {value}" if self._is_meant_as_value(figure) else None

    def _states_value(self, figure: Figure) -> bool:
        """The value itself, or the same fact put another way: its complement, count or share."""
        value, kind, n = self.value, self.column.kind, self.reading.n
        if states(figure, value * self.reading.per_factor(figure), self.column):
            return True
        rate = value / 100 if kind == "percent" else value
        is_rate = kind in ("percent", "unknown", "count", "ratio") and 0 <= rate <= 1
        if figure.kind == "percent":
            shares = [rate] if is_rate else [value / n] if n else []
            return any(figure.reads_as(100 * x) for share in shares for x in (share, 1 - share))
        if figure.kind == "count" and is_rate:
            out_of = self.reading.denominator(figure)
            whole = out_of.amount if out_of else n or 0
            return bool(whole) and any(
                figure.reads_as(x * whole, DERIVED) for x in (rate, 1 - rate)
            )
        return False

    def _is_meant_as_value(self, figure: Figure) -> bool:
        """With no figure that states the value, is this one an attempt to?"""
        reading, size = self.reading, self._size_for(figure)
        if self.column.kind == "percent" and (out_of := reading.denominator(figure)):
            return figure.kind == "count" and out_of.amount == reading.n
        if figure.kind == "time" and figure.amount >= max(3600, 20 * size):
            return False  # Days, beside a value of seconds, are the window that was measured.
        if figure.amount < size and _PART.intersection(words(figure.clause)) - reading.topic:
            return False
        is_resumed = figure.before and not figure.is_bracketed and reading.is_on_topic(figure)
        return (
            (reading.is_leading(figure) or bool(is_resumed))
            and reading.fits(figure, self.column, loosely=self._is_near(figure))
            and not any(states(figure, number, self.column) for number in self._related())
            and not any(abs(x - size) <= size * DERIVED for x in self._combined(figure))
        )

    def _related(self) -> Iterator[float]:
        """The previous value, and what the value and the sample's size give together."""
        if self.previous is not None:
            yield from (self.previous, self.value - self.previous)
        if n := self.reading.n:
            yield from (self.value * n, self.value / n, n - self.value)

    def _combined(self, figure: Figure) -> Iterator[float]:
        """The value may be a sum, difference, product or quotient of the claim's figures."""
        alike = [other.amount for other in self.reading.figures if other.kind == figure.kind]
        for a, b in permutations(alike, 2):
            yield from (sum(alike), a + b, a - b)
            if b and self.column.kind not in ("time", "bytes", "money"):
                yield from (a / b, 100 * a / b, 100 * abs(a - b) / b)
        for other in self.reading.figures:
            if other.kind == "count" and other is not figure and other.amount:
                yield from (figure.amount * other.amount, figure.amount / other.amount)

    def _wrong_previous(self, figure: Figure) -> str | None:
        previous = self.previous
        if previous is None or not _PREVIOUS_RUN.search(figure.sentence):
            return None
        if states(figure, previous, self.column) or not self._fits(figure):
            return None
        return f"the previous run was {self._show(previous)}"

    def _wrong_change(self, figure: Figure) -> str | None:
        before, after = self._starting_point(figure), self.value
        if before is None or not self.reading.is_on_topic(figure):
            return None
        if states_change(figure, before, after, self.column):
            if stated_direction(figure) * (after - before) >= 0 or min(before, after) < 0:
                return None
        elif self.reading.is_given(figure) or not self._could_be_change(figure):
            return None
        return f"the value went from {self._show(before)} to {self._show(after)}"

    def _starting_point(self, figure: Figure) -> float | None:
        """What a change is measured from: the claim's own "from", or else the previous run."""
        for other in self.reading.figures:
            if other.sentence == figure.sentence and other.before.endswith("from "):
                if self.previous is not None and states(other, self.previous, self.column):
                    return self.previous
                # A rough "from" cannot convict a precise percentage.
                is_precise = other.slack <= ROUND and other.step < other.written * DERIVED
                is_usable = is_precise and self.stated and other.kind == self.column.kind
                return other.amount / self.column.size if is_usable else None
        is_open = _OTHER_BASELINE.intersection(words(figure.sentence))
        return None if is_open and not _PREVIOUS_RUN.search(figure.sentence) else self.previous

    def _could_be_change(self, figure: Figure) -> bool:
        """It is relative or in the value's unit, and does not say that it is of something else."""
        if figure.kind in ("percent", "points", "ratio"):
            other = re.match(r" (?:more|less|fewer) (?!than)(\w+)", figure.after)
            return not other or other[1].removesuffix("s") in self.reading.topic
        is_bare = figure.kind == "count" and not counted_nouns(figure)
        return self._fits(figure) or (is_bare and self.column.kind in ("count", "unknown"))

    def _wrong_share(self, figure: Figure) -> str | None:
        """In "12 of 40 (45%)", the percentage belongs to the two counts."""
        for part in self.stated if figure.kind == "percent" else ():
            whole = self.reading.denominator(part)
            between = whole.after[: figure.start - whole.end] if whole else ""
            if whole and whole.amount and re.fullmatch(r"[a-z ]*\(", between):
                share = 100 * part.amount / whole.amount
                if figure.after.startswith(")") and not figure.reads_as(share, DERIVED):
                    return f"{part.text} of {whole.text} is {format_quantity(share, '%', 3)}"
        return None

    def _fits(self, figure: Figure) -> bool:
        return self.reading.fits(figure, self.column, loosely=False)

    def _size_for(self, figure: Figure) -> float:
        """The value in the figure's terms."""
        if figure.kind == "percent" != self.column.kind and abs(self.value) <= 1:
            return abs(self.value) * 100
        return abs(self.value) * (self.column.size if figure.kind != "count" else 1)

    def _is_near(self, figure: Figure) -> bool:
        size = self._size_for(figure)
        return size / NEAR <= in_terms_of(self.column, figure) <= size * NEAR

    def _show(self, number: float) -> str:
        return format_quantity(number, self.column.unit)
