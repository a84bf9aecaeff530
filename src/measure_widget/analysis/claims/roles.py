"""What a figure is doing in its clause, read from the words around it."""

import re
from typing import Literal

from measure_widget.analysis.claims.figures import Figure
from measure_widget.analysis.words import singular, vocabulary, words

Role = Literal["level", "change", "earlier", "at_least", "at_most", "aside"]

_UP = vocabulary(
    "up rose rise risen rising grew grown growing growth increase increased increasing climbed "
    "climbing jump jumped gain gained more higher larger bigger longer heavier above doubled "
    "tripled"
)
_DOWN = vocabulary(
    "down fell fall fallen falling drop drops dropped dropping decrease decreased decline "
    "declined shrank shrunk shrinks reduced reduces reduction cut cuts saved saves saving "
    "savings less fewer lower smaller shorter lighter cheaper below halved dipped shaved"
)
_MOVED = (_UP | _DOWN) | vocabulary(
    "faster slower quicker better worse improved improves improvement regressed regression "
    "change slowed slowdown speedup ahead behind gap difference apart lift uplift extra "
    "off short"
)
_LIMITS = vocabulary(
    "target budget threshold limit slo sla goal cap quota timeout ttl deadline baseline floor "
    "ceiling gate objective forecast estimate allowance capacity confidence interval deviation "
    "stddev sd tolerance mark window left free spare headroom"
)
# "The last 30", "across 12" and "fixed 12" pick out a part, a scope or a flow.
_INTRODUCES_ASIDE = vocabulary(
    "last past next first top bottom previous prior trailing every each per these those its "
    "the our their across among after within between including excluding plus minus "
    "until which them planned allowed required using given when or "
    "add adds added fixed fixes removed removes closed closes resolved freed"
)
_NOT_ASSERTED = vocabulary(
    "would will could should might must expect expected projected if unless not ranged ranges "
    "before without"
)
LINKING = vocabulary(
    "is are was were be been being at to by from has have had takes take took taking now "
    "currently still only just exactly reached reaches hit hits stands averages averaged "
    "averaging total totals totalled totaled totalling totaling equals costs cost weighs peaked "
    "peaks scored scores contains holds got gets found counted saw shows reports made remains "
    "remain"
)
FILLER = LINKING | vocabulary(
    "a an the it its this that there we our they their in on for of with as so and or then than "
    "about around roughly nearly almost overall altogether combined together today again "
    "also already far each per all"
)

_IDIOM = re.compile(r"\b(?:ma[kd]|tak|took|eat)\w* up\b")
_NAMING = (["is"], ["was"], ["of"], ["at"], ["to"])  # "The target is 5", "a budget of 5".
_NOT_THE_WHOLE = re.compile(
    r"\+|(?: \w+)? (?:ago|or (?:more|less|fewer)|of (?:that|it|them|these|those|which))\b"
)
_BOUND = re.compile(
    r"(?:\b(?P<least>over|above|(?:more|greater|longer|slower|higher|larger) than|at least"
    r"|exceed\w*|passed|crossed|beyond)|\b(?:under|below|at most|(?<!is )(?<!went )up to"
    r"|(?:less|fewer|faster|shorter|lower|smaller) than)|(?P<sign>[>≥])|[<≤]) ?$"
)
_EARLIER_BEFORE = re.compile(
    r"\b(?:from|previously|formerly|used to \w+|than|versus|vs\.?|against|compared (?:to|with)"
    r"|instead of) $|^was $|\b(?:previous|last|prior) run(?:'s| was| took| had) $"
)
_EARLIER_AFTER = re.compile(
    r"(?: \w+)? (?:before|previously|earlier|last time|(?:in|on) the (?:previous|last|prior) run)\b"
)


def role_of(figure: Figure) -> Role:
    before, after = words(figure.before), _next_words(figure)
    if _LIMITS.intersection(after) or _NOT_THE_WHOLE.match(figure.after):
        return "aside"
    if figure.before.endswith(("±", "± ", "+/- ")) or _NOT_ASSERTED.intersection(before):
        return "aside"
    if bound := _BOUND.search(figure.before):
        moved = _MOVED.intersection([*words(figure.before[: bound.start()]), *after])
        if moved or figure.kind == "ratio":
            return "aside"
        return "at_least" if bound["least"] or bound["sign"] else "at_most"
    if figure.kind == "ratio":
        return "change"
    last, named = before[-1:], before[-2:] if before[-1:] in _NAMING else before[-1:]
    if _INTRODUCES_ASIDE.intersection(last) or _LIMITS.intersection(named):
        return "aside"
    if figure.text[0] == "+" or last == ["by"] or _change_word(figure):
        return "change"
    if figure.kind != "count" and _is_attribute(figure, before, after):
        return "aside"
    if _EARLIER_BEFORE.search(figure.before) or _EARLIER_AFTER.match(figure.after):
        return "earlier"
    return "level"


def _is_attribute(figure: Figure, before: list[str], after: list[str]) -> bool:
    """As in "a 200 MB file", or "40 s of the build"."""
    has_article = {"a", "an", "the"}.intersection(before[-2:]) and before[-1] not in LINKING
    is_part = figure.kind != "percent" and figure.after.startswith(" of the ")
    return bool(has_article and after) or is_part


def _next_words(figure: Figure) -> list[str]:
    """Up to two, and none beyond a filler such as "in"."""
    phrase = re.match(r"(?: [^\W\d][\w-]*){0,2}", figure.after)
    found = words(phrase[0]) if phrase else []
    return found[: next((i for i, word in enumerate(found) if word in FILLER), None)]


def _change_word(figure: Figure) -> str | None:
    """The "fell" of "fell by 5%", or the "faster" of "5% faster"."""
    before = words(_IDIOM.sub("", figure.before))
    if before[-1:] in (["by"], ["of"], ["another"]):
        before.pop()
    if before and before[-1] in _MOVED:
        return before[-1]
    for word in _next_words(figure):
        if word in _MOVED and not re.search(rf"{word} (?:to|from \W?\d)", figure.after):
            return word
    return None


def stated_direction(figure: Figure) -> int:
    """1 if the words say that the number went up, -1 if down, 0 if they do not say."""
    if figure.text[0] in "+-−":
        return 1 if figure.text[0] == "+" else -1
    word = _change_word(figure) or figure.text
    return 1 if word in _UP else -1 if word in _DOWN else 0


def counted_nouns(figure: Figure) -> set[str]:
    """What a bare number counts: "412 active users" gives `active` and `user`."""
    return {singular(word) for word in _next_words(figure) if word not in _MOVED}


def subject(figure: Figure) -> set[str]:
    """The words of its clause, before it, that could name something."""
    return {
        singular(word)
        for word in words(figure.before)
        if word not in FILLER and word not in _MOVED and not word[0].isdigit()
    }
