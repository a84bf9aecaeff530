"""What all figures share: colours, axes, and text that Plotly must not interpret."""

import html
import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any
from unicodedata import east_asian_width

from measure_widget.model.units import with_unit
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


def short_labels(names: Sequence[str], width: int = LABEL_WIDTH) -> list[str]:
    """If shortening would make two alike, what they all begin and end with goes instead."""
    short = [shortened(name, width) for name in names]
    if len(set(short)) == len(set(names)):
        return short
    # A few shared characters stay, to show where the differing part belongs.
    start = max(0, _shared_start(names) - width // 3)
    end = max(0, _shared_start([name[start:][::-1] for name in names]) - width // 4)
    middles = (name[start : len(name) - end] for name in names)
    return [shortened("…" * bool(start) + it + "…" * bool(end), width) for it in middles]


def _shared_start(names: Sequence[str]) -> int:
    return len(list(takewhile(lambda column: len(set(column)) == 1, zip(*names, strict=False))))


def hover_text(text: str) -> str:
    return "<br>".join(map(literal, textwrap.wrap(text, 40, max_lines=6, placeholder="…")))


def axis_title(text: str | None, unit: str | None = None) -> Props:
    """The unit is never what is shortened away."""
    name = shortened(text or "", max(12, 33 - len(unit)) if unit else 36)
    whole = with_unit(name, unit and shortened(unit, 32))
    title = {"text": literal(whole), "standoff": 6, "font": {"size": 11}}
    return {"title": title} if whole else {}


def number_axis(values: Iterable[float | None], unit: str | None = None) -> Props:
    # Prefixes such as µ and n would read as part of the unit.
    size = max((abs(value) for value in values if value is not None), default=1)
    notation = "B" if 1e-3 <= size < 1e15 else "e"
    suffix = {"ticksuffix": literal("%")} if unit == "%" else {}
    return {"type": "linear", "exponentformat": notation, "nticks": 6, **suffix}


def room_for_labels(values: Sequence[float], share: float) -> Props:
    """A range from zero, with room for the numbers at the ends of bars."""
    low, high = min([0, *values]), max([0, *values])
    share *= 1.8 if low < 0 < high else 1  # Labels at both ends leave less room for each.
    room = high * share - low * share
    return {"range": [low - room * (low < 0), high + room * (high > 0)]} if room else {}


def figure(label: str, data: list[Props], x: Props, y: Props, height: int, **more: Any) -> Figure:
    """`height` is that of the plot: a legend for several traces gets room above it."""
    axis = {"automargin": True, "fixedrange": True, "ticklabelstandoff": 4}
    layout: Props = {
        "xaxis": axis | {"showgrid": False} | x,
        "yaxis": axis | y,
        "margin": {"l": 4, "r": 10, "t": 8, "b": 4},
        "hovermode": "closest",
        "hoverlabel": {"namelength": -1, "align": "left"},
        "showlegend": False,
    }
    made = Figure(label=label, data=data, layout=layout | more, height=height)
    if x["type"] == "date":
        seconds = {"dtickrange": [None, 999], "value": "%H:%M:%S<br>.%L"}
        made.layout["xaxis"] |= {"tickangle": 0, "nticks": 4, "tickformatstops": [seconds]}
        made.wide["xaxis"] = made.layout["xaxis"] | {"nticks": 7}
    names = [html.unescape(trace["name"]) for trace in data if "name" in trace]
    if len(names) > 1:
        place = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "maxheight": 1}
        made.layout |= {"showlegend": True, "legend": place | {"traceorder": "normal"}}
        made.height = height + _legend_height(names, 270)
        made.wide["height"] = height + _legend_height(names, 480)
    return made


def _legend_height(names: list[str], pixels: int) -> int:
    per_row = max(1, pixels // (45 + 6 * max(map(text_width, names))))
    return 14 + 19 * math.ceil(len(names) / per_row)
