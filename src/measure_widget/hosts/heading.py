"""The frame of a page that is made for sharing: the report, and the exported file."""

from html import escape
from importlib.resources import files

from measure_widget.model.times import now
from measure_widget.project import Project, Selection

PAGE_CSS = files(__package__).joinpath("page.css").read_text(encoding="utf-8")


def default_title(project: Project) -> str:
    return f"Measurements of {project.name}"


def byline(selection: Selection, dated: bool = True) -> str:
    """The date, and which cards were chosen."""
    today = now()
    parts = [
        f"As of {today.day} {today:%B %Y, %H:%M} UTC" if dated else "",
        "chosen measurements" if selection.ids is not None else "",
        f"matching “{selection.search}”" if selection.search else "",
        f"on the branch {selection.branch}" if selection.branch else "",
    ]
    return " · ".join(filter(None, parts))


def heading_html(title: str, byline: str, live: bool = False) -> str:
    """A `live` page's script writes the date, and whether it is connected."""
    state = f'<span id="mw-live"></span>{" · " if byline else ""}' if live else ""
    return (
        f'<header class="mw-page-heading mathjax_ignore"><h1 dir="auto">{escape(title)}</h1>'
        f"<p>{state}{escape(byline)}</p></header>"
    )
