"""Slips that are recognised in any question, by undoing each and seeing what is left.

A slip is named if undoing it gives the right results, or those of one known mistake, on every
input of a group. A known mistake can be undone too, which is how two at once are told.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from . import packaging
from .arithmetic import COUNT, Formula, Numbers, undoing
from .calls import Outcome
from .comparing import close, close_numbers, numbers
from .expectations import Case, Expectations, Trial
from .reruns import BROADCAST, GLOBAL
from .symptoms import is_constant
from .values import Array, Value, plain

SLIP_CREDIT = 0.5
PACKAGING_CREDIT = 0.8
_MOST_DECIMALS = 8
_MOST_ITEMS = 4  # of a tuple whose items are looked at one by one
# Many sums of mistakes are tried, and at a loose tolerance one of them would fit by chance.
_EXACT_RTOL, _EXACT_ATOL = 1e-7, 1e-9

Undo = Callable[[Case, Outcome], Value]


@dataclass(frozen=True)
class Slip:
    """`undo` gives a result as it would have been without the slip, or None if it cannot."""

    name: str
    text: str
    credit: float
    undo: Undo
    section: str = ""
    exact: bool = False  # undoing it must give the result to the last digits
    alone: bool = True  # it can be the only fault
    detail: str = ""  # taken from the student's process, and so shown only with the example


_PACKAGING = (
    (
        packaging.transposed,
        "transposed",
        "The result is transposed: its rows should be its columns.",
    ),
    (packaging.regrouped, "wrong shape", "The numbers come in the wrong shape."),
    (packaging.backwards, "wrong order", "The items come in reverse order."),
    (packaging.columns_backwards, "wrong order", "The columns come in reverse order."),
    (packaging.from_text, "text for a number", "It gives text where numbers are asked for."),
    (packaging.from_dict, "dict for a tuple", "It gives a dict where bare values are asked for."),
    (packaging.with_labels, "no labels", "The values lack their labels."),
    (
        packaging.first_column_as_labels,
        "labels in a column",
        "The labels are in a column, and should be the index.",
    ),
    (packaging.rows_reordered, "rows in another order", "The rows come in another order."),
    (
        packaging.first_item,
        "returns too much",
        "It gives a tuple, of which only the first item is asked for.",
    ),
)


def find_slip(expectations: Expectations, trials: Sequence[Trial], group: int) -> Slip | None:
    """The slip that explains the failure of `group`, alone or with one known mistake."""
    tried = [(case, got) for case, got in trials if case.group == group]
    if is_constant(tried) or all(got.value is None and not got.mending for _, got in tried):
        return None
    tried.sort(key=lambda trial: expectations.alike(trial[0], trial[1], _target(trial[0], None)))
    mistakes = [n for n, mistake in enumerate(expectations.mistakes) if not mistake.unstable]
    slips = list(_wrong_parts(expectations))
    if expectations.kind.is_numeric:
        slips += [*_reruns(tried), *_orders_of_parts(expectations)]
        slips += [*_packagings(tried), *_roundings(tried)]
    for slip in slips:
        if slip.alone and _leaves(expectations, tried, slip, [None]):
            return slip
    if expectations.measure:  # Results that merely achieve the same are weak evidence.
        return None
    rows = Numbers(tried)
    is_arithmetic = expectations.kind.is_numeric and rows.actual is not None and len(tried) > 1
    for slip in _miscounts(tried, rows, mistakes) if is_arithmetic else ():
        if _leaves(expectations, tried, slip, [None]):
            return slip
    if group:  # A mistake is recognised on the ordinary inputs, and these are right.
        return None
    found = _beside_a_mistake(expectations, tried, ((slip, mistakes) for slip in slips))
    if is_arithmetic and not found:
        found = _beside_a_mistake(expectations, tried, _pairs(expectations, rows, mistakes))
    return found[0] if len(found) == 1 else None


def _beside_a_mistake(
    expectations: Expectations, tried: Sequence[Trial], options: Iterable[tuple[Slip, list[int]]]
) -> list[Slip]:
    """One slip for each different explanation by a slip and one of its possible partners."""
    explanations: dict[frozenset[str], Slip] = {}
    for slip, partners in options:
        for number in _leaves(expectations, tried, slip, partners):
            assert number is not None
            explanations.setdefault(
                frozenset({slip.name, expectations.mistakes[number].name}), slip
            )
    return list(explanations.values())


def _leaves(
    expectations: Expectations, tried: Sequence[Trial], slip: Slip, targets: Sequence[int | None]
) -> list[int | None]:
    """The targets that undoing a slip gives: mistakes by number, or None for the right one.

    The first of the tried cases is one that the answer gets wrong.
    """
    left = list(targets)
    for index, (case, got) in enumerate(tried):
        with np.errstate(all="ignore"):
            value = slip.undo(case, got) if left else None
        if not left or (value is None and index == 0):
            return []
        undone = got if value is None else Outcome(value)
        if slip.exact:
            case = replace(case, rtol=min(case.rtol, _EXACT_RTOL), atol=min(case.atol, _EXACT_ATOL))
        left = [n for n in left if expectations.alike(case, undone, _target(case, n))]
    is_changed = bool(left) and any(
        not expectations.alike(case, got, _target(case, left[0])) for case, got in tried
    )
    return left if is_changed else []


def _target(case: Case, number: int | None) -> Outcome:
    return Outcome(case.expected) if number is None else case.mistaken[number]


def _reruns(tried: Sequence[Trial]) -> Iterator[Slip]:
    case, first = tried[0]
    mending, _, replaced = first.mending.partition(" ")
    if mending == BROADCAST:
        text = (
            "It combines a column of shape `(n, 1)` with a flat array of shape `(n,)`, which "
            "NumPy spreads to an n by n table. Give both the same shape."
        )
        yield Slip("(n, 1) with (n,)", text, SLIP_CREDIT, lambda case, got: got.mended)
    elif mending == GLOBAL:
        text = (
            "It reads a variable from outside the function where it should use its own arguments."
        )
        detail = f"replace: {replaced[:100]}" if case.input.text else ""
        name = "global for an argument"
        yield Slip(name, text, SLIP_CREDIT, lambda case, got: got.mended, detail=detail)


def _orders_of_parts(expectations: Expectations) -> Iterator[Slip]:
    count = len(expectations.parts)
    text = f"The results come in the wrong order. It should be: {', '.join(expectations.parts)}."
    if 2 <= count <= _MOST_ITEMS:
        for order in list(itertools.permutations(range(count)))[1:]:
            yield Slip("wrong order", text, PACKAGING_CREDIT, _unpacking(packaging.in_order(order)))


def _packagings(tried: Sequence[Trial]) -> Iterator[Slip]:
    case, got = tried[0]
    if any(close(got.value, plain(argument), 0, 0) for argument in case.input.arguments()):
        return  # Where the task is to reverse or reshape, this answer has done nothing.
    items = len(case.expected) if isinstance(case.expected, list) else 0
    for unpack, name, text in _PACKAGING:
        yield Slip(name, text, PACKAGING_CREDIT, _unpacking(unpack))
        for position in range(items if items <= _MOST_ITEMS else 0):
            undo = _unpacking(packaging.in_item(unpack, position))
            yield Slip(name, f"Look at item {position + 1}. {text}", PACKAGING_CREDIT, undo)


def _unpacking(unpack: packaging.Unpacking) -> Undo:
    return lambda case, got: unpack(got.value, case.expected)


def _roundings(tried: Sequence[Trial]) -> Iterator[Slip]:
    """Rounding is claimed only of numbers that all stop at a decimal place."""
    wrong, largest = [np.empty(0)], 0.0
    for case, got in tried:
        if (pair := numbers(got.value, case.expected)) is None:
            return
        actual, expected = pair
        wrong.append(actual[~close_numbers(actual, expected, case.rtol, case.atol)])
        largest = max(largest, np.abs(expected[np.isfinite(expected)]).max(initial=0))
    suspects = np.concatenate(wrong)
    places = (places for places in range(_MOST_DECIMALS + 1) if _stop_at(suspects, places).all())
    decimals = next(places, None)
    # With fewer digits left than this, many wrong values would pass for rounded ones.
    if decimals is not None and largest * 10**decimals >= (10 if decimals else 100):
        text = "The numbers are rounded. Give them as they are, and round only to print."
        yield Slip("rounded", text, PACKAGING_CREDIT, _unrounding(decimals))


def _stop_at(values: Array, decimals: int) -> NDArray[np.bool_]:
    with np.errstate(all="ignore"):
        return close_numbers(np.round(values, decimals), values, 1e-14, 0)


def _unrounding(decimals: int) -> Undo:
    def undo(case: Case, got: Outcome) -> Value:
        fitting = []
        for target in (case.expected, *(each.value for each in case.mistaken)):
            if (pair := numbers(got.value, target)) is None:
                continue
            actual, exact = pair
            is_near = close_numbers(actual, exact, case.rtol, case.atol + 0.5001 * 10.0**-decimals)
            is_right = close_numbers(actual, exact, case.rtol, case.atol)
            if (is_right | (is_near & _stop_at(actual, decimals))).all():
                fitting.append(target)
        return fitting[0] if fitting else None

    return undo


def _wrong_parts(expectations: Expectations) -> Iterator[Slip]:
    """One part may be wrong in its own way while the others show a known mistake."""

    def put_right(part: int) -> Undo:
        def undo(case: Case, got: Outcome) -> Value:
            parts = expectations.split(got.value, case.expected)
            right = expectations.split(case.expected, case.expected)
            return [*parts[:part], right[part], *parts[part + 1 :]]

        return undo

    if not expectations.measure and len(expectations.parts) > 1:
        for part, name in enumerate(expectations.parts):
            yield Slip("", f"Apart from that, look at the {name}.", 0, put_right(part), alone=False)


def _miscounts(tried: Sequence[Trial], rows: Numbers, mistakes: Sequence[int]) -> Iterator[Slip]:
    """A known mistake that leaves a term out shows what that term is worth."""
    if len({case.size for case, _ in tried}) < 2 or not all(case.size for case, _ in tried):
        return  # With only one n, a factor of n cannot be told from a constant.

    def slip(name: str, text: str, formula: Formula, mistake: int | None = None) -> Slip:
        return Slip(name, text, SLIP_CREDIT, undoing(formula, mistake), exact=True)

    text = "It is n times too large, for n data. Is there a sum where a mean should be?"
    yield slip("n times too large", text, lambda a, e, m, n: a / n)
    text = "It is n times too small, for n data. Is there a mean where a sum should be?"
    yield slip("n times too small", text, lambda a, e, m, n: a * n)
    too_often = (
        "One term counts n times too often, for n data. A single number that is added to an "
        "array inside a sum is added for every element."
    )
    once = "One term counts once, and should count n times: once for each of the data."
    for number in mistakes:
        if rows.scaling(number) == "":
            yield slip("a term counts n times", too_often, _less_repeats, number)
            yield slip("a term counts once", once, _with_repeats, number)


def _less_repeats(actual: Array, right: Array, without_term: Array, n: int) -> Array:
    return actual - (n - 1) * (right - without_term)


def _with_repeats(actual: Array, right: Array, without_term: Array, n: int) -> Array:
    return actual + (right - without_term) * (n - 1) / n


def _pairs(
    expectations: Expectations, rows: Numbers, mistakes: Sequence[int]
) -> Iterator[tuple[Slip, list[int]]]:
    """Each known mistake as a slip, with the mistakes that could be made beside it.

    A factor of the whole result goes with any other sort of mistake, and two terms go together.
    Any other product or sum is more likely to be a third mistake that nobody has listed.
    """
    scalings = {number: rows.scaling(number) for number in mistakes}
    terms = [number for number in mistakes if scalings[number] == ""]
    may_add = len(terms) > 1 and not rows.is_one_term_off(mistakes)
    for number, scaling in scalings.items():
        if scaling:
            undo = undoing(lambda a, e, m, n: np.where(m == e, a, a * e / m), number)
            partners = [other for other in mistakes if scalings[other] not in (scaling, None, "")]
            if scaling != COUNT:  # An altered term may hold an n of its own.
                partners += terms
        elif number in terms and may_add:
            undo = undoing(lambda a, e, m, n: a - m + e, number)
            partners = [other for other in terms if other > number]
        else:
            continue
        mistake = expectations.mistakes[number]
        text = f"Its results are those of two mistakes together. {mistake.text}"
        yield Slip(mistake.name, text, mistake.credit, undo, mistake.section, exact=True), partners
