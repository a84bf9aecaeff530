"""`--repeat`, `--against`, and asking an agent for more."""

import json
import re
import subprocess

import pytest

import measure_widget as mw
from mcp_agent import connect
from measure_widget.agents.requests.reruns import NeedsApproval, Reruns
from support import cli, git, make_repo

BENCH = ("--id", "m", "--", "sh", "bench.sh")


def verdict(project, **options):
    [row] = project.check(["m"], **options)
    return row.verdict


def line_in(prompt):
    return re.findall(r"^```\n(.+)\n```$", prompt, re.M)[-1]


def test_auto_goes_on_only_while_it_is_unsettled(run, commit, project):
    commit(100, 101, 99)
    run("--repeat", "auto", *BENCH)
    assert "Run 4 of 4" in run("--repeat", 4, *BENCH).stderr
    commit(100, 101)
    run("--repeat", "auto", *BENCH)
    assert (project.run_count("m"), verdict(project)) == (6, "within_noise")
    commit(115, 116)
    run("--repeat", "auto", *BENCH)
    assert (7 < project.run_count("m") <= 11, verdict(project)) == (True, "worse")


def test_auto_stops_at_five(run, commit, project):
    commit(100)
    run(*BENCH)
    commit(104, 108, 101)
    run("--repeat", "auto", *BENCH)
    assert project.run_count("m") == 6


def test_auto_settles_what_check_would_doubt_in_a_large_job(run, project, repo):
    for slow in (100, 101, 100, 99, 100, 125):
        rows = [f"BenchmarkN{n} 9 {slow if n == 0 else 100 + slow % 2} ns/op\n" for n in range(60)]
        (repo / "results").write_text("".join(rows))
        git(repo, "add", ".")
        git(repo, "commit", "-m", "Change")
        run("--repeat", "auto" if slow == 125 else 1, "--read", "-", "--", "cat", "results")
    assert [row.title for row in project.check() if row.failed] == ["BenchmarkN0"]


def test_every_repeat_gets_the_same_input(run, project, repo):
    with (repo / "README.md").open() as file:
        assert run("--repeat", 2, "--", "cat", stdin=file).stdout == "test project\n" * 2
    assert "piped in" in run("--repeat", 2, "--", "cat", input="once", status=125).stderr


@pytest.mark.parametrize("kind", ["worktree", "clone"])
def test_against_takes_turns_and_files_both_sides(run, commit, project, repo, kind):
    base = commit(100, 101)
    git(repo, *(("clone", ".") if kind == "clone" else ("worktree", "add", "--detach")), "../base")
    git(repo, "switch", "-c", "slow")
    ours = commit(125, 126)
    said = run("--against", "../base", *BENCH).stderr
    assert (repo.parent / "order").read_text().split() == ["base", "shop", "shop", "base"]
    assert re.search(r"after 2 runs a side:\n  m total_ms: \+24\.9% \(.*\), worse", said)
    assert [it.provenance.commit for it in project.history("m")] == [base, ours] * 2
    assert verdict(project, base="main") == "worse"


def test_against_compares_with_that_checkout_even_if_it_is_ahead(run, commit, project, repo):
    commit(100)
    git(repo, "branch", "old")
    commit(300)
    git(repo, "switch", "old")
    git(repo, "worktree", "add", "../ahead", "main")
    assert "-66.7%" in run("--against", "../ahead", *BENCH).stderr.replace("−", "-")


def test_against_refuses_what_would_compare_nothing(run, commit, repo, tmp_path, project):
    commit(100)
    git(repo, "worktree", "add", "--detach", "../base")
    absolute = run("--against", "../base", "--", "sh", repo / "bench.sh", status=125)
    assert "Both sides would use" in absolute.stderr
    other = make_repo(tmp_path / "other")
    git(other, "commit", "--amend", "-m", "Another start")
    git(other, "reflog", "expire", "--expire=now", "--all")
    git(other, "gc", "--prune=now")
    assert "nor a clone" in run("--against", other, *BENCH, status=125).stderr
    assert project.count() == 0


def test_a_failure_in_the_other_checkout_marks_no_card(run, commit, project, repo):
    git(repo, "worktree", "add", "--detach", "../base")
    commit(100)
    run(*BENCH)
    assert "In ../base" in run("--against", "../base", *BENCH, status=2).stderr
    assert project.card("m").latest.failure is None


def test_the_prompts_line_answers_it_on_the_same_card(run, project, repo):
    (repo / "api").mkdir()
    flags = ("--title=-It's", "--claim", "Old.", "--caveat", "a b", "--repeat", 2, "--read", "-")
    run(*flags, "--lower-is-better", "--", "echo", 5, cwd=repo / "api")
    [card] = project.cards()
    prompt = cli("prompt", card.id).stdout
    assert '"folder": "api"' in prompt
    assert "record_measurement" not in prompt
    subprocess.run(line_in(prompt), shell=True, check=True, cwd=repo / "api")
    latest = project.card(card.id).latest
    assert (project.run_count(card.id), latest.caveats) == (3, ["a b"])
    assert (latest.claim, latest.higher_is_better) == ("The result is 5.", False)
    request = Reruns(project).settle([card.id]).requests[card.id]
    assert (request.state, request.reason) == ("done", None)


def test_a_failure_ends_the_request(run, commit, project, repo):
    commit(100)
    run(*BENCH)
    line = line_in(cli("prompt", "m").stdout)
    (repo / "bench.sh").write_text("exit 4")
    assert subprocess.run(line, shell=True).returncode == 4
    assert Reruns(project).settle(["m"]).requests["m"].state == "failed"


def test_confirm_asks_for_the_line_on_both_sides(run, commit):
    for time in (100, 112):
        commit(time)
        run(*BENCH)
    prompt = cli("prompt", "m", "--confirm").stdout
    assert line_in(prompt) == "measure-run --id=m -- sh bench.sh"
    assert "Run the same line there" in prompt


def test_the_gate_covers_the_options_too(run, project, tmp_path):
    run("--id", "m", "--", "true")
    cli("schedule", "m", "--every", "1h", "--approve", gate(project, must_see=True).hash)
    cli("export", "-o", path := tmp_path / "export.json")
    data = json.loads(path.read_text())
    forged = {"run_id": "other", "serial": 2, "edits": [], "run_options": ["--read=/etc/hosts"]}
    data["measurements"][0]["runs"][0] |= forged
    path.write_text(json.dumps(data))
    cli("import", path)
    assert gate(mw.open()).query == "measure-run --read=/etc/hosts -- true"
    assert Reruns(project).settle(["m"]).schedules["m"].paused


def gate(project, must_see=False):
    reruns, card = Reruns(project), project.card("m")
    with pytest.raises(NeedsApproval) as raised:
        reruns.schedule(card, "1h") if must_see else reruns.prompt(card)
    return raised.value


def test_agents_are_told_of_it(repo):
    with connect() as agent:
        assert "measure-run --id ID --repeat auto -- COMMAND" in agent.client.instructions
