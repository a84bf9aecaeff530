"""The figures that a claim states, each with its unit, its precision and the words around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from measure_widget.analysis.words import MONTHS
from measure_widget.model.units import is_percent, measure_of

MAX_FIGURES = 20
ROUND = 0.05
"""The most that a round number, or one with its decimals cut off, may be off."""
HEDGED = 0.12
"""How far off a figure may be after "about" or "~"."""

_MONTH = "(?:{})".format("|".join(f"{m[:3].title()}(?:{m[3:]}|t)?\\b" for m in MONTHS))
_DAYS = r"\d\d?(?:\ ?[-–]\ ?\d\d?)?"
_TOKEN = re.compile(
    rf"""(?=[-+−$€£¥.\d`"A-Zdth])(?:
    # Code, addresses, dates, versions and times of day hold digits, but no figures.
    `[^`]*` | "[^"]*" | https?://\S+ | \d{{4}}-W?\d\d(?:-\d\d)?(?:T\S+)? | \d+(?:\.\d+){{2,}}
    | \d+:\d\d(?::\d\d)? | \d+/\d+/\d+
    | \b{_MONTH}\.?\ {_DAYS}\b(?![.,]\d|%) | \b{_DAYS}\ {_MONTH}
    | (?<![\w.#@/^=+−-])(?<!\d[,–])(?P<sign>[-+−])?(?P<money>[$€£¥])?
      (?P<whole>\d{{1,3}}(?:[,\u202f\xa0]\d{{3}}){{1,9}}|\d{{1,30}}|(?=\.\d))
      (?:\.(?P<decimals>\d{{1,30}}))?(?:e(?P<power>[-+]?\d\d?)\b)?
      (?P<scale>(?:[kKM]|bn|(?(money)[Bm]|(?!)))\b|\ (?:thousand|million|billion|trillion)\b)?
      (?=(?P<unit>[ \xa0\u202f]?(?:[%×€£]|percentage\ points?|per\ cent|[^\W\d_]+))?)
    | \b(?P<multiple>doubled|tripled|halved|twice(?=\ (?:as|the)\b))\b)""",
    re.VERBOSE,
)
_GLUED = re.compile(r"(?<=\d[hm])(?=\d+(?:\.\d+)?[ms]\b|\d+m\d)")  # 2m43s
_IN_A_NAME = re.compile(r"[\w-]|[,./–]\d")  # 3rd, 8-core, 10-20
_OCCASIONS = re.compile(r"\W*$|[,.;:)]| (?!as|the|that|more|less|\w+(?<!ov)(?<!aft)(?<!p)er\b)")
_SCALES = {"": 1, "k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "trillion": 1e12}
_MULTIPLES = {"doubled": 2, "twice": 2, "tripled": 3, "halved": 2}
_KINDS = {
    word: kind
    for kind, names in {
        "points": "pp ppt pts point points",
        "ratio": "x × fold",
        "money": "€ £ $ ¥ usd eur gbp dollar dollars euro euros",
    }.items()
    for word in names.split()
}
_CLAUSE_END = re.compile(r"[(—]|, | [-–] | (?:and|but|while|whereas|although|though|so) ")
_BRACKETED = re.compile(r" ?\([^()]*\)")
_SENTENCE_END = re.compile(r"(?<!\bvs)(?<!\bi\.e)(?<!\be\.g)(?<!approx)[.!?;](?:\s|$)")
_HEDGE = re.compile(
    r"(?:\b(?:about|around|roughly|approx\w*\.?|nearly|almost|some|circa|close to|near"
    r"|just (?:under|over|above|below|short of)|a (?:little|bit) (?:under|over)) |[~≈] ?)$"
)
_BOUNDS = ("under ", "below ", "over ", "above ", "than ")


@dataclass(eq=False)
class Figure:
    text: str
    kind: str
    """time, bytes, percent, points, ratio, money or count."""
    written: float
    """The number alone, without its sign or unit."""
    size: float
    """What its unit, or its "k" or "million", is worth. Time is in seconds."""
    step: float
    """The size of its last written digit."""
    slack: float
    """How far off it may be as a round or hedged number, as a fraction."""
    start: int
    end: int
    before: str = ""
    """Its clause up to here, in lower case and without a hedge such as "about"."""
    after: str = ""
    """The rest of its sentence, in lower case. For a count, it starts with what is counted."""
    clause: str = ""
    sentence: str = ""
    is_bracketed: bool = False

    @property
    def amount(self) -> float:
        return self.written * self.size

    def reads_as(self, number: float, slack: float = 0.0) -> bool:
        """Whether `number`, rounded or cut short, could be written as this figure."""
        gap = abs(number) / self.size - self.written
        reach = max(self.step * 0.5001, self.written * max(self.slack, slack))
        return -reach <= gap <= max(reach, min(self.step * 0.9999, self.written * ROUND))


@lru_cache(maxsize=1024)
def kind_of(unit: str) -> tuple[str, float]:
    """The kind of figure that a unit makes, and its size in that kind's base unit."""
    if is_percent(unit):
        return "percent", 1
    word = unit.lower().removeprefix("percentage ")
    return measure_of(unit) or (_KINDS.get(word, "count"), 1)


def figures(claim: str) -> list[Figure]:
    claim = _GLUED.sub(" ", claim)
    found: list[Figure] = []
    for figure in _scan(claim):
        if found and _continues(last := found[-1], figure, claim[last.end : figure.start]):
            figure.written += last.amount / figure.size
            figure.slack *= 1 - last.amount / figure.amount
            figure.start = found.pop().start
            figure.text = claim[figure.start : figure.end]
        elif len(found) == MAX_FIGURES:
            break
        found.append(figure)
    for figure in found:
        opening = _SENTENCE_END.split(claim[: figure.start])[-1].lower()
        figure.after = _SENTENCE_END.split(claim[figure.end :], maxsplit=1)[0].lower()
        figure.sentence = opening + figure.text.lower() + figure.after
        opening = _BRACKETED.sub("", opening)
        figure.is_bracketed = "(" in opening
        figure.before, hedged = _HEDGE.subn("", _CLAUSE_END.split(opening)[-1])
        rest = _CLAUSE_END.split(figure.after, maxsplit=1)[0]
        figure.clause = figure.before + figure.text.lower() + rest
        figure.slack = max(figure.slack, HEDGED * hedged)
        if figure.before.endswith(_BOUNDS):  # "Under 1 s" is not 1.4 s, rounded.
            figure.step = min(figure.step, figure.written * ROUND)
    return found


def _continues(last: Figure, figure: Figure, between: str) -> bool:
    """`2 min 43 s` is one figure."""
    both_times = last.kind == figure.kind == "time" and last.written > 0
    return both_times and between in (" ", " and ", ", ") and figure.amount < last.size


def _scan(claim: str) -> Iterator[Figure]:
    for match in _TOKEN.finditer(claim):
        start, end = match.span()
        if multiple := match["multiple"]:
            yield Figure(multiple, "ratio", _MULTIPLES[multiple], 1, 0, 0.2, start, end)
        if match["whole"] is None:
            continue
        kind, size = _unit(match)
        if kind != "count" and not match["money"]:
            end = match.end("unit")
        if _IN_A_NAME.match(claim, end):
            continue
        whole, decimals = "".join(filter(str.isdigit, match["whole"])), match["decimals"] or ""
        power = int(match["power"] or 0)
        written = float(f"0{whole}.{decimals}e{power}")
        zeros = 0 if decimals else len(whole) - len(whole.rstrip("0"))
        slack = min(ROUND, 10**zeros / 2 / written) if zeros and written else 0
        size *= _SCALES.get((match["scale"] or "").strip().lower(), 1e9)
        step = 10.0 ** (power - len(decimals))
        yield Figure(claim[start:end], kind, written, size, step, slack, start, end)


def _unit(match: re.Match[str]) -> tuple[str, float]:
    if match["money"]:
        return "money", 1
    word, claim = (match["unit"] or "").strip(), match.string
    if word == "m" and re.search(r"\d ?h \d+ ?m|\d ?m [\d.]+ ?s", claim):
        return "time", 60
    if word == "times" and not _OCCASIONS.match(claim, match.end("unit")):
        return "ratio", 1
    return kind_of(word)
