import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from measure_widget.cli.output import say

_STOPS = [it for it in signal.Signals if it.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@click.command()
@click.option("--no-browser", is_flag=True, help="Only print the URL.")
@click.option("--port", type=click.IntRange(1, 65535))
def command(no_browser: bool, port: int | None) -> None:
    """Open JupyterLab on a throw-away project of demo data, with its own store."""
    from measure_widget.demo.build import NOTEBOOKS, build_demo

    for stop in _STOPS:  # Unwind, so that the folder is removed.
        signal.signal(stop, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="measure-widget-demo-") as scratch:
        folder, store = Path(scratch, "demo-shop"), Path(scratch, "store.sqlite")
        cards = build_demo(folder, store).count()
        say(f"Filed {cards} measurements of demo data. Ctrl-C ends the demo and removes them.")
        os.environ["MEASURE_WIDGET_STORE"] = str(store)
        settings = Path(scratch, "settings")
        no_news = settings / "@jupyterlab/apputils-extension/notification.jupyterlab-settings"
        no_news.parent.mkdir(parents=True)
        no_news.write_text('{"fetchNews": "false", "checkForUpdates": false}', encoding="utf-8")
        _run_lab(
            [
                f"--ServerApp.root_dir={folder}",
                f"--LabApp.default_url=/lab/tree/{NOTEBOOKS[0]}",
                "--ServerApp.answer_yes=True",
                "--allow-root",
                f"--LabApp.user_settings_dir={settings}",
                f"--LabApp.workspaces_dir={Path(scratch, 'workspaces')}",
                *(["--no-browser"] if no_browser else []),
                *([f"--port={port}"] if port else []),
            ]
        )


def _run_lab(options: list[str]) -> None:
    """As another process, so that nothing still writes to the demo's folder once this returns."""
    with subprocess.Popen([sys.executable, "-P", "-m", "jupyterlab", *options]) as lab:
        for stop in _STOPS:
            signal.signal(stop, lambda *_: lab.terminate())
    if lab.returncode > 0:
        raise click.exceptions.Exit(lab.returncode)
