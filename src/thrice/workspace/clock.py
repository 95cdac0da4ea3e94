import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from thrice.errors import UserError
from thrice.times import parse_time


def now() -> datetime:
    """The present, unless THRICE_NOW fixes it."""
    fixed = os.environ.get("THRICE_NOW")
    if not fixed:
        return datetime.now(UTC)
    moment = parse_time(fixed)
    if moment is None:
        raise UserError(
            f"THRICE_NOW is {fixed!r}, which is not a time.", hint="Use the form 2026-06-05T13:00Z."
        )
    return moment


@contextmanager
def fixed_at(moment: datetime) -> Iterator[None]:
    earlier = os.environ.get("THRICE_NOW", "")
    os.environ["THRICE_NOW"] = moment.isoformat()
    try:
        yield
    finally:
        os.environ["THRICE_NOW"] = earlier
