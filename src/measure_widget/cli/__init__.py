"""The `measure-widget` command. Each file in `commands/` is a subcommand, loaded when used."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from measure_widget.cli.program import Program, start_quickly


class _Commands(Program, click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        start_quickly()
        return super().main(*args, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._files())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if file := self._files().get(cmd_name):
            command: click.Command = import_module(f"{__name__}.commands.{file}").command
            return command
        return None

    @staticmethod
    def _files() -> dict[str, str]:
        files = (Path(__file__).parent / "commands").glob("[a-z]*.py")
        return {file.stem.rstrip("_"): file.stem for file in files}


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="measure-widget")
def main() -> None:
    """Keep, question and re-run the numbers that coding agents report.

    The project is the one that holds the working directory.
    """


def measure_run() -> None:
    """The program `measure-run`. Its command gets the environment as the user gave it."""
    environment = dict(os.environ)
    start_quickly()
    from measure_widget.cli.run import main

    main(obj=environment)
