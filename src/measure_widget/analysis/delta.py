"""How a run compares with the one before it."""

import re

from measure_widget.analysis.arithmetic import difference, percent_change
from measure_widget.analysis.units import conversion
from measure_widget.analysis.usual import Range, beyond
from measure_widget.model.content import Content
from measure_widget.model.findings import Delta, Verdict

_SQL = re.compile(r"(?i)select\s|with\s+(?:recursive\s+)?\w+\s+as\s*\(")
_KEPT = r"""(\\.|'[^']*'?|"(?:\\.|[^"\\])*"?|`[^`]*`?)"""  # Escapes, and what is in quotes.
_ANY_SPACE = re.compile(rf"{_KEPT}|\s+")
_INNER_SPACE = re.compile(rf"{_KEPT}|(?<=\S) +")


def same_query(one: str | None, other: str | None) -> bool:
    """Layout does not count, where it cannot change what the query does."""
    return one == other or _plain(one) == _plain(other)


def _plain(query: str | None) -> str:
    text = "\n".join(query_lines(query))
    # In a script or after a comment, line breaks and indents have a meaning.
    is_free = _SQL.match(text) and not re.search("--|#|//", text)
    return (_ANY_SPACE if is_free else _INNER_SPACE).sub(lambda found: found[1] or " ", text)


def query_lines(query: str | None) -> list[str]:
    return [line.rstrip() for line in (query or "").strip().splitlines()]


def comparable(previous: Content, run: Content) -> float | None:
    """The factor that puts `previous` in `run`'s unit, or `None` if they are not alike."""
    return conversion(previous.unit, run.unit) if same_query(previous.query, run.query) else None


def direction(change: float, higher_is_better: bool | None) -> Verdict:
    if change == 0:
        return "unchanged"
    if higher_is_better is None:
        return "unknown"
    return "better" if (change > 0) == higher_is_better else "worse"


def delta(
    before: float, after: float, higher_is_better: bool | None, usual: Range | None = None
) -> Delta | None:
    change = difference(before, after)
    if change is None:
        return None
    verdict = direction(change, higher_is_better)
    if usual and change:
        side = beyond(usual, after)
        verdict = direction(side, higher_is_better) if side else "within_noise"
    return Delta(
        absolute=change, percent=percent_change(before, after), verdict=verdict, usual_range=usual
    )
