"""What a filing can say about its number: the sample, its parts, its grades, and why."""

import reprlib
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from measure_widget.model import limits
from measure_widget.model.fields import Cell, Count, Filed, Moment, Number, Text, as_number
from measure_widget.model.numbers import plain_number
from measure_widget.model.times import parse_time
from measure_widget.model.traits import Placeholder

_SIGNS = {"+": 0.3, "": 0.0, "-": -0.3}
GRADES = {"F": 0.0} | {
    letter + sign: round(points + step, 1)
    for letter, points in zip("ABCD", (4, 3, 2, 1), strict=True)
    for sign, step in _SIGNS.items()
}


class Sample(Filed):
    n: Count | None = None
    missing: Count | None = None
    rows_before_join: Count | None = None
    rows_after_join: Count | None = None
    window_start: Annotated[Moment | None, Placeholder("ISO time")] = None
    # Kept as filed: a bare date means the whole of that day.
    window_end: Annotated[Cell, Placeholder("ISO time"), WithJsonSchema({"type": "string"})] = None

    @model_validator(mode="after")
    def _ordered_window(self) -> Self:
        end = parse_time(self.window_end)
        if self.window_end is not None and end is None:
            raise ValueError("window_end is not an ISO date or time such as 2026-03-31")
        if end and self.window_start and end.date() < self.window_start.date():
            raise ValueError("window_end is before window_start")
        return self


class Segment(Filed):
    name: Text
    value: Number
    weight: Number
    group: Text | None = None


class Breakdown(Filed):
    by: Text
    segments: list[Segment] = Field(min_length=1, max_length=limits.SEGMENTS)

    @model_validator(mode="after")
    def _weighable(self) -> Self:
        seen = set()
        for index, segment in enumerate(self.segments):
            if segment.weight < 0:
                raise ValueError(f"segments[{index}] has a negative weight")
            if (segment.group, segment.name) in seen:
                raise ValueError(
                    f"segments[{index}] repeats the name {reprlib.repr(segment.name)}. "
                    "Merge the two, or give each a group"
                )
            seen.add((segment.group, segment.name))
        if not any(segment.weight for segment in self.segments):
            raise ValueError("every weight is 0. A weight is the segment's size, such as its rows")
        return self


def _grade(score: Any) -> Any:
    if not isinstance(score, str):
        return "N/A" if score is None else as_number(score)
    grade = score.strip().upper().replace("−", "-")
    if grade in GRADES or grade == "N/A":
        return grade
    if (number := plain_number(score)) is None:
        raise ValueError(f"{reprlib.repr(score)} is not a number, a grade from A+ to F, or N/A")
    return number


def _few(scores: Any) -> Any:
    """pydantic would apply a `max_length` only after validating every entry."""
    if isinstance(scores, dict) and len(scores) > limits.DIMENSIONS:
        raise ValueError(f"is over the limit of {limits.DIMENSIONS} dimensions. Group them")
    return scores


Scores = Annotated[
    dict[Text, Annotated[int | float | str, BeforeValidator(_grade)]], BeforeValidator(_few)
]


class Scorecard(Filed):
    scores: Annotated[Scores, Placeholder("number or grade")]
    second_opinion: Annotated[Scores | None, Placeholder("number or grade")] = None
    outcome: Annotated[Text | None, Placeholder("text")] = None


class Alternative(Filed):
    option: Text
    reason: Text | None = None


class Decision(Filed):
    question: Text | None = None
    chosen: Text
    reasoning: Text | None = None
    alternatives: list[
        Annotated[
            Alternative,
            BeforeValidator(lambda item: {"option": item} if isinstance(item, str) else item),
        ]
    ] = Field(default_factory=list, max_length=limits.DECISIONS)


class Retrospective(Filed):
    summary: Text | None = None
    approach: Text | None = None
    learnings: list[Text] = Field(default_factory=list, max_length=limits.DECISIONS)
    confidence: float | None = Field(None, ge=0, le=1)
