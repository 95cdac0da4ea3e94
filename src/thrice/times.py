"""Times are stored as UTC in one fixed-width form, so they sort as text, and are shown in the local zone."""

import re
from datetime import UTC, datetime, timedelta, timezone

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
        return value  # as agents write it, once for each record
    moment = parse_time(value)
    return stamp(moment) if moment else None


def seconds(ts: str) -> float:
    """A stored time as seconds since the epoch."""
    return datetime.fromisoformat(ts).timestamp()


def local_day(ts: str) -> str:
    """The date of a stored time, in the local zone."""
    moment = parse_time(ts)
    try:
        return moment.astimezone().date().isoformat() if moment else ts[:10]
    except (OverflowError, OSError, ValueError):
        return ts[:10]


def age(ts: str, now: datetime) -> str:
    """How long ago a stored time was, in words."""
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
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _parse_written(text)


def _parse_written(text: str) -> datetime | None:
    """Reads a date in two ways that differ in every guess. If they disagree, it is ambiguous or partial."""
    from dateutil.parser import parse  # slow to import, and most times are ISO 8601

    text = re.sub(r"(?:UTC|GMT)(?=[+-])", " ", text.upper())  # dateutil would read GMT+2 as west of Greenwich
    has_year_first, is_dotted = bool(re.match(r"\d{4}", text)), bool(re.match(r"\d\d?\.\d\d?\.", text))
    one = parse(text, default=datetime(2000, 1, 1), dayfirst=is_dotted, yearfirst=True, tzinfos=_zone)
    other = parse(text, default=datetime(2004, 3, 3), dayfirst=not has_year_first, tzinfos=_zone)
    return one if one == other else None


def _zone(name: str | None, offset: int | None) -> timezone | None:
    if name and offset is None:
        raise ValueError(f"{name} may stand for several time zones")
    return None if offset is None else timezone(timedelta(seconds=offset))
