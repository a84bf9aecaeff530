"""The grades of a branch's runs, folded into a tally of bounded size."""

from pydantic import Field

from measure_widget.analysis.arithmetic import weighted_mean
from measure_widget.model.evidence import GRADES, Scorecard
from measure_widget.model.fields import Model
from measure_widget.model.findings import Dimension, ScorecardSummary

RECENT = 5
STEADY = 0.15
MAX_DIMENSIONS = 200
MAX_OUTCOMES = 50
_LETTERS = "FDCBA"
_ORDER = ("down", "steady", "up")


class Tally(Model):
    method: str = ""
    """That of the runs which it counts."""
    runs: int = 0
    second_opinions: int = 0
    drifted: int = 0
    outcomes: dict[str, int] = Field(default_factory=dict)
    scores: dict[str, tuple[int, float, list[float]]] = Field(default_factory=dict)
    """Count, mean and newest scores of each dimension; the longest unseen comes first."""

    def add(self, card: Scorecard) -> None:
        self.runs += 1
        self.second_opinions += bool(card.second_opinion)
        self.drifted += _drifted(card)
        if outcome := card.outcome:
            if outcome not in self.outcomes and len(self.outcomes) >= MAX_OUTCOMES:
                outcome = "other"
            self.outcomes[outcome] = self.outcomes.get(outcome, 0) + 1
        for name, score in _points(card).items():
            n, mean, recent = self.scores.pop(name, (0, 0.0, []))
            n += 1
            self.scores[name] = n, mean + (score / n - mean / n), [*recent[1 - RECENT :], score]
        while len(self.scores) > MAX_DIMENSIONS:
            del self.scores[next(iter(self.scores))]

    def summary(self) -> ScorecardSummary:
        dimensions = [(name, _dimension(*tally)) for name, tally in self.scores.items()]
        dimensions.sort(key=_declining_first)
        outcomes = sorted(self.outcomes.items(), key=lambda item: -item[1])
        return ScorecardSummary(
            dimensions=dict(dimensions),
            runs=self.runs,
            outcomes={name: count / self.runs for name, count in outcomes},
            second_opinions=self.second_opinions,
            drifted=self.drifted,
        )


def _points(card: Scorecard) -> dict[str, float]:
    """Each dimension's score. A second opinion takes precedence, even when it is N/A."""
    return {
        name: GRADES[score] if isinstance(score, str) else float(score)
        for name, score in (card.scores | (card.second_opinion or {})).items()
        if score != "N/A"
    }


def _drifted(card: Scorecard) -> bool:
    for name, second in (card.second_opinion or {}).items():
        first = card.scores.get(name)
        if first in GRADES and second in GRADES:
            one, other = (_LETTERS.index(str(grade)[0]) for grade in (first, second))
            if abs(one - other) > 1:
                return True
    return False


def _dimension(n: int, overall: float, newest: list[float]) -> Dimension:
    recent = weighted_mean(newest, [1] * len(newest))
    if n <= RECENT:
        overall = recent
    lead = round(recent - overall, 9)
    return Dimension(
        n=n,
        overall=overall,
        recent=recent,
        trend="up" if lead > STEADY else "down" if lead < -STEADY else "steady",
    )


def _declining_first(item: tuple[str, Dimension]) -> tuple[int, float]:
    found = item[1]
    return _ORDER.index(found.trend), found.recent - found.overall if found.trend == "down" else 0
