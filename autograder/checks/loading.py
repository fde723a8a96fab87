"""Finding an assignment's judged tests, and expanding them into expectations."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.checks.capturing import collect_checks
from autograder.checks.expansion import build_expectations
from autograder.checks.key import KeyAnswer, given_code, importing_from, key_answers, quietly
from autograder.checks.selfcheck.kinds import Plot
from autograder.checks.selfcheck.questions.expectations import Expectations
from autograder.checks.specification import Check
from autograder.errors import CourseError
from autograder.notebooks.cells import QuestionKey, Template
from autograder.notebooks.hidden_tests import split_judged_test
from autograder.workspace.assignment import Assignment, load_assignment
from autograder.workspace.course import Course, open_course


def load_checks(course: Course, assignment: Assignment) -> dict[QuestionKey, Check]:
    """What each judged test passes to `judge`, with the key's answer where it gives no other."""
    checks: dict[QuestionKey, Check] = {}
    for template in assignment.templates:
        written = _written_checks(course, assignment, template)
        wanted = {test: check.name for test, check in written.items() if check.reference is None}
        for test, answer in key_answers(template, assignment, wanted).items():
            written[test] = replace(written[test], reference=answer)
        checks |= {(template.name, test): check for test, check in written.items()}
    return checks


def expand_checks(
    course: Course, assignment: Assignment, checks: dict[QuestionKey, Check], seed: int
) -> dict[QuestionKey, Expectations]:
    """Draw each check's inputs from `seed`, and work out the results to expect."""
    templates = {template.name: template for template in assignment.templates}
    expectations_by_test = {}
    for (notebook, grade_id), check in checks.items():
        given = given_code(assignment, templates[notebook]) if check.rules else []
        may_show = isinstance(check.kind, Plot) or isinstance(check.reference, KeyAnswer)
        muffling = quietly() if may_show else contextlib.nullcontext()
        with _as_instructor(course, assignment, grade_id), muffling:
            expectations_by_test[notebook, grade_id] = build_expectations(check, seed, given)
    return expectations_by_test


def in_running_notebook(check: Check, namespace: dict[str, Any]) -> tuple[Check, list[str]]:
    """For `judge` in a kernel: the check with its reference, and the code that students are given.

    The notebook is the source itself, or one that stock nbgrader runs under `autograded/`.
    """
    course, name = _enclosing_assignment()
    assignment = load_assignment(course, name)
    is_source = course.folder("source", name).resolve() == Path.cwd().resolve()
    given = [each for template in assignment.templates for each in given_code(assignment, template)]
    if check.reference is not None:
        return check, given
    if is_source:  # What is saved may be older than what has just been typed.
        if check.name not in namespace:
            raise CourseError(f"`{check.name}` is not defined. Run the answer's cell first.")
        return replace(check, reference=namespace[check.name]), given
    for template in assignment.templates:
        for test, written in _written_checks(course, assignment, template).items():
            if written.name == check.name:
                answer = key_answers(template, assignment, {test: check.name})[test]
                return replace(check, reference=answer), given
    raise CourseError(f"No test of {name} judges `{check.name}`.")


def _enclosing_assignment() -> tuple[Course, str]:
    here = Path.cwd()
    for root in here.parents:
        with contextlib.suppress(CourseError):
            course = open_course(root)
            for name in course.assignments():
                if name in here.relative_to(root).parts:
                    return course, name
    raise CourseError(f"This test needs the answer key, but {here} is in no assignment's folder.")


def _written_checks(course: Course, assignment: Assignment, template: Template) -> dict[str, Check]:
    """Run the hidden part of each judged test, to learn what it passes to `judge`."""
    checks = {}
    for cell in template.with_hidden_tests:
        test = split_judged_test(cell, course.config)
        if test is None:
            continue
        with _as_instructor(course, assignment, cell.grade_id):
            found = collect_checks(
                test.hidden, f"{assignment.name}/{template.name}/{cell.grade_id}"
            )
            if len(found) != 1:
                raise CourseError(f"it calls judge {len(found)} times, and must call it once.")
        checks[cell.grade_id] = found[0]
    return checks


@contextlib.contextmanager
def _as_instructor(course: Course, assignment: Assignment, grade_id: str) -> Iterator[None]:
    """Run a hidden test's code from its source folder, and name the test if it fails."""
    where = f"The hidden test {grade_id} of {assignment.name} cannot run"
    files = [*assignment.files, *assignment.private_files]
    try:
        with importing_from(course.folder("source", assignment.name), files):
            yield
    except CourseError as error:
        raise CourseError(f"{where}: {error}") from error
    except NameError as error:
        raise CourseError(
            f"{where}: {error}. It runs apart from the notebook, so import or define it there."
        ) from error
    except Exception as error:  # the test is arbitrary Python
        raise CourseError(f"{where}: {type(error).__name__}: {error}") from error
