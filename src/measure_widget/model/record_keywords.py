"""The keywords of `record`. Written by `make generate`, from `model/content.py`."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any, Required, SupportsFloat, TypedDict


class RecordKeywords(TypedDict, total=False):
    title: Required[str]
    """What is measured, with no result in it."""
    claim: Required[str]
    """One sentence that states the finding."""
    id: str | None
    """Adds a run to this measurement, or creates it."""
    question: str | None
    """What was asked."""
    query: str | None
    """The exact command or SQL behind the numbers, verbatim and self-contained. Write secrets as
    $VARIABLE."""
    source: str | None
    """Where the data came from."""
    caveats: Sequence[str] | None
    """Why the numbers might mislead."""
    tags: Sequence[str] | None
    """Added to the measurement's tags."""
    value: SupportsFloat | None
    """A single number."""
    values: Mapping[str, Any] | None
    """Several numbers by name, each with its own trend. An entry is a number, or {value, unit,
    higher_is_better, repeats, low, high}."""
    unit: str | None
    """The numbers' unit, such as ms, MB or %."""
    higher_is_better: bool | None
    """Give it only if one direction is clearly better."""
    repeats: Iterable[SupportsFloat] | None
    """The single observations behind value, which defaults to their median."""
    low: SupportsFloat | None
    """The low end of an interval around value."""
    high: SupportsFloat | None
    """The high end of that interval."""
    statistic: str | None
    """What value is, such as median or p95."""
    environment: str | None
    """Such as py3.12. Runs in different environments are never compared."""
    chart: Mapping[str, Any] | None
    """Series of points. Each bar of a category chart has its own trend."""
    table: Mapping[str, Any] | None
    """Columns and rows."""
    sample: Mapping[str, Any] | None
    """What the numbers rest on."""
    breakdown: Mapping[str, Any] | None
    """The segments under the parent's number. A weight is a segment's size."""
    parent: str | None
    """The id of the measurement that this one explains."""
    scorecard: Mapping[str, Any] | None
    """A number or a letter grade for each of several dimensions."""
    metric: str | None
    """The name of a defined metric, whose query must then be used."""
    decisions: Sequence[Mapping[str, Any]] | None
    """Choices of method that the next run should keep."""
    retrospective: Mapping[str, Any] | None
    """What was learned."""
    stale_after: str | None
    """How long the numbers hold, such as 12h or 7d; never clears it."""
    measured_at: datetime | date | str | None
    """Back-fills a run at this ISO time."""
    branch: str | None
    """The branch of a back-filled run."""
    commit: str | None
    """The commit of a back-filled run."""
    data: Any
    """A number; a dict of numbers; or a pandas, polars or pyarrow table, or a list of dicts. A
    table is filed as such, or as a chart if x, y, series or kind is given."""
    x: str | None
    """The column of data that goes across the chart."""
    y: str | Sequence[str] | None
    """The column or columns of numbers to draw."""
    series: str | None
    """The column whose values split one y into series."""
    kind: str | None
    """The kind of chart, such as bar or line."""
    x_label: str | None
    """The title of the x axis, in place of its column's name."""
    y_label: str | None
    """The title of the y axis, in place of its column's name."""
