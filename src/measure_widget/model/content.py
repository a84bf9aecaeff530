"""The filed fields, which a filing and a run have in common."""

from collections.abc import Iterator

from pydantic import Field

from measure_widget.model import limits
from measure_widget.model.chart import Chart
from measure_widget.model.evidence import (
    GRADES,
    Breakdown,
    Decision,
    Retrospective,
    Sample,
    Scorecard,
)
from measure_widget.model.fields import Duration, Model, Name, Number, Text
from measure_widget.model.numbers import plain_number
from measure_widget.model.table import Table


class Content(Model):
    id: Name | None = None
    title: str = Field(max_length=limits.TITLE_CHARS)
    claim: str = Field(max_length=limits.CLAIM_CHARS)
    question: Text | None = None
    query: Text | None = None
    source: Text | None = None
    caveats: list[Text] = Field(default_factory=list, max_length=limits.CAVEATS)
    value: Number | None = None
    unit: str | None = Field(None, max_length=limits.NAME_CHARS)
    higher_is_better: bool | None = None
    chart: Chart | None = None
    table: Table | None = None
    sample: Sample | None = None
    breakdown: Breakdown | None = None
    parent: Name | None = None
    scorecard: Scorecard | None = None
    metric: Name | None = None
    decisions: list[Decision] = Field(default_factory=list, max_length=limits.DECISIONS)
    retrospective: Retrospective | None = None
    stale_after: Duration | None = None

    @property
    def scalar(self) -> float | None:
        """The single number, if there is one: `value`, or a chart of one point."""
        if self.value is None and self.chart and len(self.chart.series) == 1:
            points = self.chart.series[0].points
            return points[0].y if len(points) == 1 else None
        return self.value

    def numbers(self) -> Iterator[float]:
        """Every measured number; letter grades count as their points."""
        if self.value is not None:
            yield self.value
        for series in self.chart.series if self.chart else ():
            yield from (point.y for point in series.points if point.y is not None)
        for row in self.table.rows if self.table else ():
            for cell in row:
                number = plain_number(cell) if isinstance(cell, str) else cell
                if number is not None and not isinstance(number, bool):
                    yield number
        if self.breakdown:
            yield from (segment.value for segment in self.breakdown.segments)
        if self.scorecard:
            for scores in (self.scorecard.scores, self.scorecard.second_opinion or {}):
                for score in scores.values():
                    if score != "N/A":
                        yield GRADES[score] if isinstance(score, str) else score
