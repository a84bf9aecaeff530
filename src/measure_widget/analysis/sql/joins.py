"""The tables of one SELECT, and which of them repeat the rows of which.

There is no schema to consult, so names are the evidence: `orders.id` has one row for each value,
and `items.order_id` has many. Where the names say nothing, neither do we.
"""

import re
from typing import NamedTuple

from sqlglot import exp

from measure_widget.analysis.words import singular, vocabulary, words

# Tables, by a word of their name.
_RECURRING = vocabulary(
    "event session order payment item line lineitem click view pageview log transaction refund "
    "ticket review comment visit purchase invoice tag shipment message login commit charge "
    "impression rating attempt post job label touchpoint"
)
_ONE_TO_ONE = vocabulary(
    "profile setting preference stat summary info meta metadata extra total config attribute "
    "latest current first assignment dim"
)
# Columns, by a word of their name.
_PICKS_ONE = vocabulary("primary current latest default main rn rnk rank first last seq")
_KEY = re.compile(r"(?:[a-z]{1,2}_)??(.*?)_?(?:id|uuid|key|pk|sk|code|number|no)")


class JoinedTable(NamedTuple):
    name: str
    nouns: list[str]
    """The words of its name, in the singular."""
    grain: frozenset[str] | None = None
    """For a subquery: the columns that it is grouped by, or none if that is not known."""

    @property
    def noun(self) -> str:
        return self.nouns[-1]

    def is_key(self, column: str) -> bool:
        """`id`, or the table's own name and a suffix: `order_id` or `o_orderkey` in `orders`."""
        if not (match := _KEY.fullmatch(column.lower())):
            return False
        stem = match[1].rpartition("_")[2]
        is_short_form = len(stem) >= 4 and self.noun.startswith(stem)
        return stem in ("", self.noun, "".join(self.nouns)) or is_short_form


class Joins:
    def __init__(self, select: exp.Select, named: dict[str, exp.Expr]) -> None:
        joins = select.args["joins"]
        tables = [select.args["from_"].this] if select.args.get("from_") else []
        tables += [join.this for join in joins if join.kind not in ("SEMI", "ANTI")]
        self.select = select
        self.sources: dict[str, JoinedTable] = {
            table.alias_or_name.lower(): _source(table, named) for table in tables
        }
        self._keys: dict[tuple[str, str], set[str]] = {}
        """For `(a, b)`: the columns of `b` by which it is joined to `a`."""
        self._narrowed: set[str] = set()
        for join in joins:
            self._read_using(join)
            self._read_condition(join.args.get("on"))
        self._read_condition(select.args.get("where"))
        self.repeated = {alias: by for alias in self.sources if (by := self._repeated_by(alias))}
        """For each table whose rows are repeated: a table that has many rows for one of them."""

    def _repeated_by(self, start: str) -> JoinedTable | None:
        seen, pending = {start}, [start]
        while pending:
            here = pending.pop()
            for a, b in self._keys:
                if a == here and b not in seen:
                    if self._has_many(a, b):
                        return self.sources[b]
                    seen.add(b)
                    pending.append(b)
        return None

    def _has_many(self, a: str, b: str) -> bool:
        """Whether many rows of `b` are likely to match one of `a`."""
        source, columns = self.sources[b], self._keys[a, b]
        if source.grain is not None:
            return source.grain > columns and b not in self._narrowed
        if len(columns) > 1 or any(map(source.is_key, columns)) or b in self._narrowed:
            return False
        if _ONE_TO_ONE & {source.nouns[0], source.noun}:
            return False
        is_reference = any(column.endswith(("id", "key")) for column in columns)
        to_key = any(map(self.sources[a].is_key, self._keys[b, a]))
        return (is_reference and to_key) or source.noun in _RECURRING

    def _read_using(self, join: exp.Join) -> None:
        aliases, alias = list(self.sources), join.this.alias_or_name.lower()
        earlier = aliases[: aliases.index(alias)] if alias in aliases else []
        for name in (column.name for column in join.args.get("using") or ()):
            owners = [other for other in earlier if self.sources[other].is_key(name)]
            for other in (owners or earlier)[:1]:
                self._link(other, name, alias, name)

    def _read_condition(self, condition: exp.Expr | None) -> None:
        for column in condition.find_all(exp.Column) if condition else ():
            if column.parent_select is not self.select:
                continue
            test, alias = column.parent, column.table.lower()
            other = test.right if isinstance(test, exp.EQ) and test.left is column else None
            if isinstance(other, exp.Column):
                self._link(alias, column.name, other.table.lower(), other.name)
            elif _picks_one(column):
                self._narrowed.add(alias)

    def _link(self, a: str, a_column: str, b: str, b_column: str) -> None:
        if a != b and a in self.sources and b in self.sources:
            self._keys.setdefault((a, b), set()).add(b_column.lower())
            self._keys.setdefault((b, a), set()).add(a_column.lower())


def subquery_of(table: exp.Expr, named: dict[str, exp.Expr]) -> exp.Expr | None:
    """What a source stands for, unless it is a stored table."""
    return named.get(table.name.lower()) if isinstance(table, exp.Table) else table.unnest()


def _source(table: exp.Expr, named: dict[str, exp.Expr]) -> JoinedTable:
    name = (table.name if isinstance(table, exp.Table) else table.alias) or "a subquery"
    stem = re.sub(r"(?i)\.(csv|parquet|jsonl?)$", "", name)
    source = JoinedTable(name, [singular(word) for word in words(stem)] or [name])
    inner = subquery_of(table, named)
    if inner is None:
        return source
    keys = inner.args["group"].expressions if inner.args.get("group") else []
    if not all(isinstance(key, exp.Column) for key in keys):
        keys = []
    return source._replace(grain=frozenset(key.name.lower() for key in keys))


def _picks_one(column: exp.Column) -> bool:
    """A condition that may well leave one row: `is_primary`, `rn = 1`, `ended_at IS NULL`."""
    test, named = column.parent, set(words(column.name))
    if isinstance(test, exp.Is):
        is_negated = isinstance(test.parent, exp.Not) or test.args.get("negate")
        return not is_negated and "deleted" not in named
    if isinstance(test, exp.GT | exp.GTE | exp.LT | exp.LTE | exp.Between):
        return bool(named & {"valid", "effective"})
    if isinstance(test, exp.EQ) and test.find(exp.Select):
        return True
    in_join = column.find_ancestor(exp.Join) is not None
    return bool(named & _PICKS_ONE) or (in_join and bool(named & {"type", "kind"}))
