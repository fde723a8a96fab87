"""The model answers for students: solved and run, without hidden tests or marking schemes."""

import functools
import zipfile
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from autograder.checks.key_script import typed_id
from autograder.errors import CourseError
from autograder.execution.parent.launcher import Launcher
from autograder.gradebook.term.quiz_windows import require_closed
from autograder.grading.answer_key import as_submission
from autograder.grading.grader import Grader
from autograder.grading.own_numbers import Variant, plan_for
from autograder.grading.plan import GradingPlan, prepare_plan
from autograder.grading.results import Pages
from autograder.notebooks.cells import Cell, Template, write_notebook
from autograder.notebooks.links import linked_attachments, linked_files
from autograder.releasing.audited_release import instructors_launcher
from autograder.releasing.folder import as_handed_out, released_files
from autograder.releasing.leaks import has_mark
from autograder.releasing.practice import practice_notebook, practice_package
from autograder.workspace.assignment import Assignment, load_assignment
from autograder.workspace.course import Course
from autograder.workspace.files import Files, replace_folder
from autograder.workspace.given import SELFCHECK_ARCHIVE
from autograder.workspace.options import refuse_unsupported
from autograder.workspace.zips import unzipped, zipped

# For each kind of region: its preprocessor, its word in that one's options, and its usual mark.
_SOLUTION = ("ClearSolutions", "solution", "SOLUTION")
_SECRET = (
    ("ClearHiddenTests", "test", "HIDDEN TESTS"),
    ("ClearMarkScheme", "mark_scheme", "MARK SCHEME"),
)


def write_solutions(course: Course, name: str) -> Path:
    """Write `solution/NAME`, which stands alone as a release does. Returns the folder."""
    refuse_unsupported(course.config, "solutions")
    require_closed(course, name)
    course, assignment = course.for_assignment(name), load_assignment(course, name)
    plan = prepare_plan(course, assignment)
    released = released_files(course, assignment, plan.expectations_by_test.values())
    files = dict(released)
    for file_name, code in assignment.solved_files.items():
        text = _for_students(course, code.decode(errors="surrogateescape"))
        _refuse_mark(text, file_name)
        files[file_name] = text.encode(errors="surrogateescape")
    templates = [_solved(course, template) for template in _with_own_numbers(plan).templates]
    files |= _linked_model_files(assignment, templates)
    with instructors_launcher(course) as launcher:
        pages = _run(plan, templates, files, launcher)
    for template in templates:
        cells = list(_with_outputs(template, pages))
        files[f"{template.name}.ipynb"] = write_notebook(cells, template.metadata)
    if assignment.has_own_numbers:
        files |= _practice_files(course, assignment, plan, released)
    folder = course.folder("solution", name)
    replace_folder(folder, files)
    return folder


def _practice_files(
    course: Course, assignment: Assignment, plan: GradingPlan, released: Files
) -> Files:
    package = dict(unzipped(released[SELFCHECK_ARCHIVE]))
    package |= practice_package(plan.key_scripts.values(), functools.partial(_for_students, course))
    given = {
        n: content for n, content in released.items() if n not in assignment.released_notebooks
    }
    given[SELFCHECK_ARCHIVE] = zipped(package, zipfile.ZIP_STORED)
    files = {}
    for template in assignment.templates:
        if template.has_own_numbers:
            files[f"{template.name}_practice.ipynb"] = practice_notebook(template, given)
    return files


def _with_own_numbers(plan: GradingPlan) -> GradingPlan:
    """The plan, with the numbers of the key's own id in its written model answers."""
    variants = []
    for template in plan.templates:
        for cell in template.with_solutions:
            if cell.asks_for_id and (my_id := typed_id(cell.source)):
                variants.append(Variant(template.name, my_id, plan.key.work(template.name, my_id)))
    return plan_for(plan, variants)


def _solved(course: Course, template: Template) -> Template:
    """The notebook as it is handed out, in all three forms."""
    cells = []
    for key, released in zip(template.with_solutions, template.released, strict=True):
        source = _for_students(course, key.source)
        if not has_mark(released.source):  # Students have seen that one, and `release` judges it.
            _refuse_mark(source, f"{key.grade_id or 'A cell'} of {template.name}")
        attachments = linked_attachments(source, key.attachments)
        cells.append(replace(released, source=source, attachments=attachments))
    return Template(template.name, template.metadata, cells, cells, cells)


def _for_students(course: Course, source: str) -> str:
    """Without its secret regions, and without the lines that mark its solutions."""
    lines = source.split("\n")
    for region in _SECRET:
        begin, end = _delimiters(course, *region)
        kept, is_inside = [], False
        for line in lines:
            if begin in line or end in line:
                is_inside = begin in line
            elif not is_inside:
                kept.append(line)
        lines = kept
    marks = _delimiters(course, *_SOLUTION)
    return "\n".join(line for line in lines if not any(mark in line for mark in marks))


def _refuse_mark(text: str, where: str) -> None:
    if has_mark(text):
        raise CourseError(
            f"{where} would be handed out with a hidden region. Its marks must read BEGIN and END "
            "SOLUTION, HIDDEN TESTS or MARK SCHEME."
        )


def _delimiters(course: Course, preprocessor: str, word: str, usual: str) -> tuple[str, str]:
    begin, end = (
        course.option(preprocessor, f"{side}_{word}_delimeter", f"{side.upper()} {usual}")
        for side in ("begin", "end")
    )
    return begin, end


def _linked_model_files(assignment: Assignment, templates: list[Template]) -> Files:
    """Those that a model answer links, and not only a marking scheme."""
    linked = linked_files(cell for template in templates for cell in template.released)
    return {name: file.read() for name, file in assignment.model_files.items() if name in linked}


def _run(plan: GradingPlan, templates: list[Template], files: Files, launcher: Launcher) -> Pages:
    """Run the folder as a student would, so that no output can tell of a hidden test."""
    alone = as_handed_out(plan, templates, files)
    graded = Grader(alone, launcher).grade_repaired(as_submission(templates, solved=True), ())
    return msgspec.msgpack.decode(graded.pages, type=Pages)


def _with_outputs(template: Template, pages: Pages) -> Iterator[Cell]:
    count = 0
    for cell, shown in zip(template.released, pages[template.name], strict=True):
        if cell.cell_type == "code":
            count += 1
            yield replace(cell, outputs=shown.cell.outputs, execution_count=count)
        else:
            yield cell
