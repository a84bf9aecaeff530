"""hyperfine, pytest-benchmark and github-action-benchmark."""

import json
import os

import pytest

from importers.sources import (
    action,
    hyperfine,
    hyperfine_2,
    load,
    pytest_benchmark,
    reasons,
    save,
)
from measure_widget.importers.entry import draft
from measure_widget.importers.job import import_paths


def only_run(project):
    [card] = project.cards()
    return card.latest


def test_hyperfine_1_takes_its_files_time_and_says_so(project):
    path = save("old.json", hyperfine())
    os.utime(path, (1_700_000_000, 1_700_000_000))
    import_paths(project, [path])
    run = only_run(project)
    assert (run.value, run.unit, run.higher_is_better, run.sample.n) == (0.25, "s", False, 3)
    assert (run.query, run.measured_at.timestamp()) == ("make", 1_700_000_000)
    assert (run.provenance.branch, run.provenance.commit, run.provenance.dirty) == (None,) * 3
    assert "time is that of the file" in run.caveats[0]
    assert load(hyperfine()).added == 0


def test_both_hyperfines_meet_on_one_card(project):
    load(hyperfine_2())
    run = only_run(project)
    assert (run.value, run.unit, run.sample.n, run.measured_at.day) == (0.5, "s", 1, 2)
    load(hyperfine(times=[0.249, 0.25, 0.251]))
    assert project.card(run.id).delta.verdict == "better"


def test_hyperfines_primary_metric_is_the_value(project):
    load(json.dumps(dict(reversed(hyperfine_2("memory_peak_resident").items()))))
    assert (only_run(project).value, only_run(project).unit) == (4096, "B")


def test_a_command_that_failed_is_left_out_of_the_trend(project):
    load(hyperfine())
    load(hyperfine(mean=0.0005, exit_codes=[1, 1, None]))
    [card] = project.cards()
    assert (card.latest.excluded, card.delta) == ("The command failed in 3 of 3 runs.", None)


def scan(*pairs, command="make"):
    results = (hyperfine(command=command, mean=mean, parameters={"n": n}) for n, mean in pairs)
    return {"results": [it["results"][0] for it in results]}


def test_parameters_tell_results_apart_in_any_order(project):
    load(scan(("1", 1), ("2", 2)))
    load(scan(("2", 2.1), ("1", 1.1)))
    load(scan(("4", 4), command="make -j4"))
    values = {card.title: [it.value for it in project.history(card.id)] for card in project.cards()}
    assert values == {"make (n=1)": [1, 1.1], "make (n=2)": [2, 2.1], "make -j4": [4]}


def test_a_name_is_no_query_and_the_times_are_repeats(project):
    load(hyperfine(command="fast"))
    run = only_run(project)
    assert (run.title, run.query, run.repeats) == ("fast", None, [0.2, 0.25, 0.3])


def imported_before(project, title, **fields):
    """As the first release imported it."""
    filing = {"title": title, "claim": "C.", "value": 1, "unit": "s", "measured_at": "2026-01-01"}
    with project.writing() as batch:
        return batch.file(draft(title.replace(" ", ""), filing | fields)).id


def test_hyperfines_cards_of_the_first_release_go_on(project):
    before = {"make": 1, "make #2": 2, "fast": 1}
    ids = [imported_before(project, it, query=it.split()[0], value=before[it]) for it in before]
    load(scan(("2", 2), ("1", 1)))
    load(scan(("1", 1.1), ("2", 2.1)))
    load(hyperfine(command="fast"))
    values = [[run.value for run in project.history(id)] for id in ids]
    assert values == [[1, 1, 1.1], [2, 2, 2.1], [1, 0.25]]
    assert all(card.delta for card in project.cards())


def go(*times):
    lines = []
    for name in ("A", "B"):
        for ns in times:
            lines += [(name, ns, "ns/op\t 16 B/op\t 2 hits"), (f"{name} - ns/op", ns, "ns/op")]
            lines += [(f"{name} - B/op", 16, "B/op"), (f"{name} - hits", 2, "hits")]
    return action(lines, tool="go")


def test_gos_repeats_and_metrics_are_one_card(project):
    report = load(go(10, 12, 17))
    titles = {card.title for card in project.cards()}
    assert titles == {"Suite: A", "Suite: B", "Suite: A - hits", "Suite: B - hits"}
    run = project.card("suite-a").latest
    assert (run.value, run.repeats, run.values["B/op"].value) == (12, [10, 12, 17], 16)
    assert (report.added, report.present, load(go(10, 12, 17)).present) == (4, 0, 4)


def test_gos_cards_of_the_first_release_go_on(project):
    ids = [imported_before(project, "Suite: A", unit="ns/op")]
    ids += [imported_before(project, "Suite: A - B/op", unit="B/op")]
    load(go(10))
    assert [project.card(id).delta.absolute for id in ids] == [9, 15]


@pytest.mark.parametrize(
    ("spread", "low"), [("± 2", 98), ("+/- 1,000", 0), ("±1.5%", 98.5), ("about 3", None)]
)
def test_a_range_is_an_interval(project, spread, low):
    history = action([("a", 100, "ns/iter")])
    history["entries"]["Suite"][0]["benches"][0]["range"] = spread
    load(history)
    assert only_run(project).low == low


def on_python(version, day, mean):
    result = pytest_benchmark() | {"datetime": f"2026-03-0{day}T10:00:00"}
    result["machine_info"] = {"python_implementation": "CPython", "python_version": version}
    result["benchmarks"][0]["stats"] |= {"mean": mean, "stddev": 0.1}
    return result


def test_each_python_has_its_own_line(project):
    for day, (version, mean) in enumerate([("3.10.1", 2), ("3.11.0", 1), ("3.10.9", 2)], start=1):
        load(on_python(version, day, mean))
    [card] = project.cards()
    assert (card.latest.environment, card.delta.absolute) == ("CPython 3.10", 0)
    assert card.latest.low < 2 < card.latest.high


def test_a_line_of_the_first_release_goes_on_in_its_own_python(project):
    facts = {"title": "test_a.py::test_sum", "query": "pytest test_a.py::test_sum", "claim": "C."}
    facts |= {"id": "sum", "unit": "s", "provenance": {"branch": "speed"}}
    runs = [
        facts
        | {
            "run_id": v,
            "value": n,
            "measured_at": f"2026-01-0{n}",
            "source": f"pytest-benchmark (CPython {v})",
        }
        for n, v in enumerate(["3.10.1", "3.11.0"], start=1)
    ]
    measurement = {"created_at": None, "deleted_at": None, "runs": runs}
    load({"format": "measure-widget", "format_version": 1, "measurements": [measurement]})
    load(on_python("3.10.9", 1, 5))
    assert project.card("sum").delta.absolute == 4


def test_utf_16_is_read_in_a_folder_too(project, tmp_path):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/a.json").write_text(json.dumps(hyperfine()), encoding="utf-16")
    assert import_paths(project, [tmp_path / "results"]).added == 1


def test_one_command_twice_in_a_run_is_not_compared_with_itself(project):
    load({"results": hyperfine()["results"] + hyperfine(mean=0.5)["results"]})
    assert {card.title: card.delta for card in project.cards()} == {"make": None, "make #2": None}


def test_a_later_hyperfine_is_refused(project):
    assert "schema_version 3" in reasons(load(hyperfine_2() | {"schema_version": 3}).failed)


def test_commands_that_slug_alike_stay_apart(project):
    commands = ["sleep 0.1", "sleep 0-1", "./" + "x" * 300 + "a", "./" + "x" * 300 + "b"]
    load({"results": [hyperfine(command=command)["results"][0] for command in commands]})
    assert {card.latest.query for card in project.cards()} == set(commands)


@pytest.mark.parametrize(
    "text",
    [
        "command,mean,stddev,median,min,max\ntrue,0.25,0.01,0.24,0.2,0.3\n",
        "\ufeffMarch;;;\r\n\r\ncommand;mean;stddev;median\r\n;;;\r\ntrue;0,25;0,01;0,24\r\n",
    ],
)
@pytest.mark.filterwarnings("ignore:Text around the table")
def test_hyperfines_csv_as_a_spreadsheet_saves_it(project, text):
    assert not load(text).failed
    run = only_run(project)
    assert (run.query, run.value, run.sample) == ("true", 0.25, None)


def test_pytest_benchmark_keeps_its_commit_and_not_its_host(project):
    load(pytest_benchmark())
    run = only_run(project)
    assert (run.title, run.value, run.unit, run.sample.n) == ("test_a.py::test_sum", 0.002, "s", 40)
    assert (run.branch, run.provenance.commit, run.provenance.dirty) == ("speed", "abc123", True)
    assert run.measured_at.isoformat() == "2026-03-01T10:00:00.250000+00:00"
    assert "private-host" not in run.model_dump_json()


def test_a_run_that_was_saved_and_exported_counts_once(project):
    load(pytest_benchmark())
    assert load(pytest_benchmark() | {"datetime": "2026-03-01T10:00:01.5"}).added == 0


def test_pytest_benchmark_outside_git_has_no_git_state(project):
    load(pytest_benchmark(id="unversioned", branch="(unknown)", dirty=False))
    seen = only_run(project).provenance
    assert (seen.branch, seen.commit, seen.dirty) == (None, None, None)


def test_raw_timings_may_be_larger_than_any_record(project):
    assert load(json.dumps(pytest_benchmark(data=[1.2345678901234567e-06] * 400_000))).added == 1


def test_data_js_grows(project):
    def script(*values):
        runs = ([("fib", value, unit)] for value, unit in values)
        return f"window.BENCHMARK_DATA = {json.dumps(action(*runs), indent=2)};\n"

    assert load(script((980, "us"))).added == 1
    assert load(script((980, "us"), (2.45, "ms"))).added == 1
    [card] = project.cards()
    assert (round(card.delta.percent), card.delta.verdict) == (150, "worse")
    assert (card.latest.provenance.commit, card.latest.sample.n) == ("commit1", 90)


@pytest.mark.parametrize("tool", ["jmh", "go", "customSmallerIsBetter", "customBiggerIsBetter"])
def test_one_file_may_hold_both_directions(project, tool):
    before, after = (
        [("a", 400, "ops/s"), ("b", 4, "ms/op")],
        [("a", 4000, "ops/s"), ("b", 40, "ms/op")],
    )
    load(action(before, after, tool=tool))
    assert [project.card(id).delta.verdict for id in ("suite-a", "suite-b")] == ["better", "worse"]


@pytest.mark.parametrize(
    ("tool", "unit", "higher"),
    [
        ("customSmallerIsBetter", "errors/s", False),
        ("customBiggerIsBetter", "hours", True),
        ("go", "MB/s", True),
        ("go", "allocs/op", False),
        ("go", "ns/op\t 16 B/op", False),
        ("go", "hit-ratio", None),
        ("pytest", "iter/sec", True),
    ],
)
def test_direction(project, tool, unit, higher):
    load(action([("a", 1, unit)], tool=tool))
    assert only_run(project).higher_is_better is higher


def test_a_repeated_name_is_another_benchmark_and_a_bad_one_spoils_only_itself(project):
    report = load(action([("a", 1, "s"), ("b", None, "s"), ("a", 2, "s")]))
    assert {card.title for card in project.cards()} == {"Suite: a", "Suite: a #2"}
    assert "benches[1]" in reasons(report.failed)


def test_gos_processor_counts_are_no_repeats_even_if_only_metrics_are_listed(project):
    lines = [(f"A - {unit}", n, unit) for n in (80, 82, 20, 22) for unit in ("ns/op", "B/op")]
    history = action(lines, tool="go")
    for at, bench in enumerate(history["entries"]["Suite"][0]["benches"]):
        bench["extra"] = "9 times\n4 procs" if at >= 4 else "9 times"
    load(history)
    found = {it.title: (it.latest.repeats, list(it.latest.values)) for it in project.cards()}
    assert found == {
        "Suite: A - ns/op": ([80, 82], ["B/op"]),
        "Suite: A - ns/op (4 procs)": ([20, 22], ["B/op"]),
    }


def test_a_parameter_that_a_command_holds_by_chance_is_still_named(project):
    load(scan(("1", 1), ("2", 2), command="head -1 -n 2 2>&1"))
    assert {card.title[-5:] for card in project.cards()} == {"(n=1)", "(n=2)"}


def test_a_failed_command_of_the_first_release_is_excluded(project):
    run = {"id": "m", "run_id": "r", "title": "make", "claim": "C.", "value": 1, "provenance": {}}
    run |= {"measured_at": "2026-01-01", "source": "hyperfine"}
    run["caveats"] = ["The command failed in 3 of 3 runs."]
    measurement = {"created_at": None, "deleted_at": None, "runs": [run]}
    load({"format": "measure-widget", "format_version": 1, "measurements": [measurement]})
    assert only_run(project).excluded == run["caveats"][0]
