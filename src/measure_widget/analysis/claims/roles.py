"""What a figure is doing in its sentence, read from the words around it."""

import re
from typing import Literal

from measure_widget.analysis.claims.figures import Figure
from measure_widget.analysis.words import singular, words

Role = Literal["level", "change", "earlier", "at_least", "at_most", "aside"]

_UP = (
    r"up|rose|risen|rising|grew|grown|growing|growth|increas\w+|climb\w+|jump\w*|gain\w*|added"
    r"|more|higher|larger|bigger|longer|heavier|above|doubled|tripled|rise"
)
_DOWN = (
    r"down|fell|fallen|falling|drop\w*|decreas\w+|declin\w+|shr[aui]nk\w*|reduc\w+|cuts?|sav\w+"
    r"|lost|less|fewer|lower|smaller|shorter|lighter|cheaper|below|halved|dipped|fall|shaved"
)
_MOVED = rf"{_UP}|{_DOWN}|faster|slower|quicker|better|worse|improv\w+|regress\w+|chang\w+"
_MOVED += r"|slow(?:ed|down)|speed-?up|ahead|behind|gap|difference|apart|lift|uplift|extra"
_CHANGE_BEFORE = re.compile(rf"\b(?:by|({_MOVED})(?: (?:by|of|another|a further|is))?) $")
_CHANGE_AFTER = re.compile(rf"(?: [a-z]+)?? ({_MOVED})\b(?! (?:to|from \W?\d))")
_STANDARD = (
    r"target|budget|threshold|limit|sl[oa]|goal|cap|quota|timeout|ttl|deadline|baseline|floor"
    r"|ceiling|gate|objective|forecast|estimate|allowance|capacity|ci|confidence|interval"
    r"|margin of error|deviation|stddev|sd|tolerance|benchmark|mark|window|minimum of|plan"
)
_ASIDE_BEFORE = re.compile(
    rf"""(?:\b(?:(?:{_STANDARD})(?:\ (?:is|was|of|at))?:?
    | last|past|next|first|top|bottom|previous|prior|trailing|every|each|per|all|these|those|its
    | the|our|their|across|among|after|before|within|between|including|excluding|plus|minus|until
    | of\ (?:which|them|these|those)|expected|planned|allowed|required|using|given|if|when|or
    )\ |±\ ?|\+/-\ ?)$
    | \b(?:would|will|could|should|might|must|expect\w*|project(?:ed|ing)|extrapolat\w+|if|not)\b""",
    re.VERBOSE,
)
_ASIDE_AFTER = re.compile(
    rf"""(?:\ [\w-]+)?\ (?:(?:{_STANDARD})\b|ago\b|or\ (?:more|less|fewer)\b)
    | (?:\ \w+)?\ of\ (?:that|it|them|these|those|which)\b | \+""",
    re.VERBOSE,
)
_EARLIER_BEFORE = re.compile(
    r"\b(?:from|previously|formerly|used to \w+|than|versus|vs\.?|against|compared (?:to|with)"
    r"|instead of) $|^was $|\b(?:previous|last|prior) run\b"
)
_EARLIER_AFTER = re.compile(
    r"(?: \w+)? (?:before|previously|earlier|last time|(?:in|on) the (?:previous|last|prior) run)\b"
)
_AT_LEAST = re.compile(
    r"(?:\b(?:over|above|(?:more|greater|longer|slower|higher|larger) than|at least|exceed\w*"
    r"|past|passed|crossed|beyond) |[>≥] ?)$"
)
_AT_MOST = re.compile(
    r"(?:\b(?:under|below|(?:less|fewer|faster|shorter|lower|smaller) than|at most|up to) |[<≤] ?)$"
)
_BASELINE = re.compile(
    r"\b(?:than|since|versus|vs|against|compared|relative|over|from|on|after|with|without|above"
    r"|below|under|behind|ahead|this|in|yoy|mom|wow|qoq|year|month|week|quarter)\b"
)
PREVIOUS_RUN = re.compile(
    r"\b(?:previous|last|prior|earlier) (?:run|time|measurement|reading)\b|\bthan before\W*$"
    r"|\bpreviously\b"
)

LINKING = frozenset(
    """is are was were be been being at to has have had takes take took taking with of now
    currently still only just exactly reached reaches hit hits stands averages averaged averaging
    totals totalled totaled totalling totaling equals costs cost weighs peaked peaks scored scores
    contains holds got gets found counted saw shows reports made remains remain""".split()
)
FILLER = LINKING | frozenset(
    """a an the it its this that there we our they their in on for by from as so and or then
    than about around roughly nearly almost overall altogether total combined together today
    again also already far each per""".split()
)


def role_of(figure: Figure) -> Role:
    before, after = figure.before, figure.after
    if _ASIDE_AFTER.match(after):
        return "aside"
    if _AT_LEAST.search(before) or _AT_MOST.search(before):
        if figure.kind == "ratio" or _CHANGE_AFTER.match(after) or re.search(_MOVED, before[:-10]):
            return "aside"
        return "at_least" if _AT_LEAST.search(before) else "at_most"
    if _ASIDE_BEFORE.search(before):
        return "aside"
    if figure.kind == "ratio" or figure.sign == "+" or _CHANGE_BEFORE.search(before):
        return "change"
    if _EARLIER_BEFORE.search(before) or _EARLIER_AFTER.match(after):
        return "earlier"
    return "change" if _CHANGE_AFTER.match(after) else "level"


def stated_direction(figure: Figure) -> int:
    """1 if the words say that the number went up, -1 if down, 0 if they do not say."""
    if figure.sign:
        return 1 if figure.sign == "+" else -1
    said = _CHANGE_BEFORE.search(figure.before) or _CHANGE_AFTER.match(figure.after)
    word = (said and said[1]) or figure.text.lower()
    return 1 if re.fullmatch(_UP, word) else -1 if re.fullmatch(_DOWN, word) else 0


def names_baseline(figure: Figure) -> bool:
    """Whether a change is said to be against something other than the previous run."""
    if PREVIOUS_RUN.search(figure.sentence):
        return False
    return bool(_BASELINE.search(figure.sentence))


def counted_nouns(figure: Figure) -> set[str]:
    """What a bare number counts: "412 active users" gives `active` and `user`."""
    phrase = re.match(r"(?: [^\W\d][\w-]*){0,3}", figure.after)
    nouns = set()
    for word in words(phrase[0]) if phrase else ():
        if word in FILLER:
            break
        nouns.add(singular(word))
    return nouns


def subject(figure: Figure) -> set[str]:
    """The words of its clause, before it, that could name something."""
    return {
        singular(word)
        for word in words(figure.before)
        if word not in FILLER and not word[0].isdigit() and not re.fullmatch(_MOVED, word)
    }
