"""Cobertura XML: one measurement a file, with the line coverage of each package."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from measure_widget.importers.cursor import SourceError
from measure_widget.importers.entry import Entry, numbered
from measure_widget.importers.formats.results import result
from measure_widget.importers.markup import Element, elements, root_of
from measure_widget.importers.source import Source
from measure_widget.model.numbers import format_quantity

_BRANCHES = "(branches)"
_MILLISECONDS = 10**11  # A larger timestamp is not in seconds.


def matches(outline: dict[str, Any], source: Source) -> bool:
    """Clover's files have the same root."""
    return root_of(source) == "coverage" and b"line-rate" in source.head


def read(source: Source) -> Iterator[Entry]:
    wanted = ("packages", "package", "classes", "class")
    root, *inner = (it for it in elements(source) if it.path[1:] in ((), wanted[:2], wanted))
    packages = [it for it in inner if it.tag == "package"]
    files = {it.attributes.get("filename", "") for it in inner if it.tag == "class"}
    lines = _share(root, "line", "lines")
    if lines is None:
        raise SourceError(f"line {root.line}: the report gives no share of lines")
    # A tool that does not look at branches gives them a rate all the same.
    has_branches = root.number("branches-valid") or 0 < (root.number("branch-rate") or 0) < 1
    values = {_BRANCHES: _share(root, "branch", "branches")} if has_branches else {}
    seen: Counter[str] = Counter()
    for package in packages:
        name = package.attributes.get("name", "").strip()
        name = numbered("(top level)" if name in ("", ".") else name, seen)
        values[name] = _share(package, "line", "lines")
    fields = {
        "title": source.reports.title_for("Line coverage", files, source.path),
        "claim": f"{format_quantity(lines, '%')} of the lines are covered.",
        "value": lines,
        "values": values or None,
        "unit": "%",
        "higher_is_better": True,
        "source": "Cobertura XML",
    }
    yield result(source, fields, _time_of(root))


def _share(element: Element, one: str, many: str) -> float | None:
    """In percent. `None` if there is nothing to cover."""
    valid = element.number(f"{many}-valid")
    if valid == 0 or element.attributes.get(f"{one}-rate") == "NaN":
        return None
    if (rate := element.number(f"{one}-rate")) is None:
        return None
    if not 0 <= rate <= 1:
        raise SourceError(f"line {element.line}: {one}-rate must be a number from 0 to 1")
    return round(100 * rate, 10)


def _time_of(root: Element) -> datetime | None:
    stamp = root.attributes.get("timestamp", "")
    if not (stamp.isascii() and stamp.isdigit() and 9 <= len(stamp) <= 13):
        return None
    return datetime.fromtimestamp(int(stamp) / (1000 if int(stamp) > _MILLISECONDS else 1), UTC)
