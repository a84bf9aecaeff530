"""The cells of a CSV column as numbers, dates or booleans, however they are spelled."""

import re
from collections.abc import Callable, Container
from contextlib import suppress
from datetime import datetime, time
from functools import partial
from typing import Any, NamedTuple

from measure_widget.model.errors import FilingError
from measure_widget.model.numbers import plain_number
from measure_widget.model.times import parse_time

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "\\n", "#div/0!", "#value!"}
_TRUTH = {"true": True, "false": False}
_SYMBOL = re.compile(r"[%$€£¥]")
_NUMBER = {
    decimal: re.compile(
        rf"[+-]?(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{group}\s'’]\d{{2,3}})*[{group}\s'’]\d{{3}})?"
        rf"(?:[{decimal}]\d*)?(?:[eE][+-]?\d{{1,3}})?"
    )
    for decimal, group in (".,", ",.")
}
_WIDE = str.maketrans("０１２３４５６７８９．，－", "0123456789.,-")
_YEAR_FIRST = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d")
_NAMED_MONTH = ("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%Y", "%d-%b-%y")
_ORDERED = {
    "dmy": ("%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y", "%d.%m.%Y"),
    "mdy": ("%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y"),
}
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")

_Readings = dict[str, list[Any]]


class Spelling(NamedTuple):
    decimal: str | None = None
    """'.' or ','."""
    dates: str | None = None
    """'dmy' or 'mdy'."""
    semicolons: bool = False
    """Such a file may be from either side of the decimal divide; any other leans to '.'."""


def read_columns(
    names: list[str],
    columns: list[list[str]],
    lines: list[int],
    spelling: Spelling,
    labels: Container[int | None],
) -> tuple[list[str], list[list[Any]]]:
    """A column that can be read two ways follows the others, or is an error.

    Those at the positions in `labels` name things, so `1e5` and `NA` stay as they are written.
    """
    numbers = [{} if at in labels else _number_readings(c) for at, c in enumerate(columns)]
    dates = [{} if found else _date_readings(c) for c, found in zip(columns, numbers, strict=True)]
    decimal = spelling.decimal or _evident(numbers) or (None if spelling.semicolons else ".")
    order = spelling.dates or _evident(dates)
    names, typed = list(names), []
    for at, cells in enumerate(columns):
        if numbers[at]:
            if (symbol := _SYMBOL.search("".join(cells))) and symbol[0] not in names[at]:
                names[at] += f" ({symbol[0]})"
            values = _choose(numbers[at], decimal, cells, lines, "--decimal . or --decimal ,")
        elif dates[at]:
            values = _choose(dates[at], order, cells, lines, "--dates dmy or --dates mdy")
        else:
            values = [] if at in labels else _read_all(cells, lambda it: _TRUTH.get(it.lower()))
        typed.append(values or [cell or None for cell in cells])
    return names, typed


def _read_all(cells: list[str], read: Callable[[str], Any]) -> list[Any]:
    """Every cell that is not missing, read one way; or nothing if one cannot be."""
    values = []
    for cell in cells:
        missing = cell.lower() in MISSING
        values.append(None if missing else read(cell))
        if values[-1] is None and not missing:
            return []
    return values if any(value is not None for value in values) else []


def _evident(columns: list[_Readings]) -> str | None:
    certain = {next(iter(readings)) for readings in columns if len(readings) == 1}
    return certain.pop() if len(certain) == 1 else None


def _choose(
    readings: _Readings, preferred: str | None, cells: list[str], lines: list[int], flags: str
) -> list[Any]:
    if preferred in readings:
        return readings[preferred]
    first, *others = readings.values()
    for values in others:
        for line, cell, one, other in zip(lines, cells, first, values, strict=True):
            if one != other:
                raise FilingError(f"Line {line}: {cell!r} could be {one} or {other}. Pass {flags}.")
    return first


def _number_readings(cells: list[str]) -> _Readings:
    if len(set(_SYMBOL.findall("".join(cells)))) > 1:
        return {}
    readings = {mark: _read_all(cells, partial(_number, decimal=mark)) for mark in _NUMBER}
    return {mark: values for mark, values in readings.items() if values}


def _number(cell: str, decimal: str) -> int | float | None:
    """A code with leading zeros, such as 007, is no number."""
    text = _SYMBOL.sub("", cell.translate(_WIDE)).replace("−", "-").strip()
    if text.endswith("-"):
        text = f"-{text[:-1]}"
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1].strip()}"
    if len(text) > 100 or not _NUMBER[decimal].fullmatch(text):
        return None
    return plain_number(re.sub(rf"[^\d{decimal}eE+-]", "", text).replace(",", "."))


def _date_readings(cells: list[str]) -> _Readings:
    if moments := _read_all(cells, parse_time):  # ISO already, but for its gaps.
        kept = [moment and cell for moment, cell in zip(moments, cells, strict=True)]
        return dict.fromkeys(_ORDERED, kept)
    readings = {}
    for order, formats in _ORDERED.items():
        read = partial(_date, formats=(*formats, *_YEAR_FIRST, *_NAMED_MONTH))
        if moments := _read_all(cells, read):
            whole_days = all(not moment or moment.time() == time() for moment in moments)
            readings[order] = [
                moment and (moment.date() if whole_days else moment).isoformat()
                for moment in moments
            ]
    return readings


def _date(cell: str, formats: tuple[str, ...]) -> datetime | None:
    for day in formats if len(cell) < 40 and len(re.findall(r"\d+", cell)) > 1 else ():
        for clock in _TIMES[1:] if ":" in cell else _TIMES[:1]:
            with suppress(ValueError):
                return datetime.strptime(cell, day + clock)  # noqa: DTZ007 - it names no zone
    return None
