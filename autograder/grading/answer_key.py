"""What running the answer key shows about the tests, and about this machine."""

from collections.abc import Sequence

from autograder.errors import CourseError
from autograder.execution.protocol.messages import CellReply
from autograder.grading.questions import errors_in, fails_outright, halts_in
from autograder.grading.running import Run
from autograder.notebooks.cells import QuestionKey, Template
from autograder.repair.aligned import AlignedCell, RepairedSubmission

_MACHINE_FAULTS = ("ModuleNotFoundError", "ImportError", "PermissionError", "MemoryError")


def as_submission(templates: Sequence[Template], *, solved: bool) -> RepairedSubmission:
    """The answer key, or an untouched release, as if it had been handed in."""

    def cells(template: Template) -> list[AlignedCell]:
        pairs = enumerate(zip(template.with_solutions, template.with_hidden_tests, strict=True))
        return [
            AlignedCell(
                with_solution if solved and not template_cell.is_locked else template_cell, slot
            )
            for slot, (with_solution, template_cell) in pairs
        ]

    return RepairedSubmission({template.name: cells(template) for template in templates})


def note_key_replies(run: Run, key_run: Run) -> None:
    """Tell each step what its cell gave with the answer key, whose steps are one for each slot."""
    for name, steps in run.steps.items():
        for step in steps:
            reply = None if step.slot is None else key_run.steps[name][step.slot].reply
            step.with_key = reply if isinstance(reply, CellReply) else None


def failed_tests(assignment: str, key_run: Run) -> set[QuestionKey]:
    """The tests that the key fails. If the machine is why, nobody can be graded."""
    failed: set[QuestionKey] = set()
    for name, steps in key_run.steps.items():
        tests = [step.cell.grade_id for step in steps if step.cell.is_test and fails_outright(step)]
        errors = [error for step in steps for error in errors_in(step)]
        faults = list(halts_in(steps))
        if key_run.given_up:
            faults.append(key_run.given_up)
        faults += [f"{e.name}: {e.message}" for e in errors if e.name in _MACHINE_FAULTS]
        if tests and any("mle_helpers" in fault for fault in faults):
            raise CourseError(
                f"The answer key of {assignment} fails {tests[0]}, since students' processes "
                "cannot import mle_helpers. Compare with it through `judge`: "
                "see docs/how-to/adding-a-question.md."
            )
        if tests and (advice := advice_on_data_outside(key_run)):
            raise CourseError(f"Nobody was graded in {assignment}. {advice}")
        if tests and faults:
            raise CourseError(
                f"The answer key of {assignment} fails {tests[0]} on this machine, so nobody was "
                f"graded. {faults[0].rstrip('.')}. Install what is missing, or give it more time, "
                "memory or `readable` paths under [limits] in course.toml, and grade again."
            )
        failed.update((name, grade_id) for grade_id in tests)
    return failed


def advice_on_data_outside(key_run: Run) -> str:
    """What to do if the answer key failed to open a path that leads out of its folder."""
    errors = (e for steps in key_run.steps.values() for step in steps for e in errors_in(step))
    for error in errors:
        if error.name in ("FileNotFoundError", "OSError") and "../" in error.message:
            return (
                f"The answer key opens a file outside the assignment's folder ({error.message}). "
                "Name that file or its folder under [limits] in course.toml, as seen from the "
                'course folder: readable = ["data"]. If students need to get it too, move or link '
                "it into the assignment's folder instead."
            )
    return ""
