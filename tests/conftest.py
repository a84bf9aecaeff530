import os

import pytest
from hypothesis import HealthCheck, settings

from support import isolated_env, make_repo

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


def enter(env):
    kept = {name: value for name, value in os.environ.items() if name.startswith("PYTEST_")}
    os.environ.clear()
    os.environ.update(env | kept)


@pytest.fixture(scope="session", autouse=True)
def session_env(tmp_path_factory):
    """Isolates fixtures that outlive one test."""
    env = isolated_env(tmp_path_factory.mktemp("home"))
    enter(env)
    return env


@pytest.fixture(autouse=True)
def home(session_env, tmp_path_factory, tmp_path, monkeypatch):
    """Every test has its own home folder, and so its own store and private folder."""
    folder = tmp_path_factory.mktemp("home")
    enter(isolated_env(folder))
    monkeypatch.chdir(tmp_path)
    yield folder
    enter(session_env)


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """A git repository, as the working directory."""
    folder = make_repo(tmp_path / "shop")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def project(repo):
    import measure_widget as mw

    return mw.open()


@pytest.fixture(scope="session")
def postgres(session_env):
    from postgres import PostgresServer

    with PostgresServer() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, repo, home):
    """The location of a store that does not exist yet, on each engine, set as the default."""
    location = str(home / "store.sqlite")
    if request.param == "postgres":
        from postgres import name_project

        location = request.getfixturevalue("postgres").new_database()
        name_project(repo)
    os.environ["MEASURE_WIDGET_STORE"] = location
    yield location
    from measure_widget.store import open_store

    for read_only in (False, True):
        open_store(location, read_only).close()
