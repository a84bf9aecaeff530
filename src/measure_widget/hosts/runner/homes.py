"""Which card each result of a command goes to, however many others come with it."""

from hashlib import sha256
from typing import Any

from measure_widget.model import limits
from measure_widget.model.identity import fitted_title, slugify
from measure_widget.model.run import Run


class Homes:
    def __init__(self, id: str | None, title: str | None, earlier: list[Run]) -> None:
        """`id` and `title` are the user's. `earlier` are the latest runs of the command's cards."""
        self._id, self._title = id, title
        self._kept = next((run.title for run in earlier if run.id == id), None)
        self._known: dict[str, dict[str, Any]] = {
            run.result_name: {"id": run.id if id else None, "title": run.title}
            for run in reversed(earlier)
            if run.result_name
        }

    def of(self, name: str, is_alone: bool) -> dict[str, Any]:
        """Its id and title. Of several results, each has the user's before its own name."""
        known = self._known.get(name)
        if known and not (is_alone and self._id and known["id"] == self._id):
            return known
        if is_alone:
            home = {"id": self._id, "title": self._title or self._kept or fitted_title(name)}
        else:
            title = fitted_title(f"{self._title}: {name}" if self._title else name)
            home = {"id": self._id and _id_under(self._id, name), "title": title}
        self._known[name] = home
        return home


def _id_under(prefix: str, name: str) -> str:
    """Names that give the same slug, such as `a<b` and `a>b`, must stay apart."""
    ending = sha256(name.encode()).hexdigest()[:4]
    return f"{prefix}-{slugify(name)}"[: limits.NAME_CHARS - 5] + f"-{ending}"
