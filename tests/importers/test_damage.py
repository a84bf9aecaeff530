"""No file crashes its reader, and one far past the limits is refused within 500 MB."""

import copy
import json
import resource
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from filings import any_json
from importers.results import jmh
from importers.sources import (
    agenthub,
    agenthub_database,
    exported,
    fab,
    flow,
    load,
    one_of_each,
    reasons,
    save,
)
from measure_widget.importers.formats import FORMATS
from measure_widget.model import limits
from support import cli

ODD = [None, "", " ", "\0", "\ud800", "~x/\n", "x" * 300, -1, 10**400, 1e308, float("nan"), [], {}]
ODD += ["0001-01-01T00:00:00+01:00", "0001-01-01", "9999-12-31", "nan", [None], [{}], {"\ud800": 1}]
DEEP = "[" * 100_000 + "]" * 100_000
capped = pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's RLIMIT_AS")


def places(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from places(value[key], (*path, key))


def replaced(document, path, value):
    parent = document = copy.deepcopy(document)
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value
    return document


def assert_accounted_for(data, format):
    report = load(data, format=format, dry_run=True)
    assert report.formats or report.failed or report.skipped
    json.dumps(reasons(report.failed), ensure_ascii=False).encode()


@pytest.mark.parametrize("format", sorted(FORMATS.keys() - {"go", "junit", "cobertura"}))
def test_any_value_in_any_place(project, format):
    document = jmh() if format == "jmh" else one_of_each()[format]

    @settings(max_examples=60)
    @given(st.sampled_from(list(places(document))), st.sampled_from(ODD) | any_json, st.booleans())
    def survives(path, value, forced):
        data = replaced(document, path, value)
        assert_accounted_for(
            json.dumps(data).encode() if format == "jmh" else data, format if forced else None
        )

    survives()


def test_any_damage_to_the_bytes(project, home):
    files = [(name, save("file", data).read_bytes()) for name, data in one_of_each().items()]
    files += [("agenthub", agenthub_database(home / "hub", [("", agenthub())]).read_bytes())]
    files += [("hyperfine", b"command,mean,stddev\nmake,0.25,0.01\nls,1,0\n")]

    @settings(max_examples=400)
    @given(st.sampled_from(files), st.randoms(), st.binary(max_size=3), st.booleans())
    def survives(file, chance, junk, forced):
        format, data = file
        start = chance.randrange(len(data))
        end = start + chance.choice([0, len(junk), 20, len(data)])
        assert_accounted_for(data[:start] + junk + data[end:], format if forced else None)

    survives()


def test_a_file_that_is_mostly_damage_is_given_up(project):
    report = load([fab(), *[{"ts": n} for n in range(5_000)]])
    assert (report.added, len(report.failed)) == (0, 2)
    assert "most of it is damaged" in reasons(report.failed)


def test_an_import_is_no_larger_than_a_batch(project, monkeypatch):
    monkeypatch.setattr(limits, "BATCH", 20)
    assert "limit of 20 runs" in reasons(load([fab(day) for day in range(1, 22)]).failed)
    assert project.count() == 0


def refusal(*args, **options):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (500 * 2**20, 500 * 2**20))

    done = cli("import", *args, check=False, preexec_fn=cap, **options)
    assert done.returncode == 1
    assert len(done.stderr) < 10_000
    return done.stderr


@capped
@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "message"), [(2**30, "over the limit of 1 GB"), (900 * 2**20, "NUL")]
)
def test_a_gigabyte(project, size, message):
    with save("huge", '{"history": [{"ref": "').open("ab") as file:
        file.truncate(size)
    assert message in refusal("huge")
    assert project.count() == 0


def in_archive(field, text):
    data = replaced(exported(), ("measurements", 0, "runs", 0, field), "HERE")
    return json.dumps(data).replace('"HERE"', text)


@capped
@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: DEEP, "nested too deeply"),
        (lambda: f'{{"history": [{{"ref": {DEEP}}}]}}', "nested too deeply"),
        (lambda: in_archive("table", DEEP), "nested too deeply"),
        (lambda: in_archive("claim", '"' + "x" * 20_000_000 + '"'), "over the limit of 8 MB"),
        (lambda: in_archive("checks", "[" + "{}," * 2_700_000 + "{}]"), "over the limit"),
        (lambda: in_archive("decisions", "[" + "{}," * 2_700_000 + "{}]"), "over the limit"),
        (lambda: '{"history": [{"ref": 1}' + ",{}" * 5_000_000 + "]}", "most of it is damaged"),
        (lambda: json.dumps(fab()) + "\n" * 50_000_000, "2,000,000 lines"),
        (lambda: json.dumps(flow(command="\ud800")), "lone surrogate"),
        (lambda: json.dumps(flow(sessionId="a\0")), "NUL"),
    ],
    ids=range(10),
)
def test_hostile_json(project, make, message):
    assert message in refusal(save("hostile.json", make()))
    assert project.count() == 0
