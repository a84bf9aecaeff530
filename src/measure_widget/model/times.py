"""Times and durations as they are filed."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

_ISO = re.compile(r"\d{4}-\d\d(-\d\d([Tt ]\d.*)?)?")
_DURATION = re.compile(
    r"(\d{1,5}(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?)"
)
_SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}


def now() -> datetime:
    return datetime.now(UTC)


def parse_time(text: object) -> datetime | None:
    """An ISO month, date or time, in UTC; one with no offset is taken as UTC. Else `None`."""
    if (moment := time_as_written(text)) is None:
        return None
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def time_as_written(text: object) -> datetime | None:
    """With the offset that it has, if any."""
    if not isinstance(text, str) or not _ISO.fullmatch(text):
        return None
    try:
        return datetime.fromisoformat(f"{text}-01" if len(text) == 7 else text.upper())
    except ValueError:
        return None


def zone_named(name: str) -> tzinfo | None:
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        return None


def parse_duration(text: str) -> timedelta:
    match = _DURATION.fullmatch(text.strip())
    if not match or not float(match[1]):
        raise ValueError(f"{text[:40]!r} is not a duration. Write one such as 30m, 12h, 7d or 2w")
    return timedelta(seconds=float(match[1]) * _SECONDS[match[2][0]])


def utc_text(moment: datetime) -> str:
    """As every page writes a run's time."""
    return f"{moment:%Y-%m-%d %H:%M} UTC"
