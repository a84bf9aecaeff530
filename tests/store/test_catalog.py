import json
import shutil

import pytest

import measure_widget as mw
from filings import number
from measure_widget.project.catalog import Catalog
from support import cli, make_repo


def listed():
    return {info["name"]: info for info in json.loads(cli("projects", "--json").stdout)}


def test_a_moved_project_is_listed_as_missing_and_can_be_attached(tmp_path):
    old = make_repo(tmp_path / "old")
    mw.open(old).record_many([number(1), number(2)])
    new = shutil.move(old, tmp_path / "new")
    assert (listed()["old"]["missing"], listed()["old"]["runs"]) == (True, 2)
    cli("projects", "attach", "old", cwd=new)
    assert mw.open(new).card("build-time").run_count == 2
    assert list(listed()) == ["new"]


def test_attaching_merges_with_what_was_filed_since_the_move(tmp_path):
    old = make_repo(tmp_path / "old")
    mw.open(old).record_many([number(1), number(id="binned")])
    mw.open(old).delete("binned")
    project = mw.open(shutil.move(old, tmp_path / "new"))
    project.record(**number(3))
    Catalog(project.store).attach(str(old), project)
    assert [(card.run_count, card.delta.absolute) for card in project.cards()] == [(2, 2)]
    assert (project.count(), project.restore("binned"), list(listed())) == (1, 1, ["new"])


def test_a_project_goes_to_the_trash_and_comes_back(store):
    project = mw.open()
    project.record_many([number(), number()])
    assert "shop (1 measurement, 2 runs)" in cli("projects", "delete", "shop").stdout
    assert project.cards() == []
    cli("projects", "restore", "shop")
    assert project.count() == 1
    Catalog(project.store).delete("shop")
    with pytest.warns(UserWarning, match="project 'shop' was in the trash"):
        assert project.record(**number()).run_count == 3


def test_purging_a_project_needs_confirmation_and_spares_the_others(project, tmp_path):
    project.record(**number(claim="Forget me."))
    mw.open(make_repo(tmp_path / "other")).record(**number())
    refused = cli("projects", "delete", "shop", "--purge", check=False, input="")
    assert "1 run) for good? Pass --yes" in refused.stderr
    assert project.count() == 1
    cli("projects", "delete", "shop", "--purge", "--yes")
    assert list(listed()) == ["other"]
    with open(project.store.location, "rb") as file:  # noqa: PTH123
        assert b"Forget me" not in file.read()
