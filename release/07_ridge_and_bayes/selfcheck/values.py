"""Whatever a student's function returns, reduced to plain numbers that can be compared."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

MAX_NUMBERS = 200_000
MAX_ITEMS = 1000  # in a sequence whose items differ in shape
MAX_DEPTH = 6


@dataclass(frozen=True)
class Other:
    """Something that is not numbers or text. It equals no expected value."""

    kind: str


Array: TypeAlias = NDArray[np.float64]
Value: TypeAlias = "float | str | Array | list[Value] | Other | None"
"""A list stands for a sequence whose items differ in shape."""


def plain(thing: Any, depth: int = 0) -> Value:
    """Reduce lists, tuples, matrices, pandas objects and numbers of any type to a `Value`."""
    if thing is None or isinstance(thing, Other):
        return thing
    if isinstance(thing, str):
        return str(thing)[:1000]
    if isinstance(thing, Iterator | range):
        thing = list(itertools.islice(thing, MAX_NUMBERS + 1))
    if depth > MAX_DEPTH or isinstance(thing, Mapping | set | bytes):
        return Other(type(thing).__name__)
    try:
        array = np.asarray(thing)
    except ValueError:  # items of different shapes
        items = [plain(item, depth + 1) for item in itertools.islice(thing, MAX_ITEMS + 1)]
        return items if count_items(items) <= MAX_ITEMS else Other("very long sequence")
    if is_too_large(array.shape):
        return Other("very large array")
    if array.dtype.kind == "c" and not array.imag.any():
        array = array.real
    if array.dtype.kind in "biuf":
        return float(array) if array.ndim == 0 else np.array(array, dtype=np.float64)
    if array.ndim:
        items = [plain(item, depth + 1) for item in (thing if type(thing) is tuple else array)]
        if all(isinstance(item, float) for item in items):
            return np.array(items)
        return items if count_items(items) <= MAX_ITEMS else Other("very long sequence")
    try:
        return float(thing)  # a Fraction, a Decimal or a SymPy number
    except (TypeError, ValueError, OverflowError):
        return Other(type(thing).__name__)


def count_items(value: Value) -> int:
    """How many items the lists in a value hold, at every depth. An array counts as one."""
    return len(value) + sum(map(count_items, value)) if isinstance(value, list) else 0


def is_too_large(shape: Sequence[int]) -> bool:
    """An empty array can still have too many rows to loop over."""
    return math.prod(max(1, length) for length in shape) > MAX_NUMBERS


def pieces(value: Value, count: int) -> list[Value] | None:
    """The items of a sequence, if it has `count` of them."""
    if isinstance(value, np.ndarray):
        rows = value if len(value) == count else value.squeeze()
        value = [plain(row) for row in rows] if rows.ndim and len(rows) == count else None
    elif count == 1 and isinstance(value, float):
        value = [value]
    return value if isinstance(value, list) and len(value) == count else None


def numbers(actual: Value, expected: Value) -> tuple[Array, Array] | None:
    """Both as flat arrays, if they have the same form. Axes of length one do not count."""
    if isinstance(actual, float | np.ndarray) and isinstance(expected, float | np.ndarray):
        same_shape = np.squeeze(actual).shape == np.squeeze(expected).shape
        return (np.ravel(actual), np.ravel(expected)) if same_shape else None
    if isinstance(actual, str) and isinstance(expected, str) and actual == expected:
        return np.empty(0), np.empty(0)
    ragged = expected if isinstance(expected, list) else actual
    if not isinstance(ragged, list):
        return None
    left, right = pieces(actual, len(ragged)), pieces(expected, len(ragged))
    if left is None or right is None:
        return None
    found = [(np.empty(0), np.empty(0))]
    for pair in map(numbers, left, right):
        if pair is None:
            return None
        found.append(pair)
    return np.concatenate([a for a, _ in found]), np.concatenate([e for _, e in found])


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
    with np.errstate(all="ignore"):
        near = np.isfinite(e) & (np.abs(a - e) <= atol + rtol * np.abs(e))
    return bool(near.all() or (near | (a == e) | (np.isnan(a) & np.isnan(e))).all())


def is_finite(value: Value) -> bool:
    """Whether the value is made of numbers, none of them infinite or NaN."""
    pair = numbers(value, value)
    return pair is not None and bool(np.isfinite(pair[0]).all())


def form(value: Value) -> str:
    """What kind of thing it is, in words."""
    if isinstance(value, np.ndarray) and value.size != 1:
        return f"{len(value)} numbers" if value.ndim == 1 else f"an array of shape {value.shape}"
    if isinstance(value, list):
        return f"a sequence of {len(value)} items"
    if isinstance(value, Other):
        return f"a value of type `{value.kind[:40]}`"
    return "`None`" if value is None else "text" if isinstance(value, str) else "one number"


def show(value: Value) -> str:
    """A value as short text, for a hint."""
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, Other):
        return f"<{value.kind[:40]}>"
    if isinstance(value, np.ndarray | list):
        shown = [show(plain(item)) for item in value[:12]]
        if len(value) > 12:
            shown.append("...")
        text = f"[{', '.join(shown)}]"
        return text if len(text) <= 400 else text[:400] + " ..."
    return repr(value)
