"""A card: a measurement as it is shown."""

from datetime import datetime
from importlib import import_module
from typing import TYPE_CHECKING, Any

from measure_widget.model.fields import Model
from measure_widget.model.findings import Findings
from measure_widget.model.run import Run

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class Card(Findings):
    # `_project` is where the card was read from. It is no part of its value or its JSON.
    __slots__ = ("_project",)

    id: str
    title: str
    created_at: datetime
    updated_at: datetime
    run_count: int
    stale: bool
    latest: Run

    # Drawing lives in higher layers, which load only when one of these two is called.
    def figure(self) -> "Figure":
        """The card's chart or trend, as a Plotly figure to change or save."""
        figure: Figure = import_module("measure_widget.panel.figures").card_figure(self)
        return figure

    def _repr_mimebundle_(self, **_: object) -> Any:
        return import_module("measure_widget.hosts.notebook.display").card_bundle(self)


class Unreadable(Model):
    """Stands in a list for a card whose stored run is damaged."""

    id: str
    error: str
