import sys
from itertools import chain, islice
from typing import IO, Any

import click

from measure_widget.cli.filed import filed_lines
from measure_widget.cli.filing_options import TABLE_OPTIONS, filing_options, table_options
from measure_widget.cli.output import json_option, print_json, say, warn
from measure_widget.model.errors import FilingError
from measure_widget.model.filing import Filing
from measure_widget.model.flags import read_flags
from measure_widget.model.numbers import counted
from measure_widget.project import Filer, Project, open_project
from measure_widget.project.judging import Judging

_FILER = Filer("cli")


@click.command()
@click.argument("file", type=click.File("rb"), required=False)
@filing_options()
@click.option("--data", type=click.File("rb"), help="A CSV file, or - for a pipe: a table.")
@table_options("--data")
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
    options = {name: flags.pop(name) for name in TABLE_OPTIONS if name in flags}
    if data := flags.pop("data", None):
        from measure_widget.importers.files.tables import table_fields

        made = table_fields(data, options)
        if clash := made.keys() & flags.keys():
            raise FilingError(f"--data and --{min(clash)} both give the {min(clash)}. Keep one.")
        flags |= made
    elif options:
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
    for line, colour in filed_lines(card, run, standing):
        say(line, fg=colour)
