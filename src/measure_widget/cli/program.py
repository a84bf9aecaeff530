"""What our two programs do before and after any command."""

import atexit
import gc
import io
import os
import sys
import warnings
from pathlib import Path
from typing import Any

import click

from measure_widget.cli.output import warn
from measure_widget.model.errors import MeasureError


def start_quickly() -> None:
    # Looking for cycles during imports, and again at exit, is a quarter of a command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Looking for pydantic's plug-ins reads every installed package's metadata. We use none.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")


class Program(click.Command):
    error_status = 1

    def invoke(self, ctx: click.Context) -> Any:
        warnings.showwarning = lambda message, *_, **__: warn(f"Warning: {message}")
        # A daemon may start us with these closed.
        sys.stdin = sys.stdin or Path(os.devnull).open()  # noqa: SIM115
        sys.stdout = sys.stdout or Path(os.devnull).open("w")  # noqa: SIM115
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except MeasureError as error:
            warn(f"Error: {error}")
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            warn(f"Error: {place}{error.strerror or error}.")
        raise click.exceptions.Exit(self.error_status)
