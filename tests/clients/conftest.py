import pytest

from rig import CLIENTS


@pytest.fixture(params=CLIENTS)
def agent(request, home, repo):
    """A real client, not yet started."""
    with CLIENTS[request.param](home, repo) as made:
        yield made
