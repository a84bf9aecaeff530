"""A metric that a project defines once, in `.measure/metrics.yml`."""

from typing import Any

from pydantic import Field, model_validator

from measure_widget.model import limits
from measure_widget.model.fields import Duration, Filed, Name, Text


class Metric(Filed):
    description: Text | None = None
    query: Text | None = None
    unit: str | None = Field(None, max_length=limits.NAME_CHARS)
    higher_is_better: bool | None = None
    statistic: Name | None = None
    environment: Name | None = None
    source: Text | None = None
    caveats: list[Text] = Field(default_factory=list, max_length=limits.CAVEATS)
    dimensions: list[Text] = Field(default_factory=list, max_length=limits.DIMENSIONS)
    stale_after: Duration | None = None

    @model_validator(mode="before")
    @classmethod
    def _direction(cls, data: Any) -> Any:
        """`direction: higher` and `direction: lower` are other spellings of `higher_is_better`."""
        if not isinstance(data, dict) or "direction" not in data:
            return data
        data = dict(data)
        word = data.pop("direction")
        word = word.lower().removesuffix("_is_better") if isinstance(word, str) else None
        if word not in ("higher", "up", "lower", "down"):
            raise ValueError("direction must be 'higher' or 'lower', whichever is better")
        return data | {"higher_is_better": word in ("higher", "up")}
