import pytest

from measure_widget.agents.requests.links import LinkFile
from measure_widget.agents.requests.reruns import Reruns
from measure_widget.agents.requests.types import Link
from measure_widget.model.filing import Filing
from measure_widget.model.run import Provenance
from measure_widget.model.times import now
from measure_widget.project import Draft, Filer

BUILD = {"id": "build", "title": "Build", "claim": "Built.", "value": 163, "query": "make"}


@pytest.fixture
def reruns(project):
    return Reruns(project)


@pytest.fixture
def file(project):
    """Files as this user's own agent would."""

    def file(session="s-1", **fields):
        filer = Filer("mcp", "claude-code", session)
        return project.file(Filing.parse(BUILD | fields), filer).card

    return file


@pytest.fixture
def receive(project):
    """Adds a run as an import or a colleague would: its query is not this user's."""

    def receive(provenance=(), **fields):
        stamps = Provenance(**{"origin": "import", **dict(provenance)})
        with project.writing() as batch:
            run = batch.file(Draft(Filing.parse(BUILD | fields), stamps))
        return project.card(run.id)

    return receive


@pytest.fixture
def link(reruns, repo):
    """Shows a live link, with no server behind it: its prompts stay in the outbox."""
    link_files = []

    def link(session="s-1", folder=repo, can_send=True, busy=None):
        link_files.append(link_file := LinkFile(reruns.file.folder))
        who = {"session": session, "client": "claude-code", "label": "Claude Code"}
        facts = {"folder": str(folder), "can_send": can_send, "busy": busy, "active_at": now()}
        link_file.write(Link(id=link_file.id, **who, **facts))
        return link_file

    yield link
    for link_file in link_files:
        link_file.close()


@pytest.fixture
def advance(monkeypatch):
    """Moves this process's clock on."""
    from measure_widget.model import times

    class Clock(times.datetime):
        ahead = times.timedelta()

        @classmethod
        def now(cls, tz=None):
            return real.now(tz) + cls.ahead

    def advance(**amount):
        Clock.ahead += times.timedelta(**amount)

    real = times.datetime
    monkeypatch.setattr(times, "datetime", Clock)
    return advance
