"""Words in names and sentences."""

import re

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_WORD = re.compile(r"[^\W_]+")


def words(text: str) -> list[str]:
    """In lower case; `snake_case` and `camelCase` are taken apart."""
    return _WORD.findall(_CAMEL.sub(" ", text).lower())


def singular(word: str) -> str:
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes")):
        return word[:-2]
    return word if word.endswith(("ss", "us")) else word.removesuffix("s")


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())
