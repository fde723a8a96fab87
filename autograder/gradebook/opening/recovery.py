"""Noticing that the marks have been parted from the work, before anyone is graded without them."""

import contextlib
import os

import sqlalchemy as sql

from autograder.errors import CourseError
from autograder.fingerprint import digest
from autograder.gradebook.marks.stored_marksheets import (
    adopt_edits,
)
from autograder.gradebook.opening.database import gradebook_name, reading, transaction
from autograder.gradebook.opening.registering import remove_assignment
from autograder.gradebook.storage.facts import Registered, facts_by_assignment
from autograder.gradebook.storage.records import PAGES_FILE, graded_students, load_records
from autograder.gradebook.storage.tables import SCHEMA
from autograder.gradebook.students.attempts import load_histories
from autograder.workspace.assignment import Assignment
from autograder.workspace.course import Course
from autograder.workspace.submissions import SECRET_FILE, read_submission

_WITNESSES = 20  # submissions that are compared, to tell whether two assignments are one


def refuse_if_gradebook_was_lost(course: Course, db: sql.Connection | None, name: str) -> None:
    """Results of ours in `autograded/` must be known to the gradebook, which holds their marks."""
    if name in facts_by_assignment(db, Registered):
        return
    graded = (course.folder("autograded", name, student) for student in course.students(name))
    if not any((folder / PAGES_FILE).exists() for folder in graded):
        return
    folders = os.path.relpath(course.folder("autograded", name, "*"))
    raise CourseError(
        f"{name} has been graded before, but the gradebook {gradebook_name(course)} knows nothing "
        "of it, so any marks and comments are missing. Put the gradebook back from your backup. "
        f"If you have only renamed the assignment, run `mle-course grade {name}`. To start again "
        f"with no marks, remove the folders {folders}."
    )


def follow_renaming(course: Course, assignment: Assignment) -> list[str]:
    """If this assignment is an earlier one under a new name, give it that one's records.

    Returns what to tell the TA.
    """
    name = assignment.name
    with reading(course) as db:
        without_source = facts_by_assignment(db, Registered).keys() - set(course.assignments())
        if not db or not without_source or graded_students(db, name):
            return []
        old = next((o for o in sorted(without_source) if _same_work(course, db, o, assignment)), "")
    if not old:
        return []
    # The folders go first. Until the gradebook follows, the next run comes here again.
    for kept in sorted(course.attempts_folder(old).glob("*")):
        if not (course.attempts_folder(name) / kept.name).exists():
            course.attempts_folder(name).mkdir(exist_ok=True)
            kept.rename(course.attempts_folder(name) / kept.name)
    with contextlib.suppress(OSError):  # work has been collected under the new name
        course.attempts_folder(old).rmdir()
    with transaction(course) as db:
        adopt_edits(db, old)
        _rename(db, old, name)
    return [f"{name} holds the work that was graded as {old}, so its marks were brought over."]


def _same_work(course: Course, db: sql.Connection, old: str, assignment: Assignment) -> bool:
    """Grade ids prove nothing, as many courses use q1, q2, ... every week. Equal files do."""
    records, histories = load_records(db, old), load_histories(db, old)
    both = [student for student in course.students(assignment.name) if student in records]
    same = 0
    for student in both[:_WITNESSES]:
        work = read_submission(course, assignment.name, student, assignment)
        # The attempt that was graded may be an earlier one than the latest, which is here.
        secret = {name: work.receipt[name] for name in work.receipt.keys() & {SECRET_FILE}}
        as_collected = digest({**work.files, **secret})
        is_latest = student in histories and histories[student].current.digest == as_collected
        if work.files and (is_latest or records[student].work == work.digest):
            same += 1
    # One student may hand in an old notebook by mistake, but not a fifth of the class.
    return same > len(both[:_WITNESSES]) // 5


def _rename(db: sql.Connection, old: str, new: str) -> None:
    for table in SCHEMA.tables.values():
        if "assignment" not in table.c:
            continue
        # What has been recorded under the new name already is newer, and stays.
        others = [column for column in table.primary_key if column.name != "assignment"]
        taken = sql.select(*others).where(table.c.assignment == new)
        free = sql.tuple_(*others).not_in(taken)
        db.execute(table.update().where(table.c.assignment == old, free).values(assignment=new))
        db.execute(table.delete().where(table.c.assignment == old))
    remove_assignment(db, new)
    db.execute(
        sql.text("UPDATE assignment SET name = :new WHERE name = :old"), {"old": old, "new": new}
    )
