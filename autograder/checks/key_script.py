"""Choosing what of an answer key must be worked through for each student."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from autograder.checks.dependence import names_depending_on, outside_names
from autograder.checks.key import given_code, in_copy_of, plain_python, quietly
from autograder.checks.specification import Check
from autograder.checks.working import MY_ID, KeyCell, KeyScript, Working, work_through
from autograder.notebooks.cells import Cell, QuestionKey, Template
from autograder.notebooks.hidden_tests import split_judged_test
from autograder.notebooks.syntax import parse
from autograder.workspace.assignment import Assignment
from autograder.workspace.course import Course
from autograder.workspace.files import Files
from autograder.workspace.given import DataFiles


@dataclass(frozen=True)
class AnswerKey:
    """The scripts by notebook, with all that they may read."""

    scripts: Mapping[str, KeyScript]
    files: Files
    data: DataFiles
    links: Mapping[str, str]

    def work(self, notebook: str, my_id: str, theirs: Mapping[str, Any] | None = None) -> Working:
        """`work_through`, here and now, in a fresh copy of the files."""
        with in_copy_of(self.files, self.data, self.links), quietly():
            return work_through(self.scripts[notebook], my_id, theirs)


def key_scripts(
    course: Course, assignment: Assignment, checks: Mapping[QuestionKey, Check]
) -> dict[str, KeyScript]:
    """One for each notebook with own numbers, or with a value that is made from an earlier one."""
    scripts = {}
    for template in assignment.templates:
        cells = _cells_to_work(course, template, checks)
        while cells and not (cells[-1].role in ("id", "test") or cells[-1].varies):
            cells.pop()
        if any(cell.role == "id" or cell.earlier for cell in cells):
            given = given_code(assignment, template)
            scripts[template.name] = KeyScript(cells, course.settings.seed, given)
    return scripts


def typed_id(source: str) -> str | None:
    """What a cell assigns to `my_id`. None unless that is text or a whole number, written out."""
    found = None
    for statement in (parse(source) or ast.Module([], [])).body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value) if (
                name == MY_ID
            ):
                is_written_out = isinstance(value, ast.Constant) and type(value.value) in (str, int)
                found = str(ast.literal_eval(value)) if value and is_written_out else None
    return found


def _cells_to_work(
    course: Course, template: Template, checks: Mapping[QuestionKey, Check]
) -> list[KeyCell]:
    cells: list[KeyCell] = []
    code: list[str] = []
    values: list[str] = []
    own: set[str] = set()  # the names that depend on the id
    for slot, cell in enumerate(template.with_solutions):
        check = checks.get((template.name, cell.grade_id))
        test = split_judged_test(cell, course.config)
        if cell.asks_for_id:
            cells.append(KeyCell("id", slot, cell.grade_id, cell.source))
            own.add(MY_ID)
        elif check and test:
            varies = not own.isdisjoint({check.name} | outside_names(test.hidden))
            is_value = not check.cases and not check.goal
            if varies or is_value:
                earlier = [v for v in values if check.name in names_depending_on(v, code)]
                cells.append(KeyCell("test", slot, cell.grade_id, test.hidden, varies, earlier))
            if is_value:
                values.append(check.name)
        elif cell.cell_type == "code" and not cell.is_test:
            code.append(cell.source)
            own = own and names_depending_on(MY_ID, code)
            cells.append(_code_cell(slot, cell, own))
        elif own and cell.is_answer:
            cells.append(KeyCell("text", slot, cell.grade_id, cell.source, varies=True))
    return cells


def _code_cell(slot: int, cell: Cell, own: set[str]) -> KeyCell:
    varies = not outside_names(cell.source).isdisjoint(own)
    source = plain_python(cell.source)
    return KeyCell("answer" if cell.is_answer else "given", slot, cell.grade_id, source, varies)
