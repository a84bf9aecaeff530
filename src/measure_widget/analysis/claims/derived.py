"""The numbers that follow from a chart or table: sums, shares, differences and ratios.

With every combination allowed, nearly any figure would follow. So the words of a sentence choose
which values are combined, and how.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, combinations, pairwise, permutations

from measure_widget.analysis.claims.data import Column
from measure_widget.analysis.claims.figures import Figure
from measure_widget.analysis.claims.matching import DERIVED, scales, states, states_change
from measure_widget.analysis.words import vocabulary, words

FOCUS = 8
"""How many values are combined with each other."""
_CROSSED = 5  # Columns that are combined with each other.
_FEW_ROWS = 3  # So few that naming one implies the others.
_RUN = 20  # The most values in a sum such as "the top ten".
_SEVERAL = vocabulary("top first last next since until through other others together combined")
_REST = vocabulary("rest other others remaining else non not only outside without except besides")
_TYPICAL = vocabulary(
    "average averages averaged mean median typical usual normal other others rest combined"
)
_NEIGHBOUR = vocabulary("any next previous before")


class Summary:
    """What is worked out once for a column."""

    def __init__(self, column: Column, previous: Column | None) -> None:
        self.column, self.previous = column, previous
        self.values = column.values
        self.total = sum(self.values)
        self.mean = self.total / len(self.values)
        self.ordered = sorted(self.values)
        self.middles = [self.ordered[(len(self.values) - odd) // 2] for odd in (0, 1)]
        self.middles.append(sum(self.middles) / 2)
        self._sizes = sorted(map(abs, [*self.values, *(previous.values if previous else ())]))

    @cached_property
    def rows(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for at, labels in enumerate(self.column.labels):
            for label in set(labels):
                rows.setdefault(label, []).append(at)
        return rows

    @cached_property
    def earlier(self) -> dict[tuple[str, ...], float]:
        before = self.previous
        return dict(zip(before.labels, before.values, strict=True)) if before else {}

    def can_state(self, figure: Figure) -> bool:
        """A count of 45 is not "45%", unless the column has no unit."""
        is_relative = figure.kind in ("percent", "ratio")
        return (
            not is_relative or self.column.kind in (figure.kind, "unknown") or self.ordered[-1] <= 1
        )

    def has(self, figure: Figure, label: str | None = None) -> bool:
        """Whether the figure is one of the label's values, or else any value of either run."""
        if not self.can_state(figure):
            return False
        if label and len(rows := self.rows.get(label, ())) <= FOCUS:
            return any(states(figure, self.values[at], self.column) for at in rows)
        for factor in scales(figure, self.column):
            at = bisect_left(self._sizes, figure.amount / factor)
            if any(figure.reads_as(x * factor) for x in self._sizes[max(0, at - 1) : at + 1]):
                return True
        return False


class View:
    """A column as one sentence sees it, given the labels that the sentence names."""

    def __init__(self, summary: Summary, sentence: str, labels: set[str]) -> None:
        self.summary, self.column, self.values = summary, summary.column, summary.values
        self.words = set(words(sentence))
        self.groups = [summary.rows[label] for label in sorted(labels) if label in summary.rows]
        self.named = sorted({at for rows in self.groups for at in rows})
        notable = map(self.values.index, (*summary.ordered[-2:], summary.ordered[0]))
        self.focus = self.named[:FOCUS] or sorted({0, len(self.values) - 1, *notable})

    def sum_of(self, rows: list[int]) -> float:
        return sum(map(self.values.__getitem__, rows))

    @cached_property
    def parts(self) -> list[float]:
        """Values and sums that belong together: those named, the largest, the newest."""
        focus = [self.values[at] for at in self.focus]
        parts = [*focus, *map(self.sum_of, self.groups[:FOCUS])]
        if self.named:
            parts += [self.sum_of(self.named), *map(sum, combinations(focus, 2))]
            parts.append(sum(self.values[self.named[0] : self.named[-1] + 1]))
        if not self.named or self.words & _SEVERAL:
            for order in (self.summary.ordered[::-1], self.values, self.values[::-1]):
                parts += accumulate(order[:_RUN])
        return parts

    def levels(self) -> Iterator[float]:
        summary = self.summary
        yield from (summary.total, *self.parts)
        if not self.named or self.words & _TYPICAL:
            yield from (summary.mean, *summary.middles)
        yield from (summary.total - part for part in self.parts)
        yield from (self.sum_of(rows) / len(rows) for rows in (self.named, *self.groups) if rows)
        if summary.previous:
            yield sum(summary.previous.values)
            yield from (summary.earlier.get(self.column.labels[at], 0) for at in self.focus)

    def shares(self, n: int | None) -> Iterator[float]:
        total = self.summary.total
        parts = self.parts + (self.values if not self.named and len(self.values) <= FOCUS else [])
        shares = [100 * part / whole for whole in (total, n) if whole for part in parts]
        yield from shares
        if n:
            yield 100 * total / n
        if self.words & _REST:
            yield from (100 - share for share in shares)
        if self.column.kind == "percent" or self.summary.ordered[-1] <= 1:
            scale = 1 if self.column.kind == "percent" else 100
            yield from (100 - self.values[at] * scale for at in self.focus)

    def pairs(self) -> Iterator[tuple[float, float]]:
        """The numbers that the sentence may be comparing."""
        summary, values = self.summary, self.values
        yield from combinations((values[at] for at in self.focus), 2)
        yield from combinations(map(self.sum_of, self.groups[:FOCUS]), 2)
        if not self.named:
            yield from pairwise(values[-FOCUS:])
        for at in self.focus if len(values) > 1 else ():
            others, rest = [], summary.total - values[at]
            if len(self.named) < 2 or self.words & _NEIGHBOUR:
                others += [values[at - 1], values[0], values[-1]]
                others += [*summary.ordered[:2], *summary.ordered[-2:]]
            if self.words & _TYPICAL:
                others += [rest, rest / (len(values) - 1), summary.mean, *summary.middles]
            yield from ((other, values[at]) for other in others)
        if summary.previous:
            yield sum(summary.previous.values), summary.total
            for at in self.focus:
                yield summary.earlier.get(self.column.labels[at], values[at]), values[at]


def follows(figure: Figure, views: list[View], is_change: bool, n: int | None) -> bool:
    """Whether the figure can be worked out from the data."""
    is_share = figure.kind == "percent" and not is_change
    for view in views:
        column = view.column
        if view.summary.can_state(figure) and any(states(figure, x, column) for x in view.levels()):
            return True
        if is_share and any(figure.reads_as(share, DERIVED) for share in view.shares(n)):
            return True
        is_of_another = len(view.groups) != 1 and figure.after.startswith(" of")
        may_compare = not is_share or is_of_another or figure.after.startswith((" as", ")"))
        if may_compare and any(states_change(figure, a, b, column) for a, b in view.pairs()):
            return True
    aligned = [view for view in views if len(view.values) == len(views[-1].values)]
    return len(aligned) > 1 and _across_columns(figure, aligned)


def _across_columns(figure: Figure, views: list[View]) -> bool:
    """Sums, shares, gaps and quotients within one row, or one set of rows."""
    first, everything = views[0], list(range(len(views[0].values)))
    is_small = len(everything) <= _FEW_ROWS
    row_sets = [
        [at] for at in (everything if is_small else sorted({*first.focus, *views[-1].focus}))
    ]
    row_sets += [rows for rows in (everything, first.named, *first.groups[:FOCUS]) if len(rows) > 1]
    whole = sum(view.summary.total for view in views)
    for rows in row_sets:
        sums = [view.sum_of(rows) for view in views]
        if states(figure, total := sum(sums), first.column):
            return True
        shares = [x / total for x in sums if total] + [total / whole if whole else 0]
        if figure.kind == "percent" and any(figure.reads_as(100 * share) for share in shares):
            return True
    for one, other in permutations(views[:_CROSSED], 2):
        if _across_two(figure, one, other, row_sets):
            return True
    return False


def _across_two(figure: Figure, one: View, other: View, row_sets: list[list[int]]) -> bool:
    quotients, weighted = [], []
    for rows in row_sets:
        a, b = one.sum_of(rows), other.sum_of(rows)
        if states_change(figure, a / len(rows), b / len(rows), one.column):
            return True
        product = sum(one.values[at] * other.values[at] for at in rows)
        if states_change(figure, a, b, one.column) or states(figure, product, one.column):
            return True
        if b:
            quotients.append(a / b)
            weighted.append(product / b)
    if figure.kind == "percent" and any(figure.reads_as(100 * x, DERIVED) for x in quotients):
        return True
    for numbers in (quotients, weighted):
        if one.summary.can_state(figure) and any(states(figure, x, one.column) for x in numbers):
            return True
        pairs = combinations(numbers, 2) if one.named else ()
        if any(states_change(figure, a, b, one.column) for a, b in pairs):
            return True
    return False
