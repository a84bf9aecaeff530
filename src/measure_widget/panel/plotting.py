"""What all figures share: colours, axes, and text that Plotly must not interpret."""

import re
import textwrap
from collections.abc import Iterable
from typing import Any
from unicodedata import east_asian_width

from measure_widget.panel.views import Figure

Props = dict[str, Any]

# Mid tones, which show on both a light and a dark background.
COLOURS = (
    "#3b7ddd", "#9b62d4", "#e08a1e", "#1fa596", "#d6609a", "#8a9a2b",
    "#4fb4e0", "#a9744f", "#7d8794", "#6a6ee8", "#c7a81c", "#b38fb8",
)  # fmt: skip
NEUTRAL = "#8b95a3"
TONES = {"good": "#2f9e52", "bad": "#dd4b42"}
LABEL_WIDTH = 24
_ACTIVE = re.compile(r"^.|[&<>$%]", re.DOTALL)


def literal(text: str) -> str:
    """Plotly acts on tags, entities, `$` and `%{}`, and trips over names like `constructor`."""
    return _ACTIVE.sub(lambda match: f"&#{ord(match[0])};", text)


def text_width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (east_asian_width(c) in "WF") for c in text)


def shortened(text: str, width: int = LABEL_WIDTH) -> str:
    """Keeps both ends, since paths and names often differ only at one of them."""
    if (full := text_width(text)) <= width:
        return text
    keep = (width - 1) * len(text) // full
    return f"{text[: keep // 2]}…{text[keep // 2 - keep :]}"


def hover_text(text: str) -> str:
    return "<br>".join(map(literal, textwrap.wrap(text, 40, max_lines=6, placeholder="…")))


def axis_title(text: str | None) -> Props:
    return {"title": {"text": literal(shortened(text, 40)), "standoff": 6}} if text else {}


def number_axis(values: Iterable[float | None], unit: str | None = None) -> Props:
    # Prefixes such as µ and n would read as part of the unit.
    size = max((abs(value) for value in values if value is not None), default=1)
    notation = "B" if 1e-3 <= size < 1e15 else "e"
    suffix = {"ticksuffix": literal("%")} if unit == "%" else {}
    return {"type": "linear", "exponentformat": notation, "nticks": 6, **suffix}


def figure(label: str, data: list[Props], x: Props, y: Props, height: int, **more: Any) -> Figure:
    """`height` is that of the plot: a legend for several traces gets room above it."""
    layout = {
        "xaxis": {"automargin": True, "fixedrange": True, "showgrid": False, **x},
        "yaxis": {"automargin": True, "fixedrange": True, "ticklabelstandoff": 4, **y},
        "margin": {"l": 4, "r": 10, "t": 8, "b": 4},
        "hovermode": "closest",
        "hoverlabel": {"namelength": -1, "align": "left"},
        "showlegend": False,
    }
    if len(data) > 1:
        widest = max(len(re.sub(r"&#\d+;", "x", trace["name"])) for trace in data)
        per_row = max(1, 280 // (45 + 6 * widest))
        height += 19 * min(6, -(-len(data) // per_row))
        legend = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"}
        layout |= {"showlegend": True, "legend": legend | {"traceorder": "normal"}}
    return Figure(label=label, data=data, layout=layout | more, height=height)
