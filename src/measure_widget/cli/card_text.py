"""A card in a terminal, from the same view that the panel draws."""

from collections.abc import Iterable
from textwrap import indent
from typing import assert_never

from measure_widget.cli.output import local_time, print_table, say
from measure_widget.model.card import Card
from measure_widget.model.errors import MeasureError
from measure_widget.model.numbers import counted
from measure_widget.panel import views
from measure_widget.panel.cards import standalone_view
from measure_widget.project import Project

_COLOURS = {"good": "green", "bad": "red", "warn": "yellow"}


def print_card(project: Project, card: Card) -> None:
    view = standalone_view(project, card)
    if (run := view.latest) is None:
        raise MeasureError(f"This card cannot be shown: {view.error} Try --json.")
    say(view.title, bold=True)
    facts = [card.id, local_time(run.measured_at), *run.meta, counted(card.run_count, "run")]
    say(" · ".join(facts + ["stale"] * view.is_stale()), dim=True)
    _print_blocks(filter(None, [run.failure]))
    say("\n" + "\n".join(filter(None, [view.question, run.claim])) + "\n")
    _print_blocks(run.blocks)
    for section in run.sections:
        say(f"\n{section.label}", bold=True)
        _print_blocks(section.blocks or [])
    say("\n" + " · ".join(map(_phrase, run.footer)), dim=True)


def _phrase(text: views.Text | None) -> str:
    return " ".join(filter(None, [text.label, text.text])) if text else ""


def _print_list(label: str, items: Iterable[str], colour: str | None = None) -> None:
    say(label, fg=colour)
    for item in items:
        say(f"  - {indent(item, '    ').lstrip()}")


def _print_blocks(blocks: Iterable[views.Block]) -> None:
    for block in blocks:
        match block:
            case views.Text():
                say(_phrase(block), fg=_COLOURS.get(block.tone))
            case views.Headline():
                say(f"{block.value} {block.unit or ''}  {_phrase(block.note)}".rstrip(), bold=True)
            case views.Figure():
                pass  # A chart's numbers are in the section "Table", a trend's in `history`.
            case views.TableBlock():
                print_table(
                    [column.name for column in block.columns],
                    ([c if isinstance(c, str) else c.text for c in row] for row in block.rows),
                    [index for index, column in enumerate(block.columns) if column.numeric],
                )
            case views.NumberRows():
                _print_blocks([block.as_table()])
            case views.Code():
                say(indent(block.text, "    "))
            case views.Items():
                _print_list(block.label, map(_phrase, block.items))
            case views.Caveats():
                label = "\nRead with care" if block.items else "\nNo caveats were filed."
                _print_list(label, ("check: " * it.check + it.text for it in block.items), "yellow")
            case _:
                assert_never(block)
