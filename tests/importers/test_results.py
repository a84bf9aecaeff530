"""Go, Google Benchmark, JMH, Criterion, custom JSON, JUnit and Cobertura."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from importers import results
from importers.results import COBERTURA, CRITERION, GO, JUNIT
from importers.sources import action, load, reasons, save
from measure_widget.importers.job import import_paths
from measure_widget.model.quantities import tracked
from support import cli


def runs(project):
    return {card.title: card.latest for card in project.cards()}


def numbers(run):
    return {it.name: (it.value, it.unit, it.higher_is_better) for it in tracked(run)}


@pytest.mark.parametrize("as_json", [False, True])
def test_go_keeps_packages_apart_and_repeats_together(project, as_json):
    pieces = [part for line in GO.splitlines(True) for part in line.partition("\t") if part]
    load([{"Action": "output", "Output": it} for it in pieces] if as_json else GO.encode())
    shop, cart = (
        runs(project)[f"BenchmarkSort-8 (example.invalid/{it})"] for it in ("shop", "cart")
    )
    assert (shop.repeats, shop.environment) == ([1200, 1300, 1210], "linux/amd64")
    assert numbers(shop) == {
        None: (1210, "ns/op", False),
        "B/op": (64, "B/op", False),
        "allocs/op": (2, "allocs/op", False),
    }
    assert shop.table.rows == [["swaps", 7, "swaps"]]
    assert numbers(cart) == {None: (80.5, "ns/op", False), "MB/s": (12.5, "MB/s", True)}


def test_go_heeds_a_stated_direction_and_names_a_damaged_line(project):
    report = load(b"Unit hits better=higher\nBenchmarkA 1 5 hits\nBenchmarkB 1 5 ns/op 12\n")
    assert numbers(runs(project)["BenchmarkA"]) == {None: (5, "hits", True)}
    assert (report.added, report.failed[0].places) == (1, ["line 3"])


def test_google_benchmarks_repetitions_are_one_run(project):
    data = results.google()
    data["benchmarks"].append(
        {"name": "BM_Bad", "error_occurred": True, "error_message": "No disk"}
    )
    report = load(data)
    [run] = runs(project).values()
    assert (run.title, run.repeats) == ("BM_Copy/64", [10, 11, 15])
    assert run.environment == "release library, 4 CPUs"
    assert run.measured_at == datetime(2026, 3, 1, 10, tzinfo=UTC)
    assert numbers(run) == {
        None: (12, "us/iter", False),
        "cpu_time": (11, "us/iter", False),
        "bytes_per_second": (2e6, "B/s", True),
    }
    assert run.table.rows[0][:2] == ["hits", 5]
    assert "No disk" in reasons(report.skipped)


def test_google_benchmarks_aggregates_alone_give_an_interval(project):
    data = results.google()
    load(data | {"benchmarks": data["benchmarks"][3:]})
    [run] = runs(project).values()
    assert (run.value, run.repeats, run.high) == (12, None, pytest.approx(12 + 1.96 * 3**0.5))


def test_jmh_has_a_card_for_each_mode(project):
    load(
        json.dumps(
            results.jmh() + results.jmh("thrpt", "ops/s", rawData=[], scoreError=0.329)
        ).encode()
    )
    time, rate = (
        runs(project)[f"shop.Sort.run ({it}, size=10, 2 threads)"] for it in ("avgt", "thrpt")
    )
    assert (time.repeats, time.environment) == ([2, 3, 1, 4], "JDK 21 Server VM")
    assert numbers(time) == {None: (2.5, "ms/op", False), "gc.alloc.rate.norm": (48, "B/op", False)}
    assert (rate.higher_is_better, rate.high) == (True, pytest.approx(2.696))


def test_criterions_output_is_in_one_unit(project):
    assert not load(CRITERION.replace("parse ", "\x1b[32mparse\x1b[0m ").encode()).failed
    assert {name: (it.low, it.value, it.high, it.unit) for name, it in runs(project).items()} == {
        "parse": (990.1, 1002, 1015, "ns/iter"),
        "render/a very long name/1024": (0.31, 0.32, 0.335, "ns/iter"),
    }


def test_criterions_three_forms_meet_on_one_card(project):
    def estimates(mean):
        bounds = {"lower_bound": mean - 1, "upper_bound": mean + 1}
        return {"mean": {"point_estimate": mean, "confidence_interval": bounds}, "slope": None}

    for name, mean in (("new", 50), ("base", 70), ("change", 0.1)):
        Path("target/n", name).mkdir(parents=True)
        save(f"target/n/{name}/estimates.json", estimates(mean))
    save("target/n/new/benchmark.json", {"full_id": "norm"})
    save("target/n/new/sample.json", {"iters": [1, 2], "times": [49, 102]})
    assert import_paths(project, [Path("target")]).added == 1
    load(results.criterion_messages())
    load(b"test norm ... bench:       1,234 ns/iter (+/- 5)\n")
    found = {run.value: run.repeats for run in project.history("norm")}
    assert found == {50: [49, 51], 41: [40, 42], 1234: None}


def test_custom_json_continues_a_suite_in_the_direction_that_is_given(project):
    load(action([("Start-up", 190, "ms")]))
    [earlier] = project.cards()
    suite = earlier.title.partition(":")[0]
    path = save("new.json", json.dumps(results.custom()).encode())
    cli("import", path, "--suite", suite, "--higher-is-better")
    start, score = project.card(earlier.id).latest, runs(project)[f"{suite}: Score"]
    assert (start.low, start.value, start.high, start.higher_is_better) == (190, 200, 210, False)
    assert score.higher_is_better is True


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_junit_counts_each_case_once_by_its_worst_outcome(project, encoding):
    load(JUNIT.replace("UTF-8", encoding.removesuffix("-sig")).encode(encoding))
    run = runs(project)["Tests: shop"]
    assert numbers(run) == {
        "tests": (4, None, None),
        "failures": (1, None, False),
        "errors": (1, None, False),
        "skipped": (1, None, None),
        "time": (1001.5, "s", False),
    }
    assert (run.measured_at.hour, run.checks) == (9, [])


def test_cobertura_has_a_number_for_each_package(project):
    load(COBERTURA.encode())
    run = runs(project)["Line coverage"]
    shares = {None: 81.25, "(branches)": 50, "(top level)": 100, "shop.cart": 70}
    assert numbers(run) == {name: (share, "%", True) for name, share in shares.items()}
    assert run.measured_at == datetime(2026, 3, 1, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE t [\n<!ENTITY a "b">]>\n<testsuite name="&a;"/>', "line 2: XML entities"),
        ('<!DOCTYPE t [<!ENTITY a SYSTEM "README.md">]><testsuite>&a;</testsuite>', "entities"),
        ('<!DOCTYPE t SYSTEM "t.dtd"><testsuite>&a;</testsuite>', "entities"),
        (JUNIT[:300], "line 5 is not valid XML: it is cut short"),
        (JUNIT.replace("</testcase>", "</case>"), "line 4 is not valid XML: mismatched tag"),
        (JUNIT.replace('time="2"', 'time="soon"'), "line 5: time is 'soon'"),
        (COBERTURA.replace("0.7", "70"), "line 6: line-rate must be"),
        ("<testsuite>" * 200, "nested too deeply"),
    ],
    ids=range(8),
)
def test_bad_xml_is_refused_with_its_place(project, text, message):
    assert message in reasons(load(text.encode()).failed)
    assert project.count() == 0


@pytest.mark.parametrize("format", results.EACH)
def test_importing_twice_adds_nothing(project, format):
    first, second = (load(results.EACH[format]) for _ in range(2))
    assert (first.formats, first.failed) == ({format: 1}, [])
    assert (second.added, second.present) == (0, first.added)


def test_reports_with_no_test_in_common_are_not_one_history(project):
    later = JUNIT.replace("03-01", "03-02").replace("shop", "shop-20260302100000")
    other = JUNIT.replace('<testcase name="', '<testcase name="other ')
    files = [
        save(f"{name}.xml", it.encode()) for name, it in (("a", JUNIT), ("b", other), ("c", later))
    ]
    import_paths(project, files)
    counts = {card.title: card.run_count for card in project.cards()}
    assert counts == {"Tests: shop": 2, "Tests: shop (b)": 1}


def test_two_google_benchmarks_of_one_name_stay_apart(project):
    data = results.google()
    rows = data["benchmarks"][:2]
    load(data | {"benchmarks": [row | {"family_index": n} for n, row in enumerate(rows)]})
    assert {name: it.value for name, it in runs(project).items()} == {
        "BM_Copy/64": 10,
        "BM_Copy/64 #2": 11,
    }


def test_the_same_undated_numbers_are_not_left_out_in_silence(project):
    assert [load(results.custom()).notes[:1] != [] for _ in range(2)] == [False, True]
