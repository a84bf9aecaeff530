"""The `measure-widget` command. Each file in `commands/` is a subcommand, loaded when used."""

import atexit
import gc
import io
import os
import sys
import warnings
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from measure_widget.cli.output import warn
from measure_widget.model.errors import MeasureError


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        # Looking for cycles during imports, and again at exit, is a quarter of a command.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        # Looking for pydantic's plug-ins reads every installed package's metadata. We use none.
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
        return super().main(*args, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._files())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if file := self._files().get(cmd_name):
            command: click.Command = import_module(f"{__name__}.commands.{file}").command
            return command
        return None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except MeasureError as error:
            warn(f"Error: {error}")
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            warn(f"Error: {place}{error.strerror or error}.")
        raise click.exceptions.Exit(1)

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
    warnings.showwarning = lambda message, *_, **__: warn(f"Warning: {message}")
    # A daemon may start us with these closed.
    sys.stdin = sys.stdin or Path(os.devnull).open()  # noqa: SIM115
    sys.stdout = sys.stdout or Path(os.devnull).open("w")  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
