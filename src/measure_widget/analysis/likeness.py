"""Whether two runs measured the same thing in the same way. Only like is compared with like."""

import re
import unicodedata
from functools import lru_cache
from hashlib import sha256

from measure_widget.model.content import Content
from measure_widget.model.identity import query_lines
from measure_widget.model.units import conversion
from measure_widget.model.values import Value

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


def method_of(run: Content) -> str:
    """A fingerprint of its query. With neither query nor unit, only its title says what it is."""
    if run.query or has_unit(run):
        return _fingerprint(run.query)
    return f"title:{_fingerprint(plain_title(run))}"


@lru_cache(maxsize=16)
def _fingerprint(text: str | None) -> str:
    return sha256(_plain(text).encode()).hexdigest()[:12]


def has_unit(run: Content) -> bool:
    values = (run.values or {}).values()
    return bool(run.unit) or any(isinstance(it, Value) and it.unit for it in values)


def plain_title(run: Content) -> str:
    return " ".join(unicodedata.normalize("NFC", run.title).casefold().split())


def same_statistic(one: str | None, other: str | None) -> bool:
    """One that was not stated may be any."""
    return not one or not other or _statistic(one) == _statistic(other)


def _statistic(name: str) -> str:
    return {"p50": "median", "average": "mean"}.get(name.casefold(), name.casefold())


def same_machine(one: str | None, other: str | None) -> bool:
    """A run with no stamp is compared with any."""
    return one is None or other is None or one == other


def why_unlike(one: Content, other: Content) -> str | None:
    """What two runs differ in, in the plural, if that keeps them from being compared."""
    if not same_query(one.query, other.query):
        return "queries"
    if one.environment != other.environment:
        return "environments"
    if conversion(one.unit, other.unit) is None and not (one.values and other.values):
        return "units"
    if not same_statistic(one.statistic, other.statistic):
        return "statistics"
    return "titles" if method_of(one) != method_of(other) else None


def comparable(previous: Content, run: Content) -> float | None:
    """The factor that puts `previous` in `run`'s unit, or `None` if they are not alike."""
    return None if why_unlike(previous, run) else conversion(previous.unit, run.unit)
