"""A run or a card in a few words, for a line of a table."""

from collections import Counter
from datetime import datetime

from measure_widget.analysis.durations import spoken
from measure_widget.analysis.phrases import brief
from measure_widget.model.findings import JudgedQuantity
from measure_widget.model.numbers import counted
from measure_widget.model.quantities import bodies, single_number
from measure_widget.model.run import Run

_NEWS = ("worse", "better", "unsettled")
_WORDS = {"within_noise": "within noise", "unknown": "changed"}


def result(run: Run) -> str:
    if (value := single_number(run)) is not None:
        return spoken(value, run.unit)
    return counted(len(run.values), "value") if run.values else bodies(run)[0]


def change(quantities: list[JudgedQuantity]) -> str:
    """The single number's change, and a count of the named ones' verdicts."""
    parts = [brief(it.delta, it.unit) for it in quantities if it.name is None and it.delta]
    named = [it for it in quantities if it.name and it.delta]
    if len(quantities) == len(named) == 1:
        return brief(named[0].delta, named[0].unit)
    verdicts: Counter[str] = Counter(it.delta.verdict for it in named if it.delta)
    quiet = [verdict for verdict in ("unknown", "within_noise", "unchanged") if verdicts[verdict]]
    shown = [verdict for verdict in _NEWS if verdicts[verdict]] or ([] if parts else quiet)
    parts += (f"{verdicts[verdict]:,} {_WORDS.get(verdict, verdict)}" for verdict in shown)
    return ", ".join(parts)


def local_time(moment: datetime) -> str:
    local = moment.astimezone() if 1970 < moment.year < 9999 else moment
    return local.replace(tzinfo=None).isoformat(" ", "minutes")
