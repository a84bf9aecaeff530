"""Which measurement a filing joins, and what it inherits there."""

import pytest

import measure_widget as mw
from filings import number
from support import git


def test_the_same_title_and_query_in_two_folders_are_two_cards(store, repo):
    for name in ("api", "web"):
        (repo / name).mkdir()
    api, web = mw.open(repo / "api"), mw.open(repo / "web")
    api.record(**number(1))
    with pytest.warns(UserWarning, match="measured in another folder"):
        web.record(**number(100))
    assert (api.record(**number(2)).delta.absolute, web.record(**number(103)).delta.absolute) == (
        1,
        3,
    )
    assert [card.run_count for card in api.cards()] == [2, 2]


def test_the_same_folder_of_another_worktree_is_the_same_card(project, repo, tmp_path):
    git(repo, "worktree", "add", "-b", "other", tmp_path / "tree")
    project.record(**number())
    assert mw.open(tmp_path / "tree").record(**number()).run_count == 2


@pytest.mark.parametrize("first", [{"unit": "%"}, {}])
def test_another_title_with_no_query_or_unit_inherits_nothing(project, first):
    project.record(id="c", title="Coverage", claim="c", value=80, higher_is_better=True, **first)
    with pytest.warns(UserWarning, match="inherits nothing"):
        card = project.record(id="c", title="Open bugs", claim="c", value=12)
    assert (card.latest.unit, card.latest.higher_is_better, card.delta) == (None, None, None)
    assert [row.verdict for row in project.check()] == ["unknown"]


@pytest.mark.parametrize("again", [{"title": "coverage "}, {"title": "Lines", "unit": "%"}])
def test_the_same_title_or_a_unit_continues_the_trend(project, again):
    project.record(id="c", title="Coverage", claim="c", value=80, unit="%", higher_is_better=True)
    assert project.record(id="c", claim="c", value=70, **again).delta.verdict == "worse"


def test_stale_after_can_be_cleared_and_stays_so(project):
    project.record(**number(stale_after="1s", measured_at="2026-01-01", branch="main"))
    assert project.record(**number(stale_after="never")).latest.stale_after is None
    assert project.record(**number()).latest.stale_after is None


def test_a_search_under_a_branch_reads_that_branch(store, repo):
    project = mw.open()
    project.record(**number(claim="Walrus."))
    git(repo, "switch", "-c", "other")
    project.record(**number(claim="Penguin."))
    found = {
        (branch, word): len(project.cards(branch=branch, search=word))
        for branch in ("main", None)
        for word in ("walrus", "penguin")
    }
    assert [key for key, hits in found.items() if hits] == [("main", "walrus"), (None, "penguin")]
