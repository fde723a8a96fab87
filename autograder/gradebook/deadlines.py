"""When each student's work was due and when it came, from `course.toml` and the gradebook."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import TypeVar

import sqlalchemy as sql

from autograder.errors import CourseError
from autograder.gradebook.attempts import History, in_utc, load_histories
from autograder.gradebook.database import reading
from autograder.gradebook.facts import Collected, CopiedDates, facts_by_assignment, load_fact
from autograder.gradebook.identity import Identity
from autograder.gradebook.people import find_students, known_people
from autograder.workspace.course import Course
from autograder.workspace.settings import SETTINGS_FILE, WeekSettings, suggest
from autograder.workspace.submissions import LATE_FILE

ASSIGNMENTS = sql.table(
    "assignment", sql.column("id"), sql.column("name"), sql.column("duedate", sql.DateTime())
)
SUBMISSIONS = sql.table(
    "submitted_assignment",
    *map(sql.column, ("id", "assignment_id", "student_id")),
    sql.column("timestamp", sql.DateTime()),
    sql.column("extension", sql.Interval()),
)
Granted = TypeVar("Granted")


@dataclass(frozen=True)
class Deadlines:
    """One assignment's. Due dates are in the course's zone, so that days are added by its clock."""

    due: datetime | None = None
    extended: dict[str, datetime] = field(default_factory=dict)
    granted: frozenset[str] = frozenset()  # whose extension is from course.toml
    handed_in: dict[str, datetime] = field(default_factory=dict)  # in UTC, where it is known
    marked_late: frozenset[str] = frozenset()  # by the LMS, with no time
    warnings: list[str] = field(default_factory=list)

    def due_for(self, student: str) -> datetime | None:
        """The due date, with any extension."""
        return self.extended.get(student, self.due)


def gradebook_dates(
    course: Course, assignment: str
) -> tuple[datetime | None, dict[str, timedelta]]:
    """The due date and extensions that were set through nbgrader, and not copied there by us."""
    named = ASSIGNMENTS.c.name == assignment
    extended = sql.select(SUBMISSIONS.c.student_id, SUBMISSIONS.c.extension).where(
        named, SUBMISSIONS.c.assignment_id == ASSIGNMENTS.c.id, SUBMISSIONS.c.extension.is_not(None)
    )
    with reading(course) as db:
        written = load_fact(db, assignment, CopiedDates)
        due = db.scalar(sql.select(ASSIGNMENTS.c.duedate).where(named)) if db else None
        rows = db.execute(extended).all() if db else []
    extensions = {s: more for s, more in rows if written.extensions.get(s) != more}
    return due.replace(tzinfo=UTC) if due and due != written.due else None, extensions


def deadlines(course: Course, assignment: str, stamps: Mapping[str, datetime | None]) -> Deadlines:
    """`stamps` has the time in each student's timestamp.txt. `course.toml` wins over nbgrader."""
    week, zone = course.settings.assignments.get(assignment, WeekSettings()), course.settings.zone
    their_due, their_extensions = gradebook_dates(course, assignment)
    due = week.due or (their_due and their_due.astimezone(zone))
    people = known_people(course, assignment) if week.extensions or week.handed_in else {}
    ids = find_students([*week.extensions, *week.handed_in], people)
    extensions = _by_id(week.extensions, ids, f"assignments.{assignment}.extensions")
    corrections = _by_id(week.handed_in, ids, f"assignments.{assignment}.handed_in")

    extended = {}
    if due:
        for student, more in their_extensions.items():
            extended[student] = (due.astimezone(UTC) + more).astimezone(zone)
        for student, until in extensions.items():
            extended[student] = until if isinstance(until, datetime) else due + timedelta(until)
    with reading(course) as db:
        histories = load_histories(db, assignment)
    times = _in_todays_zone(course, histories, stamps)
    times |= {student: time.astimezone(UTC) for student, time in corrections.items()}
    marked_late = frozenset(
        student
        for student in stamps.keys() - times.keys()
        if (course.folder("submitted", assignment, student) / LATE_FILE).exists()
    )
    late = marked_late | {
        s for s, time in times.items() if due and time > due and s not in extended
    }
    strangers = [text for text in (*week.extensions, *week.handed_in) if text not in ids]
    warnings = _check_strangers(course, assignment, strangers, people, late)
    return Deadlines(due, extended, frozenset(extensions), times, marked_late, warnings)


def _by_id(table: Mapping[str, Granted], ids: Mapping[str, str], where: str) -> dict[str, Granted]:
    found = {}
    for text, value in table.items():
        if ids.get(text) in found:
            raise CourseError(f"{SETTINGS_FILE}: [{where}] names {ids[text]} twice. Keep one line.")
        if text in ids:
            found[ids[text]] = value
    return found


def _in_todays_zone(
    course: Course, histories: Mapping[str, History], stamps: Mapping[str, datetime | None]
) -> dict[str, datetime]:
    """Most downloads give times with no zone. If `timezone` is put right later, so are they."""
    times = {student: time for student, time in stamps.items() if time}
    for student, history in histories.items():
        attempt = history.current
        if attempt.time and attempt.zone and times.get(student) == attempt.stamp:
            times[student] = in_utc(attempt.time, course.settings.zone)
    return times


def _check_strangers(
    course: Course,
    assignment: str,
    strangers: Sequence[str],
    people: Mapping[str, Identity],
    late: frozenset[str],
) -> list[str]:
    """A name that fits nobody is a slip, or, with no roster, someone who has yet to submit."""

    def names(students: frozenset[str]) -> list[str]:
        known = [(s, people.get(s, Identity())) for s in sorted(students)]
        return [text for s, who in known for text in (s, who.name, who.email) if text]

    with reading(course) as db:
        roster_given = any(each.roster for each in facts_by_assignment(db, Collected).values())
    warnings = []
    for text in strangers:
        fault = f"{SETTINGS_FILE}: {text!r} in [assignments.{assignment}] is no known student."
        resembles_late = suggest(text, names(late))
        fault += resembles_late or suggest(text, names(frozenset(people)))
        if resembles_late or roster_given:
            raise CourseError(
                f"{fault} Correct it, or, if they have yet to submit, give `collect` a roster that "
                "lists them or run `nbgrader db student add ID`."
            )
        warnings.append(f"{fault} It will apply if they submit.")
    return warnings
