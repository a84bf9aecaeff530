"""Local paths in filed text, such as a query's. They travel as marks, which a pull fills in.

So no path leaves, and the same command in two clones is still the same query.
"""

import re
from functools import cache
from pathlib import Path, PurePath
from typing import Any

from pydantic_core import to_json

from measure_widget.model import limits
from measure_widget.model.run import Provenance
from measure_widget.project.scope import printable
from measure_widget.workspace.checkout import Checkout

REPO, HOME = "‹repo›", "‹home›"
_A_HOME = re.compile(r"/(?:home|Users)/[^/]+")
_LIMITS = (limits.NAME_CHARS, limits.CLAIM_CHARS)


def without_paths(text: str, checkout: Checkout, stamps: Provenance) -> str:
    """`text` is a run's JSON."""
    for path, mark in _marks(checkout, stamps.working_dir, stamps.folder):
        text = path.sub(mark, text)
    return text


@cache
def _marks(
    checkout: Checkout, working_dir: str | None, folder: str | None
) -> list[tuple[re.Pattern[str], str]]:
    marks = {str(checkout.top): REPO, str(checkout.root): REPO}
    if working_dir:
        marks[working_dir.removesuffix(f"/{folder}")] = REPO
        marks |= dict.fromkeys(_A_HOME.findall(working_dir)[:1], HOME)
    marks |= dict.fromkeys(map(str, (Path.home(), Path.home().resolve())), HOME)
    # One as short as /app tells nothing of anyone, and may well be the name of a route.
    paths = (it for it in marks if len(PurePath(it).parts) > 2 and len(it) >= len(REPO))
    return [
        (re.compile(rf"{re.escape(_as_in_json(path))}(?![\w-]|\.\w)"), marks[path])
        for path in sorted(paths, key=len, reverse=True)
    ]


def with_paths(value: Any, checkout: Checkout, key: str = "") -> Any:
    """JSON data, with this machine's paths for the marks; but no name outgrows its limit."""
    if isinstance(value, dict):
        return {with_paths(k, checkout): with_paths(it, checkout, k) for k, it in value.items()}
    if isinstance(value, list):
        return [with_paths(item, checkout, key) for item in value]
    if not isinstance(value, str) or "‹" not in value:
        return value
    text = value.replace(REPO, _printable(checkout.top)).replace(HOME, _printable(Path.home()))
    is_too_long = any(len(value) <= limit < len(text) for limit in _LIMITS)
    return value if is_too_long and key not in ("query", "run_options") else text


def _as_in_json(path: str) -> str:
    return to_json(_printable(path)).decode()[1:-1]


def _printable(path: object) -> str:
    return printable(str(path))
