"""A run: a stored filing, and what we stamped on it."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from measure_widget.model.content import Content
from measure_widget.model.fields import Model, Moment, Name
from measure_widget.model.times import now, parse_duration


class Provenance(Model):
    branch: str | None = None
    commit: str | None = None
    dirty: bool | None = None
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


class Run(Content):
    id: Name
    run_id: Name
    measured_at: Moment
    caveats: list[str] = Field(default_factory=list)
    """Those that were filed, and its metric's."""
    provenance: Provenance
    checks: list[Check] = Field(default_factory=list)
    verification: Verification = Field(default_factory=Verification)
    tokens: Tokens | None = None
    note: str | None = None
    excluded: str | None = None
    """Why this run is left out of trends, if it is."""
    renamed_to: str | None = None
    """The later name of the branch that it was filed on."""

    @property
    def branch(self) -> str | None:
        """The trend line that this run is on."""
        return self.renamed_to or self.provenance.branch

    @property
    def stale(self) -> bool:
        if self.stale_after is None:
            return False
        return now() - self.measured_at > parse_duration(self.stale_after)
