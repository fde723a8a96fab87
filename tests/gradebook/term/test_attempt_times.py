"""Which attempt counts, and with what time, as work comes by one route and another."""

from pathlib import Path

import pytest
from nbgrader.api import Gradebook

from tests import courses
from tests.lms import downloads as lms
from tests.lms.downloads import empty_course, mle  # noqa: F401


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
    assert state("handed_in.liwei_4102 = 2026-03-04 10:00:00") == "time unknown"
    assert state("handed_in.liwei_4102.2 = 2026-03-04 10:00:00") == "2.4"
    assert state(first) == "time unknown"  # Nothing is remembered of a line that has gone.
    both = "handed_in.liwei_4102 = {{1 = 2026-03-03 10:00:00, 2 = 2026-03-{}}}"
    assert state(both.format("09")) == "5.4"  # past the cut-off
    assert state(both.format("01")) == "5.4"  # The attempt that was collected first came last.
    assert state("handed_in.liwei_4102 = {2 = 2026-03-09}") == "time unknown"


@pytest.mark.usefixtures("empty_course")
def test_earlier_files_that_are_handed_in_again_do_not_keep_their_time():
    def total(attempt, time):
        rules = "late.percent_per_day = 10\n[assignments.ps1]\ndue = 2026-03-02"
        lms.saved(f"{rules}\nhanded_in.al.{attempt} = 2026-03-{time}", "course.toml")
        mle("grade", "ps1")
        lms.mark_written()
        row = lms.exported()[0]["al"]
        return row["total"] or row["status"]

    right = {"al.ipynb": lms.notebook(courses.RIGHT)}
    lms.collect(right)
    assert total(1, "01") == "6"
    lms.collect({"al.ipynb": lms.notebook(lms.HALF)})
    assert total(2, "03") == "2.7"
    lms.collect(right, "--force")
    assert total(2, "03") == "time unknown"
    assert total(3, "04") == "4.8"


@pytest.mark.usefixtures("empty_course")
def test_mailed_work_is_not_displaced_by_a_draft_that_was_only_collected_later():
    def totals(settings=""):
        lms.saved(settings, "course.toml")
        mle("grade", "ps1")
        lms.mark_written()
        return [row["total"] for _, row in sorted(lms.exported()[0].items())]

    groups = lms.saved("canvas_user_id,login_id,group_name\n1,ab,X\n2,cd,X\n")
    lms.collect({"ab.ipynb": lms.notebook(courses.RIGHT)}, "--roster", groups, "--force")
    lms.collect({"x_2_50_ps1.ipynb": lms.notebook(lms.HALF)}, "--roster", groups)
    assert totals() == ["", ""]
    assert totals("assignments.ps1.attempt = {ab = 1, cd = 1}") == ["6", "6"]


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


def state_of(student):
    mle("grade", "ps1")
    lms.mark_written()
    row = lms.exported()[0][student]
    return row["total"] or row["status"]


@pytest.mark.usefixtures("empty_course")
def test_a_notebook_with_no_answers_does_not_displace_work_unasked():
    lms.collect({"al.ipynb": lms.notebook(courses.RIGHT)})
    lms.collect({"al.ipynb": lms.notebook({})})
    assert state_of("al") == "attempt undecided"
    lms.saved("assignments.ps1.attempt.al = 1", "course.toml")
    assert state_of("al") == "6"


@pytest.mark.usefixtures("empty_course")
def test_mail_does_not_take_the_time_of_a_worksheet():
    lms.saved("late.percent_per_day = 10\nassignments.ps1.due = 2026-03-02", "course.toml")
    roster = lms.saved(lms.MOODLE_SHEET)
    lms.collect({"Ana Núñez.ipynb": lms.notebook(courses.RIGHT)}, "--roster", roster)
    (student,) = lms.submitted()
    assert state_of(student) == "time unknown"


@pytest.mark.usefixtures("empty_course")
@pytest.mark.parametrize("line", ['on_time = ["bo"]', "handed_in.bo = 2026-03-01"])
def test_work_that_is_said_to_have_come_is_not_counted_as_missing(line):
    lms.saved(f"[assignments.ps1]\ndue = 2026-03-02\n{line}", "course.toml")
    roster = lms.saved("Username\nal\nbo\ncy\n")
    lms.collect({"al.ipynb": lms.notebook(courses.RIGHT)}, "--roster", roster)
    assert state_of("al") == "6"
    mle("export", "--out", "term.csv")
    assert [row["total"] for row in lms.read_table("term.csv").values()] == ["6", "", "0"]


@pytest.mark.usefixtures("empty_course")
def test_feedback_calls_the_total_of_a_blank_latest_attempt_provisional():
    lms.collect({"al.ipynb": lms.notebook(courses.RIGHT)})
    lms.collect({"al.ipynb": lms.notebook({})})
    assert state_of("al") == "attempt undecided"
    mle("feedback", "ps1")
    assert "The total is provisional" in Path("feedback/al/ps1/ps1.html").read_text()
