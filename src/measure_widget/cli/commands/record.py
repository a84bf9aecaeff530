import sys
from collections.abc import Callable
from itertools import chain, islice
from typing import IO, Any, TypeVar, get_args

import click

from measure_widget.analysis.phrases import briefs, result_text
from measure_widget.cli.output import json_option, print_json, say, warn
from measure_widget.model.chart import KINDS, Axis
from measure_widget.model.errors import FilingError
from measure_widget.model.filing import Filing
from measure_widget.model.flags import filing_flags, read_flags
from measure_widget.model.numbers import counted
from measure_widget.project import Filer, Project, open_project
from measure_widget.project.judging import Judging

_FILER = Filer("cli")

F = TypeVar("F", bound=Callable[..., Any])


def _filing_options(command: F) -> F:
    for flag in reversed(list(filing_flags())):
        if flag.form == "switch":
            names = f"{flag.spelling}/{flag.opposite}"
            option = click.option(names, flag.field, default=None, help=flag.help)
        else:
            help = f"{flag.help} Repeatable." if flag.repeatable else flag.help
            option = click.option(
                flag.spelling, flag.field, multiple=flag.repeatable, metavar=flag.metavar, help=help
            )
        command = option(command)
    return command


@click.command()
@click.argument("file", type=click.File("rb"), required=False)
@_filing_options
@click.option("--data", type=click.File("rb"), help="A CSV file, or - for a pipe: a table.")
@click.option("--x", metavar="COLUMN", help="Draw --data as a chart, with this column across.")
@click.option("--y", metavar="COLUMN", multiple=True, help="A column of numbers. Repeatable.")
@click.option("--series", metavar="COLUMN", help="One series for each value of this column.")
@click.option("--kind", type=click.Choice(list(KINDS), case_sensitive=False))
@click.option("--x-label", help="The title of the x axis, in place of its column's name.")
@click.option("--y-label", help="The title of the y axis, in place of its column's name.")
@click.option("--x-type", type=click.Choice(get_args(Axis)), help="The kind of x axis.")
@click.option(
    "--header/--no-header", default=None, help="Whether --data's first row is its header."
)
@click.option("--decimal", type=click.Choice([".", ","]), help="Settles 1,234 in --data.")
@click.option("--dates", type=click.Choice(["dmy", "mdy"]), help="Settles 01/02/2026 in --data.")
@json_option
def command(file: IO[bytes] | None, as_json: bool, **options: Any) -> None:
    """File measurements from JSON, JSON Lines or flags, all or nothing.

    FILE is a path, or - for standard input.
    """
    flags = read_flags(options)
    if file and flags:
        raise click.UsageError("Give a FILE of JSON or flags, not both. For CSV, use --data FILE.")
    if flags:
        return _file_one(open_project(), _from_flags(flags), as_json)
    if not file and sys.stdin.isatty():
        raise click.UsageError("Give a FILE of JSON, or --title, --claim and --value or --data.")
    from measure_widget.importers.files.filings import read_filings

    project = open_project()
    filings = read_filings(file or sys.stdin.buffer)
    first = list(islice(filings, 2))
    if len(first) == 1:
        return _file_one(project, first[0], as_json)
    batch = project.file_many(chain(first, filings), _FILER)
    for note in dict.fromkeys(batch.notes):
        warn(note)
    if as_json:
        return print_json({"added": batch.added})
    return say(f"Filed {counted(batch.added, 'run')}.")


def _from_flags(flags: dict[str, Any]) -> Filing:
    if missing := [f"--{name}" for name in ("title", "claim") if name not in flags]:
        raise FilingError(
            f"Add {' and '.join(missing)}. A title says what was measured; a claim, the finding."
        )
    drawing = [
        flags.pop(name, None)
        for name in ("x", "y", "series", "kind", "x_label", "y_label", "x_type")
    ]
    spelling = [flags.pop(name, None) for name in ("decimal", "dates", "header")]
    if data := flags.pop("data", None):
        from measure_widget.importers.files.columns import Spelling
        from measure_widget.importers.files.delimited import read_table
        from measure_widget.project.drawing import Drawing, tabular_fields

        chart = Drawing(*drawing)
        made = tabular_fields(read_table(data, Spelling(*spelling), chart), chart)
        if clash := made.keys() & flags.keys():
            raise FilingError(f"--data and --{min(clash)} both give the {min(clash)}. Keep one.")
        flags |= made
    elif any(it is not None for it in drawing + spelling):
        raise FilingError("--x, --y, --kind, --decimal and the like describe --data. Give it too.")
    return Filing.parse(flags)


def _file_one(project: Project, filing: Filing, as_json: bool) -> None:
    card, run, _, notes = project.file(filing, _FILER)
    for note in notes:
        warn(note)
    if as_json:
        print_json(card)
        return
    is_latest = card.latest.run_id == run.run_id
    standing = Judging(project).standing(card) if is_latest else None
    where = f" in {run.environment}" if run.environment else ""
    moved = briefs(standing.own) if standing else ""
    found = ", ".join(filter(None, [result_text(run), moved]))
    say(f"Filed {card.id}, run {card.run_count:,}{where}: {found}")
    if standing and standing.against_base:
        say(f"  against {standing.base}: {briefs(standing.against_base)}")
    if more := standing and standing.more_runs():
        base = f", and {more.of_base} at {(more.base_commit or '')[:7]}" if more.of_base else ""
        say(f"  unsettled: file {counted(more.here, 'more run')} of this code{base}.", fg="yellow")
    for check in run.checks:
        say(f"  check: {check.message}", fg="yellow")
