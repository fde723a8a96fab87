from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest

from autograder.errors import CourseError
from autograder.workspace.settings import WeekSettings
from autograder.workspace.times_sheet import with_times_sheet


def read_times(path):
    week = WeekSettings(due=datetime(2027, 1, 18, tzinfo=UTC), times=path.name)
    return with_times_sheet(week, path.parent, ZoneInfo("UTC"))


@pytest.mark.parametrize(
    "text",
    [
        "Student,Extension,Handed in\na,2.5,\nb,2027/1/25,\nc,,2027-01-19 08:30\n",
        "Student,Extension,Handed in\na,2.5,\nb,2027-01-25,\nc,,2027-01-19 8:30 AM\n",
        "Week 1\n\nE-Mail ; EXTRA DAYS;handed_in\na;2,5 days;-\n\n"
        "b;25.01.2027;\nc;;19 Jan 2027 8:30 AM",
    ],
)
def test_a_sheet_of_times_as_people_save_it(tmp_path, text):
    (tmp_path / "times.csv").write_text(text, "utf-16")
    week = read_times(tmp_path / "times.csv")
    assert week.extensions == {"a": 2.5, "b": datetime(2027, 1, 25, 23, 59, 59, tzinfo=UTC)}
    assert week.handed_in == {"c": datetime(2027, 1, 19, 8, 30, tzinfo=UTC)}


def test_a_date_alone_in_a_workbook_is_the_end_of_that_day(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Student", "Extension"], ["b", datetime(2027, 1, 25).date()]):
        book.active.append(row)
    book.save(tmp_path / "times.xlsx")
    assert read_times(tmp_path / "times.xlsx").extensions["b"].hour == 23


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,02/03/2027", "row 2: '02/03/2027' cannot be read as a date for sure"),
        ("a,1\na,2", "row 3: course.toml or an earlier row says otherwise"),
        (",2", "row 2 names no student"),
        ("a,2,5", "row 2 has more cells"),
        ("a,46405", "neither 0 to 1000 days nor a date"),
        ("a,2026-01-25", "ends before the due date"),
    ],
)
def test_a_doubtful_row_is_named(tmp_path, rows, message):
    (tmp_path / "times.csv").write_text(f"Student,Extension\n{rows}\n")
    with pytest.raises(CourseError, match=message):
        read_times(tmp_path / "times.csv")


@pytest.mark.parametrize("row", ["a,3,", "b,,2027-01-20 10:00"])
def test_a_row_may_repeat_the_settings_but_not_contradict_them(tmp_path, row):
    week = WeekSettings(
        extensions={"a": 1}, handed_in={"b": datetime(2027, 1, 19, 8, tzinfo=UTC)}, times="t.csv"
    )
    same = "Student,Extension,Handed in\na,1,\nb,,2027-01-19 08:00\n"
    (tmp_path / "t.csv").write_text(same)
    assert with_times_sheet(week, tmp_path, ZoneInfo("UTC")) == week
    (tmp_path / "t.csv").write_text(f"Student,Extension,Handed in\n{row}\n")
    with pytest.raises(CourseError, match=r"course\.toml or an earlier row"):
        with_times_sheet(week, tmp_path, ZoneInfo("UTC"))
