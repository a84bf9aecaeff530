"""The keywords of `record`, which come from the one declaration of a filing.

`make generate` writes `model/record_keywords.py` with `source`, for type checkers and editors.
`described` gives a function the same keywords at run time, for `help` and for Jupyter.
"""

import inspect
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from measure_widget.model import record_keywords
from measure_widget.model.filing import Filing
from measure_widget.model.traits import form_of

F = TypeVar("F", bound=Callable[..., Any])


class Keyword(NamedTuple):
    name: str
    type: str
    description: str
    required: bool = False


_TYPES = {
    "text": "str",
    "number": "SupportsFloat",
    "switch": "bool",
    "texts": "Sequence[str]",
    "numbers": "Iterable[SupportsFloat]",
    "structure": "Mapping[str, Any]",
}
_SPECIAL_TYPES = {
    "measured_at": "datetime | date | str",
    "decisions": "Sequence[Mapping[str, Any]]",
}
_DATA = (
    Keyword(
        "data",
        "Any",
        "A number; a dict of numbers; or a pandas, polars or pyarrow table, or a list of dicts. "
        "A table is filed as such, or as a chart if x, y, series or kind is given.",
    ),
    Keyword("x", "str | None", "The column of data that goes across the chart."),
    Keyword("y", "str | Sequence[str] | None", "The column or columns of numbers to draw."),
    Keyword("series", "str | None", "The column whose values split one y into series."),
    Keyword("kind", "str | None", "The kind of chart, such as bar or line."),
    Keyword("x_label", "str | None", "The title of the x axis, in place of its column's name."),
    Keyword("y_label", "str | None", "The title of the y axis, in place of its column's name."),
)


def keywords() -> Iterator[Keyword]:
    fields = Filing.__pydantic_fields__
    for name, field in sorted(fields.items(), key=lambda item: not item[1].is_required()):
        kind = _SPECIAL_TYPES.get(name) or _TYPES[form_of(field.annotation)]
        required = field.is_required()
        yield Keyword(
            name, kind if required else f"{kind} | None", field.description or "", required
        )
    yield from _DATA


def described(function: F) -> F:
    """Spells out the `**fields` of a function in its signature and its docstring."""
    signature, listed = inspect.signature(function), list(keywords())
    parameters = [it for it in signature.parameters.values() if it.kind != it.VAR_KEYWORD]
    parameters += (
        inspect.Parameter(
            it.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=inspect.Parameter.empty if it.required else None,
            annotation=it.type,
        )
        for it in listed
    )
    function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    lines = "".join(f"\n    {it.name}: {it.description}" for it in listed)
    function.__doc__ = f"{inspect.getdoc(function)}\n\nArgs:{lines}"
    return function


def source() -> str:
    lines = [
        '"""The keywords of `record`. Written by `make generate`, from `model/content.py`."""',
        "",
        "from collections.abc import Iterable, Mapping, Sequence",
        "from datetime import date, datetime",
        "from typing import Any, Required, SupportsFloat, TypedDict",
        "",
        "",
        "class RecordKeywords(TypedDict, total=False):",
    ]
    for it in keywords():
        lines.append(f"    {it.name}: {f'Required[{it.type}]' if it.required else it.type}")
        indent = {"initial_indent": "    ", "subsequent_indent": "    "}
        lines += textwrap.wrap(f'"""{it.description}"""', 100, **indent)  # type: ignore[arg-type]
    return "\n".join(lines) + "\n"


def write() -> None:
    Path(record_keywords.__file__).write_text(source(), encoding="utf-8")
