"""nbgrader's timestamps, whose zone is an abbreviation of `Exchange.timezone`."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo, available_timezones

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.workspace.submissions import parse_timestamp

NBGRADERS_FORM = "%Y-%m-%d %H:%M:%S.%f %Z"


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(
    st.datetimes(datetime(2026, 1, 1), datetime(2028, 1, 1), timezones=st.just(UTC)),
    st.sampled_from(sorted(available_timezones() - {"Factory", "localtime"})).map(ZoneInfo),
)
def test_a_time_is_read_back_in_any_configured_zone(moment, zone):
    stamp = moment.astimezone(zone).strftime(NBGRADERS_FORM)
    assert parse_timestamp(stamp.encode(), (zone,)) == moment


@pytest.mark.parametrize(
    ("stamp", "configured", "utc"),
    [
        ("2026-03-02 21:05:00 AEDT", "UTC", "2026-03-02 10:05"),
        ("2026-03-02 21:05:00 PST", "Asia/Manila", "2026-03-02 13:05"),
        ("2026-11-01 01:30:00 CST", "America/Chicago", "2026-11-01 07:30"),
        ("2026-03-02 21:05:00 Europe/Berlin", "UTC", "2026-03-02 20:05"),
        ("2026-03-02T21:05:00+05:30", "UTC", "2026-03-02 15:35"),
        ("2026-03-02 9:05 pm", "Asia/Tokyo", "2026-03-02 21:05"),
        ("2026-03-02 21:05:00 CST", "UTC", None),
        ("Mon Mar 2 21:05:00 IST 2026", "UTC", None),
        ("2026-03-02 21:05:00 No/Where", "UTC", None),
        ("", "UTC", None),
    ],
)
def test_a_zone_is_told_for_sure_or_not_at_all(stamp, configured, utc):
    meant = utc and datetime.fromisoformat(f"{utc}Z")
    assert parse_timestamp(stamp.encode(), (ZoneInfo(configured),)) == meant
