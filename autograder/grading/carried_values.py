"""A slip is charged once, in work by hand: the key carries on from the student's own values."""

import itertools
import math
import pickle
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.checks.selfcheck.diagnosis.verdict import assess
from autograder.checks.selfcheck.kinds import MultipleChoice
from autograder.checks.selfcheck.questions.calls import Outcome
from autograder.checks.selfcheck.questions.expectations import Expectations
from autograder.checks.selfcheck.values.comparing import numbers
from autograder.checks.selfcheck.values.plain import Labelled, Value, cells, plain
from autograder.checks.working import KeyScript, Working
from autograder.grading.earlier_values import EarlierValue, earlier_values
from autograder.grading.scoring import earns_all
from autograder.grading.steps import SecondTry, Step

_MOST_SELECTIONS = 16  # all those of four values

Work = Callable[[Mapping[str, Any]], Working]


def carry_values(script: KeyScript, notebook: Sequence[Step], work: Work) -> None:
    """Give second tries to each wrong answer that the key makes from earlier values."""
    earlier = {cell.grade_id: cell.earlier for cell in script.cells if cell.earlier}
    theirs = earlier_values(notebook, {name for names in earlier.values() for name in names})
    carrier = _Carrier(theirs, work)
    for step in notebook:
        differing = [name for name in earlier.get(step.cell.grade_id, ()) if name in theirs]
        if not differing or not isinstance(step.hidden, Sequence) or earns_all(step):
            continue
        for used, carried in carrier.ways(step.cell.grade_id, differing):
            if carried and _can_stand_for(carried, step):
                step.second_tries.append(_second_try(notebook, step, carried, used, differing))
                if earns_all(step):
                    break


class _Carrier:
    """Works the key from a student's values, once for each set of them."""

    def __init__(self, theirs: Mapping[str, EarlierValue], work: Work) -> None:
        self._theirs, self._work = theirs, work
        self._worked: dict[bytes, Working] = {}

    def ways(
        self, test: str, names: Sequence[str]
    ) -> Iterator[tuple[Sequence[str], Expectations | None]]:
        """Each way to go on from the named values: which it uses, and what is then right.

        A student may use any as they wrote it, as the fraction that it stands for, or with the
        digits that their calculator kept.
        """
        theirs = {name: self._theirs[name] for name in names}
        written = {name: value.written for name, value in theirs.items()}
        for used in _selections(names):
            yield used, self._carried(test, {name: written[name] for name in used})
        fractions = {n: v.as_fraction for n, v in theirs.items() if v.as_fraction is not None}
        if fractions:
            yield names, self._carried(test, written | fractions)
        nudges = [{n: v.unrounded} for n, v in theirs.items() if v.unrounded is not None]
        if nudges and (carried := self._carried(test, written)):
            nudged = [self._carried(test, written | nudge) for nudge in nudges]
            yield names, _widened(carried, list(filter(None, nudged)))

    def _carried(self, test: str, values: Mapping[str, Any]) -> Expectations | None:
        key = pickle.dumps(sorted(values.items()))
        if key not in self._worked:
            self._worked[key] = self._work(values)
        return self._worked[key].expectations.get(test)


def _widened(carried: Expectations, nudged: Sequence[Expectations]) -> Expectations:
    """With as much more tolerance as the rounding of the earlier values can explain."""
    case, slack = carried.cases[0], 0.0
    for other in nudged:
        if pair := numbers(other.cases[0].expected, case.expected):
            slack += np.nan_to_num(np.abs(pair[0] - pair[1]), posinf=0).max(initial=0)
    return replace(carried, cases=[replace(case, atol=case.atol + slack), *carried.cases[1:]])


def _selections(names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """All of the names, and then the fewest first, as slips are few."""
    sizes = [len(names), *range(1, len(names))] if names else []
    every = (chosen for size in sizes for chosen in itertools.combinations(names, size))
    return itertools.islice(every, _MOST_SELECTIONS)


def _second_try(
    notebook: Sequence[Step],
    step: Step,
    carried: Expectations,
    used: Sequence[str],
    differing: Sequence[str],
) -> SecondTry:
    again, doubt = replace(step, expectations=carried, second_tries=[]), ""
    start = f"`{carried.name}` follows from their own `{'` and `'.join(used)}`, but only"
    unused = _tests_of(notebook, set(differing).difference(used))
    if not _takes_work(carried, _values_of(notebook, used)) or _rewards_a_zero(carried, step):
        doubt = f"{start} as 0 or as the same number again. See whether it was worked out."
    elif not all(map(earns_all, unused)) and not earns_all(again):
        # With a choice of values and a choice of mistakes, some pair often fits by chance.
        doubt = f"{start} in part, and not from all of their values. See whether that is chance."
    return SecondTry(again, used, is_from_own_values=True, doubt=doubt)


def _tests_of(notebook: Sequence[Step], names: Collection[str]) -> list[Step]:
    return [step for step in notebook if step.expectations and step.expectations.name in names]


def _values_of(notebook: Sequence[Step], names: Sequence[str]) -> list[Value]:
    tried = (step.hidden for step in _tests_of(notebook, names))
    return [got.value for outcomes in tried if isinstance(outcomes, Sequence) for got in outcomes]


def _takes_work(carried: Expectations, earlier: Sequence[Value]) -> bool:
    """Whether it is more than 0, or one number in every part, which anyone might write."""
    if isinstance(carried.kind, MultipleChoice):
        return True
    copies = list(earlier)
    for value in (0.0, *earlier):
        distinct = {cell for cell in cells(value) if isinstance(cell, float)}
        if len(distinct) == 1:
            copies.append(_filled_with(distinct.pop(), carried.cases[0].expected))
    for junk in copies:
        if assess(carried, [Outcome(junk)] * len(carried.cases)).fraction == 1:
            return False
    return True


def _filled_with(number: float, value: Value) -> Any:
    if isinstance(value, Labelled):
        return replace(value, items=_filled_with(number, value.items))
    if isinstance(value, list):
        return [_filled_with(number, item) for item in value]
    if isinstance(value, np.ndarray):
        return np.full(value.shape, number)
    return number if isinstance(value, float) else value


def _rewards_a_zero(carried: Expectations, step: Step) -> bool:
    """Whether carrying on makes 0 right for one of the answer's parts."""
    assert step.expectations
    if not carried.parts:
        return False
    zeros = Outcome(plain([0] * len(carried.parts)))
    now, before = carried.right_parts(0, zeros), step.expectations.right_parts(0, zeros)
    return sum(now) > sum(before)


def _can_stand_for(carried: Expectations, step: Step) -> bool:
    """It must have the test's inputs. And where a slip leads to NaN, so would any working."""
    assert step.expectations
    if [c.input for c in carried.cases] != [c.input for c in step.expectations.cases]:
        return False
    return _count_not_finite(carried) <= _count_not_finite(step.expectations)


def _count_not_finite(expectations: Expectations) -> int:
    every = (cell for case in expectations.cases for cell in cells(case.expected))
    return sum(isinstance(cell, float) and not math.isfinite(cell) for cell in every)
