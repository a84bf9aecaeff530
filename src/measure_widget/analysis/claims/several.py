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
from measure_widget.analysis.claims.matching import DERIVED, in_terms_of, states_change
from measure_widget.analysis.claims.reading import Reading
from measure_widget.analysis.claims.roles import counted_nouns, role_of, subject
from measure_widget.analysis.words import singular, vocabulary, words
from measure_widget.model.numbers import format_quantity

_MAX_DERIVED = 6  # Figures that are worked out, beyond those that are simply in the data.
_SUMMARY = vocabulary("average mean median total peak peaked highest lowest sum whole")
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
_NOT_OWNED = _SUBSET | _VERSUS | vocabulary("non not besides next from behind ahead")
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
            role = role_of(figure)
            if role == "earlier" and re.match(r"[^,]* to \W?\d", figure.after):
                role = "level"  # The start of "from 190 to 145".
            if not budget or role not in ("level", "change"):
                continue
            is_change = role == "change"
            owner = None if is_change else self._owner(figure)
            if any(x.has(figure, owner) for x in self.summaries) or reading.is_given(figure):
                continue
            budget -= 1
            # Its clause says what it is about, but it may be worked out from all of its sentence.
            wide = self.mentions.within(figure.sentence)
            near = self.mentions.within(figure.clause) or (set() if subject(figure) else wide)
            views = self._views(figure, near)
            if not self._is_about_data(figure, views, is_change, bool(owner)):
                continue
            others = [] if owner or wide == near else [self._views(figure, wide)]
            is_explained = any(follows(figure, x, is_change, reading.n) for x in (views, *others))
            if not is_explained and not self._follows_from_figures(figure, is_change):
                yield figure, _instead(views, owner)

    def _views(self, figure: Figure, labels: set[str]) -> list[View]:
        return [View(summary, figure.sentence, labels) for summary in self.summaries]

    def _owner(self, figure: Figure) -> str | None:
        """The one label that has this figure, as in "Mobile has 420"."""
        within = self.mentions.within
        labels = within(figure.before)
        if len(labels) != 1 or _NOT_OWNED.intersection(words(figure.clause)):
            return None
        # In "A and B have 10 and 20", the first figure has two labels, and the second has none.
        since = max((x.end for x in self.reading.figures if x.end < figure.start), default=0)
        lead = self.reading.run.claim[since : figure.start].lower()
        return min(labels) if within(lead) == within(figure.clause) == labels else None

    def _is_about_data(
        self, figure: Figure, views: list[View], is_change: bool, is_owned: bool
    ) -> bool:
        """Whether the figure says something that the filed numbers would have to bear out."""
        reading = self.reading
        named, said = any(view.named for view in views), set(map(singular, views[0].words))
        is_tied = named or _SUMMARY.intersection(words(figure.clause))
        if not (is_tied or reading.is_on_topic(figure)) or reading.is_of_another(figure):
            return False
        if role_of(figure) != "level" and _OUTSIDE.search(figure.sentence):
            return False
        is_summary = views[0].words & _AVERAGE or (is_change and not named)
        if is_summary and said & _SUBSET and len(views[-1].values) > 3:
            return False  # Which values are meant is more than we can tell.
        if is_change and figure.kind in ("percent", "points", "ratio"):
            is_clear = named or len(views) == 1 or not said & _VERSUS
            return is_clear and self._has_both_ends(figure)
        if any(self._could_be_of(figure, view, is_owned) for view in views):
            return True
        return figure.kind == "percent" and self._is_share(figure, said, named)

    def _has_both_ends(self, figure: Figure) -> bool:
        """Whether the data holds what a change is from: "S3 grew 40%" needs an earlier S3."""
        last, chart = self.summaries[-1], self.reading.run.chart
        is_series = chart and (
            chart.x_type != "category" or chart.kind != "bar" or chart.series[1:]
        )
        is_pair = len(last.values) == 2 or len(self.mentions.within(figure.sentence)) > 1
        return len(last.values) > 1 and bool(is_series or is_pair or last.previous)

    def _could_be_of(self, figure: Figure, view: View, is_owned: bool) -> bool:
        """Whether the figure could be meant as a number of this column."""
        sizes = [abs(view.values[at]) for at in view.focus]
        said = in_terms_of(view.column, figure)
        is_near = bool(view.named) and min(sizes) / 2 <= said <= max(sizes) * 2
        if figure.kind != "count":
            return self.reading.fits(figure, view.column, is_near)
        nouns = counted_nouns(figure) - {"time"}  # "Changed 85 times" counts nothing else.
        is_tied = bool(view.named and nouns & self.reading.topic)
        # A small count may be a number of rows, a rank, or a value on the other axis.
        is_small = figure.step >= 1 and said <= max(12, len(view.values))
        if (is_small or said < view.summary.ordered[0] / 3) and not is_tied:
            return False
        if is_near and (is_tied or (is_owned and not nouns)):
            return True
        return self.reading.fits(figure, view.column, is_near and not nouns)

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

    def _follows_from_figures(self, figure: Figure, is_change: bool) -> bool:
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
            if is_change and states_change(figure, one.amount, other.amount, column):
                return True
            is_share = figure.kind == "percent" != one.kind
            if is_share and figure.reads_as(100 * one.amount / other.amount, DERIVED):
                return True
        return False


def _instead(views: list[View], owner: str | None) -> str:
    view = views[0]
    if owner and len(views) == len(view.named) == 1:
        value = format_quantity(view.values[view.named[0]], view.column.unit)
        return f"the data has {value} for {owner}"
    return "no value, sum, share or difference in the data comes to that"
