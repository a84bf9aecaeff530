"""What a notebook saves, and shows when it has no kernel."""

from html import escape
from itertools import islice

from measure_widget.hosts.heading import byline
from measure_widget.panel.backend import Backend
from measure_widget.panel.html import card_html
from measure_widget.panel.protocol import Query
from measure_widget.panel.views import CardView, Caveats, NumberRows

SAVED_CARDS = 10
SAVED_ROWS = 10
SAVED_BYTES = 60_000


def page_bundle(backend: Backend, query: Query) -> dict[str, str]:
    html: list[str] = []
    plain: list[str] = []
    for card in islice(backend.snapshot(query, SAVED_CARDS), SAVED_CARDS):
        html.append(card_html(card, SAVED_ROWS))
        plain.append(card_text(card))
        if sum(map(len, html)) > SAVED_BYTES:
            break
    total = backend.project.count(query.selection())
    if total != len(html) or not total:
        rest = f"The newest {len(html)} of {total:,}. Run the cell to see them all."
        plain.append(rest if total else backend.why_empty(query) or "No measurements yet.")
        html.append(f"<p>{escape(plain[-1])}</p>")
    as_of = byline(query.selection().within(backend.project.confinement))
    html.append(f"<p><small>{escape(as_of)}</small></p>")
    return {"text/html": "".join(html), "text/plain": "\n\n".join([*plain, as_of])}


def card_text(card: CardView) -> str:
    lines = [card.title, card.error or ""]
    if run := card.latest:
        caveats = [it for block in run.blocks if isinstance(block, Caveats) for it in block.items]
        named = [it for block in run.blocks if isinstance(block, NumberRows) for it in block.rows]
        lines += [
            "" if named else run.value or "",
            *(f"{it.name}: {it.value}" for it in named[:SAVED_ROWS]),
            run.claim,
            run.failure.text if run.failure else "",
        ]
        lines += [f"{'Check' if it.check else 'Caveat'}: {it.text}" for it in caveats]
    # A terminal, or a notebook's text output, would act on control characters.
    return "\n  ".join(
        "".join(c if c.isprintable() else " " for c in line) for line in lines if line
    )
