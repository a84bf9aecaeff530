"""The frame of a page that is made for sharing: the report, and the exported file."""

from html import escape
from importlib.resources import files

from measure_widget.model.times import now
from measure_widget.project import Project, Selection

PAGE_CSS = files(__package__).joinpath("page.css").read_text(encoding="utf-8")


def default_title(project: Project) -> str:
    return f"Measurements of {project.name}"


def byline(selection: Selection, live: bool = False) -> str:
    """The date, and which cards were chosen."""
    today = now()
    day = f"{today.day} {today:%B %Y}"
    parts = [
        f"{day} · updates by itself" if live else f"As of {day}, {today:%H:%M} UTC",
        "chosen measurements" if selection.ids is not None else "",
        f"matching “{selection.search}”" if selection.search else "",
        f"on the branch {selection.branch}" if selection.branch else "",
    ]
    return " · ".join(filter(None, parts))


def heading_html(title: str, byline: str) -> str:
    return (
        f'<header class="mw-page-heading mathjax_ignore"><h1 dir="auto">{escape(title)}</h1>'
        f"<p>{escape(byline)}</p></header>"
    )
