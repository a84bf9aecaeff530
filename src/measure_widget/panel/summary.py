"""The top of a report: what moved, what is stale and what is unverified."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from itertools import islice

from measure_widget.analysis.durations import spoken
from measure_widget.model.card import Card
from measure_widget.model.findings import Delta, JudgedQuantity
from measure_widget.model.quantities import single_number
from measure_widget.panel.movement import delta_text, shift_text
from measure_widget.panel.views import Block, Items, Text
from measure_widget.project import Project
from measure_widget.project.judging import Judging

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


def summary_blocks(project: Project) -> list[Block]:
    rules: dict[str, Callable[[Card], Text | None]] = {
        "Moved": partial(_moved, project, Judging(project)),
        "Stale": _stale,
        "Unverified": _unverified,
    }
    found: dict[str, list[Text]] = {name: [] for name in rules}
    newest = islice(project.all_cards(), CARDS_READ)
    for card in (card for card in newest if isinstance(card, Card)):
        for name, rule in rules.items():
            if text := rule(card):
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
    if (total := project.count()) > CARDS_READ:
        scope = f"This covers the newest {CARDS_READ:,} of {total:,} measurements."
        blocks.append(Text(text=scope, tone="muted"))
    return blocks if total else []


def _moved(project: Project, judging: Judging, card: Card) -> Text | None:
    """The single number's news; or else that of the named number which moved most."""
    news = [each for each in judging.standing(card).deltas() if _is_news(each[1])]
    if news:
        first, delta, base = min(news, key=lambda each: _urgency(*each[:2]))
        text = delta_text(delta, first.unit, base)
        value = " ".join(filter(None, [first.name, spoken(first.value, first.unit)]))
        more = len({each[0].name for each in news}) - 1
        others = f"; and {more:,} more of its numbers" if more else ""
        return Text(text=f"{value}, {text.text}{others}", tone=text.tone)
    run, single = card.latest, single_number(card.latest)
    line = project.lines(card.id).get(run.branch, run.environment) if card.stored_shifts else None
    shift = line and line.current_shift(None)
    if single is not None and shift and run.measured_at - shift.measured_at < NEWS:
        text = shift_text(shift, run.higher_is_better)
        return Text(text=f"{spoken(single, run.unit)}, {text.text}", tone=text.tone)
    return None


def _is_news(delta: Delta) -> bool:
    return delta.verdict not in ("unchanged", "within_noise") or delta.drift is not None


def _urgency(quantity: JudgedQuantity, delta: Delta) -> tuple[bool, bool, float]:
    return delta.verdict != "worse", quantity.name is not None, -abs(delta.percent or 0)


def _stale(card: Card) -> Text | None:
    return Text(text=f"last measured on {card.updated_at:%Y-%m-%d}") if card.stale else None


def _unverified(card: Card) -> Text | None:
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
