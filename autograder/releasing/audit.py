"""Testing the tests, before students see them."""

import logging
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from autograder.checks.loading import expand_checks, load_checks, unstated_faults
from autograder.execution.parent.imports import needed_by_all
from autograder.execution.parent.launcher import Launcher
from autograder.grading.answer_key import advice_on_data_outside, as_submission
from autograder.grading.grader import Grader
from autograder.grading.plan import GradingPlan, plan_with
from autograder.grading.questions import errors_in, fails_outright, halts_in, score_notebook
from autograder.notebooks.syntax import imported_modules
from autograder.releasing.breaking import breakage_faults
from autograder.releasing.folder import as_handed_out, released_files
from autograder.releasing.judged_tests import (
    cell_faults,
    crash_faults,
    example_faults,
    mistake_faults,
    tolerance_faults,
)
from autograder.releasing.leaks import find_leaks, how_to_accept, stray_marks
from autograder.releasing.many_ids import IDS, own_number_faults
from autograder.releasing.mutation import mutate_key
from autograder.releasing.prose import points_faults, scheme_notes, section_faults
from autograder.wording import points
from autograder.workspace.assignment import Assignment
from autograder.workspace.course import Course
from autograder.workspace.files import Files

_log = logging.getLogger(__name__)

SEEDS = 3
_OWN_PACKAGES = {"mle_helpers", "autograder"}


class Audit(NamedTuple):
    files: Files  # the folder to release
    faults: list[str]  # every reason not to
    notes: list[str]  # weak tests and short schemes, which are the instructor's to judge


def audit(course: Course, assignment: Assignment, launcher: Launcher) -> Audit:
    """Grade the key, a blank, each known mistake and a few answers made to break the tests."""
    _log.info("%s: preparing the tests", assignment.name)
    launcher.preload(needed_by_all(assignment.templates, assignment.files))
    checks = load_checks(course, assignment)
    seeds = range(course.settings.seed, course.settings.seed + (SEEDS if checks else 1))
    by_seed = [expand_checks(course, assignment, checks, seed) for seed in seeds]
    files = released_files(course, assignment, by_seed[0].values())
    plans = [plan_with(course, assignment, checks, expectations) for expectations in by_seed]

    _log.info("%s: searching the release for answers", assignment.name)
    faults = stray_marks(assignment) or find_leaks(files, [assignment])
    if faults:
        faults.append(how_to_accept(assignment, faults[0]))
    faults += _import_faults(assignment)
    faults += cell_faults(assignment, checks)
    faults += tolerance_faults(checks, by_seed[0])
    faults += crash_faults(checks, by_seed[0])
    faults += unstated_faults(course, assignment, checks, by_seed[0])
    faults += section_faults(course, checks)
    faults += points_faults(assignment)
    graders = [Grader(plan, launcher) for plan in plans]
    for number, grader in enumerate(graders, start=1):
        _log.info("%s: grading the answer key, %d of %d", assignment.name, number, len(graders))
        faults += _answer_key_faults(grader)
        faults += mistake_faults(grader.plan.expectations_by_test)
    if assignment.has_own_numbers and not faults:
        _log.info("%s: working the key through for %d ids", assignment.name, IDS)
        faults += own_number_faults(graders[0])
    _log.info("%s: grading a blank notebook", assignment.name)
    faults += _blank_faults(graders[0])
    faults += example_faults(by_seed[0])
    _log.info("%s: trying junk, and other right answers", assignment.name)
    faults += breakage_faults(course, assignment, checks, by_seed[0])
    notes = list(scheme_notes(course, assignment))
    if not faults:
        _log.info("%s: trying mutants of the key", assignment.name)
        for mutation in mutate_key(plans[0], launcher):
            notes += mutation.notes()
    if not faults:  # Otherwise this run would only repeat them.
        _log.info("%s: running the visible tests in the release alone", assignment.name)
        faults += _visible_faults(plans[0], files, launcher)
    return Audit(files, list(dict.fromkeys(faults)), notes)


def _import_faults(assignment: Assignment) -> Iterator[str]:
    for template in assignment.templates:
        for slot, cell in enumerate(template.released):
            if cell.cell_type != "code":
                continue
            if found := imported_modules(cell.source) & _OWN_PACKAGES:
                yield f"{template.name_of(slot)} imports {min(found)}, which students lack."


def _answer_key_faults(grader: Grader) -> Iterator[str]:
    plan, run = grader.plan, grader.key_run
    if run.given_up:
        yield f"With the answer key: {run.given_up}"
    if advice := advice_on_data_outside(run):
        yield advice
    for template in plan.templates:
        notebook = run.steps[template.name]
        questions, odd_scores = score_notebook(template, notebook)
        yield from odd_scores
        lost = [q for q in questions if q.automatic and q.score != q.points]
        for question in lost:
            said = " ".join(finding.text for finding in question.findings)
            yield (
                f"The answer key earns {points(question.score)} of {question.points:g} "
                f"on {question.grade_id}. {said}"
            ).strip()
        if lost or plan.expectations_by_test:  # a plain course may show an error on purpose
            yield from halts_in(notebook)
            for number, step in enumerate(notebook, start=1):
                if error := next(errors_in(step), None):
                    where = step.cell.grade_id or f"cell {number} of {template.name}"
                    yield f"With the answer key, {where} raises {error.name}: {error.message}"


def _blank_faults(grader: Grader) -> Iterator[str]:
    steps = grader.run(as_submission(grader.plan.templates, solved=False)).steps
    for template in grader.plan.templates:
        for question in score_notebook(template, steps[template.name])[0]:
            if question.score:
                yield (
                    f"A blank notebook earns {question.score:g} on {question.grade_id}. "
                    "Have that test call the answer too."
                )


def _visible_faults(plan: GradingPlan, files: Files, launcher: Launcher) -> Iterator[str]:
    """Run the released folder alone: the answer key must pass its tests, and a blank must not."""
    templates = [
        replace(template, with_hidden_tests=template.released) for template in plan.templates
    ]
    grader = Grader(as_handed_out(plan, templates, files), launcher)
    for solved in (True, False):
        run = grader.key_run if solved else grader.run(as_submission(templates, solved=False))
        for name, steps in run.steps.items():
            for step in (step for step in steps if step.cell.is_test):
                grade_id = step.cell.grade_id
                if solved and fails_outright(step):
                    cause = "".join(f": {e.name}: {e.message}" for e in errors_in(step))
                    yield f"In the released folder alone, the answer key fails {grade_id}{cause}"
                is_judged = (name, grade_id) in plan.expectations_by_test
                if is_judged and not solved and not fails_outright(step):
                    call = f'selfcheck("{plan.expectations_by_test[name, grade_id].name}")'
                    yield f"{grade_id}: a blank passes the visible test. Call {call} in it."
