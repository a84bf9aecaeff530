"""The rules that `verdicts.py` scores: the product's judge, and three common ones."""

import math
from datetime import UTC, datetime, timedelta
from statistics import fmean, median
from typing import NamedTuple

from measure_widget.analysis.baseline import Baseline
from measure_widget.analysis.cases import gather
from measure_widget.analysis.judge import judge
from measure_widget.analysis.line import Line
from measure_widget.model.run import Provenance, Run
from measure_widget.model.values import Value

START = datetime(2026, 1, 1, tzinfo=UTC)


class Case(NamedTuple):
    """One benchmark. A run is the repeats of one process, or the one value of a CI job."""

    base: list[list[float]]
    new: list[list[float]]
    higher_is_better: bool = False
    unit: str = "s"
    one_base_commit: bool = False


class Verdict(NamedTuple):
    outcome: str  # "worse", "better", "same" or "unsettled".
    more_new: int = 0
    more_base: int = 0


def run_of(job, runs, branch, commit, number):
    """`runs` has each benchmark's repeats, or `None` where this job did not measure it."""
    values = {
        str(index): Value.model_construct(
            value=median(repeats),
            repeats=repeats if len(repeats) > 1 else None,
            unit=case.unit,
            higher_is_better=case.higher_is_better,
        )
        for index, (case, repeats) in enumerate(zip(job, runs, strict=True))
        if repeats
    }
    return Run.model_construct(
        id="m",
        title="Benchmarks",
        claim="",
        query="bench",
        values=values,
        run_id=f"{branch}-{number}",
        measured_at=START + timedelta(minutes=number),
        provenance=Provenance(branch=branch, commit=commit, dirty=False),
    )


class Ours:
    """Files the runs to lines in memory, and asks the judge that cards and `check` ask."""

    def __init__(self):
        self._base = None, None

    def __call__(self, job):
        own = Line("change")
        for number in range(len(job[0].new)):
            run = run_of(job, [case.new[number] for case in job], "change", "change", number)
            own.add(run)
        judged = judge(run, gather(run, own, Baseline(lambda: None, "main", self._base_line(job))))
        return [verdict_of(quantity.delta) for quantity in judged]

    def _base_line(self, job):
        bases = [case.base for case in job]
        if bases != self._base[0]:
            line, length = Line("main"), max(map(len, bases))
            for number in range(length):
                runs = [([None] * length + base)[number - length] for base in bases]
                commit = "base" if job[0].one_base_commit else f"commit-{number}"
                line.add(run_of(job, runs, "main", commit, number))
            self._base = bases, line
        return self._base[1]


def verdict_of(delta):
    outcome = delta.verdict if delta.verdict in ("worse", "better", "unsettled") else "same"
    return Verdict(outcome, delta.more_runs - delta.more_base_runs, delta.more_base_runs)


def spread(values):
    """The sample variance, or 0 for a single value."""
    centre = fmean(values)
    return sum((value - centre) ** 2 for value in values) / max(1, len(values) - 1)


def t_test(case):
    """One-sided at 99%: on the repeats, or as a prediction interval for a single value."""
    base, new = [value for run in case.base for value in run], case.new[0]
    freedom = len(base) + len(new) - 2
    pooled = (spread(base) * (len(base) - 1) + spread(new) * (len(new) - 1)) / freedom
    z = 2.3263  # Student's quantile follows from the normal one by Fisher's expansion.
    t = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    rise = (fmean(new) - fmean(base)) * (-1 if case.higher_is_better else 1)
    return rise > t * math.sqrt(pooled * (1 / len(base) + 1 / len(new)))


def rank_test(case):
    """Mann-Whitney, one-sided at 5%: one value against 64 runs could never reach 1%."""
    base, new = [value for run in case.base for value in run], case.new[0]
    pairs = len(base) * len(new)
    above = sum((b > a) + (b == a) / 2 for a in base for b in new)
    worse = pairs - above if case.higher_is_better else above
    if len(new) == 1:
        return (pairs - worse + 1) / (pairs + 1) <= 0.05
    return worse - pairs / 2 > 1.645 * math.sqrt(pairs * (len(base) + len(new) + 1) / 12)


def twice(case):
    ratio = median(case.new[0]) / median(case.base[-1])
    return ratio < 0.5 if case.higher_is_better else ratio > 2


def rule_of(is_worse):
    """A rule that looks only for slowdowns, and never asks for more runs."""
    return lambda job: [Verdict("worse" if is_worse(case) else "same") for case in job]


RULES = {
    "measure-widget": Ours(),
    "one-sided 99% t-test": rule_of(t_test),
    "rank test": rule_of(rank_test),
    "twice the previous run": rule_of(twice),
}
