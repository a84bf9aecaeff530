"""A card's figure as a real Plotly object, for `Card.figure()`."""

from typing import Any

from measure_widget.model.card import Card
from measure_widget.model.errors import MeasureError
from measure_widget.panel.cards import standalone_view
from measure_widget.panel.number_blocks import Numbers
from measure_widget.panel.plotting import literal
from measure_widget.panel.views import Figure
from measure_widget.project import Project
from measure_widget.project.judging import Judging


def card_figure(project: Project, card: Card, name: str | None) -> Any:
    from plotly import graph_objects

    if name is None:
        run = standalone_view(project, card).latest
        blocks = run.blocks if run else []
    else:
        blocks = Numbers(project, Judging(project), card.latest, card).opened(name)
    for block in blocks:
        if isinstance(block, Figure):
            roomy = {"title": {"text": literal(card.title)}, "height": block.height + 220}
            layout = (
                block.layout
                | block.wide
                | roomy
                | {"margin": {"t": 100}, "template": "plotly_white"}
            )
            return (
                graph_objects.Figure(block.data, layout)
                .update_xaxes(fixedrange=False)
                .update_yaxes(fixedrange=False)
            )
    raise MeasureError(
        f"{card.id!r} has no figure: that takes a chart, a breakdown, or a number with two runs. "
        "For a named number, give its name."
    )
