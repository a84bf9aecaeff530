"""Voila, serving one generated notebook from an otherwise empty folder.

Each viewer has a kernel of their own, to which Voila passes only widget messages, and one more is
kept ready. What a viewer may read is fixed in that kernel, by a read-only `Panel`.
"""

import json
import logging
import os
import socket
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jupyter_client.kernelspec import KernelSpecManager
from tornado.httpserver import HTTPServer
from tornado.ioloop import IOLoop, PeriodicCallback
from tornado.netutil import bind_sockets
from traitlets.config import Config
from voila.app import Voila
from voila.tornado.handler import TornadoVoilaHandler

from measure_widget.hosts.report.page import Report, ReportHandler
from measure_widget.model.errors import MeasureError
from measure_widget.workspace.user import store_location

USUAL_PORT = 8866
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_ABANDONED_SECONDS = 60
_EXTENSIONS = [
    "anywidget",
    "@jupyter-widgets/jupyterlab-manager",
    "@voila-dashboards/widgets-manager8",
]


@dataclass(frozen=True)
class Address:
    host: str
    port: int | None
    """The port to listen on. `None` means the usual one, or any other if that is taken."""
    base_url: str
    token: str
    """The secret that a viewer's link must hold. If it is empty, none is asked for."""

    def bind(self) -> list[socket.socket]:
        for port in (USUAL_PORT, 0) if self.port is None else (self.port,):
            try:
                return bind_sockets(port, self.host)
            except OSError as error:
                reason = error.strerror
        raise MeasureError(
            f"Cannot listen on {self.host}, port {port}: {reason}. Choose another --host or --port."
        )

    def url(self, port: int) -> str:
        host = socket.gethostname() if self.host in ("", "0.0.0.0", "::") else self.host
        query = f"?token={quote(self.token, safe='')}" if self.token else ""
        if ":" in host:  # An IPv6 address.
            host = f"[{host}]"
        return f"http://{host}:{port}{self.base_url}{query}"


class _OwnKernelOnly(KernelSpecManager):
    """Offers only the interpreter that runs us, whatever kernels the user has installed."""

    def _kernel_dirs_default(self) -> list[str]:
        return []


class _ReportServer(Voila):  # type: ignore[misc]
    report: Report
    sockets: list[socket.socket]
    ready: Callable[[], None]

    def init_handlers(self) -> list[Any]:
        self.app.settings["report"] = self.report
        return [
            (pattern, ReportHandler if handler is TornadoVoilaHandler else handler, *options)
            for pattern, handler, *options in super().init_handlers()
            # Without the route for files, nothing beside the notebook can be served.
            if "/voila/files/" not in pattern and "/voila/query/" not in pattern
        ]

    def listen(self) -> None:
        HTTPServer(self.app, xheaders=True).add_sockets(self.sockets)
        PeriodicCallback(partial(self._end_abandoned, {}), 5_000).start()
        self.ioloop = IOLoop.current()
        self.ioloop.add_callback(self.ready)
        try:
            self.ioloop.start()
        except KeyboardInterrupt:
            pass
        finally:
            self.stop()

    async def _end_abandoned(self, last_seen: dict[str, float]) -> None:
        """Jupyter ends only idle kernels, and every filing makes ours send something."""
        kernels = {it["id"]: it["connections"] for it in self.kernel_manager.list_kernels()}
        for warming in chain.from_iterable(self.kernel_manager._pools.values()):
            if warming.done() and not warming.exception():  # It waits for the next viewer.
                kernels.pop(warming.result()["kernel_id"], None)
        for id in last_seen.keys() - kernels.keys():
            del last_seen[id]
        for id, connections in kernels.items():
            if connections or id not in last_seen:
                last_seen[id] = time.monotonic()
            elif (
                time.monotonic() - last_seen[id] > _ABANDONED_SECONDS and id in self.kernel_manager
            ):
                await self.kernel_manager.shutdown_kernel(id, now=True)


def serve(report: Report, address: Address, ready: Callable[[str], None]) -> None:
    """Serves the report until it is interrupted. `ready` is given the report's URL."""
    sockets = address.bind()
    # Kernels run in another folder. They learn of the store here, and not from the notebook.
    os.environ["MEASURE_WIDGET_STORE"] = store_location()
    with tempfile.TemporaryDirectory(prefix="measure-widget-report-") as folder:
        notebook = Path(folder, "report.ipynb")
        notebook.write_text(json.dumps(report.notebook()), encoding="utf-8")
        server = _ReportServer(config=_config(notebook, address))
        server.initialize([])
        server.template_paths.insert(0, str(Path(__file__).parent / "templates"))
        server.report, server.sockets = report, sockets
        server.ready = lambda: ready(address.url(sockets[0].getsockname()[1]))
        # Tornado logs a refused request with its address, which may hold the token.
        logging.getLogger("tornado.access").setLevel(logging.CRITICAL)
        server.start()


def _config(notebook: Path, address: Address) -> Config:
    config = Config()
    config.Voila.update(
        notebook_path=str(notebook),
        token=address.token,
        base_url=address.base_url,
        log_level=logging.ERROR,
        # By default Voila would run a voila.py in the working directory: a repository's file.
        config_file_paths=[str(notebook.parent)],
        # With no token, only the Host header keeps other sites from a server on loopback.
        tornado_settings={
            "allow_remote_access": bool(address.token) or address.host not in _LOOPBACK,
            "local_hostnames": ["localhost"],
            "ws_ping_timeout": 30_000,
        },
    )
    config.VoilaConfiguration.update(
        extension_allowlist=_EXTENSIONS,
        allow_template_override="NO",
        allow_theme_override="NO",
        preheat_kernel=True,
        default_pool_size=1,
        kernel_spec_manager_class=_OwnKernelOnly,
    )
    config.MappingKernelManager.update(
        transport_encryption="auto",  # Else other users of the machine could listen to a kernel.
    )
    return config
