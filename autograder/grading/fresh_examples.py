"""A failing example for an answer that passes the public ones, and fails on hidden inputs.

No hidden input can be shown. So the answer is tried on spare inputs of the same kind, in a process
that has been sent nothing hidden.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from autograder.checks.example_text import example_text
from autograder.checks.selfcheck.diagnosis.verdict import failing_example
from autograder.checks.selfcheck.questions.calls import Input, Outcome
from autograder.checks.selfcheck.questions.expectations import Expectations, Trial
from autograder.errors import CourseError
from autograder.execution.parent.session import Halt, Session
from autograder.execution.protocol.messages import TryAnswer
from autograder.grading.passes import Pass
from autograder.grading.steps import Step

_LONGEST_EXAMPLE = 10_000  # characters; it is there to be pasted into a cell


def find_fresh_examples(
    session: Session, notebook: Sequence[Step], spares: Mapping[str, Expectations]
) -> None:
    """Give each test that lacks one its `Step.fresh_example`. `spares` are by grade id."""
    wanting = [step for step in notebook if step.cell.grade_id in spares and _lacks_example(step)]
    this_pass = Pass(session)
    for step in notebook:
        if not wanting:
            return
        this_pass.show(step.not_yet_run())
        if step is wanting[0]:
            wanting.pop(0)
            spare = spares[step.cell.grade_id]
            inputs = [case.input for case in spare.cases]
            outcomes = session.try_answer(TryAnswer(spare.probe.pickled, inputs))
            if not isinstance(outcomes, Halt):
                step.fresh_example = _shortest_failure(spare, outcomes)


def _lacks_example(step: Step) -> bool:
    expectations = step.expectations
    if not expectations or not isinstance(step.public, Sequence):
        return False
    if not isinstance(step.hidden, Sequence):
        return False
    trials = zip(expectations.cases, step.in_order(step.public, step.hidden), strict=True)
    failed = [
        case
        for index, (case, outcome) in enumerate(trials)
        if case.group == 0 and not all(expectations.right_parts(index, outcome))
    ]
    return bool(failed) and not any(case.input.text for case in failed)


def _shortest_failure(spare: Expectations, outcomes: Sequence[Outcome]) -> str:
    failures: list[Trial] = []
    for index, (case, outcome) in enumerate(zip(spare.cases, outcomes, strict=True)):
        if all(spare.right_parts(index, outcome)):
            continue
        try:
            text = example_text(case.input.arguments())
        except CourseError:  # It holds something that cannot be written out.
            continue
        if len(text) <= _LONGEST_EXAMPLE:
            failures.append((replace(case, input=Input(text)), outcome))
    return failing_example(spare, sorted(failures, key=lambda trial: len(trial[0].input.text)))
