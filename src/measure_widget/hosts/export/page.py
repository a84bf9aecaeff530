"""One HTML file that holds the panel, its cards and plotly.js, and needs no network."""

import gzip
import hashlib
import io
from base64 import b64encode
from collections.abc import Iterator
from html import escape
from itertools import tee

from pydantic_core import to_json

from measure_widget.hosts.heading import PAGE_CSS, byline, heading_html
from measure_widget.model.card import Card
from measure_widget.panel.assets import STATIC
from measure_widget.panel.backend import Backend
from measure_widget.panel.html import blocks_html, card_html, comparison_html
from measure_widget.panel.protocol import BranchComparison, PageRequest, Query
from measure_widget.panel.summary import as_of_now
from measure_widget.panel.views import CardView
from measure_widget.project import Selection
from measure_widget.store.branch_rows import search_text

MAX_RUNS = 100
"""Of each card. js/src/hosts/file.ts tells a reader who asks for earlier ones."""


def page_html(backend: Backend, title: str, comparisons: list[BranchComparison]) -> Iterator[str]:
    """The scripts come first, so that plotly.js is compiled while the rest is being read."""
    module = (STATIC / "file.js").read_text(encoding="utf-8")
    script = f'(()=>{{"use strict";{module}}})()'  # A module would wait for the whole page.
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}' blob:; "
        "style-src 'unsafe-inline'; img-src data: blob:"
    )
    first = backend.page(PageRequest())
    first.header.compared = sorted({name for it in comparisons for name in (it.branch, it.base)})
    yield (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<title>{escape(title)}</title><link rel="icon" href="data:,"><style>{PAGE_CSS}</style>\n'
        f"{_data('plotly', (STATIC / 'plotly.js.gz').read_bytes())}"
        f"<script>{script}</script></head>\n"
        f'<body class="mw-shared">{heading_html(title, byline(backend.project.confinement))}'
        f'<main><div id="panel"></div><div id="plain">'
        f"{blocks_html(as_of_now(first.header.summary))}"
        f"{''.join(map(comparison_html, comparisons[:1]))}\n"
    )
    cards, runs, newest = _Lines(), _Lines(), {}
    cards.add(first.header)
    for card, search in _searchable(backend, None):
        yield card_html(card) + "\n"
        cards.add([None, card, search])
        newest[card.id] = card.latest and card.latest.run_id
        if card.run_count > 1:
            runs.add([card.id, backend.whole_runs(card.id, MAX_RUNS)])
    yield f"{'' if newest else '<p>No measurements.</p>'}</div></main>\n"
    summaries = []
    for branch in first.header.branches:
        summaries.append([branch, backend.header(Query(branch=branch)).summary])
        for card, search in _searchable(backend, branch):
            same = card.latest and card.latest.run_id == newest.get(card.id)
            cards.add([branch, card.id] if same else [branch, card, search])
    branches = _Lines()
    branches.add(comparisons)
    branches.add(summaries)
    yield _data("branches", branches.end())
    yield f"{_data('cards', cards.end())}{_data('runs', runs.end())}</body></html>\n"


def _searchable(backend: Backend, branch: str | None) -> Iterator[tuple[CardView, str]]:
    """Each card, with the text that the store would search."""
    cards, copies = tee(backend.project.all_cards(Selection(branch=branch)))
    texts = (search_text(it.latest) if isinstance(it, Card) else it.id for it in copies)
    return zip(backend.views(cards, whole=True), texts, strict=True)


class _Lines:
    """JSON Lines, compressed as they come."""

    def __init__(self) -> None:
        self._bytes = io.BytesIO()
        self._file = gzip.GzipFile(fileobj=self._bytes, mode="wb", compresslevel=6, mtime=0)

    def add(self, value: object) -> None:
        self._file.write(to_json(value, inf_nan_mode="null") + b"\n")

    def end(self) -> bytes:
        self._file.close()
        return self._bytes.getvalue()


def _data(name: str, gzipped: bytes) -> str:
    return f'<script type="text/plain" id="data-{name}">{b64encode(gzipped).decode()}</script>\n'
