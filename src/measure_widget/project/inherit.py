"""What a run takes from its metric and from the run before it."""

from collections.abc import Iterable

from measure_widget.analysis.likeness import has_unit, plain_title, same_query
from measure_widget.model.content import Content
from measure_widget.model.metric import Metric
from measure_widget.model.run import Run
from measure_widget.model.traits import CARRIED, CLEARABLE, CLEARING_WORDS, fields_with
from measure_widget.model.values import Value

_DEFINED = [
    name
    for name in Metric.__pydantic_fields__
    if name in Content.__pydantic_fields__ and name != "caveats"
]


def inherit_metric(run: Run, metric: Metric) -> None:
    _fill(run, metric, _DEFINED)
    run.caveats = list(dict.fromkeys([*run.caveats, *metric.caveats]))


def carry_over(run: Run, earlier: Iterable[Run | None]) -> None:
    """From the first of the earlier runs that measured the same thing."""
    for previous in earlier:
        if previous and same_query(previous.query, run.query) and not is_retitled(run, previous):
            if run.values and previous.values:
                _carry_values(run, previous)
            _fill(run, previous, fields_with(Content, CARRIED))
            return


def is_retitled(run: Run, previous: Run) -> bool:
    """With no query and no unit, only its title could show that it measures the same thing."""
    return not (run.query or has_unit(run)) and plain_title(run) != plain_title(previous)


def clear_fields(run: Run) -> None:
    """A word such as `never` has kept a field from being filled in. It is not stored."""
    for name in fields_with(Content, CLEARABLE):
        if (getattr(run, name) or "").strip().lower() in CLEARING_WORDS:
            setattr(run, name, None)


def _carry_values(run: Run, previous: Run) -> None:
    """A named number keeps its own unit and direction, unless this filing gives them."""
    names = [name for name in ("unit", "higher_is_better") if getattr(run, name) is None]
    run.values = values = dict(run.values or {})
    for name, before in (previous.values or {}).items():
        if isinstance(before, Value) and name in values:
            given = values[name]
            value = given.model_copy() if isinstance(given, Value) else Value(value=given)
            if _fill(value, before, names):
                values[name] = value


def _fill(target: Run | Value, source: Run | Metric | Value, names: Iterable[str]) -> bool:
    filled = False
    for name in names:
        if getattr(target, name) is None and (value := getattr(source, name)) is not None:
            setattr(target, name, value)
            filled = True
    return filled
