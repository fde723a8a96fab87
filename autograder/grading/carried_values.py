"""A slip is charged once, in work by hand: the key carries on from the student's own values."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.checks.selfcheck.diagnosis.verdict import assess
from autograder.checks.selfcheck.kinds import MultipleChoice
from autograder.checks.selfcheck.questions.calls import Outcome
from autograder.checks.selfcheck.questions.expectations import Expectations
from autograder.checks.selfcheck.values.plain import plain
from autograder.checks.working import KeyScript, Working
from autograder.grading.scoring import score_test
from autograder.grading.steps import SecondTry, Step


def carry_values(
    script: KeyScript, notebook: Sequence[Step], work: Callable[[Mapping[str, Any]], Working]
) -> None:
    """Give a second try to each wrong answer that the key makes from earlier values."""
    earlier = {cell.grade_id: cell.earlier for cell in script.cells if cell.earlier}
    theirs = _differing_values(notebook, {name for names in earlier.values() for name in names})
    wrong = [
        step
        for step in notebook
        if not theirs.keys().isdisjoint(earlier.get(step.cell.grade_id, ()))
        and isinstance(step.hidden, Sequence)
        and score_test(step).value != step.cell.points
    ]
    carried_by_test = work(theirs).expectations if wrong else {}
    for step in wrong:
        carried = carried_by_test.get(step.cell.grade_id)
        used = {name: theirs[name] for name in earlier[step.cell.grade_id] if name in theirs}
        if not (carried and _takes_work(carried, used) and _has_same_inputs(carried, step)):
            continue
        if not _rewards_a_zero(carried, step):
            again = replace(step, expectations=carried, second_tries=[])
            step.second_tries.append(SecondTry(again, list(used), is_from_own_values=True))


def _differing_values(notebook: Sequence[Step], names: set[str]) -> dict[str, Any]:
    """Those of the named answers that have the form of the key's, and are not the key's.

    One that is right may be among them, since its rounding is carried on too.
    """
    found = {}
    for step in notebook:
        expectations = step.expectations
        if not expectations or expectations.name not in names:
            continue
        if not isinstance(step.hidden, Sequence) or len(step.hidden) != 1 or step.hidden[0].error:
            continue
        given, right = step.hidden[0].value, expectations.cases[0].expected
        kind = expectations.kind
        if isinstance(kind, MultipleChoice):
            chosen = [each for each in kind.choices if kind.read(each, ()) == given]
            if chosen and not kind.several and given != right:
                found[expectations.name] = chosen[0]
        elif (numbers := _shaped_like(given, right)) is not None and np.any(numbers != right):
            found[expectations.name] = numbers
    return found


def _shaped_like(given: object, right: object) -> Any:
    numeric = int | float | np.ndarray
    if not isinstance(given, numeric) or not isinstance(right, numeric):
        return None
    if np.size(given) != np.size(right) or not np.isfinite(np.asarray(given, float)).all():
        return None
    numbers = np.asarray(given, float).reshape(np.shape(right))
    if numbers.ndim:
        return numbers
    return int(numbers) if float(numbers).is_integer() else float(numbers)  # It may be an index.


def _takes_work(carried: Expectations, used: Mapping[str, Any]) -> bool:
    """Writing 0, or one number in every part, earns nothing, even where it follows."""
    if isinstance(carried.kind, MultipleChoice):
        return True
    expected = carried.cases[0].expected
    copies = list(used.values())
    for value in (0, *used.values()):
        numbers = np.unique(value)
        if len(numbers) == 1:
            shape = expected.shape if isinstance(expected, np.ndarray) else ()
            copies.append(np.full(shape, numbers[0]))
    for junk in copies:
        if assess(carried, [Outcome(plain(junk))] * len(carried.cases)).fraction == 1:
            return False
    return True


def _rewards_a_zero(carried: Expectations, step: Step) -> bool:
    """Whether carrying on makes 0 right for one of the answer's parts."""
    assert step.expectations
    if not carried.parts:
        return False
    zeros = Outcome(plain([0] * len(carried.parts)))
    now, before = carried.right_parts(0, zeros), step.expectations.right_parts(0, zeros)
    return sum(now) > sum(before)


def _has_same_inputs(carried: Expectations, step: Step) -> bool:
    assert step.expectations
    return [c.input for c in carried.cases] == [c.input for c in step.expectations.cases]
