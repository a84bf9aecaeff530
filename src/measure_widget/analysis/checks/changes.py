"""A method that differs from the previous run's, or from the defined metric's."""

import re
from collections.abc import Iterator

from measure_widget.analysis.checks.context import Context
from measure_widget.analysis.likeness import same_query, why_unlike
from measure_widget.model.identity import query_lines
from measure_widget.model.run import Check, Run
from measure_widget.model.units import conversion

_DIFF_LINES = 60
_DIFF_WIDTH = 300
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|\w+|\S""")


def changed_method(run: Run, context: Context) -> Iterator[Check]:
    previous = context.previous
    if previous is None:
        return
    if not same_query(previous.query, run.query):
        yield Check(
            code="query_changed",
            message="The query differs from the previous run's, so the two are not compared.",
            detail=query_diff(previous.query, run.query),
        )
    elif why_unlike(previous, run) == "units":
        yield Check(
            code="unit_changed",
            message=f"The unit changed from {previous.unit or 'none'} to {run.unit or 'none'}, "
            "so this run is not compared with the previous one.",
        )


def departed_from_metric(run: Run, context: Context) -> Iterator[Check]:
    """A breakdown must add its dimension to the query, so its own query is expected."""
    metric = context.metric
    if metric is None:
        return
    if metric.query and not run.breakdown and _words(metric.query) != _words(run.query or ""):
        yield Check(
            code="metric_mismatch",
            message=f"The query is not the one that defines the metric {run.metric}.",
            detail=query_diff(metric.query, run.query),
        )
    elif metric.unit and conversion(metric.unit, run.unit) is None:
        yield Check(
            code="metric_mismatch",
            message=f"The metric {run.metric} is defined in {metric.unit}, not in {run.unit}.",
        )


def _words(query: str) -> list[str]:
    """YAML folds and indents a query, so its layout does not count."""
    return _TOKEN.findall(query.strip().removesuffix(";"))


def query_diff(old: str | None, new: str | None) -> str:
    """The lines that differ, marked - and +, with one line of context."""
    from difflib import SequenceMatcher

    before, after = query_lines(old), query_lines(new)
    # Matching takes up to cubic time, so it starts at the first difference and covers a screenful.
    start = max(0, _common_start(before, after) - 1)
    old_part, new_part = (lines[start : start + 2 * _DIFF_LINES] for lines in (before, after))
    shown = []
    for group in SequenceMatcher(None, old_part, new_part, autojunk=False).get_grouped_opcodes(1):
        for change, a, b, c, d in group:
            if change == "equal":
                shown += [f"  {_excerpt(line, 0)}" for line in old_part[a:b]]
                continue
            column = _common_start(old_part[a], new_part[c]) if change == "replace" else 0
            shown += [f"- {_excerpt(line, column)}" for line in old_part[a:b]]
            shown += [f"+ {_excerpt(line, column)}" for line in new_part[c:d]]
    unseen = before[start + len(old_part) :] != after[start + len(new_part) :]
    if unseen or len(shown) > _DIFF_LINES:
        shown[_DIFF_LINES:] = ["… (more lines differ)"]
    return "\n".join(shown)


def _common_start(one: str | list[str], other: str | list[str]) -> int:
    differing = (i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _excerpt(line: str, column: int) -> str:
    start = max(0, min(column - _DIFF_WIDTH // 4, len(line) - _DIFF_WIDTH))
    end = start + _DIFF_WIDTH
    return "…" * (start > 0) + line[start:end] + "…" * (end < len(line))
