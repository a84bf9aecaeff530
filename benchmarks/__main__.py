"""Runs the suites, each in a process of its own, and prints their tables."""

import json
import pkgutil
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import click

from benchmarks import page, peers, suites
from benchmarks.results import Row, table
from support import CHECKOUT, isolated_env

SUITES = [module.name for module in pkgutil.iter_modules(suites.__path__)]


def measure(name: str, small: bool) -> tuple[list[Row], bool]:
    """The rows that a suite gave, and whether it reached its end."""
    with tempfile.TemporaryDirectory(prefix="bench") as scratch:
        home, results = Path(scratch, "home"), Path(scratch, "rows.jsonl")
        results.touch()
        done = subprocess.run(
            [sys.executable, "-m", "benchmarks.runner", name, results, str(int(small))],
            cwd=CHECKOUT,
            env=isolated_env(home) | peers.NO_TELEMETRY,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
        )
        rows = [Row(**json.loads(line)) for line in results.read_text().splitlines()]
    return rows, done.returncode == 0


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(SUITES))
@click.option("--small", is_flag=True, help="Small inputs and few repeats, for trying things.")
@click.option("--write", is_flag=True, help="Replace the tables in docs/performance.md.")
def main(names: tuple[str, ...], small: bool, write: bool) -> None:
    """Run the named suites, or all. The status is 1 if a suite broke, not if a target is missed."""
    if small and write:
        raise click.UsageError("--small figures are not for the docs. Leave out one of the two.")
    peers.install()
    click.echo(page.machine())
    if small:
        click.echo("A small run: inputs are smaller than the rows say, and verdicts mean little.")
    broken, judged = [], []
    for name in names or SUITES:
        started = time.monotonic()
        rows, finished = measure(name, small)
        judged += [(name, row) for row in rows if row.targets()]
        click.echo(f"\n## {name} ({time.monotonic() - started:.0f} s)\n")
        if rows:
            suite = import_module(f"{suites.__name__}.{name}")
            text = table(rows, getattr(suite, "SIZES", ("", "Ours")))
            click.echo(text)
        if not finished:
            broken.append(name)
        elif write:
            page.write(name, text)
            page.write("machine", page.machine())
    missed = [f"- {name}: {row.job}" for name, row in judged if row.missed]
    click.echo(f"\n{len(judged) - len(missed)} targets met, {len(missed)} missed")
    click.echo("\n".join(missed))
    if broken:
        raise click.ClickException(f"These suites broke before their end: {', '.join(broken)}.")


if __name__ == "__main__":
    main()
