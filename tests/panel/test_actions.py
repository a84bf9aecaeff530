import pytest

from measure_widget.model.filing import Filing
from measure_widget.model.run import Provenance
from measure_widget.panel.backend import Backend
from measure_widget.project import Draft


@pytest.fixture
def press(ask):
    """Presses a button that a reply offered, with what the reader typed."""

    def send(actions, label, **typed):
        (action,) = [it for it in actions if it["label"].startswith(label)]
        return ask("act", name=action["name"], id=action["id"], args=action["args"] | typed)

    return send


@pytest.fixture
def menu(ask):
    return lambda: ask("page")["cards"][0]["actions"]


def imported(project, query):
    filing = Filing.parse({"id": "m", "title": "T", "claim": "C", "value": 1, "query": query})
    with project.writing() as batch:
        batch.file(Draft(filing, Provenance(origin="import")))


def test_the_trash_restores_and_purges_after_naming_the_runs(project, record, ask, press, menu):
    record(value=1)
    record(value=2)
    press([press(menu(), "Delete")["undo"]], "Undo")
    press(menu(), "Delete")
    trash = press(ask("page")["header"]["actions"], "Trash")["dialog"]
    sure = press(trash["actions"], "Delete for good", id="m")["dialog"]
    assert "2 runs" in sure["blocks"][0]["text"]
    assert project.measurements()
    press(sure["actions"], "Delete for good")
    assert not project.measurements()


def test_a_run_takes_a_note_and_leaves_the_trend_with_a_reason(record, press, menu, shown):
    record(value=1)
    record(value=90)
    press(press(menu(), "Add a note")["dialog"]["actions"], "Save", note="On battery.")
    press(press(menu(), "Exclude")["dialog"]["actions"], "Exclude", reason="Throttled")
    assert (shown("headline")[0]["value"], "Throttled" in shown("text")[0]["text"]) == ("1", True)
    assert not shown("figure")
    press(menu(), "Include")
    assert (bool(shown("figure")), shown("text")[0]["text"]) == (True, "On battery.")


def test_a_card_can_be_defined_as_a_metric(project, record, press, menu):
    record(value=1, query="make", unit="s", caveats=["One laptop."])
    press(press(menu(), "Define")["dialog"]["actions"], "Define", name="build")
    metric = project.metrics()["build"]
    assert (metric.query, metric.unit, metric.caveats) == ("make", "s", ["One laptop."])


def test_only_a_card_with_a_query_in_a_writable_panel_can_be_rerun(project, record, ask):
    record("bare", value=1)
    record("queried", value=1, query="q")
    assert [card["rerunnable"] for card in ask("page")["cards"]] == [True, False]
    cards = Backend(project, read_only=True).handle({"type": "page"})["result"]["cards"]
    assert [(card["rerunnable"], card["actions"]) for card in cards] == [(False, [])] * 2


def test_a_copied_prompt_ends_in_a_refreshed_card(record, ask, backend):
    record(value=1, query="make all")
    before = backend.version()
    assert "make all" in ask("act", name="prompt", id="m")["clipboard"]
    assert backend.version() != before
    assert "copied prompt" in ask("page")["header"]["activity"]["m"]["status"]["text"]
    record(value=2, query="make all")
    assert "Done" in ask("page")["header"]["activity"]["m"]["status"]["text"]


def test_a_foreign_query_is_shown_with_nothing_hidden_before_it_goes_out(project, ask, press):
    imported(project, "ls \u202e# rm")
    asked = ask("act", name="prompt", id="m")
    assert asked["clipboard"] is None
    assert asked["dialog"]["blocks"][1]["text"] == "ls ‹U+202E›# rm"
    imported(project, "another")
    again = press(asked["dialog"]["actions"], "Approve")
    assert again["clipboard"] is None
    assert "another" in press(again["dialog"]["actions"], "Approve")["clipboard"]


def test_a_rerun_with_no_agent_offers_the_prompt(record, ask, press):
    record(value=1, query="make all")
    dialog = ask("act", name="rerun", id="m")["dialog"]
    assert "make all" in press(dialog["actions"], "Copy prompt")["clipboard"]


def test_a_breakdown_is_asked_for_by_a_dimension(record, ask, press, menu):
    record(value=1, query="q")
    dialog = press(menu(), "Break down")["dialog"]
    assert "postcode" in press(dialog["actions"], "Copy prompt", by="postcode")["clipboard"]
    assert ask("page")["header"]["activity"]["m"]["status"]["label"] == "Breakdown by postcode:"


def test_a_schedule_is_pinned_to_the_query_that_was_shown(record, ask, press, menu):
    record(value=1, query="q")
    press(press(menu(), "Schedule")["dialog"]["actions"], "Turn on", every="6h")
    assert "every 6h" in ask("page")["header"]["schedules"]["m"]["status"]["text"]
    record(value=1, query="other")
    assert "paused" in ask("page")["header"]["schedules"]["m"]["status"]["text"]
    press(press(menu(), "Schedule")["dialog"]["actions"], "Turn off")
    assert not ask("page")["header"]["schedules"]
