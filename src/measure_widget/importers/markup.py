"""Walks the elements of an XML file of any length. Entities are refused."""

import re
from collections.abc import Iterator
from typing import NamedTuple, NoReturn
from xml.parsers import expat

from measure_widget.importers.cursor import MAX_RECORD, TOO_LARGE, SourceError
from measure_widget.importers.source import Source

_PROLOG = rb"(?s)(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+"
_ROOT = re.compile(_PROLOG + rb"<([\w.-]+)")
_DEPTH = 100


class Element(NamedTuple):
    path: tuple[str, ...]
    """Its tag, after those of the elements around it."""
    attributes: dict[str, str]
    line: int

    @property
    def tag(self) -> str:
        return self.path[-1]

    def number(self, name: str) -> float | None:
        """An attribute that counts or measures something. `None` if it is left out."""
        if not (text := self.attributes.get(name, "").strip()):
            return None
        # Java writes 1,234.5 in one locale, and 0,5 in another.
        plain = text.replace(",", "" if "." in text else ".")
        if not re.fullmatch(r"-?\d{1,30}(\.\d*)?([eE][+-]?\d{1,2})?", plain):
            raise SourceError(f"line {self.line}: {name} is {text[:40]!r}, which is not a number")
        return float(plain)


def root_of(source: Source) -> str | None:
    """The tag of the outermost element, if the file is XML."""
    found = _ROOT.match(source.head)
    return found[1].decode() if found else None


def elements(source: Source) -> Iterator[Element]:
    """Each one where it starts. The text between them is passed over."""
    # A file with a byte-order mark is UTF-8 by now, whatever its declaration says.
    is_converted = re.search(rb"(?i)encoding=.utf-?16", source.head[:100])
    parser = expat.ParserCreate("utf-8" if is_converted else None)
    path: list[str] = []
    found: list[Element] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        path.append(tag)
        if len(path) > _DEPTH:
            raise SourceError(f"line {parser.CurrentLineNumber}: it is nested too deeply")
        found.append(Element(tuple(path), attributes, parser.CurrentLineNumber))

    def refuse(name: str, *_: object) -> NoReturn:
        line = parser.CurrentLineNumber
        raise SourceError(f"line {line}: XML entities, such as {name[:40]!r}, are refused")

    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: path.pop()
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse
    blank = len(source.head) - len(source.head.lstrip())
    source.file.seek(start_at := source.text_start + blank)
    try:
        while chunk := source.file.read(2**20):
            parser.Parse(chunk)
            if source.file.tell() - start_at - parser.CurrentByteIndex > MAX_RECORD:
                raise SourceError(f"line {parser.CurrentLineNumber}: {TOO_LARGE}")
            yield from found
            found.clear()
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code) if chunk else "it is cut short"
        raise SourceError(f"line {error.lineno} is not valid XML: {cause}") from None
    except (LookupError, ValueError):
        raise SourceError("has an encoding that cannot be read. Save it as UTF-8") from None
    yield from found
