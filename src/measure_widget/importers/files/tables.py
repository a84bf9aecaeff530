"""A CSV file as the table or the chart of a filing."""

from typing import IO, Any

from measure_widget.importers.files.columns import Spelling
from measure_widget.importers.files.delimited import read_table
from measure_widget.project.drawing import Drawing, tabular_fields


def table_fields(file: IO[bytes], options: dict[str, Any]) -> dict[str, Any]:
    """`options` are the command line's, by their names."""
    drawing = Drawing(*map(options.get, Drawing._fields))
    spelling = Spelling(*map(options.get, Spelling._fields))
    return tabular_fields(read_table(file, spelling, drawing), drawing)
