"""A slip is charged once, in work by hand: the key carries on from the student's own values."""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.checks.selfcheck.diagnosis.verdict import assess
from autograder.checks.selfcheck.kinds import MultipleChoice
from autograder.checks.selfcheck.questions.calls import Outcome
from autograder.checks.selfcheck.questions.expectations import Expectations
from autograder.checks.selfcheck.values.labelled import by_label, unlabelled
from autograder.checks.selfcheck.values.plain import Labelled, Value, cells, label_of, plain
from autograder.checks.working import Chosen, KeyScript, Working
from autograder.grading.scoring import score_test
from autograder.grading.steps import SecondTry, Step

_MOST_SELECTIONS = 16  # all those of four values


def carry_values(
    script: KeyScript, notebook: Sequence[Step], work: Callable[[Mapping[str, Any]], Working]
) -> None:
    """Give second tries to each wrong answer that the key makes from earlier values.

    A student may have gone on from any of those as they wrote it, or from its exact value.
    """
    earlier = {cell.grade_id: cell.earlier for cell in script.cells if cell.earlier}
    theirs = _differing_values(notebook, {name for names in earlier.values() for name in names})

    @functools.cache
    def carried_from(names: tuple[str, ...]) -> Mapping[str, Expectations]:
        return work({name: theirs[name] for name in names}).expectations

    for step in notebook:
        differing = [name for name in earlier.get(step.cell.grade_id, ()) if name in theirs]
        for used in _selections(differing) if isinstance(step.hidden, Sequence) else ():
            if score_test(step).value == step.cell.points:
                break
            carried = carried_from(used).get(step.cell.grade_id)
            if carried and _has_same_inputs(carried, step):
                step.second_tries.append(_second_try(notebook, step, carried, used))


def _selections(names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """All of the names, and then the fewest first, as slips are few."""
    sizes = [len(names), *range(1, len(names))] if names else []
    every = (chosen for size in sizes for chosen in itertools.combinations(names, size))
    return itertools.islice(every, _MOST_SELECTIONS)


def _second_try(
    notebook: Sequence[Step], step: Step, carried: Expectations, used: Sequence[str]
) -> SecondTry:
    doubt = ""
    if not _takes_work(carried, _values_of(notebook, used)) or _rewards_a_zero(carried, step):
        doubt = (
            f"`{carried.name}` follows from their own `{'` and `'.join(used)}`, but only as 0 "
            "or as the same number again. See whether it was worked out."
        )
    again = replace(step, expectations=carried, second_tries=[])
    return SecondTry(again, used, is_from_own_values=True, doubt=doubt)


def _values_of(notebook: Sequence[Step], names: Sequence[str]) -> list[Value]:
    values = []
    for step in notebook:
        is_named = step.expectations and step.expectations.name in names
        if is_named and isinstance(step.hidden, Sequence):
            values += [outcome.value for outcome in step.hidden]
    return values


def _differing_values(notebook: Sequence[Step], names: set[str]) -> dict[str, Any]:
    """Those of the named answers that have the form of the key's, and are not the key's.

    One that is right may be among them, since its rounding is carried on too.
    """
    found: dict[str, Any] = {}
    for step in notebook:
        expectations = step.expectations
        if not expectations or expectations.name not in names:
            continue
        if not isinstance(step.hidden, Sequence) or len(step.hidden) != 1 or step.hidden[0].error:
            continue
        given, right = step.hidden[0].value, expectations.cases[0].expected
        kind = expectations.kind
        if isinstance(kind, MultipleChoice):
            if given != right and not kind.form_fault(given, right):
                chosen = tuple(c for c in kind.choices if label_of(c) in cells(given))
                found[expectations.name] = Chosen(chosen) if kind.several else chosen[0]
        elif (numbers := _differing_numbers(given, right)) is not None:
            found[expectations.name] = numbers
    return found


def _differing_numbers(given: Value, right: Value) -> Any:
    """Their numbers, laid out as the key's. None stands for what the key keeps of its own.

    A table, or a sequence of unlike items, gives a list with an entry for each of the key's items.
    """
    if isinstance(right, Labelled):
        given, right = by_label(given, right), list(right.items)
    if isinstance(right, list):
        if not isinstance(given, list | np.ndarray) or len(given) != len(right):
            return None
        items = [_differing_numbers(*pair) for pair in zip(given, right, strict=True)]
        return None if all(item is None for item in items) else items
    given, numeric = unlabelled(given), int | float | np.ndarray
    if not isinstance(given, numeric) or not isinstance(right, numeric):
        return None
    if np.size(given) != np.size(right) or not np.isfinite(np.asarray(given, float)).all():
        return None
    numbers = np.asarray(given, float).reshape(np.shape(right))
    if np.all(numbers == right):
        return None
    if numbers.ndim:
        return numbers
    return int(numbers) if float(numbers).is_integer() else float(numbers)  # It may be an index.


def _takes_work(carried: Expectations, earlier: Sequence[Value]) -> bool:
    """Whether it is more than 0, or one number in every part, which anyone might write."""
    if isinstance(carried.kind, MultipleChoice):
        return True
    copies = list(earlier)
    for value in (0.0, *earlier):
        numbers = {cell for cell in cells(value) if isinstance(cell, float)}
        if len(numbers) == 1:
            copies.append(_filled_with(numbers.pop(), carried.cases[0].expected))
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


def _has_same_inputs(carried: Expectations, step: Step) -> bool:
    assert step.expectations
    return [c.input for c in carried.cases] == [c.input for c in step.expectations.cases]
