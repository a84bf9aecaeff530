"""The formats of an export, by file extension."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import BinaryIO

from measure_widget.hosts.export.gfm import escape
from measure_widget.hosts.export.markdown import card_markdown
from measure_widget.hosts.export.page import page_html
from measure_widget.hosts.export.spreadsheet import header_csv, run_csv
from measure_widget.hosts.heading import byline, default_title
from measure_widget.panel.backend import Backend
from measure_widget.project import Project, Selection

_STEP = 100


@dataclass
class Export:
    project: Project
    selection: Selection
    title: str | None = None
    shared: bool = False
    """Whether JSON, too, must leave out paths, sessions and the trash."""

    def write(self, format: str, stream: BinaryIO) -> None:
        if format == "json":
            from measure_widget.importers.archive import write_archive

            write_archive(self.project, self.selection, stream, self.shared)
        else:
            chunks = {"html": self._html, "md": self._markdown, "csv": self._csv}[format]()
            stream.writelines(chunk.encode() for chunk in chunks)

    def _html(self) -> Iterable[str]:
        backend = Backend(self.project, self.selection, read_only=True, summary=True)
        return page_html(backend, self.title or default_title(self.project))

    def _markdown(self) -> Iterator[str]:
        title = self.title or default_title(self.project)
        yield f"## {escape(title)}\n\n{escape(byline(self.selection))}\n"
        for card in Backend(self.project, self.selection, read_only=True).snapshot():
            yield f"\n{card_markdown(card)}"

    def _csv(self) -> Iterator[str]:
        yield header_csv()
        chosen = self.selection
        while cards := self.project.page(chosen, _STEP):
            for card in cards:
                yield from map(run_csv, self.project.runs(card.id, branch=chosen.branch))
            chosen = replace(chosen, after=cards[-1].id)
