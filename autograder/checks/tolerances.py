"""The tolerances of one case: those that are stated, or else those that suit the right result."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from autograder.checks.selfcheck.kinds import Kind, Random
from autograder.checks.selfcheck.questions.calls import Input
from autograder.checks.selfcheck.values.arguments import Call, call, result_or_none
from autograder.checks.selfcheck.values.comparing import numbers, pieces
from autograder.checks.selfcheck.values.plain import Array, Value, is_pandas, items_of
from autograder.checks.specification import Cases, Check, Tolerance

ATOL = 1e-9
SINGLE_RTOL, SINGLE_ATOL = 1e-4, 1e-5  # for float32, which holds seven digits

_SHARE_OF_SMALLEST = 1e-4  # the most that `atol` may be of a number that is really there
_ROUNDING = 1e-14  # of the largest number, beside which anything smaller is lost
_NUDGE, _NUDGES = 1e-12, 6


def tolerances(
    check: Check, kind: Kind, group: Cases, given: Input, expected: Value
) -> tuple[float, float]:
    """`rtol` and `atol` for one input of a group, on which the reference gives `expected`."""
    rtol = _stated(check.rtol if group.rtol is None else group.rtol, given)
    atol = _stated(check.atol if group.atol is None else group.atol, given)
    is_compared_as_it_is = not (check.measure or kind.parts or isinstance(kind, Random))
    if rtol is None and is_compared_as_it_is:
        rtol = _default_rtol(check, kind, given, expected)
    if atol is None and is_compared_as_it_is:
        atol = _default_atol(check, kind, given, expected)
    return kind.rtol if rtol is None else rtol, ATOL if atol is None else atol


def _stated(tolerance: Tolerance | None, given: Input) -> float | None:
    return float(call(tolerance, given.arguments())) if callable(tolerance) else tolerance


def _default_rtol(check: Check, kind: Kind, given: Input, expected: Value) -> float:
    """Never so wide that a whole number could pass for the next, as far as a float can tell."""
    sizes = _sizes(expected)
    if _is_single_precision(sizes, given.arguments()):
        return SINGLE_RTOL
    if sizes.max(initial=0) >= 2**53:  # Every float this large is whole, so its type must tell.
        result = call(check.reference, given.arguments()) if type(kind) is Kind else check.reference
        if isinstance(result, int | np.integer):
            return _ROUNDING
    whole = sizes[(sizes == np.round(sizes)) & (sizes < 2**53)]
    return float(np.clip(0.25 / whole.max(initial=1), _ROUNDING, kind.rtol))


def _default_atol(check: Check, kind: Kind, given: Input, expected: Value) -> float:
    """Never so wide that 0 could pass for a tiny number, unless that is only rounding error."""
    sizes, arguments = _sizes(expected), given.arguments()
    if _is_single_precision(sizes, arguments):
        scale = sizes.max(initial=0)
        return SINGLE_ATOL if scale == 0 or scale > SINGLE_ATOL else _bound(sizes)
    items = items_of(expected)
    parts = pieces(items, len(check.parts)) if check.parts else None
    bound = min(_bound(_sizes(part)) for part in parts or [expected])
    if bound < ATOL:
        for nudged in _nudged(arguments):
            other = result_or_none(kind.read_model, Call(check.reference, nudged))
            if _holds_rounding_error(expected, other):
                return ATOL
    return bound


def _bound(sizes: Array) -> float:
    lost = _ROUNDING * sizes.max(initial=0)
    smallest = sizes[sizes > lost].min(initial=np.inf)
    return float(min(ATOL, max(lost, _SHARE_OF_SMALLEST * smallest)))


def _sizes(value: Value) -> Array:
    pair = numbers(value, value)
    return np.abs(pair[0][np.isfinite(pair[0])]) if pair else np.empty(0)


def _is_single_precision(sizes: Array, arguments: Call) -> bool:
    """A result shows it by numbers that use the last bits of a float32, and no more."""
    if any(str(getattr(each, "dtype", "")).endswith("float32") for each in arguments.all()):
        return True
    digits = np.frexp(sizes[sizes != np.round(sizes)])[0] * 2**24
    return bool((digits % 1 == 0).all() and (digits % 16 != 0).any())


def _holds_rounding_error(expected: Value, after_nudge: Value) -> bool:
    """A number stands for 0 if it changes wholly when the inputs change in their last digits."""
    pair = numbers(after_nudge, expected)
    if pair is None:
        return False
    moved, right = (each[np.isfinite(pair[1]) & (pair[1] != 0)] for each in pair)
    return bool(((np.abs(right) < ATOL) & (np.abs(moved - right) > 0.1 * np.abs(right))).any())


def _nudged(arguments: Call) -> Iterator[Call]:
    """Arrays of whole numbers may be labels, so they change only if nothing else can."""
    rng = np.random.default_rng(0)
    kinds = "f" if any(_dtype_kinds(each) & {"f"} for each in arguments.all()) else "iu"

    def nudge(thing: Any) -> Any:
        if is_pandas(thing) and thing.ndim == 2:
            return thing.apply(nudge)
        if not _dtype_kinds(thing) & set(kinds):
            return thing
        nudged = thing * (1 + _NUDGE * np.asarray(rng.normal(size=np.shape(thing))))
        return nudged.tolist() if isinstance(thing, list) else nudged

    for _ in range(_NUDGES if arguments.all() else 0):
        yield arguments.changed(nudge)


def _dtype_kinds(thing: Any) -> set[str]:
    if is_pandas(thing) and thing.ndim == 2:
        return {dtype.kind for dtype in thing.dtypes}
    if isinstance(thing, list) and all(isinstance(item, int | float) for item in thing):
        return {np.asarray(thing).dtype.kind}
    if isinstance(thing, np.ndarray) or is_pandas(thing):
        return {thing.dtype.kind}
    return {"f"} if isinstance(thing, float) else set()
