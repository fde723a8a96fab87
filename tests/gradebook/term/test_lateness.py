import csv
import re
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbgrader.api import Gradebook
from nbgrader.plugins import CsvExportPlugin

from autograder.gradebook.opening.database import transaction
from autograder.gradebook.storage.facts import GivenTimes, save_fact
from autograder.gradebook.term.late_rules import days_late
from autograder.workspace.course import open_course
from tests import courses
from tests.lms import downloads as lms
from tests.lms.downloads import ANA, WEI, empty_course, graded_course, mle  # noqa: F401

NEW_YORK = ZoneInfo("America/New_York")
DUE = "[assignments.ps1]\ndue = 2026-03-02 21:00:00\n"
TEN = f"[late]\npercent_per_day = 10\n{DUE}"
in_course = pytest.mark.usefixtures("graded_course")


@pytest.mark.parametrize(
    ("due", "hours", "days"),
    [
        ("2026-03-07 23:00", 23, 1),  # the clocks go forward, so this day has 23 hours
        ("2026-03-07 23:00", 23.5, 2),
        ("2026-10-31 23:00", 25, 1),  # and here back
        ("2026-10-31 23:00", 25.5, 2),
        ("2026-06-01 23:00", 0, 0),
    ],
)
def test_days_follow_the_clock_on_the_wall(due, hours, days):
    due = datetime.fromisoformat(due).replace(tzinfo=NEW_YORK)
    assert days_late(due.astimezone(UTC) + timedelta(hours=hours), due) == days


@settings(derandomize=True, database=None, deadline=None)
@given(st.dates(datetime(2026, 1, 1).date(), datetime(2027, 1, 1).date()), st.integers(1, 400))
def test_a_day_ends_at_the_hour_of_the_deadline(day, days):
    due = datetime(day.year, day.month, day.day, 17, tzinfo=NEW_YORK)
    assert days_late(due + timedelta(days), due) == days
    assert days_late(due + timedelta(days, 1), due) == days + 1


def totals(course_toml=None):
    """Ana's and Wei's totals, once it is clear that `nbgrader export` gives the same."""
    if course_toml is not None:
        lms.saved(course_toml, "course.toml")
    rows, _ = lms.exported()
    with Gradebook(f"sqlite:///{Path('gradebook.db').resolve()}") as gradebook:
        CsvExportPlugin(to="theirs.csv").export(gradebook)
    theirs = csv.DictReader(Path("theirs.csv").read_text().splitlines())
    scores = {row["student_id"]: float(row["score"]) for row in theirs}
    ours = [float(rows[student]["total"]) for student in (ANA, WEI)]
    assert [scores[ANA], scores[WEI]] == pytest.approx(ours)
    return ours


@in_course
@pytest.mark.parametrize(
    ("course_toml", "expected"),
    [
        (DUE, [6, 3]),
        ("[late]\npercent_per_day = 10", [6, 3]),
        (TEN, [5.4, 2.4]),
        (f"late = {{percent_per_day = 10, grace_minutes = 5}}\n{DUE}", [6, 2.4]),
        (f"late = {{percent_per_day = 30, max_percent = 50}}\n{DUE}", [4.2, 1.5]),
        (f"late = {{cutoff_days = 1}}\n{DUE}", [6, 0]),
        (f'{TEN}extensions = {{"ana núñez" = 1, "{WEI}" = 2026-03-03 12:00:00}}', [6, 2.7]),
        (f'{TEN}extensions = {{"Sam Roe" = 3}}', [5.4, 2.4]),
        (f'{TEN}handed_in = {{"Wei Li" = 2026-03-02 20:00:00}}', [5.4, 3]),
        # The download was collected as UTC. Its times are Auckland's too.
        (f'timezone = "Pacific/Auckland"\n{TEN}', [5.4, 2.4]),
    ],
    ids=range(10),
)
def test_a_change_takes_effect_with_no_grading(course_toml, expected):
    assert totals(course_toml) == expected


@pytest.mark.usefixtures("empty_course")
def test_a_time_that_an_earlier_release_tied_to_an_attempt_stays_with_it():
    for answers in (lms.HALF, courses.RIGHT):
        lms.collect({"al.ipynb": lms.notebook(answers)})
    line = f"{TEN}handed_in.al = 2026-03-03 10:00:00"
    found, said = outcomes(line)
    assert found == ["time unknown"] and '"al" = {1 = TIME, 2 = TIME}' in " ".join(said.split())
    with transaction(open_course()) as db:
        save_fact(db, "ps1", GivenTimes({"al": {2: datetime(2026, 3, 3, 10, tzinfo=UTC)}}))
    assert outcomes(line)[0] == ["5.4"]


@in_course
def test_dates_that_are_taken_out_leave_the_gradebook():
    assert totals(f'{TEN}extensions."{WEI}" = 1') == [5.4, 2.7]
    with Gradebook(f"sqlite:///{Path('gradebook.db').resolve()}") as gradebook:
        assert gradebook.find_submission("ps1", WEI).duedate == datetime(2026, 3, 3, 21)
    assert totals(TEN) == [5.4, 2.4]
    assert totals("[late]\npercent_per_day = 10") == [6, 3]
    assert lms.gradebook("SELECT duedate FROM assignment") == [(None,)]


@in_course
def test_grade_records_the_penalties():
    lms.saved(TEN, "course.toml")
    assert "graded 0 submissions" in mle("grade", "ps1")
    assert lms.gradebook("SELECT late_submission_penalty FROM submitted_notebook") == [(0.6,)] * 2


@in_course
def test_a_plain_course_has_nbgraders_dates_and_plugin():
    with Gradebook(f"sqlite:///{Path('gradebook.db').resolve()}") as gradebook:
        gradebook.update_or_create_assignment("ps1", duedate="2026-03-02 21:00:00 UTC")
        gradebook.grant_extension("ps1", ANA, hours=1)
    assert totals() == [6, 3]
    lms.saved('c.LateSubmissionPlugin.penalty_method = "zero"', "nbgrader_config.py")
    assert totals() == [6, 0]
    plugin = (
        "from nbgrader.plugins import BasePlugin\nclass Hourly(BasePlugin):\n"
        "    def late_submission_penalty(self, student_id, score, total_seconds_late):\n"
        "        return total_seconds_late // 3600 / 100\n"
    )
    lms.saved(plugin, "hourly_plugin.py")
    lms.saved('c.AssignLatePenalties.plugin_class = "hourly_plugin.Hourly"', "nbgrader_config.py")
    assert totals() == [6, 2.73]
    assert totals(TEN) == [6, 2.4]  # the TA's extension still holds


@in_course
def test_a_mistyped_student_is_named():
    export = "export", "ps1", "--out", "marks.csv"
    lms.saved(f'{TEN}extensions."Wie Li" = 1', "course.toml")
    assert "'Wie Li' in [assignments.ps1] is no known student. Did you mean Wei Li?" in lms.refusal(
        *export
    )
    lms.saved(f'{TEN}extensions = {{"Wei Li" = 1, "{WEI}" = 2}}', "course.toml")
    assert f"names {WEI} twice" in lms.refusal(*export)
    lms.saved(f"{TEN}extensions.zora = 1", "course.toml")
    assert "'zora'" in lms.refusal(*export)
    lms.gradebook("DELETE FROM mle_fact WHERE kind = 'Collected'")
    # With no roster, she may have yet to submit
    assert "It will apply if they submit" in mle(*export)


@in_course
def test_points_past_full_marks_make_up_for_lost_ones_and_no_more():
    lms.saved(f"{TEN}full_marks = 5", "course.toml")
    rows, _ = lms.exported()
    columns = "score", "late_penalty", "total", "max_score"
    assert [rows[ANA][column] for column in columns] == ["5", "0.5", "4.5", "5"]
    assert rows[WEI]["total"] == "2.4"
    assert "4.5 of 5, or 90.00%" in mle("explain", ANA)
    mle("feedback", "ps1")
    assert "5 points are full marks" in Path(f"feedback/{ANA}/ps1/ps1.html").read_text()
    mle("report", "ps1")
    assert "4 / 5" in re.sub(
        r"\s+", " ", re.sub("<[^>]*>", " ", Path("reports/ps1.html").read_text())
    )


@in_course
def test_nothing_waits_for_the_marks_of_the_excused():
    lms.gradebook("UPDATE grade SET manual_score = NULL, needs_manual_grade = 1 WHERE manual_score")
    lms.saved(f'assignments.ps1.excused = ["{ANA}"]', "course.toml")
    assert "0 to review; 1 to mark." in mle("grade", "ps1")
    mle("feedback", "ps1")
    assert "has yet to mark" not in Path(f"feedback/{ANA}/ps1/ps1.html").read_text()


@in_course
def test_status_checks_pages_that_have_comments():
    lms.gradebook("UPDATE comment SET manual_comment = 'Well done.'")
    mle("feedback", "ps1")
    assert "mle-course export ps1" in mle("status")
    lms.gradebook("UPDATE comment SET manual_comment = 'Look again.'")
    assert "mle-course feedback ps1" in mle("status")


@pytest.mark.usefixtures("empty_course")
def test_the_page_that_a_team_shares_says_only_what_holds_for_all():
    def hand_in(day, answers):
        rows = "".join(
            f"Participant {n},{who},Red,,2026-03-0{day} 12:00\n"
            for n, who in enumerate(["A One", "B Two"])
        )
        sheet = lms.saved(f"Identifier,Full name,Group,Grade,Last modified (submission)\n{rows}")
        work = {"Red_7_assignsubmission_file/ps1.ipynb": lms.notebook(answers)}
        lms.collect(work, "--roster", sheet)
        mle("grade", "ps1")
        lms.mark_written()

    def page():
        lms.exported()
        with zipfile.ZipFile("marks-feedback.zip") as archive:
            (name,) = archive.namelist()
            return archive.read(name).decode()

    rule = f"[late]\npercent_per_day = 10\ncutoff_days = 1\n{DUE}"
    lms.saved(rule, "course.toml")
    hand_in(3, courses.RIGHT)
    assert "A One, B Two" in page() and "<b>5.4</b> / 6" in page()
    lms.saved(f'{rule}extensions = {{"B Two" = 3}}', "course.toml")
    assert "<b>6</b> / 6" in page() and "before any late penalty" in page()
    assert "is lost" not in page()
    hand_in(5, lms.HALF)
    lms.saved(f'{rule}extensions."B Two" = 3\nattempt."B Two" = 2', "course.toml")
    assert "send it yourself (2)" in lms.exported()[1]
    assert not Path("marks-feedback.zip").exists()


@in_course
def test_an_old_worksheet_does_not_pass_a_resubmission_as_on_time():
    lms.saved(TEN, "course.toml")
    again = lms.moodle(lms.notebook(lms.HALF), lms.notebook(lms.HALF))
    for _ in range(2):
        said = lms.collect(again, "--roster", lms.saved(lms.MOODLE_SHEET))
        assert f"{ANA}: the roster's time" in said and f"{WEI}: the" not in said
    assert "Attempt 2 counts now" in mle("status", "ps1")
    mle("grade", "ps1")
    assert lms.exported()[0][ANA]["status"] == "time unknown"
    fresh = lms.MOODLE_SHEET.replace("Monday, 2 March", "Thursday, 5 March")
    lms.collect(again, "--roster", lms.saved(fresh))
    mle("grade", "ps1")
    assert lms.exported()[0][ANA]["total"] == "1.8"


def outcomes(course_toml):
    lms.saved(course_toml, "course.toml")
    mle("grade", "ps1")
    lms.mark_written()
    rows, said = lms.exported()
    return [row["total"] or row["status"] for row in rows.values()], said


@pytest.mark.usefixtures("empty_course")
def test_more_time_never_lowers_a_mark_unless_a_person_says_so():
    for day, answers in ((2, lms.HALF), (3, courses.RIGHT), (4, lms.HALF), (5, courses.RIGHT)):
        stamp = f"2026-03-0{day}-12-00-00"
        lms.collect(lms.blackboard_attempt("Al Simulated", "al", stamp, lms.notebook(answers)))
    rule = f"late.cutoff_days = 0\n{DUE}"
    found = [outcomes(f"{rule}extensions.al = {days}")[0] for days in range(4)]
    assert found == [["3"], ["6"], ["attempt undecided"], ["6"]]
    said = outcomes(f"{rule}[students.al]\nextra_days = 2")[1]
    assert "attempt 3, which earns 3, in place of attempt 2, which may earn 6" in said
    assert outcomes(f"{rule}extensions.al = 2\nattempt.al = 3")[0] == ["3"]


@pytest.mark.usefixtures("empty_course")
def test_work_with_no_time_waits_until_a_person_speaks_for_it():
    lms.collect({f"{student}.ipynb": lms.notebook(courses.RIGHT) for student in ("al", "bo")})
    assert outcomes(DUE)[0] == ["6", "6"]
    found, said = outcomes(TEN)
    assert found == ["time unknown", "time unknown"] and 'on_time = ["al", "bo"]' in said
    assert outcomes(f"{TEN}handed_in.bo = 2026-03-03")[0] == ["time unknown", "4.8"]
    listed = f"{TEN}on_time = ['al']\nhanded_in.bo = 2026-03-03"
    assert outcomes(listed)[0] == ["6", "4.8"]
    lms.collect({"cy.ipynb": lms.notebook(courses.RIGHT)})
    found, said = outcomes(listed)
    assert found == ["6", "4.8", "time unknown"] and '"cy"' in said
    lms.collect({f"{student}.ipynb": lms.notebook(lms.HALF) for student in ("al", "bo")})
    assert outcomes(listed)[0] == ["time unknown"] * 3


@pytest.mark.usefixtures("empty_course")
def test_no_penalty_goes_to_canvas_before_a_person_is_told_of_its_own():
    lms.collect({"liwei_LATE_4102_880001_ps1.ipynb": lms.notebook(courses.RIGHT)})
    found, said = outcomes(TEN)
    assert found == ["time unknown"] and "If Canvas has a late policy" in " ".join(said.split())
    found, said = outcomes(f"{TEN}handed_in.liwei_4102 = 2026-03-03 10:00:00")
    assert found == ["5.4"] and "already taken for liwei_4102" in said


@pytest.mark.usefixtures("empty_course")
def test_a_given_time_does_not_outlast_an_extension_in_canvas():
    work, timed = (
        lms.notebook(courses.RIGHT),
        f"{TEN}handed_in.liwei_4102.1 = 2026-03-03 10:00:00\n",
    )
    lms.collect({"liwei_LATE_4102_880001_ps1.ipynb": work})
    assert outcomes(timed)[0] == ["5.4"]
    for _ in range(2):
        lms.collect({"liwei_4102_880001_ps1.ipynb": work})
        assert outcomes(timed)[0] == ["time unknown"]
    assert outcomes(f"{timed}extensions.liwei_4102 = 1")[0] == ["6"]
    lms.collect({"liwei_4102_880001_ps1.ipynb": work}, "--force")
    assert outcomes(timed)[0] == ["5.4"]


@pytest.mark.usefixtures("empty_course")
def test_a_late_time_waits_for_its_files_and_is_not_taken_for_work_that_was_on_time():
    lms.collect({"al.ipynb": lms.notebook(lms.HALF)})
    rules = f"{TEN}on_time = ['al']\nhanded_in.al = 2026-03-03 10:00:00"
    assert outcomes(rules)[0] == ["time unknown"]
    lms.collect({"al.ipynb": lms.notebook(courses.RIGHT)})
    assert outcomes(rules)[0] == ["time unknown"]
    rules = rules.replace("handed_in.al", "handed_in.al.2")
    assert outcomes(rules)[0] == ["5.4"]
    assert outcomes(f"{rules}\nattempt.al = 1")[0] == ["3"]


@pytest.mark.usefixtures("empty_course")
def test_the_due_date_without_an_hour_decides_nothing():
    lms.collect({"al.ipynb": lms.notebook(courses.RIGHT)})
    found, said = outcomes(f"{TEN}handed_in.al = 2026-03-02")
    assert found == ["time unknown"] and "Add the hour" in said
    assert outcomes(f"{TEN}handed_in.al = 2026-03-02 20:00:00")[0] == ["6"]


@pytest.mark.usefixtures("empty_course")
def test_a_late_copy_of_work_that_came_on_time_is_not_late():
    work = lms.notebook(courses.RIGHT)
    lms.collect({"liwei_4102_880001_ps1.ipynb": work})
    lms.collect({"liwei_LATE_4102_880002_ps1-1.ipynb": work})
    assert outcomes(TEN)[0] == ["6"]


@pytest.mark.usefixtures("empty_course")
def test_a_mailed_copy_of_late_work_may_have_come_first():
    work = lms.notebook(courses.RIGHT)
    lms.collect({"liwei_LATE_4102_880002_ps1.ipynb": work})
    lms.collect({"liwei_4102 (1).ipynb": work})
    rules = f"{TEN}handed_in.liwei_4102.1 = 2026-03-04 10:00:00\n"
    assert outcomes(rules)[0] == ["time unknown"]
    assert outcomes(f"{rules}handed_in.liwei_4102.2 = 2026-03-01")[0] == ["6"]
