"""Which card each result of a command goes to, however many others come with it."""

from hashlib import sha256
from typing import Any

from measure_widget.model import limits
from measure_widget.model.identity import fitted_title, slugify
from measure_widget.model.run import Run


class Homes:
    def __init__(self, id: str | None, title: str | None, query: str, earlier: list[Run]) -> None:
        """`id` and `title` are the user's. `earlier` are the latest runs of the command's cards."""
        self._id, self._title = id, title
        self._kept = next((run.title for run in earlier if run.id == id), None)
        self._known: dict[str, dict[str, Any]] = {
            run.result_name: {"id": run.id if id else None, "title": run.title}
            for run in reversed(earlier)
            if run.result_name and run.query == query
        }

    def of_only(self, title: str) -> dict[str, Any]:
        """The id and title of a command's only result."""
        return {"id": self._id, "title": self._title or self._kept or fitted_title(title)}

    def of(self, name: str, is_alone: bool) -> dict[str, Any]:
        """Of several results, each has the user's id and title before its own name."""
        if name not in self._known and is_alone and not self._known:
            self._known[name] = self.of_only(name)
        elif name not in self._known:
            title = fitted_title(f"{self._title}: {name}" if self._title else name)
            self._known[name] = {"id": self._id and _id_under(self._id, name), "title": title}
        is_retitled = self._id and self._title and self._known[name]["id"] == self._id
        return self._known[name] | ({"title": self._title} if is_retitled else {})


def _id_under(prefix: str, name: str) -> str:
    """Names that give the same slug, such as `a<b` and `a>b`, must stay apart."""
    ending = sha256(name.encode()).hexdigest()[:4]
    return f"{prefix}-{slugify(name)}"[: limits.NAME_CHARS - 5] + f"-{ending}"
