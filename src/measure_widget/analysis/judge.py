"""The one judge: whether a quantity changed, by how much, and how sure that is.

Cards, the terminal, MCP replies, exports and `check` only format what it says.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

from measure_widget.analysis.arithmetic import difference, finite, percent_change
from measure_widget.analysis.cases import Case
from measure_widget.analysis.nature import Z, is_familiar
from measure_widget.analysis.noise import (
    ALONE,
    MATTERS,
    Side,
    Suite,
    Weighing,
    drift,
    is_wild,
    suite_of,
    weigh,
)
from measure_widget.model.findings import Delta, Drift, JudgedQuantity, Verdict
from measure_widget.model.numbers import median
from measure_widget.model.quantities import tracked
from measure_widget.model.run import Run

_DOUBTED = ("better", "worse", "unsettled")


def judge(run: Run, cases: list[Case]) -> list[JudgedQuantity]:
    """Each of the run's tracked quantities, with its delta if it has a case."""
    return _judge_in(_suite_of(cases), run, cases)


def judge_job(job: Sequence[tuple[Run, list[Case]]]) -> list[list[JudgedQuantity]]:
    """The runs of one job share a machine, and the chance that one of their numbers strays.

    Each delta is the one that its run gets by itself, unless the job as a whole overrules it.
    """
    suite = _suite_of([case for _, cases in job for case in cases])
    judged = []
    for run, cases in job:
        alone = judge(run, cases)
        if suite != _suite_of(cases):
            doubted = {it.name for it in alone if it.delta and it.delta.verdict in _DOUBTED}
            again = _judge_in(suite, run, [it for it in cases if it.quantity.name in doubted])
            for one, other in zip(alone, again, strict=True):
                if one.delta and other.delta and one.delta.verdict != other.delta.verdict:
                    other.delta.alone, one.delta = one.delta.verdict, other.delta
        judged.append(alone)
    return judged


def _suite_of(cases: list[Case]) -> Suite:
    return suite_of(
        [
            (case.base, case.new, case.quantity.higher_is_better)
            for case in cases
            if case.noisy and case.on_machine and case.quantity.higher_is_better is not None
        ]
    )


def _judge_in(suite: Suite, run: Run, cases: list[Case]) -> list[JudgedQuantity]:
    deltas = {case.quantity.name: _delta(case, suite) for case in cases}
    return [
        JudgedQuantity(name=it.name, value=it.value, unit=it.unit, delta=deltas.get(it.name))
        for it in tracked(run)
    ]


def direction(change: float, higher_is_better: bool | None) -> Verdict:
    if change == 0:
        return "unchanged"
    if higher_is_better is None:
        return "unknown"
    return "better" if (change > 0) == higher_is_better else "worse"


def _delta(case: Case, suite: Suite) -> Delta | None:
    found = _weigh_noisy(case, suite) if case.noisy else _weigh_exact(case)
    if case.noisy and case.previous is None:
        found = _doubting_the_base(found, case.base.values[-1])
    before, after = case.previous, case.quantity.value
    if before is None:
        before, after = found.base, found.new
    change = difference(before, after)
    if change is None or difference(found.base, found.new) is None:
        return None
    verdict = _verdict(found, case.quantity.higher_is_better, change)
    least, most = case.bounds
    asked: dict[str, Any] = {}
    if verdict == "unsettled":
        of_base = found.more_base if case.base_commit and not case.same_code else 0
        asked = {"more_runs": found.more_new + of_base, "more_base_runs": of_base}
    return Delta(
        absolute=change,
        percent=percent_change(before, after),
        verdict=verdict,
        usual_range=found.usual and (max(found.usual[0], least), min(found.usual[1], most)),
        base=found.base,
        level=found.new,
        low=_percent_of(max(found.low, least - found.base), found.base),
        high=_percent_of(min(found.high, most - found.base), found.base),
        base_runs=len(case.base.values),
        runs=len(case.new.values),
        base_commit=case.base_commit,
        same_code=case.same_code,
        drift=_drift(case.history),
        **asked,
    )


def _verdict(found: Weighing, higher_is_better: bool | None, change: float) -> Verdict:
    if found.outcome in ("higher", "lower"):
        return direction(1 if found.outcome == "higher" else -1, higher_is_better)
    is_level = difference(found.base, found.new) == 0
    if is_level and (change == 0 or found.low == found.high):
        return "unchanged"
    if found.outcome == "within_noise":
        return "within_noise"
    # More runs are not worth asking for if they could show nothing to be better or worse.
    return "unknown" if higher_is_better is None else "unsettled"


def _weigh_noisy(case: Case, suite: Suite) -> Weighing:
    weighed = partial(
        weigh,
        suite=suite if case.on_machine else ALONE,
        higher_is_better=bool(case.quantity.higher_is_better),
        on_machine=case.on_machine,
    )
    found = weighed(case.base, case.new)
    *others, latest = runs = case.new.values
    if not others and is_familiar(case.base.values, latest):
        low, high = min(found.low, 0), max(found.high, 0)
        return found._replace(outcome="within_noise", low=low, high=high)
    if found.outcome in ("higher", "lower"):
        return found
    if len(runs) <= 3 and is_wild(runs):
        # Their average is like none of them. Until more runs tell, the middle or newest speaks.
        level = latest if len(runs) == 2 else median(runs)
        low, high = (end(*runs, found.base) - found.base for end in (min, max))
        return found._replace(outcome="unsettled", new=level, low=low, high=high, more_new=1)
    if case.same_code and abs(found.new - found.base) <= MATTERS * abs(found.base):
        return found._replace(outcome="within_noise")  # There is no change of code to settle.
    if found.outcome == "within_noise" and len(others) > 1:
        # The code is the same, but the data or an untracked file may not be.
        last = weighed(Side(others, len(others), 0), Side([latest], 1, case.new.error))
        if last.outcome in ("higher", "lower"):
            return found._replace(outcome="unsettled", more_new=1)
    return found


def _doubting_the_base(found: Weighing, newest: float) -> Weighing:
    """If the base's newest run has left its level, that is a stumble or the new level.

    Where the verdict depends on which, only another run of the base can tell.
    """
    if not is_wild([found.base, newest]):
        return found
    is_change, is_rise = is_wild([found.new, newest]), found.new > newest
    if found.outcome == (("higher" if is_rise else "lower") if is_change else "within_noise"):
        return found
    low, high = (end(found.new - newest, found.new - found.base, 0) for end in (min, max))
    return Weighing("unsettled", newest, found.new, low, high, None, more_new=1, more_base=1)


def _weigh_exact(case: Case) -> Weighing:
    """Any change is real, unless the two runs' own sampling errors cover it."""
    before, after = case.base.values[-1], case.new.values[-1]
    change = difference(before, after) or 0.0
    reach = Z * math.hypot(case.base.error, case.new.error)
    found = Weighing("within_noise", before, after, change - reach, change + reach, None, 0, 0)
    if abs(change) <= reach:
        return found
    return found._replace(outcome="higher" if change > 0 else "lower")


def _percent_of(change: float, base: float) -> float | None:
    return finite(change / abs(base) * 100) if base else None


def _drift(history: list[float]) -> Drift | None:
    if not (found := drift(history)):
        return None
    runs, before, after = found
    return Drift(runs=runs, before=before, after=after, percent=percent_change(before, after))
