import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from measure_widget.cli.output import say

_STOPS = [it for it in signal.Signals if it.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@click.command()
@click.option("--no-browser", is_flag=True, help="Only print the URL.")
@click.option("--port", type=click.IntRange(1, 65535))
def command(no_browser: bool, port: int | None) -> None:
    """Open JupyterLab on a throw-away project of demo data, with its own store."""
    from measure_widget.agents.requests.reruns import Reruns
    from measure_widget.demo.build import NOTEBOOKS, build_demo
    from measure_widget.workspace import trust

    for stop in _STOPS:  # Unwind, so that the folder is removed.
        signal.signal(stop, signal.default_int_handler)
    with (
        tempfile.TemporaryDirectory(prefix="measure-widget-demo-") as scratch,
        ExitStack() as stack,
    ):
        folder, store = Path(scratch, "demo-shop"), Path(scratch, "store.sqlite")
        project = build_demo(folder, store)
        stack.callback(trust.forget, project.key)
        stack.callback(shutil.rmtree, Reruns(project).file.folder, ignore_errors=True)
        cards = project.count()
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
    """As another process, so that nothing still writes to the demo's folder once this returns.

    Only we signal it: a second signal would have it leave its kernels running.
    """
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "jupyterlab", *options], start_new_session=True
    ) as lab:
        for stop in _STOPS:
            signal.signal(stop, lambda *_: _stop(lab))
    if lab.returncode > 0:
        raise click.exceptions.Exit(lab.returncode)


def _stop(lab: "subprocess.Popen[bytes]") -> None:
    for stop in _STOPS:
        signal.signal(stop, signal.SIG_IGN)
    lab.terminate()
