"""A quiz's window: what counts, and that nothing goes out before it is over."""

from datetime import UTC, datetime, timedelta

import nbformat
import pytest

from autograder.errors import CourseError
from autograder.gradebook.term.term import Term
from autograder.gradebook.term.totals import totals
from autograder.lms.bundle.packing import write_bundle
from autograder.lms.export_files import ExportRequest
from autograder.lms.exporting import export_marks
from autograder.lms.term_sheet import export_term
from autograder.publishing.material.schedule import list_weeks, weeks_out
from autograder.releasing.model_answers import write_solutions
from autograder.reporting.at_risk import at_risk
from autograder.reporting.feedback import write_feedback
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from tests import courses

LENIENT = "[term]\nlate_days = 5\n[late]\ngrace_minutes = 30\npercent_per_day = 1\n"
WINDOW = "[assignments.a_quiz]\nrelease = 2026-03-02 10:00:00\ndue = 2026-03-02 10:45:00\n"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("windows")
    for name in ("a_quiz", "ps1"):
        path = courses.write_source(root, courses.plain_cells()[:5], name, name)
        notebook = nbformat.read(path, 4)
        notebook.metadata["quiz"] = name == "a_quiz"
        nbformat.write(notebook, path)
        courses.submit(root, "ada", courses.RIGHT, name)
        courses.grade(root, name)
    return root


def course_with(root, settings):
    (root / "course.toml").write_text(settings)
    return open_course(root)


def term_headings(course):
    out = course.root / "term.csv"
    export_term(course, ExportRequest(out))
    return out.read_text().splitlines()[0].split(",")


def window_that_closed(minutes_ago):
    due = datetime.now(UTC) - timedelta(minutes=minutes_ago)
    return f"[assignments.a_quiz]\nrelease = {due - timedelta(minutes=40)}\ndue = {due}\n"


@pytest.mark.parametrize(
    ("time", "more", "points"),
    [
        ("09:59:59", "", None),
        ("10:00:00", "", 2),
        ("10:45:00", "", 2),
        ("10:45:01", "", 0),
        ("10:46:00", "[students.ada]\nextra_days = 2", 0),
        ("10:57:00", "[students.ada]\nextra_time_percent = 25", 2),  # 11.25 minutes, rounded up
        ("10:57:01", "[students.ada]\nextra_time_percent = 25", 0),
        ("11:30:00", "extensions.ada = 2026-03-02 11:30:00", 2),
        ("10:46:00", "quiz = false", 2),
    ],
)
def test_only_work_within_the_students_window_earns(root, time, more, points):
    course = course_with(root, f"{LENIENT}{WINDOW}handed_in.ada.1 = 2026-03-02 {time}\n{more}")
    total = totals(course, load_assignment(course, "a_quiz"))[0]["ada"]
    assert (total.points, total.late.late_days) == (points, 0)


def test_extra_time_moves_no_other_due_date(root):
    dates = WINDOW.replace("a_quiz", "ps1")
    course = course_with(root, f"{dates}[students.ada]\nextra_time_percent = 50")
    assert Term(course, ["ada"]).coursework("ps1").due("ada").minute == 45


@pytest.mark.parametrize(
    ("minutes_ago", "more"),
    [
        (None, ""),
        (-10, ""),
        (5, "[students.ada]\nextra_time_percent = 50"),
        (5, "[students.not_seen_yet]\nextra_time_percent = 50"),
        (600, "extensions.not_seen_yet = 1"),
    ],
)
def test_nothing_goes_out_while_a_window_is_open(root, tmp_path, minutes_ago, more):
    course = course_with(root, window_that_closed(minutes_ago) + more if minutes_ago else "")
    for give_out in (write_feedback, write_solutions):
        with pytest.raises(CourseError, match="a_quiz is a quiz"):
            give_out(course, "a_quiz")
    with pytest.raises(CourseError, match="a_quiz is a quiz"):
        export_marks(course, "a_quiz", ExportRequest(tmp_path / "marks.csv"))
    assert term_headings(course)[3:5] == ["ps1", "total"]
    assert Term(course, ["ada"]).coursework("a_quiz").schedule.settings.scored_attempts == 0


def test_it_counts_once_the_last_window_has_closed(root):
    course = course_with(root, window_that_closed(25) + "[students.ada]\nextra_time_percent = 50")
    assert write_feedback(course, "a_quiz").written == ["ada"]
    assert term_headings(course)[3:5] == ["a_quiz", "ps1"]


def test_nobody_has_missed_a_quiz_that_was_never_set(root):
    assert at_risk(course_with(root, ""), "a_quiz", {}, 50) == ([], [])


def test_it_is_published_only_once_it_has_opened_and_holds_nothing_back(root):
    def out(settings, days_ahead=0):
        weeks = list_weeks(course_with(root, settings))
        return [each.name for each in weeks_out(weeks, datetime.now(UTC) + timedelta(days_ahead))]

    assert out("") == out("[assignments.a_quiz]\nrelease = 2026-03-02") == ["ps1"]
    assert out(window_that_closed(-45), days_ahead=1) == ["ps1"]
    assert out(window_that_closed(-35)) == ["a_quiz", "ps1"]


def test_a_rule_that_a_quiz_cannot_have_is_refused(root, tmp_path):
    with pytest.raises(CourseError, match="`scored_attempts` has no meaning"):
        term_headings(course_with(root, WINDOW + "scored_attempts = 2"))
    with pytest.raises(CourseError, match="Leave out --show"):
        write_bundle(course_with(root, WINDOW), "a_quiz", tmp_path / "q.zip", "after_due_date")
