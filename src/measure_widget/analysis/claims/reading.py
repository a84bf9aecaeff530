"""A claim beside its run: what it is about, and which of its figures speak of the data."""

import re
from functools import cached_property

from measure_widget.analysis.claims.data import Column
from measure_widget.analysis.claims.figures import Figure
from measure_widget.analysis.claims.roles import FILLER, LINKING, counted_nouns, role_of, subject
from measure_widget.analysis.words import singular, vocabulary, words
from measure_widget.model.content import Content
from measure_widget.model.units import measure_of

_SEARCHED_CHARS = 100_000
_PER = re.compile(r"(?: ?[^\W\d]+){0,2}?(?: ?/ ?| per | an? | each )([^\W\d]+)")
_OUT_OF = re.compile(r"(?: \w+){0,2}? (?:of|out of|in)(?: the| all| our| every)? ")
_SCOPE = vocabulary("in on for with over from of")
_ANOTHER = re.compile(r"\b(?:p\d+|old|annual|annualised|annualized|yearly)\b")
_RATES = vocabulary("rate share ratio fraction proportion accuracy coverage")


class Reading:
    def __init__(self, run: Content, figures: list[Figure]) -> None:
        self.run = run
        self.figures = figures
        self.n = run.sample.n if run.sample else None

    @cached_property
    def topic(self) -> set[str]:
        """The words with which the filing names what it measures."""
        run = self.run
        names = [run.title, run.unit or ""]
        names += run.values or ()
        if run.chart:
            names += [run.chart.y_label or "", *(series.name for series in run.chart.series)]
        if run.table:
            names += run.table.columns
        named = {word for name in names for word in words(name[:200])}
        return set(map(singular, named - FILLER))

    def is_leading(self, figure: Figure) -> bool:
        """Whether no earlier clause gives a quantity: a claim's finding comes first."""
        opening = figure.start - len(figure.before)
        return not figure.is_bracketed and not any(
            other.end < opening
            and role_of(other) in ("level", "change")
            and (other.kind != "count" or counted_nouns(other) & self.topic)
            for other in self.figures
        )

    def is_on_topic(self, figure: Figure) -> bool:
        """Whether its subject is what was measured. A later clause may name nothing besides."""
        about = subject(figure)
        return about <= self.topic or (bool(about & self.topic) and self.is_leading(figure))

    def is_given(self, figure: Figure) -> bool:
        """Whether the filing has this number outside its data: in the query, say, or the sample."""
        is_written = figure.written in self._written or figure.amount in self._written
        return is_written or any(map(figure.reads_as, self._sample))

    def fits(self, figure: Figure, column: Column, loosely: bool) -> bool:
        """Whether the figure is the same sort of thing as the column's values.

        `loosely` also admits one that does not show it by its unit or its noun.
        """
        if self.is_of_another(figure):
            return False
        if figure.kind == "count":
            return self._count_fits(figure, column, loosely)
        if figure.kind == "percent" and column.kind in ("unknown", "count", "ratio"):
            values = column.values
            are_fractions = min(values) >= 0 and max(values) <= 1
            if are_fractions and (_RATES & self.topic or any(value % 1 for value in values)):
                return True
            return column.kind == "unknown" and loosely and bool(_RATES & self.topic)
        return figure.kind == column.kind or (column.kind == "unknown" and loosely)

    def _count_fits(self, figure: Figure, column: Column, loosely: bool) -> bool:
        nouns, last = counted_nouns(figure), (words(figure.before) or [""])[-1]
        if re.fullmatch(r"(19|20)\d\d", figure.text) and not nouns & self.topic:
            return False  # A year.
        is_count = column.kind in ("unknown", "count")
        opens_sentence = not figure.sentence.partition(figure.text.lower())[0].strip()
        is_linked = opens_sentence or last in LINKING or figure.before.endswith((": ", "= "))
        if last == "of":  # "A perplexity of 24.9", but not "12 of 40".
            is_linked = bool(self.topic.intersection(map(singular, words(figure.before)[-2:])))
        if not nouns:  # After any other word, it is a version or a code: "pandas 2.1".
            return is_linked and (loosely or is_count)
        if not is_count or (last and last not in FILLER and self._follows_name(figure)):
            return False
        if nouns & set(map(singular, words(f"{column.unit or ''} {column.name[:200]}"))):
            return loosely or last != "all"  # "All 412 tests pass", beside no failures.
        return last not in _SCOPE and (loosely or (not column.unit and bool(nouns & self.topic)))

    def _follows_name(self, figure: Figure) -> bool:
        """As in "Node 20 builds"."""
        return len(figure.text) < 5 and bool(
            re.search(r"\b[A-Z]\w* $", self.run.claim[: figure.start])
        )

    def denominator(self, figure: Figure) -> Figure | None:
        """The 40 of "12 of 40"."""
        for other in self.figures[self.figures.index(figure) + 1 :][:1]:
            if other.kind == "count" and _OUT_OF.fullmatch(
                figure.after[: other.start - figure.end]
            ):
                return other
        return None

    def per_factor(self, figure: Figure) -> float:
        """What turns the data's rate into the figure's: 60, for "per minute" against `req/s`."""
        filed = _PER.match(self.run.unit or "")
        said = filed and _PER.match(figure.after)
        if filed and said and (one := measure_of(said[1])) and (other := measure_of(filed[1])):
            return one[1] / other[1]
        return 1

    def is_of_another(self, figure: Figure) -> bool:
        """Whether its words name another quantity: p99 beside p95, "$40 a day" beside a bill."""
        named = set(_ANOTHER.findall(figure.sentence.removesuffix(figure.after)))
        if named and named - self.topic - set(_ANOTHER.findall(self._text)):
            return True
        said = _PER.match(figure.after)
        if not said or singular(said[1]) in self.topic:
            return False
        if said[1] in ("s", "sec", "second") and re.search(r"(/s|/sec|ps)$", self.run.unit or ""):
            return False
        adverb = "daily" if said[1] == "day" else f"{said[1]}ly"
        return adverb not in self.topic and self.per_factor(figure) == 1

    @cached_property
    def _written(self) -> set[float]:
        text = re.sub(r"\d{4}-\d\d\S*|(?<=\d)[,_](?=\d{3}\b)", "", self._text)
        return set(map(float, re.findall(r"(?<![\w.])\d+(?:\.\d+)?", text)))

    @cached_property
    def _text(self) -> str:
        """The filing's words outside the claim."""
        run = self.run
        texts = [run.title, run.question, run.source, *run.caveats, run.query]
        texts += [run.statistic, run.environment, *(run.values or ())]
        if run.chart:
            texts += [series.name for series in run.chart.series]
            texts += [str(point.x) for point in run.chart.series[0].points]
        if run.table:
            texts += run.table.columns
            texts += [cell for row in run.table.rows for cell in row if isinstance(cell, str)]
        if run.breakdown:
            texts += [segment.name for segment in run.breakdown.segments]
        return " ".join(filter(None, texts))[:_SEARCHED_CHARS].lower()

    @cached_property
    def _sample(self) -> list[float]:
        sample = self.run.sample
        if sample is None:
            return []
        counts = [sample.n, sample.missing, sample.rows_before_join, sample.rows_after_join]
        numbers = [float(count) for count in counts if count is not None]
        if (n := sample.n) and (missing := sample.missing):
            numbers += [n - missing, n + missing, 100 * missing / n, 100 * missing / (n + missing)]
        return numbers
