"""Bringing a gradebook of format 2, which release 0.2.0 wrote, to format 3."""

import sqlalchemy as sql

from autograder.gradebook.opening.format_2_marks import migrate_marks
from autograder.gradebook.storage.tables import FORMAT, SCHEMA, VERSION
from autograder.workspace.course import Course


def migrate_format_2(course: Course, db: sql.Connection) -> None:
    """Run each step, all in the caller's transaction."""
    SCHEMA.create_all(db)
    _add_new_columns(db)
    migrate_marks(course, db)
    db.execute(VERSION.update().values(version=FORMAT))


def _add_new_columns(db: sql.Connection) -> None:
    """A column that format 3 adds to a table must be nullable, or have a `server_default`."""
    for table in SCHEMA.tables.values():
        present = {column["name"] for column in sql.inspect(db).get_columns(table.name)}
        for column in table.columns:
            if column.name not in present:
                definition = sql.schema.CreateColumn(column).compile(db)
                db.exec_driver_sql(f"ALTER TABLE {table.name} ADD COLUMN {definition}")
