"""The panel as an anywidget."""

import os
from collections.abc import Sequence
from typing import Any, Literal

import ipywidgets
import traitlets
from IPython.core.getipython import get_ipython

from measure_widget.hosts.export.extras import export_buttons
from measure_widget.hosts.notebook.display import card_text, page_bundle
from measure_widget.hosts.notebook.plotly_holder import OneWayWidget, PlotlyHolder
from measure_widget.hosts.notebook.watcher import unwatch, watch
from measure_widget.model.card import Card
from measure_widget.panel.assets import STATIC
from measure_widget.panel.backend import Backend
from measure_widget.panel.cards import standalone_view
from measure_widget.panel.protocol import ChangesRequest, PageRequest, Query
from measure_widget.project import Project, Selection, open_project


class Panel(OneWayWidget):
    """A project's cards, newest first, kept up to date as any process files.

    `search` and `branch` fill in the panel's own controls. A `read_only` panel is confined to
    them instead, and any panel is confined to `ids`. `summary` adds what moved, is stale or is
    unverified. With `layout_mode="page"` it scrolls with the page, not in a box of its own.
    Under Voila it is read-only unless `read_only=False` is given. `title` heads its exports.
    """

    _esm = (STATIC / "notebook.js").read_text(encoding="utf-8")
    _page = traitlets.Dict().tag(sync=True)
    _plotly = traitlets.Instance(PlotlyHolder).tag(sync=True, **ipywidgets.widget_serialization)
    _layout_mode = traitlets.Unicode().tag(sync=True)
    _toolbar = traitlets.Bool().tag(sync=True)

    def __init__(
        self,
        project: Project | None = None,
        *,
        search: str = "",
        branch: str | None = None,
        ids: Sequence[str] | None = None,
        read_only: bool | None = None,
        summary: bool = False,
        toolbar: bool = True,
        title: str | None = None,
        layout_mode: Literal["embedded", "page"] = "embedded",
        **widget_options: Any,
    ) -> None:
        plotly = PlotlyHolder.current()
        # Voila sets this in its kernels, whose readers are not the author, and save no notebook.
        self._is_served = "VOILA_PREHEAT" in os.environ
        read_only = self._is_served if read_only is None else read_only
        chosen = [ids] if isinstance(ids, str) else ids
        if read_only:
            selection = Selection(ids=chosen, search=search or None, branch=branch)
            self._query = Query()
        else:
            selection, self._query = Selection(ids=chosen), Query(search=search, branch=branch)
        project = project or open_project(read_only=read_only)
        self._backend = Backend(project, selection, read_only, summary, export_buttons(title))
        self._version = self._backend.version()
        self._views: set[str] = set()
        self._settled = self._is_saved = True
        self._shown = self._query
        """What its reader has last asked to see."""
        # The first page travels in a trait, since a request would wait behind later cells.
        super().__init__(
            _page=self._first_page(),
            _plotly=plotly,
            _layout_mode=layout_mode,
            _toolbar=toolbar,
            **widget_options,
        )
        self._pushed: int = self._page["revision"]
        self._header = self._page["header"]
        self.on_msg(self._receive)
        watch(self._poll, self._backend)

    def close(self) -> None:
        unwatch(self._poll)
        super().close()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        bundle = super()._repr_mimebundle_(**options)
        assert bundle is not None
        if self._is_served:
            return bundle
        data, metadata = bundle
        # By this mark, js/src/hosts/notebook/saved.ts finds our outputs in a reopened notebook.
        return data | page_bundle(self._backend, self._query), metadata | {"measure_widget": True}

    def _first_page(self) -> dict[str, Any]:
        return self._backend.page(PageRequest(query=self._query)).model_dump(mode="json")

    def _receive(self, _widget: object, message: object, _buffers: object) -> None:
        match message:
            case {"ticket": ticket, "request": request}:
                self.send({"ticket": ticket, "reply": (reply := self._backend.handle(request))})
                if "query" in reply.get("result", ()) and request.get("after") is None:
                    self._shown = Query.model_validate(reply["result"]["query"])
                    self._is_saved &= request["type"] == "changes"
            case {"opened": str(view)}:
                self._is_saved, self._shown = False, self._query
                self._views.add(view)
                watch(self._poll, self._backend)
            case {"closed": str(view)}:
                # A cell that is run again leaves its old widget behind, with nobody to update.
                self._views.discard(view)
                if not self._views:
                    unwatch(self._poll)

    def _poll(self, version: object) -> None:
        if version != self._version:
            self._push(readable=version is not None)
            self._version, self._is_saved = version, False
        elif not self._settled and version is not None:
            self._page = self._first_page()  # For views that open later, or after a reload.
            self._settled = True
        if not (self._is_saved or self._is_served or version is None):
            self._is_saved = True
            saved = page_bundle(self._backend, self._shown)
            self.send({"saved": saved, "widget": self.model_id})

    def _push(self, readable: bool) -> None:
        if not readable:
            self.send({"changes": None})  # The page asks, and so learns of the error.
            return
        request = ChangesRequest(query=self._shown, since=self._pushed)
        changes = self._backend.changes(request).model_dump(mode="json")
        news = changes["reload"] or changes["cards"] or changes["removed"]
        if news or changes["header"] != self._header or self._version is None:
            self.send({"changes": changes})
            self._pushed, self._header = changes["revision"], changes["header"]
            self._settled = False


def card_bundle(project: Project, card: Card) -> Any:
    """How IPython shows a card: live in a kernel, and as text in a terminal."""
    if not hasattr(get_ipython(), "kernel"):
        return {"text/plain": card_text(standalone_view(project, card))}
    newest = project.cards(ids=[card.id])
    same_branch = newest and newest[0].latest.branch == card.latest.branch
    branch = None if same_branch else card.latest.branch
    return Panel(project, ids=[card.id], branch=branch, toolbar=False)._repr_mimebundle_()
