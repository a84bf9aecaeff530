"""The one guard: which cards a page may reach, and what it may do with them."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from measure_widget.model.errors import MeasureError
from measure_widget.panel.press import Press
from measure_widget.panel.protocol import ActRequest
from measure_widget.panel.views import Outcome
from measure_widget.project import Project, Selection

Capability = Literal["read", "change", "ask_agents", "see_private"]
"""`see_private` covers local paths, sessions, the trash and the store's own errors."""

READER: frozenset[Capability] = frozenset({"read"})
OWNER: frozenset[Capability] = frozenset({"read", "change", "ask_agents", "see_private"})


class Button(NamedTuple):
    needs: Capability
    handler: Callable[[Press], Outcome]


class Guard:
    """Everything behind it gets only the confined project, and so needs no checks of its own."""

    def __init__(
        self, project: Project, selection: Selection, capabilities: frozenset[Capability]
    ) -> None:
        self.project = project.confined(selection)
        self.capabilities = capabilities

    def press(self, button: Button | None, request: ActRequest) -> Outcome:
        if button is None:
            raise MeasureError("There is no such action. Reload the page.")
        if button.needs not in self.capabilities:
            raise MeasureError("This view is read-only.")
        # Requests and schedules are kept by id, outside the store.
        for id in filter(None, (request.id, request.args.get("id", "").strip())):
            if not self.project.reaches(id):
                raise MeasureError("That measurement is not here. It may have been deleted.")
        return button.handler(Press(self.project, request, "see_private" in self.capabilities))
