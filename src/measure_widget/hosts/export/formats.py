"""The formats of an export, by file extension."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import BinaryIO

from measure_widget.hosts.export.check_markdown import check_markdown
from measure_widget.hosts.export.gfm import escape
from measure_widget.hosts.export.json_file import archive_json
from measure_widget.hosts.export.markdown import card_markdown
from measure_widget.hosts.export.page import page_html
from measure_widget.hosts.export.spreadsheet import header_csv, run_csv
from measure_widget.hosts.heading import byline, default_title
from measure_widget.panel.backend import Backend
from measure_widget.panel.branches import branch_comparison, compared_rows, default_pair
from measure_widget.project import Project, Selection

COMPARED = {"html": 10, "md": 1}
"""How many branches a file compares with the base: those that were measured last."""


@dataclass
class Export:
    project: Project
    selection: Selection
    title: str | None = None
    shared: bool = False
    """Whether JSON, too, must leave out paths, sessions and the trash."""
    base: str | None = None
    """The branch to compare with. A file of one branch holds no other's numbers without it."""

    def write(self, format: str, stream: BinaryIO) -> None:
        project = self.project.confined(self.selection)
        if format == "json":
            stream.writelines(archive_json(project, self.shared))
        else:
            chunks = {"html": self._html, "md": self._markdown, "csv": _csv}[format](project)
            stream.writelines(chunk.encode() for chunk in chunks)

    def _html(self, project: Project) -> Iterable[str]:
        backend = Backend(project, read_only=True, summary=True)
        comparisons = [branch_comparison(*each) for each in self._comparisons("html")]
        return page_html(backend, self.title or default_title(project), comparisons)

    def _markdown(self, project: Project) -> Iterator[str]:
        title = self.title or default_title(project)
        yield f"## {escape(title)}\n\n{escape(byline(project.confinement))}\n"
        for both, branch, base in self._comparisons("md"):
            if rows := compared_rows(both, branch, base):
                yield f"\n### Compare branches\n\n{check_markdown(rows, branch, base)}\n"
        for card in Backend(project, read_only=True).snapshot():
            yield f"\n{card_markdown(card)}"

    def _comparisons(self, format: str) -> Iterator[tuple[Project, str, str]]:
        """The project with both branches in reach, and each branch with its base."""
        chosen = self.selection.branch
        if chosen and not self.base:
            return
        project = self.project.confined(replace(self.selection, branch=None))
        branches = project.branches(recent_first=True)
        if self.base or len(branches) > 1:
            _, base = default_pair(project, chosen, self.base)
            others = [name for name in branches if name != base and chosen in (None, name)]
            yield from ((project, branch, base) for branch in others[: COMPARED[format]])


def _csv(project: Project) -> Iterator[str]:
    yield header_csv()
    for card in project.all_cards():
        yield from map(run_csv, project.runs(card.id))
