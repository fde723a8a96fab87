"""Whether two values agree, and how their forms differ if they cannot be compared."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .labelled import by_label, label_difference, unlabelled
from .plain import DICT, Array, Labelled, Value, form, plain


def pieces(value: Value, count: int) -> list[Value] | None:
    """The items of a sequence, if it has `count` of them."""
    if isinstance(value, Labelled):
        value = unlabelled(value)
    if isinstance(value, np.ndarray):
        rows = value if len(value) == count else value.squeeze()
        value = [plain(row) for row in rows] if rows.ndim and len(rows) == count else None
    elif count == 1 and isinstance(value, float | str):
        value = [value]
    return value if isinstance(value, list) and len(value) == count else None


def _leaves(actual: Value, expected: Value) -> Iterator[tuple[Value, Value]]:
    """The corresponding pieces of two values, as far down as their forms agree."""
    if isinstance(expected, Labelled):
        items = by_label(actual, expected)
        yield from [(actual, expected)] if items is None else _leaves(items, expected.items)
        return
    if isinstance(actual, Labelled) and actual.kind != DICT:
        actual = unlabelled(actual)
    ragged = expected if isinstance(expected, list) else actual
    if isinstance(ragged, list):
        left, right = pieces(actual, len(ragged)), pieces(expected, len(ragged))
        if left is not None and right is not None:
            for pair in zip(left, right, strict=True):
                yield from _leaves(*pair)
            return
    yield actual, expected


def are_like_numbers(actual: Value, expected: Value) -> bool:
    """Whether both are numbers of one shape. Axes of length one do not count."""
    if isinstance(actual, float | np.ndarray) and isinstance(expected, float | np.ndarray):
        return np.squeeze(actual).shape == np.squeeze(expected).shape
    return False


def numbers(actual: Value, expected: Value) -> tuple[Array, Array] | None:
    """Both as flat arrays, if they have the same form and any text in them is the same."""
    if isinstance(actual, float) and isinstance(expected, float):  # by far the commonest
        return np.array([actual]), np.array([expected])
    if isinstance(actual, np.ndarray) and isinstance(expected, np.ndarray):
        is_alike = actual.squeeze().shape == expected.squeeze().shape
        return (actual.ravel(), expected.ravel()) if is_alike else None
    given: list[Array] = [np.empty(0)]
    wanted: list[Array] = [np.empty(0)]
    for a, e in _leaves(actual, expected):
        if isinstance(a, str) and isinstance(e, str) and a == e:
            continue
        if not are_like_numbers(a, e):
            return None
        given.append(np.ravel(np.asarray(a)))
        wanted.append(np.ravel(np.asarray(e)))
    return np.concatenate(given), np.concatenate(wanted)


def refilled(like: Value, flat: Array) -> Value:
    """The reverse of `numbers`: a value with the form of `like`, holding the numbers `flat`."""
    used = 0

    def fill(value: Value) -> Value:
        nonlocal used
        if isinstance(value, Labelled):
            return Labelled(value.kind, value.labels, fill(value.items))  # type: ignore[arg-type]
        if isinstance(value, list):
            return [fill(item) for item in value]
        if not isinstance(value, float | np.ndarray):
            return value
        start, used = used, used + np.size(value)
        return plain(flat[start:used].reshape(np.shape(value)))

    return fill(like)


def close(actual: Value, expected: Value, rtol: float, atol: float) -> bool:
    """Whether every number is within `atol + rtol * |expected|`. Equal inf or nan counts."""
    if isinstance(actual, float) and isinstance(expected, float):
        if not math.isfinite(expected):
            return actual == expected or (math.isnan(actual) and math.isnan(expected))
        return abs(actual - expected) <= atol + rtol * abs(expected)
    pair = numbers(actual, expected)
    if pair is None:
        return False
    a, e = pair
    # Most comparisons in the search for a mistake fail, and the first number tells so quickly.
    if len(a) and not close(float(a[0]), float(e[0]), rtol, atol):
        return False
    return bool(close_numbers(a, e, rtol, atol).all())


def close_numbers(actual: Array, expected: Array, rtol: float, atol: float) -> NDArray[np.bool_]:
    """`close`, number by number."""
    with np.errstate(all="ignore"):
        near = np.isfinite(expected) & (np.abs(actual - expected) <= atol + rtol * np.abs(expected))
    agree: NDArray[np.bool_] = near | (actual == expected) | (np.isnan(actual) & np.isnan(expected))
    return agree


def is_finite(value: Value) -> bool:
    """Whether the value is made of numbers, none of them infinite or NaN."""
    pair = numbers(value, value)
    return pair is not None and bool(np.isfinite(pair[0]).all())


def form_difference(actual: Value, expected: Value) -> str:
    """One sentence on the first place where the forms differ. Empty if they are the same."""
    for a, e in _leaves(actual, expected):
        if are_like_numbers(a, e) or (isinstance(a, str) and isinstance(e, str)):
            continue
        if isinstance(a, Labelled) and isinstance(e, Labelled):
            is_comparable = a.kind == e.kind or DICT in (a.kind, e.kind)
            if is_comparable:
                return label_difference(a, e)
        verb = "gives" if e is expected else "holds"
        return f"It {verb} {form(a)} where {form(e)} should be."
    return ""
