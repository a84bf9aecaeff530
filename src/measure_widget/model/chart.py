"""A chart as data: series of points, and nothing about how they look."""

import reprlib
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from measure_widget.model import limits
from measure_widget.model.fields import VALIDATED, Filed, Model, Number, Position, Text
from measure_widget.model.numbers import plain_number
from measure_widget.model.times import parse_time, zone_named
from measure_widget.model.values import require_interval

_LOWER = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
Axis = Literal["category", "time", "number"]


class ChartKind(NamedTuple):
    """What a kind of chart allows. `panel/charts.py` says how it is drawn."""

    axis: Axis | None = None
    """Its x axis if none is filed. `None` leaves that to the points."""
    repeats_x: bool = False


KINDS = {
    "bar": ChartKind(axis="category"),
    "line": ChartKind(),
    "area": ChartKind(),
    "point": ChartKind(repeats_x=True),
}


def _known_kind(kind: str) -> str:
    if kind not in KINDS:
        raise ValueError(f"must be one of {', '.join(map(repr, KINDS))}")
    return kind


def _known_zone(name: str, info: ValidationInfo) -> str:
    if info.context != VALIDATED and zone_named(name) is None:
        raise ValueError("is not the name of a time zone, such as Europe/Berlin")
    return name


Kind = Annotated[
    str, _LOWER, AfterValidator(_known_kind), WithJsonSchema({"type": "string", "enum": [*KINDS]})
]


class Point(Model):
    model_config = ConfigDict(extra="forbid")

    x: Position
    y: Number | None
    low: Number | None = None
    high: Number | None = None


class Series(Filed):
    name: Text = ""
    points: list[Point] = Field(min_length=1, max_length=limits.POINTS)


class Chart(Filed):
    kind: Kind = "bar"
    x_label: Text | None = None
    y_label: Text | None = None
    x_type: Annotated[Axis, _LOWER] | None = None
    """Worked out from the points when it is not filed."""
    x_order: list[Position] | None = Field(None, max_length=limits.SERIES * limits.POINTS)
    time_zone: Annotated[Text, AfterValidator(_known_zone)] | None = None
    """Such as America/New_York. Without it, each time is drawn at its own offset."""
    series: list[Series] = Field(min_length=1, max_length=limits.SERIES)

    @property
    def size(self) -> int:
        """How many points it has."""
        return sum(len(series.points) for series in self.series)

    def series_name(self, index: int) -> str:
        unnamed = f"Series {index + 1}" if len(self.series) > 1 else self.y_label or "Value"
        return self.series[index].name or unnamed

    @model_validator(mode="after")
    def _place_points(self, info: ValidationInfo) -> Self:
        if info.context == VALIDATED:
            return self
        self.x_type = self.x_type or self._usual_axis()
        for index, series in enumerate(self.series):
            seen = set()
            for number, point in enumerate(series.points):
                place = self._place(point)
                if place is None or (place in seen and not KINDS[self.kind].repeats_x):
                    raise ValueError(
                        f"series[{index}].points[{number}] has x {reprlib.repr(point.x)}, "
                        + self._misplaced(repeated=place is not None)
                    )
                seen.add(place)
                try:
                    require_interval(point.y, point.low, point.high)
                except ValueError as error:
                    raise ValueError(f"series[{index}].points[{number}]: {error}") from None
        return self

    def _usual_axis(self) -> Axis:
        axis = KINDS[self.kind].axis
        if axis and "kind" in self.model_fields_set:
            return axis
        xs = [point.x for series in self.series for point in series.points]
        if all(map(parse_time, xs)):
            return "time"
        if axis:
            return axis
        return "category" if any(isinstance(x, str) for x in xs) else "number"

    def _place(self, point: Point) -> Any:
        """Where a point lies on the axis, or `None` if it has no place there."""
        if self.x_type == "category":
            return str(point.x)
        if self.x_type == "time":
            return parse_time(point.x)
        number = plain_number(point.x) if isinstance(point.x, str) else point.x
        if number is not None:
            point.x = number
        return number

    def _misplaced(self, repeated: bool) -> str:
        if repeated:
            return (
                "which the series already has. Aggregate the repeats, move them to "
                "another series, or use kind 'point'"
            )
        wanted = "an ISO date or time" if self.x_type == "time" else "a number"
        return f"which is not {wanted}. Correct it, or use x_type 'category'"
