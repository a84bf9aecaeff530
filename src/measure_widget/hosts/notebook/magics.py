"""`%measurements` and `%%measure`."""

import argparse
import ast
import shlex
import zlib
from typing import TYPE_CHECKING, Any, NoReturn

from IPython.core.error import UsageError
from IPython.core.magic import no_var_expand

from measure_widget.model.errors import MeasureError

if TYPE_CHECKING:
    from measure_widget.hosts.notebook.widget import Panel
    from measure_widget.model.card import Card
    from measure_widget.project import Project


_FROM_THE_CELL = ("title", "query", "value")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}\n{self.format_usage()}")


def _measure_parser() -> _Parser:
    from measure_widget.model.chart import KINDS
    from measure_widget.model.flags import filing_flags

    parser = _Parser(prog="%%measure", add_help=False)
    parser.add_argument("title")
    for flag in filing_flags():
        if flag.form == "switch":
            for name, value in ((flag.spelling, True), (flag.opposite, False)):
                parser.add_argument(name, dest=flag.field, action="store_const", const=value)
        elif flag.field not in _FROM_THE_CELL:
            action = "append" if flag.repeatable else "store"
            parser.add_argument(
                flag.spelling, dest=flag.field, action=action, required=flag.field == "claim"
            )
    parser.add_argument("--kind", choices=list(KINDS))
    parser.add_argument("--y", action="append")
    for name in ("--x", "--series", "--x-label", "--y-label"):
        parser.add_argument(name)
    return parser


def register(ipython: Any) -> None:
    def measurements(line: str) -> "Panel":
        """Show the project's measurements: %measurements [search text]"""
        from measure_widget.hosts.notebook.plotly_holder import PlotlyHolder

        PlotlyHolder.current()  # Before the slow import below, so that the page works meanwhile.
        from measure_widget import Panel

        try:
            return Panel(search=line.strip())
        except MeasureError as error:
            raise UsageError(str(error)) from None

    def measure(line: str, cell: str) -> "Card":
        """File the cell's result: a number, a dict of them or a data frame. The cell is the query.

        %%measure "Title" --claim "..." [--id ID] [--unit UNIT] [--caveat TEXT]...
            [--x COLUMN] [--y COLUMN]... [--series COLUMN] [--kind bar|line|area|point]
            [--x-label TEXT] [--y-label TEXT] [--higher-is-better | --lower-is-better]

        It takes the other fields of a filing too, as `measure-widget record --help` lists them.
        """
        from measure_widget.hosts import python
        from measure_widget.model.flags import read_flags

        try:
            words = shlex.split(line)
        except ValueError as error:
            raise UsageError(f"{error} in the %%measure line.") from None
        options = vars(_measure_parser().parse_args(words))
        result = _evaluate(ipython, cell)
        if result is None:
            raise UsageError("Nothing was filed. End the cell with a number or a data frame.")
        try:
            project, fields = python.open(), read_flags(options)
            fields["id"] = fields.get("id") or _id_for(project, fields["title"])
            return project.record(data=result, query=cell.strip(), **fields)
        except MeasureError as error:
            raise UsageError(f"Nothing was filed. {error}") from None

    # IPython would otherwise put variables in place of `$12` or `{n}` in a claim.
    ipython.register_magic_function(no_var_expand(measurements), "line")
    ipython.register_magic_function(no_var_expand(measure), "cell")


def _id_for(project: "Project", title: str) -> str:
    """The title's slug, unless another title has it: "C++ build" and "C# build" stay apart."""
    from measure_widget.model.identity import slugify

    slug, words = slugify(title), title.casefold().split()
    apart = f"{slug}-{zlib.crc32(' '.join(words).encode(errors='replace')):08x}"
    titles = {
        card.id: card.title.casefold().split()
        for trashed in (False, True)
        for card in project.cards(ids=[slug, apart], trashed=trashed)
    }
    return apart if apart in titles or titles.get(slug, words) != words else slug


def _evaluate(ipython: Any, cell: str) -> Any:
    """Runs the cell that the user is running, as `%%time` does, and gives its last expression."""
    source = ipython.transform_cell(cell)
    name = ipython.compile.cache(source, ipython.execution_count, raw_code=cell)
    tree = ipython.transform_ast(ipython.compile.ast_parse(source, name))
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(ipython.compile(tree, name, "exec"), ipython.user_global_ns, ipython.user_ns)
    if last is None:
        return None
    code = ipython.compile(ast.Expression(last.value), name, "eval")
    return eval(code, ipython.user_global_ns, ipython.user_ns)
