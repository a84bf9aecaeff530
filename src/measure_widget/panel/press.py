"""What the handlers of buttons have in common."""

from collections.abc import Callable
from dataclasses import dataclass

from measure_widget.model.card import Card
from measure_widget.model.errors import MeasureError
from measure_widget.panel.protocol import ActRequest
from measure_widget.panel.views import Outcome
from measure_widget.project import Project


@dataclass
class Press:
    """A pressed button."""

    project: Project
    request: ActRequest
    is_owner: bool
    """Whether the reader may see local paths, sessions and the trash."""

    @property
    def id(self) -> str:
        """Of the button's card, or of the one chosen in its dialog."""
        return self.request.id or self.arg("id")

    def arg(self, name: str) -> str:
        if not (value := self.request.args.get(name, "").strip()):
            raise MeasureError(f"The {name} is missing.")
        return value

    def card(self) -> Card:
        """As the reader sees it."""
        return self.project.current(self.project.card(self.id, self.request.query.branch))


Handler = Callable[[Press], Outcome]
