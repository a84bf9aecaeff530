import os
import tempfile
from pathlib import Path

import click

from measure_widget.cli.output import say


@click.command()
@click.option("--no-browser", is_flag=True, help="Only print the URL.")
@click.option("--port", type=click.IntRange(1, 65535))
def command(no_browser: bool, port: int | None) -> None:
    """Open JupyterLab on a throw-away project of demo data, with its own store."""
    from jupyterlab.labapp import LabApp

    from measure_widget.demo.build import NOTEBOOKS, build_demo

    with tempfile.TemporaryDirectory(prefix="measure-widget-demo-") as scratch:
        folder, store = Path(scratch, "demo-shop"), Path(scratch, "store.sqlite")
        cards = build_demo(folder, store).count()
        say(f"Filed {cards} measurements of demo data. Ctrl-C ends the demo and removes them.")
        os.environ["MEASURE_WIDGET_STORE"] = str(store)
        os.environ["JUPYTERLAB_WORKSPACES_DIR"] = str(Path(scratch, "workspaces"))
        settings = Path(scratch, "settings")
        no_news = settings / "@jupyterlab/apputils-extension/notification.jupyterlab-settings"
        no_news.parent.mkdir(parents=True)
        no_news.write_text('{"fetchNews": "false", "checkForUpdates": false}', encoding="utf-8")
        LabApp.launch_instance(  # type: ignore[no-untyped-call]
            [
                f"--ServerApp.root_dir={folder}",
                f"--LabApp.default_url=/lab/tree/{NOTEBOOKS[0]}",
                "--ServerApp.answer_yes=True",
                "--allow-root",
                f"--LabApp.user_settings_dir={settings}",
                *(["--no-browser"] if no_browser else []),
                *([f"--port={port}"] if port else []),
            ]
        )
