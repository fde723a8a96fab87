"""Finding an assignment's judged tests, and expanding them into expectations."""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.checks.capturing import collect_checks
from autograder.checks.expansion import build_expectations
from autograder.checks.key import KeyAnswer, KeyAtTest, given_code, importing_from, quietly, run_key
from autograder.checks.key_script import key_scripts
from autograder.checks.other_ways import OtherWay
from autograder.checks.selfcheck.kinds import Plot
from autograder.checks.selfcheck.questions.expectations import Expectations
from autograder.checks.specification import Check
from autograder.checks.unstated import unstated_choices
from autograder.errors import CourseError
from autograder.notebooks.cells import QuestionKey, Template
from autograder.notebooks.hidden_tests import split_judged_test
from autograder.workspace.assignment import Assignment, load_assignment
from autograder.workspace.course import Course, open_course

_SPARE_SEED = 1_000_000


def load_checks(course: Course, assignment: Assignment) -> dict[QuestionKey, Check]:
    """What each judged test passes to `judge`, with the key's answer where it gives no other."""
    checks: dict[QuestionKey, Check] = {}
    for template in assignment.templates:
        written, keys = _written_checks(course, assignment, template)
        wanting = [test for test, check in written.items() if check.reference is None]
        keys = keys or run_key(template, assignment, wanting)
        for test, check in written.items():
            if check.reference is None:
                check = replace(check, reference=KeyAnswer(check.name, keys[test]))
            checks[template.name, test] = check
    return checks


def expand_checks(
    course: Course, assignment: Assignment, checks: dict[QuestionKey, Check], seed: int
) -> dict[QuestionKey, Expectations]:
    """Draw each check's inputs from `seed`, and work out the results to expect."""
    templates = {template.name: template for template in assignment.templates}
    scripts = key_scripts(course, assignment, checks) if assignment.has_own_numbers else {}
    # What is right for the key's own id tells a student nothing, so none of it is released.
    own = {(name, test) for name, script in scripts.items() for test in script.own_tests}
    expectations_by_test = {}
    for (notebook, grade_id), check in checks.items():
        given = given_code(assignment, templates[notebook]) if check.rules else []
        with _ready_to_run(course, assignment, grade_id, check) as restored:
            expectations = build_expectations(restored, seed, given)
        if (notebook, grade_id) in own:
            expectations = replace(expectations, sealed=True)
        expectations_by_test[notebook, grade_id] = expectations
    return expectations_by_test


def unstated_faults(
    course: Course,
    assignment: Assignment,
    checks: dict[QuestionKey, Check],
    expectations_by_test: dict[QuestionKey, Expectations],
) -> list[str]:
    """For the audit: where the key's draws, signs, ties or order could count unintended."""
    templates = {template.name: template for template in assignment.templates}

    @functools.cache
    def reworked(notebook: str, way: OtherWay) -> dict[str, KeyAtTest]:
        values = [key[1] for key in checks if key[0] == notebook and not checks[key].cases]
        return run_key(templates[notebook], assignment, values, way=way)

    def rework(notebook: str, grade_id: str, way: OtherWay) -> Any:
        return reworked(notebook, way)[grade_id].names_then[checks[notebook, grade_id].name]

    faults = []
    for (notebook, grade_id), expectations in expectations_by_test.items():
        with _ready_to_run(course, assignment, grade_id, checks[notebook, grade_id]) as check:
            value_by = functools.partial(rework, notebook, grade_id)
            found = unstated_choices(check, expectations, value_by)
            faults += [f"{grade_id}: {fault}" for fault in found]
    return faults


def spare_inputs(
    course: Course,
    assignment: Assignment,
    checks: dict[QuestionKey, Check],
    expectations_by_test: dict[QuestionKey, Expectations],
) -> dict[QuestionKey, Expectations]:
    """More ordinary inputs, which no score rests on, so that a student may be shown one."""
    wanted = {}
    for key, check in checks.items():
        if not expectations_by_test[key].sealed and check.cases[0].draw:
            ordinary = replace(check.cases[0], examples=(), fixed=())
            wanted[key] = replace(check, cases=[ordinary], mistakes=(), rules=())
    spares = {}
    seed = abs(course.settings.seed) + _SPARE_SEED
    for key, spare in expand_checks(course, assignment, wanted, seed).items():
        hidden = {case.input for case in expectations_by_test[key].cases}
        if cases := [case for case in spare.cases if case.input not in hidden]:
            spares[key] = replace(spare, cases=cases)
    return spares


@contextlib.contextmanager
def _ready_to_run(
    course: Course, assignment: Assignment, grade_id: str, check: Check
) -> Iterator[Check]:
    """The check with a reference that can be called, from the assignment's source folder."""
    may_show = isinstance(check.kind, Plot) or isinstance(check.reference, KeyAnswer)
    muffling = quietly() if may_show else contextlib.nullcontext()
    with _as_instructor(course, assignment, grade_id), muffling:
        if isinstance(check.reference, KeyAnswer):
            check = replace(check, reference=check.reference.restored())
        yield check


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
    key = _key_at_test_of(check.name, course, assignment, namespace.get("my_id"))
    if key is None:
        raise CourseError(f"No test of {name} judges `{check.name}`.")
    return replace(check, reference=KeyAnswer(check.name, key).restored()), given


def key_variables(answer: str, my_id: object) -> dict[str, Any]:
    """Under stock nbgrader: what the hidden test of this answer sees, for the student's id."""
    course, name = _enclosing_assignment()
    assignment = load_assignment(course, name)
    key = _key_at_test_of(answer, course, assignment, my_id) if assignment.has_own_numbers else None
    if key is None or key.errors:
        return {}
    return {name: value for name, value in key.names_then.items() if not name.startswith("__")}


def _key_at_test_of(
    answer: str, course: Course, assignment: Assignment, my_id: object
) -> KeyAtTest | None:
    for template in assignment.templates:
        for test, written in _written_checks(course, assignment, template)[0].items():
            if written.name == answer:
                return run_key(template, assignment, [test], my_id)[test]
    return None


def _enclosing_assignment() -> tuple[Course, str]:
    here = Path.cwd()
    for root in here.parents:
        with contextlib.suppress(CourseError):
            course = open_course(root)
            for name in course.assignments():
                if name in here.relative_to(root).parts:
                    return course, name
    raise CourseError(f"This test needs the answer key, but {here} is in no assignment's folder.")


def _written_checks(
    course: Course, assignment: Assignment, template: Template
) -> tuple[dict[str, Check], dict[str, KeyAtTest]]:
    """Run the hidden part of each judged test, to learn what it passes to `judge`.

    With own numbers it sees the key's variables, so the key is run first, and is returned too.
    """
    tests = {}
    for cell in template.with_hidden_tests:
        if test := split_judged_test(cell, course.config):
            tests[cell.grade_id] = test.hidden
    keys = run_key(template, assignment, tests) if template.has_own_numbers else {}
    checks = {}
    for grade_id, hidden in tests.items():
        key = keys.get(grade_id, KeyAtTest({}, {}, []))
        if key.errors:
            raise CourseError(f"The answer key of {assignment.name} cannot run. {key.errors[0]}")
        with _as_instructor(course, assignment, grade_id):
            origin = f"{assignment.name}/{template.name}/{grade_id}"
            found = collect_checks(hidden, origin, key.names_then)
            if len(found) != 1:
                raise CourseError(f"it calls judge {len(found)} times, and must call it once.")
        checks[grade_id] = found[0]
    return checks, keys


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
