"""Shows on standard error how far a long command has got."""

import shutil
import sys
import time

import click

from measure_widget.cli.output import plain, warn

_QUIET_SECONDS = 1


class Progress:
    """Prints nothing at first, then one changing line on a terminal, or else a line every 5 s."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._due = time.monotonic() + _QUIET_SECONDS
        self._drawn = False

    def __call__(self, doing: str, share: float) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + (0.1 if self._terminal else 5)
        line = " ".join(plain(f"{share:.0%} {doing}").split())
        if self._terminal:
            self._drawn = True
            width = shutil.get_terminal_size().columns - 1
            click.echo(f"\r{line[:width]}\x1b[K", err=True, nl=False)
        else:
            warn(line)

    def clear(self) -> None:
        if self._drawn:
            click.echo("\r\x1b[K", err=True, nl=False)
