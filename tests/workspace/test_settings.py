import re
from datetime import UTC, datetime

import pytest

from autograder.errors import CourseError
from autograder.workspace.settings import (
    LateRule,
    Limits,
    Settings,
    StudentSettings,
    TermSettings,
    WeekSettings,
)
from autograder.workspace.settings_file import load_settings
from tests.courses import REPO

WEEK = 'timezone = "America/New_York"\n[assignments.01_bernoulli]\n'


@pytest.fixture
def read(tmp_path):
    (tmp_path / "source" / "01_bernoulli").mkdir(parents=True)
    (tmp_path / "source" / "quiz_1").mkdir()

    def read(text):
        (tmp_path / "course.toml").write_text(text, encoding="utf-8-sig")
        return load_settings(tmp_path)

    return read


def test_the_shipped_file_penalises_nobody_and_its_examples_work(read):
    text = (REPO / "course.toml").read_text()
    assert (read(text).late, read(text).assignments) == (None, {})
    uncommented = read(re.sub(r'(?m)^# (?=[\["]|\w+ = )', "", text))
    assert uncommented.late.percent_per_day == 10
    assert len(uncommented.assignments["01_bernoulli"].extensions) == 2


def test_late_days_may_be_written_as_slip_days(read):
    text = f"{WEEK}max_slip_days = 1\n[term]\nslip_days = 3\n[students.al]\nslip_days = 5"
    settings = read(text)
    assert settings.week("01_bernoulli").max_late_days == 1
    assert (settings.term.late_days, settings.students["al"].late_days) == (3, 5)
    assert settings == read(text.replace("slip_days", "late_days"))


def test_a_file_as_people_type_it(read):
    settings = read('timezone =\xa0"europe/berlin"\r\n[late]\r\npercent_per_day = "10"')
    assert (settings.timezone, settings.late.percent_per_day) == ("Europe/Berlin", 10)


def test_every_setting_is_documented():
    pages = ("reference/settings.md", "how-to/syllabus.md")
    page = "".join((REPO / "docs" / name).read_text() for name in pages)
    fields = {
        name
        for kind in (Settings, Limits, LateRule, WeekSettings, TermSettings, StudentSettings)
        for name in kind.__struct_fields__
    }
    assert not {name for name in fields if not re.search(rf"`\[?{name}\b", page)}


@pytest.mark.parametrize(
    ("line", "utc"),
    [
        ("due = 2027-01-18", "2027-01-19 04:59:59"),
        ('due = "2027-07-18"', "2027-07-19 03:59:59"),
        ('due = "2027-01-18 17:00"', "2027-01-18 22:00"),
        ("due = 2027-01-18T17:00:00+01:00", "2027-01-18 16:00"),
        ("due = 2026-11-01 01:30:00-05:00", "2026-11-01 06:30"),
        ("release = 2027-01-18", "2027-01-18 05:00"),
    ],
)
def test_dates(read, line, utc):
    week = read(WEEK + line).assignments["01_bernoulli"]
    meant = datetime.fromisoformat(utc).replace(tzinfo=UTC)
    assert (week.due or week.release).astimezone(UTC) == meant


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('timezon = "UTC"', "Did you mean timezone?"),
        ('timezone = "Europe/Berlim"', "Did you mean Europe/Berlin?"),
        ('timezone = "../x"', "'../x' is not a time zone"),
        ("[late]\npercent_per_day = 110", "percent_per_day"),
        ("[late]\npercent_per_day = 2,5", "`percent_per_day = 2,5`"),
        ("[limits]\nseed = 3", "'seed' is not a setting of [limits]"),
        ("[assignments.01_bernouli]", "Did you mean 01_bernoulli?"),
        (f"{WEEK}deu = 2027-01-18", "Did you mean due?"),
        (f"{WEEK}due = 2027-02-30", "`due = 2027-02-30`"),
        (f'{WEEK}due = "01/02/2027"', "01_bernoulli.due = 01/02/2027 is not a date"),
        (f"{WEEK}due = 2026-03-08 02:30:00", "twice or never"),
        (f"{WEEK}due = 2026-11-01 01:30:00", "twice or never"),
        (f"{WEEK}release = 2027-01-18\ndue = 2026-01-25", "due before its release"),
        (f"{WEEK}due = 2027-01-18\nextensions.al = 2026-01-25", "extension for al ends before"),
        (f"{WEEK}extensions.al = -1", "extensions.al = -1"),
        (f"{WEEK}extensions.a.b = 1", "in quotes"),
    ],
)
def test_a_slip_is_named(read, text, message):
    with pytest.raises(CourseError, match=re.escape(message)):
        read(text)


def test_an_assignment_says_only_what_differs_from_the_course(read):
    course = "late = {grace_minutes = 5, percent_per_day = 10}\nlimits.memory_mb = 900\n"
    week = read(f"{course}{WEEK}late.percent_per_hour = 1\nlimits.files = 9").week("01_bernoulli")
    assert week.late == LateRule(grace_minutes=5, percent_per_hour=1)
    assert week.limits == Limits(memory_mb=900, files=9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[late]\npercent_per_day = 1\npercent_per_hour = 1", "Keep one"),
        ("[late]\nsteps = [10, 20]", "write the steps as"),
        ("late.steps = [{days = 2, percent = 5}, {days = 1, percent = 9}]", "costs less"),
        ("late.steps = [{percent = 5}]", "needs the days or hours"),
        ("late.steps = [{day = 1, percent = 5}]", "Did you mean days?"),
        ('term.counts = "highest"', 'Write "latest" or "best"'),
        ("[term]\nlatedays = 2", "Did you mean late_days?"),
        ("[term]\nlate_days = 2\nslip_days = 3", "both late_days and slip_days"),
        ("[students.a.nunez]\nextra_days = 2", "in quotes"),
        (f"{WEEK}handed_in.a.nunez = 2027-01-18", "in quotes"),
    ],
)
def test_a_slip_in_the_syllabus_is_named(read, text, message):
    with pytest.raises(CourseError, match=re.escape(message)):
        read(text)


@pytest.mark.parametrize("depth", [102, 100_000])
@pytest.mark.parametrize(
    ("start", "opening", "middle", "closing"),
    [("title = ", "[", "1", "]"), ("late = ", "{a = ", "1", "}"), ("", "a.", "a = 1", "")],
)
def test_deep_nesting_is_named(read, depth, start, opening, middle, closing):
    with pytest.raises(CourseError, match="nested more than 100 deep"):
        read(start + opening * depth + middle + closing * depth)
