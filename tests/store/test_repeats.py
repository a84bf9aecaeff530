"""In a kernel, a filing is left out only if it tells nothing new, and the filer is told."""

from datetime import timedelta

import pytest
from hypothesis import given, settings

import measure_widget as mw
from filings import number, valid_filings
from measure_widget.model.times import now
from measure_widget.project import Filer, batch
from support import git

KERNEL = Filer("notebook", in_kernel=True)


def file(project, value=12, **fields):
    return project.file(mw.Filing.parse(number(value, id="m", **fields)), KERNEL)


def test_the_same_result_for_the_same_code_adds_nothing_and_says_so(project):
    receipts = [file(project, n) for n in (1, 1, 2, 1)]
    assert [it.added for it in receipts] == [True, False, True, True]
    assert "no run was added" in receipts[1].notes[0]


@settings(max_examples=20)
@given(valid_filings)
def test_any_filing_is_known_again(project, fields):
    filing = mw.Filing.parse(fields)
    project.file(filing, KERNEL)
    assert not project.file(filing, KERNEL).added


def test_every_code_state_gets_its_run(project, repo):
    for value in (12, 12, 12, 18, 18):
        git(repo, "commit", "--allow-empty", "-m", "Next")
        file(project, value)
    (repo / "README.md").write_text("changed")
    file(project, 18)
    assert [run.value for run in project.history("m")] == [12, 12, 12, 18, 18, 18]


@pytest.mark.parametrize(("stale_after", "later"), [("10m", 11), ("1h", 40), (None, 24 * 60)])
def test_the_same_result_later_is_news(project, monkeypatch, stale_after, later):
    with monkeypatch.context() as earlier:
        earlier.setattr(batch, "now", lambda: now() - timedelta(minutes=later))
        file(project, stale_after=stale_after)
    receipt = file(project, stale_after=stale_after)
    assert (receipt.added, receipt.card.stale) == (True, False)


def test_a_result_that_was_excluded_can_be_measured_again(project):
    project.annotate(file(project).run.run_id, excluded="Wrong database")
    assert file(project).added


@pytest.mark.parametrize("many", [False, True])
def test_a_back_fill_cell_can_be_run_again(project, many):
    days = [{"measured_at": f"2026-01-0{n // 3 + 1}", "commit": f"{n}" * 7} for n in range(7)]

    def run_cell():
        if many:
            return project.file_many([number(12, id="m", **it) for it in days], KERNEL).notes
        return [note for it in days for note in file(project, **it).notes]

    assert run_cell() == []
    assert set(run_cell()) == {"'m' has this back-filled run already, so it was not added again."}
    project.delete("m")
    run_cell()
    assert project.card("m").run_count == 7


def test_a_back_fill_that_a_script_filed_is_known_in_a_kernel(project):
    for day in ("2026-01-01", "2026-01-02"):
        project.record(**number(12, id="m", measured_at=day))
    assert not file(project, measured_at="2026-01-01").added
