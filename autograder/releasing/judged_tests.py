"""The audit of judged tests: do they tell right from wrong, and give nothing away?"""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from autograder.checks.key import KeyAnswer
from autograder.checks.selfcheck.diagnosis.verdict import assess
from autograder.checks.selfcheck.questions.calls import Outcome
from autograder.checks.selfcheck.questions.expectations import Expectations
from autograder.checks.specification import Check
from autograder.notebooks.cells import Cell, QuestionKey
from autograder.notebooks.syntax import parse, walk
from autograder.workspace.assignment import Assignment

_ROUNDING = 1e-11

MARGIN = 2
"""A mistake that lies this many tolerances off cannot be mistaken for a right answer."""


def cell_faults(assignment: Assignment, checks: Mapping[QuestionKey, Check]) -> Iterator[str]:
    """Where a cell disagrees with what its hidden part tells `judge`."""
    names = [check.name for check in checks.values()]
    for template in assignment.templates:
        for slot, cell in enumerate(template.released):
            where = template.name_of(slot)
            check = checks.get((template.name, cell.grade_id))
            if check and check.points != cell.points:
                yield f"{where} is worth {cell.points:g}, but tells judge {check.points:g}."
            for name in _selfchecked(cell) if checks else ():
                if check and name != check.name:
                    yield f'{where} judges `{check.name}`, but calls selfcheck("{name}").'
                elif name not in names:
                    yield f'{where} calls selfcheck("{name}"), but no test judges that name.'


def _selfchecked(cell: Cell) -> Iterator[str]:
    tree = parse(cell.source) if cell.cell_type == "code" else None
    for node in walk(tree) if tree else ():
        match node:
            case ast.Call(ast.Name("selfcheck"), [ast.Constant(str(name))]):
                yield name


def tolerance_faults(
    checks: Mapping[QuestionKey, Check], expectations_by_test: Mapping[QuestionKey, Expectations]
) -> Iterator[str]:
    """Each key whose value is tiny, with no tolerance to say whether it stands for 0."""
    for key, check in checks.items():
        value = expectations_by_test[key].cases[0].expected
        is_stated = check.rtol is not None or check.atol is not None
        if check.cases or check.goal or is_stated or not isinstance(check.reference, KeyAnswer):
            continue
        if isinstance(value, float | np.ndarray) and 0 < np.abs(value).max(initial=0) < _ROUNDING:
            yield (
                f"{key[1]}: the key's value is so small that it may be 0 but for rounding. If it "
                "is, give `atol=1e-9`. If it is really that small, give an `rtol`."
            )


def crash_faults(
    checks: Mapping[QuestionKey, Check], expectations_by_test: Mapping[QuestionKey, Expectations]
) -> Iterator[str]:
    """Each known mistake that only ever raises, unless it is meant to. A typo would do the same."""
    for key, check in checks.items():
        for number, mistake in enumerate(check.mistakes):
            outcomes = [case.mistaken[number] for case in expectations_by_test[key].cases]
            if all(outcome.error for outcome in outcomes) and not mistake.raises:
                yield (
                    f"{key[1]}: the mistake {mistake.name!r} raises an error on every input "
                    f"({outcomes[0].error}: {outcomes[0].message}). Mend it or, if that error is "
                    "the mistake, give it `raises=True`."
                )


def mistake_faults(expectations_by_test: Mapping[QuestionKey, Expectations]) -> Iterator[str]:
    """Each known mistake must lose marks, with room to spare, and get its own diagnosis."""
    for (_, grade_id), expectations in expectations_by_test.items():
        looser = _loosened(expectations)
        for number, mistake in enumerate(expectations.mistakes):
            outcomes = [case.mistaken[number] for case in expectations.cases]
            verdict = assess(expectations, outcomes)
            named = {hint.mistake for hint in verdict.hints if hint.mistake}
            start = f"{grade_id}: the mistake {mistake.name!r}"
            if verdict.fraction == 1 and assess(_loosened(expectations, 0), outcomes).fraction < 1:
                yield f"{start} loses no marks, as it lies within `rtol` and `atol`. Tighten them."
            elif verdict.fraction == 1:
                yield f"{start} loses no marks. Test for it."
            elif assess(looser, outcomes).fraction == 1:
                yield (
                    f"{start} lies within {MARGIN} times the tolerance, so some who make it would "
                    "pass. Tighten `rtol` and `atol`, or add inputs on which it is further off."
                )
            elif named != {mistake.name}:
                yield (
                    f"{start} does not get its own diagnosis. "
                    "Add inputs that tell it from the other mistakes and from a constant."
                )


def _loosened(expectations: Expectations, times: float = MARGIN) -> Expectations:
    """With each tolerance multiplied, though never below what rounding error needs."""
    cases = [
        replace(
            case,
            rtol=max(times * case.rtol, 1e-12),
            atol=max(times * case.atol, min(case.atol, 1e-12)),
        )
        for case in expectations.cases
    ]
    return replace(expectations, cases=cases)


def example_faults(expectations_by_test: Mapping[QuestionKey, Expectations]) -> Iterator[str]:
    """Each visible test that has no example, or that a constant would pass."""
    for (_, grade_id), expectations in expectations_by_test.items():
        if not expectations.public().cases:
            yield f"{grade_id}: `selfcheck` has nothing to try. Give the first Cases `examples`."
        elif not expectations.sealed and _passes_constant(expectations):
            yield (
                f"{grade_id}: a constant passes the visible test. "
                "Give the first Cases two examples with different results."
            )


def _passes_constant(expectations: Expectations) -> bool:
    public = [case for case in expectations.cases if case.input.text and case.group == 0]
    if public and not any(case.input.arguments().all() for case in expectations.cases):
        return False  # A function of no arguments is a constant.
    return all(
        expectations.alike(case, Outcome(public[0].expected), Outcome(case.expected))
        for case in public
    )
