"""Aggregates that count or add up rows which a join has repeated."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sqlglot import exp

from measure_widget.analysis.sql.joins import JoinedTable, Joins, subquery_of
from measure_widget.analysis.sql.parsing import statements
from measure_widget.analysis.words import singular, vocabulary, words

_MAX_JOINS = 20
_CATALOGUE = vocabulary("plan product price tier sku rate part package course room")
_SALE = vocabulary("item line lineitem subscription sale order purchase booking enrollment detail")
_AMOUNT = vocabulary(
    "total amount revenue balance budget shipping spend totalprice subtotal salary"
)
_GENERIC = vocabulary("n c cnt count total num")


class Fanout(NamedTuple):
    aggregate: str
    repeated: str
    by: str


@lru_cache(maxsize=256)
def find_fanout(query: str, title: str) -> Fanout | None:
    for statement in statements(query):
        named = {cte.alias.lower(): cte.this for cte in statement.find_all(exp.CTE)}
        for select in statement.find_all(exp.Select):
            joined = _joined_rows(select, named)
            if joined and (joins := Joins(joined, named)).repeated:
                for found in _fanouts(select, joins, title):
                    return found
    return None


def _joined_rows(select: exp.Select, named: dict[str, exp.Expr]) -> exp.Select | None:
    """The SELECT whose joins make this one's rows: itself, or a plain subquery that it reads."""
    if not select.args.get("joins") and select.args.get("from_"):
        inner = subquery_of(select.args["from_"].this, named)
        if not isinstance(inner, exp.Select) or inner.find(exp.AggFunc, exp.Window, exp.Distinct):
            return None
        if inner.args.get("group"):
            return None
        select = inner
    return select if 0 < len(select.args.get("joins") or ()) <= _MAX_JOINS else None


def _fanouts(select: exp.Select, joins: Joins, title: str) -> Iterator[Fanout]:
    for call in select.find_all(exp.Sum, exp.Avg, exp.Count):
        if call.parent_select is not select or call.find(exp.Distinct):
            continue
        columns = [column for column in call.find_all(exp.Column) if not _is_test(column, call)]
        if select is not joins.select:
            columns = [_before_subquery(column, joins.select) for column in columns]
        alias = _inflated(call, columns, joins) if columns else _miscounted(call, title, joins)
        if alias:
            names = call.sql(comments=False), joins.sources[alias].name, joins.repeated[alias].name
            yield Fanout(*(name[:80] for name in names))


def _before_subquery(column: exp.Column, inner: exp.Select) -> exp.Column:
    """The inner column that an outer one passes on; else one that belongs to no table."""
    for projection in inner.selects:
        if projection.alias_or_name == column.name and isinstance(
            own := projection.unalias(), exp.Column
        ):
            return own
    return exp.column("unknown")


def _inflated(call: exp.Expr, columns: list[exp.Column], joins: Joins) -> str | None:
    """The table whose values are taken more than once, unless that looks intended."""
    aliases = [column.table.lower() or _owner(column, joins) for column in columns]
    if not all(alias in joins.repeated for alias in aliases):
        return None
    alias, is_sum = aliases[0], isinstance(call, exp.Sum)
    source, other = joins.sources[alias], joins.repeated[alias]
    if source.noun in _CATALOGUE and other.noun in _SALE:
        return None  # A price, looked up for each sale.
    if len(joins.repeated) == len(joins.sources):  # No table has one row for each result row.
        return alias if not isinstance(call, exp.Avg) or not _is_grouped_by(alias, joins) else None
    if not is_sum and (_is_grouped_by(alias, joins) or _counts(call, "", other)):
        return None
    is_amount = is_sum and any(_AMOUNT.intersection(words(column.name)) for column in columns)
    return alias if is_amount or alias == next(iter(joins.sources)) else None


def _miscounted(call: exp.Expr, title: str, joins: Joins) -> str | None:
    """`COUNT(*)` is right for the finest table's rows, if there is one and they are meant."""
    if not isinstance(call, exp.Count):
        return None
    first = next(iter(joins.sources))
    finest = [source for alias, source in joins.sources.items() if alias not in joins.repeated]
    if not finest:
        return first
    if any(_counts(call, title, source) for source in finest) or _is_grouped_by(first, joins):
        return None
    return first if first in joins.repeated and _counts(call, title, joins.sources[first]) else None


def _counts(call: exp.Expr, title: str, source: JoinedTable) -> bool:
    """Whether a count's name, or else the title, says that it counts this table's rows."""
    label = words(call.parent.alias) if call.parent else []
    if _GENERIC.issuperset(label):
        counted = re.sub(r"(?i)^(number|count) of ", "", title)
        counted = re.split(r"(?i)\b(?:per|by|from|for|of|in)\b", counted)[0]
        label = [word for word in words(counted) if word != singular(word)]
    return source.noun in map(singular, label)


def _owner(column: exp.Column, joins: Joins) -> str:
    """The table of a column written without one, if its name tells: `order_total`."""
    named = words(column.name)
    for alias, source in joins.sources.items():
        if named[:1] == [source.noun] and named[-1] != "id":
            return alias
    first, *others = joins.sources
    has_lines = all(joins.sources[other].noun in ("item", "line") for other in others)
    return first if has_lines and named in (["total"], ["total", "amount"]) else ""


def _is_grouped_by(alias: str, joins: Joins) -> bool:
    """Whether each result row is one row of this table."""
    select, source = joins.select, joins.sources[alias]
    keys = select.args["group"].expressions if select.args.get("group") else []
    for key in keys:
        if key.is_int and 0 < int(key.name) <= len(select.selects):
            key = select.selects[int(key.name) - 1].unalias()
        is_own = isinstance(key, exp.Column) and key.table.lower() == alias
        if is_own and (source.is_key(key.name) or key.name.lower() in ("name", "email", "title")):
            return True
    return False


def _is_test(column: exp.Column, call: exp.Expr) -> bool:
    """Whether it only decides which rows count, as in `SUM(CASE WHEN a.x > 0 THEN b.y END)`."""
    test = column.find_ancestor(exp.Predicate)
    return test is not None and test.depth > call.depth
