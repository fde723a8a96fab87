"""Making the gradebook's notebooks and cells match the source, also after submissions exist."""

import contextlib
import json
import sqlite3
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from autograder.gradebook.database import (
    delete,
    insert,
    new_id,
    query,
    reading,
    transaction,
    update,
)
from autograder.gradebook.grade_rows import add_missing_rows
from autograder.notebooks.cells import Template
from autograder.workspace.assignment import Assignment
from autograder.workspace.course import Course
from autograder.workspace.files import replace_file

_TABLES = {"GradeCell": "grade_cells", "SolutionCell": "solution_cells", "TaskCell": "task_cells"}
_Cells = dict[tuple[str, str], dict[str, Any]]
"""The columns of each of a notebook's cells, by its kind and name."""


def register(course: Course, assignment: Assignment) -> list[str]:
    """Bring the gradebook in line with the source. Returns what the TA should know."""
    wanted = {template.name: dict(_wanted(template)) for template in assignment.templates}
    with transaction(course) as db:
        assignment_id = _assignment_id(db, course, assignment.name)
        notebook_ids, stored = _notebooks(db, assignment.name, wanted)
        update(db, "notebook", [{"id": row, "name": name} for name, row in notebook_ids.items()])
        if wanted == {name: _without_ids(cells) for name, cells in stored.items()}:
            return []
        statement = "SELECT student_id FROM submitted_assignment WHERE assignment_id = :id"
        students = [student for (student,) in query(db, statement, id=assignment_id)]
        notes = []
        if students and (removed := _removed(stored, wanted)):
            backup = _back_up(course, db).relative_to(course.root)
            notes = [removed, f"The gradebook was first saved as {backup}."]
        for template in assignment.templates:
            if template.name not in notebook_ids:
                notebook_ids[template.name] = new_id()
                kernel = json.dumps(template.metadata.get("kernelspec", {}))
                row = {
                    "id": notebook_ids[template.name],
                    "name": template.name,
                    "kernelspec": kernel,
                }
                insert(db, "notebook", [row | {"assignment_id": assignment_id}])
        for name, notebook_id in notebook_ids.items():
            _change_cells(db, notebook_id, stored.get(name, {}), wanted.get(name, {}))
            if name not in wanted:
                delete(db, "submitted_notebook", "notebook_id", [notebook_id])
                delete(db, "notebook", "id", [notebook_id])
        for start in range(0, len(students), 500):
            add_missing_rows(db, assignment.name, students[start : start + 500])
        return notes


def removals(course: Course, assignment: Assignment) -> list[str]:
    """What `register` would remove."""
    wanted = {template.name: dict(_wanted(template)) for template in assignment.templates}
    with reading(course) as db:
        removed = _removed(_notebooks(db, assignment.name, wanted)[1], wanted) if db else ""
    return [removed] * bool(removed)


def _removed(stored: dict[str, _Cells], wanted: dict[str, _Cells]) -> str:
    names = stored.keys() - wanted.keys()
    for notebook, cells in stored.items():
        names |= {name for _, name in cells.keys() - wanted.get(notebook, {}).keys()}
    text = "No longer in the source, so removed with any marks and comments: {}."
    return text.format(", ".join(sorted(names))) if names else ""


def _notebooks(
    db: sql.Connection, assignment: str, wanted: dict[str, _Cells]
) -> tuple[dict[str, str], dict[str, _Cells]]:
    """The stored notebooks' ids and cells. One that was renamed is given under its new name."""
    statement = """SELECT n.name, n.id FROM notebook n JOIN assignment a ON a.id = n.assignment_id
                   WHERE a.name = :name"""
    ids = {row.name: row.id for row in query(db, statement, name=assignment)}
    stored = {name: _stored(db, row) for name, row in ids.items()}
    for old in sorted(stored.keys() - wanted.keys()):
        shared = {n: len(wanted[n].keys() & stored[old].keys()) for n in wanted if n not in stored}
        new = max(shared, key=shared.__getitem__, default=None)
        if new and 2 * shared[new] > len(stored[old]):
            ids[new], stored[new] = ids.pop(old), stored.pop(old)
    return ids, stored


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


def _back_up(course: Course, db: sql.Connection) -> Path:
    """A copy of an SQLite gradebook, or the rows of any other as JSON."""
    stem = course.state / "backups" / f"gradebook-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
    if course.db_file:
        with contextlib.closing(sqlite3.connect(course.db_file)) as original:
            path, content = stem.with_suffix(".db"), original.serialize()
    else:
        tables = {
            name: [row._asdict() for row in query(db, f"SELECT * FROM {name}")]
            for name in sql.inspect(db).get_table_names()
        }
        path, content = stem.with_suffix(".json"), json.dumps(tables, default=str).encode()
    replace_file(path, content)
    return path
