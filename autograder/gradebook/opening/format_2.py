"""Bringing a gradebook of format 2, which release 0.2.0 wrote, to format 3."""

import msgspec
import sqlalchemy as sql
from msgspec.structs import replace

from autograder.gradebook.marks.group_marks import save_group_marks
from autograder.gradebook.marks.marks import Mark, markables
from autograder.gradebook.storage.records import load_pages, load_records, save_records
from autograder.gradebook.storage.tables import (
    ATTEMPTS,
    FORMAT,
    MARKS,
    RESULTS,
    SCHEMA,
    VERSION,
    query,
)
from autograder.gradebook.students.attempts import Attempt, load_histories, save_histories
from autograder.grading.marked_work import with_shown_digests
from autograder.workspace.course import Course


def migrate_format_2(course: Course, db: sql.Connection) -> None:
    """Run each step, all in the caller's transaction."""
    SCHEMA.create_all(db)
    _add_new_columns(db)
    _tie_marks_to_outputs(course, db)
    _keep_untimed_work_on_time(course, db)
    for assignment, mark in query(db, "SELECT assignment, mark FROM mle_group_mark"):
        save_group_marks(db, assignment, [msgspec.json.decode(mark, type=Mark)])
    db.exec_driver_sql("DROP TABLE mle_group_mark")
    db.execute(VERSION.update().values(version=FORMAT))


def _add_new_columns(db: sql.Connection) -> None:
    """A column that format 3 adds to a table must be nullable, or have a `server_default`."""
    for table in SCHEMA.tables.values():
        present = {column["name"] for column in sql.inspect(db).get_columns(table.name)}
        for column in table.columns:
            if column.name not in present:
                definition = sql.schema.CreateColumn(column).compile(db)
                db.exec_driver_sql(f"ALTER TABLE {table.name} ADD COLUMN {definition}")


def _tie_marks_to_outputs(course: Course, db: sql.Connection) -> None:
    """Take each mark on a present answer to be for what is shown with that answer today.

    Format 2 knew only an answer's text, which therefore still decides for earlier answers.
    """
    columns = "assignment", "student", "notebook", "grade_id", "answer"
    tying = MARKS.update().where(*(MARKS.c[c] == sql.bindparam(f"of_{c}") for c in columns))
    for assignment in db.scalars(sql.select(RESULTS.c.assignment).distinct()).all():
        records, rows = [], []
        for student, old in load_records(db, assignment).items():
            records.append(with_shown_digests(old, load_pages(course, assignment, student)))
            for key, cell in markables(records[-1]).items():
                values = assignment, student, *key, cell.answer
                row = {f"of_{c}": value for c, value in zip(columns, values, strict=True)}
                rows.append(row | {"shown": cell.shown, "work": cell.work})
        save_records(db, assignment, records)
        if rows:
            db.execute(tying, rows)


def _keep_untimed_work_on_time(course: Course, db: sql.Connection) -> None:
    """Release 0.2.0 told its user that it took such work as on time, so those totals stay."""

    def on_time(attempt: Attempt) -> Attempt:
        is_untimed = attempt.time is None and attempt.missing_time == "unknown"
        return replace(attempt, missing_time="on time") if is_untimed else attempt

    for assignment in db.scalars(sql.select(ATTEMPTS.c.assignment).distinct()).all():
        if not course.settings.week(assignment).late:
            continue
        histories = load_histories(db, assignment)
        for student, old in histories.items():
            earlier = [on_time(attempt) for attempt in old.earlier]
            histories[student] = replace(old, current=on_time(old.current), earlier=earlier)
        save_histories(db, assignment, histories)
