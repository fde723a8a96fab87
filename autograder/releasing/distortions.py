"""Changes to a right result: some that make it wrong, and one that leaves its meaning alone."""

import numbers
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from autograder.checks.selfcheck.values.plain import is_pandas

_ROUNDING = 1 + 1e-14


class Inapplicable(Exception):
    """The change would leave this result as it is, or cannot be made to it."""


def filled(result: Any, number: float) -> Any:
    """Junk of the same form: `number` for every number, and a fruit for every text."""
    was_junk_already = True

    def fill(item: Any) -> Any:
        nonlocal was_junk_already
        if isinstance(item, str):
            was_junk_already = False
            return "banana"
        is_number = isinstance(item, numbers.Number | np.bool_)
        if is_number or (isinstance(item, np.ndarray) and item.dtype.kind in "biuf"):
            was_junk_already &= bool(np.all(item == number))
            return np.full(np.shape(item), number)[()]
        return item

    junk = _for_each_item(fill, result)
    if was_junk_already:
        raise Inapplicable
    return junk


def without_last_part(result: Any) -> Any:
    """Less its last item, row or entry."""
    if is_pandas(result) and len(result):
        return result.iloc[:-1]
    if isinstance(result, Mapping) and result:
        return dict(list(result.items())[:-1])
    is_array = isinstance(result, np.ndarray) and result.ndim > 0
    if (is_array or isinstance(result, list | tuple | set)) and len(result):
        return list(result)[:-1]
    raise Inapplicable


def without_last_column(result: Any) -> Any:
    """A table or a matrix, less its last column."""
    if getattr(result, "ndim", 0) != 2:
        raise Inapplicable
    return result.iloc[:, :-1] if is_pandas(result) else result[:, :-1]


def repackaged(result: Any) -> Any:
    """In lists and Python's own numbers, with another rounding error."""

    def repackage(item: Any) -> Any:
        if not isinstance(item, float | np.ndarray | np.generic):
            return item
        array = np.asarray(item)
        if array.dtype == np.float64:
            array = np.where(array == np.round(array), array, array * _ROUNDING)
        return array.tolist() if array.size and array.dtype.kind in "biuf" else item

    return result.copy() if is_pandas(result) else _for_each_item(repackage, result)


def _for_each_item(change: Callable[[Any], Any], result: Any) -> Any:
    if is_pandas(result):
        return result.map(change)
    if isinstance(result, Mapping):
        return {key: _for_each_item(change, item) for key, item in result.items()}
    if isinstance(result, list | tuple):
        return [_for_each_item(change, item) for item in result]
    return change(result)
