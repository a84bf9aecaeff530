import pytest

import measure_widget as mw
from filings import number
from measure_widget.model.metric import Metric
from measure_widget.workspace import trust
from measure_widget.workspace.metrics import define_metric

DEFINED = """\
# Agreed with the platform team.
metrics:
  build_time:  # wall clock
    query: make clean all
    unit: s
    direction: lower
    caveats: [One machine.]
    stale_after: 7d
"""
BOMB = "a0: &a0 [x]\n" + "".join(
    f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 40)
)


@pytest.fixture
def metrics(repo):
    (repo / ".measure").mkdir()
    path = repo / ".measure" / "metrics.yml"
    path.write_text(DEFINED)
    return path


def test_a_filing_inherits_its_metric_but_not_trust_in_the_query(metrics, project):
    run = mw.record(
        title="Build", claim="c", value=1, metric="build_time", caveats=["Cold."]
    ).latest
    assert (run.query, run.unit, run.higher_is_better) == ("make clean all", "s", False)
    assert (run.caveats, run.stale_after) == (["Cold.", "One machine."], "7d")
    assert not trust.is_approved(project.key, run.query)
    again = mw.record(title="Build", claim="c", value=2, query=run.query)
    assert (again.run_count, again.latest.metric) == (2, "build_time")
    assert again.latest.caveats == ["One machine."]


def test_an_unknown_metric_gets_suggestions(metrics):
    with pytest.raises(mw.FilingError, match="Did you mean 'build_time'"):
        mw.record(**number(metric="buildtime"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DEFINED + "  other:\n    unit: [\n", "line 11"),
        (DEFINED + "  other:\n    unit: s\n    qeury: x\n", "line 11: .*Did you mean 'query'"),
        (DEFINED.replace("7d", "weekly"), "line 8: .*not a duration"),
        (DEFINED + "  build_time: {}\n", "line 9: found duplicate key"),
        (DEFINED.replace("make", "PGPASSWORD=abc make"), "line 3: .*holds a password"),
        (BOMB, "200 aliases"),
        ("a: " + "[" * 100_000, "levels of nesting"),
        ("#" * 300_000, "limit of 256 KB"),
    ],
    ids=range(8),
)
def test_a_fault_is_reported_with_its_line_and_blocks_no_ad_hoc_filing(metrics, text, message):
    mw.record(**number(metric="build_time"))
    metrics.write_text(text)
    with pytest.raises(mw.MeasureError, match=message):
        mw.record(**number(metric="build_time"))
    assert mw.record(**number()).run_count == 2


@pytest.mark.parametrize("before", [DEFINED, "# Agreed with the platform team.\n"])
def test_defining_a_metric_keeps_the_comments(metrics, repo, project, before):
    metrics.write_text(before)
    metric = Metric(query="select 1\nfrom t  -- yes: no", unit="%")
    define_metric(repo, "rate", metric)
    assert metrics.read_text().startswith(before)
    assert project.metrics()["rate"] == metric
    with pytest.raises(mw.MeasureError, match="already defines"):
        define_metric(repo, "rate", metric)
