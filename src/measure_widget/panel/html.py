"""A card as HTML that needs no script and no style sheet.

Saved notebooks show this without a kernel, and the exported page without JavaScript. Styles are
inline and inherit their colours, since a notebook viewer strips style sheets and has its own theme.
"""

import html
from collections.abc import Iterable
from typing import assert_never

from measure_widget.model.times import utc_text
from measure_widget.panel.protocol import BranchComparison
from measure_widget.panel.views import (
    Block,
    CardView,
    Caveats,
    Cell,
    Code,
    Column,
    Figure,
    Headline,
    Items,
    NumberRows,
    TableBlock,
    Text,
)

TREND_ROWS = 10
_CARD = "border:1px solid #8886;border-radius:8px;padding:4px 14px;margin:10px 0"
_CAVEATS = "border-left:3px solid #dc9a10;background-color:#dc9a1022;padding:6px 10px;margin:8px 0"
_LEFT = ' style="text-align:left"'


def card_html(card: CardView, rows: int | None = None) -> str:
    """With `rows`, tables stop there and say so, and collapsed sections are left out."""
    parts = [f"<h3>{_text(card.title)}</h3>"]
    if run := card.latest:
        meta = [utc_text(run.measured_at), *run.meta, *["stale"] * card.is_stale()]
        parts.append(f"<p><small>{_text(' · '.join(meta))}</small></p>")
        parts.append(blocks_html(filter(None, [run.failure])))
        parts += [f'<p dir="auto">{_text(it)}</p>' for it in (card.question, run.claim) if it]
        parts.append(blocks_html(run.blocks, rows))
        for section in run.sections:
            # A chart cannot be drawn here, so its table stands in for it.
            if section.blocks and (section.key == "table" or rows is None):
                parts.append(
                    f"<details{' open' * (section.key == 'table' or section.open)}>"
                    f"<summary>{_text(section.label)}</summary>"
                    f"{blocks_html(section.blocks, rows)}</details>"
                )
        parts.append(f"<p><small>{' · '.join(map(_phrase, run.footer))}</small></p>")
    else:
        parts.append(f"<p>This card could not be shown: {_text(card.error or '')}</p>")
    return (
        f'<article class="tex2jax_ignore mathjax_ignore" style="{_CARD}" '
        f'data-measurement-id="{html.escape(card.id)}" aria-label="{html.escape(card.title)}">'
        f"{''.join(parts)}</article>"
    )


def comparison_html(comparison: BranchComparison) -> str:
    names = ("Measurement", "Base", "New", "Change", "Interval", "Verdict")
    table = TableBlock(
        label="Compare branches",
        columns=[Column(name=name, numeric=name in names[1:4]) for name in names],
        rows=[
            [row.label, row.base, row.value, row.change, row.interval, row.verdict.text]
            for row in comparison.rows
        ],
    )
    return f"<h3>{table.label}</h3>{blocks_html([comparison.conclusion, table])}"


def blocks_html(blocks: Iterable[Block], rows: int | None = None) -> str:
    return "".join(_block(block, rows) for block in blocks)


def _text(text: str) -> str:
    # MathJax looks for a pair of dollar signs within one run of text.
    return html.escape(text).replace("$", "<span>$</span>")


def _phrase(text: Text) -> str:
    return (f"<b>{_text(text.label)}</b> " if text.label else "") + _text(text.text)


def _list(label: str, items: Iterable[str]) -> str:
    return f"<b>{_text(label)}</b><ul>{''.join(f'<li>{item}</li>' for item in items)}</ul>"


def _block(block: Block, rows: int | None) -> str:
    match block:
        case Text():
            return f'<p dir="auto">{_phrase(block)}</p>'
        case Headline():
            value = f'<strong style="font-size:2em">{_text(block.value)}</strong>'
            note = f" · {_phrase(block.note)}" if block.note else ""
            return f"<p>{value} {_text(block.unit or '')}{note}</p>"
        case Figure():
            return _table(block.table(), rows or TREND_ROWS) if block.table else ""
        case TableBlock():
            return _table(block, rows)
        case NumberRows():
            return _table(block.as_table(), rows)
        case Code():
            return f'<pre style="white-space:pre-wrap">{_text(block.text)}</pre>'
        case Items():
            return _list(block.label, map(_phrase, block.items))
        case Caveats(items=[]):
            return '<p role="note"><small>No caveats were filed.</small></p>'
        case Caveats():
            items = ("<b>Check:</b> " * item.check + _text(item.text) for item in block.items)
            return f'<div role="note" style="{_CAVEATS}">{_list("Read with care", items)}</div>'
        case _:
            assert_never(block)


def _table(table: TableBlock, rows: int | None) -> str:
    def line(tag: str, cells: Iterable[str | Cell]) -> str:
        return "<tr>{}</tr>".format(
            "".join(
                f"<{tag}{'' if column.numeric else _LEFT}>"
                f"{_text(cell if isinstance(cell, str) else cell.text)}</{tag}>"
                for column, cell in zip(table.columns, cells, strict=True)
            )
        )

    shown, left = table.cut(rows)
    head = line("th", (column.name for column in table.columns))
    body = "".join(line("td", row) for row in shown)
    rest = f"<p><small>and {left}</small></p>" if left else ""
    right = 'style="text-align:right"'
    return f"<table {right}><thead>{head}</thead><tbody>{body}</tbody></table>{rest}"
