"""Each student's rows in nbgrader's tables, which formgrader shows and edits."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

import sqlalchemy as sql

from autograder.gradebook.storage.tables import in_batches, insert, new_id, query, update
from autograder.notebooks.cells import QuestionKey

_NOTEBOOKS = """
    assignment a
    JOIN submitted_assignment sa ON sa.assignment_id = a.id
    JOIN notebook n ON n.assignment_id = a.id
"""
_SUBMITTED = "submitted_notebook sn ON sn.notebook_id = n.id AND sn.assignment_id = sa.id"
_CELLS = f"{_NOTEBOOKS} JOIN {_SUBMITTED} JOIN base_cell c ON c.notebook_id = n.id"
_OF_STUDENTS = "WHERE a.name = :assignment AND sa.student_id IN :students"


class GradeRow(NamedTuple):
    id: str = ""
    auto: float | None = None
    manual: float | None = None
    extra: float | None = None
    needs_marking: bool = True


class CommentRow(NamedTuple):
    id: str = ""
    auto: str | None = None
    manual: str | None = None


@dataclass
class StudentRows:
    grades: dict[QuestionKey, GradeRow] = field(default_factory=dict)
    comments: dict[QuestionKey, CommentRow] = field(default_factory=dict)


def read_student_rows(
    db: sql.Connection | None, assignment: str, students: Sequence[str]
) -> dict[str, StudentRows]:
    """The rows of these students. One who has none gets an empty set."""
    found: dict[str, StudentRows] = defaultdict(StudentRows)
    grades = f"""
        SELECT sa.student_id, n.name, c.name,
               g.id, g.auto_score, g.manual_score, g.extra_credit, g.needs_manual_grade
        FROM {_CELLS} JOIN grade g ON g.cell_id = c.id AND g.notebook_id = sn.id {_OF_STUDENTS}"""
    comments = f"""
        SELECT sa.student_id, n.name, c.name, m.id, m.auto_comment, m.manual_comment
        FROM {_CELLS} JOIN comment m ON m.cell_id = c.id AND m.notebook_id = sn.id {_OF_STUDENTS}"""
    for student, notebook, cell, *row in _rows(db, grades, assignment, students):
        found[student].grades[notebook, cell] = GradeRow(*row)
    for student, notebook, cell, *row in _rows(db, comments, assignment, students):
        found[student].comments[notebook, cell] = CommentRow(*row)
    return found


def _rows(
    db: sql.Connection | None, statement: str, assignment: str, students: Sequence[str]
) -> list[Any]:
    """The rows of a statement that has `_OF_STUDENTS`."""
    rows: list[Any] = []
    for some in in_batches(students):
        rows += query(db, statement, assignment=assignment, students=some)
    return rows


def students_with_rows(db: sql.Connection, assignment: str) -> list[str]:
    """Who has a submission of this assignment in nbgrader's tables."""
    statement = """SELECT sa.student_id FROM submitted_assignment sa
                   JOIN assignment a ON a.id = sa.assignment_id WHERE a.name = :name"""
    return [student for (student,) in query(db, statement, name=assignment)]


def read_submission_times(
    db: sql.Connection | None, assignment: str, students: Sequence[str]
) -> dict[str, datetime]:
    """When the work that nbgrader's rows stand for was handed in, where they say."""
    statement = f"SELECT sa.student_id, sa.timestamp FROM {_NOTEBOOKS} {_OF_STUDENTS}"
    rows = _rows(db, statement, assignment, students)
    # SQLite gives a time as text.
    return {s: datetime.fromisoformat(str(time)).replace(tzinfo=UTC) for s, time in rows if time}


def read_names(db: sql.Connection | None, only: str | None = None) -> dict[str, str]:
    """The name of each student, or `only` of one. It may be empty."""
    statement = "SELECT id, first_name, last_name FROM student"
    if only is None:
        rows = query(db, statement)
    else:
        rows = query(db, f"{statement} WHERE id = :id", id=only)
    return {student: " ".join(filter(None, names)) for student, *names in rows}


def set_flags(db: sql.Connection, assignment: str, students: Sequence[str], flagged: bool) -> None:
    """Raise or lower formgrader's flag on all notebooks of these students."""
    statement = f"SELECT sn.id FROM {_NOTEBOOKS} JOIN {_SUBMITTED} {_OF_STUDENTS}"
    rows = _rows(db, statement, assignment, students)
    update(db, "submitted_notebook", [{"id": row, "flagged": flagged} for (row,) in rows])


def add_missing_rows(db: sql.Connection, assignment: str, students: Sequence[str]) -> None:
    """Give these students every row that nbgrader's `add_submission` would."""

    def select(statement: str) -> list[Any]:
        return _rows(db, statement, assignment, students)

    if not students:
        return
    known = {student for (student,) in query(db, "SELECT id FROM student")}
    insert(db, "student", [{"id": student} for student in students if student not in known])
    ((assignment_id,),) = query(db, "SELECT id FROM assignment WHERE name = :name", name=assignment)
    submitted = {row[0] for row in select(f"SELECT sa.student_id FROM {_NOTEBOOKS} {_OF_STUDENTS}")}
    new = [{"id": new_id(), "student_id": s} for s in students if s not in submitted]
    insert(db, "submitted_assignment", [row | {"assignment_id": assignment_id} for row in new])

    absent = select(
        f"SELECT sa.id, n.id FROM {_NOTEBOOKS} LEFT JOIN {_SUBMITTED} "
        f"{_OF_STUDENTS} AND sn.id IS NULL"
    )
    rows = [
        {"id": new_id(), "assignment_id": a, "notebook_id": n, "flagged": False} for a, n in absent
    ]
    insert(db, "submitted_notebook", rows)
    for table, without, columns in (
        ("grade", "SolutionCell", {"needs_manual_grade": True}),
        ("comment", "GradeCell", {}),
    ):
        absent = select(
            f"SELECT sn.id, c.id FROM {_CELLS} LEFT JOIN {table} t "
            f"ON t.cell_id = c.id AND t.notebook_id = sn.id "
            f"{_OF_STUDENTS} AND t.id IS NULL AND c.type <> '{without}'"
        )
        rows = [{"id": new_id(), "notebook_id": n, "cell_id": c, **columns} for n, c in absent]
        insert(db, table, rows)
