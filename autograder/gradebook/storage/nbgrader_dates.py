"""The dates in nbgrader's own tables: those that a TA set there, and our copies for formgrader."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sql

from autograder.gradebook.storage.facts import CopiedDates, load_fact, save_fact
from autograder.gradebook.storage.tables import query, update

_ASSIGNMENTS = sql.table(
    "assignment", sql.column("id"), sql.column("name"), sql.column("duedate", sql.DateTime())
)
_SUBMISSIONS = sql.table(
    "submitted_assignment",
    *map(sql.column, ("id", "assignment_id", "student_id")),
    sql.column("timestamp", sql.DateTime()),
    sql.column("extension", sql.Interval()),
)
_PENALTIES = """
    SELECT sa.student_id, n.name, sn.id, sn.late_submission_penalty
    FROM submitted_assignment sa
    JOIN submitted_notebook sn ON sn.assignment_id = sa.id
    JOIN notebook n ON n.id = sn.notebook_id
    WHERE sa.assignment_id = :id"""


@dataclass(frozen=True)
class NbgraderDates:
    """What was set through nbgrader, and not copied there by us."""

    due: datetime | None = None
    extensions: dict[str, timedelta] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


class StudentDates(NamedTuple):
    """What formgrader should show for one student."""

    handed_in: datetime | None
    due: datetime | None  # with any extension and late days
    penalties: Mapping[str, float]  # by notebook


def read_nbgrader_dates(
    db: sql.Connection | None, assignment: str, ours: datetime | None
) -> NbgraderDates:
    """`ours` is the due date of `course.toml`, which wins over nbgrader's."""
    if db is None:
        return NbgraderDates()
    copied, named = load_fact(db, assignment, CopiedDates), _ASSIGNMENTS.c.name == assignment
    extended = sql.select(_SUBMISSIONS.c.student_id, _SUBMISSIONS.c.extension).where(
        named,
        _SUBMISSIONS.c.assignment_id == _ASSIGNMENTS.c.id,
        _SUBMISSIONS.c.extension.is_not(None),
    )
    extensions = dict(copied.covered)
    for student, more in db.execute(extended):
        if copied.extensions.get(student) != more:
            extensions[student] = more
    due = db.scalar(sql.select(_ASSIGNMENTS.c.duedate).where(named))
    if due is None or due == copied.due:
        return NbgraderDates(None, extensions)
    warnings = []
    if ours and _naive(ours) == copied.due:
        warnings.append(
            f"Formgrader has the due date {due:%Y-%m-%d %H:%M} UTC for {assignment}, but the one "
            f"that counts is {ours:%Y-%m-%d %H:%M %Z}, from course.toml. Change it there, or clear "
            "formgrader's."
        )
    return NbgraderDates(due.replace(tzinfo=UTC), extensions, warnings)


def copy_dates(
    db: sql.Connection, assignment: str, ours: datetime | None, students: Mapping[str, StudentDates]
) -> None:
    """Write due dates, times and penalties where formgrader and nbgrader's API look for them."""
    stored = db.execute(_ASSIGNMENTS.select().where(_ASSIGNMENTS.c.name == assignment)).first()
    if stored is None:
        return
    theirs, before = (
        read_nbgrader_dates(db, assignment, ours),
        load_fact(db, assignment, CopiedDates),
    )
    due = ours or theirs.due
    # A date that a TA typed over ours stays, and so does the warning, until they see to it.
    if stored.duedate != _naive(due) and not theirs.warnings:
        named = _ASSIGNMENTS.c.id == stored.id
        db.execute(_ASSIGNMENTS.update().where(named).values(duedate=_naive(due)))

    extensions, covered, changes = dict(before.extensions), dict(before.covered), []
    for row in db.execute(_SUBMISSIONS.select().where(_SUBMISSIONS.c.assignment_id == stored.id)):
        student = row.student_id
        if not (dates := students.get(student)):
            continue
        granted = theirs.extensions.get(student)
        extension = granted
        if due and dates.due:
            extension = (dates.due.astimezone(UTC) - due.astimezone(UTC)) or None
        extensions.pop(student, None)
        covered.pop(student, None)
        if extension and extension != granted:
            extensions[student] = extension
        if granted and extension != granted:
            covered[student] = granted
        time = _naive(dates.handed_in) or row.timestamp
        if (extension, time) != (row.extension, row.timestamp):
            changes.append({"id": row.id, "extension": extension, "timestamp": time})
    update(db, "submitted_assignment", changes)
    if due or before.due:
        _copy_penalties(db, stored.id, students)
    if (copied := CopiedDates(_naive(ours), extensions, covered)) != before:
        save_fact(db, assignment, copied)


def _copy_penalties(
    db: sql.Connection, assignment_id: str, students: Mapping[str, StudentDates]
) -> None:
    changes = [
        {"id": row, "late_submission_penalty": students[student].penalties.get(notebook)}
        for student, notebook, row, stored in query(db, _PENALTIES, id=assignment_id)
        if student in students and students[student].penalties.get(notebook) != stored
    ]
    update(db, "submitted_notebook", changes)


def _naive(time: datetime | None) -> datetime | None:
    """As nbgrader stores a time."""
    return time and time.astimezone(UTC).replace(tzinfo=None)
