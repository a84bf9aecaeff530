"""Gets plotly.js to the page once, for all the panels of a kernel."""

import anywidget
import traitlets

from measure_widget.panel.assets import STATIC


class OneWayWidget(anywidget.AnyWidget):
    def set_state(self, sync_data: object) -> None:
        """A page can set any synced trait, even a read-only one. Ours have none to set."""


class PlotlyHolder(OneWayWidget):
    """Never displayed. Make it early: the page then starts Plotly while the kernel reads cards."""

    _esm = (STATIC / "notebook-plotly.js").read_text(encoding="utf-8")
    gzipped = traitlets.Bytes().tag(sync=True)
    _current: "PlotlyHolder | None" = None

    @classmethod
    def current(cls) -> "PlotlyHolder":
        if cls._current is None or cls._current.comm is None:
            cls._current = cls(gzipped=(STATIC / "plotly.js.gz").read_bytes())
        return cls._current
