"""Times are stored as UTC in one fixed-width form, so they sort as text, and are shown in the local zone."""

import re
from datetime import UTC, datetime

_SPELLINGS = ("%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y", "%d-%b-%Y", "%d.%m.%Y", "%a, %d %b %Y")
_YEAR_FIRST = re.compile(r"^(\d{4})[/.-](\d\d?)[/.-](\d\d?)")
_EPOCH_IN_MILLISECONDS_FROM = 1e11


def parse_time(value: object) -> datetime | None:
    """Reads ISO 8601, epoch numbers and unambiguous written dates. A time with no offset is local."""
    try:
        moment = _parse(value)
        return moment.astimezone(UTC) if moment else None
    except (ValueError, OverflowError, OSError):
        return None


def stamp(moment: datetime) -> str:
    """The stored form: 2026-06-05T12:00:00.000Z."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def to_stamp(value: object) -> str | None:
    """The stored form of any time that `parse_time` reads."""
    if isinstance(value, str) and len(value) == 24 and value[23] == "Z" and value[10] == "T":
        try:
            datetime.fromisoformat(value)
        except ValueError:
            return None
        return value
    moment = parse_time(value)
    return stamp(moment) if moment else None


def seconds(ts: str) -> float:
    """A stored time as seconds since the epoch."""
    return datetime.fromisoformat(ts).timestamp()


def local_day(ts: str) -> str:
    moment = parse_time(ts)
    try:
        return moment.astimezone().date().isoformat() if moment else ts[:10]
    except (OverflowError, OSError, ValueError):
        return ts[:10]


def age(ts: str, now: datetime) -> str:
    moment = parse_time(ts)
    if moment is None:
        return "at an unknown time"
    days = (now.astimezone().date() - moment.astimezone().date()).days
    return "today" if days <= 0 else "yesterday" if days == 1 else f"{days} days ago"


def _parse(value: object) -> datetime | None:
    if isinstance(value, datetime):
        return value
    if value is None or isinstance(value, bool):
        return None
    text = str(value).strip()
    if isinstance(value, int | float) or re.fullmatch(r"\d{9,13}(\.\d+)?", text):
        number = float(text)
        return datetime.fromtimestamp(number / 1000 if number > _EPOCH_IN_MILLISECONDS_FROM else number, UTC)
    text = re.sub(r"\s*(UTC|GMT|Z)$", "+00:00", text.upper())
    text = _YEAR_FIRST.sub(lambda date: f"{date[1]}-{date[2]:0>2}-{date[3]:0>2}", text)
    try:
        return datetime.fromisoformat(re.sub(r" (?=[+-]\d\d:?\d\d$)", "", text))
    except ValueError:
        return _parse_written(text)


def _parse_written(text: str) -> datetime | None:
    for date in _SPELLINGS:
        for time in ("", " %H:%M", " %H:%M:%S", " %H:%M:%S%z", " %H:%M:%S %z"):
            try:
                return datetime.strptime(text, date + time)
            except ValueError:
                continue
    return None
