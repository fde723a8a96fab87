"""Our tables in the gradebook, and bulk access to them and to nbgrader's.

Our rows name their assignment, student and cell as text, and have no foreign key into nbgrader's
tables. So nothing that nbgrader deletes can take a mark with it.
"""

import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import sqlalchemy as sql

FORMAT = 3
"""A change to these tables, or to a struct stored in them, needs a migration in `opening/`."""

SCHEMA = sql.MetaData()


def _name(column: str, **options: Any) -> sql.Column[str]:
    return sql.Column(column, sql.String(255), nullable=False, **options)


def _keys(*columns: str) -> list[sql.Column[str]]:
    return [_name(column, primary_key=True) for column in columns]


VERSION = sql.Table("mle_format", SCHEMA, sql.Column("version", sql.Integer, nullable=False))
PEOPLE = sql.Table("mle_person", SCHEMA, *_keys("student"), sql.Column("identity", sql.Text))
# One JSON document of each kind for an assignment: see `load_fact`.
FACTS = sql.Table(
    "mle_fact",
    SCHEMA,
    *_keys("assignment", "kind"),
    sql.Column("content", sql.Text),
)
ATTEMPTS = sql.Table(
    "mle_attempts",
    SCHEMA,
    *_keys("assignment", "student"),
    sql.Column("history", sql.Text),
)
RESULTS = sql.Table(
    "mle_result",
    SCHEMA,
    *_keys("assignment", "student"),
    sql.Column("record", sql.LargeBinary),
    # It grows with each batch that is saved, so that a reader can ask what is new.
    sql.Column("revision", sql.Integer, nullable=False, index=True),
)
# The results of a student's several attempts, where scores decide which one counts.
ATTEMPT_RESULTS = sql.Table(
    "mle_attempt_result",
    SCHEMA,
    *_keys("assignment", "student"),
    sql.Column("attempt", sql.Integer, primary_key=True, autoincrement=False),
    sql.Column("record", sql.LargeBinary),
)
# Rows are only ever added. The columns are the fields of `marks.Mark`.
MARKS = sql.Table(
    "mle_mark",
    SCHEMA,
    sql.Column("id", sql.Integer, primary_key=True),
    *map(_name, ("assignment", "student", "notebook", "grade_id", "marker")),
    sql.Column("time", sql.DateTime, nullable=False),
    sql.Column("score", sql.Double),
    sql.Column("extra", sql.Double),
    sql.Column("comment", sql.Text, nullable=False),
    sql.Column("accepts", sql.Boolean, nullable=False),
    sql.Column("answer", sql.String(64)),
    sql.Column("shown", sql.String(64)),
    sql.Column("work", sql.String(64)),
    sql.Column("adjustment", sql.Double),
    sql.Column("comment_answer", sql.String(64)),
    sql.Column("automatic", sql.Double),
    sql.Column("out_of", sql.Double),
    sql.Column("reviewed", sql.String(64), nullable=False),
    sql.Column("hold", sql.Text, nullable=False),
    sql.Column("items", sql.Text, nullable=False),
    sql.Column("missed", sql.Text, nullable=False),
    sql.Column("group", sql.String(64), nullable=False),
    _name("revised_by"),
    sql.Index("mle_mark_of_student", "assignment", "student"),
)
RUBRICS = sql.Table(
    "mle_rubric",
    SCHEMA,
    *_keys("assignment", "notebook", "grade_id"),
    sql.Column("rubric", sql.Text),
)
# A row for each text that was marked in a group, and for each group that the text has been in.
GROUP_MARKS = sql.Table(
    "mle_text_mark",
    SCHEMA,
    *_keys("assignment", "answer", "shown", "notebook", "grade_id", "group"),
    sql.Column("mark", sql.Text),
    sql.Index("mle_text_mark_of_group", "assignment", "group"),
)
REPLACED_ANSWERS = sql.Table(
    "mle_replaced_answer",
    SCHEMA,
    *_keys("assignment", "digest"),
    sql.Column("text", sql.LargeBinary),
)
# The people who may use the marking desk, each with the secret of their link.
MARKERS = sql.Table("mle_marker", SCHEMA, *_keys("name"), _name("token"))

_LONGEST_LIST = 10_000  # SQLite limits the length of `IN (...)`


def in_batches(names: Sequence[str]) -> Iterator[list[str]]:
    """The names, in lists that are short enough for one statement."""
    for start in range(0, len(names), _LONGEST_LIST):
        yield list(names[start : start + _LONGEST_LIST])


def rows_of(
    db: sql.Connection | None,
    table: sql.Table,
    assignment: str,
    students: Sequence[str] | None = None,
) -> Iterator[sql.Row[Any]]:
    """One assignment's rows in a table of ours: everyone's, or those of `students`."""
    if db is None:
        return
    select = table.select().where(table.c.assignment == assignment)
    select = select.order_by(*table.primary_key)
    if students is None:
        yield from db.execute(select)
    for some in in_batches(students or []):
        yield from db.execute(select.where(table.c.student.in_(some)))


def of_question(
    table: sql.Table, assignment: str, key: tuple[str, str]
) -> list[sql.ColumnElement[bool]]:
    """The conditions that pick one question's rows in a table of ours."""
    columns = table.c
    return [
        columns.assignment == assignment,
        columns.notebook == key[0],
        columns.grade_id == key[1],
    ]


def put(db: sql.Connection, table: sql.Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Add rows to a table of ours, in place of any with the same primary key."""
    if rows:
        same_key = [column == sql.bindparam(column.name) for column in table.primary_key]
        db.execute(table.delete().where(*same_key), rows)
        db.execute(table.insert(), rows)


def query(db: sql.Connection | None, statement: str, **values: Any) -> Sequence[Any]:
    """Rows of a SELECT. A list among the values stands for an SQL list."""
    if db is None:
        return []
    bound: list[Any] = [
        sql.bindparam(k, v, expanding=isinstance(v, list)) for k, v in values.items()
    ]
    return db.execute(sql.text(statement).bindparams(*bound)).all()


def insert(db: sql.Connection, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
    """Add rows to a table of nbgrader's."""
    if rows:
        db.execute(_nbgraders(table, rows[0]).insert(), rows)


def update(db: sql.Connection, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
    """Set the columns that the rows name, in the row with each one's `id`.

    A row's `new_id`, if it has one, becomes its id.
    """
    renamed = {"id": "row", "new_id": "id"}
    changes = [{renamed.get(k, k): v for k, v in row.items()} for row in rows]
    if changes:
        target = _nbgraders(table, {"id", *changes[0]} - {"row"})
        db.execute(target.update().where(target.c.id == sql.bindparam("row")), changes)


def delete(db: sql.Connection, table: str, column: str, values: Sequence[str]) -> None:
    """Remove the rows of a table of nbgrader's in which `column` has one of `values`."""
    target = _nbgraders(table, [column])
    for some in in_batches(values):
        db.execute(target.delete().where(target.c[column].in_(some)))


def _nbgraders(name: str, columns: Iterable[str]) -> sql.TableClause:
    kinds: dict[str, Any] = {"timestamp": sql.DateTime(), "extension": sql.Interval()}
    return sql.table(name, *(sql.column(column, kinds.get(column)) for column in columns))


def new_id() -> str:
    """An id for a row of nbgrader's."""
    return uuid.uuid4().hex
