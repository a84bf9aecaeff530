"""JUnit XML, as most test runners write it: one measurement a file."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from measure_widget.importers.cursor import SourceError
from measure_widget.importers.entry import Entry
from measure_widget.importers.formats.results import result
from measure_widget.importers.markup import Element, elements, root_of
from measure_widget.importers.source import Source
from measure_widget.model.numbers import counted

_SUITES = ("testsuites", "testsuite")
_OUTCOMES = {"failure": "failures", "error": "errors", "skipped": "skipped"}
_WORST_LAST = ("passed", "skipped", "failure", "error")
_STAMP = re.compile(r"-\d{14}$")  # Python's xmlrunner ends a suite's name in the time.
_COUNTS = ("tests", *_OUTCOMES.values())


def matches(outline: dict[str, Any], source: Source) -> bool:
    return root_of(source) in _SUITES


def read(source: Source) -> Iterator[Entry]:
    suites, counts, case_seconds, names = _walk(source)
    outermost = [it for it in suites if it.tag == "testsuite" and it.path.count(it.tag) == 1]
    if not suites:
        raise SourceError("holds no test suite")
    root = suites[0]
    if not counts["tests"]:  # A summary, with no test cases.
        counts = Counter({name: int(_total(name, root, outermost) or 0) for name in _COUNTS})
    if not counts["tests"]:
        raise SourceError("holds no test")
    values: dict[str, Any] = {name: counts[name] for name in _COUNTS}
    for name in ("failures", "errors"):
        values[name] = {"value": counts[name], "higher_is_better": False}
    if seconds := _total("time", root, outermost) or case_seconds:
        values["time"] = {"value": round(seconds, 9), "unit": "s", "higher_is_better": False}
    suite = root.attributes.get("name") or (
        outermost[0].attributes.get("name") if len(outermost) == 1 else None
    )
    title = f"Tests: {_STAMP.sub('', suite)}" if suite else "Tests"
    failed = counts["failures"] + counts["errors"]
    fields = {
        "title": source.reports.title_for(title, names, source.path),
        "claim": f"Of {counted(counts['tests'], 'test')}, "
        f"{f'{failed:,}' if failed else 'none'} failed or had an error.",
        "values": values,
        "source": "JUnit XML",
    }
    started = next(filter(None, (it.attributes.get("timestamp") for it in suites)), None)
    yield result(source, fields, started)


def _walk(source: Source) -> tuple[list[Element], Counter[str], float, set[str]]:
    """Cases are counted, since runners differ in what a suite's own totals include."""
    suites, outcomes, seconds = list[Element](), list[str](), 0.0
    names = set()
    for element in elements(source):
        if element.tag in _SUITES and len(element.path) <= 2:
            suites.append(element)
        elif element.tag == "testcase":
            has_run = element.attributes.get("status") not in ("notrun", "disabled")
            outcomes.append("passed" if has_run else "skipped")
            names.add(f"{element.attributes.get('classname')} {element.attributes.get('name')}")
            seconds += max(element.number("time") or 0, 0)
        elif element.tag in _WORST_LAST and element.path[-2:-1] == ("testcase",):
            outcomes[-1] = max(outcomes[-1], element.tag, key=_WORST_LAST.index)
    counts = Counter({name: outcomes.count(tag) for tag, name in _OUTCOMES.items()})
    return suites, counts + Counter(tests=len(outcomes)), seconds, names


def _total(name: str, root: Element, suites: list[Element]) -> float | None:
    """The root's own figure, or else the sum of the suites' if each has one."""
    parts = [suite.number(name) for suite in suites]
    return root.number(name) or (None if None in parts else sum(filter(None, parts)))
