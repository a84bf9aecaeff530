import os
import uuid

import pytest

import measure_widget as mw
from filings import number
from measure_widget.workspace import trust
from measure_widget.workspace.user import config_file
from postgres import PostgresServer, execute, name_project
from support import cli, git, isolated_env, make_repo

pytestmark = pytest.mark.parametrize("store", ["postgres"], indirect=True)


def clone(folder, remote):
    make_repo(folder)
    name_project(folder)
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def test_clones_meet_under_their_name_and_runs_say_who_filed(store, tmp_path):
    laptop = clone(tmp_path / "laptop", "git@example.com:Team/shop.git")
    job = clone(tmp_path / "job", "https://bot:s3cr3t@example.com/team/shop")
    mw.open(laptop).record(**number(1))
    env = isolated_env(tmp_path / "ci") | {"MEASURE_WIDGET_STORE": store, "USER": "ci-job"}
    flags = ["--id", "build-time", "--title", "t", "--claim", "c", "--value", 2, "--query", "ninja"]
    cli("record", *flags, cwd=job, env=env)
    project = mw.open(laptop)
    assert project.card("build-time").latest.provenance.user == "ci-job"
    assert project.scope.row().remotes == "example.com/team/shop"
    assert not trust.is_approved(project.key, "ninja")


@pytest.mark.parametrize("remote", ["https://example.com/someone/else", None])
def test_another_remote_can_neither_read_nor_write(store, tmp_path, remote):
    stranger = mw.open(clone(tmp_path / "stranger", remote))
    mw.open(clone(tmp_path / "ours", "git@example.com:team/shop.git")).record(**number())
    for attempt in (stranger.cards, stranger.revision, lambda: stranger.record(**number())):
        with pytest.raises(mw.MeasureError, match=r"belongs to example\.com/team/shop"):
            attempt()
    if remote:
        cli("projects", "attach", cwd=stranger.checkout.top)
        assert stranger.record(**number()).run_count == 2


def test_a_project_without_a_name_is_told_how_to_get_one(store, tmp_path):
    with pytest.raises(mw.MeasureError, match='project = "nameless" in'):
        mw.open(make_repo(tmp_path / "nameless"))


def test_only_the_users_own_config_chooses_the_store(store, repo):
    del os.environ["MEASURE_WIDGET_STORE"]
    (repo / ".measure" / "config.toml").write_text(f'project = "shop"\nstore = "{store}"\n')
    assert not mw.open().store.shared
    config_file().parent.mkdir(parents=True)
    config_file().write_text(f'store = "{store}"\n')
    assert mw.open().store.shared


def test_a_project_is_copied_whole_and_repeatably(store, home):
    local = mw.open(store=home / "local.sqlite")
    local.record_many([number(1), number(2), number(id="binned"), number(id="last")])
    local.annotate(local.history("build-time")[0].run_id, note="Cold", excluded="Cold cache")
    local.delete("binned")
    assert "Copied 4 runs" in cli("projects", "copy", "--from", local.store.location).stdout
    team = mw.open()
    assert (team.cards(), team.measurements()) == (local.cards(), local.measurements())
    assert team.history("build-time") == local.history("build-time")
    local.record(**number(3))
    assert "Copied 1 run " in cli("projects", "copy", "--from", local.store.location).stdout


def test_a_read_only_role_can_read(store, postgres):
    mw.record(**number())
    role = f"reader_{uuid.uuid4().hex}"
    execute(store, f"CREATE ROLE {role} LOGIN")
    url = store.replace("owner@", f"{role}@")
    with pytest.raises(mw.MeasureError, match="no USAGE on schema"):
        mw.open(store=url).cards()
    execute(
        store,
        f"GRANT USAGE ON SCHEMA measure_widget TO {role};"
        f"GRANT SELECT ON ALL TABLES IN SCHEMA measure_widget TO {role}",
    )
    reader = mw.open(store=url)
    assert reader.history("build-time") == [reader.cards()[0].latest]
    with pytest.raises(mw.MeasureError, match="role may not"):
        reader.record(**number())


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://app:hunter2@/nowhere?host={socket}",
        "postgresql:///nowhere?host={socket}&password=hunter2",
        "postgresql://app:x@hunter2@/nowhere?host={socket}",
        "postgresql://app:hunter2/x@/nowhere?host={socket}",
        "postgresql://app:hunter2%zz@/nowhere?host={socket}",
        "mysql://app:hunter2@/nowhere",
    ],
)
def test_no_message_holds_the_password(store, postgres, url):
    with pytest.raises(mw.MeasureError) as failure:
        mw.open(store=url.format(socket=postgres.folder)).cards()
    assert "hunter2" not in str(failure.value)
    assert failure.value.__cause__ is None


def test_an_outage_is_a_clear_error_and_a_restart_heals_it(store):
    with PostgresServer() as server:
        project = mw.open(store=server.new_database())
        project.record(**number())
        server.stop()
        server.start()
        assert project.record(**number()).run_count == 2
        server.stop()
        with pytest.raises(mw.MeasureError, match="Cannot reach the store"):
            project.record(**number())
        server.start()
        assert project.card("build-time").run_count == 2


def test_attaching_to_a_checkout_that_could_not_open_it_is_refused(store, tmp_path):
    clone(tmp_path / "bound", "https://example.com/team/shop.git")
    mw.open(tmp_path / "bound").record(**number())
    assert "git remote add" in cli("projects", "attach", "shop", check=False).stderr
