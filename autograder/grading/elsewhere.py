"""Telling a failure that the student's own machine may not have had from a wrong answer.

There are two signs: the saved notebook shows that the cell ran, or the error is about the machine
and not about the code's values. Either matters only for lost marks that can rest on that cell.
A wrong result raises no error, so its sign is a saved check that passed on the same examples.
"""

import builtins
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autograder.checks.selfcheck.diagnosis.verdict import assess
from autograder.checks.selfcheck.questions.calls import UNDEFINED, Outcome
from autograder.execution.parent.session import Halt
from autograder.execution.protocol.messages import CellReply, MachineOutcome, Raised
from autograder.execution.student.cell_results import REFUSALS
from autograder.grading.steps import Step
from autograder.notebooks.syntax import attributes_in, parse
from autograder.repair.aligned import Doubt
from autograder.repair.statements import Statement, bound_by, statements, used_by

PASSED_SELFCHECK = "is right on all"
_ADVICE = "It may have worked on the student's machine"
_IGNORED_CALLS = {"chmod", "chown", "utime", "setsid", "setpgid"}  # They succeed, and do nothing.
_LINKING_CALLS = {"link", "symlink", "hardlink_to", "symlink_to"}
_BARRED_CALLS = _IGNORED_CALLS | _LINKING_CALLS | {"mkfifo", "socket", "Manager", "SharedMemory"}


@dataclass(frozen=True)
class _Failure:
    text: str  # It completes the sentence "The code ...".
    name: str = ""  # of the error
    line: int = 0  # 0: unknown
    is_machines: bool = False
    is_visible: bool = True  # The student could run what failed.


def doubts_from_elsewhere(notebook: str, steps: Sequence[Step]) -> Iterator[Doubt]:
    """A doubt for each such failure, on the tests that it can have affected."""
    code = [step for step in steps if step.cell.cell_type == "code"]
    for index in range(len(code)):
        if doubt := _doubt_about_error(notebook, code, index):
            yield doubt
        elif _passed_for_the_student(code, index) and _fails_a_public_example(code[index]):
            grade_id = code[index].cell.grade_id
            cause = (
                f"In {grade_id} the answer fails a public example, but the saved "
                "notebook shows that it passed them all. It may rest on a cell that is "
                "further down, or that was changed since."
            )
            yield Doubt(cause, notebook, unless_full_marks=True, tests=frozenset({grade_id}))
    yield from _doubts_from_confinement(notebook, code)


def _doubt_about_error(notebook: str, code: Sequence[Step], index: int) -> Doubt | None:
    """About the first of a cell's failures that has either sign."""
    step = code[index]
    for failure in _failures(step):
        if failure.is_visible and _ran_for_the_student(code, index, failure):
            sign = "The saved notebook shows that it ran for the student"
        elif failure.is_machines and not _is_no_news(step, failure):
            sign = _ADVICE
        else:
            continue
        where = step.cell.grade_id or f"code cell {index + 1}"
        cause = f"In {where} the code {failure.text}. {sign}, and marks were lost."
        tests = frozenset(_affected(code, index, failure))
        return Doubt(cause, notebook, unless_full_marks=True, tests=tests)
    return None


def _passed_for_the_student(code: Sequence[Step], index: int) -> bool:
    """Whether a check or the closing table said so, in any cell, since the answer last ran."""
    expectations = code[index].expectations
    if expectations is None:
        return False
    passed = re.compile(rf"\b{re.escape(expectations.name)}`? {PASSED_SELFCHECK}")
    answered_at = _when_last_answer_ran(code[:index])
    since = [step.cell for step in code if (step.cell.execution_count or 0) >= answered_at]
    return any(passed.search(_text_of(output)) for cell in since for output in cell.outputs)


def _fails_a_public_example(step: Step) -> bool:
    expectations, public, hidden = step.expectations, step.public, step.hidden
    if not (expectations and isinstance(public, Sequence) and isinstance(hidden, Sequence)):
        return False
    verdict = assess(expectations, step.in_order(public, hidden), step.program)
    return any(expectations.cases[index].input.text for index in verdict.wrong)


def _doubts_from_confinement(notebook: str, code: Sequence[Step]) -> Iterator[Doubt]:
    """A refusal need not end its cell: the code may catch it, or a thread or a program print it."""
    for step in code:
        if not step.is_students:
            continue
        source = step.cell.source
        # Looking at the text first spares nearly every cell a walk of its tree.
        barred = sorted(n for n in _BARRED_CALLS if n in source and n in attributes_in(source))
        signs = [f"uses `{name}`, which the confinement does not allow" for name in barred]
        printed = " ".join(str(output.get("text", "")) for output in step.outputs)
        signs += [f'was told "{refusal}"' for refusal in REFUSALS if refusal in printed]
        for sign in signs:
            cause = f"The code {sign}. {_ADVICE}, and marks were lost."
            yield Doubt(cause, notebook, unless_full_marks=True)


def _failures(step: Step) -> Iterator[_Failure]:
    if isinstance(step.reply, CellReply) and (error := step.reply.error):
        yield from _raised(error, is_visible=_is_visible(step, error.line))
    for result in (step.reply, step.public, step.hidden):
        is_visible = result is not step.hidden
        if isinstance(result, Halt):
            line = _line_of(step, result)
            is_visible = is_visible and _is_visible(step, line)
            yield _Failure(result.reason, "", line, result.about_the_machine, is_visible)
        outcomes: Sequence[Outcome] = result if isinstance(result, Sequence) else ()
        for each in outcomes:
            if each.error:
                error = Raised(each.error, each.message, 0, isinstance(each, MachineOutcome))
                yield from _raised(error, is_visible=is_visible)


def _line_of(step: Step, halt: Halt) -> int:
    tree = parse(step.cell.source)
    if tree is None or halt.statement is None or halt.statement >= len(tree.body):
        return 0
    return tree.body[halt.statement].lineno


def _is_visible(step: Step, line: int) -> bool:
    failed = (each for each in statements(step.cell.source) if line - 1 in each.lines)
    return not step.runs_hidden_code or any(each.text in step.released for each in failed)


def _raised(error: Raised, *, is_visible: bool) -> Iterator[_Failure]:
    # No student has the reference or the grader on any machine, and a stub fails everywhere.
    names_the_grader = "mle_helpers" in error.message or "'autograder" in error.message
    if not names_the_grader and error.name != "NotImplementedError":
        message = " ".join(error.message.split())[:200]
        text = f"raises {error.name} ({message})" if message else f"raises {error.name}"
        if error.name == UNDEFINED:
            text = "has not defined the answer"
        yield _Failure(text, error.name, error.line, error.about_the_machine, is_visible)


def _saved_errors(step: Step) -> list[str]:
    return [str(out.get("ename")) for out in step.cell.outputs if out.get("output_type") == "error"]


def _is_no_news(step: Step, failure: _Failure) -> bool:
    """Whether the student saw this error too, or the cell is one that raises it for everyone."""
    with_key = step.with_key.error if step.with_key and not step.is_students else None
    return failure.name in [*_saved_errors(step), with_key.name if with_key else None]


def _ran_for_the_student(code: Sequence[Step], index: int, failure: _Failure) -> bool:
    step = code[index]
    count = step.cell.execution_count
    if not (count or step.cell.outputs) or _saved_errors(step) or _is_no_news(step, failure):
        return False
    if step.expectations and not any(map(_says_right, step.cell.outputs)):
        return False
    # A test that was last run before its answer was tells nothing about that answer.
    return not (step.cell.is_test and _when_last_answer_ran(code[:index]) > (count or 0))


def _when_last_answer_ran(code: Sequence[Step]) -> int:
    """Its execution count in the saved notebook, or 0."""
    for step in reversed(code):
        if step.cell.is_answer:
            return step.cell.execution_count or 0
    return 0


def _says_right(output: dict[str, object]) -> bool:
    """In Jupyter, `selfcheck` shows a failure and does not raise it."""
    return PASSED_SELFCHECK in _text_of(output)


def _text_of(output: dict[str, object]) -> str:
    data = output.get("data")
    return str(data.get("text/plain") if isinstance(data, dict) else output.get("text"))


def _affected(code: Sequence[Step], index: int, failure: _Failure) -> Iterator[str]:
    """The tests that read, at first or second hand, what the failed cell left undone."""
    step = code[index]
    if step.cell.is_test:
        yield step.cell.grade_id
    if step.expectations:
        return
    undone = [each for each in statements(step.cell.source) if each.lines.stop >= failure.line]
    everything = [each for other in code for each in statements(other.cell.source)]
    fixed = bound_by(each for each in everything if each.kind in ("import", "definition"))
    changers = [each for each in undone if each.kind == "other"]
    spoilt = bound_by(undone) | (used_by(changers) - fixed - set(vars(builtins)))
    # A skipped call may have set anything, such as a seed.
    anything = "*" in spoilt or (failure.is_machines and any(not s.binds for s in changers[1:]))
    while more := bound_by(s for s in everything if _rests_on(s, spoilt)) - spoilt:
        spoilt |= more
    for test in (later for later in code[index + 1 :] if later.cell.is_test):
        if test.expectations:
            reads = {test.expectations.name}
        else:
            reads = used_by(statements(test.cell.source))
        # What failed may have been meant to define it, as `%run answers.py` is.
        lacks_a_name = any(each.name in ("NameError", UNDEFINED) for each in _failures(test))
        if anything or (failure.is_machines and lacks_a_name) or reads & spoilt:
            yield test.cell.grade_id


def _rests_on(statement: Statement, names: set[str]) -> bool:
    return not names.isdisjoint(statement.uses)
