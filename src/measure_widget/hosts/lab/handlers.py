"""The sidebar's routes, under `measure-widget/`.

Each takes a JSON body, and replies as the panel's backend does: `{"result": …}` or `{"error": …}`.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from jupyter_core.utils import ensure_async
from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler
from jupyter_server.utils import url_path_join
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import to_json
from tornado.web import HTTPError, authenticated

from measure_widget.hosts.export.extras import export_buttons
from measure_widget.hosts.lab.projects import StoredProjects, card_cell, project_id
from measure_widget.hosts.lab.watches import Watches
from measure_widget.model.errors import MeasureError
from measure_widget.panel.assets import STATIC
from measure_widget.panel.backend import Backend
from measure_widget.panel.protocol import ActRequest
from measure_widget.project import Project, open_project

T = TypeVar("T")
# Threads of our own: a locked store must not use up those that the rest of the server shares.
_threads = ThreadPoolExecutor(4, thread_name_prefix="measure-widget")


class RouteBody(BaseModel):
    path: str = Field("", max_length=4096)
    """The folder where the user is, as Jupyter's contents API names it."""
    project: str | None = None
    """A stored project's id, to use in place of that folder's."""
    request: Any = None
    view: str = Field("", max_length=64)
    hidden: bool = False
    id: str = ""
    notebook_folder: str = Field("", max_length=4096)


async def _in_thread(work: Callable[..., T], *arguments: object) -> T:
    return await asyncio.get_running_loop().run_in_executor(_threads, work, *arguments)


class _Route(APIHandler):
    auth_resource = "measurements"

    def initialize(self, watches: Watches) -> None:
        self.watches = watches

    @authenticated
    @authorized("read")  # type: ignore[untyped-decorator]
    async def post(self) -> None:
        try:
            self.body = RouteBody.model_validate_json(self.request.body)
            self.read_only = not (await self.may("write") and await self.may("execute"))
            reply = await self.answer()
        except ValidationError:
            raise HTTPError(400, "The request is not understood. Reload the page.") from None
        except MeasureError as error:
            reply = {"error": str(error)}
        await self.finish(await _in_thread(to_json, reply))

    async def answer(self) -> dict[str, Any]:
        raise NotImplementedError

    async def may(self, action: str, resource: str = auth_resource) -> bool:
        user = self.current_user
        return await ensure_async(self.authorizer.is_authorized(self, user, action, resource))

    async def folder(self, path: str) -> Path:
        """Resolves a path, but only to a folder that the user could open in the file browser."""
        contents: Any = self.contents_manager
        parts = path.strip("/").split("/")
        root = Path(contents.root_dir)
        folder = root.joinpath(*parts)
        if ".." in Path(*parts).parts or "\0" in path or not folder.is_relative_to(root):
            raise HTTPError(404, "There is no such folder.")
        if not await self.may("read", "contents"):
            raise HTTPError(403, "You may not read this server's folders.")
        if not await ensure_async(contents.dir_exists(path)) or (
            not contents.allow_hidden and await ensure_async(contents.is_hidden(path))
        ):
            raise HTTPError(404, "There is no such folder.")
        return folder

    async def project(self) -> Project:
        if id := self.body.project:
            return await _in_thread(lambda: StoredProjects(self.read_only).open(id))
        folder = await self.folder(self.body.path)
        return await _in_thread(lambda: open_project(folder, read_only=self.read_only))


class _PanelRoute(_Route):
    async def answer(self) -> dict[str, Any]:
        backend = Backend(await self.project(), read_only=self.read_only, extras=export_buttons())
        return await _in_thread(backend.handle, self.body.request)


class _WatchRoute(_Route):
    """Starts or renews a view's watch, and says which project it is on."""

    _track_activity = False  # An open page must not keep an idle server from being culled.

    async def answer(self) -> dict[str, Any]:
        project, version, runs = await self.project(), None, None
        # A hidden view only counts runs, so agents need not be watched for it.
        backend = Backend(project, read_only=self.read_only or self.body.hidden)
        # While the store cannot be read the watch goes on, and so notices when it is back.
        with suppress(MeasureError):
            version = await _in_thread(backend.version)
            if self.body.hidden:
                runs = await _in_thread(lambda: StoredProjects(self.read_only).runs(project.key))
        self.watches.renew(self.body.view, backend, version)
        state = {"project": project_id(project.key), "version": repr(version), "runs": runs}
        return {"result": state}


class _UnwatchRoute(_Route):
    _track_activity = False

    async def answer(self) -> dict[str, Any]:
        self.watches.end(self.body.view)
        return {"result": None}


class _ProjectsRoute(_Route):
    _track_activity = False

    async def answer(self) -> dict[str, Any]:
        return {"result": await _in_thread(lambda: StoredProjects(self.read_only).entries())}


class _ManageRoute(_Route):
    async def answer(self) -> dict[str, Any]:
        if self.read_only:
            raise HTTPError(403, "You may not change projects.")
        request = ActRequest.model_validate(self.body.request)
        folder = await self.folder(self.body.path)
        return {"result": await _in_thread(lambda: StoredProjects(False).act(request, folder))}


class _CellRoute(_Route):
    async def answer(self) -> dict[str, Any]:
        project, folder = await self.project(), await self.folder(self.body.notebook_folder)
        return {"result": await _in_thread(card_cell, project, self.body.id, folder)}


class _PlotlyRoute(APIHandler):
    auth_resource = _Route.auth_resource

    @authenticated
    @authorized
    async def get(self) -> None:
        gzipped = await _in_thread((STATIC / "plotly.js.gz").read_bytes)
        await self.finish(gzipped, set_content_type="application/octet-stream")


def add_routes(server: Any) -> None:
    base = url_path_join(server.base_url, "measure-widget")
    options = {"watches": Watches(server.event_logger)}
    routes = {
        "panel": _PanelRoute,
        "watch": _WatchRoute,
        "unwatch": _UnwatchRoute,
        "projects": _ProjectsRoute,
        "manage": _ManageRoute,
        "cell": _CellRoute,
    }
    handlers = [(f"{base}/{name}", route, options) for name, route in routes.items()]
    server.web_app.add_handlers(".*$", [*handlers, (f"{base}/plotly", _PlotlyRoute)])
