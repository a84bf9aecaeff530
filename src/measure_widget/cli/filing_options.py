"""The options that `record` and `measure-run` share."""

from collections.abc import Callable, Container
from functools import reduce
from typing import Any, TypeVar, get_args

import click

from measure_widget.model.chart import KINDS, Axis
from measure_widget.model.flags import Flag, filing_flags

F = TypeVar("F", bound=Callable[..., Any])

TABLE_OPTIONS = (
    *("x", "y", "series", "kind", "x_label", "y_label", "x_type"),
    *("decimal", "dates", "header"),
)


def filing_options(only: Container[str] | None = None) -> Callable[[F], F]:
    return _all_of([_option(it) for it in filing_flags() if only is None or it.field in only])


def table_options(data: str) -> Callable[[F], F]:
    """How to read and draw the CSV that the option `data` gives."""
    option, choice = click.option, click.Choice
    return _all_of(
        [
            option(
                "--x", metavar="COLUMN", help=f"Draw {data} as a chart, with this column across."
            ),
            option("--y", metavar="COLUMN", multiple=True, help="A column of numbers. Repeatable."),
            option("--series", metavar="COLUMN", help="One series for each value of this column."),
            option("--kind", type=choice(list(KINDS), case_sensitive=False)),
            option("--x-label", help="The title of the x axis, in place of its column's name."),
            option("--y-label", help="The title of the y axis, in place of its column's name."),
            option("--x-type", type=choice(get_args(Axis)), help="The kind of x axis."),
            option("--header/--no-header", default=None, help="Whether the first row is a header."),
            option("--decimal", type=choice([".", ","]), help=f"Settles 1,234 in {data}."),
            option("--dates", type=choice(["dmy", "mdy"]), help=f"Settles 01/02/2026 in {data}."),
        ]
    )


def _option(flag: Flag) -> Callable[[Any], Any]:
    if flag.form == "switch":
        names = f"{flag.spelling}/{flag.opposite}"
        return click.option(names, flag.field, default=None, help=flag.help)
    help = f"{flag.help} Repeatable." if flag.repeatable else flag.help
    return click.option(
        flag.spelling, flag.field, multiple=flag.repeatable, metavar=flag.metavar, help=help
    )


def _all_of(options: list[Callable[[Any], Any]]) -> Callable[[F], F]:
    return lambda command: reduce(lambda it, option: option(it), reversed(options), command)
