"""The arguments of the MCP tools, other than a filing."""

from typing import Annotated, Any, TypeVar

from pydantic import Field, ValidationError

from measure_widget.model.errors import MeasureError
from measure_widget.model.fields import Filed, Name
from measure_widget.model.problems import explain

PAGE = 100

A = TypeVar("A", bound=Filed)


class PageArguments(Filed):
    branch: Name | None = None
    limit: Annotated[int, Field(ge=1, le=PAGE)] = 20
    offset: Annotated[int, Field(ge=0)] = 0


class ListArguments(PageArguments):
    search: Name | None = None
    origin: Name | None = None
    session: Name | None = None
    mine: bool = False


class GetArguments(PageArguments):
    id: Name
    run_id: Name | None = None


class FailureArguments(Filed):
    id: Name
    reason: str


def parse(shape: type[A], arguments: dict[str, Any]) -> A:
    try:
        return shape.model_validate(arguments)
    except ValidationError as error:
        raise MeasureError(explain(error)) from None
