import pytest

from measure_widget.panel.backend import Backend


@pytest.fixture
def record(project):
    def file(id="m", **fields):
        return project.record(**{"id": id, "title": id, "claim": "As measured."} | fields)

    return file


@pytest.fixture
def backend(project):
    return Backend(project)


@pytest.fixture
def ask(backend):
    """Sends a request as a page does, and gives its result."""

    def send(type, **fields):
        reply = backend.handle({"type": type, **fields})
        assert "error" not in reply, reply
        return reply["result"]

    return send


@pytest.fixture
def shown(ask):
    """The blocks of one kind on a card."""

    def blocks(kind, id="m", **query):
        (card,) = ask("page", query={"id": id, **query})["cards"]
        assert card["error"] is None
        return [block for block in card["latest"]["blocks"] if block["kind"] == kind]

    return blocks
