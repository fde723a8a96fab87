"""Judged answers whose results leave their score open, so that a person must give it."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.checks.selfcheck.diagnosis.verdict import Verdict
from autograder.checks.selfcheck.kinds import MultipleChoice, Random
from autograder.checks.selfcheck.kinds.randomness import FALSE_DOUBT
from autograder.checks.selfcheck.questions.calls import Outcome
from autograder.checks.selfcheck.questions.expectations import Expectations


def doubt_of_verdict(
    grade_id: str, expectations: Expectations, verdict: Verdict, outcomes: Sequence[Outcome]
) -> str:
    """What a person should look at. Empty if a law decides the score."""
    if verdict.fraction < 1 and _is_no_offered_choice(expectations, outcomes[0]):
        return f"The answer to {grade_id} is none of the choices. See which it means."
    for hint in verdict.hints:
        if hint.open_credit:
            return (
                f"In `{expectations.name}`: {hint.text} If that is a slip, give back "
                f"{hint.open_credit:.0%} of what it lost. To settle it for the class, write it "
                "as a `Mistake`."
            )
    if verdict.fraction and _has_unlikely_draws(expectations, outcomes, verdict.wrong):
        return (
            f"The results of `{expectations.name}` are unlikely for a right answer, though not "
            "impossible. Read its code. To settle it for the class, raise `repeats`."
        )
    return ""


def doubt_of_halt(expectations: Expectations | None) -> str:
    """A random answer is called so often that a right one can be too slow."""
    if not (expectations and isinstance(expectations.kind, Random)):
        return ""
    return (
        f"`{expectations.name}` was stopped in its {expectations.kind.repeats:,} calls on each "
        "input. Read its code, or raise `cell_seconds`."
    )


def _is_no_offered_choice(expectations: Expectations, outcome: Outcome) -> bool:
    """Only a person can tell that "b) inertia" means "b". Choosing two for one is simply wrong."""
    kind = expectations.kind
    if not isinstance(kind, MultipleChoice) or not isinstance(outcome.value, list):
        return False
    any_number = replace(kind, several=True)
    return bool(any(outcome.value) and any_number.form_fault(outcome.value, None))


def _has_unlikely_draws(
    expectations: Expectations, outcomes: Sequence[Outcome], wrong: Sequence[int]
) -> bool:
    kind = expectations.kind
    if not isinstance(kind, Random):
        return False
    for index, case in enumerate(expectations.cases):
        if index not in wrong:
            actual = expectations.measured(outcomes[index].value, case)
            target = expectations.targets[index]
            if kind.difference(actual, target, case.rtol, case.atol, FALSE_DOUBT):
                return True
    return False
