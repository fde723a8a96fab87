"""A student's earlier values, in the forms from which the key can carry on."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from autograder.checks.selfcheck.diagnosis.packagings import unpacked
from autograder.checks.selfcheck.kinds import MultipleChoice
from autograder.checks.selfcheck.questions.calls import Case
from autograder.checks.selfcheck.values.comparing import numbers, refilled
from autograder.checks.selfcheck.values.labelled import by_label, unlabelled
from autograder.checks.selfcheck.values.plain import Array, Labelled, Value, cells, label_of
from autograder.checks.working import Chosen
from autograder.grading.steps import Step

_MOST_BY_HAND = 100  # numbers


@dataclass(frozen=True)
class EarlierValue:
    """One value as the key takes it. Where another form would be the same, that is None."""

    written: Any
    as_fraction: Any = None  # if it is in per cent
    unrounded: Any = None  # the largest that it can have been rounded from


def earlier_values(notebook: Sequence[Step], names: Collection[str]) -> dict[str, EarlierValue]:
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
        case, kind = expectations.cases[0], expectations.kind
        given = expectations.signed(unpacked(expectations, (case, step.hidden[0])), case.expected)
        if isinstance(kind, MultipleChoice):
            if given != case.expected and not kind.form_fault(given, case.expected):
                chosen = tuple(c for c in kind.choices if label_of(c) in cells(given))
                found[expectations.name] = EarlierValue(
                    Chosen(chosen) if kind.several else chosen[0]
                )
        elif (written := _differing_numbers(given, case.expected)) is not None:
            forms = (_changed(given, case, change) for change in (_as_fraction, _unrounded))
            found[expectations.name] = EarlierValue(written, *forms)
    return found


def _changed(given: Value, case: Case, change: Callable[[Array, Array, Case], Array]) -> Any:
    pair = numbers(given, case.expected)
    if pair is None or len(pair[0]) > _MOST_BY_HAND or not np.isfinite(pair[0]).all():
        return None
    changed = change(*pair, case)
    if np.array_equal(changed, pair[0]):
        return None
    return _differing_numbers(refilled(case.expected, changed), case.expected)


def _as_fraction(given: Array, right: Array, case: Case) -> Array:
    return np.where((right > 0) & (right < 1) & (given > 1) & (given <= 100), given / 100, given)


def _unrounded(given: Array, right: Array, case: Case) -> Array:
    """Half a step of the last digit more, as far as the question allows. Counts are exact."""
    half_steps = [0.5 * 10.0 ** int(Decimal(str(each)).as_tuple().exponent) for each in given]
    room = np.minimum(half_steps, case.atol + case.rtol * np.abs(given))
    is_exact = (given == right) | ((given % 1 == 0) & (right % 1 == 0))
    return np.where(is_exact, given, given + room)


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
