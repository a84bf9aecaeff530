"""Several graded dimensions, followed together."""

from collections.abc import Iterator

from measure_widget.model.evidence import Scorecard
from measure_widget.model.findings import Dimension, ScorecardSummary
from measure_widget.model.numbers import counted
from measure_widget.model.run import Run
from measure_widget.panel.movement import tone_of
from measure_widget.panel.tables import table_view
from measure_widget.panel.views import Block, Cell, Text

_TRENDS = {"down": (-1, "↓ down"), "steady": (0, "→ steady"), "up": (1, "↑ up")}


def summary_blocks(run: Run, summary: ScorecardSummary) -> Iterator[Block]:
    rows = [
        [name, it.n, _mean(it.overall), _mean(it.recent), _trend(it, run.higher_is_better)]
        for name, it in summary.dimensions.items()
    ]
    yield table_view(run.title, ["Dimension", "Runs", "Overall", "Last 5", "Trend"], rows)
    facts = [f"{share:.0%} {outcome}" for outcome, share in summary.outcomes.items()]
    if summary.second_opinions:
        opinions = counted(summary.second_opinions, "second opinion")
        facts.append(f"{summary.drifted:,} of {opinions} drifted by more than a letter")
    if facts:
        yield Text(text=" · ".join(facts), tone="muted")


def score_blocks(scorecard: Scorecard) -> Iterator[Block]:
    """One run's grades, as they were filed."""
    opinions = {"Score": scorecard.scores}
    if scorecard.second_opinion:
        opinions["Second opinion"] = scorecard.second_opinion
    names = dict.fromkeys(name for scores in opinions.values() for name in scores)
    rows = [[name, *(scores.get(name) for scores in opinions.values())] for name in names]
    yield table_view("Scores", ["Dimension", *opinions], rows)
    if scorecard.outcome:
        yield Text(label="Outcome:", text=scorecard.outcome)


def _mean(mean: float) -> Cell | float:
    return Cell(text=f"{mean:.2f}", value=mean) if 0.1 <= abs(mean) < 1000 or not mean else mean


def _trend(dimension: Dimension, higher_is_better: bool | None) -> Cell:
    sign, text = _TRENDS[dimension.trend]
    tone = tone_of(sign, higher_is_better)
    verdict = {"good": f"{text[0]} better", "bad": f"{text[0]} worse"}
    return Cell(text=verdict.get(tone, text), value=sign, tone=tone if sign else "muted")
