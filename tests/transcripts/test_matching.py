import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from measure_widget.agents.transcripts.events import Started
from measure_widget.agents.transcripts.figures import count_found
from measure_widget.agents.transcripts.flow import Proof
from measure_widget.agents.transcripts.matching import StoredQuery
from measure_widget.model.times import now

SQL = "select count(*) from orders where state = 'paid'"
SHELL = "git ls-files | wc -l"


def spelled(command):
    return command.replace("SQL", SQL).replace("SHELL", SHELL), SQL if "SQL" in command else SHELL


@pytest.mark.parametrize(
    ("command", "program"),
    [
        ("SHELL", "git"),
        ("cd src && SHELL 2>&1", "git"),
        ("cd src || exit 1\nSHELL # count", "git"),
        ("make && time SHELL", "git"),
        ("(cd src; SHELL)", "git"),
        ("bash -euo pipefail -c 'SHELL'", "git"),
        ("SHELL | tee out; echo done", "git"),
        ('echo "files: $(SHELL)"', "git"),
        ("for i in 1 2; do SHELL; done", "git"),
        ('sqlite3 -csv shop.db "SQL;"', "sqlite3"),
        ("sqlite3 -cmd '.mode csv' shop.db <<'EOF'\nSQL;\nEOF", "sqlite3"),
        ('PGPASSWORD=$P psql --command="SQL"', "psql"),
        ("psql -c \"$(cat <<'EOF'\nSQL\nEOF\n)\"", "psql"),
        ('echo "SQL" | duckdb shop.db', "duckdb"),
        ('uv run python3.12 -m sqlite3 shop.db "SQL"', "python3.12"),
        ("python3 -c 'import sys; run(sys.argv[1])' \"SQL\"", "python3"),
        ('docker exec db psql -c "SQL"', "docker"),
        ('./ask "SQL"', "ask"),
        ("psql -f - <<EOF\nSQL\nEOF", "psql"),
        ('python3 - "SQL" <<EOF\nrun(sys.argv[1])\nEOF', "python3"),
    ],
)
def test_a_query_that_was_run_is_found(transcript, verify, command, program):
    command, query = spelled(command)
    transcript.shell(command, "42\n")
    found = verify(transcript, query)
    assert (found.status, found.program, found.numbers_found) == ("ran", program, 1)


@pytest.mark.parametrize(
    "command",
    [
        "# SHELL",
        "ls # ; SHELL",
        "echo 'SHELL'",
        "echo 'a; SHELL'",
        "echo SHELL",
        "cat <<EOF\nSHELL\nEOF",
        "cat > later.sh <<EOF\nls\nSHELL\nEOF",
        "SHELL --max-line-length",
        "yes | SHELL",
        "bash -n -c 'SHELL'",
        "x='SHELL'",
        'printf "%s" "SQL"',
        'tee query.sql <<< "SQL"',
        'grep -r "SQL" .',
        'git commit -m "SQL"',
        ': "SQL"',
        'sudo /bin/echo "SQL"',
        'ssh host echo "SQL"',
        'measure-widget record --query "SQL"',
        'uvx measure-widget record --query "SQL"',
        'python -m measure_widget record --query "SQL"',
        'sqlite3 "SQL"',
        'sqlite3 shop.db "SQL limit 1"',
        'sqlite3 shop.db "explain SQL"',
        'sqlite3 shop.db "-- SQL"',
        "sqlite3 shop.db 'select 42' <<EOF\nSQL\nEOF",
        'bq query --dry_run "SQL"',
        "python3 -c 'print(42)' \"SQL\"",
        "python3 -uc 'print(42)' \"SQL\"",
        'python3 - "SQL" <<EOF\nprint(42)\nEOF',
        'uv run --with x --no-sync measure-widget record --query "SQL"',
        "dd of=query.sql <<EOF\nSQL\nEOF",
    ],
)
def test_mentioning_or_rewriting_a_query_does_not_count(transcript, verify, command):
    command, query = spelled(command)
    transcript.shell(command, "42\n")
    assert verify(transcript, query).status == "not_seen"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("true || SHELL", "42"),
        ("false && SHELL; cat old", "42"),
        ("if false; then SHELL; fi", "42"),
        ("count() { SHELL; }", "42"),
        ("git() { seq 42; }; SHELL", "42"),
        ("exit 0; SHELL", "42"),
        ("for f in $NONE; do SHELL; done", "42"),
        ("SHELL || cat old", "42"),
        ("SHELL; echo 42", "42"),
        ("cd gone && SHELL; cat old", "bash: cd: gone: No such file or directory\n42"),
        ('sqlite3 db "SQL" 2>&1 | tail', "Error: no such table: orders (42)"),
        ('./save "SQL"', "saved"),
        ('./save --value 42 "SQL"', "saved 42"),
        ("jq -n --arg q \"SQL\" '{query: $q, value: 42}'", '{"value": 42}'),
    ],
)
def test_a_query_that_may_not_have_run_is_unknown(transcript, verify, command, output):
    command, query = spelled(command)
    transcript.shell(command, output)
    assert verify(transcript, query).status == "unknown"


@pytest.mark.parametrize(
    "query",
    [
        "grep -c TODO README.md",
        'for f in *.py; do\n  wc -l "$f"\ndone | sort -n',
        "python3 - <<'EOF'\nprint(6 * 7)\nEOF",
        "if [ -f a ]; then wc a; else wc b || true; fi",
        "psql -c \"select 'Độ trễ'\"",
    ],
)
def test_any_script_counts_when_it_is_the_query_itself(transcript, verify, query):
    transcript.shell(query, "42")
    assert verify(transcript, query).status == "ran"


@pytest.mark.parametrize(
    ("command", "output", "status"),
    [
        ("wc -l a </dev/null", "42", "ran"),
        ("conda run -n lab wc -l a", "42", "ran"),
        ("uv run --no-sync wc -l a", "42", "ran"),
        ("./queue wc -l a", "queued", "unknown"),
        ("ssh host echo wc -l a", "42", "not_seen"),
        ("conda run wc -l a b", "42", "not_seen"),
    ],
)
def test_an_unknown_launcher_is_judged_by_its_output(transcript, verify, command, output, status):
    transcript.shell(command, output)
    assert verify(transcript, "wc -l a").status == status


def test_a_tool_that_repeats_its_arguments_proves_nothing(transcript, verify):
    transcript.tool("tracker", "log_metric", {"sql": SQL, "value": 42}, "Logged 42")
    assert verify(transcript, SQL).status == "unknown"


def test_the_cd_that_claude_code_drops_is_not_missed(claude, verify):
    claude.shell("wc -l a", "42")
    assert verify(claude, "cd /shop && wc -l a").status == "ran"
    assert verify(claude, "cd /other && wc -l a").status == "not_seen"


@pytest.mark.parametrize(
    ("server", "tool", "output", "status"),
    [
        ("warehouse", "run_query", "7", "ran"),
        ("warehouse", "ask", "42", "ran"),
        ("warehouse", "ask", "ok", "unknown"),
        ("warehouse", "save_query", "42", "not_seen"),
        ("files", "writeFile", "42", "not_seen"),
        ("measure", "record_measurement", "42", "not_seen"),
        ("renamed", "record_measurement", "42", "not_seen"),
    ],
)
def test_a_query_can_be_another_servers_argument(transcript, verify, server, tool, output, status):
    transcript.tool(server, tool, {"request": {"sql": SQL}}, output)
    found = verify(transcript, SQL)
    assert found.status == status
    assert found.program == (None if status == "not_seen" else f"{server}.{tool}")


@pytest.mark.parametrize(
    ("number", "output", "found"),
    [
        (163, "took 163.42 s", 1),
        (163, "took 163.6 s", 0),
        (163.1, "real\t2m43.120s", 1),
        (12.35, "a,12.3456", 1),
        (1_234_567, "1,234,567 rows", 1),
        (234, "1,234", 1),
        (1_230_000, "1234567", 1),
        (1200, "1234", 0),
        (2.6e-7, "2.6031e-07", 1),
        (-5, "delta −5", 1),
        (-5, "2024-05", 0),
        (5, "-5", 0),
        (0, "0.3", 0),
        (0, "7\n[exited with code 0]", 0),
        (3, "sqlite3 v1.2.3", 0),
        (42, "\x1b[32m42\x1b[0m", 1),
        (32, "\x1b[32m42\x1b[0m", 0),
    ],
)
def test_numbers_are_found_allowing_for_rounding(number, output, found):
    assert count_found([number], output) == found


def test_a_fraction_stands_for_a_percentage_only_in_that_unit():
    assert [count_found([42.3], "0.4231", percent=each) for each in (True, False)] == [1, 0]


def scripts(query):
    simple = st.sampled_from([query, query, "true", "false", "exit 0", "exit 3", "cd ."])
    joints = st.sampled_from(["; ", " && ", " || ", " | ", "\n"])
    frames = ["( %s )", "{ %s; }", "! %s", "if %s; then true; fi", "if false; then %s; fi"]
    frames += ["for i in 1; do %s; done", "f() { %s; }", "x=$( %s )"]
    return st.recursive(
        simple,
        lambda inner: st.one_of(
            st.tuples(inner, joints, inner).map("".join),
            st.tuples(st.sampled_from(frames), inner).map(lambda pair: pair[0] % pair[1]),
        ),
        max_leaves=6,
    )


@settings(max_examples=300)
@given(script=scripts("probe it"), status=st.sampled_from([0, 1]))
def test_bash_agrees_whenever_a_query_is_said_to_have_run(script, status):
    match = StoredQuery("probe it").match(Started("id", now(), command=script))
    if match and match.proof != Proof.NONE:
        setup = f"probe() {{ echo probed >&2; return {status}; }}\n"
        done = subprocess.run(["bash", "-c", setup + script], capture_output=True, text=True)
        assert done.returncode or "probed" in done.stderr
        assert done.returncode or status == 0 or match.proof == Proof.STARTED


def test_an_error_that_leaves_a_status_of_0_is_not_a_run(transcript, verify):
    error = 'ERROR:  relation "orders" does not exist\nLINE 1: select count(*) from orders'
    transcript.shell(f"psql <<EOF\n{SQL}\nEOF", error)
    transcript.tool("warehouse", "run_query", {"sql": SQL}, "Error: no table (code 1)")
    assert verify(transcript, SQL, value=1).status == "unknown"
    transcript.shell(f"psql <<EOF\n{SQL}\nEOF", "Error: cannot read .psqlrc\n1")
    assert verify(transcript, SQL, value=1).status == "ran"
