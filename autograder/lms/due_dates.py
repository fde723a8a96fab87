"""The due dates and extensions that an LMS's sheet gives its students."""

from collections.abc import Mapping

from autograder.gradebook.opening.database import transaction
from autograder.gradebook.storage.facts import LmsDates, load_fact, save_fact
from autograder.gradebook.students.attempts import in_utc
from autograder.lms.sheets import Row
from autograder.workspace.course import Course


def remember_due_dates(
    course: Course, assignment: str, rows: Mapping[str, Row], *, may_shorten: bool = False
) -> dict[str, list[str]]:
    """Store each student's date. Returns what the TA should know of these rows, by heading.

    A sheet does not say how old it is, so it takes no time away unless it `may_shorten`.
    """
    zone = course.settings.zone
    kept = []
    with transaction(course) as db:
        before = load_fact(db, assignment, LmsDates)
        due = dict(before.due)
        for student, row in rows.items():
            old, new = due.get(student), row.status.due
            is_shorter = old and not (new and in_utc(new, zone) >= in_utc(old, zone))
            if is_shorter and not may_shorten:
                if row.status.text:  # A sheet of another kind says nothing of dates.
                    kept.append(f"{student}: {old:%Y-%m-%d %H:%M}")
            elif new:
                due[student] = new
            elif row.status.text:
                due.pop(student, None)
        if due != before.due:
            save_fact(db, assignment, LmsDates(due))
    statuses = {student: row.status for student, row in sorted(rows.items())}
    return {
        "Extended in the LMS": [
            f"{student}: until {status.due:%Y-%m-%d %H:%M}"
            for student, status in statuses.items()
            if status.is_extended
        ],
        "Given more time by an earlier sheet, which stands (see collect --force)": kept,
        "A date cannot be read for sure, so add any extension to course.toml": [
            f"{student}: {status.unreadable_date}"
            for student, status in statuses.items()
            if status.unreadable_date
        ],
        "Drafts that were never submitted in the LMS, and are graded as they are": [
            student for student, status in statuses.items() if status.is_draft
        ],
    }
