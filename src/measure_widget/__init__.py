"""Keep, question and re-run the numbers that coding agents report."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from measure_widget.hosts.notebook.widget import Panel
    from measure_widget.model.card import Card
    from measure_widget.model.errors import FilingError, MeasureError
    from measure_widget.model.filing import Filing
    from measure_widget.model.run import Run
    from measure_widget.project import Project
    from measure_widget.project import open_project as open

__all__ = [
    "Card",
    "Filing",
    "FilingError",
    "MeasureError",
    "Panel",
    "Project",
    "Run",
    "open",
    "record",
]

# Each name loads on first use, so that the command line never pays for Jupyter.
_HOMES = {
    "Card": "model.card",
    "Filing": "model.filing",
    "FilingError": "model.errors",
    "MeasureError": "model.errors",
    "Panel": "hosts.notebook.widget",
    "Project": "project",
    "Run": "model.run",
    "open": "project",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = import_module(f"{__name__}.{_HOMES[name]}")
    return getattr(module, "open_project" if name == "open" else name)


def __dir__() -> list[str]:
    return __all__


def record(**fields: Any) -> "Card":
    """File a measurement in the project that holds the working directory.

    Takes a filing's fields, or `data` (a data frame) with `x`, `y`, `series` and `kind`.
    """
    from measure_widget.project import open_project

    return open_project().record(**fields)


def load_ipython_extension(ipython: Any) -> None:
    from measure_widget.hosts.notebook.magics import register

    register(ipython)
