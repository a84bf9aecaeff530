"""Buttons that change what is stored: the trash, notes, exclusions and metric definitions."""

from collections.abc import Iterator

from measure_widget.model.card import Card, Unreadable
from measure_widget.model.errors import MeasureError
from measure_widget.model.metric import Metric
from measure_widget.model.numbers import counted
from measure_widget.model.run import Run
from measure_widget.model.times import utc_text
from measure_widget.panel.press import Handler, Press
from measure_widget.panel.views import Action, Choice, Dialog, Input, Outcome, Text
from measure_widget.project import Selection
from measure_widget.workspace.metrics import FILE, define_metric

TRASH = Action(label="Trash…", name="trash")
_TRASH_SHOWN = 200


def card_actions(card: Card | Unreadable) -> Iterator[Action]:
    if isinstance(card, Card):
        yield from run_actions(card.latest)
        if card.latest.query and not card.latest.metric:
            yield Action(label="Define as metric…", name="ask_define", id=card.id)
    yield Action(label="Delete", name="delete", id=card.id, danger=True)


def run_actions(run: Run) -> Iterator[Action]:
    args = {"run": run.run_id}
    yield Action(label="Edit the note…" if run.note else "Add a note…", name="ask_note", args=args)
    if run.excluded:
        yield Action(label="Include run in trends", name="include", args=args)
    else:
        yield Action(label="Exclude run from trends…", name="ask_exclude", args=args)


def include_later(run: Run) -> Action:
    return Action(label="Include the later run in trends", name="include", args={"run": run.run_id})


def delete(press: Press) -> Outcome:
    runs = press.project.delete(press.id)
    return Outcome(
        notice=f"Moved {press.id} and its {counted(runs, 'run')} to the trash.",
        undo=Action(label="Undo", name="restore", id=press.id),
    )


def restore(press: Press) -> Outcome:
    press.project.restore(press.id)
    return Outcome(notice=f"Restored {press.id}.")


def trash(press: Press) -> Outcome:
    search = press.request.query.search
    selection = Selection(trashed=True, search=search)
    cards = press.project.page(selection, _TRASH_SHOWN)
    total = press.project.count(selection)
    summary = counted(total, "measurement") + (f" matching “{search}”." if search else ".")
    if total > len(cards):
        summary += f" These are the newest {len(cards)}: use the search box to find others."
    dialog = Dialog(title="Trash", blocks=[Text(text=summary, tone="muted")])
    if cards:
        choices = [Choice(value=card.id, label=_named(card)) for card in cards]
        dialog.inputs = [Input(name="id", label="Choose one", value=cards[0].id, choices=choices)]
        dialog.actions = [
            Action(label="Restore", name="restore"),
            Action(label="Delete for good…", name="ask_purge", danger=True),
        ]
    return Outcome(dialog=dialog)


def ask_purge(press: Press) -> Outcome:
    cards = press.project.page(Selection(trashed=True, ids=[press.id]))
    if not cards:
        raise MeasureError(f"{press.id!r} is no longer in the trash.")
    dialog = Dialog(
        title="Delete for good?",
        blocks=[Text(text=f"{_named(cards[0])} will be removed. This cannot be undone.")],
        actions=[Action(label="Delete for good", name="purge", id=press.id, danger=True)],
    )
    return Outcome(dialog=dialog)


def purge(press: Press) -> Outcome:
    runs = press.project.purge(press.id)
    return Outcome(notice=f"Deleted {press.id} and its {counted(runs, 'run')} for good.")


def _named(card: Card | Unreadable) -> str:
    if isinstance(card, Unreadable):
        return card.id
    return f"{card.title} ({card.id}, {counted(card.run_count, 'run')})"


def ask_note(press: Press) -> Outcome:
    run = press.project.run(press.arg("run"))
    dialog = Dialog(
        title=f"Note on the run of {utc_text(run.measured_at)}",
        inputs=[Input(name="note", label="Note", value=run.note or "", required=False)],
        actions=[Action(label="Save", name="note", args={"run": run.run_id})],
    )
    return Outcome(dialog=dialog)


def note(press: Press) -> Outcome:
    press.project.annotate(press.arg("run"), note=press.request.args.get("note", ""))
    return Outcome()


def ask_exclude(press: Press) -> Outcome:
    run = press.project.run(press.arg("run"))
    dialog = Dialog(
        title=f"Exclude the run of {utc_text(run.measured_at)}",
        blocks=[Text(text="It stays in the history, but counts in no trend or delta.")],
        inputs=[Input(name="reason", label="Reason")],
        actions=[Action(label="Exclude", name="exclude", args={"run": run.run_id})],
    )
    return Outcome(dialog=dialog)


def exclude(press: Press) -> Outcome:
    press.project.annotate(press.arg("run"), excluded=press.arg("reason"))
    undo = Action(label="Undo", name="include", args={"run": press.arg("run")})
    return Outcome(notice="The run is left out of trends.", undo=undo)


def include(press: Press) -> Outcome:
    press.project.annotate(press.arg("run"), excluded="")
    return Outcome()


def ask_define(press: Press) -> Outcome:
    card = press.card()
    text = (
        f"Writes this card's query, unit, direction, source and caveats to {FILE.as_posix()}, "
        "where agents find them."
    )
    dialog = Dialog(
        title=f"Define “{card.title}” as a metric",
        blocks=[Text(text=text)],
        inputs=[Input(name="name", label="Name", value=card.id.replace("-", "_"))],
        actions=[Action(label="Define", name="define", id=card.id)],
    )
    return Outcome(dialog=dialog)


def define(press: Press) -> Outcome:
    checkout, run, name = press.project.checkout, press.card().latest, press.arg("name")
    if checkout is None:
        raise MeasureError("This project's folder is not on this machine. Attach it first.")
    fields = run.model_dump(include=set(Metric.model_fields))
    define_metric(checkout.top, name, Metric(description=run.question or run.title, **fields))
    return Outcome(
        notice=f"Defined {name} in {FILE.as_posix()}. Commit that file. "
        "The card says “defined” once a run is filed under this metric."
    )


HANDLERS: dict[str, Handler] = {
    handler.__name__: handler
    for handler in (
        *(delete, restore, trash, ask_purge, purge),
        *(ask_note, note, ask_exclude, exclude, include),
        *(ask_define, define),
    )
}
