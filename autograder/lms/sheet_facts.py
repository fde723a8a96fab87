"""Storing what an LMS's sheet says of its students: due dates, excuses, and uncollected work."""

from collections.abc import Mapping
from datetime import datetime

from autograder.errors import CourseError
from autograder.gradebook.opening.database import transaction
from autograder.gradebook.storage.facts import (
    LmsDates,
    LmsExcuses,
    Uncollected,
    load_fact,
    save_fact,
)
from autograder.gradebook.students.attempts import in_utc, load_histories
from autograder.gradebook.term.term import Term
from autograder.lms.sheets import Row, Sheet
from autograder.workspace.course import Course

Rows = Mapping[str, Row]  # by student


def refuse_unreadable_dates(course: Course, assignment: str, sheet: Sheet) -> None:
    """Stop if a student would pay for lateness because their own due date cannot be read."""
    row = next((row for row in sheet.rows if row.status.unreadable_date), None)
    if row and not Term(course, []).coursework(assignment).penalty.is_free:
        raise CourseError(
            f"{sheet.table.path}: the date {row.status.unreadable_date!r} of {row.who.label} "
            f"cannot be read for sure. Download the sheet with {sheet.lms.name} set to English, "
            "or write such dates as 2027-01-18 17:00."
        )


def remember_due_dates(
    course: Course, assignment: str, rows: Rows, *, may_shorten: bool = False
) -> dict[str, list[str]]:
    """Store each student's date. Returns what the TA should know of these rows, by heading.

    A sheet does not say how old it is, so it takes no time away unless it `may_shorten`.
    """
    zone = course.settings.zone
    extended, kept, unreadable, drafts = [], [], [], []
    with transaction(course) as db:
        due = dict(load_fact(db, assignment, LmsDates).due)
        for student, row in sorted(rows.items()):
            status, old = row.status, due.get(student)
            if not (status.text or status.due):  # A sheet of another kind says nothing of dates.
                continue
            keeps_time = not old or (status.due and in_utc(status.due, zone) >= in_utc(old, zone))
            if not (keeps_time or may_shorten):
                kept.append(f"{student}: {old:%Y-%m-%d %H:%M}")
            elif status.due:
                due[student] = status.due
            else:
                due.pop(student, None)
            if status.is_extended:
                extended.append(f"{student}: until {status.due:%Y-%m-%d %H:%M}")
            if status.unreadable_date:
                unreadable.append(f"{student}: {status.unreadable_date}")
            if status.is_draft:
                drafts.append(student)
        save_fact(db, assignment, LmsDates(due))
    return {
        "Extended in the LMS": extended,
        "Given more time by an earlier sheet, which stands (see collect --force)": kept,
        "A date cannot be read for sure, so add any extension to course.toml": unreadable,
        "Drafts that were never submitted in the LMS, and are graded as they are": drafts,
    }


def remember_excuses(course: Course, assignment: str, on_sheet: Mapping[str, bool]) -> None:
    """Store whether each of these students is excused. Those whom the sheet lacks stay as is."""
    with transaction(course) as db:
        others = load_fact(db, assignment, LmsExcuses).students.difference(on_sheet)
        excused = [student for student, is_excused in on_sheet.items() if is_excused]
        save_fact(db, assignment, LmsExcuses(others.union(excused)))


def remember_uncollected(
    course: Course, assignment: str, rows: Rows, saved: datetime | None = None
) -> list[str]:
    """Hold the marks of those whose row shows later work than was collected. Returns who they are.

    Work that has no time is no later than when its download was `saved`, if that is known.
    """
    zone, submitted = course.settings.zone, set(course.students(assignment))
    with transaction(course) as db:
        histories = load_histories(db, assignment)
        times = dict(load_fact(db, assignment, Uncollected).times)
        for student, row in rows.items():
            if row.time is None:
                continue
            collected = histories[student].current.time if student in histories else None
            latest = times.get(student) or collected or saved
            is_later = latest and in_utc(row.time, zone) > in_utc(latest, zone)
            if is_later or not (student in submitted or student in times):
                times[student] = row.time
        save_fact(db, assignment, Uncollected(times))
    return sorted(times)


def forget_uncollected(course: Course, assignment: str, rows: Rows) -> None:
    """Release the held marks after a collection, unless its row is older than the awaited work."""
    zone = course.settings.zone
    with transaction(course) as db:
        times = {}
        for student, awaited in load_fact(db, assignment, Uncollected).times.items():
            shown = rows[student].time if student in rows else None
            if shown and in_utc(shown, zone) < in_utc(awaited, zone):
                times[student] = awaited
        save_fact(db, assignment, Uncollected(times))
