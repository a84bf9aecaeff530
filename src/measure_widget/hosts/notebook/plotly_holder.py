"""Gets plotly.js to the page once, for all the panels of a kernel."""

import threading

import anywidget
import traitlets
from IPython.core.getipython import get_ipython

from measure_widget.panel.assets import STATIC

_of_thread = threading.local()


class OneWayWidget(anywidget.AnyWidget):
    def set_state(self, sync_data: object) -> None:
        """A page can set any synced trait, even a read-only one. Ours have none to set."""


class PlotlyHolder(OneWayWidget):
    """Never displayed. Make it early: the page then starts Plotly while the kernel reads cards."""

    _esm = (STATIC / "notebook-plotly.js").read_text(encoding="utf-8")
    gzipped = traitlets.Bytes().tag(sync=True)

    @classmethod
    def current(cls) -> "PlotlyHolder":
        # marimo serves many visitors from one process, each from a thread of their own.
        owner = cls if get_ipython() else _of_thread
        holder: PlotlyHolder | None = getattr(owner, "_current", None)
        if holder is None or holder.comm is None:
            holder = cls(gzipped=(STATIC / "plotly.js.gz").read_bytes())
            setattr(owner, "_current", holder)  # noqa: B010 - neither owner declares it
        return holder
