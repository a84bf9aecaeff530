import os

import pytest

import measure_widget as mw
from filings import number
from measure_widget.workspace import trust
from measure_widget.workspace.user import config_file
from support import git, make_repo


def stamp(folder=None, **fields):
    return mw.open(folder).record(**number(**fields)).latest.provenance


def commit(repo, text):
    (repo / "README.md").write_text(text)
    git(repo, "commit", "-am", text)


def test_a_run_is_stamped_with_git_state_at_that_moment(repo, project):
    first = project.record(**number()).latest.provenance
    git(repo, "switch", "-c", "feature/x")
    (repo / "README.md").write_text("changed")
    second = project.record(**number()).latest.provenance
    head = git(repo, "rev-parse", "HEAD")
    assert (first.branch, first.commit, first.dirty) == ("main", head, False)
    assert (first.working_dir, first.origin, first.session) == (str(repo), "python", None)
    assert (second.branch, second.dirty) == ("feature/x", True)


def test_worktrees_subfolders_and_symlinks_roll_up(repo, tmp_path):
    git(repo, "worktree", "add", "-b", "fast", tmp_path / "tree")
    (tmp_path / "tree" / "api").mkdir()
    (tmp_path / "link").symlink_to(repo)
    inside, linked = stamp(tmp_path / "tree" / "api", id="m"), stamp(tmp_path / "link", id="m")
    assert (inside.branch, inside.folder, linked.working_dir) == ("fast", "api", str(repo))
    assert [card.run_count for card in mw.open(repo).cards()] == [2]


def test_worktrees_of_a_bare_repository_roll_up(repo, tmp_path):
    git(tmp_path, "clone", "--bare", repo, "bare.git")
    for name in ("one", "two"):
        git(tmp_path / "bare.git", "worktree", "add", "-b", name, tmp_path / name)
        stamp(tmp_path / name)
    project = mw.open(tmp_path / "one")
    assert (project.name, project.branches()) == ("bare", ["one", "two"])


def test_a_submodule_is_a_project_of_its_own_in_every_worktree(repo, tmp_path):
    local = ("-c", "protocol.file.allow=always")
    git(repo, *local, "submodule", "add", make_repo(tmp_path / "lib"), "lib")
    git(repo, "commit", "-m", "Add lib")
    git(repo, "worktree", "add", tmp_path / "tree")
    git(tmp_path / "tree", *local, "submodule", "update", "--init")
    git(repo / "lib", "worktree", "add", tmp_path / "lib-tree")
    for folder in (repo / "lib", tmp_path / "tree" / "lib", tmp_path / "lib-tree"):
        assert mw.open(folder).key == str(repo / "lib")


def test_a_detached_head_has_no_branch_unless_ci_names_one(repo):
    git(repo, "switch", "--detach")
    detached = stamp()
    os.environ["GITHUB_HEAD_REF"] = "pull-request"
    assert (detached.branch, len(detached.commit), stamp().branch) == (None, 40, "pull-request")


def test_during_a_rebase_the_branch_is_the_one_being_rebased(repo):
    git(repo, "branch", "topic")
    commit(repo, "ours")
    git(repo, "switch", "topic")
    commit(repo, "theirs")
    git(repo, "rebase", "main", check=False)
    assert (git(repo, "branch", "--show-current"), stamp().branch) == ("", "topic")


def test_no_commit_and_no_repository(tmp_path):
    git(tmp_path, "init", "-b", "trunk", "new")
    (tmp_path / "plain").mkdir()
    new, plain = stamp(tmp_path / "new"), stamp(tmp_path / "plain")
    assert (new.branch, new.commit) == ("trunk", None)
    assert (plain.branch, plain.commit, plain.dirty) == (None, None, None)


def test_a_git_hooks_variables_do_not_redirect_the_stamp(repo, tmp_path):
    other = make_repo(tmp_path / "other")
    git(other, "switch", "-c", "elsewhere")
    os.environ["GIT_DIR"] = str(other / ".git")
    assert stamp().branch == "main"


def test_one_id_in_two_projects_is_two_measurements(tmp_path):
    folders = [make_repo(tmp_path / "a" / "b-c"), make_repo(tmp_path / "a-b" / "c")]
    cards = [mw.open(folder).record(**number(id="same")) for folder in folders]
    assert [card.run_count for card in cards] == [1, 1]


def test_a_renamed_branch_continues_its_line(repo, project):
    project.record(**number(1))
    git(repo, "switch", "-c", "draft")
    project.record(**number(100))
    git(repo, "branch", "-m", "better")
    git(repo, "branch", "-m", "best")
    card = project.record(**number(110))
    assert (card.delta.absolute, project.branches()) == (10, ["best", "main"])
    filed_on = [run.provenance.branch for run in project.history(card.id, branch="best")]
    assert filed_on == ["draft", "best"]


def test_a_filed_query_is_approved_for_that_project_alone(project, tmp_path):
    project.record_many([number(query="make")])
    assert trust.is_approved(project.key, "make")
    assert not trust.is_approved(project.key, "make ")
    assert not trust.is_approved(str(tmp_path), "make")


def test_the_origin_can_be_set():
    os.environ["MEASURE_WIDGET_ORIGIN"] = "nightly"
    assert stamp().origin == "nightly"


def test_a_worktree_that_lost_its_repository_does_not_join_the_one_above(repo):
    lost = repo / "lost"
    lost.mkdir()
    (lost / ".git").write_text("gitdir: ../gone/.git/worktrees/lost\n")
    assert (mw.open(lost).key, stamp(lost).branch) == (str(lost), None)


def test_a_file_is_not_a_project(repo):
    with pytest.raises(mw.MeasureError, match="is a file"):
        mw.open("README.md")


def test_a_relative_store_in_the_config_file_is_beside_that_file(repo):
    config_file().parent.mkdir(parents=True)
    config_file().write_text('store = "team.sqlite"\n')
    assert mw.open().store.location == str(config_file().with_name("team.sqlite"))


def test_a_stamp_that_is_not_utf8_does_not_fail_the_filing(repo):
    os.environ["MEASURE_WIDGET_USER"] = "j\udcf6rg"
    assert stamp().user == "j\\udcf6rg"
