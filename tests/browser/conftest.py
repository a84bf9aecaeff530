"""One Chromium and one JupyterLab for all browser tests, and the hosts that they run in."""

import importlib
from contextlib import ExitStack
from pathlib import Path

import pytest

from browser.lab import running_lab
from browser.pages import chromium, watched_page
from browser.site import Site
from builds import FROM_WHEEL, builds

HOSTS = sorted(path.stem for path in Path(__file__).parent.glob("host_*.py"))


def pytest_generate_tests(metafunc):
    """A test runs in every host, or in those that have what its `needs(...)` names."""
    if "host" in metafunc.fixturenames:
        needs = getattr(metafunc.function, "needs", ())
        modules = [importlib.import_module(f"browser.{name}") for name in HOSTS]
        able = [module for module in modules if all(getattr(module, it) for it in needs)]
        metafunc.parametrize("host", able, ids=lambda it: it.__name__.partition("host_")[2])


@pytest.fixture(scope="package")
def browser(session_env):
    with chromium() as running:
        yield running


@pytest.fixture(scope="package")
def server_env(session_env, tmp_path_factory):
    """With FROM_WHEEL=1, every server and kernel runs from a wheel built and installed just now."""
    if not FROM_WHEEL:
        return session_env
    return session_env | {"PATH": builds(tmp_path_factory).wheel_path()}


@pytest.fixture(scope="package")
def lab(server_env, tmp_path_factory):
    with running_lab(tmp_path_factory.mktemp("lab"), server_env) as running:
        yield running


@pytest.fixture
def site(lab):
    """A new project, in the folder that JupyterLab serves and in its store."""
    yield Site(lab)
    lab.stop_kernels()


@pytest.fixture
def page(browser, site):
    with watched_page(browser) as opened:
        yield opened


@pytest.fixture
def show(host, page, site):
    """Call it once the cards are filed. It opens the host, and gives the panel's element."""
    with ExitStack() as stack:
        yield lambda: stack.enter_context(host.show(page, site))
