"""The judge's answers in words. Every interface uses these, so all say the same."""

import math
from collections import Counter

from measure_widget.analysis.arithmetic import percent_change
from measure_widget.analysis.durations import is_seconds, spoken, spoken_range
from measure_widget.model.content import Content
from measure_widget.model.findings import Delta, Drift, JudgedQuantity
from measure_widget.model.numbers import counted, format_signed
from measure_widget.model.quantities import bodies, single_number, tracked
from measure_widget.model.units import is_percent

_NEWS = ("worse", "better", "unsettled")
_VERDICTS = {"within_noise": "within noise", "unknown": ""}


def change_text(absolute: float, percent: float | None, unit: str | None) -> str:
    """A change in a percentage is in points, since a percentage of one is easily misread."""
    if is_percent(unit):
        return f"{format_signed(absolute, 2 if abs(absolute) < 1 else 3)} pp"
    if percent is None:
        return f"{format_signed(absolute)} {unit or ''}".strip()
    return f"{format_signed(percent, 2 if abs(percent) < 10 else 3)}%"


def verdict_text(delta: Delta) -> str:
    return _VERDICTS.get(delta.verdict, delta.verdict)


def judged_change(delta: Delta, unit: str | None) -> str:
    """The change that the verdict is about: from the base to the new level."""
    return change_text(delta.level - delta.base, percent_change(delta.base, delta.level), unit)


def interval_text(delta: Delta, unit: str | None) -> str:
    """Empty for an exact number."""
    if delta.low is None or delta.high is None or delta.low == delta.high:
        return ""
    ends = (change_text(it / 100 * abs(delta.base), it, unit) for it in (delta.low, delta.high))
    return " to ".join(ends)


def drift_text(drift: Drift, unit: str | None) -> str:
    total = change_text(drift.after - drift.before, drift.percent, unit)
    return f"drift: {total} over {drift.runs} runs"


def more_runs_text(delta: Delta) -> str:
    here = f"{counted(delta.more_runs - delta.more_base_runs, 'more run')}"
    return f"{here} here and {delta.more_base_runs} of the base" if delta.more_base_runs else here


def brief(delta: Delta | None, unit: str | None) -> str:
    """For a row of a table, such as `+12% worse`."""
    if delta is None:
        return ""
    size = change_text(delta.absolute, delta.percent, unit)
    if delta.verdict == "unchanged":
        text = "unchanged" if delta.absolute == 0 else f"unchanged ({size} since other code)"
    elif delta.verdict in ("better", "worse", "unsettled") and _rests_on_more(delta):
        judged = judged_change(delta, unit)
        is_near = 0.7 < delta.absolute / ((delta.level - delta.base) or math.inf) < 1.4
        against = "" if is_near else f"; {judged} against {spoken(delta.base, unit)},"
        text = f"{size}{against} {delta.verdict}"
    else:
        text = f"{size} {verdict_text(delta)}".strip()
    return f"{text}; {drift_text(delta.drift, unit)}" if delta.drift else text


def briefs(quantities: list[JudgedQuantity]) -> str:
    """For a whole card: its single number's change, and a count of the named ones' verdicts."""
    judged = [(it, it.delta) for it in quantities if it.delta]
    parts = [
        brief(delta, it.unit) for it, delta in judged if it.name is None or len(quantities) == 1
    ]
    verdicts: Counter[str] = Counter(delta.verdict for it, delta in judged if it.name)
    shown = [verdict for verdict in _NEWS if verdicts[verdict]] if len(quantities) > 1 else []
    if not (parts or shown):
        shown = list(verdicts)
    parts += (f"{verdicts[it]:,} {_VERDICTS.get(it, it) or 'changed'}" for it in shown)
    return ", ".join(parts)


def result_text(run: Content) -> str:
    """What a run found, in a few words."""
    if (value := single_number(run)) is not None:
        return spoken(value, run.unit)
    named = tracked(run)
    text = ", ".join(f"{it.name} {spoken(it.value, it.unit)}" for it in named[:3])
    if named and len(named) <= 3 and len(text) <= 50:
        return text
    return counted(len(named), "number") if named else bodies(run)[0]


def sentence(delta: Delta, unit: str | None, base: str | None = None) -> str:
    """Against the previous run or, if one is named, a base branch."""
    size = change_text(delta.absolute, delta.percent, unit)
    if delta.verdict == "unchanged" and delta.absolute == 0:
        parts = [f"the same as {base or 'the previous run'}"]
    else:
        parts = [f"{size} against {base}" if base else f"{size} since the previous run"]
        parts += filter(None, [_finding(delta, unit)])
    if delta.verdict == "unsettled":
        parts.append(f"needs {more_runs_text(delta)}")
    if delta.drift:
        parts.append(drift_text(delta.drift, unit))
    return " · ".join(parts)


def _rests_on_more(delta: Delta) -> bool:
    """Whether the verdict is about another change than that since the previous run."""
    judged = delta.level - delta.base
    return abs(judged - delta.absolute) > 1e-9 * max(abs(delta.level), abs(delta.base))


def _finding(delta: Delta, unit: str | None) -> str:
    if delta.verdict == "unchanged":
        return "that was of other code, and this code is unchanged"
    if delta.verdict == "within_noise" and delta.usual_range and delta.runs == 1:
        # Seconds are named, since the headline may be in another unit of time.
        span = spoken_range(*delta.usual_range, unit if is_seconds(unit) else None)
        return f"within noise (usually {span})"
    verdict, interval = verdict_text(delta), interval_text(delta, unit)
    if interval and not verdict and not _rests_on_more(delta):
        return f"interval {interval}"
    interval = f" ({interval})" if interval else ""
    if not _rests_on_more(delta):
        return verdict + interval
    over = f" over {delta.runs} runs" if delta.runs > 1 else ""
    change = f"{judged_change(delta, unit)}{interval}{over} against {spoken(delta.base, unit)}"
    return f"{verdict}: {change}" if verdict else change
