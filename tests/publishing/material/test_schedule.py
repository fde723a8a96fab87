from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.errors import CourseError
from autograder.publishing.material.schedule import (
    Week,
    find_week,
    list_weeks,
    read_moment,
    weeks_out,
)
from autograder.workspace.course import open_course
from autograder.workspace.settings import WeekSettings
from tests.courses import write_source
from tests.publishing.small import write_lecture


def day(number):
    return datetime(2027, 1, 1, tzinfo=UTC) + timedelta(number)


def out(releases, today):
    dates = [WeekSettings(None if release is None else day(release)) for release in releases]
    weeks = [Week(str(number), None, True, each) for number, each in enumerate(dates)]
    return [int(week.name) for week in weeks_out(weeks, day(today))]


@pytest.mark.parametrize(
    ("releases", "expected"),
    [
        ([None, None], [0, 1]),
        ([5, 6], [0]),
        ([None, 6, None], [0]),
        ([1, None, 9, None], [0, 1]),
        ([9, 1, None], [1]),
    ],
)
def test_an_undated_week_waits_for_the_weeks_before_it(releases, expected):
    assert out(releases, today=5) == expected


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.none() | st.integers(0, 9)), st.integers(0, 9))
def test_a_week_comes_out_on_its_date_and_stays_out(releases, today):
    assert set(out(releases, today)) <= set(out(releases, today + 1))
    for number, release in enumerate(releases):
        assert release is None or (number in out(releases, today)) == (release <= today)


def test_weeks_pair_by_name_and_count_in_order(tmp_path):
    for name in ("week10", "week9", ".~week9"):
        write_lecture(tmp_path, name, [])
    for name in ("week9", "week2"):
        write_source(tmp_path, assignment=name)
    weeks = list_weeks(open_course(tmp_path))
    found = [(week.name, bool(week.lecture), week.has_assignment) for week in weeks]
    assert found == [("week2", False, True), ("week9", True, True), ("week10", True, False)]
    assert find_week(weeks, "course/week10.ipynb") == find_week(weeks, "week10/") == weeks[2]
    with pytest.raises(CourseError, match="Did you mean week10"):
        find_week(weeks, "wek10")


def test_as_of_is_read_in_the_courses_zone():
    tokyo = ZoneInfo("Asia/Tokyo")
    assert read_moment("2027-01-18", tokyo) == datetime(2027, 1, 18, 14, 59, 59, tzinfo=UTC)
    assert read_moment("2027-01-18 09:00", tokyo) == datetime(2027, 1, 18, tzinfo=UTC)
    assert read_moment("2027-01-18T00:00Z", tokyo) == datetime(2027, 1, 18, tzinfo=UTC)
    for typed in ("18/01/2027", "2027-02-30", ""):
        with pytest.raises(CourseError, match="Write a date as"):
            read_moment(typed, tokyo)
