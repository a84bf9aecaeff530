"""What a notebook saves, and shows when it has no kernel."""

from itertools import islice
from typing import Any

from IPython.core.getipython import get_ipython

from measure_widget.model.card import Card
from measure_widget.panel.backend import Backend
from measure_widget.panel.cards import standalone_view
from measure_widget.panel.html import card_html
from measure_widget.panel.protocol import Query
from measure_widget.panel.views import CardView, Caveats

SAVED_CARDS = 10
SAVED_ROWS = 10
SAVED_BYTES = 60_000


def page_bundle(backend: Backend, query: Query) -> dict[str, str]:
    html: list[str] = []
    plain: list[str] = []
    for card in islice(backend.snapshot(query, SAVED_CARDS), SAVED_CARDS):
        html.append(card_html(card, SAVED_ROWS))
        plain.append(_plain(card))
        if sum(map(len, html)) > SAVED_BYTES:
            break
    total = backend.project.count(backend.narrowed(query))
    if total != len(html) or not total:
        rest = f"The newest {len(html)} of {total:,}. Run the cell to see them all."
        plain.append(rest if total else "No measurements yet.")
        html.append(f"<p>{plain[-1]}</p>")
    return {"text/html": "".join(html), "text/plain": "\n\n".join(plain)}


def card_bundle(card: Card) -> Any:
    """The live card in a kernel, and its text in a terminal."""
    project = getattr(card, "_project", None)
    if project is None:  # A copy, which IPython shows by its repr.
        return {}
    if not hasattr(get_ipython(), "kernel"):
        return {"text/plain": _plain(standalone_view(card))}
    from measure_widget.hosts.notebook.widget import Panel

    newest = project.cards(ids=[card.id])
    same_branch = newest and newest[0].latest.branch == card.latest.branch
    branch = None if same_branch else card.latest.branch
    return Panel(project, ids=[card.id], branch=branch, toolbar=False)._repr_mimebundle_()


def _plain(card: CardView) -> str:
    lines = [card.title, card.error or ""]
    if run := card.latest:
        caveats = [it for block in run.blocks if isinstance(block, Caveats) for it in block.items]
        lines += [run.value or "", run.claim]
        lines += [f"{'Check' if it.check else 'Caveat'}: {it.text}" for it in caveats]
    # A terminal, or a notebook's text output, would act on control characters.
    return "\n  ".join(
        "".join(c if c.isprintable() else " " for c in line) for line in lines if line
    )
