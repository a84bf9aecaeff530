"""The one service that every interface calls."""

from measure_widget.project.filer import Draft, Filer
from measure_widget.project.service import Project, Receipt, open_project
from measure_widget.store.cards import Selection

__all__ = ["Draft", "Filer", "Project", "Receipt", "Selection", "open_project"]
