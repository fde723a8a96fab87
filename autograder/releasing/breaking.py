"""Trying to break each judged question: with wrong answers, and with other right ones."""

import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from autograder.checks.key import KeyAnswer
from autograder.checks.loading import expand_checks
from autograder.checks.selfcheck.diagnosis.verdict import assess
from autograder.checks.selfcheck.kinds import Kind, Plot, Random, Variable
from autograder.checks.selfcheck.questions.calls import Outcome
from autograder.checks.selfcheck.questions.expectations import Expectations
from autograder.checks.specification import Check, Mistake
from autograder.notebooks.cells import QuestionKey
from autograder.releasing.distortions import (
    Inapplicable,
    filled,
    repackaged,
    without_last_column,
    without_last_part,
)
from autograder.workspace.assignment import Assignment
from autograder.workspace.course import Course

_Change = Callable[[Any], Any]

_JUNK: dict[str, _Change] = {
    "a result of the right form that is all zeros": functools.partial(filled, number=0.0),
    "junk of the right form": functools.partial(filled, number=37.25),
}
_PARTS_REMOVED: dict[str, _Change] = {
    "the key's result without its last item": without_last_part,
    "the key's result without its last column": without_last_column,
}
_REPACKAGED = "the key's result, in lists and with another rounding error,"


@dataclass(frozen=True)
class _Attempt:
    description: str
    answer: Any  # written as the reference is
    is_right: bool = False


def breakage_faults(
    course: Course,
    assignment: Assignment,
    checks: Mapping[QuestionKey, Check],
    expectations_by_test: Mapping[QuestionKey, Expectations],
) -> Iterator[str]:
    """Each wrong answer that earns full marks, and each right one that does not."""
    for key, check in checks.items():
        expectations = expectations_by_test[key]
        for part in _unnoticed_parts(expectations):
            yield (
                f"{key[1]}: the key's figure without {part} earns full marks. Leave that out of "
                "the reference, add inputs on which it stands apart, or mark this question by hand."
            )
        attempts = list(_attempts(check, expectations))
        # As mistakes, they are run on the same inputs and among the same files as the reference.
        mistakes = [Mistake(each.description, each.answer, "") for each in attempts]
        trial = {key: replace(check, mistakes=mistakes)}
        cases = expand_checks(course, assignment, trial, course.settings.seed)[key].cases
        for number, attempt in enumerate(attempts):
            outcomes = [case.mistaken[number] for case in cases]
            if all(outcome.error == Inapplicable.__name__ for outcome in outcomes):
                continue
            for index, outcome in enumerate(outcomes):
                if outcome.error == Inapplicable.__name__:  # There it is the key's own result.
                    outcomes[index] = replace(outcome, error="", value=cases[index].expected)
            verdict = assess(expectations, outcomes)
            start = f"{key[1]}: {attempt.description}"
            if attempt.is_right and verdict.fraction < 1:
                yield f"{start} loses marks, and would be told: {verdict.hints[0].text}"
            elif not attempt.is_right and verdict.fraction == 1:
                yield (
                    f"{start} earns full marks. Tighten `rtol` and `atol`, add inputs on which it "
                    "is wrong, or mark this question by hand."
                )


def _unnoticed_parts(expectations: Expectations) -> Iterator[str]:
    """What could be left out of the key's figure at no cost, as where two curves coincide."""
    kind, cases = expectations.kind, expectations.cases
    if not isinstance(kind, Plot):
        return
    lesser = [kind.with_a_part_removed(case.expected) for case in cases]
    for part in sorted(set().union(*lesser)):
        pairs = zip(lesser, cases, strict=True)
        outcomes = [Outcome(figures.get(part, case.expected)) for figures, case in pairs]
        if all(all(expectations.right_parts(*each)) for each in enumerate(outcomes)):
            yield part


def _attempts(check: Check, expectations: Expectations) -> Iterator[_Attempt]:
    for number, solution in enumerate(check.also_right, start=1):
        yield _Attempt(f"solution {number} of `also_right`", solution, is_right=True)
    kind, reference = expectations.kind, check.reference
    if isinstance(reference, KeyAnswer):
        reference = reference.restored()
    # Where only a property counts, a result may be as good with a part left out.
    wrong = _JUNK if check.goal or check.measure else _JUNK | _PARTS_REMOVED
    changes = {**wrong, _REPACKAGED: repackaged}
    if isinstance(kind, Variable):
        for description, change in changes.items():
            try:
                yield _Attempt(description, change(reference), is_right=change is repackaged)
            except Inapplicable:
                continue
    elif isinstance(kind, Random):
        yield _Attempt("the input, returned unchanged,", _first_argument)
    elif type(kind) is Kind:
        for description, change in changes.items():
            changed = functools.partial(_change_result, reference, change)
            yield _Attempt(description, changed, is_right=change is repackaged)
        yield _Attempt("the input, returned unchanged,", _first_argument)


def _change_result(function: Any, change: _Change, /, *arguments: Any, **keywords: Any) -> Any:
    return change(function(*arguments, **keywords))


def _first_argument(*arguments: Any, **keywords: Any) -> Any:
    for argument in (*arguments, *keywords.values()):
        return argument
    raise Inapplicable
