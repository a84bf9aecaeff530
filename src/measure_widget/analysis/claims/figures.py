"""The figures that a claim states, each with its unit, its precision and the words around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from measure_widget.analysis.units import is_percent, measure_of

MAX_FIGURES = 30

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\b\.?"
# Dates, times of day, versions, code and addresses hold digits, but no figures.
_NOT_FIGURES = re.compile(
    rf"""`[^`]*` | "[^"]*" | \w+://\S+ | \d{{4}}-W?\d\d(?:-\d\d)?(?:T\S+)? | \d+(?:\.\d+){{2,}}
    | \d+:\d\d(?::\d\d)? | \d+/\d+/\d+
    | \b{_MONTH}\ \d\d?(?:\ ?[-–]\ ?\d\d?)?\b(?![.,]\d|%) | \b\d\d?(?:\ ?[-–]\ ?\d\d?)?\ {_MONTH}""",
    re.VERBOSE,
)
_FIGURE = re.compile(
    r"""(?<![\w.#@/^=+−-])(?<!\d[,–])(?P<sign>[-+−])?(?P<money>[$€£¥])?
    (?P<digits>(?:\d{1,3}(?:[,\u202f\xa0]\d{3})+|\d{1,30})(?:\.\d{1,30})?(?:e[-+]?\d\d?\b)?|\.\d{1,30})
    (?P<scale>(?:[kKM]|bn|(?(money)[Bm]|(?!)))\b|\ (?:thousand|million|billion|trillion)\b)?
    (?:(?P<gap>[ \xa0\u202f])?(?P<word>%|×|[€£]|percentage\ points?|per\ cent|[^\W\d_]+))?
    | \b(?P<multiple>[Dd]oubled|[Tt]ripled|[Hh]alved|twice(?=\ (?:as|the)\b))\b""",
    re.VERBOSE,
)
_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "trillion": 1e12}
_MULTIPLES = {"doubled": 2, "twice": 2, "tripled": 3, "halved": 2}
_KINDS = {
    word: kind
    for kind, names in {
        "points": "pp ppt pts point points",
        "ratio": "x × fold times",
        "money": "€ £ $ ¥ usd eur gbp dollar dollars euro euros",
    }.items()
    for word in names.split()
}
_CLAUSE_END = re.compile(r"[;(—]|[,.!?] | [-–] | (?:and|but|while|whereas|which|although|though) ")
_SENTENCE_END = re.compile(r"[.!?;](?: |$)")
_HEDGE = re.compile(
    r"(?:\b(?:about|around|roughly|approx\w*\.?|nearly|almost|some|circa|close to|near"
    r"|just (?:under|over|above|below|short of)|a (?:little|bit) (?:under|over)) |[~≈] ?)$"
)


@dataclass
class Figure:
    text: str
    kind: str
    """time, bytes, percent, points, ratio, money or count."""
    amount: float
    """Without its sign; in seconds or bytes for those kinds."""
    written: float
    """The number alone, whatever its unit."""
    step: float
    """The size of the last written digit, in the unit of `amount`."""
    slack: float
    """How far off it may be as a round or hedged number, as a fraction of `amount`."""
    sign: str
    before: str
    """Its clause up to here, in lower case and without a hedge such as "about"."""
    after: str
    """The rest of its sentence, in lower case. For a count, it starts with what is counted."""
    sentence: str
    start: int
    end: int

    def reads_as(self, number: float, slack: float = 0.0) -> bool:
        """Whether `number`, rounded or cut short, could be written as this figure."""
        gap = abs(number) - self.amount
        reach = self.amount * max(self.slack, slack, 1e-9)
        return -max(self.step * 0.5001, reach) <= gap <= max(self.step * 0.9999, reach)


def kind_of(unit: str) -> tuple[str, float]:
    """The kind of figure that a unit makes, and its size in that kind's base unit."""
    if is_percent(unit):
        return "percent", 1
    word = unit.lower().removeprefix("percentage ")
    return measure_of(unit) or (_KINDS.get(word, "count"), 1)


def figures(claim: str) -> list[Figure]:
    claim = re.sub(r"(?<=\d[hm])(?=\d+(?:\.\d+)?[ms]\b|\d+m\d)", " ", claim)  # 2m43s
    masked = _NOT_FIGURES.sub(lambda match: "_" * len(match[0]), claim)
    found: list[Figure] = []
    for figure in _scan(claim, masked):
        last = found[-1] if found else None
        if last and _continues(last, figure, claim[last.end : figure.start]):
            last.text, last.end, last.after = (
                claim[last.start : figure.end],
                figure.end,
                figure.after,
            )
            last.amount, last.step = last.amount + figure.amount, figure.step
        elif len(found) == MAX_FIGURES:
            break
        else:
            found.append(figure)
    return found


def _continues(last: Figure, figure: Figure, between: str) -> bool:
    """`2 min 43 s` is one figure."""
    both_times = last.kind == figure.kind == "time"
    return both_times and between in (" ", " and ", ", ") and figure.amount < last.step


def _scan(claim: str, masked: str) -> Iterator[Figure]:
    for match in _FIGURE.finditer(masked):
        if word := match["multiple"]:
            written = _MULTIPLES[word.lower()]
            yield _placed(claim, match, match.end(), "ratio", written, 1, 0, 0.2)
            continue
        digits = re.sub(r"[,\u202f\xa0]", "", match["digits"])
        word, scale = match["word"] or "", (match["scale"] or "").strip().lower()
        kind, size = ("money", 1.0) if match["money"] else kind_of(word)
        if word == "m" and re.search(r"\d ?h \d+ ?m|\d ?m [\d.]+ ?s", masked):
            kind, size = "time", 60
        has_unit = kind != "count" and not match["money"]
        end = match.end() if has_unit else match.end("scale" if scale else "digits")
        if re.match(r"[\w-]|[,./–]\d", masked[end : end + 2]):
            continue  # Part of a name, a range or an adjective: 3rd, 10-20, 8-core.
        size *= _SCALES.get(scale, 1e9) if scale else 1
        whole, _, decimals = digits.partition("e")[0].partition(".")
        step = 10.0 ** (int(digits.partition("e")[2] or 0) - len(decimals))
        zeros = 0 if decimals else len(whole) - len(whole.rstrip("0"))
        written = float(digits)
        slack = min(0.05, 10**zeros / 2 / written) if zeros and written else 0
        yield _placed(claim, match, end, kind, written, size, step, slack)


def _placed(
    claim: str,
    match: re.Match[str],
    end: int,
    kind: str,
    written: float,
    size: float,
    step: float,
    slack: float,
) -> Figure:
    start = match.start()
    opening = _SENTENCE_END.split(claim[:start])[-1].lower()
    before, hedges = _HEDGE.subn("", _CLAUSE_END.split(opening)[-1])
    after = _SENTENCE_END.split(claim[end:], maxsplit=1)[0].lower()
    return Figure(
        text=claim[start:end],
        kind=kind,
        amount=written * size,
        written=written,
        step=step * size,
        slack=max(slack, 0.12 * hedges),
        sign=(match["sign"] or "").replace("−", "-"),
        before=before,
        after=after,
        sentence=opening + claim[start:end].lower() + after,
        start=start,
        end=end,
    )
