"""A `LIMIT` or a `head` that the data reached."""

import re
from collections.abc import Iterator

from measure_widget.analysis.checks.context import Context
from measure_widget.model.quantities import single_number
from measure_widget.model.run import Check, Run

_SQL_LIMIT = re.compile(r"(?:limit(?:\s+\d+\s*,)?|top|first|next)[\s(]+(\d{1,9})")
_RANDOM = r"(?i:\b(?:rand|random|newid)\()|\bshuf\b|\bsort (?:-R|--random-sort)"
_COUNT_OPTION = r"(?:^| )(?:-n ?|--lines[= ]|-)(\d{1,9})(?= |$)"
_REGROUPING = {"uniq", "wc", "grep", "rg", "head"}


def reached_limit(run: Run, context: Context) -> Iterator[Check]:
    """A limit of 1 picks out a single thing, such as the latest, and hides no list."""
    query = run.query or ""
    text = query.lower()
    limits = {int(n) for n in _SQL_LIMIT.findall(text)} if "select" in text else set()
    piped = "head" in text or ("tail" in text and "sort" in text)
    if not (limits or piped):
        return
    sizes = _sizes(run)
    sampled = run.sample.n if run.sample and not re.search(_RANDOM, query) else None
    if limits & {*sizes, sampled} - {0, 1}:
        from measure_widget.analysis.sql.parsing import outer_limit

        if (limit := outer_limit(query) or 0) > 1 and limit in {*sizes, sampled}:
            yield _check(f"LIMIT {limit}", limit)
            return
    if piped and (sizes or sampled or "wc" in text):
        yield from _reached_head(run, sizes, sampled)


def _reached_head(run: Run, sizes: set[int], sampled: int | None) -> Iterator[Check]:
    from measure_widget.analysis.shell import pipelines

    for pipeline in pipelines(run.query or ""):
        programs = [command.program for command in pipeline]
        for at, command in enumerate(pipeline):
            ranked = command.program == "tail" and programs[at - 1 : at] == ["sort"]
            lines = _lines(command.args) if command.program == "head" or ranked else 0
            if lines <= 1:
                continue
            later = set(programs[at + 1 :])
            reached: set[float | None] = {sampled, single_number(run) if "wc" in later else None}
            if not later & _REGROUPING:
                reached |= sizes
            # `head -11` is ten rows under a header.
            for rows in (lines, lines - 1) if lines % 5 == 1 or "tail" in later else (lines,):
                if rows in reached:
                    yield _check(f"{command.program} -n {lines}", rows)
                    return


def _lines(args: list[str]) -> int:
    """How many lines `head` or `tail` keeps; 0 if it counts bytes or from the other end."""
    if count := re.search(_COUNT_OPTION, " ".join(args)):
        return int(count[1])
    return 0 if any(arg.startswith(("-", "+")) for arg in args) else 10


def _sizes(run: Run) -> set[int]:
    """The numbers of rows that the query may have returned."""
    sizes = set()
    if run.table:
        sizes.add(len(run.table.rows))
    if run.chart:
        xs = [point.x for series in run.chart.series for point in series.points]
        sizes |= {len(xs), len(set(xs))}
    if run.breakdown:
        sizes.add(len(run.breakdown.segments))
    return sizes


def _check(limit: str, rows: int) -> Check:
    return Check(
        code="top_n",
        message=f"The query keeps only {rows:,} rows ({limit}), and the data fills them: "
        "there may be more.",
    )
