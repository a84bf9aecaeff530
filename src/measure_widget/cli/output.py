"""Printing. Filed text stays text: no control character of it reaches a terminal."""

import re
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import click

from measure_widget.model.errors import MeasureError

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NARROW = re.compile(r"[ -\u02ff−–—…]*")  # Latin text and the signs that we print ourselves.

json_option = click.option("--json", "as_json", is_flag=True, help="Print exact JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


def plain(text: object) -> str:
    """Control characters, written out as escapes."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(text).replace("\r\n", "\n"))


def say(text: object = "", **style: Any) -> None:
    """`style` is that of `click.style`, and is dropped when the output is not a terminal."""
    click.secho(plain(text), **style)


def warn(text: object) -> None:
    click.echo(plain(text), err=True)


def local_time(moment: datetime) -> str:
    local = moment.astimezone() if 1970 < moment.year < 9999 else moment
    return local.replace(tzinfo=None).isoformat(" ", "minutes")


def confirm(question: str, yes: bool) -> None:
    if not yes and not sys.stdin.isatty():
        raise MeasureError(f"{question} Pass --yes to confirm.")
    if not yes:
        click.confirm(plain(question), abort=True)


def print_json(value: Any) -> None:
    """Models, and lists or dicts of them."""
    from pydantic_core import to_json

    indent = 2 if sys.stdout.isatty() else None
    click.echo(to_json(value, indent=indent, ensure_ascii=True))


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], right: Iterable[int] = ()
) -> None:
    """Aligned columns, one line a row. `right` holds the positions of the numeric ones."""
    lines = [
        [" ".join(plain("" if cell is None else cell).split()) for cell in row]
        for row in [columns, *rows]
    ]
    widths = [max(map(_width, cells)) for cells in zip(*lines, strict=True)]
    numeric = set(right)

    def aligned(cells: list[str]) -> str:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(cells, widths, strict=True)]
        pairs = enumerate(zip(cells, gaps, strict=True))
        return "  ".join(gap + cell if i in numeric else cell + gap for i, (cell, gap) in pairs)

    say(aligned(lines[0]).rstrip(), bold=True)
    if lines[1:]:
        click.echo("\n".join(aligned(cells).rstrip() for cells in lines[1:]))


def _width(text: str) -> int:
    """The number of terminal columns that the text takes."""
    if _NARROW.fullmatch(text):
        return len(text)
    from wcwidth import wcswidth  # Importing it takes 15 ms, which most tables can save.

    return wcswidth(text)
