"""Each student's rows in the gradebook. The grader writes only the automatic columns."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sql

from autograder.gradebook.database import insert, new_id, query, update
from autograder.grading.results import Record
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


@dataclass
class StudentRows:
    grades: dict[QuestionKey, GradeRow] = field(default_factory=dict)
    comments: dict[QuestionKey, str] = field(default_factory=dict)  # the TA's


def read_student_rows(
    db: sql.Connection | None, assignment: str, students: list[str]
) -> dict[str, StudentRows]:
    rows_by_student: dict[str, StudentRows] = defaultdict(StudentRows)
    grades = f"""
        SELECT sa.student_id, n.name, c.name,
               g.id, g.auto_score, g.manual_score, g.extra_credit, g.needs_manual_grade
        FROM {_CELLS} JOIN grade g ON g.cell_id = c.id AND g.notebook_id = sn.id {_OF_STUDENTS}"""
    comments = f"""
        SELECT sa.student_id, n.name, c.name, m.manual_comment
        FROM {_CELLS} JOIN comment m ON m.cell_id = c.id AND m.notebook_id = sn.id {_OF_STUDENTS}
        AND m.manual_comment <> ''"""
    for start in range(0, len(students) if db else 0, 10_000):  # SQLite limits a list's length
        assert db
        some = students[start : start + 10_000]
        for student, notebook, cell, *grade in query(
            db, grades, assignment=assignment, students=some
        ):
            rows_by_student[student].grades[notebook, cell] = GradeRow(*grade)
        for student, notebook, cell, text in query(
            db, comments, assignment=assignment, students=some
        ):
            rows_by_student[student].comments[notebook, cell] = text
    return rows_by_student


def read_names(db: sql.Connection | None) -> dict[str, str]:
    rows = query(db, "SELECT id, first_name, last_name FROM student") if db else []
    return {student: " ".join(filter(None, names)) for student, *names in rows}


def add_missing_rows(db: sql.Connection, assignment: str, students: list[str]) -> None:
    """Give these students every row that nbgrader's `add_submission` would."""

    def select(statement: str) -> Sequence[Any]:
        return query(db, statement, assignment=assignment, students=students)

    known = {row[0] for row in query(db, "SELECT id FROM student WHERE id IN :ids", ids=students)}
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
        insert(
            db,
            table,
            [{"id": new_id(), "notebook_id": n, "cell_id": c, **columns} for n, c in absent],
        )


def write_grades(db: sql.Connection, grades: Sequence[GradeRow]) -> None:
    rows = [
        {"id": g.id, "auto_score": g.auto, "needs_manual_grade": g.needs_marking} for g in grades
    ]
    update(db, "grade", rows)


def write_details(
    db: sql.Connection,
    assignment: str,
    records: Mapping[str, Record],
    times: Mapping[str, datetime | None],
    flags: Mapping[str, bool],
) -> None:
    """Write times of submission, review flags and nbgrader's "No response." comments."""
    students = list(records)
    statement = (
        f"SELECT sa.student_id, sa.id, sn.id FROM {_NOTEBOOKS} JOIN {_SUBMITTED} {_OF_STUDENTS}"
    )
    rows = query(db, statement, assignment=assignment, students=students)
    stamps = [(row, time) for student, row, _ in rows if (time := times[student])]
    update(
        db,
        "submitted_assignment",
        [{"id": r, "timestamp": t.replace(tzinfo=None)} for r, t in stamps],
    )
    update(
        db, "submitted_notebook", [{"id": r, "flagged": flags[s]} for s, _, r in rows if s in flags]
    )

    blank = {(s, a.notebook, a.grade_id) for s in records for a in records[s].answers if a.blank}
    statement = f"""
        SELECT m.id, m.auto_comment, sa.student_id, n.name, c.name
        FROM {_CELLS} JOIN comment m ON m.cell_id = c.id AND m.notebook_id = sn.id {_OF_STUDENTS}"""
    changes = []
    for row, stored, *answer in query(db, statement, assignment=assignment, students=students):
        if (comment := "No response." if tuple(answer) in blank else None) != stored:
            changes.append({"id": row, "auto_comment": comment})
    update(db, "comment", changes)
