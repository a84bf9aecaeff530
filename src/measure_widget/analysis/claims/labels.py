"""Which of the data's labels a claim mentions."""

import re
from collections.abc import Iterable

from measure_widget.analysis.words import MONTHS

_MAX_NAMED = 50
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_SPELLED_OUT = {name[:3]: name for name in (*MONTHS, *_DAYS)}
_DATE = re.compile(r"\d{4}-(0[1-9]|1[0-2])(?:-(\d\d))?")


class Mentions:
    """Goes through the labels once, so that looking at one sentence is cheap."""

    def __init__(self, claim: str, labels: Iterable[str]) -> None:
        claim = claim.lower()
        self._forms: dict[str, list[str]] = {}
        for label in labels:
            forms = [form for form in _forms(label) if form and form in claim]
            if forms and _occurs(forms, claim):
                self._forms[label] = forms
                if len(self._forms) == _MAX_NAMED:
                    break

    def within(self, text: str) -> set[str]:
        return {label for label, forms in self._forms.items() if _occurs(forms, text)}


def _occurs(forms: list[str], text: str) -> bool:
    for form in forms:
        at = text.find(form)
        while at >= 0:
            opens = at == 0 or not (text[at - 1].isalnum() or text[at - 1] in ".,_")
            if opens and not re.match(r"[^\Ws]|s\w|[.,]\d|[%×]", text[at + len(form) :][:2]):
                return True
            at = text.find(form, at + 1)
    return False


def _forms(label: str) -> list[str]:
    """The label itself, its last part, and its spoken forms: "March" for 2026-03."""
    if date := _DATE.match(label):
        month, day = MONTHS[int(date[1]) - 1], int(date[2] or 1)
        names = [month, month[:3]]
        days = [form for name in names for form in (f"{name} {day}", f"{day} {name}")]
        return [date[0], *days, *(names if day == 1 else ())]
    spaced = label.replace("_", " ").replace("-", " ")
    return [label, label.rpartition("/")[2], spaced, _SPELLED_OUT.get(label, "")]
