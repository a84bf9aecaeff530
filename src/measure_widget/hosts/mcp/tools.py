"""The MCP tools. Each takes the call's arguments and returns its reply, or raises MeasureError."""

from itertools import count
from typing import Annotated, Any, TypeVar

from pydantic import Field, ValidationError

from measure_widget.agents.requests.reruns import Reruns
from measure_widget.hosts.mcp import replies
from measure_widget.hosts.mcp.connection import Caller
from measure_widget.hosts.mcp.recorder import Recorder
from measure_widget.model import limits
from measure_widget.model.errors import FilingError, MeasureError
from measure_widget.model.fields import Filed, Name
from measure_widget.model.filing import Filing
from measure_widget.model.problems import explain
from measure_widget.model.run import Run
from measure_widget.project import Project, Selection, open_project
from measure_widget.workspace.git_state import git_state

Json = dict[str, Any]
_BACK_FILL = ("measured_at", "measuredAt", "branch", "commit")
_PAGE = 100


class _Page(Filed):
    branch: Name | None = None
    limit: Annotated[int, Field(ge=1, le=_PAGE)] = 20
    offset: Annotated[int, Field(ge=0)] = 0


class _List(_Page):
    search: Name | None = None
    origin: Name | None = None
    session: Name | None = None
    mine: bool = False


class _Get(_Page):
    id: Name
    run_id: Name | None = None


class _Failure(Filed):
    id: Name
    reason: str


A = TypeVar("A", bound=Filed)


def _parse(shape: type[A], arguments: Json) -> A:
    try:
        return shape.model_validate(arguments)
    except ValidationError as error:
        raise MeasureError(explain(error)) from None


class Tools:
    """The project is opened at each call: the server outlives outages and `git init`."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    def record_measurement(self, arguments: Json, caller: Caller) -> Json:
        if stamped := [name for name in _BACK_FILL if arguments.get(name) not in (None, "")]:
            raise FilingError(f"{stamped[0]}: is stamped on the run by the server. Leave it out.")
        filing = Filing.parse(arguments)
        return replies.filed(*self._recorder.file(open_project(), filing, caller))

    def list_measurements(self, arguments: Json, caller: Caller) -> Json:
        asked = _parse(_List, arguments)
        if asked.mine and asked.session not in (None, caller.session):
            raise MeasureError("mine and session name different sessions. Keep one.")
        session = caller.session if asked.mine else asked.session
        selection = Selection(
            search=asked.search, branch=asked.branch, origin=asked.origin, session=session
        )
        page = open_project().page(selection, asked.limit + 1, asked.offset)
        reply: Json = {"measurements": [replies.listed(card) for card in page[: asked.limit]]}
        return reply | _next_offset(asked, len(page))

    def get_measurement(self, arguments: Json, caller: Caller) -> Json:
        asked, project = _parse(_Get, arguments), open_project()
        card = project.card(asked.id, asked.branch)
        if asked.run_id:
            run = project.run(asked.run_id)
            if run.id != card.id:
                raise MeasureError(f"That run belongs to {run.id!r}, not to {card.id!r}.")
            return replies.whole(run)
        reply = replies.detailed(card)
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
            "branch": git_state(project.checkout).branch if project.checkout else None,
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
        failure = _parse(_Failure, arguments)
        Reruns(open_project()).fail(failure.id, failure.reason, caller.client, caller.session)
        return {"id": failure.id, "state": "failed"}


def _next_offset(asked: _Page, found: int) -> Json:
    return {"next_offset": asked.offset + asked.limit} if found > asked.limit else {}


def _explained(run: Run) -> bool:
    return bool(run.decisions or run.retrospective)


def _last_explained(project: Project, id: str) -> Run | None:
    """A re-run seldom repeats the reasons for its method, so they may be many runs back."""
    for offset in count(0, _PAGE):
        runs = project.history(id, _PAGE, offset)
        found = next(filter(_explained, reversed(runs)), None)
        if found or not runs:
            break
    return found
