"""Buttons that ask an agent for something. Each dialog here comes from the gate in `agents`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from measure_widget.agents.requests.approval import visible
from measure_widget.agents.requests.reruns import NeedsApproval, NeedsChoice, NoLink, Reruns
from measure_widget.agents.requests.types import Link
from measure_widget.model.card import Card
from measure_widget.model.errors import MeasureError
from measure_widget.model.findings import MoreRuns
from measure_widget.model.numbers import counted
from measure_widget.model.quantities import single_number
from measure_widget.panel.agent_status import link_text
from measure_widget.panel.press import Handler, Press
from measure_widget.panel.views import (
    Action,
    Block,
    Choice,
    Code,
    Dialog,
    Input,
    Items,
    Outcome,
    Text,
)
from measure_widget.project.judging import Judging
from measure_widget.workspace.trust import query_hash

_SKIPPED_SHOWN = 50


def card_actions(card: Card) -> Iterator[Action]:
    """For a card that can be re-run."""
    if single_number(card.latest) is not None:
        yield Action(label="Break down…", name="ask_breakdown", id=card.id)
    yield Action(label="Schedule…", name="ask_schedule", id=card.id)
    yield Action(label="Copy the re-run prompt", name="prompt", id=card.id)


def rerun(press: Press) -> Outcome:
    args = press.request.args
    try:
        Reruns(press.project).send(
            press.card(),
            args.get("link"),
            args.get("approve"),
            args.get("by"),
            more=_more_runs(press),
        )
    except NeedsApproval as need:
        return _approval(press, need, "Approve and send")
    except NeedsChoice as need:
        choices = [_choice(link, press.card()) for link in need.links]
        dialog = Dialog(
            title="Which agent?",
            blocks=[Text(text=str(need))],
            inputs=[Input(name="link", label="Send to", choices=choices)],
            actions=[_again(press, "Send")],
        )
        return Outcome(dialog=dialog)
    except NoLink as error:
        copy = Action(label="Copy prompt", name="prompt", id=press.id, args=args)
        blocks: list[Block] = [Text(text=str(error))]
        return Outcome(dialog=Dialog(title="No agent to send to", blocks=blocks, actions=[copy]))
    return Outcome()


def _choice(link: Link, card: Card) -> Choice:
    facts = [link_text(link), f"session {link.session[:8]}…{link.session[-4:]}"]
    facts += [f"in {Path(link.folder).name}", f"last active {link.active_at:%H:%M:%S} UTC"]
    states = {"busy": link.busy, "filed this run": link.session == card.latest.provenance.session}
    facts += [name for name, holds in states.items() if holds]
    return Choice(value=link.id, label=" · ".join(facts))


def prompt(press: Press) -> Outcome:
    args = press.request.args
    try:
        text = Reruns(press.project).prompt(
            press.card(), args.get("approve"), args.get("by"), _more_runs(press)
        )
    except NeedsApproval as need:
        return _approval(press, need, "Approve and copy")
    return Outcome(clipboard=text, notice="Prompt copied. Paste it into your agent.")


def _more_runs(press: Press) -> MoreRuns | None:
    """What Confirm asks for. `None` for a plain re-run."""
    if "confirm" not in press.request.args:
        return None
    return Judging(press.project).runs_to_settle(press.card())


def _again(press: Press, label: str, **args: str) -> Action:
    request = press.request
    return Action(label=label, name=request.name, id=press.id, args=request.args | args)


def _approval(press: Press, need: NeedsApproval, label: str) -> Outcome:
    dialog = Dialog(
        title="Send this query to your agent?",
        blocks=[
            Text(text=f"{need} Read it first: the agent will run it."),
            Code(label="Query", text=visible(need.query)),
        ],
        actions=[_again(press, label, approve=need.hash)],
    )
    return Outcome(dialog=dialog)


def cancel(press: Press) -> Outcome:
    Reruns(press.project).cancel(press.id)
    return Outcome()


def rerun_stale(press: Press) -> Outcome:
    outcomes = Reruns(press.project).send_stale()
    skipped = [Text(label=f"{it.title}:", text=it.skipped) for it in outcomes if it.skipped]
    sent = f"Asked for {counted(len(outcomes) - len(skipped), 're-run')}."
    if not skipped:
        return Outcome(notice=sent if outcomes else "Nothing is stale.")
    label = f"Skipped {len(skipped):,}; each card's own button asks what it needs to"
    if len(skipped) > _SKIPPED_SHOWN:
        label += f". The first {_SKIPPED_SHOWN}"
    blocks: list[Block] = [Text(text=sent), Items(label=label, items=skipped[:_SKIPPED_SHOWN])]
    return Outcome(dialog=Dialog(title="Re-run all stale", blocks=blocks))


def ask_breakdown(press: Press) -> Outcome:
    card, dimensions = press.card(), []
    with suppress(MeasureError):  # A faulty metrics file only costs the suggestions.
        metric = press.project.metrics().get(card.latest.metric or "")
        dimensions = metric.dimensions if metric else []
    examples = ", ".join(dimensions or ["region", "device"])
    can_send = any(link.can_send for link in Reruns(press.project).links())
    label, name = ("Ask the agent", "rerun") if can_send else ("Copy prompt", "prompt")
    dialog = Dialog(
        title=f"What is under “{card.title}”?",
        blocks=[Text(text="The agent files the segments, and they appear on this card.")],
        inputs=[Input(name="by", label=f"Break it down by (such as {examples})")],
        actions=[Action(label=label, name=name, id=card.id)],
    )
    return Outcome(dialog=dialog)


def ask_schedule(press: Press) -> Outcome:
    """A schedule is changed on its own branch, whichever one the card shows."""
    reruns = Reruns(press.project)
    current = reruns.settle([press.id]).schedules.get(press.id)
    card = reruns.card_to_schedule(press.id, None) if current else press.card()
    run, query = card.latest, card.latest.to_rerun
    where = f" on {run.branch}" if run.branch else ""
    text = (
        f"A linked agent that is idle{where} will be asked to run this query, which spends its "
        "tokens. The schedule pauses if the query changes."
    )
    start = Action(
        label="Save" if current else "Turn on",
        name="schedule",
        id=card.id,
        args={"approve": query_hash(query), "branch": run.branch or ""},
    )
    stop = Action(label="Turn off", name="unschedule", id=card.id, danger=True)
    every = current.every if current else run.stale_after or "24h"
    dialog = Dialog(
        title=f"Re-run “{card.title}” on a schedule",
        blocks=[Text(text=text), Code(label="Query", text=visible(query))],
        inputs=[Input(name="every", label="Every (such as 6h or 7d)", value=every)],
        actions=[start, stop] if current else [start],
    )
    return Outcome(dialog=dialog)


def schedule(press: Press) -> Outcome:
    reruns, args = Reruns(press.project), press.request.args
    card = reruns.card_to_schedule(press.id, args.get("branch", press.request.query.branch))
    reruns.schedule(card, press.arg("every"), args.get("approve"))
    return Outcome(notice="The schedule is on.")


def unschedule(press: Press) -> Outcome:
    Reruns(press.project).unschedule(press.id)
    return Outcome(notice="The schedule is off.")


HANDLERS: dict[str, Handler] = {
    handler.__name__: handler
    for handler in (
        *(rerun, prompt, cancel, rerun_stale, ask_breakdown),
        *(ask_schedule, schedule, unschedule),
    )
}
