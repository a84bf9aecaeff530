"""A claim about a chart, a table or a breakdown.

A figure is contradicted when its words tie it to the data, and it does not follow from the data.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import permutations

from measure_widget.analysis.claims.data import Column
from measure_widget.analysis.claims.derived import FOCUS, Summary, View, follows
from measure_widget.analysis.claims.figures import Figure
from measure_widget.analysis.claims.labels import Mentions
from measure_widget.analysis.claims.matching import DERIVED, in_terms_of, states, states_change
from measure_widget.analysis.claims.reading import Reading
from measure_widget.analysis.claims.roles import Role, counted_nouns, role_of, subject
from measure_widget.analysis.words import singular, vocabulary, words
from measure_widget.model.numbers import format_quantity

_MAX_DERIVED = 6  # Figures that are worked out, beyond those that are simply in the data.
_SUMMARY = vocabulary("average mean median total peak peaked highest lowest sum")
_AVERAGE = vocabulary(
    "average averaged averages averaging mean median typical usual total combined"
)
_SUBSET = vocabulary(
    "weekend weekday first last recent since before after until during other rest remaining "
    "excluding without except half quarter q1 q2 q3 q4 h1 h2 summer winter night outside tail"
)
_SHARE = vocabulary("share account accounted make made represent contribute contributed")
_WHOLES = vocabulary("total bill spend cost traffic volume time")
_VERSUS = vocabulary("than vs versus against compared")
_OUTSIDE = re.compile(
    r"\b(?:year[- ]o\w+[- ]year|yoy|industry|target|budget|planned|forecast|baseline|competitor"
    r"|ago|last (?:year|quarter|month|release|sprint))"
)
_PARTIAL = re.compile(r"(?i)\b(?:top|largest|biggest|slowest|most|limit|head)\b")
_OWNS = re.compile(r"(?:the )?(.*) (?:is|has|had|was|at|takes|took|with|costs) $")
_BASE_UNITS = {"time": "s", "bytes": "B", "percent": "%"}


class SeveralNumbers:
    def __init__(self, reading: Reading, columns: list[Column], previous: list[Column]) -> None:
        earlier = {(column.name, column.unit): column for column in previous}
        self.reading = reading
        self.summaries = [Summary(new, earlier.get((new.name, new.unit))) for new in columns]

    @cached_property
    def mentions(self) -> Mentions:
        labels = (label for summary in self.summaries for label in summary.rows)
        return Mentions(self.reading.run.claim, dict.fromkeys(labels))

    def contradictions(self) -> Iterator[tuple[Figure, str]]:
        """Each contradicted figure, and what the data says instead."""
        reading, budget = self.reading, _MAX_DERIVED
        for figure in reading.figures:
            if any(summary.has(figure) for summary in self.summaries):
                if actual := self._mislabelled(figure):
                    yield figure, actual
                continue
            role = role_of(figure)
            if not budget or role not in ("level", "change", "earlier") or reading.is_given(figure):
                continue
            budget -= 1
            labels = self.mentions.within(figure.sentence)
            views = [View(summary, figure.sentence, labels) for summary in self.summaries]
            if (
                self._is_about_data(figure, role, views)
                and not follows(figure, views, role == "change", reading.n)
                and not self._follows_from_figures(figure, role)
            ):
                yield figure, "no value, sum, share or difference in the data comes to that"

    def _mislabelled(self, figure: Figure) -> str | None:
        """As in "Mobile has 420", when 420 is another label's value."""
        summary, owned = self.summaries[0], _OWNS.match(figure.before)
        if not owned or len(self.summaries) > 1 or role_of(figure) != "level":
            return None
        column, rows = summary.column, summary.rows.get(owned[1], ())
        is_shared = " and " in figure.sentence.removesuffix(figure.after)
        if len(rows) != 1 or is_shared or not self.reading.fits(figure, column, loosely=False):
            return None
        value = column.values[rows[0]]
        known = value, summary.earlier.get(column.labels[rows[0]], value)
        if any(states(figure, number, column) for number in known):
            return None
        return f"the data has {format_quantity(value, column.unit)} for {owned[1]}"

    def _is_about_data(self, figure: Figure, role: Role, views: list[View]) -> bool:
        """Whether the figure says something that the filed numbers would have to bear out."""
        reading, size = self.reading, len(views[-1].values)
        named, said = any(view.named for view in views), set(map(singular, views[0].words))
        if not self._has_our_subject(figure) or reading.is_other_rate(figure):
            return False
        percentiles = {word for word in said if re.fullmatch(r"p\d+", word)}
        if percentiles - reading.topic - self.mentions.within(figure.sentence):
            return False  # Another percentile than the one that was filed.
        if role != "level" and _OUTSIDE.search(figure.sentence):
            return False
        if role == "earlier" and not re.match(r"[^,]* to \W?\d", figure.after):
            return False
        is_summary = views[0].words & _AVERAGE or (role == "change" and not named)
        if is_summary and said & _SUBSET and size > 3:
            return False  # Which values are meant is more than we can tell.
        if role == "change" and figure.kind in ("percent", "points", "ratio"):
            return size > 1 and (named or len(views) == 1 or not said & _VERSUS)
        if any(self._could_be_of(figure, view) for view in views):
            return True
        return figure.kind == "percent" and self._is_share(figure, said, named)

    def _could_be_of(self, figure: Figure, view: View) -> bool:
        """Whether the figure could be meant as a number of this column."""
        sizes = [abs(view.values[at]) for at in view.focus]
        said = in_terms_of(view.column, figure)
        is_near = bool(view.named) and min(sizes) / 2 <= said <= max(sizes) * 2
        if figure.kind != "count":
            return self.reading.fits(figure, view.column, is_near)
        # A small count may be a number of rows, a rank, or a value on the other axis.
        is_small = figure.step >= 1 and said <= max(12, len(view.values))
        is_tied = view.named and counted_nouns(figure) & self.reading.topic
        if (is_small or said < view.summary.ordered[0] / 3) and not is_tied:
            return False
        follows_label = figure.before.strip() in view.summary.rows and not counted_nouns(figure)
        return (is_near and follows_label) or self.reading.fits(figure, view.column, is_near)

    def _has_our_subject(self, figure: Figure) -> bool:
        about = subject(figure)
        is_first = all(x.end > figure.start - len(figure.before) for x in self.reading.figures)
        if is_first or not about or about & (self.reading.topic | _SUMMARY):
            return True
        return bool(self.mentions.within(f"{figure.before} {figure.after[:30]}"))

    def _is_share(self, figure: Figure, said: set[str], named: bool) -> bool:
        """Of the data's own total, which a ranking that was cut short does not hold."""
        run = self.reading.run
        if _PARTIAL.search(f"{run.title} {run.query}"):
            return False
        if figure.after.startswith(" of "):
            whole = set(map(singular, words(figure.after)[:4]))
            is_ours = whole & (self.reading.topic | _WHOLES)
            return bool(is_ours) and not whole & {"it", "their"}
        return named and (figure.after.startswith(")") or bool(said & _SHARE))

    def _follows_from_figures(self, figure: Figure, role: Role) -> bool:
        """As a share or change of others in its sentence, which are judged for themselves."""
        figures = self.reading.figures
        others = [x for x in figures if x is not figure and x.sentence == figure.sentence]
        if figure.kind == "percent":
            totals = [x.total * x.column.size for x in self.summaries if x.total]
            if any(figure.reads_as(100 * x.amount / total) for x in others for total in totals):
                return True
        for one, other in permutations(others[:FOCUS], 2):
            if one.kind != other.kind or not other.amount:
                continue
            column = Column("", _BASE_UNITS.get(one.kind), [], [])
            if role == "change" and states_change(figure, one.amount, other.amount, column):
                return True
            is_share = figure.kind == "percent" != one.kind
            if is_share and figure.reads_as(100 * one.amount / other.amount, DERIVED):
                return True
        return False
