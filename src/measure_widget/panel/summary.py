"""The top of a report: what moved, what is stale and what is unverified."""

from collections.abc import Iterator
from datetime import timedelta

from measure_widget.analysis.durations import spoken
from measure_widget.model.card import Card
from measure_widget.panel.trend import delta_text, shift_text
from measure_widget.panel.views import Block, Items, Text
from measure_widget.project import Project, Selection

CARDS_READ = 1_000
LISTED = 6
NEWS = timedelta(days=90)
"""A shift that came longer than this before the latest run is the normal level by now."""
_UNVERIFIED = {
    "failed": "its query failed",
    "not_seen": "its query was not seen to run",
    "pending": "still being checked",
    "unknown": "unknown whether its query ran",
}


def summary_blocks(project: Project, selection: Selection) -> list[Block]:
    rules = {"Moved": _moved, "Stale": _stale, "Unverified": _unverified}
    found: dict[str, list[Text]] = {name: [] for name in rules}
    for card in _newest(project, selection):
        for name, rule in rules.items():
            if text := rule(project, card):
                found[name].append(text.model_copy(update={"label": f"{card.title}:"}))
    blocks: list[Block] = []
    for name, items in found.items():
        items.sort(key=lambda text: text.tone not in ("bad", "warn"))
        rest = [Text(text=f"and {len(items) - LISTED:,} more", tone="muted")]
        listed = items[:LISTED] + rest * (len(items) > LISTED)
        blocks.append(
            Items(label=f"{name} ({len(items):,})", items=listed)
            if items
            else Text(label=f"{name}:", text="none")
        )
    if (total := project.count(selection)) > CARDS_READ:
        scope = f"This covers the newest {CARDS_READ:,} of {total:,} measurements."
        blocks.append(Text(text=scope, tone="muted"))
    return blocks if total else []


def _newest(project: Project, selection: Selection) -> Iterator[Card]:
    for offset in range(0, CARDS_READ, 100):
        if not (cards := project.page(selection, 100, offset)):
            return
        yield from (card for card in cards if isinstance(card, Card))


def _moved(project: Project, card: Card) -> Text | None:
    run, delta = card.latest, card.delta
    if run.scalar is None:
        return None
    value = spoken(run.scalar, run.unit)
    if delta and delta.verdict not in ("unchanged", "within_noise"):
        text = delta_text(delta, run.unit)
        return Text(text=f"{value}, {text.text}", tone=text.tone)
    for line in project.lines(card.id) if card.shifts else ():
        shift = line.current_shift
        if line.branch == run.branch and shift and run.measured_at - shift.measured_at < NEWS:
            text = shift_text(shift, run)
            return Text(text=f"{value}, {text.text}", tone=text.tone)
    return None


def _stale(project: Project, card: Card) -> Text | None:
    return Text(text=f"last measured on {card.updated_at:%Y-%m-%d}") if card.stale else None


def _unverified(project: Project, card: Card) -> Text | None:
    seen = card.latest.verification
    if not card.latest.query:
        return Text(text="no query was filed")
    if seen.status != "ran":
        doubtful = seen.status in ("failed", "not_seen")
        return Text(text=_UNVERIFIED[seen.status], tone="warn" if doubtful else "plain")
    if seen.numbers_found is not None and seen.numbers_found < (seen.numbers_total or 0):
        share = f"{seen.numbers_found:,} of {seen.numbers_total:,}"
        return Text(text=f"only {share} numbers were in its query's output", tone="warn")
    return None
