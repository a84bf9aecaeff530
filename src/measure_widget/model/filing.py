"""A filing: the one validated shape behind every way in."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError, ValidationInfo, field_validator, model_validator
from pydantic_core import from_json, to_json

from measure_widget.model import limits
from measure_widget.model.content import Content
from measure_widget.model.credentials import find_credential
from measure_widget.model.errors import FilingError
from measure_widget.model.fields import VALIDATED, Filed, Moment, Name
from measure_widget.model.numbers import median
from measure_widget.model.problems import explain
from measure_widget.model.quantities import quantities
from measure_widget.model.times import now
from measure_widget.model.traits import BACK_FILL, form_of
from measure_widget.model.values import require_interval

TOO_LARGE = (
    f"the filing is over the limit of {limits.FILING_BYTES // 2**20} MB. "
    "Aggregate the data, or split it over several measurements"
)
_STRUCTURES = [
    name
    for name, field in Content.__pydantic_fields__.items()
    if form_of(field.annotation) == "structure"
]


class Filing(Content, Filed):
    measured_at: Annotated[Moment | None, BACK_FILL] = Field(
        None, description="Back-fills a run at this ISO time."
    )
    branch: Annotated[Name | None, BACK_FILL] = Field(
        None, description="The branch of a back-filled run."
    )
    commit: Annotated[Name | None, BACK_FILL] = Field(
        None, description="The commit of a back-filled run."
    )

    @classmethod
    def parse(cls, data: Any) -> Self:
        """Validate what a user sent, or raise a `FilingError` that says how to correct it."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise FilingError(explain(error)) from None

    @field_validator(*_STRUCTURES, mode="before")
    @classmethod
    def _from_json_text(cls, value: Any) -> Any:
        """Some MCP clients send nested values as JSON strings."""
        if not isinstance(value, str):
            return value
        if len(value) > limits.FILING_BYTES:
            raise ValueError(TOO_LARGE)
        try:
            return from_json(value.encode())
        except ValueError as error:
            raise ValueError(f"is text, and not valid JSON ({error})") from None

    @field_validator("caveats", mode="before")
    @classmethod
    def _caveat_list(cls, value: Any) -> Any:
        if isinstance(value, str):
            is_json = value.lstrip("[ \n").startswith(('"', "]")) and value.lstrip()[0] == "["
            value = cls._from_json_text(value) if is_json else [value]
        if isinstance(value, list):
            return [item for item in value if not isinstance(item, str) or item.strip()]
        return value

    @model_validator(mode="after")
    def _fit_to_store(self, info: ValidationInfo) -> Self:
        if info.context == VALIDATED:
            return self
        if self.measured_at is None and (self.branch or self.commit):
            raise ValueError(
                "branch and commit are read from git. Pass them only with measured_at, "
                "to back-fill a run"
            )
        if self.measured_at and self.measured_at > now() + timedelta(days=1):
            raise ValueError(
                "measured_at is in the future. Check its date, its UTC offset and this "
                "machine's clock"
            )
        if self.repeats and self.value is None:
            self._take_median(self.repeats)
        fields = self.model_dump(exclude_none=True)
        _check_text(fields)
        require_storable(self, size=len(to_json(fields)))
        return self

    def _take_median(self, repeats: list[float]) -> None:
        if (self.statistic or "median").lower() not in ("median", "p50"):
            raise ValueError(
                f"without a value, repeats give their median, not their {self.statistic}. "
                "Give that number as value"
            )
        self.value, self.statistic = median(repeats), self.statistic or "median"


def require_storable(content: Content, size: int) -> None:
    """The rules for a filing as a whole, which an imported run keeps too. `size` is in bytes."""
    if next(quantities(content), None) is None:
        raise FilingError(
            "a measurement needs numbers. Give a value or values, or a chart, table, "
            "scorecard or breakdown that holds some"
        )
    require_interval(content.value, content.low, content.high)
    if len((content.query or "").encode()) > limits.QUERY_BYTES:
        raise FilingError(
            f"query is over the limit of {limits.QUERY_BYTES // 1024} KB. "
            "Save it as a script, and file the command that runs it"
        )
    if size > limits.FILING_BYTES:
        raise FilingError(TOO_LARGE)


def texts_in(value: Any) -> Iterator[str]:
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, list):
            pending += item
        elif isinstance(item, dict):
            pending += (*item, *item.values())


def _check_text(fields: dict[str, Any]) -> None:
    everything = list(texts_in(list(fields.values())))
    if sum(map(len, everything)) > limits.FILING_BYTES:
        raise ValueError(TOO_LARGE)
    if text_fault(everything):
        for name, value in fields.items():
            if fault := text_fault(list(texts_in(value))):
                raise ValueError(f"{name} {fault}")


def text_fault(texts: list[str]) -> str | None:
    text = "\n".join(texts)
    try:
        text.encode()
    except UnicodeEncodeError:
        return "holds a lone surrogate, which is not text. Remove it"
    if "\0" in text:
        return "holds a NUL character. Remove it"
    if kind := find_credential(text):
        return (
            f"holds {kind}. Filings are stored and shared: put the secret in an "
            "environment variable, and write $NAME in its place"
        )
    return None
