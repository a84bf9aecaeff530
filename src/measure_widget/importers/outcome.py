"""What an import did, and what it left out."""

from dataclasses import dataclass, field

from measure_widget.model.credentials import mask_credentials
from measure_widget.project.scope import printable

_PLACES = 20
_REASON_CHARS = 600


@dataclass
class Omission:
    """Everything in one file that was left out for one reason."""

    file: str
    reason: str
    count: int = 0
    places: list[str] = field(default_factory=list)
    """The first few, such as `line 12`. Empty if the reason is about the whole file."""


@dataclass
class Written:
    key: str
    name: str
    added: int
    present: int
    """Runs that the project had already."""
    edits: int
    """Notes, exclusions and deletions that were new, of what it had already."""
    measurements: int
    """How many gained a run."""
    missing: bool
    """It has no folder on this machine."""


@dataclass
class ImportOutcome:
    dry_run: bool
    added: int = 0
    present: int = 0
    edits: int = 0
    formats: dict[str, int] = field(default_factory=dict)
    """How many files of each format were read."""
    projects: list[Written] = field(default_factory=list)
    skipped: list[Omission] = field(default_factory=list)
    """Left out on purpose, such as a look-alike file or an unfinished run."""
    failed: list[Omission] = field(default_factory=list)
    """Damaged, past a limit or refused."""
    notes: list[str] = field(default_factory=list)


class Omissions:
    """Gathers one file's omissions into a list of the report, however many there are."""

    def __init__(self, file: str, listed: list[Omission]) -> None:
        self.count = 0
        self._file = printable(file)
        self._listed = listed
        self._reasons: dict[str, Omission] = {}

    def add(self, reason: str, place: str | None = None) -> None:
        self.count += 1
        if place and reason not in self._reasons and len(self._reasons) >= _PLACES:
            reason = "left out for other reasons"
        if reason not in self._reasons:
            self._reasons[reason] = Omission(self._file, _shown(reason).rstrip("."))
            self._listed.append(self._reasons[reason])
        omission = self._reasons[reason]
        omission.count += 1
        if place and len(omission.places) < _PLACES:
            omission.places.append(_shown(place))


def _shown(text: str) -> str:
    text = " ".join(printable(mask_credentials(text)).splitlines())
    return text if len(text) <= _REASON_CHARS else f"{text[:_REASON_CHARS]}…"
