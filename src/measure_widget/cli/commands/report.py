import os
import secrets
import tempfile
import threading
import webbrowser
from html import escape
from pathlib import Path
from typing import Any

import click

from measure_widget.cli.choosing import choose, choosing_options
from measure_widget.cli.output import say, warn
from measure_widget.project import open_project

TOKEN_VARIABLE = "MEASURE_WIDGET_REPORT_TOKEN"


@click.command()
@choosing_options
@click.option("--no-browser", is_flag=True, help="Only print the URL.")
@click.option("--port", type=click.IntRange(0, 65535), help="Default: 8866, or any free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--base-url", default="/", help="The path under which a proxy serves it.")
@click.option("--no-token", is_flag=True, help="Let in anyone who can reach the port.")
def command(
    title: str | None,
    no_browser: bool,
    port: int | None,
    host: str,
    base_url: str,
    no_token: bool,
    **chosen: Any,
) -> None:
    """Serve a live, read-only page of measurements, and print its URL.

    The URL holds a new token each time, unless MEASURE_WIDGET_REPORT_TOKEN gives one.
    """
    project = open_project(read_only=True)
    project.revision()  # A store that cannot be read is reported here, not to the first viewer.
    selection = choose(project, **chosen)

    from measure_widget.hosts.heading import default_title
    from measure_widget.hosts.report.page import Report
    from measure_widget.hosts.report.server import Address, serve

    token = "" if no_token else os.environ.pop(TOKEN_VARIABLE, "") or secrets.token_hex(24)
    address = Address(host, port, f"/{base_url.strip('/')}/".replace("//", "/"), token)
    with tempfile.TemporaryDirectory(prefix="measure-widget-") as private:

        def ready(url: str) -> None:
            say(url)
            warn("The report is at this address until you press Ctrl-C.")
            if not no_browser:
                _open_browser(url, Path(private, "open.html"))

        serve(Report(project, selection, title or default_title(project)), address, ready)


def _open_browser(url: str, file: Path) -> None:
    """By way of a private file, since other users can read a browser's arguments."""
    file.write_text(f'<meta http-equiv="refresh" content="0;url={escape(url)}">', encoding="utf-8")
    threading.Thread(target=webbrowser.open, args=[file.as_uri()], daemon=True).start()
