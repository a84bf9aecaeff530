"""Who files, and the provenance that this gives a run."""

import os
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from measure_widget.model.filing import Filing
from measure_widget.model.run import Provenance, Verification
from measure_widget.project.repeats import back_fill_id
from measure_widget.project.scope import printable
from measure_widget.workspace.checkout import Checkout
from measure_widget.workspace.ci import machine_kind
from measure_widget.workspace.git_state import GitState, git_state
from measure_widget.workspace.user import user_name


@dataclass
class Draft:
    """A filing, with what its caller knows about it."""

    filing: Filing
    provenance: Provenance
    run_id: str | None = None
    """Derive it from the source, so that importing twice adds nothing."""
    excluded: str | None = None
    verification: Verification | None = None
    created_at: datetime | None = None
    """Of the measurement, should this run create it."""
    is_undated: bool = False
    """Its source gives no time, so it has taken its file's."""
    formerly: Sequence[tuple[str, str | None]] = ()
    """Other titles and queries that its measurement may have been imported under."""
    only_continues: bool = False
    """Add it only to a measurement that exists."""
    skip_repeat: bool = False
    """Add nothing if it tells nothing new."""
    run_options: list[str] | None = None
    result_name: str | None = None


@dataclass(frozen=True)
class Filer:
    origin: str
    client: str | None = None
    session: str | None = None
    verification: Verification | None = None
    notebook: str | None = None
    in_kernel: bool = False
    """A filing that tells nothing new adds nothing, so Run All is harmless."""

    def provenance(self, checkout: Checkout | None, live: bool) -> Provenance:
        """With `live`, git's state is read now."""
        state = git_state(checkout) if checkout and live else GitState()
        stamps = state._asdict() | {
            "machine": machine_kind() if live else None,
            "working_dir": checkout and str(checkout.folder),
            "folder": checkout and checkout.folder.relative_to(checkout.top).as_posix(),
            "origin": os.environ.get("MEASURE_WIDGET_ORIGIN") or self.origin,
            "client": self.client,
            "session": self.session,
            "notebook": self.notebook,
            "user": user_name(),
        }
        return Provenance.model_validate(
            {name: printable(it) if isinstance(it, str) else it for name, it in stamps.items()}
        )

    def draft(self, filing: Filing, provenance: Provenance) -> Draft:
        if filing.measured_at:  # Today's git state says nothing about a back-filled run.
            stated = GitState(filing.branch, filing.commit)._asdict() | {"machine": None}
            if provenance.commit and not (filing.branch or filing.commit):
                stated["filed_on"] = provenance.branch or ""
            provenance = provenance.model_copy(update=stated)
        draft = Draft(
            filing, provenance, verification=self.verification, skip_repeat=self.in_kernel
        )
        if self.in_kernel and filing.measured_at:
            draft.run_id = back_fill_id(filing, provenance)
        return draft


def doubts_of(provenance: Provenance) -> list[str]:
    """What the filer should be told of a run's stamps."""
    if provenance.machine and provenance.commit and provenance.dirty is None:
        return [
            "`git status` failed or took too long, so it is not known whether files differed from "
            f"the commit {provenance.commit[:7]}. Run it there to see why."
        ]
    return []


def python_filer() -> Filer:
    if not hasattr(_shell(), "kernel"):
        return Filer("python")
    notebook = Path(os.environ.get("JPY_SESSION_NAME", "")).name
    return Filer(
        "notebook", notebook=notebook if notebook.endswith(".ipynb") else None, in_kernel=True
    )


def warn_caller(notes: list[str]) -> None:
    """Once in each run of a cell. Python alone would say nothing when the cell is run again."""
    if not notes:
        return
    caller = sys._getframe()
    while caller.f_back and caller.f_globals.get("__name__", "").startswith("measure_widget."):
        caller = caller.f_back
    said = _said_in(getattr(_shell(), "execution_count", 0))
    for note in dict.fromkeys(notes):
        place = caller.f_code.co_filename, caller.f_lineno, caller.f_globals.get("__name__")
        warnings.warn_explicit(note, UserWarning, *place, registry=said)


@lru_cache(maxsize=1)
def _said_in(_execution: int) -> dict[Any, Any]:
    return {}


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
