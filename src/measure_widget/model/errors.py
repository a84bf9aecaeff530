"""Errors that a user can cause. Their text names the cause and the way out."""

from collections.abc import Iterable


class MeasureError(Exception):
    """The base of every error that is shown without a traceback."""


class FilingError(MeasureError, ValueError):
    """A filing was refused, and nothing was stored."""


class NotFoundError(MeasureError, LookupError):
    """No such measurement, run or project."""


class StoreError(MeasureError):
    """The store cannot be opened, read or written."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence suggesting the nearest choices, or nothing."""
    from difflib import get_close_matches

    near = get_close_matches(word[:100], list(choices), n=2, cutoff=0.6)
    return f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
