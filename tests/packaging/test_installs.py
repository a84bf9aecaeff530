"""Each way to install gives a whole product, outside the checkout and with no Node."""

import json
import os
import re
import shutil
import socket
import subprocess
import tarfile
import time
import urllib.request
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from builds import builds
from support import CHECKOUT, free_port

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


@pytest.fixture(scope="module")
def built(session_env, tmp_path_factory):
    return builds(tmp_path_factory)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running_demo(env):
    port = free_port()
    arguments = ["measure-widget", "demo", "--no-browser", f"--port={port}"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(arguments, env=env, text=True, **pipes) as demo:
        try:
            printed = ""
            while not (found := re.search(r"(http://\S+?/)lab\S*token=(\w+)", printed)):
                line = demo.stdout.readline()
                assert line, printed
                printed += line
            url, token = found.groups()
            while not is_listening(port):  # Jupyter prints its URL a moment early.
                assert demo.poll() is None, printed
                time.sleep(0.1)

            def fetch(path, body=None, method=None):
                data = body and json.dumps(body).encode()
                headers = {"Authorization": f"token {token}"}
                with urllib.request.urlopen(
                    urllib.request.Request(url + path, data, headers, method=method)
                ) as it:
                    return it.read().decode()

            yield fetch
        finally:
            demo.terminate()
            demo.communicate()


def check_product(path, tmp_path):
    assert not shutil.which("node", path=path)
    env = os.environ | {"PATH": path}

    def run(*arguments):
        return subprocess.run(arguments, env=env, check=True, capture_output=True, text=True).stdout

    code = "import measure_widget as mw; print(mw.__file__, len(mw.Panel._esm) > 10_000)"
    file, has_script = run("python", "-c", code).split()
    assert not file.startswith(f"{CHECKOUT}/src")
    assert has_script == "True"
    run("measure-widget", "record", "--title=Size", "--claim=It is small.", "--value=3")
    run("measure-widget", "export", "-o", tmp_path / "cards.html")
    assert "It is small." in (tmp_path / "cards.html").read_text()

    (tmp_path / "scratch").mkdir()
    with running_demo(env | {"TMPDIR": str(tmp_path / "scratch")}) as fetch:
        assert json.loads(fetch("api/contents/tour.ipynb"))["content"]["cells"]
        config = re.search(r'id="jupyter-config-data"[^>]*>(.*?)</script>', fetch("lab"), re.S)
        extensions = {it["name"]: it for it in json.loads(config[1])["federated_extensions"]}
        assert fetch(f"lab/extensions/measure-widget/{extensions['measure-widget']['load']}")
        page = json.loads(fetch("measure-widget/panel", {"request": {"type": "page"}}))
        assert len(page["result"]["cards"]) > 5
        workspace = {"data": {}, "metadata": {"id": "default"}}
        fetch("lab/api/workspaces/default", workspace, method="PUT")
    assert not list((tmp_path / "scratch").glob("measure-widget-demo-*"))
    assert not list(Path.home().rglob("*.jupyterlab-workspace"))


def test_the_wheel_works(built, tmp_path):
    check_product(built.wheel_path(), tmp_path)


def test_the_sdist_works(built, tmp_path):
    built.install(tmp_path / "venv", built.distribution("*.tar.gz"))
    check_product(built.path(tmp_path / "venv"), tmp_path)


def test_pip_installs_from_git(built, tmp_path):
    venv = tmp_path / "venv"
    built.install(venv, "pip", "-r", built.source / "pyproject.toml")  # Only to save time.
    built.run(venv / "bin/python", "-m", "pip", "install", f"git+{built.source.as_uri()}")
    check_product(built.path(venv), tmp_path)


def test_an_editable_install_has_the_sidebar_and_never_a_stale_build(built, tmp_path):
    source = built.clone(tmp_path / "source")
    for name in ("notebook.js", "file.js", "plotly.js.gz"):
        stale = source / "src/measure_widget/static" / name
        stale.parent.mkdir(exist_ok=True)
        stale.write_text("stale")
    built.install(tmp_path / "venv", "-e", source)
    check_product(built.path(tmp_path / "venv"), tmp_path)


def test_the_distributions_are_small_and_hold_nothing_fetched(built):
    wheel, sdist = built.distribution("*.whl"), built.distribution("*.tar.gz")
    with zipfile.ZipFile(wheel) as zipped, tarfile.open(sdist) as tarred:
        names = zipped.namelist() + tarred.getnames()
    assert not [name for name in names if "node_modules" in name or "__pycache__" in name]
    assert wheel.stat().st_size < 1_500_000
