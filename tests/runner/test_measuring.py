"""What `measure-run` files of one execution, and what it passes through."""

import json
import os
import signal
import subprocess
import sys
from itertools import pairwise

import pexpect
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from importers.results import GO, JUNIT
from importers.sources import action, save
from measure_widget.hosts.runner.metric_lines import MetricLines, printed_numbers
from measure_widget.model.quantities import tracked
from support import BIN, cli, git


def numbers(card):
    return {it.name: (it.value, it.unit, it.higher_is_better) for it in tracked(card.latest)}


def test_the_time_is_filed_as_verified(run, store):
    import measure_widget as mw

    done = run("--", "sh", "-c", "sleep 0.05; echo out; printf err >&2")
    [card] = mw.open().cards()
    latest = card.latest
    assert (done.stdout, done.stderr.splitlines()[0]) == ("out\n", "err")
    assert (latest.value >= 0.05, latest.unit, latest.higher_is_better) == (True, "s", False)
    assert latest.query == "sh -c 'sleep 0.05; echo out; printf err >&2'"
    assert (latest.verification.status, latest.provenance.branch) == ("ran", "main")
    assert latest.checks == []
    assert "measure-run executed the query" in cli("show", card.id).stdout


def test_the_command_gets_its_words_input_and_environment_unchanged(run, project):
    script = "import os, sys; print(sys.argv[1:], input(), sorted(os.environ))"
    words = [sys.executable, "-c", script, "--id", "$HOME; *", ""]
    direct = subprocess.run(words, input="typed\n", capture_output=True, text=True)
    assert run("--", *words, input="typed\n").stdout == direct.stdout
    assert project.cards()[0].title.startswith("Time of python")


def test_an_id_keeps_its_title(run, project):
    run("--id", "m", "--title", "Build", "--claim", "Fast.", "--", "true")
    run("--id", "m", "--unit", "ms", "--", "true")
    card = project.card("m")
    assert (card.title, card.run_count, card.latest.unit) == ("Build", 2, "ms")
    assert card.latest.claim.startswith("It took")


def test_metric_lines_keep_their_names(run, project):
    lines = (
        "METRIC parseµs=3; METRIC loss=9; METRIC loss=0.5; METRIC rows_per_sec=1e3; no METRIC x=1"
    )
    script = f"echo '{lines}' | tr ';' '\\n'; printf 'METRIC peak_mb=12' >&2"
    run("--id", "m", "--lower-is-better", "--", "sh", "-c", script)
    assert numbers(project.card("m")) == {
        "parseµs": (3, "µs", False),
        "loss": (0.5, None, False),
        "rows_per_sec": (1000, "rows/s", True),
        "peak_mb": (12, "mb", False),
    }
    assert "only the last is filed: loss" in project.card("m").latest.caveats[0]


def test_a_direction_that_was_given_holds_for_later_runs(run, project):
    for flags in (["--higher-is-better"], []):
        run("--id", "m", *flags, "--", "echo", "METRIC uptime_s=5")
        assert numbers(project.card("m")) == {"uptime_s": (5, "s", True)}


@given(st.lists(st.integers(0, 60), max_size=6))
def test_metric_lines_are_found_however_the_output_is_cut(cuts):
    output = b"METRIC a=1\r\n 5%\rMETRIC b=2.5\nnot METRIC c=3\n" + b"x" * 2_000 + b"\nMETRIC d=-4"
    edges, lines = [0, *sorted(cuts), 2_040, len(output)], MetricLines()
    for start, end in pairwise(edges):
        lines(output[start:end])
    assert printed_numbers([lines]) == ({"a": 1, "b": 2.5, "d": -4}, [])


@pytest.mark.parametrize(
    ("words", "status", "reason"),
    [
        (["sh", "-c", "echo METRIC a=1; exit 3"], 3, "ended with status 3"),
        (["no-such-program"], 127, "could not start"),
        (["./README.md"], 126, "could not start"),
        (["sh", "-c", "kill -9 $$"], 137, "signal 9"),
        (["echo", "METRIC a=12ms"], 125, "does not end in a plain number"),
    ],
)
def test_a_failure_files_nothing_and_marks_the_card(run, project, words, status, reason):
    run("--id", "m", "--", "true")
    assert reason in run("--id", "m", "--", *words, status=status).stderr
    card = project.card("m")
    assert (card.run_count, reason in card.latest.failure) == (1, True)
    run("--id", "m", "--", "true")
    assert project.card("m").latest.failure is None


def test_a_failure_finds_its_card_without_an_id(run, project, repo):
    for words in (["test", "-e", "README.md"], ["true"]):
        run("--", *words)
    (repo / "README.md").unlink()
    run("--", "test", "-e", "README.md", status=1)
    assert [bool(card.latest.failure) for card in project.cards()] == [False, True]


def test_ctrl_c_files_nothing_even_if_the_command_then_succeeds(run, project):
    run("--id", "m", "--", "true")
    script = "trap 'echo tidied; exit 0' INT; echo ready; while :; do sleep 0.05; done"
    terminal = pexpect.spawn(str(BIN / "measure-run"), ["--id", "m", "--", "sh", "-c", script])
    terminal.expect("ready")
    terminal.sendintr()
    terminal.expect("tidied")
    terminal.expect(pexpect.EOF)
    terminal.close()
    card = project.card("m")
    assert (terminal.exitstatus, card.run_count) == (130, 1)
    assert "Ctrl-C" in card.latest.failure


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_is_handed_on(project, stop):
    command = [BIN / "measure-run", "--", "sh", "-c", "echo $$; exec sleep 60"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
        child = int(process.stdout.readline())
        process.send_signal(stop)
    assert (process.returncode, psutil.pid_exists(child), project.count()) == (128 + stop, False, 0)


def test_a_process_left_behind_is_not_waited_for(run, project):
    left = int(run("--", "sh", "-c", "sleep 60 & echo $!", timeout=30).stdout)
    os.kill(left, signal.SIGKILL)
    assert project.count() == 1


def test_a_reader_that_leaves_spoils_nothing(project):
    line = "measure-run --id m -- sh -c 'seq 300000; echo METRIC n=1' | head -1"
    assert subprocess.check_output(line, shell=True, text=True) == "1\n"
    assert project.card("m").latest.values == {"n": 1}


@pytest.mark.parametrize(
    "flags",
    [
        *([f"--{it}=1"] for it in ("query", "value", "values", "measured-at", "branch", "commit")),
        *([f"--{it}=1"] for it in ("repeats", "low", "table", "chart", "sample", "data")),
        ["--repeat=0"],
        ["--x=a"],
    ],
    ids=str,
)
def test_no_option_gives_a_number_or_its_place(run, repo, flags):
    run(*flags, "--", "touch", "ran", status=2)
    assert not (repo / "ran").exists()


@pytest.mark.parametrize("flag", ["--stale-after=soon", "--metric=none", "--against=."])
def test_what_would_be_refused_is_refused_before_the_command(run, repo, flag):
    run(flag, "--", "touch", "ran", status=125)
    assert not (repo / "ran").exists()


def test_the_code_is_that_before_the_command(run, project, repo):
    said = run("--id", "m", "--", "sh", "-c", "echo more >> README.md").stderr
    assert "differ from the commit: README.md" in said
    latest = project.card("m").latest
    assert (latest.provenance.dirty, "changed while it ran" in latest.caveats[0]) == (False, True)


def test_read_takes_a_csv_or_a_number_from_the_output(run, project):
    run("--id", "chart", "--read", "-", "--x", "day", "--", "printf", "day;ms\nMon;1,5\nTue;2,5\n")
    assert [it.y for it in project.card("chart").latest.chart.series[0].points] == [1.5, 2.5]
    run("--id", "lines", "--read", "-", "--unit", "lines", "--", "sh", "-c", "wc -l < README.md")
    assert numbers(project.card("lines")) == {None: (1, "lines", None)}


def test_a_file_that_the_command_did_not_write_is_an_error(run, project):
    save("junit.xml", JUNIT.encode())
    for name in ("junit.xml", "none.xml", "."):
        assert "did not write" in run("--read", name, "--", "true", status=125).stderr
    assert project.count() == 0


def test_each_benchmark_of_a_file_gets_a_card_of_this_code(run, project, repo, tmp_path):
    (tmp_path / "go.txt").write_text(GO)
    for _ in range(2):
        run("--id", "go", "--title", "Shop", "--read", repo / "o", "--", "cp", "../go.txt", "o")
    cards = project.cards()
    assert [(it.id[:16], it.title[:19], it.run_count) for it in cards] == 2 * [
        ("go-benchmarksort", "Shop: BenchmarkSort", 2)
    ]
    latest = cards[0].latest
    assert (latest.provenance.commit, latest.caveats) == (git(repo, "rev-parse", "HEAD"), [])
    assert latest.to_rerun == "measure-run --read=o --id=go --title=Shop -- cp ../go.txt o"


def test_of_a_folder_only_what_was_written_is_read(run, project, repo):
    (repo / "reports").mkdir()
    save("reports/old.xml", JUNIT.replace("shop", "old").encode())
    run("--read", "reports", "--", "sh", "-c", "sed s/old/new/ reports/old.xml > reports/new.xml")
    assert [card.title for card in project.cards()] == ["Tests: new (new)"]


def test_of_a_history_only_the_newest_run_is_vouched_for(run, project):
    save("data.json", action([("fib", 4, "ms")], [("fib", 5, "ms")]))
    assert "1 earlier run" in run("--id", "m", "--read", "-", "--", "cat", "data.json").stderr
    assert [it.value for it in project.history("m")] == [5]


def test_a_real_hyperfine_and_a_real_pytest(run, project, repo):
    (repo / "test_it.py").write_text("def test_one(): pass\ndef test_two(): assert 0\n")
    run("--id", "tests", "--read", "j.xml", "--", "sh", "-c", "pytest --junitxml=j.xml || true")
    found = json.loads(cli("show", "tests", "--json").stdout)["quantities"]
    assert [it["value"] for it in found[:3]] == [2, 1, 0]
    run("--id", "h", "--read", "h.json", "--", "hyperfine", "-Nr3", "--export-json=h.json", "ls")
    assert len(project.card("h").latest.repeats) == 3


@pytest.mark.parametrize("flags", [["--id=go"], ["--title=Go"], []], ids=str)
def test_a_result_keeps_its_card_as_others_come_and_go(run, project, repo, flags):
    for names in ("A", "B", "AB", "BA"):
        (repo / "out").write_text("".join(f"Benchmark{it} 1 {ord(it)} ns/op\n" for it in names))
        run(*flags, "--read", "-", "--", "cat", "out")
    histories = [[it.value for it in project.history(card.id)] for card in project.cards()]
    assert histories == [[66] * 3, [65] * 3]
    (repo / "out").unlink()
    assert "Marked 2 cards" in run(*flags, "--read", "-", "--", "cat", "out", status=1).stderr


def test_the_reports_of_a_folder_stay_apart(run, project, repo):
    for names in ("bc", "a", "abc"):
        for path in repo.glob("?.xml"):
            path.unlink()
        for name in names:
            save(f"{name}.xml", JUNIT.encode())
        run("--read", "out", "--", "sh", "-c", "mkdir -p out; cp ?.xml out")
    assert {card.title: card.run_count for card in project.cards()} == dict.fromkeys(
        ["Tests: shop (a)", "Tests: shop (b)", "Tests: shop (c)"], 2
    )


def test_it_continues_what_was_imported_with_its_query(run, project):
    save("c.json", b'[{"name": "size", "unit": "kB", "value": 100}]')
    cli("import", "c.json", "--query", "cat c.json")
    save("c.json", b'[{"name": "size", "unit": "kB", "value": 200}]')
    run("--read", "-", "--", "cat", "c.json")
    assert project.card("size").delta.verdict == "worse"
    cli("import", "c.json", "--suite", "S")
    assert (
        "--query 'cat c.json'" in run("--title=S: size", "--read=-", "--", "cat", "c.json").stderr
    )


def test_no_metric_is_missed_in_silence(run, project, repo):
    (repo / "out").write_text("..METRIC a=1\n\x1b[32mMETRIC b=2\x1b[0m\nt.py METRIC c=3\n")
    assert "does not start its line: c." in run("--id=m", "--", "cat", "out").stderr
    assert project.card("m").latest.values == {"a": 1, "b": 2}
    (repo / "out").write_text("METRIC a=1")
    assert "not this time: b." in run("--id=m", "--", "cat", "out").stderr
    (repo / "out").write_text("done")
    assert "though it did before" in run("--id=m", "--", "cat", "out", status=125).stderr


def test_a_unit_that_is_given_overrules_a_name_that_misleads(run, project):
    for flags in (["--unit=tokens/s", "--higher-is-better"], []):
        run("--id=m", *flags, "--", "echo", "METRIC tokens_s=5")
        assert numbers(project.card("m")) == {"tokens_s": (5, "tokens/s", True)}


def test_output_that_cannot_be_written_is_a_failure(project):
    done = subprocess.run("measure-run -- seq 9 > /dev/full", shell=True, capture_output=True)
    assert (done.returncode, b"No space" in done.stderr, project.count()) == (125, True, 0)


def test_a_store_that_cannot_be_written_is_found_out_first(run, repo):
    os.environ["MEASURE_WIDGET_STORE"] = str(repo / "README.md" / "store.sqlite")
    assert "store" in run("--", "touch", "ran", status=125).stderr
    assert not (repo / "ran").exists()


def test_a_unit_tells_a_direction_but_does_not_make_a_size_a_time(run, project):
    run("--id=m", "--unit=ms", "--", "printf", "METRIC %s=4\n", "load", "size_kb", "errors_per_sec")
    assert numbers(project.card("m")) == {
        "load": (4, "ms", False),
        "size_kb": (4, "kb", False),
        "errors_per_sec": (4, "errors/s", False),
    }
