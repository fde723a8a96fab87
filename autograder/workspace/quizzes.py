"""Which assignments are quizzes, and the rules that a quiz has in place of the course's."""

import functools

import msgspec

from autograder.errors import CourseError
from autograder.notebooks.reading import parse_course_notebook
from autograder.workspace.course import Course
from autograder.workspace.settings import SETTINGS_FILE, LateRule, WeekSettings

_RULES_OF_A_QUIZ = {"late": LateRule(cutoff_days=0), "max_late_days": 0, "scored_attempts": 0}


def is_quiz(course: Course, name: str) -> bool:
    """As `course.toml` says, or else as a source notebook's metadata does.

    The metadata travels with the notebook, so a quiz that `upgrade` brings is one from the start.
    """
    stated = course.settings.week(name).quiz
    if stated is not None:
        return stated
    notebooks = course.folder("source", name).glob("[!.]*.ipynb")
    return any(_says_quiz(path.read_bytes()) for path in notebooks if path.is_file())


def rules_of(course: Course, name: str) -> WeekSettings:
    """An assignment's settings. A quiz takes no late work, and shows no score on submission."""
    week = course.settings.week(name)
    if not is_quiz(course, name):
        return week
    own = course.settings.assignments.get(name, WeekSettings())
    for setting, fixed in _RULES_OF_A_QUIZ.items():
        if getattr(own, setting) not in (None, fixed):
            raise CourseError(
                f"{SETTINGS_FILE}: {name} is a quiz, so `{setting}` has no meaning for it. Remove "
                "that setting, or make it an ordinary assignment with quiz = false."
            )
    return msgspec.structs.replace(week, quiz=True, **_RULES_OF_A_QUIZ)


@functools.lru_cache(maxsize=64)
def _says_quiz(content: bytes) -> bool:
    try:
        return parse_course_notebook("source", content).metadata.get("quiz") is True
    except CourseError:  # Whatever uses the assignment says what is wrong with it.
        return False
