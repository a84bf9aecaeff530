"""What a run takes from its metric and from the run before it."""

from collections.abc import Iterable

from measure_widget.analysis.delta import same_query
from measure_widget.model.metric import Metric
from measure_widget.model.run import Run

_CARRIED = ("unit", "higher_is_better", "stale_after", "metric", "parent")
_DEFINED = ("query", "unit", "higher_is_better", "stale_after", "source")


def inherit_metric(run: Run, metric: Metric) -> None:
    _fill(run, metric, _DEFINED)
    run.caveats = list(dict.fromkeys([*run.caveats, *metric.caveats]))


def carry_over(run: Run, earlier: Iterable[Run | None]) -> None:
    """From the first of the earlier runs that has the same query."""
    for previous in earlier:
        if previous and same_query(previous.query, run.query):
            _fill(run, previous, _CARRIED)
            return


def _fill(run: Run, source: Run | Metric, names: tuple[str, ...]) -> None:
    for name in names:
        if getattr(run, name) is None and (value := getattr(source, name)) is not None:
            setattr(run, name, value)
