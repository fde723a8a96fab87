"""The grading records, in `.mle-course/records.db`: all that the gradebook has no column for."""

import contextlib
import sqlite3
from collections.abc import Iterable, Iterator

import msgspec

from autograder.errors import CourseError
from autograder.grading.results import Pages, Record
from autograder.workspace.course import Course

FORMAT = 1
"""A change to the tables or to `results.py` that old rows do not fit needs a migration."""

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS record (assignment, student, content, PRIMARY KEY (assignment, student));
CREATE TABLE IF NOT EXISTS pages (assignment, student, content, PRIMARY KEY (assignment, student));
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@contextlib.contextmanager
def _database(course: Course) -> Iterator[sqlite3.Connection]:
    course.state.mkdir(exist_ok=True)
    path = course.state / "records.db"
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=60)) as connection, connection:
            (stored_format,) = connection.execute("PRAGMA user_version").fetchone()
            if stored_format > FORMAT:
                raise CourseError(f"{path} was written by a later mle-course. Upgrade this one.")
            if not stored_format:
                connection.executescript(_SCHEMA)
            yield connection
    except sqlite3.Error as error:
        raise CourseError(
            f"{path}: {error}. Mend that and run again. A damaged file can be moved away: "
            "`grade` makes it anew, and the TAs' marks and comments are in the gradebook."
        ) from error


def load_records(course: Course, assignment: str) -> dict[str, Record]:
    decode = msgspec.msgpack.Decoder(Record).decode
    with _database(course) as database:
        rows = database.execute("SELECT content FROM record WHERE assignment = ?", (assignment,))
        return {record.student: record for record in (decode(content) for (content,) in rows)}


def load_pages(course: Course, assignment: str, student: str) -> Pages:
    with _database(course) as database:
        query = "SELECT content FROM pages WHERE assignment = ? AND student = ?"
        row = database.execute(query, (assignment, student)).fetchone()
    return msgspec.msgpack.decode(row[0], type=Pages) if row else {}


def save_records(course: Course, assignment: str, results: Iterable[tuple[Record, bytes]]) -> None:
    """Store records with their encoded pages, all or none."""
    with _database(course) as database:
        for record, pages in results:
            for table, content in (("record", msgspec.msgpack.encode(record)), ("pages", pages)):
                row = (assignment, record.student, content)
                database.execute(f"REPLACE INTO {table} VALUES (?, ?, ?)", row)
