"""The panel's export buttons."""

import io
from dataclasses import replace
from functools import partial

from measure_widget.hosts.export.formats import Export
from measure_widget.hosts.export.markdown import card_markdown
from measure_widget.hosts.export.spreadsheet import table_csv
from measure_widget.model.errors import NotFoundError
from measure_widget.panel.backend import Backend, Extra
from measure_widget.panel.protocol import ActRequest, Query
from measure_widget.panel.views import Download, Outcome
from measure_widget.project.batch import slugify

_MEDIA_TYPES = {
    "html": "text/html",
    "md": "text/markdown",
    "csv": "text/csv",
    "json": "application/json",
}


def _export(format: str, backend: Backend, request: ActRequest) -> Outcome:
    """What the reader is looking at: their search and branch apply."""
    export = Export(backend.project, backend.narrowed(request.query), shared=backend.read_only)
    return _download(f"{backend.project.name} measurements", format, _text(export, format))


def _copy_markdown(backend: Backend, request: ActRequest) -> Outcome:
    for card in backend.snapshot(Query(id=request.id, branch=request.query.branch)):
        return Outcome(clipboard=card_markdown(card), notice="Copied as Markdown.")
    raise NotFoundError("That measurement has no run on this branch.")


def _card_csv(backend: Backend, request: ActRequest) -> Outcome:
    """A card that is only a table keeps its columns. Any other gives the data of all its runs."""
    id = request.id or ""
    chosen = replace(backend.narrowed(request.query), ids=[id])
    run = backend.project.card(id, chosen.branch).latest
    if run.table and run.value is None and not (run.chart or run.breakdown or run.scorecard):
        return _download(id, "csv", table_csv(run, run.table))
    return _download(id, "csv", _text(Export(backend.project, chosen), "csv"))


def _text(export: Export, format: str) -> str:
    stream = io.BytesIO()
    export.write(format, stream)
    return stream.getvalue().decode()


def _download(name: str, format: str, text: str) -> Outcome:
    file = f"{slugify(name)}.{format}"
    return Outcome(download=Download(name=file, media_type=_MEDIA_TYPES[format], text=text))


EXTRAS = (
    Extra("export_html", "HTML page", "panel", partial(_export, "html")),
    Extra("export_md", "Markdown", "panel", partial(_export, "md")),
    Extra("export_csv", "CSV", "panel", partial(_export, "csv")),
    Extra("export_json", "JSON", "panel", partial(_export, "json")),
    Extra("copy_markdown", "Copy as Markdown", "card", _copy_markdown),
    Extra("card_csv", "Save data as CSV", "card", _card_csv),
)
