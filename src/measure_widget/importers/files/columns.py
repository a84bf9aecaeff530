"""The cells of a CSV column as numbers, dates or booleans, however they are spelled."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal
from enum import Enum, auto
from functools import cached_property, partial
from typing import Any, NamedTuple

from measure_widget.model.errors import FilingError
from measure_widget.model.numbers import plain_number
from measure_widget.model.times import parse_time
from measure_widget.project.drawing import Column

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "\\n", "#div/0!", "#value!"}
_TRUTH = {"true": True, "false": False}
_SYMBOL = re.compile(r"[%$€£¥]")
_NUMBER = {
    decimal: re.compile(
        rf"[+-]?(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{group}\s'’]\d{{{lakh},3}})*[{group}\s'’]\d{{3}})?"
        rf"(?:[{decimal}]\d*)?(?:[eE][+-]?\d{{1,3}})?"
    )
    for decimal, group, lakh in (".,2", ",.3")  # India groups by two, and never with dots.
}
_DOTTED = re.compile(r"(?:(?:1?\d?\d|2[0-4]\d|25[0-5])(?:\.|$)){3,4}")
_NOT_DIGIT = re.compile(r"(?<![eE])[+-]|[^\deE+-]")
_DECIMAL_FLAGS, _DATE_FLAGS = "--decimal . or --decimal ,", "--dates dmy or --dates mdy"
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
    header: bool | None = None
    """Whether the first row names the columns."""


class Role(Enum):
    """What a column is for, and so how far its cells may be read as something other than text."""

    DATA = auto()
    KEY = auto()
    """It names the rows. It holds numbers only if each would be printed as it is written."""
    LABEL_OR_DATE = auto()
    LABEL = auto()


class CellReader:
    """Reads each column by its own cells. Another column can only make it ask."""

    def __init__(self, spelling: Spelling, separator: str, columns: list[list[str]]) -> None:
        self._spelling, self._separator, self._columns = spelling, separator, columns

    def read(self, name: str, cells: list[str], lines: list[int], role: Role) -> Column:
        values: list[Any] = []
        if numbers := role in (Role.DATA, Role.KEY) and self.numbers(cells):
            values = _choose(numbers, self._decimal(cells), cells, lines, _DECIMAL_FLAGS)
            if role is Role.KEY and not all(map(_prints_as, values, cells)):
                values = []
            elif (symbol := _SYMBOL.search("".join(cells))) and symbol[0] not in name:
                name += f" ({symbol[0]})"
        elif dates := role is not Role.LABEL and date_readings(cells):
            values = _choose(dates, self._spelling.dates, cells, lines, _DATE_FLAGS)
        elif role in (Role.DATA, Role.KEY):
            values = _read_all(cells, lambda it: _TRUTH.get(it.lower()))
        return Column(name, values or [cell or None for cell in cells])

    def numbers(self, cells: list[str]) -> _Readings:
        """The column under each decimal mark that fits all of it."""
        if len(set(_SYMBOL.findall("".join(cells)))) > 1:
            return {}
        readings = {mark: _read_all(cells, partial(_number, decimal=mark)) for mark in _NUMBER}
        if not (readings["."] or self._may_group_with_dots(cells)):
            return {}
        return {mark: values for mark, values in readings.items() if values}

    def _may_group_with_dots(self, cells: list[str]) -> bool:
        """With no comma in sight, 1.234.567 may as well be a version or an address."""
        filled = [cell for cell in cells if cell.lower() not in MISSING]
        if any("," in cell for cell in filled):
            return True
        is_dotted = all(map(_DOTTED.fullmatch, filled))
        if self._spelling.decimal == ",":
            return not (is_dotted and all(cell.count(".") == 3 for cell in filled))
        return self._separator != "," and not is_dotted

    def _decimal(self, cells: list[str]) -> str | None:
        """`None` if the file may be from either side of the decimal divide."""
        if self._spelling.decimal or self._separator == ";":
            return self._spelling.decimal
        if self._separator == "," and not any("," in cell for cell in cells):
            return "."
        return None if self._has_decimal_commas else "."

    @cached_property
    def _has_decimal_commas(self) -> bool:
        with_commas = (cells for cells in self._columns if "," in "".join(cells))
        return any(self.numbers(cells).keys() == {","} for cells in with_commas)


def _prints_as(number: float | None, cell: str) -> bool:
    """Whether no digit is lost or changed: 3.10 would become 3.1, and 1e5 100000."""
    if number is None:
        return True
    spellings = repr(number), f"{Decimal(repr(number)):f}"
    return _NOT_DIGIT.sub("", cell.translate(_WIDE)) in [_NOT_DIGIT.sub("", it) for it in spellings]


def _read_all(cells: list[str], read: Callable[[str], Any]) -> list[Any]:
    """Every cell that is not missing, read one way; or nothing if one cannot be."""
    values = []
    for cell in cells:
        missing = cell.lower() in MISSING
        values.append(None if missing else read(cell))
        if values[-1] is None and not missing:
            return []
    return values if any(value is not None for value in values) else []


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


def date_readings(cells: list[str]) -> _Readings:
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
    is_version = re.fullmatch(r"\d{4}\.(\d\.\d+|\d+\.\d)", cell)  # A date would have its zeros.
    could_be = len(cell) < 40 and len(re.findall(r"\d+", cell)) > 1 and not is_version
    for day in formats if could_be else ():
        for clock in _TIMES[1:] if ":" in cell else _TIMES[:1]:
            with suppress(ValueError):
                return datetime.strptime(cell, day + clock)  # noqa: DTZ007 - it names no zone
    return None
