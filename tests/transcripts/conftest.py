import uuid

import pytest

from measure_widget.agents.transcripts.session import Session
from measure_widget.agents.transcripts.verification import Watch
from measure_widget.model.run import Run
from measure_widget.model.times import now
from rig.written import ClaudeTranscript, CodexTranscript


@pytest.fixture(params=[ClaudeTranscript, CodexTranscript], ids=["claude", "codex"])
def transcript(request):
    written = request.param()
    written.prompt("Measure it.")
    return written


@pytest.fixture
def claude():
    return ClaudeTranscript()


@pytest.fixture
def make_run():
    def make(query, **fields):
        stamps = {"id": "orders", "run_id": uuid.uuid4().hex, "measured_at": now()}
        stamps |= {"provenance": {}, "verification": {"status": "pending"}}
        filed = {"title": "Orders", "claim": "Counted.", "query": query, "value": 42}
        return Run.model_validate(stamps | filed | fields)

    return make


@pytest.fixture
def verify(make_run):
    def verdict(transcript, query, since=None, **fields):
        session = Session(transcript.client, transcript.id)
        watch = Watch(session, make_run(query, **fields), since, None)
        watch.read()
        return watch.verdict()

    return verdict
