import json
import subprocess
import sys
import venv

import pytest

from measure_widget.agents.setup import doctor
from measure_widget.agents.setup.jupyter_check import jupyter_commands
from measure_widget.workspace.checkout import find_checkout
from support import cli, git


def problems(examine):
    return [finding for finding in examine(find_checkout()) if finding.level != "ok"]


def register(repo, *command):
    entry = {"command": command[0], "args": command[1:]}
    (repo / ".mcp.json").write_text(json.dumps({"mcpServers": {"measure": entry}}))


@pytest.mark.slow
def test_a_fresh_project_is_told_to_run_init_and_then_passes(repo):
    before = cli("doctor", check=False)
    assert before.returncode == 1
    assert "measure-widget init" in before.stdout
    cli("init", "--agent", "claude")
    findings = json.loads(cli("doctor", "--json").stdout)
    assert {"store", "claude"} <= {f["subject"] for f in findings if f["level"] == "ok"}
    (repo / "opencode.json").write_text("{}")
    assert cli("doctor").stdout == "Nothing is wrong with this project's set-up.\n"


def test_a_moved_interpreter_is_an_error_with_its_fix(repo):
    register(repo, "/gone/bin/python", "-m", "measure_widget", "mcp")
    git(repo, "add", ".")
    found = [f for f in problems(doctor.agents) if f.subject == "claude"]
    assert [f.level for f in found] == ["warning", "error"]
    assert "--shared" in found[0].fix
    assert "/gone/bin/python" in found[1].message


def test_an_entry_that_is_switched_off_is_named(repo):
    entry = {"command": ["measure-widget", "mcp"], "enabled": False}
    (repo / "opencode.json").write_text(json.dumps({"mcp": {"measure": entry}}))
    assert ["switched off" in finding.message for finding in problems(doctor.agents)] == [True]


def test_a_command_from_the_repository_is_never_run(repo):
    register(repo, "touch", "ran")
    assert any("not measure-widget" in f.message for f in problems(doctor.agents))
    assert not (repo / "ran").exists()


def test_codex_needs_trust_and_the_stores_variable(repo, monkeypatch):
    (repo / ".codex").mkdir()
    entry = '[mcp_servers.measure]\ncommand = "measure-widget"\nargs = ["mcp"]\n'
    (repo / ".codex/config.toml").write_text(entry)
    monkeypatch.setenv("MEASURE_WIDGET_STORE", "elsewhere.sqlite")
    text = " ".join(f.message for f in problems(doctor.agents))
    assert all(word in text for word in ("trusts", "first turn", "MEASURE_WIDGET_STORE"))


@pytest.mark.slow
def test_no_password_is_printed(repo, monkeypatch):
    url = f"postgresql://ann:hunter2@/db?host={repo}&password=hunter2"
    monkeypatch.setenv("MEASURE_WIDGET_STORE", url)
    (repo / ".measure").mkdir()
    (repo / ".measure/config.toml").write_text('project = "shop"\n')
    register(repo, f"env MEASURE_WIDGET_STORE={url} measure-widget")
    done = cli("doctor", check=False)
    assert done.returncode == 1
    assert "hunter2" not in done.stdout + done.stderr


def test_a_running_server_without_anywidget_is_named_with_the_fix(repo, home, tmp_path):
    venv.create(tmp_path / "server", symlinks=True)
    python = tmp_path / "server/bin/python"
    site = next((tmp_path / "server").glob("lib/*/site-packages"))
    (site / "jupyter.py").write_text("print('{\"data\": []}')")
    runtime = home / ".local/share/jupyter/runtime"
    runtime.mkdir(parents=True)
    command = [python, "-c", "print(flush=True); input()", "jupyter-lab"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdout.readline()
        (runtime / "jpserver-1.json").write_text(json.dumps({"pid": server.pid}))
        assert [sys.executable, "-m", "jupyter"] in jupyter_commands().values()
        (found,) = [f for f in problems(doctor.jupyter) if str(python.parent) in f.message]
        server.communicate(b"\n")
    assert found.level == "error"
    assert "pip install anywidget" in found.fix
