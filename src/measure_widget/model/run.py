"""A run: a stored filing, and what we stamped on it."""

import shlex
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from measure_widget.model.content import Content
from measure_widget.model.fields import Model, Moment, Name
from measure_widget.model.times import now, parse_duration

USUAL_DEFAULTS = ("main", "master", "trunk")
"""The names that a default branch usually has."""
CI_RUNNER = "CI runner"
"""How the kind of machine begins, for a run made in CI."""


class Provenance(Model):
    branch: str | None = None
    commit: str | None = None
    dirty: bool | None = None
    changes: str | None = None
    """A fingerprint of the tracked files that differ from the commit."""
    machine: str | None = None
    """The kind of machine. Timings from different kinds are not compared."""
    filed_on: str | None = None
    """For a run that names no branch or commit: the branch checked out, or '' if none was."""
    working_dir: str | None = None
    origin: str | None = None
    client: str | None = None
    session: str | None = None
    folder: str | None = None
    """The working directory, relative to its checkout."""
    notebook: str | None = None
    user: str | None = None


class Check(Model):
    """A caveat that we worked out."""

    code: str
    message: str
    detail: str | None = None
    """Preformatted text that backs the message, such as the difference between two queries."""


class Verification(Model):
    status: Literal["ran", "failed", "not_seen", "pending", "unknown"] = "unknown"
    numbers_found: int | None = None
    numbers_total: int | None = None
    program: str | None = None
    started_at: datetime | None = None
    finished_at: datetime | None = None
    reason: str | None = None
    """A fixed sentence of ours, never text from a transcript."""


class Tokens(Model):
    """`input` excludes cached tokens."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


def _lasting(duration: str) -> str:
    parse_duration(duration)
    return duration


class Run(Content):
    id: Name
    run_id: Name
    measured_at: Moment
    serial: int = Field(0, ge=0, lt=2**31)
    """Its number among its measurement's runs, where it was filed. It orders runs of one time."""
    ordered_at: Moment | None = None
    """If the filer's clock was behind the previous run: that run's time, which it comes after."""
    caveats: list[str] = Field(default_factory=list)
    """Those that were filed, and its metric's."""
    stale_after: Annotated[str, AfterValidator(_lasting)] | None = None
    provenance: Provenance
    run_options: list[str] | None = None
    """If `measure-run` executed the query: its options, as far as a re-run needs them."""
    result_name: str | None = None
    """If `measure-run` read it among a file's results: its name there."""
    checks: list[Check] = Field(default_factory=list)
    verification: Verification = Field(default_factory=Verification)
    tokens: Tokens | None = None
    note: str | None = None
    excluded: str | None = None
    """Why this run is left out of trends, if it is."""
    failure: str | None = None
    """Why an agent could not measure it again, if one has reported that since."""
    renamed_to: str | None = None
    """The later name of the branch that it was filed on."""

    @property
    def branch(self) -> str | None:
        """The trend line that this run is on."""
        return self.renamed_to or self.provenance.branch

    @property
    def to_rerun(self) -> str:
        """All that an agent is asked to run, and so all that a person approves."""
        if self.run_options is None or not self.query:
            return self.query or ""
        return f"{shlex.join(['measure-run', *self.run_options])} -- {self.query}"

    @property
    def stale_at(self) -> datetime | None:
        return self.measured_at + parse_duration(self.stale_after) if self.stale_after else None

    @property
    def stale(self) -> bool:
        return (stale_at := self.stale_at) is not None and now() > stale_at
