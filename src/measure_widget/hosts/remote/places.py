"""Local paths in filed text, such as a query's. They travel as marks, which a pull fills in.

So no path leaves, and the same command in two clones is still the same query.
"""

import os
import re
from collections import Counter
from functools import cache
from pathlib import Path, PurePath
from typing import Any

from pydantic_core import to_json

from measure_widget.model import limits
from measure_widget.model.identity import slugify
from measure_widget.model.run import Provenance
from measure_widget.project.scope import printable
from measure_widget.workspace.checkout import Checkout, git

_REPO, _HOME = "repo", "home"
_A_HOME = re.compile(r"/(?:home|Users)/[^/]+")
_A_PATH = re.compile(r"""(?<![\w:/])(?:/[^\s/"'\\:;]{1,255}){2,20}""")
_LIMITS = (limits.NAME_CHARS, limits.CLAIM_CHARS)
_COMMANDS = ("query", "run_options")


class LocalPaths:
    def __init__(self, checkout: Checkout) -> None:
        worktrees = git(checkout.top, "worktree", "list", "--porcelain") or ""
        tops = [checkout.top, checkout.root, *re.findall(r"(?m)^worktree (.*)", worktrees)]
        homes = Path.home(), Path.home().resolve()
        self._names = dict.fromkeys(map(str, tops), _REPO) | dict.fromkeys(map(str, homes), _HOME)
        self._around = cache(self._paths_around)
        self._link = cache(self._link_in)

    def hidden_in(self, text: str, stamps: Provenance) -> str:
        """`text` is a run's JSON. Two paths in it never get the same mark."""
        uses: Counter[str] = Counter()
        links = filter(None, map(self._link, set(_A_PATH.findall(text))))
        paths = {*self._around(stamps.working_dir, stamps.folder), *links}
        for path, name in sorted(paths, key=lambda it: (-len(it[0]), it)):
            mark = f"‹{name} {uses[name] + 1}›" if uses[name] else f"‹{name}›"
            if path in text:
                text, count = re.subn(rf"{re.escape(path)}(?![\w-]|\.\w)", mark, text)
                uses[name] += bool(count)
        return text

    def hidden_in_id(self, id: str) -> str:
        """An id that was made from a title holds the words of any path in it."""
        for path, name in self._around(None, None):
            id = re.sub(rf"(?<![^-]){re.escape(slugify(path))}(?![^-])", name, id)
        return id

    def _link_in(self, path: str) -> tuple[str, str] | None:
        """The start of the path, if it leads to one of our folders by a symbolic link."""
        for start in map(str, (PurePath(path), *PurePath(path).parents[:-2])):
            real = os.path.realpath(start)
            if real != start and real in self._names:
                return start, self._names[real]
        return None

    def _paths_around(self, working_dir: str | None, folder: str | None) -> list[tuple[str, str]]:
        """Each as JSON spells it, the longest first."""
        names = {}
        if working_dir:
            names[working_dir.removesuffix(f"/{folder}")] = _REPO
            names |= dict.fromkeys(_A_HOME.findall(working_dir)[:1], _HOME)
        names |= self._names
        # One as short as /app tells nothing of anyone, and may well be the name of a route.
        paths = (it for it in names if len(PurePath(it).parts) > 2 and len(it) >= len("‹home›"))
        return [(_in_json(it), names[it]) for it in sorted(paths, key=len, reverse=True)]


def with_paths(history: Any, checkout: Checkout) -> Any:
    """A part's JSON data, with this machine's paths for the marks."""
    paths = {f"‹{_REPO}›": printable(str(checkout.top)), f"‹{_HOME}›": printable(str(Path.home()))}

    def filled(value: Any, key: str, is_safe: bool) -> Any:
        """No name outgrows its limit, or becomes the same as one that spells our path itself."""
        if isinstance(value, dict):
            if "run_id" in value:
                is_safe = not any(_in_json(it).encode() in to_json(value) for it in paths.values())
            return {filled(k, "", is_safe): filled(it, k, is_safe) for k, it in value.items()}
        if isinstance(value, list):
            return [filled(item, key, is_safe) for item in value]
        if not isinstance(value, str) or "‹" not in value:
            return value
        text = re.sub("|".join(paths), lambda mark: paths[mark[0]], value)
        fits = is_safe and not any(len(value) <= limit < len(text) for limit in _LIMITS)
        return text if fits or key in _COMMANDS else value

    return filled(history, "", False)


def _in_json(path: str) -> str:
    return to_json(printable(path)).decode()[1:-1]
