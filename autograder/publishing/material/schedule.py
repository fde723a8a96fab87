"""The course's weeks, and which of them are out at a given moment."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.errors import CourseError
from autograder.workspace.course import LECTURE_FOLDER, Course
from autograder.workspace.quizzes import is_quiz
from autograder.workspace.settings import DATE_ADVICE, END_OF_DAY, WeekSettings, suggest


@dataclass(frozen=True)
class Week:
    """A lecture, an assignment, or one of each with the same name."""

    name: str
    lecture: Path | None
    has_assignment: bool
    dates: WeekSettings
    is_quiz: bool = False


def list_weeks(course: Course) -> list[Week]:
    """Every week of the course in order, whether or not it is out yet."""
    lectures = {
        path.stem: path
        for path in (course.root / LECTURE_FOLDER).glob("*.ipynb")
        if not path.name.startswith(".")
    }
    assignments = course.assignments()
    weeks = []
    for name in sorted({*lectures, *assignments}, key=_teaching_order):
        dates = course.settings.assignments.get(name, WeekSettings())
        lecture, has_assignment = lectures.get(name), name in assignments
        weeks.append(Week(name, lecture, has_assignment, dates, is_quiz(course, name)))
    return weeks


def find_week(weeks: list[Week], typed: str) -> Week:
    """The week that a user means by a name, or by a path that the shell completed."""
    by_name = {week.name: week for week in weeks}
    name = Path(typed).name.removesuffix(".ipynb")
    if name not in by_name:
        advice = suggest(name, by_name) or f" The course has: {', '.join(by_name)}."
        raise CourseError(f"There is no lecture or assignment {typed!r}.{advice}")
    return by_name[name]


def read_moment(typed: str, zone: ZoneInfo) -> datetime:
    """The value of `--as-of`. A date alone means the end of that day."""
    try:
        if ":" not in typed:
            return datetime.combine(date.fromisoformat(typed.strip()), END_OF_DAY, zone)
        moment = datetime.fromisoformat(typed.strip())
    except ValueError as error:
        raise CourseError(f"--as-of {typed!r} is not a date. {DATE_ADVICE}") from error
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def weeks_out(weeks: list[Week], moment: datetime) -> list[Week]:
    """A week with no release date is out as soon as every week before it is.

    A quiz is out once its window has really opened, and holds no other week back.
    """
    out, all_earlier_are_out = [], True
    for week in weeks:
        release = week.dates.release
        if week.is_quiz:
            if release and week.dates.window and release <= min(moment, datetime.now(UTC)):
                out.append(week)
            continue
        is_out = release <= moment if release else all_earlier_are_out
        if is_out:
            out.append(week)
        else:
            all_earlier_are_out = False
    return out


def _teaching_order(name: str) -> tuple[str, str]:
    """Numbers count by value, so that week10 follows week9."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name.casefold()), name
