"""What the declaration of a filing can say of a field, and how interfaces read that."""

from enum import Enum, auto
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic import BaseModel


class Trait(Enum):
    CARRIED = auto()
    """Left out, it is taken from the previous run of the same thing."""
    CLEARABLE = auto()
    """One of the `CLEARING_WORDS` ends the carrying."""
    MEASURED = auto()
    """It is part of the result. A re-run prompt gives its shape, without the numbers."""
    REPEATED = auto()
    """A re-run prompt passes it on as it is."""
    BACK_FILL = auto()
    """It replaces what we would stamp, so an agent may not give it."""


CARRIED, CLEARABLE, MEASURED, REPEATED, BACK_FILL = Trait
CLEARING_WORDS = ("never", "none", "off")

Form = Literal["text", "number", "switch", "texts", "numbers", "structure"]


class Placeholder(NamedTuple):
    """What a re-run prompt writes in place of a field's value."""

    text: str


@cache
def fields_with(model: type[BaseModel], trait: Trait) -> tuple[str, ...]:
    fields = model.__pydantic_fields__
    return tuple(name for name, field in fields.items() if trait in field.metadata)


def plain_types(annotation: Any) -> list[Any]:
    """The types that an annotation allows, without `None`, constraints and validators."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return plain_types(parts[0])
    if origin in (Union, UnionType):
        return [kind for part in parts for kind in plain_types(part)]
    return [] if annotation is NoneType else [annotation]


def form_of(annotation: Any) -> Form:
    """How a field's value is written on a command line."""
    kind = plain_types(annotation)[0]
    if get_origin(kind) is list:
        lists: dict[Form, Form] = {"text": "texts", "number": "numbers"}
        return lists.get(form_of(get_args(kind)[0]), "structure")
    if get_origin(kind) is dict or (isinstance(kind, type) and issubclass(kind, BaseModel)):
        return "structure"
    if kind is bool:
        return "switch"
    return "number" if kind in (int, float) else "text"
