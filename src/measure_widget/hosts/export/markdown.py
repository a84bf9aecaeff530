"""Cards as Markdown, for a pull request."""

from collections.abc import Iterable, Iterator
from typing import assert_never

from measure_widget.hosts.export.gfm import details, escape, fenced, table
from measure_widget.model.times import utc_text
from measure_widget.panel.html import TREND_ROWS
from measure_widget.panel.views import (
    Block,
    CardView,
    Caveats,
    Code,
    Figure,
    Headline,
    Items,
    NumberRows,
    TableBlock,
    Text,
)

MAX_ROWS = 50


def card_markdown(card: CardView) -> str:
    return "\n\n".join(_card(card)) + "\n"


def _card(card: CardView) -> Iterator[str]:
    yield f"### {escape(card.title)}"
    if not (run := card.latest):
        yield f"This card could not be shown: {escape(card.error or '')}"
        return
    meta = [utc_text(run.measured_at), *run.meta, *["stale"] * card.is_stale()]
    yield f"<sub>{escape(' · '.join(meta))}</sub>"
    yield from _blocks(filter(None, [run.failure]))
    yield from (escape(text) for text in (card.question, run.claim) if text)
    # A chart cannot be drawn here, so its table takes its place, above the caveats.
    data = [it for part in run.sections if part.key == "table" for it in part.blocks or ()]
    caveats = [block for block in run.blocks if isinstance(block, Caveats)]
    yield from _blocks([*(it for it in run.blocks if it not in caveats), *data, *caveats])
    for section in run.sections:
        if section.blocks and section.key != "table":
            yield details(section.label, "\n\n".join(_blocks(section.blocks)), section.open)
    if run.footer:
        yield f"<sub>{' · '.join(map(_phrase, run.footer))}</sub>"


def _blocks(blocks: Iterable[Block]) -> Iterator[str]:
    return filter(None, map(_block, blocks))


def _phrase(text: Text) -> str:
    return _bold(text.label) + escape(text.text)


def _bold(text: str | None) -> str:
    return f"**{escape(text)}** " if text and text.strip() else ""


def _block(block: Block) -> str:
    match block:
        case Text():
            return _phrase(block)
        case Headline():
            note = f"· {_phrase(block.note)}" if block.note else ""
            return (_bold(f"{block.value} {block.unit or ''}") + note).rstrip()
        case Figure():
            return _table(block.table(), TREND_ROWS) if block.table else ""
        case TableBlock():
            return _table(block)
        case NumberRows():
            return _table(block.as_table())
        case Code():
            return fenced(block.text, "diff" if block.diff else "text")
        case Items():
            return "\n- ".join([_bold(block.label).rstrip(), *map(_phrase, block.items)])
        case Caveats(items=[]):
            return "No caveats were filed."
        case Caveats():
            items = ("**Check:** " * item.check + escape(item.text) for item in block.items)
            return "\n> - ".join(["> **Read with care**", *items])
        case _:
            assert_never(block)


def _table(block: TableBlock, limit: int = MAX_ROWS) -> str:
    shown, left = block.cut(limit)
    rows = [[it if isinstance(it, str) else it.text for it in row] for row in shown]
    numeric = [index for index, column in enumerate(block.columns) if column.numeric]
    text = table([column.name for column in block.columns], rows, numeric)
    return f"{text}\n\nAnd {left}, which the CSV export holds." if left else text
