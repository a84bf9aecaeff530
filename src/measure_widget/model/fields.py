"""The field types and base classes that the models are made of."""

import math
import reprlib
from collections.abc import Callable
from datetime import date, datetime, time
from typing import Annotated, Any, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetPydanticSchema,
    ValidationInfo,
    model_validator,
)
from pydantic.alias_generators import to_camel
from pydantic_core import core_schema

from measure_widget.model import limits
from measure_widget.model.errors import did_you_mean
from measure_widget.model.numbers import plain_number
from measure_widget.model.times import parse_duration, parse_time
from measure_widget.model.traits import CLEARING_WORDS

VALIDATED = "validated"
"""The validation context of what we wrote ourselves, whose rules need no second look."""
EXPORTED = "exported"
"""The validation context of a run that a later version may have written, with fields of its own."""


class Model(BaseModel):
    """Validators are built on first use, so a command pays only for the models it needs."""

    model_config = ConfigDict(defer_build=True)


class Filed(Model):
    """Something that users write: keys may be camelCase, and `null` or `""` means absent."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any, info: ValidationInfo) -> Any:
        if info.context == VALIDATED or not isinstance(data, dict):
            return data
        fields = cls.__pydantic_fields__
        given: dict[str, Any] = {}
        for key, value in data.items():
            is_kept = key in fields or info.context == EXPORTED
            name = key if is_kept else _field_named(key, list(fields))
            if value is None or (isinstance(value, str) and not value.strip()):
                continue
            if name in given:
                raise ValueError(f"{name!r} is given twice, in two spellings. Keep one")
            given[name] = value
        return given


def _field_named(key: object, names: list[str]) -> str:
    for name in names:
        if key == to_camel(name):
            return name
    advice = did_you_mean(str(key), names) or f" The keys are: {', '.join(names)}."
    raise ValueError(f"unknown key {reprlib.repr(key)}.{advice}")


def _native(value: Any) -> Any:
    """NumPy scalars, decimals and dates as JSON's own types."""
    if hasattr(value, "dtype") and getattr(value, "shape", None) == ():
        if value.dtype.kind == "m":
            raise ValueError("a duration is not a number. Give it in a unit, such as seconds")
        if value.dtype.kind == "M":
            value = value.astype("datetime64[us]")
        # float32 0.1 is meant as 0.1, not as 0.10000000149.
        value = float(str(value)) if value.dtype.kind == "f" else value.item()
    if isinstance(value, date | time):
        return value.isoformat()
    if (
        hasattr(value, "__float__")
        and not isinstance(value, int)
        and not getattr(value, "shape", ())
    ):
        # A decimal of 20 digits is a count, which a float would round.
        return int(value) if str(value).lstrip("-").isdigit() else float(value)
    return value


def _cell(value: Any) -> Any:
    if type(value) not in (str, int, float):
        value = _native(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            raise ValueError(f"{value} is not a finite number. Use null for a missing value")
    elif isinstance(value, int):
        if abs(value) > 1e308:
            raise ValueError("the number is too large. The limit is 1e308")
    elif value is not None and not isinstance(value, str):
        raise ValueError(f"expected text, a number, a boolean or null, not {type(value).__name__}")
    return value


def as_number(value: Any) -> Any:
    cell = _cell(value)
    number = plain_number(cell) if isinstance(cell, str) else cell
    if number is None or isinstance(number, bool):
        raise ValueError(
            f"{reprlib.repr(cell)} is not a finite number. Write one such as 1200.5, "
            "with no unit or thousands separator"
        )
    return number


def _position(value: Any) -> Any:
    cell = _cell(value)
    if cell is None:
        raise ValueError("x is missing. Give the point a label, a time or a number")
    return str(cell).lower() if isinstance(cell, bool) else cell


def _moment(value: Any) -> datetime:
    moment = parse_time(_native(value))
    if moment is None:
        raise ValueError(f"{reprlib.repr(value)} is not an ISO time such as 2026-03-01T09:30:00Z")
    return moment


def _duration(text: str) -> str:
    if text.strip().lower() not in CLEARING_WORDS:
        parse_duration(text)
    return text


def _name(text: str) -> str:
    if not text.isprintable():
        raise ValueError("must be one line of printable text")
    return text.strip()


def _read_by(read: Callable[[Any], Any]) -> GetPydanticSchema:
    """Validate with `read`, but let ordinary JSON values by: a stored chart has thousands."""

    def schema(source: Any, handler: GetCoreSchemaHandler) -> core_schema.CoreSchema:
        careful = core_schema.no_info_before_validator_function(read, handler(source))
        ordinary: list[Any] = [
            core_schema.int_schema(strict=True, gt=-(2**53), lt=2**53),
            core_schema.float_schema(strict=True, gt=-(2**53), lt=2**53),
        ]
        ordinary[:0] = [core_schema.str_schema(strict=True)] if str in get_args(source) else []
        return core_schema.json_or_python_schema(
            core_schema.union_schema([*ordinary, careful], mode="left_to_right"),
            careful,
            serialization=core_schema.simple_ser_schema("any"),
        )

    return GetPydanticSchema(schema)


def _unless_stored(stored: core_schema.CoreSchema) -> GetPydanticSchema:
    """Only what we wrote ourselves is validated as JSON text. `stored` reads it without Python."""
    return GetPydanticSchema(
        lambda source, handler: core_schema.json_or_python_schema(
            stored, careful := handler(source), serialization=careful.get("serialization")
        )
    )


Text = Annotated[str, Field(max_length=limits.FILING_BYTES)]
Name = Annotated[
    str,
    Field(max_length=limits.NAME_CHARS),
    AfterValidator(_name),
    _unless_stored(core_schema.str_schema(max_length=limits.NAME_CHARS)),
]
Number = Annotated[int | float, _read_by(as_number)]
Count = Annotated[int, Field(ge=0, lt=2**63), BeforeValidator(as_number)]
Cell = Annotated[str | bool | int | float | None, _read_by(_cell)]
Position = Annotated[str | int | float, _read_by(_position)]
Moment = Annotated[
    datetime,
    BeforeValidator(_moment),
    _unless_stored(core_schema.datetime_schema(tz_constraint="aware")),
]
Duration = Annotated[str, AfterValidator(_duration)]
