"""The Python interface: `measure_widget.open` and `measure_widget.record`."""

import os
from typing import TYPE_CHECKING, Any, Unpack

from measure_widget.model.card import Card
from measure_widget.model.record_keywords import RecordKeywords
from measure_widget.project import Project, open_project
from measure_widget.project.keywords import described

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


class _PanelDrawer:
    """Plotly and IPython are slow to import, so they load when a card is first drawn."""

    def figure(self, project: Project, card: Card, name: str | None) -> "Figure":
        from measure_widget.panel.figures import card_figure

        return card_figure(project, card, name)

    def mimebundle(self, project: Project, card: Card) -> Any:
        from measure_widget.hosts.notebook.widget import card_bundle

        return card_bundle(project, card)


def open(
    folder: str | os.PathLike[str] | None = None,
    *,
    store: str | os.PathLike[str] | None = None,
    read_only: bool = False,
) -> Project:
    """Open the project that holds a folder.

    Args:
        folder: Any folder of the project. By default, the working directory.
        store: A SQLite file or a `postgresql://` URL. By default, the store that you have set up.
        read_only: Refuse every change.
    """
    return open_project(folder, store=store, read_only=read_only, drawer=_PanelDrawer())


@described
def record(**fields: Unpack[RecordKeywords]) -> Card:
    """File a measurement in the project that holds the working directory, and return its card.

    It needs a title, a claim and some numbers. A refused filing raises `FilingError`.
    """
    return open().record(**fields)
