"""Aggregates over joins that likely multiply rows.

There is no schema to consult, so names are the evidence: `orders.id` has one row for each value,
and `items.order_id` has many. Where the names say nothing, neither do we.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from sqlglot import exp

from measure_widget.analysis.sql.parsing import statements
from measure_widget.analysis.words import singular, words

_MAX_JOINS = 20
_Side = Literal["one", "many", "unknown"]


def _set(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Tables, by the last word of their name.
_RECURRING = _set(
    "event session order payment item line lineitem click view pageview log transaction refund "
    "ticket review comment visit purchase invoice tag shipment message login commit charge "
    "impression rating attempt post job label touchpoint"
)
_ONE_TO_ONE = _set(
    "profile setting preference stat summary info meta metadata extra total config attribute "
    "latest current first assignment dim"
)
_CATALOGUE = _set("plan product price tier sku rate part package course room")
_SALE = _set("item line lineitem subscription sale order purchase booking enrollment detail")
# Columns, by any word of their name.
_AMOUNT = _set("total amount revenue balance budget shipping spend totalprice subtotal salary")
_PICKS_ONE = _set("primary current latest default main rn rnk rank first last valid effective seq")


class Fanout(NamedTuple):
    aggregate: str
    repeated: str
    by: str


class _Source(NamedTuple):
    name: str
    nouns: list[str]
    """The words of its name, in the singular."""
    grain: frozenset[str] | None
    """For a subquery: the columns that it is grouped by, or none if that is not known."""


def find_fanout(query: str, title: str) -> Fanout | None:
    for statement in statements(query):
        named = {cte.alias.lower(): cte.this for cte in statement.find_all(exp.CTE)}
        for select in statement.find_all(exp.Select):
            if 0 < len(select.args.get("joins") or ()) <= _MAX_JOINS:
                for found in _Joins(select, named).fanouts(title):
                    return found
    return None


class _Joins:
    """The tables of one SELECT, and which of them repeat the rows of which."""

    def __init__(self, select: exp.Select, named: dict[str, exp.Expr]) -> None:
        self.select = select
        joins = select.args["joins"]
        tables = [select.args["from_"].this] if select.args.get("from_") else []
        tables += [join.this for join in joins if join.kind not in ("SEMI", "ANTI")]
        self.sources = {table.alias_or_name.lower(): _source(table, named) for table in tables}
        self.keys: dict[tuple[str, str], set[str]] = {}
        """For `(a, b)`: the columns of `b` by which it is joined to `a`."""
        self.narrowed: set[str] = set()
        for join in joins:
            self._read_using(join)
            self._read_condition(join.args.get("on"))
        self._read_condition(select.args.get("where"))

    def fanouts(self, title: str) -> Iterator[Fanout]:
        repeated = {alias: by for alias in self.sources if (by := self._repeated_by(alias))}
        for call in self.select.find_all(exp.Sum, exp.Avg, exp.Count) if repeated else ():
            if call.parent_select is not self.select or call.find(exp.Distinct):
                continue
            columns = [c for c in call.find_all(exp.Column) if not _is_condition(c, call)]
            if columns:
                alias = self._inflated(call, columns, repeated)
            elif isinstance(call, exp.Count):
                alias = self._miscounted(call, title, repeated)
            else:
                alias = None
            if alias:
                names = self.sources[alias].name, self.sources[repeated[alias]].name
                yield Fanout(call.sql(comments=False)[:80], *(name[:60] for name in names))

    def _inflated(
        self, call: exp.Expr, columns: list[exp.Column], repeated: dict[str, str]
    ) -> str | None:
        """The table whose values are added up more than once, unless that looks intended."""
        aliases = [column.table.lower() for column in columns]
        if not all(alias in repeated for alias in aliases):
            return None
        alias = aliases[0]
        source, other = self.sources[alias], self.sources[repeated[alias]]
        if isinstance(call, exp.Count) and self._counts(call, "", other):
            return None
        if source.nouns[-1] in _CATALOGUE and other.nouns[-1] in _SALE:
            return None  # A price, looked up for each sale.
        if not isinstance(call, exp.Sum) and self._grouped_by_key(alias):
            return None
        is_amount = isinstance(call, exp.Sum) and any(_AMOUNT & {*words(c.name)} for c in columns)
        leads = alias == next(iter(self.sources))
        return alias if leads or is_amount or len(repeated) == len(self.sources) else None

    def _miscounted(self, call: exp.Expr, title: str, repeated: dict[str, str]) -> str | None:
        """`COUNT(*)` is right for the finest table's rows, if there is one and they are meant."""
        finest = [source for alias, source in self.sources.items() if alias not in repeated]
        if not finest:
            return next(iter(repeated))
        if any(self._counts(call, title, source) for source in finest):
            return None
        alias = next(iter(self.sources))
        meant = alias in repeated and self._counts(call, title, self.sources[alias])
        return alias if meant and not self._grouped_by_key(alias) else None

    @staticmethod
    def _counts(call: exp.Expr, title: str, source: _Source) -> bool:
        """Whether the count's name, or else the title, says that it counts this table's rows."""
        label = words(call.parent.alias) if call.parent else []
        if set(label) <= {"n", "c", "cnt", "count", "total", "num"}:
            subject = re.split(r"(?i)\b(?:per|by|from|for|of|in)\b", title.split(" of ")[-1])[0]
            label = [word for word in words(subject) if word != singular(word)]
        return source.nouns[-1] in map(singular, label)

    def _grouped_by_key(self, alias: str) -> bool:
        group = self.select.args.get("group")
        return any(
            column.table.lower() == alias and _is_key(column.name.lower(), self.sources[alias])
            for column in (group.find_all(exp.Column) if group else ())
        )

    def _repeated_by(self, start: str) -> str | None:
        """A table that has many rows for one row of `start`."""
        seen, pending = {start}, [start]
        while pending:
            here = pending.pop()
            for a, b in self.keys:
                if a == here and b not in seen:
                    if self._side(a, b) == "many":
                        return b
                    seen.add(b)
                    pending.append(b)
        return None

    def _side(self, a: str, b: str) -> _Side:
        """How many rows of `b` match one of `a`."""
        source, columns = self.sources[b], self.keys[a, b]
        if source.grain is not None:
            return "many" if source.grain > columns else "unknown"
        if any(_is_key(column, source) for column in columns):
            return "one"
        if (
            len(columns) > 1
            or b in self.narrowed
            or _ONE_TO_ONE & {source.nouns[0], source.nouns[-1]}
        ):
            return "unknown"
        other = self.sources[a]
        refers_to_key = other.grain is None and any(_is_key(c, other) for c in self.keys[b, a])
        is_reference = re.search(r"(id|key)$", next(iter(columns)))
        return (
            "many"
            if (refers_to_key and is_reference) or source.nouns[-1] in _RECURRING
            else "unknown"
        )

    def _read_using(self, join: exp.Join) -> None:
        aliases, alias = list(self.sources), join.this.alias_or_name.lower()
        earlier = aliases[: aliases.index(alias)] if alias in aliases else []
        for name in (column.name.lower() for column in join.args.get("using") or ()):
            owners = [other for other in earlier if _is_key(name, self.sources[other])]
            for other in (owners or earlier)[:1]:
                self._link(other, name, alias, name)

    def _read_condition(self, condition: exp.Expr | None) -> None:
        for column in condition.find_all(exp.Column) if condition else ():
            if column.parent_select is not self.select:
                continue
            test, alias = column.parent, column.table.lower()
            other = test.right if isinstance(test, exp.EQ) and test.left is column else None
            if isinstance(other, exp.Column):
                self._link(alias, column.name.lower(), other.table.lower(), other.name.lower())
            elif _picks_one(column):
                self.narrowed.add(alias)

    def _link(self, a: str, a_column: str, b: str, b_column: str) -> None:
        if a != b and a in self.sources and b in self.sources:
            self.keys.setdefault((a, b), set()).add(b_column)
            self.keys.setdefault((b, a), set()).add(a_column)


def _source(table: exp.Expr, named: dict[str, exp.Expr]) -> _Source:
    is_table = isinstance(table, exp.Table)
    name = (table.name if is_table else table.alias) or "a subquery"
    inner = named.get(name.lower()) if is_table else table.unnest()
    grain = None
    if inner is not None:
        group = inner.args.get("group")
        plain = group and all(isinstance(key, exp.Column) for key in group.expressions)
        grain = (
            frozenset(key.name.lower() for key in group.expressions)
            if group and plain
            else frozenset()
        )
    stem = re.sub(r"(?i)\.(csv|parquet|jsonl?)$", "", name)
    return _Source(name, [singular(word) for word in words(stem)] or [name], grain)


def _is_key(column: str, source: _Source) -> bool:
    """`id`, or the table's own name and a suffix: `order_id` or `o_orderkey` in `orders`."""
    stem = re.fullmatch(r"(?:[a-z]{1,2}_)??(.*?)_?(?:id|uuid|key|pk|sk|code|number|no)", column)
    if not stem:
        return False
    noun = source.nouns[-1]
    last = stem[1].rpartition("_")[2]
    return (
        not stem[1]
        or last == noun
        or (len(last) >= 4 and noun.startswith(last))
        or stem[1] == "".join(source.nouns)
    )


def _picks_one(column: exp.Column) -> bool:
    """A condition that may well leave one row: `is_primary`, `rn = 1`, `ended_at IS NULL`."""
    test, named = column.parent, set(words(column.name))
    if isinstance(test, exp.Is):
        return (
            not isinstance(test.parent, exp.Not)
            and not test.args.get("negate")
            and "deleted" not in named
        )
    if isinstance(test, exp.EQ) and test.find(exp.Select):
        return True
    return bool(named & _PICKS_ONE) or (
        bool(named & {"type", "kind"}) and column.find_ancestor(exp.Join) is not None
    )


def _is_condition(column: exp.Column, call: exp.Expr) -> bool:
    """Whether it only decides which rows count, as in `SUM(CASE WHEN a.x > 0 THEN b.y END)`."""
    test = column.find_ancestor(exp.Predicate)
    return test is not None and test.depth > call.depth
