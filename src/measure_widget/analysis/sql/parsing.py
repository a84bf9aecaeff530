"""Finding and parsing the SQL in a query, also inside a shell command or a script's strings."""

import logging
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, pairwise

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from measure_widget.analysis.shell import commands

MAX_CHARS = 16_000
MAX_DEPTH = 20
MAX_TYPE_DEPTH = 3
MAX_NODES = 5_000
"""For one attempt. Nodes that the parser builds and takes back count too."""
MAX_TEXTS = 4

_COMMENTS = r"(?:\s|--[^\n]*+|/\*(?s:.*?)\*/)*+"
_START = re.compile(rf"(?i){_COMMENTS}[\s(]*+(?:select|with|set|use|begin|pragma|create|declare)\s")
_CLIENT_LINE = re.compile(r"(?m)^[ \t]*[.\\][a-z].*$")  # sqlite3's `.mode`, psql's `\timing`.
_STRING = re.compile(r'''(?s)"""(.*?)"""|\'\'\'(.*?)\'\'\'|"([^"\n]*)"|'([^'\n]*)'|`([^`]*)`''')
_SEARCHERS = {"grep", "egrep", "rg", "ag", "git", "sed"}
_HINTS = {"`": ("bigquery", "mysql"), r"(?i)\btop\b|\s\[": ("tsql",)}
_OPENING = (TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE)
_CLOSING = (TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE)


@lru_cache(maxsize=32)
def statements(query: str) -> list[exp.Query]:
    """The statements that parse and return rows, in order. Callers must not change them."""
    texts = list(islice(_sql_texts(query), MAX_TEXTS))
    if sum(map(len, texts)) > MAX_CHARS:
        return []

    def silence(_: logging.LogRecord) -> bool:
        return False

    logger = logging.getLogger("sqlglot")
    logger.addFilter(silence)
    try:
        return [statement for text in texts for statement in _parse(text)]
    finally:
        logger.removeFilter(silence)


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
    hinted = [name for hint, names in _HINTS.items() if re.search(hint, text) for name in names]
    for name in dict.fromkeys(["", *hinted, "postgres", "duckdb", "clickhouse"]):
        dialect = Dialect.get_or_raise(name)
        try:
            tokens = dialect.tokenize(text)
            if _is_too_deep(tokens, dialect):
                break
            trees = dialect.parser(max_nodes=MAX_NODES).parse(tokens, text)
        except SqlglotError as error:
            if isinstance(error.__cause__, RecursionError) or "Maximum number" in str(error):
                break
        except RecursionError:
            break
        else:
            return [tree for tree in trees if isinstance(tree, exp.Query)]
    return []


def _is_too_deep(tokens: list[Token], dialect: Dialect) -> bool:
    """`DATE(` may start a type or a call. The parser tries both, at every level of nesting."""
    types = dialect.parser_class.TYPE_TOKENS
    after_type: list[bool] = []
    for before, token in pairwise(tokens):
        if token.token_type in _OPENING:
            after_type.append(before.token_type in types)
            if len(after_type) > MAX_DEPTH or sum(after_type) > MAX_TYPE_DEPTH:
                return True
        elif after_type and token.token_type in _CLOSING:
            after_type.pop()
    return False
