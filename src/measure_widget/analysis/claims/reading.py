"""A claim beside its run: what it is about, and how its figures map to the data's units."""

import re
from collections.abc import Iterator
from functools import cached_property

from measure_widget.analysis.claims.data import Column
from measure_widget.analysis.claims.figures import Figure
from measure_widget.analysis.claims.roles import FILLER, LINKING, counted_nouns
from measure_widget.analysis.units import measure_of
from measure_widget.analysis.words import singular, words
from measure_widget.model.content import Content

# Where the data names no unit, it may be in any of these.
_SIZES = {"time": (1, 1e-3, 60, 3600, 86_400, 1e-6, 1e-9), "bytes": (1, 1e3, 1e6, 1e9, 1e12)}
_SEARCHED_CHARS = 20_000
_PER = re.compile(r"(?: ?[^\W\d]+){0,2}?(?: ?/ ?| per | an? | each )([^\W\d]+)")
_SCOPE = re.compile(r"\b(?:in|on|for|with|over|from|at|of|and|by) $")


class Reading:
    def __init__(self, run: Content, figures: list[Figure]) -> None:
        self.run = run
        self.claim = run.claim
        self.figures = figures
        self.n = run.sample.n if run.sample else None

    @cached_property
    def topic(self) -> set[str]:
        """The words with which the filing names what it measures."""
        run = self.run
        names = [run.title, run.unit or ""]
        if run.chart:
            names += [run.chart.y_label or "", *(series.name for series in run.chart.series)]
        if run.table:
            names += run.table.columns
        return {
            singular(word) for name in names for word in words(name[:200]) if word not in FILLER
        }

    def is_given(self, figure: Figure) -> bool:
        """Whether the filing has this number outside its data: in the query, say, or the sample."""
        numbers = self._given
        return (
            figure.written in numbers
            or figure.amount in numbers
            or any(map(figure.reads_as, self._sample))
        )

    @cached_property
    def _given(self) -> set[float]:
        run = self.run
        texts = [run.title, run.question, run.source, *run.caveats, run.query]
        if run.chart:
            texts += [series.name for series in run.chart.series]
            texts += [str(p.x) for p in run.chart.series[0].points if run.chart.x_type != "time"]
        if run.table:
            texts += run.table.columns
            texts += [cell for row in run.table.rows for cell in row if isinstance(cell, str)]
        if run.breakdown:
            texts += [segment.name for segment in run.breakdown.segments]
        text = " ".join(text[:_SEARCHED_CHARS] for text in texts if text)[: 5 * _SEARCHED_CHARS]
        text = re.sub(r"\d{4}-\d\d(-\d\d)?|(?<=\d)[,_](?=\d{3}\b)", "", text)
        return set(map(float, re.findall(r"(?<![\w.$])\d+(?:\.\d+)?", text.replace("$", " "))))

    @cached_property
    def _sample(self) -> list[float]:
        sample = self.run.sample
        if sample is None:
            return []
        counts = [sample.n, sample.missing, sample.rows_before_join, sample.rows_after_join]
        numbers = [float(count) for count in counts if count is not None]
        if sample.n and sample.missing:
            n, missing = sample.n, sample.missing
            numbers += [n - missing, n + missing, 100 * missing / n, 100 * missing / (n + missing)]
        return numbers

    def denominator(self, figure: Figure) -> float | None:
        """The 40 of "12 of 40"."""
        for other in self.figures:
            between = self.claim[figure.end : other.start]
            if re.fullmatch(r"(?: \w+)? (?:of|out of|in)(?: the| all| our| every)? ", between):
                return other.amount if other.kind == "count" else None
        return None

    def per_factor(self, figure: Figure) -> float:
        """What turns the data's rate into the figure's: 60, for "per minute" against `req/s`."""
        said, filed = _PER.match(figure.after), _PER.match(self.run.unit or "")
        periods = [measure_of(per[1]) for per in (said, filed) if per]
        if len(periods) == 2 and periods[0] and periods[1]:
            return periods[0][1] / periods[1][1]
        return 1

    def is_other_rate(self, figure: Figure) -> bool:
        """Whether it is per something that the data is not: "$40 a day" beside a month's bill."""
        said = _PER.match(figure.after)
        if not said or singular(said[1]) in self.topic:
            return False
        is_period = measure_of(said[1]) or said[1] in ("month", "year")
        if is_period and re.search(r"/|\bper\b|ps$", self.run.unit or ""):
            return self.per_factor(figure) == 1 and said[1] not in ("s", "sec", "second")
        return f"{said[1]}ly".replace("day", "dai") not in self.topic


def states(figure: Figure, number: float, column: Column, slack: float = 0.0) -> bool:
    """Whether the figure is this number of the column's, in any fitting unit."""
    kind, size = column.measure
    if figure.kind == kind == "bytes":
        # KB, MB and GB are written for powers of 1,000 and of 1,024 alike.
        return any(figure.reads_as(number * size * 1.024**i, slack) for i in range(-4, 5))
    if figure.kind == kind:
        return figure.reads_as(number * size, slack)
    if figure.kind in _SIZES and kind in ("unknown", "count"):
        drift = (1, 1.024, 1.024**2, 1.024**3) if figure.kind == "bytes" else (1,)
        sizes = _SIZES[figure.kind]
        return any(
            figure.reads_as(number * x * d**i, slack) for x in sizes for d in drift for i in (1, -1)
        )
    if figure.kind in ("percent", "points") and kind not in _SIZES:
        return figure.reads_as(number, slack) or figure.reads_as(number * 100, slack)
    if kind == "count" and re.search(
        r"(?i)cents?$|pence|thousand|million|^\W?[km]\b", column.unit or ""
    ):
        return any(figure.reads_as(number * x, slack) for x in (0.01, 1, 1e3, 1e6))
    is_fraction = kind == "percent" and figure.reads_as(number / 100, slack) and figure.step < 1
    return figure.kind not in _SIZES and (figure.reads_as(number, slack) or is_fraction)


def fits(figure: Figure, column: Column, reading: Reading, loosely: bool = False) -> bool:
    """Whether the figure is the same sort of thing as the column's values.

    `loosely` also admits one that does not show it by its unit or its noun.
    """
    kind = column.measure[0]
    if reading.is_other_rate(figure):
        return False
    if figure.kind == "percent" and kind in ("unknown", "count", "ratio"):
        named = re.search(
            r"(?i)rate|share|ratio|fraction|proportion|accuracy|coverage",
            f"{column.name} {column.unit} {reading.run.title}",
        )
        return all(0 <= value <= 1 for value in column.values) and bool(
            named or any(value % 1 for value in column.values)
        )
    if figure.kind != "count":
        return figure.kind == kind or (kind == "unknown" and loosely)
    if re.fullmatch(r"(19|20)\d\d", figure.text) and not counted_nouns(figure) & reading.topic:
        return False  # A year.
    last = (words(figure.before) or [""])[-1]
    nouns = counted_nouns(figure)
    if not nouns:  # After a name it is a version or a code: "Python 3.12", "HTTP 500".
        linked = last in LINKING - {"of", "with"} or figure.before.endswith(
            (": ", "= ", "by ", "from ")
        )
        return (linked or not last) and (loosely or kind in ("unknown", "count"))
    if kind not in ("unknown", "count"):
        return False
    if (
        last
        and last not in FILLER
        and not figure.before.endswith(": ")
        and _is_name(figure, reading)
    ):
        return False
    own = {singular(word) for word in words(f"{column.unit or ''} {column.name}")}
    if nouns & own:
        return True
    if _SCOPE.search(figure.before) and last not in ("at", "by"):
        return False
    return loosely or (column.unit is None and bool(nouns & reading.topic))


def _is_name(figure: Figure, reading: Reading) -> bool:
    """A capital before a plain number, as in "Node 20 builds"."""
    return (
        bool(re.search(r"\b[A-Z]\w* $", reading.claim[: figure.start]))
        and figure.text.replace(".", "").isdigit()
        and len(figure.text) < 5
    )


def changes(figure: Figure, before: float, after: float, column: Column) -> Iterator[float]:
    """The ways in which a figure of this kind can describe one number against another."""
    kind, size = column.measure
    gap = after - before
    ratios = [after / before, before / after] if before and after else []
    if figure.kind == "ratio":
        yield from ratios
    elif figure.kind == "percent":
        yield from (100 * gap / base for base in (before, after) if base)
        yield from (100 * ratio for ratio in ratios if figure.after.startswith(" of"))
    if figure.kind in ("percent", "points"):
        yield from (
            (gap, 100 * gap)
            if kind not in _SIZES
            and (kind == "percent" or figure.kind == "points" or max(before, after) <= 1)
            else ()
        )
    elif figure.kind != "ratio" and states(figure, gap, column, slack=0.03):
        yield figure.amount
