"""Words in names and sentences."""

import re


def words(text: str) -> list[str]:
    """In lower case; `snake_case` and `camelCase` are taken apart."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).lower())


def singular(word: str) -> str:
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes")):
        return word[:-2]
    return word if word.endswith(("ss", "us")) else word.removesuffix("s")
