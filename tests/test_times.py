from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thrice.times import parse_time, stamp, to_stamp


@given(st.datetimes(datetime(1990, 1, 1), datetime(2200, 1, 1), timezones=st.just(UTC)))
def test_stamps_round_trip(moment):
    assert to_stamp(stamp(moment)) == stamp(parse_time(stamp(moment))) == stamp(moment)


@given(st.none() | st.floats() | st.integers() | st.text() | st.text("0129:-./+ TZJun") | st.lists(st.text()))
def test_a_time_is_a_stamp_or_nothing(value):
    assert to_stamp(value) is None or len(to_stamp(value)) == 24


@pytest.mark.parametrize(
    "text",
    [
        "2026-06-05 12:00",
        "2026-06-05t12:00:00z",
        "2026-06-05 12:00:00 UTC",
        "2026/6/5 14:00 +02:00",
        "5 Jun 2026 12:00",
        "05-Jun-2026 12:00",
        "June 5, 2026 12:00 pm",
        "05.06.2026 12:00",
        "Fri, 05 Jun 2026 12:00:00 GMT",
        "Fri Jun 05 2026 14:00:00 GMT+0200",
        "1780660800000",
    ],
)
def test_other_spellings_of_a_time(text):
    assert to_stamp(text) == "2026-06-05T12:00:00.000Z"


@pytest.mark.parametrize(
    "text",
    ["05/06/2026", "5-6-2026", "05/06/07", "June 2026", "5 June", "12:00", "7", "5 Jun 2026 9:00 CST"],
)
def test_an_ambiguous_or_partial_date_is_not_guessed(text):
    assert parse_time(text) is None
