"""Keep, question and re-run the numbers that coding agents report."""

import gc
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from measure_widget.hosts.notebook.widget import Panel
    from measure_widget.hosts.python import open, record
    from measure_widget.model.card import Card
    from measure_widget.model.errors import FilingError, MeasureError
    from measure_widget.model.filing import Filing
    from measure_widget.model.run import Run
    from measure_widget.project import Project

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
    "open": "hosts.python",
    "record": "hosts.python",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    is_collecting = gc.isenabled()
    gc.disable()  # In a kernel, looking for cycles is a fifth of the import.
    try:
        globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    finally:
        if is_collecting:
            gc.enable()
    return globals()[name]


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(ipython: Any) -> None:
    from measure_widget.hosts.notebook.magics import register

    register(ipython)
