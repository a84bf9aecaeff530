"""The branch and commit come from git's files; only the changes need `git status`."""

import os
import random
import shutil
import time

import pytest

import measure_widget as mw
from filings import number
from measure_widget.workspace import changes
from measure_widget.workspace.checkout import find_checkout
from measure_widget.workspace.git_state import git_state, head
from support import cli, git, make_repo


@pytest.mark.parametrize("packed", [False, True])
def test_a_git_that_fails_leaves_the_branch_and_commit_and_the_filer_is_told(repo, packed):
    git(repo, "worktree", "add", "-b", "feature/ü", "../tree")
    if packed:
        git(repo, "pack-refs", "--all")
    commit = git(repo, "rev-parse", "HEAD")
    os.environ["PATH"] = ""
    with pytest.warns(UserWarning, match="`git status` failed"):
        stamps = mw.open("../tree").record(**number()).latest.provenance
    assert (stamps.branch, stamps.commit, stamps.dirty) == ("feature/ü", commit, None)
    assert "git status" in cli("record", "--title=T", "--claim=C", "--value=1").stderr


def test_a_branch_that_points_to_another_is_left_to_git(repo):
    git(repo, "symbolic-ref", "refs/heads/alias", "refs/heads/main")
    git(repo, "symbolic-ref", "HEAD", "refs/heads/alias")
    assert head(find_checkout()) == ("main", git(repo, "rev-parse", "main"))


def test_a_head_file_cannot_name_another_file(repo):
    (repo / "secret").write_text("a" * 40)
    (repo / ".git/HEAD").write_text("ref: refs/heads/../../../secret\n")
    assert head(find_checkout()) == (None, None)


@pytest.fixture
def asked(monkeypatch):
    """Counts the times that git is asked."""
    calls, ask = [], changes._ask_git
    monkeypatch.setattr(changes, "_ask_git", lambda it: calls.append(1) or ask(it))
    return calls


def settled(checkout):
    """The state, once it is being kept."""
    for _ in range(3):
        state = git_state(checkout)
        time.sleep(0.012)
    git_state(checkout)
    return state


def test_a_kept_answer_is_never_out_of_date(repo, asked):
    rng, checkout = random.Random(5), find_checkout()
    steps = [
        lambda: (repo / "README.md").write_text(rng.choice(["a\n", "b\n", "test project\n"])),
        lambda: (repo / "README.md").unlink(missing_ok=True),
        lambda: (repo / "new.txt").write_text(str(rng.randrange(3))),
        lambda: git(repo, "add", "-A"),
        lambda: git(repo, "commit", "-a", "--allow-empty", "-m", "Next"),
        lambda: git(repo, "reset", "--soft", "HEAD^", check=False),
        lambda: git(repo, "checkout", ".", check=False),
    ]
    for _ in range(40):
        settled(checkout)
        rng.choice(steps)()
        assert git_state(checkout).changes == (changes._ask_git(checkout) or None)


def test_git_is_not_asked_again_while_nothing_changes(repo, asked):
    checkout = find_checkout()
    settled(checkout)
    settled(checkout)
    asked.clear()
    assert (git_state(checkout).dirty, asked) == (False, [])


def test_a_change_inside_a_submodule_is_seen(repo, tmp_path):
    library = make_repo(tmp_path / "library")
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", str(library))
    git(repo, "commit", "-m", "Add it")
    assert settled(find_checkout()).dirty is False
    with (repo / "library/README.md").open("a") as file:
        file.write("more")
    assert git_state(find_checkout()).dirty


def another_repo(folder):
    folder.mkdir()
    git(folder, "init", "-b", "main")
    git(folder, "commit", "--allow-empty", "-m", "Something else")


def test_an_unrelated_repository_at_an_old_path_is_another_project(repo, tmp_path):
    mw.record(**number(id="old"))
    repo.rename(tmp_path / "moved")
    another_repo(repo)
    assert mw.open(repo).cards() == []
    assert "folder is gone" in cli("projects", cwd=repo).stdout
    with pytest.warns(UserWarning, match="Another repository was at this path"):
        mw.open(repo).record(**number(id="new"))
    assert "You probably mean 'shop-old-1'" in cli("list", cwd=tmp_path / "moved").stdout
    cli("projects", "attach", "shop-old-1", cwd=tmp_path / "moved")
    assert [card.id for card in mw.open(tmp_path / "moved").cards()] == ["old"]
    assert [card.id for card in mw.open(repo).cards()] == ["new"]


@pytest.mark.parametrize("options", [(), ("--depth=1",)])
def test_a_new_clone_at_the_same_path_is_the_same_project(repo, tmp_path, options):
    git(repo, "commit", "--allow-empty", "-m", "Second")
    mw.record(**number())
    git(tmp_path, "clone", "--bare", str(repo), "origin.git")
    os.chdir(tmp_path)
    shutil.rmtree(repo)
    git(tmp_path, "clone", *options, f"file://{tmp_path}/origin.git", str(repo))
    assert mw.open(repo).record(**number()).run_count == 2


def test_rewriting_all_history_keeps_the_project(repo):
    mw.record(**number())
    git(repo, "commit", "--amend", "-m", "Another start")
    git(repo, "reflog", "expire", "--expire=now", "--all")
    git(repo, "gc", "--prune=now")
    assert mw.open().count() == 1


def test_attaching_in_a_second_clone_leaves_the_first_whole(repo, tmp_path):
    mw.record(**number())
    git(tmp_path, "clone", str(repo), "second")
    assert "Copied" in cli("projects", "attach", "shop", cwd=tmp_path / "second").stdout
    assert mw.open(repo).count() == mw.open(tmp_path / "second").count() == 1


@pytest.mark.parametrize("filed_since", [False, True])
def test_after_a_move_the_backup_is_not_replaced(repo, tmp_path, filed_since):
    mw.open().record_many([number(1), number(2)])
    backup = tmp_path / "backup.json"
    cli("export", "-o", backup)
    good = backup.read_bytes()
    os.chdir(repo.rename(tmp_path / "store"))
    if filed_since:
        mw.open().record_many([number(n) for n in range(5)])
    done = cli("export", "-o", backup, check=False)
    assert (done.returncode, backup.read_bytes()) == (1, good)
    assert f"projects attach {repo}" in done.stderr
    cli("projects", "attach", repo)
    cli("export", "-o", backup)


def test_an_empty_export_replaces_no_file(project, tmp_path):
    project.record(**number())
    cli("export", "-o", tmp_path / "cards.md")
    done = cli("export", "-o", tmp_path / "cards.md", "--search=nothing", check=False)
    assert (done.returncode, "left as it is" in done.stderr) == (1, True)
