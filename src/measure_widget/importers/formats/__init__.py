"""The formats that `import` reads. To add one, write a module and list it in `FORMATS`."""

from collections.abc import Iterator
from typing import Any, Protocol

from measure_widget.importers.cursor import NOT_TEXT, TOO_LARGE, SourceError
from measure_widget.importers.entry import Entry
from measure_widget.importers.formats import (
    agenthub,
    archive,
    cobertura,
    criterion,
    custom_json,
    fab,
    flow,
    github_action_benchmark,
    go,
    google_benchmark,
    hyperfine,
    jmh,
    junit,
    pytest_benchmark,
    sdlc,
    trajectory,
)
from measure_widget.importers.source import Source


class ImportFormat(Protocol):
    def matches(self, outline: dict[str, Any], source: Source) -> bool:
        """Whether a file with such an object is of this format. A look-alike raises `SkipError`."""

    def read(self, source: Source) -> Iterator[Entry]: ...


FORMATS: dict[str, ImportFormat] = {
    "measure-widget": archive,
    "agenthub": agenthub,
    "fab": fab,
    "flow": flow,
    "trajectory": trajectory,
    "sdlc": sdlc,
    "hyperfine": hyperfine,
    "pytest-benchmark": pytest_benchmark,
    "github-action-benchmark": github_action_benchmark,
    "custom-json": custom_json,
    "google-benchmark": google_benchmark,
    "jmh": jmh,
    "junit": junit,
    "cobertura": cobertura,
    "go": go,
    "criterion": criterion,
}


class UnknownFormatError(SourceError):
    """No format matches a file. That is no error if the file was only found in a folder."""


def detect(source: Source) -> str:
    for outline in source.outlines():
        for name, format in FORMATS.items():
            if format.matches(outline, source):
                return name
    raise UnknownFormatError(_why_unknown(source))


def _why_unknown(source: Source) -> str:
    start = source.head.lstrip()[:1]
    if not start:
        return "is empty"
    if b"\0" in source.head[:4]:
        return NOT_TEXT
    if {"title", "claim"} <= source.outline.keys():
        return "holds filings or cards. File filings with `measure-widget record FILE`"
    if start in b"{[":
        try:
            for cursor in source.documents():
                cursor.value()
                break
        except SourceError as error:
            if TOO_LARGE not in str(error):
                return str(error)
    elif source.path.suffix.lower() in (".csv", ".tsv"):
        return "is a plain table. File it with `measure-widget record --data FILE`"
    return "is in no format that import reads. `measure-widget import --help` lists them"
