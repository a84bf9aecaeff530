"""The benchmarks' verdicts and tables. No test here depends on how long anything takes."""

import json
import subprocess
import sys
from importlib import import_module

import pytest

from support import CHECKOUT


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(CHECKOUT)
    return lambda name: import_module(f"benchmarks.{name}")


@pytest.mark.parametrize(
    ("fields", "missed"),
    [
        ({"ours": 1, "peer": ("peer", 2), "faster": 2}, False),
        ({"ours": 1, "peer": ("peer", 1.99), "faster": 2}, True),
        ({"ours": 50, "unit": "/s", "peer": ("peer", 10), "faster": 5}, False),
        ({"ours": 10, "unit": "/s", "peer": ("peer", 50), "faster": 5}, True),
        ({"ours": 60, "unit": "MB", "under": 60}, True),
        ({"ours": 3, "small": 2, "growth": 1.5}, False),
        ({"ours": 3, "small": 1, "growth": 1.5, "under": 4}, True),
    ],
)
def test_a_target_is_judged_in_its_own_direction(load, fields, missed):
    assert load("results").Row("job", **fields).missed == missed


def test_a_table_has_only_the_columns_that_its_rows_fill(load):
    results = load("results")
    row = results.Row("Filing", 0.0042, peer=("MLflow", 0.0063), faster=2)
    assert results.table([row], ("", "Ours")).splitlines()[::2] == [
        "| Job | Ours | Peer | Ratio | Target | Result |",
        "| Filing | 4.2 ms | MLflow 6.3 ms | 1.5× | ratio ≥ 2 | **missed** |",
    ]


def test_trials_take_turns_and_the_first_round_is_not_counted(load):
    clock = iter(range(100))
    assert load("timing").medians(3, clock.__next__, clock.__next__) == [4, 5]


def test_every_suite_has_one_place_in_the_docs(load):
    page = load("page")
    text = page.PAGE.read_text()
    for name in ["machine", *load("__main__").SUITES]:
        text = page.replace(text, name, f"figures of {name}")
        assert f"<!-- {name} -->\nfigures of {name}\n<!-- /{name} -->" in text


@pytest.mark.slow
def test_a_suite_runs_on_the_current_product(tmp_path):
    rows = tmp_path / "rows.jsonl"
    command = [sys.executable, "-m", "benchmarks.runner", "history", rows, "1"]
    subprocess.run(command, cwd=CHECKOUT, check=True)
    assert "Filing" in [json.loads(line)["job"] for line in rows.read_text().splitlines()]
