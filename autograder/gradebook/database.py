"""Access to nbgrader's gradebook in bulk.

The tables are nbgrader's. Its `Gradebook` commits after every row and takes seconds to import,
so rows go through SQLAlchemy directly, a batch in one transaction.
"""

import contextlib
import uuid
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import filelock
import sqlalchemy as sql

from autograder.errors import CourseError
from autograder.workspace.course import Course


@contextlib.contextmanager
def transaction(course: Course) -> Iterator[sql.Connection]:
    """Change the gradebook, making it if need be. No other writer gets between reads and writes."""
    with _connect(course) as connection:
        if course.db_file:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection
        connection.commit()


@contextlib.contextmanager
def reading(course: Course) -> Iterator[sql.Connection | None]:
    """Read the gradebook. Gives None if there is none yet."""
    if not _exists(course):
        yield None
        return
    with _connect(course) as connection:
        yield connection


def _exists(course: Course) -> bool:
    if course.db_file:
        return course.db_file.exists() and course.db_file.stat().st_size > 0
    with _engine(course).connect() as connection:
        return sql.inspect(connection).has_table("grade")


_engines: dict[str, sql.Engine] = {}


def _engine(course: Course) -> sql.Engine:
    if course.db_url not in _engines:
        options = {"timeout": 60} if course.db_file else {}
        _engines[course.db_url] = sql.create_engine(
            course.db_url, poolclass=sql.NullPool, connect_args=options
        )
    return _engines[course.db_url]


@contextlib.contextmanager
def _connect(course: Course) -> Iterator[sql.Connection]:
    try:
        if not _exists(course):
            _create(course)
        with _engine(course).connect() as connection:
            yield connection
    except sql.exc.DBAPIError as error:
        old = "no such" in str(error.orig)
        advice = "Back it up and run `nbgrader db upgrade`." if old else "Mend that and run again."
        name = course.db_file or sql.make_url(course.db_url)
        raise CourseError(f"The gradebook {name} cannot be used: {error.orig}. {advice}") from error


def _create(course: Course) -> None:
    course.state.mkdir(exist_ok=True)
    with filelock.FileLock(course.state / "gradebook.lock"):
        if _exists(course):
            return
        if course.db_file is None:
            _create_tables(course.db_url)
            return
        unfinished = course.db_file.with_name(f"{course.db_file.name}.new")
        unfinished.unlink(missing_ok=True)
        _create_tables(f"sqlite:///{unfinished}")
        unfinished.replace(course.db_file)


def _create_tables(url: str) -> None:
    """As `Gradebook` does, but it runs `alembic` from PATH, which is slow and may not be there."""
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory
    from nbgrader.api import Base
    from nbgrader.dbutil import ALEMBIC_DIR

    with sql.create_engine(url, poolclass=sql.NullPool).begin() as connection:
        Base.metadata.create_all(connection)
        MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")


def query(connection: sql.Connection, statement: str, **values: Any) -> Sequence[Any]:
    """Rows of a SELECT. A list among the values stands for an SQL list."""
    bound: list[Any] = [
        sql.bindparam(k, v, expanding=isinstance(v, list)) for k, v in values.items()
    ]
    return connection.execute(sql.text(statement).bindparams(*bound)).all()


def insert(connection: sql.Connection, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        connection.execute(_table(table, rows[0]).insert(), rows)


def update(connection: sql.Connection, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
    """Set the columns that the rows name, in the row with each one's `id`."""
    if rows:
        target = _table(table, rows[0])
        changes = [{("row" if k == "id" else k): v for k, v in row.items()} for row in rows]
        connection.execute(target.update().where(target.c.id == sql.bindparam("row")), changes)


def delete(connection: sql.Connection, table: str, column: str, values: Sequence[str]) -> None:
    if values:
        target = _table(table, {column: None})
        connection.execute(target.delete().where(target.c[column].in_(values)))


def _table(name: str, row: Mapping[str, Any]) -> sql.TableClause:
    kinds = {"timestamp": sql.DateTime(), "duedate": sql.DateTime()}
    return sql.table(name, *(sql.column(column, kinds.get(column)) for column in row))


def new_id() -> str:
    return uuid.uuid4().hex
