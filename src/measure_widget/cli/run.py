"""The `measure-run` program. It is no subcommand, so that allowing `measure-widget` allows no
other command.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from measure_widget.cli.filing_options import TABLE_OPTIONS, filing_options, table_options
from measure_widget.cli.measuring import MOST_RUNS, Measuring
from measure_widget.cli.output import warn
from measure_widget.cli.program import Program
from measure_widget.hosts.runner.cards import earlier_runs, mark_failed
from measure_widget.hosts.runner.execution import Command, CommandError
from measure_widget.hosts.runner.job import OUTPUT, Job
from measure_widget.model.errors import MeasureError
from measure_widget.model.flags import read_flags
from measure_widget.project import Project, open_project

# No field that gives a query, a number, a time, a branch or a commit: we vouch for those.
_FIELDS = (
    *("id", "title", "claim", "question", "source", "caveats", "tags", "unit", "higher_is_better"),
    *("statistic", "environment", "parent", "metric", "stale_after"),
)
_AUTO, _MOST_REPEATS = "auto", 1_000


class _Runner(Program):
    error_status = 125  # As with `env` and `timeout`: few commands use it themselves.


def _repeats(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    is_count = text and text.isascii() and text.isdigit() and 0 < int(text[:9]) <= _MOST_REPEATS
    if text not in (None, _AUTO) and not is_count:
        raise click.BadParameter(f"give {_AUTO}, or a number from 1 to {_MOST_REPEATS:,}.")
    return text


@click.command(
    cls=_Runner,
    options_metavar="[OPTIONS] --",
    context_settings={"help_option_names": ["-h", "--help"], "allow_interspersed_args": False},
)
@click.argument("words", nargs=-1, required=True, metavar="COMMAND...")
@click.option(
    "--repeat",
    metavar="N|auto",
    callback=_repeats,
    help=f"Make N runs, or go on while the verdict is unsettled, up to {MOST_RUNS}.",
)
@click.option(
    "--against",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="Take turns with another checkout of this project, and say which is better.",
)
@click.option(
    "--read",
    metavar="FILE|-",
    help="File the results in this file or folder, which COMMAND must write; or in its output.",
)
@click.option("--format", help="The format of --read, as in `measure-widget import`.")
@filing_options(_FIELDS)
@table_options("--read")
@click.version_option(package_name="measure-widget")
def main(words: tuple[str, ...], repeat: str | None, against: Path | None, **options: Any) -> None:
    """Execute COMMAND, and file its time or the `METRIC name=number` lines that it prints.

    Its output and exit status pass through. If it fails, nothing is filed. There is no shell:
    for a pipe, give sh -c '...'.
    """
    project = open_project()
    assert project.checkout
    job = _job(project, list(words), options)
    job.require_valid()
    if (metric := job.given.get("metric")) and metric not in project.metrics():
        raise MeasureError(f"--metric: {metric!r} is not defined in .measure/metrics.yml.")
    with project.writing(dry_run=True):  # A store that an agent's sandbox shuts off fails now.
        pass
    job.earlier = earlier_runs(project, job)
    count = None if repeat == _AUTO or (against and not repeat) else int(repeat or 1)
    measuring = Measuring(project, job, count, against)
    try:
        measuring.run()
    except CommandError as error:
        _report_failure(measuring, str(error))
        raise click.exceptions.Exit(error.status) from None
    except (MeasureError, OSError) as error:
        _report_failure(measuring, f"{str(error).rstrip('.')}.", "Error: ")
        raise click.exceptions.Exit(_Runner.error_status) from None
    except KeyboardInterrupt:
        raise click.exceptions.Exit(130) from None
    if measuring.met_damage:
        raise click.exceptions.Exit(_Runner.error_status)


def _job(project: Project, words: list[str], options: dict[str, Any]) -> Job:
    assert project.checkout
    if (read := options["read"]) and Path(read).resolve().is_relative_to(project.checkout.top):
        # As the other checkout of --against, and a re-run in any, must find it.
        is_absolute = Path(read).is_absolute()
        options["read"] = os.path.relpath(Path(read).resolve()) if is_absolute else read
    given = read_flags(options)
    read, format = given.pop("read", None), given.pop("format", None)
    table = {name: given.pop(name) for name in TABLE_OPTIONS if name in given}
    job = Job(Command(words, click.get_current_context().obj), given, _spelled(options), read)
    if read:
        from measure_widget.hosts.runner.reading import Reader
        from measure_widget.importers.formats import FORMATS
        from measure_widget.importers.outcome import ImportOutcome

        if format not in (None, *FORMATS):
            raise click.BadParameter(f"choose from {', '.join(FORMATS)}.", param_hint="--format")
        job.reader = Reader(format, table, ImportOutcome(dry_run=False))
    elif format or table or read is not None:
        raise click.UsageError(f"Give --read a file, or {OUTPUT}: --format and --x describe that.")
    return job


def _spelled(options: dict[str, Any]) -> list[str]:
    """The options as words again, without the claim, which new numbers would outdate."""
    words = []
    for option in main.params:
        value = options.get(option.name or "")
        if isinstance(value, bool):
            words.append((option.opts if value else option.secondary_opts)[0])
        elif value is not None and option.name != "claim":
            values = value if isinstance(value, tuple) else [value]
            words += (f"{option.opts[0]}={it}" for it in values)
    return words


def _report_failure(measuring: Measuring, reason: str, label: str = "") -> None:
    marked = []
    if measuring.is_here:
        with suppress(MeasureError, OSError):  # The command's own status matters more.
            marked = mark_failed(measuring.project, measuring.job, reason[:500])
    kept = "Only the runs before it were filed." if measuring.filed else "Nothing was filed."
    cards = repr(marked[0]) if len(marked) == 1 else f"{len(marked):,} cards"
    where = "" if measuring.is_here is not False else f"In {measuring.against}: "
    warn(f"{label}{where}{reason} {kept}" + (f" Marked {cards} as failed." if marked else ""))
