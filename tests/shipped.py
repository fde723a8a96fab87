"""The course that ships, and answers to it."""

import runpy
import shutil

from autograder.checks.loading import load_checks
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from tests.courses import REPO

QUIZZES = ["quiz_1", "quiz_2"]
NAMES = sorted(path.name for path in (REPO / "source").glob("*/") if path.name not in QUIZZES)


def copy_bare(root, names=NAMES):
    """The assignments and the seed, under nbgrader's default config."""
    for name in names:
        shutil.copytree(REPO / "source" / name, root / "source" / name)
    shutil.copy(REPO / "course.toml", root)
    return root


def key_answers(root, name):
    (template,) = load_assignment(open_course(root), name).templates
    return {cell.grade_id: cell.source for cell in template.with_solutions if cell.is_answer}


def correct_answers(root, name):
    """Differently written correct answers, by the grade id of the answer cell."""
    course = open_course(root)
    assignment = load_assignment(course, name)
    checks = load_checks(course, assignment)
    written = runpy.run_path(str(REPO / "tests/answers" / f"{name}.py"))["CORRECT"]
    found, answer = {}, None
    for cell in assignment.templates[0].with_hidden_tests:
        if cell.is_answer and cell.cell_type == "code":
            answer = cell.grade_id
        if cell.is_test:
            found[answer] = written[checks[name, cell.grade_id].name]
    return found
