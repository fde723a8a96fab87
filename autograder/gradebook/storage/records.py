"""Grading results: each one's record in the gradebook, and its cells in `autograded/`."""

from collections.abc import Iterable, Sequence

import msgspec
import sqlalchemy as sql

from autograder.gradebook.storage.tables import ATTEMPT_RESULTS, RESULTS, put, rows_of
from autograder.grading.results import Pages, Record
from autograder.workspace.course import Course

PAGES_FILE = ".feedback-cells"
"""The cells as their student may see them. They hold figures, so they stay out of the gradebook."""

_decode = msgspec.msgpack.Decoder(Record).decode


def load_records(
    db: sql.Connection | None, assignment: str, students: Sequence[str] | None = None
) -> dict[str, Record]:
    """The latest result of each student who has one."""
    rows = rows_of(db, RESULTS, assignment, students)
    return {row.student: _decode(row.record) for row in rows}


def graded_students(db: sql.Connection | None, assignment: str) -> set[str]:
    """Who has a result, whether or not it is up to date."""
    select = sql.select(RESULTS.c.student).where(RESULTS.c.assignment == assignment)
    return set(db.scalars(select)) if db else set()


def save_records(db: sql.Connection, assignment: str, records: Iterable[Record]) -> None:
    """Store these results in place of their students' earlier ones."""
    rows = [
        {"assignment": assignment, "student": each.student, "record": msgspec.msgpack.encode(each)}
        for each in records
    ]
    revision = last_revision(db) + 1 if rows else 0
    put(db, RESULTS, [row | {"revision": revision} for row in rows])


def last_revision(db: sql.Connection) -> int:
    """The revision of the results that were saved last, of any assignment."""
    return db.scalar(sql.select(sql.func.max(RESULTS.c.revision))) or 0


def load_attempt_records(
    db: sql.Connection | None, assignment: str, students: Sequence[str]
) -> dict[tuple[str, int], Record]:
    """The results of attempts that were graded to be compared, by student and number."""
    rows = rows_of(db, ATTEMPT_RESULTS, assignment, students)
    return {(row.student, row.attempt): _decode(row.record) for row in rows}


def save_attempt_records(db: sql.Connection, assignment: str, records: Iterable[Record]) -> None:
    """Store such results, in place of any earlier ones of the same attempts."""
    rows = [
        {"assignment": assignment, "student": each.student, "attempt": each.attempt}
        | {"record": msgspec.msgpack.encode(each)}
        for each in records
    ]
    put(db, ATTEMPT_RESULTS, rows)


def load_pages(course: Course, assignment: str, student: str) -> Pages:
    """The graded notebooks as their student may see them. Empty if they were never graded."""
    try:
        content = (course.folder("autograded", assignment, student) / PAGES_FILE).read_bytes()
    except FileNotFoundError:
        return {}
    return msgspec.msgpack.decode(content, type=Pages)
