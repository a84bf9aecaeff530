import json
import socket
from datetime import UTC, datetime, timedelta

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from plotly import graph_objects

from filings import valid_filings
from measure_widget.model.filing import Filing
from measure_widget.model.run import Tokens, Verification
from measure_widget.panel.backend import Backend
from measure_widget.panel.html import card_html
from measure_widget.panel.protocol import Query
from measure_widget.panel.summary import as_of_now
from measure_widget.panel.views import Header
from measure_widget.project import Filer
from support import git


def cells(table):
    return [[it if isinstance(it, str) else it["text"] for it in row] for row in table["rows"]]


def days_ago(days):
    return datetime.now(UTC) - timedelta(days=days)


def by_device(desktop, mobile, share):
    segments = [("Desktop", desktop, share), ("Mobile", mobile, 100 - share)]
    keys = ("name", "value", "weight")
    return {"by": "device", "segments": [dict(zip(keys, it, strict=True)) for it in segments]}


@pytest.mark.parametrize(
    ("first", "second", "higher", "text", "tone"),
    [
        ((980, "kB"), (1.02, "MB"), None, "+4.1% since the previous run", "muted"),
        ((400, "tests"), (500, "tests"), True, "+25% since the previous run · better", "good"),
        ((4, "bugs"), (5, "bugs"), False, "+25% since the previous run · worse", "bad"),
        ((-10, None), (-5, None), None, "+50% since the previous run", "muted"),
        ((0, None), (3, None), None, "+3 since the previous run", "muted"),
        ((5.2, "%"), (4.5, "%"), None, "-0.7 pp since the previous run", "muted"),
        ((3, "s"), (3, "s"), False, "the same as the previous run", "muted"),
    ],
)
def test_a_delta_is_judged_in_words_and_only_with_a_direction(
    record, shown, first, second, higher, text, tone
):
    for value, unit in (first, second):
        record(value=value, unit=unit, higher_is_better=higher)
    note = shown("headline")[0]["note"]
    assert (note["text"], note["tone"]) == (text, tone)


def test_one_timing_against_another_asks_for_more_runs(record, shown):
    for value in (4, 5):
        record(value=value, unit="ms/op", higher_is_better=False)
    note = shown("headline")[0]["note"]
    assert note["text"].startswith("+25% since the previous run · unsettled (")
    assert (note["text"].endswith("needs 1 more run"), note["tone"]) == (True, "warn")


def test_a_return_to_normal_is_within_the_usual_range(record, shown):
    for value in (50, 52, 49, 51, 98, 50):
        record(value=value, higher_is_better=True)
    note = shown("headline")[0]["note"]
    assert "within noise (usually " in note["text"]
    assert note["tone"] == "muted"


def test_a_shift_names_its_commit_and_is_marked_on_the_trend(record, shown):
    for run in range(30):
        value = (213 if run < 18 else 231) + run % 3
        stamp = {"measured_at": days_ago(40 - run), "branch": "main", "commit": f"{run:07}"}
        record(value=value, unit="s", higher_is_better=False, **stamp)
    assert "slower since" in shown("text")[0]["text"]
    assert "(0000018)" in shown("text")[0]["text"]
    shapes = shown("figure")[0]["layout"]["shapes"]
    assert sorted(shape["type"] for shape in shapes) == ["line", "rect"]  # And the usual range.


def test_a_branch_is_shown_against_the_default_branch(record, shown, repo):
    record(value=200, higher_is_better=False)
    git(repo, "switch", "-c", "fast")
    record(value=150, higher_is_better=False)
    assert shown("text")[0]["text"] == "-25% against main · better"
    assert shown("headline", branch="main")[0]["value"] == "200"


def test_checks_are_marked_as_ours_with_the_query_difference(record, ask, shown):
    record(value=1, query="select 1")
    record(value=1, query="select 2", caveats=["Filed."])
    assert [item["check"] for item in shown("caveats")[0]["items"]] == [False, True]
    query, difference = ask("page")["cards"][0]["latest"]["sections"][0]["blocks"]
    assert query["text"] == "select 2"
    assert "- select 1" in difference["text"]


def test_a_breakdown_splits_the_change_and_shows_on_its_parent(record, ask, shown):
    record(value=4.5, unit="%")
    record("parts", parent="m", unit="%", breakdown=by_device(7, 2.5, 60))
    since = ask("page")["revision"]
    record("parts", parent="m", unit="%", breakdown=by_device(7.3, 3.3, 30))
    assert cells(shown("table", "parts")[0])[0][:4] == [
        "Desktop",
        "60% → 30%",
        "7% → 7.3%",
        "-2.15 pp",
    ]
    (waterfall,) = shown("figure", "parts")
    drawn = graph_objects.Figure(waterfall["data"], waterfall["layout"]).data[0]
    assert drawn.y == pytest.approx([5.2, -1.275, 0.575, 4.5])
    child, parent = ask("changes", since=since)["cards"]
    assert "breakdown of m" in child["latest"]["meta"]
    assert parent["latest"]["sections"][-1]["label"] == "By device"


def test_a_scorecard_lists_declining_dimensions_first(record, shown):
    for run in range(12):
        scores = {"Docs": "B", "Tests": "A" if run < 7 else "C"}
        record(scorecard={"scores": scores, "outcome": "approved" if run % 4 else "rejected"})
    tests, docs = cells(shown("table")[0])
    assert (tests[:4], docs[4]) == (["Tests", "12", "3.17", "2.00"], "→ steady")
    assert tests[4].startswith("↓")
    assert shown("text")[0]["text"] == "75% approved · 25% rejected"


@pytest.mark.parametrize(
    ("seen", "words", "tone"),
    [
        ({"status": "ran", "numbers_found": 1, "numbers_total": 1}, "1 of 1 number", "good"),
        ({"status": "ran", "numbers_found": 0, "numbers_total": 1}, "0 of 1 number", "warn"),
        ({"status": "failed", "program": "psql"}, "failed when it was run by psql", "bad"),
        ({"status": "not_seen"}, "not seen", "warn"),
        ({"status": "unknown"}, "Unknown whether", "muted"),
    ],
)
def test_the_footer_says_whether_the_query_ran(project, ask, seen, words, tone):
    filing = Filing.parse({"title": "T", "claim": "C", "value": 1, "query": "q"})
    project.file(filing, Filer("mcp", "claude-code", "s-1", Verification(**seen)))
    line = ask("page")["cards"][0]["latest"]["footer"][0]
    assert words in line["text"]
    assert line["tone"] == tone


def test_reasons_and_tokens_have_their_sections(project, record, ask):
    card = record(value=1, decisions=[{"chosen": "Median", "alternatives": ["Mean"]}])
    project.annotate(card.latest.run_id, tokens=Tokens(input=20, output=70))
    why, cost = ask("page")["cards"][0]["latest"]["sections"]
    assert [item["text"] for item in why["blocks"][0]["items"]] == ["Median", "Mean"]
    assert cells(cost["blocks"][1]) == [["20", "70", "0", "0"]]


def test_any_two_runs_can_be_compared(record, ask):
    def ranking(**counts):
        points = [{"x": x, "y": y} for x, y in counts.items()]
        return record(chart={"series": [{"points": points}]}).latest.run_id

    old, _, new = ranking(a=10, b=5, c=1), ranking(a=0, b=0), ranking(a=15, b=5, d=2)
    *_, table = ask("compare", id="m", run_ids=[new, old])["blocks"]
    assert cells(table) == [
        ["a", "10", "15", "+5 (+50%)"],
        ["d", "", "2", "appeared"],
        ["c", "1", "", "vanished"],
    ]


def test_the_summary_says_what_moved_is_stale_and_is_unverified(project, record):
    record("moved", value=1)
    record("moved", value=2)
    record("old", value=1, stale_after="1d", measured_at=days_ago(3))
    for week in range(40):
        record("settled", value=10 if week < 15 else 20, measured_at=days_ago(7 * (41 - week)))
    assert project.card("settled").shifts
    header = Backend(project, summary=True).handle({"type": "page"})["result"]["header"]
    listed = {
        it.label: [item.label for item in it.items] for it in as_of_now(Header(**header).summary)
    }
    assert listed == {
        "Moved (1)": ["moved:"],
        "Stale (1)": ["old:"],
        "Unverified (3)": ["moved:", "old:", "settled:"],
    }


def test_views_hold_no_folder_host_or_session(project, repo, home, ask):
    filing = Filing.parse({"id": "m", "title": "T", "claim": "C", "value": 1, "query": "q"})
    project.file(filing, Filer("mcp", "claude-code", "session-7f3a"))
    everything = json.dumps([ask("page"), ask("runs", id="m")])
    for private in (str(repo), str(home), "session-7f3a", f'"{socket.gethostname()}'):
        assert private not in everything


def test_script_free_html_keeps_markup_literal(record, backend):
    text = '"><img src=x onerror=alert(1)> $5 & $9'
    fields = dict.fromkeys(["title", "claim", "question", "query", "source", "unit"], text)
    record(value=1, caveats=[text], table={"columns": [text], "rows": [[text]]}, **fields)
    page = BeautifulSoup(card_html(next(backend.snapshot())), "html.parser")
    assert not page.select("img, script, a")
    assert page.article["aria-label"] == text
    assert text in page.select_one("[role=note]").get_text()
    assert page.get_text().count(text) == 9


@pytest.mark.filterwarnings("ignore:.*inherits nothing")
@settings(max_examples=30)
@given(valid_filings, valid_filings)
def test_any_two_filings_can_be_shown_and_compared(project, backend, ask, first, second):
    id = f"m{project.revision()}"
    runs = [project.record(**filing | {"id": id}).latest.run_id for filing in (first, second)]
    (card,) = backend.snapshot(Query(id=id))
    assert card.error is None
    assert card_html(card)
    replies = [
        card.model_dump(mode="json"),
        ask("runs", id=id),
        ask("compare", id=id, run_ids=runs),
    ]
    assert json.dumps(replies, allow_nan=False)


def test_the_largest_numbers_still_make_a_card(record, ask):
    for value in (-1.7e308, 1.7e308):
        points = [{"x": "a", "y": value}, {"x": "b", "y": -value}]
        parts = by_device(value, 5e-324, 50)
        record(value=value, chart={"series": [{"points": points}]}, breakdown=parts)
    page = ask("page")
    assert page["cards"][0]["error"] is None
    assert json.dumps(page, allow_nan=False)
