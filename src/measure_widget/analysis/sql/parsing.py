"""Finding and parsing the SQL in a query, also inside a shell command or a script's strings."""

import logging
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, islice

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import SqlglotError

from measure_widget.analysis.shell import commands

MAX_CHARS = 16_000
MAX_DEPTH = 20
MAX_NODES = 5_000
"""For one attempt. Nodes that the parser builds and takes back count too."""
MAX_TEXTS = 4

_COMMENTS = r"(?:\s|--[^\n]*+|/\*(?s:.*?)\*/)*+"
_START = re.compile(rf"(?i){_COMMENTS}[\s(]*+(?:select|with|set|use|begin|pragma|create|declare)\s")
_CLIENT_LINE = re.compile(r"(?m)^[ \t]*[.\\][a-z].*$")  # sqlite3's `.mode`, psql's `\timing`.
_STRING = re.compile(r'''(?s)"""(.*?)"""|\'\'\'(.*?)\'\'\'|"([^"\n]*)"|'([^'\n]*)'|`([^`]*)`''')
_SEARCHERS = {"grep", "egrep", "rg", "ag", "git", "sed"}
_HINTS = {"`": ("bigquery", "mysql"), "top": ("tsql",), "[": ("tsql",)}


@lru_cache(maxsize=32)
def statements(query: str) -> list[exp.Query]:
    """The statements that parse and return rows, in order. Callers must not change them."""
    found = []
    budget = MAX_CHARS
    for text in islice(_sql_texts(query), MAX_TEXTS):
        budget -= len(text)
        depths = accumulate(
            1 if bracket in "([{" else -1 for bracket in re.findall(r"[][(){}]", text)
        )
        if budget < 0 or max(depths, default=0) > MAX_DEPTH:
            return []
        found += _parse(text)
    return found


def outer_limit(query: str) -> int | None:
    """The `LIMIT`, `TOP` or `FETCH FIRST` of the last statement."""
    for statement in statements(query)[-1:]:
        limit = statement.args.get("limit") or statement.unnest().args.get("limit")
        if limit is None:
            return None
        options = limit.args.get("limit_options")
        count = limit.args.get("count") or limit.args.get("expression")
        if count and count.unnest().is_int and not (options and options.args.get("percent")):
            return int(count.unnest().name)
    return None


def _sql_texts(query: str) -> Iterator[str]:
    if sql := _as_sql(query):
        yield sql
        return
    script = commands(query)
    if any(
        command.program in _SEARCHERS and "select" in str(command.args).lower()
        for command in script
    ):
        return
    texts = [text for command in script for text in (*command.args, command.stdin or "")]
    found = False
    for text in texts:
        if "select" in text.lower():
            whole = _as_sql(re.sub(r"^--?\w+=", "", text))
            for sql in [whole] if whole else _in_strings(text):
                found = True
                yield sql
    if not found:
        yield from _in_strings(query)


def _in_strings(code: str) -> Iterator[str]:
    return filter(None, (_as_sql(match[match.lastindex or 0]) for match in _STRING.finditer(code)))


def _as_sql(text: str) -> str | None:
    text = _CLIENT_LINE.sub("", text)
    return text if _START.match(text) and "select" in text.lower() else None


def _parse(text: str) -> list[exp.Query]:
    hinted = [name for hint, names in _HINTS.items() if hint in text.lower() for name in names]

    def silence(_: logging.LogRecord) -> bool:
        return False

    logger = logging.getLogger("sqlglot")
    logger.addFilter(silence)
    try:
        for name in dict.fromkeys(["", *hinted, "postgres", "duckdb", "clickhouse"]):
            dialect = Dialect.get_or_raise(name)
            try:
                trees = dialect.parse(text, max_nodes=MAX_NODES)
            except RecursionError:
                break
            except SqlglotError as error:
                if "Maximum number" in str(error):
                    break
            else:
                return [tree for tree in trees if isinstance(tree, exp.Query)]
        return []
    finally:
        logger.removeFilter(silence)
