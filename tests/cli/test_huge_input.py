"""Input far past the limits is refused, with its cause, by a process capped at 500 MB."""

import json
import resource
import subprocess
import sys

import pytest

from filings import number
from support import cli

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's RLIMIT_AS")

CSV = ["--title", "t", "--claim", "c", "--data"]
DEEP = "[" * 100_000 + "]" * 100_000


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (500 * 2**20, 500 * 2**20))


@pytest.mark.parametrize("flags", [[], CSV])
@pytest.mark.parametrize("start", [b'{"title": "', b"{\n"])
def test_a_gigabyte(project, tmp_path, flags, start):
    with (tmp_path / "huge").open("wb") as file:
        file.write(start)
        file.truncate(2**30)
    done = cli("record", *flags, tmp_path / "huge", check=False, preexec_fn=cap)
    assert "over the limit" in done.stderr
    assert project.count() == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'{{"table": {DEEP}}}', "nested too deeply"),
        (json.dumps(number(table=DEEP)), "table: is text, and not valid JSON"),
        (json.dumps(number(claim="\ud800")), "lone surrogate"),
        (json.dumps(number(claim="a\0")), "NUL"),
        ("[" + "{}," * 2_500_000 + "{}]", "title: is required"),
        (json.dumps(number(table={"rows": [{"a": 1}] * 700_000})), "limit of 1,000"),
        (
            json.dumps(number(scorecard={"scores": dict.fromkeys(range(500_000), "?")})),
            "limit of 50",
        ),
    ],
    ids=range(7),
)
def test_hostile_json(project, text, message):
    assert message in cli("record", input=text, check=False, preexec_fn=cap).stderr
    assert project.count() == 0


@pytest.mark.parametrize(
    "query",
    [
        "select sum(a.x) from a join b on " + "(" * 30_000 + "1" + ")" * 30_000 + " limit 1",
        "select sum(x) from t0 " + " ".join(f"join t{n} using (k)" for n in range(3000)),
    ],
    ids=["deep", "wide"],
)
def test_hostile_sql_is_filed_with_no_check(project, query):
    done = cli("record", input=json.dumps(number(query=query)), preexec_fn=cap)
    assert (done.stderr, project.card("build-time").latest.checks) == ("", [])


def test_python_refuses_them_too(repo):
    program = """
import measure_widget as mw
deep = []
for _ in range(100_000):
    deep = [deep]
big = "x" * 2_000_000
for fields in (
    {"question": "x" * 300_000_000},
    {"table": {"columns": ["a"], "rows": deep}},
    {"table": {"columns": ["a"] * 30, "rows": [[big] * 30] * 1000}},
    {"chart": {"series": [{"points": [{"x": deep, "y": deep}]}]}},
    {"data": [{"a": deep}]},
):
    try:
        mw.record(title="t", claim="c", value=1, **fields)
    except mw.FilingError as error:
        print(len(str(error)) < 300)
"""
    output = subprocess.check_output([sys.executable, "-c", program], preexec_fn=cap, text=True)
    assert output.split() == ["True"] * 5
