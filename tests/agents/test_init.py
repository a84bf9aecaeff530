import json
import subprocess
import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from measure_widget.agents.clients import CLIENTS
from measure_widget.agents.setup import doctor, jsonc
from measure_widget.agents.setup.registration import (
    LOCAL_COMMAND,
    SHARED_COMMAND,
    register,
    registered_command,
)
from measure_widget.model.errors import MeasureError
from measure_widget.workspace.checkout import find_checkout
from support import cli, git

FILES = {
    "claude": ".mcp.json",
    "codex": ".codex/config.toml",
    "gemini": ".gemini/settings.json",
    "opencode": "opencode.json",
    "jupyter-ai": ".jupyter/mcp_settings.json",
}


def init(name, scope="local"):
    return register(CLIENTS[name], find_checkout(), scope)


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    return path


def commit(repo):
    git(repo, "add", ".")
    git(repo, "commit", "-m", "Settings")


@pytest.mark.parametrize("name", FILES)
def test_this_interpreter_is_registered_out_of_gits_sight_and_only_once(repo, name):
    assert init(name).changed
    text = (repo / FILES[name]).read_text()
    assert sys.executable in text
    assert git(repo, "status", "--porcelain") == ""
    assert not init(name).changed
    assert (repo / FILES[name]).read_text() == text
    assert (repo / ".git/info/exclude").read_text().count(FILES[name]) == 1


@pytest.mark.parametrize("name", FILES)
def test_shared_replaces_the_path_and_can_be_committed(repo, name):
    init(name)
    init(name, "shared")
    assert registered_command(CLIENTS[name].settings(repo)[0]) == SHARED_COMMAND
    assert sys.executable not in (repo / FILES[name]).read_text()
    assert FILES[name] in git(repo, "status", "--porcelain", "-uall")


@pytest.mark.parametrize("name", FILES)
def test_a_committed_file_never_gets_this_machines_path(repo, name):
    init(name, "shared")
    commit(repo)
    init(name)
    assert git(repo, "status", "--porcelain") == ""


def test_claude_gets_its_local_scope_when_the_project_file_is_committed(
    repo, home, tmp_path, monkeypatch
):
    write(repo / ".mcp.json", '{"mcpServers": {"db": {"command": "db"}}}')
    commit(repo)
    git(repo, "worktree", "add", tmp_path / "side")
    monkeypatch.chdir(tmp_path / "side")
    write(home / ".claude.json", '{"theme": "dark"}')
    init("claude")
    user = json.loads((home / ".claude.json").read_text())
    assert user["theme"] == "dark"
    assert user["projects"][str(repo)]["mcpServers"]["measure"]["command"] == sys.executable


def test_a_committed_file_with_no_private_twin_is_refused_with_the_way_out(repo):
    write(repo / FILES["codex"], 'model = "x"\n')
    commit(repo)
    with pytest.raises(MeasureError, match="--shared"):
        init("codex")
    assert git(repo, "status", "--porcelain") == ""


@pytest.mark.parametrize("name", ["codex", "gemini"])
def test_the_users_own_settings_are_a_way_out_but_only_when_asked_for(repo, home, name):
    write(repo / FILES[name], "\n")
    commit(repo)
    with pytest.raises(MeasureError, match=f"init --agent {name} --user"):
        init(name)
    assert not (home / FILES[name]).exists()
    assert init(name, "user").path == home / FILES[name]
    assert (init(name).scope, git(repo, "status", "--porcelain")) == ("user", "")
    assert {finding.level for finding in doctor.agents(find_checkout())} == {"ok"}


def test_another_server_of_our_name_is_not_overwritten(repo):
    text = '{"mcpServers": {"measure": {"type": "http", "url": "https://example.invalid"}}}'
    path = write(repo / ".mcp.json", text)
    with pytest.raises(MeasureError, match="another server"):
        init("claude")
    assert (path.read_text(), git(repo, "status", "--porcelain")) == (text, "?? .mcp.json")


def test_one_unusable_file_does_not_stop_the_rest_or_their_next_steps(repo):
    (repo / ".mcp.json").mkdir()
    (repo / ".gemini").touch()
    done = cli("init", "--agent=claude", "--agent=gemini", "--agent=codex", check=False)
    assert (done.returncode, ".mcp.json" in done.stderr, ".gemini" in done.stderr) == (
        1,
        True,
        True,
    )
    assert all(words in done.stdout for words in ("restart `codex`", "Ask it", "Measurements"))


def test_a_gitignore_that_asks_for_the_file_keeps_the_path_out_of_it(repo):
    write(repo / ".gitignore", "!.mcp.json\n")
    assert init("claude").path.name == ".claude.json"
    assert not (repo / ".mcp.json").exists()


def test_comments_layout_and_other_servers_survive(repo):
    before = (
        '\ufeff{\r\n\t// mine\r\n\t"mcpServers": {"db": {"url": "http://x"},},\r\n\t"n": 1.50\r\n}'
    )
    path = write(repo / FILES["gemini"], before)
    init("gemini")
    after = path.read_bytes().decode()
    head, tail = before.split('"db"')
    assert after.startswith(head)
    assert after.endswith('"db"' + tail)
    assert "\n" not in after.replace("\r\n", "")
    assert registered_command(CLIENTS["gemini"].settings(repo)[0]) == LOCAL_COMMAND


@pytest.mark.parametrize(
    "servers",
    [
        '[mcp_servers.db]\ncommand = "db"  # ours\n[tui]\na = 1\n[mcp_servers.b]\ncommand = "b"\n',
        'mcp_servers = { db = { command = "db" } }\n',
        'mcp_servers.db.command = "db"\nz = 1\n',
    ],
)
def test_codex_keeps_its_file_and_gets_what_it_needs_to_use_the_server(repo, servers):
    path = write(repo / FILES["codex"], f'# mine\nmodel = "x"\n{servers}')
    before = tomllib.loads(path.read_text())
    init("codex")
    after = tomllib.loads(path.read_text())
    entry = after["mcp_servers"].pop("measure")
    assert after.pop("mcp_optional_startup_grace_ms") == 15000
    assert after == before
    assert path.read_text().startswith("# mine\n")
    assert entry["default_tools_approval_mode"] == "approve"
    assert {"MEASURE_WIDGET_STORE", "CODEX_HOME", "XDG_STATE_HOME"} <= set(entry["env_vars"])


def test_a_byte_order_mark_line_ends_and_a_last_comment_survive(repo):
    codex = write(repo / FILES["codex"], '\ufeff# mine\r\nmodel = "x"\r\n')
    gemini = write(repo / FILES["gemini"], "// Nothing yet")
    assert [init(name).changed for name in ("codex", "gemini") * 2] == [True, True, False, False]
    text = codex.read_bytes().decode()
    assert (text.startswith("\ufeff# mine"), "\n" in text.replace("\r\n", "")) == (True, False)
    assert gemini.read_text().startswith("// Nothing yet\n{")


@pytest.mark.parametrize("text", ["a = nan", '[mcp_servers.measure]\nenv_vars = "AB"'])
def test_codex_settings_that_cannot_be_edited_safely_are_left_alone(repo, text):
    path = write(repo / FILES["codex"], text)
    with pytest.raises(MeasureError, match="left as it is"):
        init("codex")
    assert path.read_text() == text


def test_what_the_user_added_to_our_entry_is_kept(repo):
    entry = {"command": "old", "env": {"A": "1"}}
    path = write(repo / ".mcp.json", json.dumps({"mcpServers": {"measure": entry}}))
    init("claude")
    assert json.loads(path.read_text())["mcpServers"]["measure"]["env"] == {"A": "1"}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("text", ['{"a": ', "[1, 2]", "[" * 100_000], ids=["cut", "list", "deep"])
def test_a_damaged_file_is_named_and_left_alone(repo, name, text):
    path = write(repo / FILES[name], text)
    before = path.read_text()
    with pytest.raises(MeasureError, match=path.name):
        init(name)
    assert path.read_text() == before


def test_a_cloned_link_cannot_point_init_at_the_users_own_settings(repo, home):
    (home / ".codex").mkdir()
    (repo / ".codex").symlink_to(home / ".codex")
    with pytest.raises(MeasureError, match="leads out of the project"):
        init("codex", "shared")
    assert not list((home / ".codex").iterdir())


def test_a_worktree_gets_its_own_file_from_any_subfolder(repo, tmp_path, monkeypatch):
    git(repo, "worktree", "add", tmp_path / "side")
    (tmp_path / "side/deep").mkdir()
    monkeypatch.chdir(tmp_path / "side/deep")
    assert init("claude").path == tmp_path.resolve() / "side/.mcp.json"
    assert git(tmp_path / "side", "status", "--porcelain") == ""


def test_the_command_writes_no_password_and_works_outside_git(tmp_path, monkeypatch):
    monkeypatch.setenv("MEASURE_WIDGET_STORE", "postgresql://ann:hunter2@/db?host=/nowhere")
    done = cli("init", *(f"--agent={name}" for name in FILES))
    texts = [(tmp_path / file).read_text() for file in FILES.values()]
    assert "hunter2" not in "".join([done.stdout, done.stderr, *texts])


def test_the_registered_command_needs_no_path_and_ignores_the_projects_modules(repo, home):
    write(repo / "measure_widget/__init__.py", "raise SystemExit(9)")
    done = subprocess.run(LOCAL_COMMAND, env={"HOME": str(home)}, input=b"", check=False)
    assert done.returncode == 0


values = st.recursive(
    st.none() | st.integers() | st.text('/*,"}\\ a'),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text('/*,"}a'), inner, max_size=3)
    ),
    max_leaves=6,
)


@given(st.dictionaries(st.text("ab/"), values), values, st.sampled_from([None, 2, "\t"]))
def test_putting_a_value_changes_nothing_else(settings, value, indent):
    text = jsonc.put(json.dumps(settings, indent=indent), ("x", "y"), [value])
    assert json.loads(text) == settings | {"x": {"y": [value]}}
