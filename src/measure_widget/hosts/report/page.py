"""The report's notebook, and what a viewer sees when it cannot be shown."""

import asyncio
import logging
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from tornado.web import HTTPError, authenticated
from voila.tornado.handler import TornadoVoilaHandler

from measure_widget.hosts.heading import PAGE_CSS, byline, heading_html
from measure_widget.model.errors import MeasureError
from measure_widget.project import Project, Selection

RETRY_SECONDS = 3
# What a kernel prints goes to the viewer, and may name the store or a path. The kernel is started
# before its viewer comes, perhaps while the store is away.
_CELL = """
import logging, time, warnings
logging.disable()
warnings.simplefilter("ignore")
import measure_widget as mw
while True:
    try:
        panel = mw.Panel(
            mw.open({folder!r}, read_only=True), ids={ids!r}, search={search!r}, branch={branch!r},
            title={title!r}, read_only=True, summary=True, layout_mode="page",
        )
        break
    except mw.MeasureError:
        time.sleep(1)
panel
"""
_NOTICES = {
    403: "This report needs its full link, with the token at its end.",
    404: "There is no such page.",
    503: "The measurements cannot be read just now. Trying again…",
}


@dataclass(frozen=True)
class Report:
    project: Project
    selection: Selection
    title: str

    def notebook(self) -> dict[str, Any]:
        assert self.project.checkout
        chosen = self.selection
        source = _CELL.format(
            folder=str(self.project.checkout.folder),
            ids=chosen.ids,
            search=chosen.search or "",
            branch=chosen.branch,
            title=self.title,
        )
        kernel = {"name": "python3", "display_name": "Python", "language": "python"}
        cell = {"cell_type": "code", "source": source, "execution_count": None}
        return {
            "cells": [{**cell, "outputs": [], "metadata": {}}],
            "metadata": {"kernelspec": kernel, "title": self.title, "page_css": PAGE_CSS}
            | {"heading": heading_html(self.title, byline(chosen, dated=False), live=True)},
            "nbformat": 4,
            "nbformat_minor": 4,
        }


class ReportHandler(TornadoVoilaHandler):  # type: ignore[misc]
    """Serves the page, with errors in plain words. It starts no kernel while the store is away."""

    @authenticated
    async def get(self, path: str = "") -> None:
        if await self._is_ready(path):
            self.set_header("Referrer-Policy", "same-origin")
            _ = self.xsrf_token  # Sets the cookie with which a closing page ends its kernel.
            await super().get(path)

    @authenticated
    async def head(self, path: str = "") -> None:
        """A page that has lost its kernel asks this before it reloads."""
        await self._is_ready(path)

    async def _is_ready(self, path: str) -> bool:
        if path:
            raise HTTPError(404)
        try:
            await asyncio.to_thread(self.settings["report"].project.revision)
        except MeasureError as error:
            logging.getLogger(__name__).warning("%s", error)
            self.set_header("Refresh", str(RETRY_SECONDS))
            self.write_error(503)
            return False
        return True

    def get_login_url(self) -> str:
        raise HTTPError(403)

    def write_error(self, status_code: int, **_: Any) -> None:
        phrase = HTTPStatus(status_code).phrase
        heading = heading_html(phrase, _NOTICES.get(status_code, "The report could not be shown."))
        self.set_status(status_code)
        self.finish(
            '<!doctype html><html lang="en"><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f'<title>{phrase}</title><link rel="icon" href="data:,">'
            f'<style>{PAGE_CSS}</style><body class="mw-shared">{heading}'
        )
