"""Named numbers, and what a filer can say of a number's spread."""

import re
import reprlib
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, ValidationInfo, model_validator

from measure_widget.model import limits
from measure_widget.model.fields import VALIDATED, Filed, Name, Number
from measure_widget.model.numbers import median

Unit = Annotated[str, Field(max_length=limits.NAME_CHARS)]


def _as_list(repeats: Any) -> Any:
    """Takes an array or a column, and numbers typed in a row, such as `1.5 1.7` or `1.5,1.7`."""
    if not isinstance(repeats, str):
        for method in ("to_pylist", "tolist", "to_list"):
            if hasattr(repeats, method):
                return getattr(repeats, method)()
        return repeats
    if re.search(r"\d,\d", repeats) and re.search(r"\d\s+\S|;|, ", repeats):
        raise ValueError("has commas inside its numbers. Write them as in 1200.5 1310")
    return repeats.strip("[] \n").replace(",", " ").split()


Repeats = Annotated[list[Number], Field(max_length=limits.REPEATS), BeforeValidator(_as_list)]


def require_interval(value: float | None, low: float | None, high: float | None) -> None:
    if low is None and high is None:
        return
    if low is None or high is None:
        raise ValueError("low and high are the two ends of an interval. Give both")
    if value is None:
        raise ValueError("low and high need the number that they are around")
    if not low <= value <= high:
        raise ValueError(
            f"{value} is not between low ({low}) and high ({high}). "
            "Give the ends of the interval, in the number's own unit"
        )


class Value(Filed):
    """One of a filing's `values`, if there is more to say of it than its number."""

    value: Number | None = None
    unit: Unit | None = None
    higher_is_better: bool | None = None
    repeats: Repeats | None = None
    low: Number | None = None
    high: Number | None = None

    @model_validator(mode="after")
    def _complete(self, info: ValidationInfo) -> Self:
        if info.context == VALIDATED:
            return self
        if self.value is None:
            if not self.repeats:
                raise ValueError("needs a value, or repeats")
            self.value = median(self.repeats)
        require_interval(self.value, self.low, self.high)
        return self


def _named(values: Any) -> Any:
    """Takes anything with `items`, such as a pandas Series. A `null` number is absent."""
    if not hasattr(values, "items"):
        return values
    if len(values) > limits.VALUES:  # pydantic would count only after validating every entry.
        raise ValueError(
            f"is over the limit of {limits.VALUES:,} numbers. Split them over several measurements"
        )
    named = {}
    for key, value in values.items():
        name = str(key).strip()
        if not name:
            raise ValueError("has a number with an empty name. Name it")
        if name in named:
            raise ValueError(f"has the name {reprlib.repr(name)} twice. Keep one")
        if value is not None:
            named[name] = value
    return named


def _form(value: Any) -> str:
    return "[object]" if isinstance(value, dict | Value) else "[number]"


Values = Annotated[
    dict[
        Name,
        Annotated[
            Annotated[Number, Tag("[number]")] | Annotated[Value, Tag("[object]")],
            Discriminator(_form),
        ],
    ],
    BeforeValidator(_named),
]
