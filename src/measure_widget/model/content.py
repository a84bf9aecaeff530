"""The one declaration of a filing's fields, which a filing and a run have in common.

The MCP schema, the command line's flags, the magic's options, the keywords of `record` and the
re-run prompt's shape are all made from it. After adding a field, run `make generate`.
"""

from typing import Annotated

from pydantic import Field

from measure_widget.model import limits
from measure_widget.model.chart import Chart
from measure_widget.model.evidence import Breakdown, Decision, Retrospective, Sample, Scorecard
from measure_widget.model.fields import Duration, Model, Name, Number, Text
from measure_widget.model.table import Table
from measure_widget.model.traits import CARRIED, CLEARABLE, MEASURED, REPEATED
from measure_widget.model.values import Repeats, Unit, Values


class Content(Model):
    id: Name | None = Field(None, description="Adds a run to this measurement, or creates it.")
    title: str = Field(
        max_length=limits.TITLE_CHARS, description="What is measured, with no result in it."
    )
    claim: str = Field(
        max_length=limits.CLAIM_CHARS, description="One sentence that states the finding."
    )
    question: Annotated[Text | None, REPEATED] = Field(None, description="What was asked.")
    query: Text | None = Field(
        None,
        description="The exact command or SQL behind the numbers, verbatim and self-contained. "
        "Write secrets as $VARIABLE.",
    )
    source: Annotated[Text | None, REPEATED] = Field(None, description="Where the data came from.")
    caveats: Annotated[list[Text], REPEATED] = Field(
        default_factory=list,
        max_length=limits.CAVEATS,
        description="Why the numbers might mislead.",
    )
    tags: list[Name] = Field(
        default_factory=list, max_length=limits.TAGS, description="Added to the measurement's tags."
    )
    value: Annotated[Number | None, MEASURED] = Field(None, description="A single number.")
    values: Annotated[Values | None, MEASURED] = Field(
        None,
        description="Several numbers by name, each with its own trend. An entry is a number, or "
        "{value, unit, higher_is_better, repeats, low, high}.",
    )
    unit: Annotated[Unit | None, CARRIED, MEASURED] = Field(
        None, description="The numbers' unit, such as ms, MB or %."
    )
    higher_is_better: Annotated[bool | None, CARRIED, MEASURED] = Field(
        None, description="Give it only if one direction is clearly better."
    )
    repeats: Annotated[Repeats | None, MEASURED] = Field(
        None, description="The single observations behind value, which defaults to their median."
    )
    low: Annotated[Number | None, MEASURED] = Field(
        None, description="The low end of an interval around value."
    )
    high: Annotated[Number | None, MEASURED] = Field(
        None, description="The high end of that interval."
    )
    statistic: Annotated[Name | None, CARRIED, CLEARABLE, MEASURED] = Field(
        None, description="What value is, such as median or p95."
    )
    environment: Annotated[Name | None, CARRIED, CLEARABLE, REPEATED] = Field(
        None, description="Such as py3.12. Runs in different environments are never compared."
    )
    chart: Annotated[Chart | None, MEASURED] = Field(
        None, description="Series of points. Each bar of a category chart has its own trend."
    )
    table: Annotated[Table | None, MEASURED] = Field(None, description="Columns and rows.")
    sample: Annotated[Sample | None, MEASURED] = Field(
        None, description="What the numbers rest on."
    )
    breakdown: Annotated[Breakdown | None, MEASURED] = Field(
        None, description="The segments under the parent's number. A weight is a segment's size."
    )
    parent: Annotated[Name | None, CARRIED, REPEATED] = Field(
        None, description="The id of the measurement that this one explains."
    )
    scorecard: Annotated[Scorecard | None, MEASURED] = Field(
        None, description="A number or a letter grade for each of several dimensions."
    )
    metric: Annotated[Name | None, CARRIED, REPEATED] = Field(
        None, description="The name of a defined metric, whose query must then be used."
    )
    decisions: list[Decision] = Field(
        default_factory=list,
        max_length=limits.DECISIONS,
        description="Choices of method that the next run should keep.",
    )
    retrospective: Retrospective | None = Field(None, description="What was learned.")
    stale_after: Annotated[Duration | None, CARRIED, CLEARABLE] = Field(
        None, description="How long the numbers hold, such as 12h or 7d; never clears it."
    )
