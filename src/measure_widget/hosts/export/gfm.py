"""Text that stays literal in Markdown, as GitHub renders it.

A backslash stops Markdown's own syntax. It does not stop mentions, references, emoji, bare links
or math, which GitHub finds in the rendered text; only code is safe from those.
"""

import html
import re
from collections.abc import Collection, Iterable, Sequence

_ACTED_ON = re.compile(
    r"@[\w.-]|\$|#\d|gh-\d|://|www\.|mailto:|xmpp:|:[a-z0-9_+-]*[a-z][a-z0-9_+-]*:|:[+-]1:"
    r"|(?<!\d):\d+:|\b(?=\d{0,39}[a-f])[\da-f]{7,40}\b",
    re.IGNORECASE,
)
# A word never holds a backtick, or a pipe, which inside code means different things in a table.
_PIECE = re.compile(r"[^\s`|\\]+|[`|\\]")
_SYNTAX = re.compile(r"[\\*\[\]<>&~|#]|(?<![^\W_])_|_(?![^\W_])")
_LIST_MARKER = re.compile(r"^(?:\d+(?=[.)](?:\s|$))|(?=[-+=](?:[-=\s]|$)))")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape(text: str) -> str:
    """One line, fit for a paragraph, a list item, a heading or a table cell."""
    lines = [_PIECE.sub(_piece, line.strip()) for line in _printable(text).strip().split("\n")]
    return _LIST_MARKER.sub(r"\g<0>\\", "<br>".join(lines))


def fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{_printable(text)}\n{fence}"


def table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], right: Collection[int] = ()
) -> str:
    """`right` holds the positions of the numeric columns."""

    def line(cells: Iterable[object]) -> str:
        return f"| {' | '.join(escape('' if cell is None else str(cell)) for cell in cells)} |"

    rule = "".join(" ---: |" if index in right else " --- |" for index in range(len(columns)))
    return "\n".join([line(columns), f"|{rule}", *map(line, rows)])


def details(label: str, body: str, shown: bool = False) -> str:
    """A part that can be collapsed. Its label is within HTML, where Markdown is not read."""
    summary = html.escape(" ".join(_printable(label).split()))
    if _ACTED_ON.search(label):
        summary = f"<code>{summary}</code>"
    return f"<details{' open' * shown}><summary>{summary}</summary>\n\n{body}\n\n</details>"


def _piece(match: re.Match[str]) -> str:
    if match[0] == "`":
        return "&#96;"
    return f"`{match[0]}`" if _ACTED_ON.search(match[0]) else _SYNTAX.sub(r"\\\g<0>", match[0])


def _printable(text: str) -> str:
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", re.sub(r"\r\n?", "\n", text))
