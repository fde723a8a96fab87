"""The slips that are recognised in any question, each with the way to undo it."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..kinds.function import PACKAGING_CREDIT, SLIP_CREDIT, NearMiss
from ..questions.calls import Outcome
from ..questions.expectations import Case, Expectations, Trial
from ..questions.reruns import BROADCAST, GLOBAL
from ..values import shapes
from ..values.comparing import close, close_numbers, numbers
from ..values.labelled import rows_in, unlabelled
from ..values.plain import Array, Labelled, Value, plain
from .arithmetic import COUNT, TERM, Formula, Numbers, undoing
from .relations import Relation, pair_of, relation_in

_MOST_DECIMALS = 8
_MOST_ITEMS = 4  # of a tuple whose items are looked at one by one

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
        shapes.transposed,
        "transposed",
        "The result is transposed: its rows should be its columns.",
    ),
    (shapes.regrouped, "wrong shape", "The numbers come in the wrong shape."),
    (shapes.backwards, "wrong order", "The items come in reverse order."),
    (shapes.columns_backwards, "wrong order", "The columns come in reverse order."),
    (shapes.from_text, "text for a number", "It gives text where numbers are asked for."),
    (shapes.from_per_cent, "per cent for a fraction", "It gives per cent, and not a fraction."),
    (shapes.to_per_cent, "fraction for per cent", "It gives a fraction, and not per cent."),
    (shapes.from_dict, "dict for a tuple", "It gives a dict where bare values are asked for."),
    (
        shapes.first_columns_as_labels,
        "labels in a column",
        "The labels are in a column, and should be the index.",
    ),
    (
        shapes.labels_as_first_column,
        "labels in the index",
        "The labels are in the index, and should be a column.",
    ),
    (
        shapes.first_item,
        "returns too much",
        "It gives a tuple, of which only the first item is asked for.",
    ),
)


def reruns(tried: Sequence[Trial]) -> Iterator[Slip]:
    """The slip that mending the function in its own process has found, if any."""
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


def near_misses(expectations: Expectations, tried: Sequence[Trial]) -> Iterator[Slip]:
    """The slip that the kind of answer finds in the first result, if any."""

    def miss_in(case: Case, got: Outcome) -> NearMiss | None:
        return expectations.kind.near_miss(got.value, case.expected, case.rtol, case.atol)

    if (first := miss_in(*tried[0])) is None:
        return

    def undo(case: Case, got: Outcome) -> Value:
        miss = miss_in(case, got)
        # What is only known to be partly right claims nothing that another input could refute.
        return miss.mended if miss and first.name in ("", miss.name) else None

    yield Slip(first.name, first.text, first.credit, undo)


def orders_of_parts(expectations: Expectations) -> Iterator[Slip]:
    """Each other order of the parts."""
    count = len(expectations.parts)
    text = f"The results come in the wrong order. It should be: {', '.join(expectations.parts)}."
    if 2 <= count <= _MOST_ITEMS:
        for order in list(itertools.permutations(range(count)))[1:]:
            yield Slip("wrong order", text, PACKAGING_CREDIT, _unpacking(shapes.in_order(order)))


def returns_an_argument(trial: Trial) -> bool:
    """Whether the result is an input, unchanged. That is no work, however like the right one."""
    case, got = trial
    return any(close(got.value, plain(argument), 0, 0) for argument in case.input.arguments().all())


def relations(expectations: Expectations, tried: Sequence[Trial]) -> Iterator[Slip]:
    """A relation that holds of the whole result, or of one part, which alone then loses."""

    def undoing_in(relation: Relation, part: int | None) -> Undo:
        def undo(case: Case, got: Outcome) -> Value:
            pair = pair_of(expectations, (case, got), part)
            if pair is None or not relation.holds(pair, case):
                return None
            return (
                case.expected if part is None else _with_part_right(expectations, case, got, part)
            )

        return undo

    if relation := relation_in(expectations, tried, None):
        yield Slip(relation.name, relation.text, SLIP_CREDIT, undoing_in(relation, None))
    for part, name in enumerate(expectations.parts):
        if relation := relation_in(expectations, tried, part):
            credit = 1 - (1 - SLIP_CREDIT) / len(expectations.parts)
            text = f"The {name} is wrong. {relation.text}"
            yield Slip(f"{relation.name} in the {name}", text, credit, undoing_in(relation, part))


def off_by_one(tried: Sequence[Trial]) -> Iterator[Slip]:
    """A range that starts or stops one place off, in a flat array that is long enough to tell."""
    if not any(
        isinstance(case.expected, np.ndarray) and len(case.expected) > 2 for case, _ in tried
    ):
        return

    def without_entry(position: int) -> Undo:
        def undo(case: Case, got: Outcome) -> Value:
            flat = _flat(got.value)
            return np.delete(flat, position) if len(flat) > 1 else None

        return undo

    def lacking_entry(position: int) -> Undo:
        def undo(case: Case, got: Outcome) -> Value:
            right = case.expected
            if not isinstance(right, np.ndarray) or right.ndim != 1 or not len(right):
                return None
            left_at_zero = right.copy()
            left_at_zero[position] = 0
            lesser = (left_at_zero, np.delete(right, position))
            fits = any(close(_flat(got.value), each, case.rtol, case.atol) for each in lesser)
            return right if fits else None

        return undo

    for position, end in ((0, "start"), (-1, "end")):
        text = f"It has one entry too many at the {end}. Is a range off by one?"
        yield Slip("off by one", text, SLIP_CREDIT, without_entry(position))
        # Only the key could supply that entry, so this is told and earns nothing.
        text = f"One entry at the {end} is missing or left at 0. Is a range off by one?"
        yield Slip("off by one", text, 0, lacking_entry(position))


def _flat(value: Value) -> Array:
    bare = unlabelled(value)
    return np.ravel(bare) if isinstance(bare, float | np.ndarray) else np.empty(0)


def packagings(expectations: Expectations, tried: Sequence[Trial]) -> Iterator[Slip]:
    """Each wrong packaging, of the whole result or of one of its items."""
    (case, _), parts = tried[0], expectations.parts
    if returns_an_argument(tried[0]):
        return
    names = [f"the {part}" for part in parts]
    if not parts and isinstance(case.expected, list) and len(case.expected) <= _MOST_ITEMS:
        names = [f"item {position + 1}" for position in range(len(case.expected))]
    for unpack, name, text in _PACKAGING:
        yield Slip(name, text, PACKAGING_CREDIT, _unpacking(unpack))
        for position, item in enumerate(names):
            undo = _unpacking(shapes.in_item(unpack, position, len(names)))
            credit = 1 - (1 - PACKAGING_CREDIT) / max(1, len(parts))
            yield Slip(name, f"Look at {item}. {text}", credit, undo)
    yield from _missing_labels(expectations, names)


def _missing_labels(expectations: Expectations, names: Sequence[str]) -> Iterator[Slip]:
    """Labels are packaging if the input gives them, or if they are the same for every input.

    Any others, such as those of a ranking, are a part of the answer, and are not made up for it.
    """

    def undoing_in(position: int | None) -> Undo:
        def undo(case: Case, got: Outcome) -> Value:
            known = _known_labels(expectations, case)
            unpack: shapes.Unpacking = functools.partial(shapes.with_labels, known=known)
            if position is not None:
                unpack = shapes.in_item(unpack, position, len(names))
            return unpack(got.value, case.expected)

        return undo

    text = "The values lack their labels."
    yield Slip("no labels", text, PACKAGING_CREDIT, undoing_in(None))
    for position, item in enumerate(names):
        credit = 1 - (1 - PACKAGING_CREDIT) / max(1, len(expectations.parts))
        yield Slip("no labels", f"Look at {item}. {text}", credit, undoing_in(position))


def _known_labels(expectations: Expectations, case: Case) -> list[list[str]]:
    if not any(shapes.labels_in(case.expected)):
        return []
    known = []
    for argument in map(plain, case.input.arguments().all()):
        known += [*shapes.labels_in(argument), *shapes.groups_in(argument)]
    if len(expectations.cases) > 1:
        first, *others = (list(shapes.labels_in(each.expected)) for each in expectations.cases)
        known += [labels for labels in first if all(labels in other for other in others)]
    return known


def unsorted(expectations: Expectations, trial: Trial) -> Iterator[Slip]:
    """The right rows in the wrong order, unless they are merely the rows of the input."""
    case, got = trial
    given = [rows_in(plain(argument)) for argument in case.input.arguments().all()]
    if not expectations.sealed and rows_in(got.value) not in (0, *given):
        text = "The rows are not in the order that is asked for."
        yield Slip("rows in another order", text, SLIP_CREDIT, _unpacking(shapes.rows_reordered))


def _unpacking(unpack: shapes.Unpacking) -> Undo:
    return lambda case, got: unpack(got.value, case.expected)


def roundings(tried: Sequence[Trial]) -> Iterator[Slip]:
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
        for target in (case.expected, *(each.value for each in case.mistaken)):
            if (pair := numbers(got.value, target)) is None:
                continue
            actual, exact = pair
            is_near = close_numbers(actual, exact, case.rtol, case.atol + 0.5001 * 10.0**-decimals)
            is_right = close_numbers(actual, exact, case.rtol, case.atol)
            if (is_right | (is_near & _stop_at(actual, decimals))).all():
                return target
        return None

    return undo


def wrong_parts(expectations: Expectations) -> Iterator[Slip]:
    """One part may be wrong in its own way while the others show a known mistake."""

    if not expectations.measure and len(expectations.parts) > 1:
        for part, name in enumerate(expectations.parts):
            undo = functools.partial(_with_part_right, expectations, part=part)
            yield Slip("", f"Apart from that, look at the {name}.", 0, undo, alone=False)


def _with_part_right(expectations: Expectations, case: Case, got: Outcome, part: int) -> Value:
    parts = list(expectations.split(got.value, case.expected))
    parts[part] = expectations.split(case.expected, case.expected)[part]
    if isinstance(case.expected, Labelled):
        return Labelled(case.expected.kind, case.expected.labels, parts)
    return parts


def miscounts(tried: Sequence[Trial], rows: Numbers, mistakes: Sequence[int]) -> Iterator[Slip]:
    """A known mistake that leaves a term out shows what that term is worth."""
    if len({case.size for case, _ in tried}) < 2 or not all(case.size for case, _ in tried):
        return  # With only one n, a factor of n cannot be told from a constant.

    def slip(name: str, text: str, formula: Formula, mistake: int | None = None) -> Slip:
        return Slip(name, text, SLIP_CREDIT, undoing(formula, mistake), exact=True)

    text = "It is n times too large, for n data. Is there a sum where a mean should be?"
    yield slip("n times too large", text, lambda actual, right, mistaken, n: actual / n)
    text = "It is n times too small, for n data. Is there a mean where a sum should be?"
    yield slip("n times too small", text, lambda actual, right, mistaken, n: actual * n)
    too_often = (
        "One term counts n times too often, for n data. A single number that is added to an "
        "array inside a sum is added for every element."
    )
    once = "One term counts once, and should count n times: once for each of the data."
    for number in mistakes:
        if rows.scaling(number) == TERM:
            yield slip("a term counts n times", too_often, _less_repeats, number)
            yield slip("a term counts once", once, _with_repeats, number)


def _less_repeats(actual: Array, right: Array, without_term: Array, n: int) -> Array:
    return actual - (n - 1) * (right - without_term)


def _with_repeats(actual: Array, right: Array, without_term: Array, n: int) -> Array:
    return actual + (right - without_term) * (n - 1) / n


def _without_factor(actual: Array, right: Array, mistaken: Array, n: int) -> Array:
    return np.where(mistaken == right, actual, actual * right / mistaken)


def _without_altered_term(actual: Array, right: Array, mistaken: Array, n: int) -> Array:
    return actual - mistaken + right


def pairs(
    expectations: Expectations, rows: Numbers, mistakes: Sequence[int]
) -> Iterator[tuple[Slip, list[int]]]:
    """Each known mistake as a slip, with the mistakes that could be made beside it.

    A factor of the whole result goes with any other sort of mistake, and two terms go together.
    Any other product or sum is more likely to be a third mistake that nobody has listed.
    """
    scalings = {number: rows.scaling(number) for number in mistakes}
    terms = [number for number in mistakes if scalings[number] == TERM]
    may_add = len(terms) > 1 and not rows.is_one_term_off(mistakes)
    for number, scaling in scalings.items():
        if scaling:
            undo = undoing(_without_factor, number)
            partners = [other for other in mistakes if scalings[other] not in (scaling, None, TERM)]
            if scaling != COUNT:  # An altered term may hold an n of its own.
                partners += terms
        elif number in terms and may_add:
            undo = undoing(_without_altered_term, number)
            partners = [other for other in terms if other > number]
        else:
            continue
        mistake = expectations.mistakes[number]
        text = f"Its results are those of two mistakes together. {mistake.text}"
        yield Slip(mistake.name, text, mistake.credit, undo, mistake.section, exact=True), partners
