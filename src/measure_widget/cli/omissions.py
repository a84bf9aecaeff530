"""What was left out of the files that a command read."""

from collections import defaultdict
from collections.abc import Iterator

from measure_widget.importers.outcome import ImportOutcome, Omission

_FILES_SHOWN = 5


def omission_lines(report: ImportOutcome) -> Iterator[str]:
    yield from _lines("Skipped", report.skipped)
    yield from _lines("Error:", report.failed)


def _lines(label: str, omissions: list[Omission]) -> Iterator[str]:
    """A folder's many files that share a reason take one line."""
    files = defaultdict(list)
    for omission in omissions:
        if omission.places:
            places = _some(omission.places, omission.count)
            yield f"{label} {omission.file}, {places}: {omission.reason}."
        else:
            files[omission.reason].append(omission.file)
    for reason, names in files.items():
        if len(names) <= _FILES_SHOWN:
            yield from (f"{label} {name}: {reason}." for name in names)
        else:
            yield f"{label} {_some(names[:_FILES_SHOWN], len(names))}: each {reason}."


def _some(shown: list[str], count: int) -> str:
    return ", ".join(shown) + (f" and {count - len(shown):,} more" if count > len(shown) else "")
