"""Making the gradebook's notebooks and cells match the source, also after submissions exist."""

import json
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sql

from autograder.errors import CourseError
from autograder.gradebook.marks.stored_marksheets import (
    adopt_edits,
    open_marksheets,
    save_marksheets,
)
from autograder.gradebook.opening.database import reading, transaction
from autograder.gradebook.storage.facts import Registered, load_fact, save_fact
from autograder.gradebook.storage.grade_rows import (
    add_missing_rows,
    read_student_rows,
    students_with_rows,
)
from autograder.gradebook.storage.tables import delete, insert, new_id, query, update
from autograder.notebooks.cells import Template
from autograder.workspace.assignment import Assignment
from autograder.workspace.course import Course

_TABLES = {"GradeCell": "grade_cells", "SolutionCell": "solution_cells", "TaskCell": "task_cells"}
_Cells = dict[tuple[str, str], dict[str, Any]]
"""The columns of each of a notebook's cells, by its kind and name."""


def register(course: Course, assignment: Assignment) -> list[str]:
    """Bring the gradebook in line with the source. Returns what the TA should know."""
    name = assignment.name
    wanted = {template.name: dict(_wanted(template)) for template in assignment.templates}
    with transaction(course) as db:
        save_fact(db, name, _checked_ids(course, db, assignment))
        assignment_id = _assignment_id(db, course, name)
        notebook_ids, stored = _notebooks(db, name)
        if wanted == {notebook: _without_ids(cells) for notebook, cells in stored.items()}:
            return []
        students = students_with_rows(db, name)
        # Whatever was typed into rows that are about to go is adopted first.
        marksheets = open_marksheets(db, name, students)
        for template in assignment.templates:
            if template.name not in notebook_ids:
                notebook_ids[template.name] = _add_notebook(db, assignment_id, template)
        for notebook, notebook_id in notebook_ids.items():
            if notebook in wanted:
                _change_cells(db, notebook_id, stored.get(notebook, {}), wanted[notebook])
            else:
                _remove_notebook(db, notebook_id)
        add_missing_rows(db, name, students)
        for student, rows in read_student_rows(db, name, students).items():
            marksheets[student].rows = rows
        save_marksheets(db, name, marksheets.values())
        return _removed(stored, wanted) if students else []


def removals(course: Course, assignment: Assignment) -> list[str]:
    """What `register` would say."""
    wanted = {template.name: dict(_wanted(template)) for template in assignment.templates}
    with reading(course) as db:
        _checked_ids(course, db, assignment)
        return _removed(_notebooks(db, assignment.name)[1], wanted) if db else []


def remove_assignment(db: sql.Connection, name: str) -> None:
    """Take an assignment out of nbgrader's tables. Its marks stay in ours."""
    adopt_edits(db, name)
    for notebook_id in _notebooks(db, name)[0].values():
        _remove_notebook(db, notebook_id)
    ids = [row.id for row in query(db, "SELECT id FROM assignment WHERE name = :name", name=name)]
    delete(db, "submitted_assignment", "assignment_id", ids)
    delete(db, "assignment", "id", ids)


def _checked_ids(course: Course, db: sql.Connection | None, assignment: Assignment) -> Registered:
    """The grade ids to remember. Once work is in, none may pass from one cell to another.

    Answers and marks are filed under grade ids, so they would pass to the other question too.
    """
    has_work = bool(course.students(assignment.name))
    known = load_fact(db, assignment.name, Registered).cell_ids if has_work else {}
    for template in assignment.templates:
        before, today = known.get(template.name, {}), {}
        for cell in template.with_hidden_tests:
            if (cell.is_answer or cell.carries_points) and cell.has_lasting_id:
                today[cell.grade_id] = cell.id
        for grade_id, cell_id in today.items():
            owner = before.get(grade_id, cell_id)
            # If neither cell is in both versions, the question was only typed into a new cell.
            if owner != cell_id and (owner in today.values() or cell_id in before.values()):
                raise CourseError(
                    f"{assignment.name}: the grade id `{grade_id}` in {template.name}.ipynb was "
                    "another question's, and handed-in work has that question's answer under it. "
                    "Give this cell its old id back, or one that has never been used."
                )
        known[template.name] = before | today
    return Registered(known)


def _removed(stored: dict[str, _Cells], wanted: dict[str, _Cells]) -> list[str]:
    def grade_ids(notebooks: dict[str, _Cells]) -> set[str]:
        return {name for cells in notebooks.values() for kind, name in cells if kind != "source"}

    gone = sorted(grade_ids(stored) - grade_ids(wanted))
    if not gone:
        return []
    return [
        f"No longer in the source: {', '.join(gone)}. Marks and comments go to a cell that has "
        "come in the place of one. Otherwise they are kept, and count again if it comes back."
    ]


def _notebooks(db: sql.Connection, assignment: str) -> tuple[dict[str, str], dict[str, _Cells]]:
    """The stored notebooks' ids and cells."""
    statement = """SELECT n.name, n.id FROM notebook n JOIN assignment a ON a.id = n.assignment_id
                   WHERE a.name = :name"""
    ids = {row.name: row.id for row in query(db, statement, name=assignment)}
    return ids, {name: _stored(db, row) for name, row in ids.items()}


def _add_notebook(db: sql.Connection, assignment_id: str, template: Template) -> str:
    kernel = json.dumps(template.metadata.get("kernelspec", {}))
    row = {"id": new_id(), "name": template.name, "kernelspec": kernel}
    insert(db, "notebook", [row | {"assignment_id": assignment_id}])
    return row["id"]


def _remove_notebook(db: sql.Connection, notebook_id: str) -> None:
    _change_cells(db, notebook_id, _stored(db, notebook_id), {})
    delete(db, "submitted_notebook", "notebook_id", [notebook_id])
    delete(db, "notebook", "id", [notebook_id])


def _assignment_id(db: sql.Connection, course: Course, name: str) -> str:
    if rows := query(db, "SELECT id FROM assignment WHERE name = :name", name=name):
        return str(rows[0][0])
    course_id, assignment_id = course.course_id or "default_course", new_id()
    if not query(db, "SELECT id FROM course WHERE id = :id", id=course_id):
        insert(db, "course", [{"id": course_id}])
    insert(db, "assignment", [{"id": assignment_id, "name": name, "course_id": course_id}])
    return assignment_id


def _wanted(template: Template) -> Iterator[tuple[tuple[str, str], dict[str, Any]]]:
    for cell in template.with_hidden_tests:
        if cell.carries_points:
            kind = "TaskCell" if cell.is_task else "GradeCell"
            yield (kind, cell.grade_id), {"max_score": cell.points, "cell_type": cell.cell_type}
        if cell.is_answer:
            yield ("SolutionCell", cell.grade_id), {}
        if (cell.is_answer or cell.is_locked) and cell.cell_type != "raw":
            columns = {"cell_type": cell.cell_type, "locked": cell.is_locked, "source": cell.source}
            yield ("source", cell.grade_id), columns | {"checksum": cell.nbgrader.get("checksum")}


def _stored(db: sql.Connection, notebook_id: str) -> _Cells:
    statements = {
        kind: f"SELECT b.name, c.* FROM base_cell b JOIN {table} c ON c.id = b.id"
        for kind, table in _TABLES.items()
    } | {"source": "SELECT name, id, cell_type, locked, source, checksum FROM source_cell"}
    return {
        (kind, row.name): {column: v for column, v in row._asdict().items() if column != "name"}
        for kind, statement in statements.items()
        for row in query(db, f"{statement} WHERE notebook_id = :id", id=notebook_id)
    }


def _without_ids(cells: _Cells) -> _Cells:
    return {key: {c: v for c, v in columns.items() if c != "id"} for key, columns in cells.items()}


def _change_cells(db: sql.Connection, notebook_id: str, stored: _Cells, wanted: _Cells) -> None:
    for kind, name in stored.keys() - wanted.keys():
        ids = [stored[kind, name]["id"]]
        if kind == "source":
            delete(db, "source_cell", "id", ids)
            continue
        for table, column in (("grade", "cell_id"), ("comment", "cell_id"), (_TABLES[kind], "id")):
            delete(db, table, column, ids)
        delete(db, "base_cell", "id", ids)
    for (kind, name), columns in wanted.items():
        table = _TABLES.get(kind, "source_cell")
        identity = {"id": new_id(), "name": name, "notebook_id": notebook_id}
        if (kind, name) in stored:
            update(db, table, [columns | {"id": stored[kind, name]["id"]}] if columns else [])
        elif kind == "source":
            insert(db, table, [identity | columns])
        else:
            insert(db, "base_cell", [identity | {"type": kind}])
            insert(db, table, [{"id": identity["id"]} | columns])
