"""What a slip is, and those that need no module of their own: each comes with a way to undo it."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..kinds import Variable
from ..kinds.function import PACKAGING_CREDIT, SLIP_CREDIT
from ..questions.calls import Case, Outcome
from ..questions.expectations import Expectations, Trial
from ..questions.reruns import BROADCAST, GLOBAL
from ..values.comparing import close, close_numbers, numbers
from ..values.labelled import unlabelled
from ..values.plain import Array, Labelled, Value, cells, plain

_MOST_DECIMALS = 8
_ENOUGH_NUMBERS = 3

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
    open_credit: float = 0  # what it earns if a person finds that it was made


def unless_by_chance(
    slip: Slip, expectations: Expectations, right: Value, enough: int = _ENOUGH_NUMBERS
) -> Slip:
    """Leave a slip to a person, if it is in a value that has too few numbers to show it.

    1/6 for 1/36 need not be a root taken, nor `(False, True)` be `(True, False)` out of order.
    """
    if not isinstance(expectations.kind, Variable):
        return slip
    sizes = {abs(cell) for cell in cells(right) if isinstance(cell, float)} - {0, 1}
    return slip if len(sizes) >= enough else replace(slip, credit=0, open_credit=slip.credit)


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


def wrong_parts(expectations: Expectations) -> Iterator[Slip]:
    """One part may be wrong in its own way while the others show a known mistake."""
    if len(expectations.parts) > 1:
        for part, name in enumerate(expectations.parts):
            undo = functools.partial(_with_part_right, expectations, part)
            yield Slip("", f"Apart from that, look at the {name}.", 0, undo, alone=False)


def _with_part_right(expectations: Expectations, part: int, case: Case, got: Outcome) -> Value:
    """The result, with the right one's part in place of its own."""
    parts = list(expectations.split(got.value, case.expected))
    parts[part] = expectations.split(case.expected, case.expected)[part]
    if isinstance(case.expected, Labelled):
        return Labelled(case.expected.kind, case.expected.labels, parts)
    return parts


def returns_an_argument(trial: Trial) -> bool:
    """Whether the result is an input, unchanged. That is no work, however like the right one."""
    case, got = trial
    return any(close(got.value, plain(argument), 0, 0) for argument in case.input.arguments().all())


def off_by_one(tried: Sequence[Trial]) -> Iterator[Slip]:
    """A range that starts or stops one place off, in a flat array that is long enough to tell."""
    lengths = [len(case.expected) for case, _ in tried if isinstance(case.expected, np.ndarray)]
    if max(lengths, default=0) < 3:
        return
    for position, end in ((0, "start"), (-1, "end")):
        text = f"It has one entry too many at the {end}. Is a range off by one?"
        yield Slip("off by one", text, SLIP_CREDIT, functools.partial(_without_entry, position))
        # Only the key could supply that entry, so this is told and earns nothing.
        text = f"One entry at the {end} is missing or left at 0. Is a range off by one?"
        yield Slip("off by one", text, 0, functools.partial(_with_entry, position))


def _without_entry(position: int, case: Case, got: Outcome) -> Value:
    flat = _flat(got.value)
    return np.delete(flat, position) if len(flat) > 1 else None


def _with_entry(position: int, case: Case, got: Outcome) -> Value:
    right = case.expected
    if not isinstance(right, np.ndarray) or right.ndim != 1 or not len(right):
        return None
    left_at_zero = right.copy()
    left_at_zero[position] = 0
    for lesser in (left_at_zero, np.delete(right, position)):
        if close(_flat(got.value), lesser, case.rtol, case.atol):
            return right
    return None


def _flat(value: Value) -> Array:
    bare = unlabelled(value)
    return np.ravel(bare) if isinstance(bare, float | np.ndarray) else np.empty(0)


def roundings(expectations: Expectations, tried: Sequence[Trial]) -> Iterator[Slip]:
    """Rounding is claimed only of numbers that all stop at a decimal place."""
    wrong, right = [np.empty(0)], [np.empty(0)]
    for case, got in tried:
        if (pair := numbers(got.value, case.expected)) is None:
            return
        actual, expected = pair
        is_wrong = ~close_numbers(actual, expected, case.rtol, case.atol)
        wrong.append(actual[is_wrong])
        right.append(expected[is_wrong & np.isfinite(expected)])
    # One of a value's parts does not vouch for another. Each is also looked at alone.
    has_pieces = bool(expectations.parts or expectations.columns)
    pick = np.min if has_pieces and isinstance(expectations.kind, Variable) else np.max
    sizes = np.abs(np.concatenate(right))
    size = pick(sizes) if len(sizes) else 0
    suspects = np.concatenate(wrong)
    places = (places for places in range(_MOST_DECIMALS + 1) if _stop_at(suspects, places).all())
    decimals = next(places, None)
    # With fewer digits left than this, many wrong values would pass for rounded ones.
    if decimals is not None and size * 10**decimals >= 10:
        text = "The numbers are rounded. Give them as they are, and round only to print."
        yield Slip("rounded", text, PACKAGING_CREDIT, functools.partial(_unrounded, decimals))


def _stop_at(values: Array, decimals: int) -> NDArray[np.bool_]:
    with np.errstate(all="ignore"):
        return close_numbers(np.round(values, decimals), values, 1e-14, 0)


def _unrounded(decimals: int, case: Case, got: Outcome) -> Value:
    """The right result, or that of a known mistake, if rounding it gives the answer's."""
    for target in (case.expected, *(each.value for each in case.mistaken)):
        if (pair := numbers(got.value, target)) is None:
            continue
        actual, exact = pair
        half_step = 0.5001 * 10.0**-decimals
        # Where the tolerance allows for such rounding, what lies beyond it is another error.
        is_coarse = half_step > case.atol + case.rtol * np.abs(exact)
        is_near = is_coarse & close_numbers(actual, exact, case.rtol, case.atol + half_step)
        is_right = close_numbers(actual, exact, case.rtol, case.atol)
        if (is_right | (is_near & _stop_at(actual, decimals))).all():
            return target
    return None
