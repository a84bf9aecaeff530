"""The top of a report: what moved, what is stale and what is unverified."""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from operator import itemgetter

from measure_widget.analysis.durations import spoken
from measure_widget.analysis.noise import MATTERS
from measure_widget.model.card import Card
from measure_widget.model.findings import Delta, JudgedQuantity
from measure_widget.model.quantities import single_number
from measure_widget.model.times import now
from measure_widget.panel.movement import NO_BRANCH, delta_text, shift_text
from measure_widget.panel.views import Block, Items, StaleList, Text
from measure_widget.project import Project, Selection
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


def summary_blocks(project: Project, branch: str | None) -> list[Block | StaleList]:
    judging, chosen = Judging(project), Selection(branch=branch)
    branches = project.branches()
    moved, unverified, stale = list[Text](), list[Text](), list[tuple[Card, bool]]()
    for card in _cards(project, chosen):
        moved += _named(card, _moved(project, judging, card), len(branches) > 1)
        unverified += _named(card, _unverified(card))
        stale.append((card, False))
        # A run on another branch must not hide what has happened on the default one.
        default = judging.default_branch if branch is None and len(branches) > 1 else None
        if default not in (None, card.latest.branch) and card.run_count > 1:
            for main in _cards(project, Selection(ids=[card.id], branch=default)):
                moved += _named(main, _moved(project, judging, main), True)
                stale.append((main, True))
    blocks: list[Block | StaleList] = [
        _listed("Moved", moved, len(moved)),
        _stale_list(stale),
        _listed("Unverified", unverified, len(unverified)),
    ]
    if (total := project.count(chosen)) > CARDS_READ:
        scope = f"This covers the newest {CARDS_READ:,} of {total:,} measurements."
        blocks.append(Text(text=scope, tone="muted"))
    return blocks if total else []


def as_of_now(blocks: list[Block | StaleList]) -> Iterator[Block]:
    """For a page that has no script."""
    for block in blocks:
        if isinstance(block, StaleList):
            count = bisect_right(block.times, now())
            yield _listed("Stale", block.items[:count], count)
        else:
            yield block


def _cards(project: Project, chosen: Selection) -> Iterator[Card]:
    newest = islice(project.all_cards(chosen), CARDS_READ)
    return (project.current(card) for card in newest if isinstance(card, Card))


def _named(card: Card, text: Text | None, with_branch: bool = False) -> list[Text]:
    where = f", on {card.latest.branch or NO_BRANCH}" if with_branch else ""
    return [text.model_copy(update={"label": f"{card.title}{where}:"})] if text else []


def _listed(name: str, items: list[Text], count: int) -> Block:
    if not count:
        return Text(label=f"{name}:", text="none")
    listed = sorted(items, key=lambda text: text.tone not in ("bad", "warn"))[:LISTED]
    if count > LISTED:
        listed.append(Text(text=f"and {count - LISTED:,} more", tone="muted"))
    return Items(label=f"{name} ({count:,})", items=listed)


def _stale_list(cards: list[tuple[Card, bool]]) -> StaleList:
    """Each card comes with whether its branch must be named. It counts once, at its first time."""
    timed = [(at, each) for each in cards if (at := each[0].latest.stale_at)]
    timed.sort(key=lambda it: it[0])
    timed = sorted(
        {each[0].id: (at, each) for at, each in reversed(timed)}.values(), key=itemgetter(0)
    )
    items = [
        item
        for _, (card, named) in timed[:LISTED]
        for item in _named(card, Text(text=f"last measured on {card.updated_at:%Y-%m-%d}"), named)
    ]
    return StaleList(times=[at for at, _ in timed], items=items)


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
    """A change that is not settled is news only if it would matter."""
    if delta.drift or delta.verdict in ("better", "worse"):
        return True
    is_sure = delta.low is None or delta.high is None or delta.low > 0 or delta.high < 0
    matters = abs(delta.level - delta.base) > MATTERS * abs(delta.base)
    return delta.verdict in ("unsettled", "unknown") and (is_sure or matters)


def _urgency(quantity: JudgedQuantity, delta: Delta) -> tuple[bool, bool, float]:
    return delta.verdict != "worse", quantity.name is not None, -abs(delta.percent or 0)


def _unverified(card: Card) -> Text | None:
    seen = card.latest.verification
    if card.latest.failure:
        return Text(text="measuring it again failed", tone="warn")
    if not card.latest.query:
        return Text(text="no query was filed")
    if seen.status != "ran":
        doubtful = seen.status in ("failed", "not_seen")
        return Text(text=_UNVERIFIED[seen.status], tone="warn" if doubtful else "plain")
    if seen.numbers_found is not None and seen.numbers_found < (seen.numbers_total or 0):
        share = f"{seen.numbers_found:,} of {seen.numbers_total:,}"
        return Text(text=f"only {share} numbers were in its query's output", tone="warn")
    return None
