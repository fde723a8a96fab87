"""A quiz gives no score before every student's window has closed."""

from datetime import UTC, datetime

from autograder.errors import CourseError
from autograder.gradebook.term.deadlines import last_close, read_schedule
from autograder.workspace.course import Course
from autograder.workspace.quizzes import is_quiz
from autograder.workspace.settings import SETTINGS_FILE


def why_scores_wait(course: Course, name: str) -> str:
    """Empty for an ordinary assignment, and for a quiz that is over."""
    if not is_quiz(course, name):
        return ""
    if not course.settings.week(name).window:
        return (
            f"{name} is a quiz with no window yet. Give it `release` and `due` under "
            f"[assignments.{name}] in {SETTINGS_FILE}."
        )
    closes = last_close(read_schedule(course, name, [], more_may_come=True), course.settings)
    if datetime.now(UTC) <= closes:
        return f"{name} is a quiz, and its last window closes on {closes:%Y-%m-%d at %H:%M %Z}."
    return ""


def require_closed(course: Course, name: str) -> None:
    """Refuse to give out scores or answers while anybody may still be taking the quiz."""
    if cause := why_scores_wait(course, name):
        raise CourseError(f"{cause} No score or answer is given out before it is over.")
