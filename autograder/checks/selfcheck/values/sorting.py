"""Lists whose order does not count. Both sides are sorted alike, and then compared as usual."""

from collections.abc import Set
from typing import Any

import numpy as np

from .labelled import unlabelled
from .plain import Labelled, Value, plain


def in_standard_order(result: Any) -> Value:
    """The items of a list, an array, a set or a Series, sorted. Each item stays as it is."""
    value = unlabelled(plain(list(result) if isinstance(result, Set) else result))
    if not isinstance(value, list | np.ndarray):
        return value
    return plain(sorted(value, key=_sort_key))


def _sort_key(item: Value) -> tuple[Any, ...]:
    """Its first entry keeps items of different types from being compared."""
    if isinstance(item, float):
        # Rounding error must not decide between two rows that start with the same number.
        return ("nan",) if np.isnan(item) else ("number", float(f"{item:.9g}"))
    if isinstance(item, str):
        return "text", item.strip().casefold(), item
    if isinstance(item, Labelled):
        return "dict", sorted(zip(item.keys, map(_sort_key, item.items), strict=False))
    if isinstance(item, list | np.ndarray):
        return "list", [_sort_key(each) for each in item]
    return ("other",)
