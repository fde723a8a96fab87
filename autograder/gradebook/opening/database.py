"""Opening the gradebook: making it, migrating it, and keeping writers out of each other's way.

nbgrader's `Gradebook` commits after every row and takes seconds to import, so rows go through
SQLAlchemy directly, a batch in one transaction.
"""

import contextlib
import functools
import json
import sqlite3
from collections.abc import Iterator
from datetime import UTC, datetime

import filelock
import sqlalchemy as sql

from autograder.errors import CourseError
from autograder.gradebook.opening import format_1
from autograder.gradebook.opening.format_2 import migrate_format_2
from autograder.gradebook.storage.tables import FORMAT, VERSION, query
from autograder.workspace.course import Course
from autograder.workspace.files import replace_file

_WAIT_SECONDS = 60  # for another writer


@contextlib.contextmanager
def transaction(course: Course) -> Iterator[sql.Connection]:
    """Change the gradebook, making it if need be. No other writer gets between reads and writes."""
    with _connect(course, create=True) as db:
        assert db
        _exclude_other_writers(db)
        yield db
        db.commit()


def reading(course: Course) -> contextlib.AbstractContextManager[sql.Connection | None]:
    """Read the gradebook as it is at one moment. Gives None if there is none yet."""
    return _connect(course, create=False)


def gradebook_name(course: Course) -> str:
    """What to call the gradebook in a message: its file, or its address without the password."""
    return str(course.db_file or sql.make_url(course.db_url))


def _exclude_other_writers(db: sql.Connection) -> None:
    """Formgrader is one of them, so the lock must cover the tables that it writes."""
    db.rollback()
    if db.dialect.name == "sqlite":
        db.exec_driver_sql("BEGIN IMMEDIATE")
    elif db.dialect.name == "postgresql":
        db.execution_options(isolation_level="READ COMMITTED")
        db.exec_driver_sql(f"SET LOCAL lock_timeout = '{_WAIT_SECONDS}s'")
        db.exec_driver_sql("LOCK TABLE grade, comment IN EXCLUSIVE MODE")
    else:
        db.execute(sql.text("SELECT id FROM course FOR UPDATE"))


@contextlib.contextmanager
def _connect(course: Course, *, create: bool) -> Iterator[sql.Connection | None]:
    try:
        engine = _engine(_url(course))
        if course.db_file and not course.db_file.exists():  # connecting would make the file
            format_1.refuse_if_records_are_orphaned(course)
            if not create:
                yield None
                return
        with engine.connect() as db:
            tables = sql.inspect(db).get_table_names()
            if VERSION.name not in tables:
                if "grade" not in tables:
                    format_1.refuse_if_records_are_orphaned(course)
                    if not create:
                        yield None
                        return
                db.rollback()
                _set_up(course, engine)
            _require_todays_format(course, db)
            if db.dialect.name == "sqlite":
                db.exec_driver_sql("BEGIN")  # the driver would give each SELECT its own moment
            yield db
    except sql.exc.DBAPIError as error:
        advice = "Mend that and run again."
        if "no such" in str(error.orig):
            advice = "Back it up and run `nbgrader db upgrade`."
        elif "is locked" in str(error.orig) or "lock timeout" in str(error.orig):
            advice = f"Another program has held it for {_WAIT_SECONDS} s. End that, and run again."
        raise CourseError(
            f"The gradebook {gradebook_name(course)} cannot be used: {error.orig}. {advice}"
        ) from error


def _require_todays_format(course: Course, db: sql.Connection) -> None:
    """Migrate a gradebook of format 2, and refuse one that a later release wrote."""
    found = _stored_format(db)
    if found > FORMAT:
        raise CourseError(
            f"{gradebook_name(course)} was written by a later mle-course. Upgrade this one."
        )
    if found < FORMAT:
        _exclude_other_writers(db)
        if _stored_format(db) < FORMAT:  # unless another process was quicker
            _back_up(course, db)
            migrate_format_2(course, db)
        db.commit()
        course.apply_sharing()
    db.rollback()


def _back_up(course: Course, db: sql.Connection) -> None:
    """Copy an SQLite gradebook to `backups/`, or write the rows of any other there as JSON."""
    stem = course.backups_folder / f"gradebook-{datetime.now(UTC):%Y-%m-%d-%H%M%S}"
    if course.db_file:
        with contextlib.closing(sqlite3.connect(course.db_file)) as original:
            replace_file(stem.with_suffix(".db"), original.serialize())
        return
    quoted = db.dialect.identifier_preparer.quote
    tables = {
        name: [row._asdict() for row in query(db, f"SELECT * FROM {quoted(name)}")]
        for name in sql.inspect(db).get_table_names()
    }
    replace_file(stem.with_suffix(".json"), json.dumps(tables, default=str).encode())


def _stored_format(db: sql.Connection) -> int:
    return int(db.scalar(sql.select(VERSION.c.version)) or FORMAT)


def _url(course: Course) -> sql.URL:
    """A file's path is never parsed as an address, in which `?` and `%` have meanings."""
    if course.db_file:
        return sql.URL.create("sqlite", database=str(course.db_file))
    return sql.make_url(course.db_url)


@functools.cache
def _engine(url: sql.URL) -> sql.Engine:
    if url.get_backend_name() == "sqlite":
        waits = {"timeout": _WAIT_SECONDS}
        return sql.create_engine(url, poolclass=sql.NullPool, connect_args=waits)
    try:
        return sql.create_engine(url, poolclass=sql.NullPool, isolation_level="REPEATABLE READ")
    except ImportError as error:
        raise CourseError(f"The gradebook {url} needs a driver: {error}. Install it.") from error


def _set_up(course: Course, engine: sql.Engine) -> None:
    """Make nbgrader's tables if there are none, and then ours."""
    course.state.mkdir(exist_ok=True)
    with filelock.FileLock(course.state / "gradebook.lock"), engine.connect() as db:
        tables = sql.inspect(db).get_table_names()
        if VERSION.name in tables:  # another process was quicker
            return
        if "grade" in tables:
            _exclude_other_writers(db)
            _back_up(course, db)
        else:
            if db.dialect.name == "sqlite":
                db.exec_driver_sql("BEGIN IMMEDIATE")
            _create_nbgraders_tables(db)
        format_1.migrate(course, db)
        db.commit()
        format_1.put_old_files_away(course)
    course.apply_sharing()


def _create_nbgraders_tables(db: sql.Connection) -> None:
    """As `Gradebook` does, but it runs `alembic` from PATH, which is slow and may not be there."""
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory
    from nbgrader.api import Base
    from nbgrader.dbutil import ALEMBIC_DIR

    Base.metadata.create_all(db)
    MigrationContext.configure(db).stamp(ScriptDirectory(ALEMBIC_DIR), "head")
