"""A join that multiplied rows, or is likely to."""

import re
from collections.abc import Iterator

from measure_widget.analysis.checks.context import Context
from measure_widget.model.run import Check, Run

_AGGREGATE = r"\b(?:sum|avg|count)\s*\((?!\s*distinct)"
_JOIN = r"\bjoin\b|\.\w+\s*=\s*\w+\.\w"


def multiplied_rows(run: Run, context: Context) -> Iterator[Check]:
    """Counted rows are evidence either way. Without them, the SQL is read."""
    sample = run.sample
    if sample and sample.rows_before_join is not None and sample.rows_after_join is not None:
        if sample.rows_after_join > sample.rows_before_join:
            yield Check(
                code="join_fanout",
                message=f"The join turned {sample.rows_before_join:,} rows into "
                f"{sample.rows_after_join:,}, so some may be counted more than once.",
            )
        return
    text = (run.query or "").lower()
    if "select" in text and re.search(_AGGREGATE, text) and re.search(_JOIN, text):
        from measure_widget.analysis.sql.fanout import find_fanout

        if found := find_fanout(run.query or "", run.title):
            yield Check(
                code="join_fanout",
                message=f"{found.aggregate} is taken after a join that likely repeats each row "
                f"of {found.repeated} for every matching row of {found.by}.",
            )
