"""A metric that a project defines once, in `.measure/metrics.yml`."""

from pydantic import Field

from measure_widget.model import limits
from measure_widget.model.fields import Duration, Filed, Text


class Metric(Filed):
    description: Text | None = None
    query: Text | None = None
    unit: str | None = Field(None, max_length=limits.NAME_CHARS)
    higher_is_better: bool | None = None
    source: Text | None = None
    caveats: list[Text] = Field(default_factory=list, max_length=limits.CAVEATS)
    dimensions: list[Text] = Field(default_factory=list, max_length=limits.DIMENSIONS)
    stale_after: Duration | None = None
