"""A claim about a chart, a table or a breakdown."""

import re
from collections.abc import Iterator
from functools import cached_property
from heapq import nlargest
from itertools import accumulate, combinations, islice, pairwise, permutations

from measure_widget.analysis.arithmetic import median
from measure_widget.analysis.claims.data import Column
from measure_widget.analysis.claims.figures import Figure
from measure_widget.analysis.claims.reading import Reading, changes, fits, states
from measure_widget.analysis.claims.roles import counted_nouns, role_of, subject
from measure_widget.analysis.words import singular, words
from measure_widget.model.numbers import format_quantity

_FOCUS = 8  # Named values that are combined with each other.
_CROSSED = 6  # Columns that are combined with each other.
_ROUNDED = 0.015  # A derived figure is often worked out from rounded ones.
_SUMMARY = {"average", "mean", "median", "total", "peak", "peaked", "highest", "lowest", "sum"}
_SUBSET = re.compile(
    r"\b(?:weekend|weekday|first|last|recent|since|before|after|until|during|other|rest|remaining"
    r"|excluding|without|except|half|quarter|q[1-4]|h[12]|summer|winter|night|outside|tail)s?\b"
)
_SHARE = re.compile(r"\b(?:shares?|accounts?|accounted|makes? up|made up|represents?|contribut)")
_OUTSIDE = re.compile(
    r"\b(?:last year|year[- ]o\w+[- ]year|yoy|a year|industry|target|budget|plan|forecast|baseline"
    r"|benchmark|competitor|ago|last (?:quarter|month|release|sprint))"
)


class _View:
    """A column as one sentence sees it."""

    def __init__(self, column: Column, sentence: str, previous: Column | None) -> None:
        self.column = column
        self.values = values = column.values
        self.total = sum(values)
        self.sentence = sentence
        self.previous = previous

    @cached_property
    def named(self) -> list[int]:
        return self.column.named_in(self.sentence)

    @cached_property
    def focus(self) -> list[int]:
        """The values that the sentence names, or else those that a claim would pick."""
        values = self.values
        every = range(len(values))
        picked = [0, len(values) - 1, *nlargest(2, every, key=values.__getitem__)]
        picked.append(values.index(min(values)))
        return self.named[:_FOCUS] or list(dict.fromkeys(picked))

    @cached_property
    def parts(self) -> list[float]:
        """Sums of the values that belong together: those named, the largest, the newest."""
        values, named = self.values, [self.values[at] for at in self.named]
        sums = [sum(named), *(a + b for a, b in combinations(named[:_FOCUS], 2))]
        by_label: dict[str, float] = {}
        for at in self.named:
            for label in set(self.column.labels[at]):
                by_label[label] = by_label.get(label, 0) + values[at]
        sums += islice(by_label.values(), 2 * _FOCUS)
        if not named or re.search(
            r"\b(top|first|last|next|since|until|through|others?|together|combined)\b",
            self.sentence,
        ):
            for order in (nlargest(20, values), values[:20], values[:-21:-1]):
                sums += accumulate(order)
        return sums

    def levels(self) -> Iterator[float]:
        values, count = self.values, len(self.values)
        yield from (self.total, self.total / count, median(values))
        yield from self.parts
        yield from (self.total - part for part in [*self.parts, *(values[at] for at in self.focus)])
        if self.named:
            yield sum(values[at] for at in self.named) / len(self.named)
        if self.previous:
            yield from (*self.previous.values, sum(self.previous.values))

    def shares(self) -> Iterator[float]:
        parts = [*self.parts, *(self.values[at] for at in self.focus)]
        if not self.named and len(self.values) <= _FOCUS:
            parts += self.values
        for part in parts if self.total else ():
            yield 100 * part / self.total
            if re.search(r"\b(rest|others?|remaining|else|non|not|only)\b", self.sentence):
                yield 100 - 100 * part / self.total

    def pairs(self) -> Iterator[tuple[float, float]]:
        """The numbers that the sentence may be comparing."""
        values, count = self.values, len(self.values)
        focus = [values[at] for at in self.focus]
        yield from combinations(focus, 2)
        if not self.named:
            yield from pairwise(values[-_FOCUS:])
        for at in self.focus if count > 1 else ():
            value, rest = values[at], self.total - values[at]
            others = [values[at - 1], values[0], values[-1], *nlargest(2, values), min(values)]
            if re.search(
                r"average|mean|median|typical|usual|normal|others?|rest|combined", self.sentence
            ):
                others += [rest, rest / (count - 1), self.total / count, median(values)]
            if (
                len(self.named) < 2
                or len(others) > 6
                or re.search(r"\b(any|next|previous|before)\b", self.sentence)
            ):
                yield from ((other, value) for other in others)
        if self.previous:
            earlier = dict(zip(self.previous.labels, self.previous.values, strict=True))
            yield sum(earlier.values()), self.total
            for at in self.focus:
                yield earlier.get(self.column.labels[at], values[at]), values[at]


def contradictions(
    reading: Reading, columns: list[Column], previous: list[Column]
) -> Iterator[tuple[Figure, str]]:
    """Each contradicted figure, and what the data says instead."""
    earlier = {(column.name, column.unit): column for column in previous}
    seen: dict[str, list[_View]] = {}
    for figure in reading.figures:
        role = role_of(figure)
        if role not in ("level", "change", "earlier") or reading.is_given(figure):
            continue
        if figure.sentence not in seen:
            seen[figure.sentence] = [
                _View(column, figure.sentence, earlier.get((column.name, column.unit)))
                for column in columns
            ]
        views = seen[figure.sentence]
        if role == "level" and (actual := _mislabelled(figure, reading, columns)):
            yield figure, actual
        elif _is_about_data(figure, reading, views) and not _is_explained(figure, reading, views):
            yield figure, "no value, sum, share or difference in the data comes to that"


def _is_explained(figure: Figure, reading: Reading, views: list[_View]) -> bool:
    is_change = role_of(figure) == "change"
    for view in views:
        column = view.column
        can_be_value = (
            figure.kind not in ("percent", "ratio")
            or column.measure[0] in (figure.kind, "unknown")
            or max(view.values) <= 1
        )
        if can_be_value and _any_stated(figure, view):
            return True
        if figure.kind == "percent" and not is_change:
            shares = [*view.shares()]
            shares += (
                [100 * part / reading.n for part in (view.total, *view.parts, *view.values[:50])]
                if reading.n
                else []
            )
            shares += (
                [100 - view.values[at] * x for at in view.focus for x in (1, 100)]
                if can_be_value
                else []
            )
            if any(figure.reads_as(share, _ROUNDED) for share in shares):
                return True
            if not re.match(r" of\b", figure.after):
                continue
        for before, after in view.pairs():
            if any(figure.reads_as(x, _ROUNDED) for x in changes(figure, before, after, column)):
                return True
    return _across_columns(figure, views) or _among_figures(figure, reading)


def _any_stated(figure: Figure, view: _View) -> bool:
    column = view.column
    return any(states(figure, value, column) for value in _nearest(figure, view.values)) or any(
        states(figure, level, column, slack=0.003) for level in view.levels()
    )


def _nearest(figure: Figure, values: list[float]) -> list[float]:
    return values


def _across_columns(figure: Figure, views: list[_View]) -> bool:
    """Sums, shares, gaps and quotients of one row's values, or of the columns' totals."""
    views = [view for view in views if len(view.values) == len(views[-1].values)]
    if len(views) < 2:
        return False
    first = views[0]
    rows = [[view.values[at] for view in views] for at in {*first.focus, *views[-1].focus}]
    rows.append([view.total for view in views])
    rows.append([view.total / len(view.values) for view in views])
    if first.named:
        rows.append([sum(view.values[at] for at in first.named) for view in views])
    whole = sum(view.total for view in views)
    for row in rows:
        total = sum(row)
        if states(figure, total, first.column) or (
            figure.kind == "percent" and whole and figure.reads_as(100 * total / whole)
        ):
            return True
        if (
            figure.kind == "percent"
            and total
            and any(figure.reads_as(100 * x / total) for x in row)
        ):
            return True
        for (a, one), (b, _) in permutations(zip(row[:_CROSSED], views, strict=False), 2):
            derived = [*changes(figure, a, b, one.column)]
            derived += [100 * a / b] if figure.kind == "percent" and b else []
            if any(figure.reads_as(x, _ROUNDED) for x in derived):
                return True
            if figure.kind != "percent" and any(
                states(figure, x, one.column, 0.003) for x in (a * b, b and a / b)
            ):
                return True
    return any(
        states(figure, mean, one.column, _ROUNDED)
        for one, other in permutations(views[:_CROSSED], 2)
        for mean in _weighted(one, other)
    )


def _weighted(values: _View, weights: _View) -> Iterator[float]:
    """The weighted sum and mean, of all rows and of each named group of rows."""
    groups: dict[str, list[int]] = {"": list(range(len(values.values)))}
    for at in values.named[: 4 * _FOCUS]:
        for label in set(values.column.labels[at]):
            groups.setdefault(label, []).append(at)
    for rows in groups.values():
        summed = sum(values.values[at] * weights.values[at] for at in rows)
        if whole := sum(weights.values[at] for at in rows):
            yield from (summed, summed / whole, sum(values.values[at] for at in rows) / whole)


def _among_figures(figure: Figure, reading: Reading) -> bool:
    """A share or change of two other figures in the sentence; those are judged for themselves."""
    others = [o for o in reading.figures if o is not figure and o.sentence == figure.sentence]
    for one, other in permutations(others[:_FOCUS], 2):
        if one.kind == other.kind and other.amount:
            column = Column("", {"time": "s", "bytes": "B", "percent": "%"}.get(one.kind), [], [])
            derived = (
                [*changes(figure, one.amount, other.amount, column)]
                if role_of(figure) == "change"
                else []
            )
            derived += (
                [100 * one.amount / other.amount]
                if figure.kind == "percent" and one.kind != "percent"
                else []
            )
            if any(figure.reads_as(x, _ROUNDED) for x in derived):
                return True
    return False


def _is_about_data(figure: Figure, reading: Reading, views: list[_View]) -> bool:
    """Whether the figure says something that the filed numbers would have to bear out."""
    role, sentence = role_of(figure), figure.sentence
    named = any(view.named for view in views)
    about = subject(figure)
    on_topic = not about or bool(about & (reading.topic | _SUMMARY))
    if not on_topic and not any(view.column.named_in(figure.before) for view in views):
        first = figure is reading.figures[0]
        if not (first or any(view.column.named_in(figure.after[:30]) for view in views)):
            return False
    if {
        word for word in words(sentence) if re.fullmatch(r"p\d+", word)
    } - reading.topic and not named:
        return False
    if role != "level" and _OUTSIDE.search(sentence):
        return False
    if role == "earlier" and not re.match(r"[^,;]* to \W?\d", figure.after):
        return False
    if _SUBSET.search(sentence) and (
        len(views[0].values) > 3
        and re.search(r"averag|mean|median|typical|total|combined|usual", sentence)
        or not named
        and role == "change"
    ):
        return False
    if figure.kind == "ratio" or (figure.kind in ("percent", "points") and role == "change"):
        return len(views[-1].values) > 1 and (
            named
            or not re.search(r"\b(than|vs|versus|against|compared)\b", sentence)
            or len(views) == 1
        )
    if figure.kind == "percent" and not any(fits(figure, v.column, reading) for v in views):
        is_share = figure.after.startswith((" of ", ")")) or _SHARE.search(sentence)
        cut = re.search(
            r"(?i)\b(top|largest|biggest|slowest|most|limit|head)\b",
            f"{reading.run.title} {reading.run.query}",
        )
        whole = set(map(singular, words(figure.after)[:4])) & (reading.topic | {"total", "all"})
        return (
            bool(is_share) and not cut and (named or bool(whole)) and _counts_whole(figure, whole)
        )
    if (
        figure.kind == "count"
        and figure.amount <= max(12, len(views[-1].values))
        and not (named and counted_nouns(figure) & reading.topic)
    ):
        return False  # It may count rows, or be a rank.
    return any(
        fits(figure, view.column, reading, loosely=named and _in_range(figure, view))
        for view in views
    )


def _counts_whole(figure: Figure, whole: set[str]) -> bool:
    """ "Of" something else, such as "of its visitors", is not a share of the data's total."""
    return bool(whole) or not figure.after.startswith(" of ")


def _in_range(figure: Figure, view: _View) -> bool:
    named = [abs(view.values[at]) for at in view.focus]
    return (
        min(named) / 2
        <= figure.written
        * (
            figure.amount / figure.written
            if figure.kind in ("count", "money") and figure.written
            else 1
        )
        <= max(named) * 2
    )


def _mislabelled(figure: Figure, reading: Reading, columns: list[Column]) -> str | None:
    """ "Mobile has 420", when 420 is another label's value."""
    verb = re.search(r" (?:is|has|had|was|at|takes|took|with|costs) $", figure.before)
    if not verb or len(columns) != 1 or "respectively" in figure.sentence:
        return None
    column, owner = columns[0], figure.before[: verb.start()].removeprefix("the ")
    own = [at for at, row in enumerate(column.labels) if owner in row]
    if (
        len(own) != 1
        or len(column.named_in(figure.sentence)) > 1
        and figure is not reading.figures[0]
    ):
        return None
    value = column.values[own[0]]
    if states(figure, value, column) or not fits(figure, column, reading):
        return None
    if " and " in figure.sentence.partition(figure.text.lower())[0]:
        return None
    if any(states(figure, other, column) for other in column.values):
        return f"the data has {format_quantity(value, column.unit)} for {owner}"
    return None
