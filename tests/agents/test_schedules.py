from concurrent.futures import ThreadPoolExecutor

import pytest

from measure_widget.agents.requests.reruns import NeedsApproval, Reruns
from measure_widget.agents.requests.scheduler import send_due
from measure_widget.model.errors import MeasureError
from measure_widget.project import open_project
from measure_widget.project.catalog import Catalog
from measure_widget.workspace.trust import query_hash
from support import cli, git


@pytest.fixture
def hourly(reruns, file, advance):
    """Schedules a card, and returns a function that lets time pass and says if a prompt went."""
    reruns.schedule(file(), "1h", query_hash("make"))

    def sent_after(**time):
        advance(**time)
        before = set(reruns.file.read().outbox)
        send_due(reruns)
        return bool(set(reruns.file.read().outbox) - before)

    return sent_after


def test_even_ones_own_query_must_be_seen_to_be_scheduled(reruns, file):
    with pytest.raises(NeedsApproval):
        reruns.schedule(file(), "1h")


@pytest.mark.parametrize("every", ["5s", "soon", "99999w"])
def test_an_unusable_interval_is_refused(reruns, file, every):
    with pytest.raises(MeasureError, match=r"duration|between"):
        reruns.schedule(file(), every, query_hash("make"))


def test_it_is_sent_when_due_and_again_an_interval_after_the_answer(hourly, reruns, file, link):
    link()
    assert not hourly(minutes=59)
    assert hourly(minutes=1)
    assert "by turning on a schedule" in next(iter(reruns.file.read().outbox.values()))
    file()
    reruns.settle(["build"])
    assert [hourly(minutes=59), hourly(minutes=1)] == [False, True]


def test_it_is_sent_once_however_many_servers_look(hourly, reruns, link, advance):
    link("s-1"), link("s-2")
    advance(hours=5)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: send_due(Reruns(open_project())), range(6)))
    contents = reruns.file.read()
    assert (len(contents.outbox), len(contents.scheduled_at)) == (1, 1)


def test_it_waits_for_an_idle_link_on_its_branch(hourly, reruns, link, repo, tmp_path):
    git(repo, "worktree", "add", tmp_path / "side")
    assert not hourly(hours=2)
    link("s-1", busy=True), link("s-2", tmp_path / "side"), link("s-3", can_send=False)
    assert not hourly(hours=2)
    link("s-4", busy=False)
    assert hourly(seconds=1)
    assert reruns.file.read().requests["build"].session == "s-4"


def test_a_run_from_anyone_puts_it_off(hourly, file, link):
    link()
    hourly(minutes=30)
    file()
    assert [hourly(minutes=31), hourly(minutes=30)] == [False, True]


def test_it_pauses_for_good_when_the_query_changes(hourly, reruns, file, link):
    link()
    file(query="make clean all")
    assert not hourly(hours=2)
    file(query="make")
    assert not hourly(hours=2)
    assert "query changed" in reruns.settle(["build"]).schedules["build"].paused


def test_it_pauses_when_the_card_is_deleted(hourly, project, reruns, link):
    link()
    project.delete("build")
    assert not hourly(hours=2)
    assert "deleted" in reruns.file.read().schedules["build"].paused


def test_it_backs_off_after_failures_and_recovers(hourly, reruns, file, link):
    link()
    assert hourly(hours=1)
    reruns.fail("build", "No database.", None, None)
    assert [hourly(minutes=119), hourly(minutes=1)] == [False, True]
    assert [hourly(hours=4), hourly(minutes=3)] == [False, True]  # That one timed out.
    file()
    assert reruns.settle(["build"]).schedules["build"].failures == 0


def test_the_daily_cap_holds_until_a_day_has_passed(hourly, reruns, file, link):
    link()
    with reruns.file.edit() as contents:
        contents.daily_cap = 2
    sent = []
    for _ in range(3):
        file()
        reruns.settle(["build"])
        sent.append(hourly(hours=1))
    assert sent == [True, True, False]
    assert hourly(hours=22)


def test_turning_it_off_sends_nothing_more(hourly, reruns, link):
    link()
    reruns.unschedule("build")
    assert not hourly(hours=2)


def test_a_corrected_query_pauses_the_schedule_of_an_imported_card(reruns, receive, file):
    reruns.schedule(receive(), "1h", query_hash("make"))
    file(query="make all")
    assert "query changed" in reruns.settle(["build"]).schedules["build"].paused


def test_a_purged_projects_schedule_does_not_pass_to_a_new_card(hourly, reruns, file, link):
    link()
    catalog = Catalog(reruns.project.store)
    catalog.delete(reruns.project.key)
    catalog.purge(reruns.project.key)
    file()
    assert (hourly(hours=2), reruns.file.read().schedules) == (False, {})


def test_changing_the_interval_leaves_a_schedule_on_its_branch(hourly, reruns, file, repo):
    git(repo, "switch", "-c", "fast")
    file()
    cli("schedule", "build", "--every=2h", f"--approve={query_hash('make')}")
    schedule = reruns.file.read().schedules["build"]
    assert (schedule.every, schedule.branch) == ("2h", "main")


def test_schedules_and_approvals_follow_a_project_that_is_attached(hourly, repo, tmp_path):
    moved = repo.rename(tmp_path / "moved")
    cli("projects", "attach", "shop", cwd=moved)
    assert list(Reruns(open_project(moved)).file.read().schedules) == ["build"]
    assert "make" in cli("prompt", "build", cwd=moved).stdout
