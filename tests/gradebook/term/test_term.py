"""A simulated class over three weeks, against totals that are worked out here by hand."""

import itertools
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest import mock
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbgrader.api import Gradebook

from autograder.errors import CourseError
from autograder.gradebook.term import coursework
from autograder.gradebook.term.allocation import Part, allocate
from autograder.gradebook.term.late_rules import Penalty
from autograder.gradebook.term.term import Term
from autograder.gradebook.term.term_totals import term_totals
from autograder.workspace.course import open_course
from autograder.workspace.settings import LateRule, LateStep, WeekSettings
from autograder.workspace.times_sheet import with_times_sheet
from tests import courses
from tests.lms import downloads as lms
from tests.lms.downloads import empty_course, mle  # noqa: F401

seeded = settings(derandomize=True, database=None, deadline=None)
SYLLABUS = """
timezone = "America/New_York"
[term]
late_days = 2
drop_lowest = 1
weight = 25
[late]
percent_per_day = 10
cutoff_days = 3
[students.cy]
extra_days = 2
late_days = 0
[students.fay]
late_days = 0

[assignments.ps1]
due = 2026-03-02 21:00:00
excused = ["Di Simulated"]
[assignments.ps2]
due = 2026-03-09 21:00:00
counts = "best"
times = "times.csv"
late.percent_per_hour = 1
[assignments.ps3]
due = 2026-03-16 21:00:00
weight = 50
droppable = false
max_late_days = 1
attempt.eli = 1
late.steps = [{hours = 12, percent = 20}, {days = 2, percent = 50}]
limits.cell_seconds = 7
"""
DUE = {"ps1": datetime(2026, 3, 2, 21), "ps2": datetime(2026, 3, 9, 21)}
DUE["ps3"] = datetime(2026, 3, 16, 21)
# By week and student: each attempt's hours after the due date, and its marks out of 6.
HANDED_IN = {
    "ps1": {"al": [(-1, 6)], "bo": [(30, 6)], "cy": [(50, 6)], "eli": [(-5, 6), (200, 3)]},
    "ps2": {"al": [(-9, 6), (-1, 3)], "bo": [(-1, 3)], "cy": [(-1, 3)], "di": [(90, 6)]},
    "ps3": {"al": [(-1, 3)], "bo": [(30, 6)], "cy": [(49, 6)], "di": [(-1, 3)]},
}
HANDED_IN["ps1"]["fay"] = [(1, 6)]
HANDED_IN["ps2"]["fay"] = [(-1, 3), (9.5, 6)]
HANDED_IN["ps3"] |= {"eli": [(-9, 6), (-1, 3)], "fay": [(60, 6)]}
# The three marks, the total, what it is out of, and the late days left.
EXPECTED = {
    # The best attempt of ps2. Only ps3 is low, and it cannot be dropped.
    "al": ("6", "6", "3", 25 + 25 + 25, 100, 2),
    # One day goes to ps3, the most allowed: 6 hours late, at 20%. The other halves ps1's penalty.
    "bo": ("5.4", "3", "4.8", 22.5 + 40, 75, 0),
    "cy": ("5.4", "3", "4.8", 22.5 + 40, 75, None),  # two more days each week
    # Excused, then 90 hours late with an extension of 2 days: both late days.
    "di": ("EX", "6", "3", 25 + 25, 75, 0),
    "eli": ("6", "0", "6", 25 + 50, 75, 2),  # past the cut-off; nothing handed in; a TA's pick
    "fay": ("5.4", "5.4", "0", 22.5 + 22.5, 100, None),  # 10 hours at 1%; past the last step
}


def download(week, student, hours, marks):
    answers = courses.RIGHT if marks == 6 else lms.HALF
    stamp = f"{DUE[week] + timedelta(hours=hours):%Y-%m-%d-%H-%M-%S}"
    name = f"{student.title()} Simulated"
    return lms.blackboard_attempt(name, student, stamp, lms.notebook(answers), zone="")


def run_the_term(downloads):
    for week in ("ps2", "ps3"):
        courses.write_source(Path.cwd(), assignment=week)
    lms.saved(SYLLABUS, "course.toml")
    lms.saved("Extensions\n\nUsername;Extension;Reason\nDI;2 days;ill\n", "times.csv")
    for week, files in downloads:
        mle("collect", week, lms.zipped(files))
    for week in DUE:
        mle("grade", week, "--jobs", 1)
    lms.mark_written()


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    root = tmp_path_factory.mktemp("term")
    with pytest.MonkeyPatch.context() as patch:
        lms._enter_copy(False, root, patch)
        run_the_term(
            (week, download(week, student, *attempt))
            for week, students in HANDED_IN.items()
            for student, attempts in students.items()
            for attempt in attempts
        )
    return root


@pytest.fixture
def in_term(term, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(term, tmp_path / "course"))


def exported_term():
    said = mle("export", "--out", "term.csv")
    return lms.read_table("term.csv"), said


@pytest.mark.usefixtures("in_term")
def test_three_weeks_with_every_rule():
    rows, said = exported_term()
    for student, (*marks, total, out_of, left) in EXPECTED.items():
        row = rows[student]
        assert [row[week] for week in DUE] == marks, student
        assert (float(row["total"]), float(row["out_of"])) == (total, out_of), student
        assert row["late_days_left"] == ("" if left is None else str(left))
    assert "eli, ps2" in said
    for week in DUE:  # One assignment's export agrees.
        mle("export", week, "--out", "week.csv")
        for student, row in lms.read_table("week.csv").items():
            assert row["total"] == rows[student][week]

    mle("feedback", "ps1")
    assert "2 late days left" in Path("feedback/al/ps1/ps1.html").read_text()
    assert "after the cut-off" in Path("feedback/eli/ps1/ps1.html").read_text()
    assert "6 hours late after 1 late day: 20%" in mle("explain", "Bo Simulated")
    assert "62.5 of 75, or 83.33%" in mle("explain", "bo")
    assert "EST, past the cut-off." in mle("explain", "eli", "ps1").replace("EDT", "EST")
    assert "by their accommodation" in mle("explain", "cy", "ps3")
    assert "Did you mean Bo Simulated?" in lms.refusal("explain", "Bo Simulatd")


@pytest.mark.usefixtures("in_term")
def test_what_is_unsettled_is_blank_and_listed():
    courses.submit(Path.cwd(), "al", courses.RIGHT, "ps3", "ps1")
    lms.saved(
        SYLLABUS.replace('"times.csv"', '"times.csv"\nextensions.eli = 2099-01-01'), "course.toml"
    )
    rows, said = exported_term()
    assert [rows["al"][column] for column in ("ps1", "ps3", "total")] == ["6", "", ""]
    assert [rows["eli"][column] for column in ("ps2", "total")] == ["", ""]
    assert "al, ps3: out of date" in said and "they have until 2099-01-03" in said
    lms.saved(SYLLABUS.replace("weight = 25", ""), "course.toml")
    assert "but ps1 has none" in lms.refusal("export", "--out", "term.csv")
    lms.saved(SYLLABUS.replace("eli = 1", "eli = 3"), "course.toml")
    assert "whose attempts are: 1, 2" in lms.refusal("export", "--out", "term.csv")


@pytest.mark.usefixtures("in_term")
def test_an_export_names_an_earlier_mark_that_a_late_day_has_left():
    lms.saved(SYLLABUS.replace("max_late_days = 1", "max_late_days = 0"), "course.toml")
    mle("export", "ps1", "--out", "ps1.csv")
    lms.saved(SYLLABUS, "course.toml")
    assert "Export ps1 again" in mle("export", "ps3", "--out", "ps3.csv")
    mle("export", "ps1", "--out", "ps1.csv")
    assert "again" not in mle("export", "ps3", "--out", "ps3.csv")


@pytest.mark.usefixtures("in_term")
@pytest.mark.parametrize("command", ["status", "export --out term.csv"])
def test_a_command_on_the_whole_term_reads_each_week_once(command, monkeypatch):
    read = mock.Mock(wraps=coursework.open_marksheets)
    monkeypatch.setattr(coursework, "open_marksheets", read)
    mle(*command.split())
    assert sorted(call.args[1] for call in read.call_args_list) == list(DUE)


@settings(seeded, max_examples=15)
@given(
    st.sampled_from(["bo", "cy", "fay"]),
    st.sampled_from(list(DUE)),
    st.lists(st.floats(0, 4), min_size=2, max_size=2).map(sorted),
)
def test_more_time_never_lowers_a_term_total(term, student, week, days):
    def percent(more):
        course = open_course(term)
        course.settings.assignments[week].extensions[student] = more
        return term_totals(Term(course, [student]), [student]).students[student].percent

    assert percent(days[0]) <= percent(days[1])


RULES = st.one_of(
    st.builds(LateRule, st.floats(0, 90), st.floats(0, 60), cutoff_days=st.integers(0, 5)),
    st.builds(LateRule, percent_per_hour=st.floats(0, 5), max_percent=st.floats(0, 100)),
    st.just(LateRule(steps=(LateStep(5, hours=6), LateStep(20, days=2)))),
)


@seeded
@given(RULES, st.lists(st.integers(0, 9 * 24 * 60), min_size=3, max_size=3))
def test_a_later_due_date_never_costs_more(rule, minutes):
    start = datetime(2026, 10, 28, tzinfo=UTC)  # The clocks change within these days.
    when, *dues = (start + timedelta(minutes=each) for each in minutes)
    penalty = Penalty(rule)
    dues = [due.astimezone(ZoneInfo("America/New_York")) for due in sorted(dues)]
    lost = [
        penalty.points_lost("", 1, when, due) if penalty.is_late(when, due) else 0 for due in dues
    ]
    assert 1 >= lost[0] >= lost[1] >= 0


PARTS = st.lists(
    st.tuples(
        st.sampled_from([0, 1, 2, 5]),
        st.lists(st.integers(0, 10), min_size=1, max_size=3).map(sorted),
        st.booleans(),
    ),
    min_size=1,
    max_size=5,
)


@settings(seeded, max_examples=200)
@given(PARTS, st.integers(0, 4), st.integers(0, 2))
def test_no_other_use_of_late_days_and_drops_earns_more(drawn, budget, drops):
    parts = [
        Part(str(n), weight, {days: mark / 10 for days, mark in enumerate(marks)}, droppable)
        for n, (weight, marks, droppable) in enumerate(drawn)
    ]
    best = 0
    for days in itertools.product(*(part.fractions for part in parts)):
        droppable = [part for part in parts if part.droppable]
        for size in range(drops + 1):
            for dropped in itertools.combinations(droppable, size):
                kept = [(p, d) for p, d in zip(parts, days, strict=True) if p not in dropped]
                if sum(days) <= budget and (weight := sum(p.weight for p, _ in kept)):
                    best = max(best, sum(p.weight * p.fractions[d] for p, d in kept) / weight)
    found = allocate(parts, budget, drops)
    assert sum(found.late_days.values()) <= budget and len(found.dropped) <= drops
    assert found.earned == pytest.approx(best * found.out_of)


@settings(seeded, max_examples=12)
@given(st.permutations([(-5, 6), (-1, 3), (30, 6), (200, 3)]), st.booleans())
def test_the_order_of_collecting_changes_nothing(tmp_path_factory, order, repeat):
    with pytest.MonkeyPatch.context() as patch:
        lms._enter_copy(False, tmp_path_factory.mktemp("order"), patch)
        lms.saved("late.cutoff_days = 3\nassignments.ps1.due = 2026-03-02 21:00:00", "course.toml")
        for attempt in [*order, *order[:2]] if repeat else order:
            lms.collect(download("ps1", "al", *attempt))
        term = Term(open_course(), ["al"])
        times = [
            a.time.replace(tzinfo=None) for a in term.coursework("ps1").schedule.attempts["al"]
        ]
        assert times == [DUE["ps1"] + timedelta(hours=hours) for hours in (-5, -1, 30, 200)]
        counted = term.choice("ps1", "al").attempt
        assert counted.time.replace(tzinfo=None) == times[2]
        assert "sum(x)" in (counted.folder / "ps1.ipynb").read_text()


@pytest.mark.usefixtures("empty_course")
def test_a_time_belongs_to_one_attempt():
    def state(line):
        rules = (
            "late = {percent_per_day = 10, cutoff_days = 3}\n[assignments.ps1]\ndue = 2026-03-02"
        )
        lms.saved(f"{rules}\n{line}", "course.toml")
        mle("grade", "ps1")
        lms.mark_written()
        row = lms.exported()[0]["liwei_4102"]
        return row["total"] or row["status"]

    first = "handed_in.liwei_4102 = 2026-03-03 10:00:00"
    lms.collect({"liwei_LATE_4102_880001_ps1.ipynb": lms.notebook(courses.RIGHT)})
    assert state(first) == "5.4"
    lms.collect({"liwei_LATE_4102_880002_ps1.ipynb": lms.notebook(lms.HALF)})
    assert state(first) == "time unknown"
    assert state("handed_in.liwei_4102 = 2026-03-04 10:00:00") == "2.4"
    # It may correct a slip, or be the time of the same files handed in again.
    assert state("handed_in.liwei_4102 = 2026-03-09 10:00:00") == "time unknown"
    assert state("handed_in.liwei_4102 = 2026-03-03 11:00:00") == "2.7"
    both = "handed_in.liwei_4102 = {{1 = 2026-03-03 10:00:00, 2 = 2026-03-{}}}"
    assert state(both.format("09")) == "5.4"  # past the cut-off
    assert state(both.format("01")) == "5.4"  # The attempt that was collected first came last.
    assert state("handed_in.liwei_4102 = {2 = 2026-03-09}") == "time unknown"


@pytest.mark.usefixtures("empty_course")
def test_earlier_files_that_are_handed_in_again_do_not_keep_their_time():
    def total(time):
        rules = "late.percent_per_day = 10\n[assignments.ps1]\ndue = 2026-03-02"
        lms.saved(f"{rules}\nhanded_in.al = 2026-03-{time}", "course.toml")
        mle("grade", "ps1")
        lms.mark_written()
        row = lms.exported()[0]["al"]
        return row["total"] or row["status"]

    right = {"al.ipynb": lms.notebook(courses.RIGHT)}
    lms.collect(right)
    assert total("01") == "6"
    lms.collect({"al.ipynb": lms.notebook(lms.HALF)})
    assert total("03") == "2.7"
    lms.collect(right, "--force")
    assert total("03") == "time unknown"
    assert total("04") == "4.8"


@pytest.mark.usefixtures("empty_course")
def test_mailed_work_is_not_displaced_by_a_draft_that_was_only_collected_later():
    def totals(settings=""):
        lms.saved(settings, "course.toml")
        mle("grade", "ps1")
        lms.mark_written()
        return [row["total"] for _, row in sorted(lms.exported()[0].items())]

    groups = lms.saved("canvas_user_id,login_id,group_name\n1,ab,X\n2,cd,X\n")
    lms.collect({"ab.ipynb": lms.notebook(courses.RIGHT)}, "--roster", groups)
    lms.collect({"x_2_50_ps1.ipynb": lms.notebook(lms.HALF)}, "--roster", groups)
    assert totals() == ["", ""]
    assert totals("assignments.ps1.attempt = {ab = 1, cd = 2}") == ["6", "6"]


@pytest.mark.usefixtures("empty_course")
def test_mail_beside_a_download_needs_its_own_time_and_displaces_no_later_upload():
    def totals(times):
        rules = "late.percent_per_day = 10\n[assignments.ps1]\ndue = 2026-03-02"
        lms.saved(f"{rules}\nhanded_in.liwei_4102 = {times}", "course.toml")
        mle("grade", "ps1")
        lms.mark_written()
        return {student: row["total"] for student, row in lms.exported()[0].items()}

    right = lms.notebook(courses.RIGHT)
    lms.collect({"liwei_LATE_4102_880001_ps1.ipynb": right})
    lms.collect({"liwei_4102.ipynb": lms.notebook(lms.HALF), "al.ipynb": right})
    assert totals("2026-03-01") == {"liwei_4102": "", "al": ""}
    assert totals("{1 = 2026-03-03, 2 = 2026-03-01}") == {"liwei_4102": "5.4", "al": ""}


@pytest.mark.usefixtures("empty_course")
def test_an_attempt_that_nbgrader_overwrote_still_counts():
    lms.saved("late.cutoff_days = 0\nassignments.ps1.due = 2026-03-02", "course.toml")
    for answers, stamp in ((courses.RIGHT, "2026-03-01 10:00"), (lms.HALF, "2026-03-05 10:00")):
        courses.submit(Path.cwd(), "al", answers).with_name("timestamp.txt").write_text(stamp)
        mle("grade", "ps1")
        lms.mark_written()
        assert lms.exported()[0]["al"]["total"] == "6"


@pytest.mark.usefixtures("empty_course")
def test_a_team_is_graded_and_marked_once(monkeypatch):
    from autograder.grading.grader import Grader

    runs, grade = [], Grader.grade
    monkeypatch.setattr(Grader, "grade", lambda *given: runs.append(1) or grade(*given))
    roster = lms.saved("Name,Username,Group\nA One,a,Red\nB Two,b,Red\nC Three,c,Blue\n")
    same = lms.notebook(courses.RIGHT)
    lms.collect(
        {f"{team}_assignsubmission_file/ps1.ipynb": same for team in ("Red_1", "Blue_2")},
        *("--roster", roster),
    )
    mle("grade", "ps1")
    assert len(runs) == 2
    for student, score in (("a", 0.5), ("b", 0.25), ("a", None)):
        with Gradebook(f"sqlite:///{Path('gradebook.db').resolve()}") as book:
            row = book.find_grade("why", "ps1", "ps1", student)
            row.manual_score, row.needs_manual_grade = score, score is None
            book.db.commit()
        total = "" if score is None else str(5 + score)
        assert [row["total"] for row in lms.exported()[0].values()] == [total, total, ""]


@pytest.mark.usefixtures("empty_course")
def test_a_due_date_typed_in_formgrader_is_not_undone_in_silence():
    lms.saved("assignments.ps1.due = 2026-03-02", "course.toml")
    courses.submit(Path.cwd(), "al", courses.RIGHT)
    mle("grade", "ps1")
    lms.gradebook("UPDATE assignment SET duedate = '2026-03-04 12:00:00.000000'")
    for _ in range(2):
        assert "Formgrader has the due date 2026-03-04 12:00" in mle("grade", "ps1")
    lms.saved("assignments.ps1.due = 2026-03-04", "course.toml")
    assert "Formgrader has" not in mle("grade", "ps1")


def read_times(path):
    week = WeekSettings(due=datetime(2027, 1, 18, tzinfo=UTC), times=path.name)
    return with_times_sheet(week, path.parent, ZoneInfo("UTC"))


@pytest.mark.parametrize(
    "text",
    [
        "Student,Extension,Handed in\na,2.5,\nb,2027/1/25,\nc,,2027-01-19 08:30\n",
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
        ("a,1\na,2", "row 3: an earlier row says otherwise"),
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
