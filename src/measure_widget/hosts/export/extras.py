"""The panel's export buttons. The formats load when one is pressed, so a panel opens sooner."""

import io
from functools import partial

from measure_widget.model.identity import slugify
from measure_widget.model.quantities import bodies
from measure_widget.panel.backend import Extra
from measure_widget.panel.cards import Presenter
from measure_widget.panel.guard import READER
from measure_widget.panel.press import Press
from measure_widget.panel.views import Download, Outcome
from measure_widget.project import Selection

_MEDIA_TYPES = {
    "html": "text/html",
    "md": "text/markdown",
    "csv": "text/csv",
    "json": "application/json",
}


def _export(format: str, title: str | None, press: Press) -> Outcome:
    """What the reader is looking at: their search and branch apply."""
    text = _text(press, press.request.query.selection(), format, title)
    return _download(f"{press.project.name} measurements", format, text)


def _copy_markdown(press: Press) -> Outcome:
    from measure_widget.hosts.export.markdown import card_markdown

    project = press.project.confined(Selection(branch=press.request.query.branch))
    card = project.card(press.id)
    view = Presenter(project, READER, whole=True).card(card)
    return Outcome(clipboard=card_markdown(view), notice="Copied as Markdown.")


def _card_csv(press: Press) -> Outcome:
    """A card that is only a table keeps its columns. Any other gives the data of all its runs."""
    from measure_widget.hosts.export.spreadsheet import table_csv

    run = press.card().latest
    if run.table and bodies(run) == ["table"]:
        return _download(run.id, "csv", table_csv(run, run.table))
    chosen = Selection(ids=[run.id], branch=press.request.query.branch)
    return _download(run.id, "csv", _text(press, chosen, "csv"))


def _text(press: Press, chosen: Selection, format: str, title: str | None = None) -> str:
    from measure_widget.hosts.export.formats import Export

    stream = io.BytesIO()
    Export(press.project, chosen, title, shared=not press.is_owner).write(format, stream)
    return stream.getvalue().decode()


def _download(name: str, format: str, text: str) -> Outcome:
    file = f"{slugify(name)}.{format}"
    return Outcome(download=Download(name=file, media_type=_MEDIA_TYPES[format], text=text))


def export_buttons(title: str | None = None) -> tuple[Extra, ...]:
    """`title` is the heading of what they export."""
    return (
        Extra("export_html", "HTML page", "panel", partial(_export, "html", title)),
        Extra("export_md", "Markdown", "panel", partial(_export, "md", title)),
        Extra("export_csv", "CSV", "panel", partial(_export, "csv", title)),
        Extra("export_json", "JSON", "panel", partial(_export, "json", title)),
        Extra("copy_markdown", "Copy as Markdown", "card", _copy_markdown),
        Extra("card_csv", "Save data as CSV", "card", _card_csv),
    )
