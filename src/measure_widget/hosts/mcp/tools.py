"""The MCP tools. Each takes the call's arguments and returns its reply, or raises MeasureError."""

from dataclasses import replace
from itertools import count
from typing import Any

from pydantic.alias_generators import to_camel

from measure_widget.agents.requests.reruns import Reruns
from measure_widget.hosts.mcp import replies
from measure_widget.hosts.mcp.arguments import (
    PAGE,
    FailureArguments,
    GetArguments,
    ListArguments,
    PageArguments,
    parse,
)
from measure_widget.hosts.mcp.connection import Caller, best_effort
from measure_widget.hosts.mcp.recorder import Recorder
from measure_widget.hosts.mcp.schema import STAMPED
from measure_widget.model import limits
from measure_widget.model.card import Card
from measure_widget.model.errors import FilingError, MeasureError
from measure_widget.model.filing import Filing
from measure_widget.model.run import Run
from measure_widget.project import Project, Selection, open_project
from measure_widget.project.judging import Judging, Standing
from measure_widget.workspace.checkout import find_checkout
from measure_widget.workspace.git_state import head

Json = dict[str, Any]


class Tools:
    """The project is opened at each call: the server outlives outages and `git init`."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    def record_measurement(self, arguments: Json, caller: Caller) -> Json:
        for name in (*STAMPED, *map(to_camel, STAMPED)):
            if arguments.get(name) not in (None, ""):
                raise FilingError(f"{name}: is stamped on the run by the server. Leave it out.")
        project = _project_at(arguments.get("folder"))
        filing = Filing.parse({name: it for name, it in arguments.items() if name != "folder"})
        receipt, verification = self._recorder.file(project, filing, caller)
        standing = Standing(receipt.card.quantities, [], None)
        with best_effort("compare the run with the default branch"):
            standing = Judging(project).standing(receipt.card)
        return replies.filed(receipt, standing, verification)

    def list_measurements(self, arguments: Json, caller: Caller) -> Json:
        asked = parse(ListArguments, arguments)
        if asked.mine and asked.session not in (None, caller.session):
            raise MeasureError("mine and session name different sessions. Keep one.")
        session = caller.session if asked.mine else asked.session
        selection = Selection(
            search=asked.search, branch=asked.branch, origin=asked.origin, session=session
        )
        project = open_project()
        page = project.page(selection, asked.limit + 1, asked.offset)
        cards = [project.current(it) if isinstance(it, Card) else it for it in page[: asked.limit]]
        reply: Json = {"measurements": list(map(replies.listed, cards))}
        return reply | _next_offset(asked, len(page))

    def get_measurement(self, arguments: Json, caller: Caller) -> Json:
        asked, project = parse(GetArguments, arguments), open_project()
        card = project.current(project.card(asked.id, asked.branch))
        if asked.run_id:
            run = project.run(asked.run_id)
            if run.id != card.id:
                raise MeasureError(f"That run belongs to {run.id!r}, not to {card.id!r}.")
            return replies.whole(run)
        reply = replies.detailed(card, Judging(project).standing(card))
        if not _explained(card.latest) and (earlier := _last_explained(project, card.id)):
            source = {"run_id": earlier.run_id, "same_query": earlier.query == card.latest.query}
            reply["earlier_method"] = source | replies.method(earlier)
        if children := project.cards(None, parent=card.id):
            reply["children"] = [replies.child(each.latest) for each in children]
        runs = project.history(card.id, asked.limit + 1, asked.offset, asked.branch)[::-1]
        reply["history"] = [replies.past(run) for run in runs[: asked.limit]]
        return reply | _next_offset(asked, len(runs))

    def get_info(self, arguments: Json, caller: Caller) -> Json:
        project = open_project()
        reply: Json = {
            "project": project.name,
            "branch": head(project.checkout)[0] if project.checkout else None,
            "session": caller.session,
            "measurements": project.count(),
            "limits": {
                k.lower(): v for k, v in vars(limits).items() if k.isupper() and k != "BATCH"
            },
            "metrics": [],
        }
        try:
            for name, metric in project.metrics().items():
                reply["metrics"].append({"name": name, **replies.compact(metric.model_dump())})
        except MeasureError as error:
            reply["metrics_error"] = str(error)
        return reply

    def report_failure(self, arguments: Json, caller: Caller) -> Json:
        failure = parse(FailureArguments, arguments)
        Reruns(open_project()).fail(failure.id, failure.reason, caller.client, caller.session)
        return {"id": failure.id, "state": "failed"}


def _project_at(folder: object) -> Project:
    """This project, with git read in `folder`. A relative one starts at the checkout's root."""
    here = open_project()
    if folder in (None, "") or here.checkout is None:
        return here
    if not isinstance(folder, str) or not folder.isprintable():
        raise FilingError("folder: must be a path.")
    checkout = find_checkout(here.checkout.top / folder)
    if here.checkout.git_dir is None and checkout.folder.is_relative_to(here.checkout.root):
        checkout = replace(here.checkout, folder=checkout.folder)  # Outside git, only it tells.
    if checkout.root != here.checkout.root:
        raise FilingError("folder: is not in this project, nor in one of its worktrees.")
    return Project(replace(here.scope, checkout=checkout))


def _next_offset(asked: PageArguments, found: int) -> Json:
    return {"next_offset": asked.offset + asked.limit} if found > asked.limit else {}


def _explained(run: Run) -> bool:
    return bool(run.decisions or run.retrospective)


def _last_explained(project: Project, id: str) -> Run | None:
    """A re-run seldom repeats the reasons for its method, so they may be many runs back."""
    for offset in count(0, PAGE):
        runs = project.history(id, PAGE, offset)
        found = next(filter(_explained, reversed(runs)), None)
        if found or not runs:
            break
    return found
