"""Ways to take the right result out of the wrong packaging. Each gives None where it cannot.

The expected value lends its form. Every number and text that comes out is the student's own.
"""

import ast
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from .comparing import close, numbers, pieces, refilled
from .labelled import by_label, unlabelled
from .plain import DICT, FRAME, MAX_ITEMS, SERIES, Labelled, Value, cells, label_of, plain

Unpacking = Callable[[Value, Value], Value]
"""Takes the actual value and the expected one."""


def in_item(unpack: Unpacking, position: int, count: int) -> Unpacking:
    """Apply an unpacking to one of a tuple's `count` items, and leave the others."""

    def unpack_item(actual: Value, expected: Value) -> Value:
        like = expected
        if isinstance(expected, Labelled):
            actual, like = by_label(actual, expected), expected.items
        items, models = pieces(actual, count), pieces(like, count)
        if items is None or models is None:
            return None
        if (item := unpack(items[position], models[position])) is None:
            return None
        mended = [*items[:position], item, *items[position + 1 :]]
        return replace(expected, items=mended) if isinstance(expected, Labelled) else mended

    return unpack_item


def in_order(order: Sequence[int]) -> Unpacking:
    """Take the items of a tuple in this order."""

    def reorder(actual: Value, expected: Value) -> Value:
        items = pieces(actual, len(order))
        return None if items is None else plain([items[position] for position in order])

    return reorder


def backwards(actual: Value, expected: Value) -> Value:
    """The items in reverse order."""
    actual = unlabelled(actual)
    if isinstance(actual, np.ndarray):
        return np.atleast_1d(actual.squeeze())[::-1]
    return actual[::-1] if isinstance(actual, list) else None


def columns_backwards(actual: Value, expected: Value) -> Value:
    """A matrix's columns in reverse order."""
    actual = unlabelled(actual)
    return actual[:, ::-1] if isinstance(actual, np.ndarray) and actual.ndim == 2 else None


def transposed(actual: Value, expected: Value) -> Value:
    """Rows for columns."""
    if isinstance(actual, Labelled) and isinstance(expected, Labelled):
        rows, first = unlabelled(actual), next(iter(actual.items), None)
        if actual.kind != FRAME or not isinstance(first, Labelled):
            return None
        if not isinstance(rows, np.ndarray) or rows.shape != (len(first.items), len(actual.items)):
            return None
        return Labelled(FRAME, first.labels, [Labelled(SERIES, actual.labels, row) for row in rows])
    actual = unlabelled(actual)
    return actual.T if isinstance(actual, np.ndarray) else None


def regrouped(actual: Value, expected: Value) -> Value:
    """The same numbers in the same order, in the expected shape."""
    if isinstance(actual, Labelled) or isinstance(expected, Labelled):
        return None
    if not all(isinstance(cell, float) for each in (actual, expected) for cell in cells(each)):
        return None
    flat = np.array(list(cells(actual)))
    return refilled(expected, flat) if len(flat) == len(list(cells(expected))) else None


def from_per_cent(actual: Value, expected: Value) -> Value:
    """Fractions, where they were given in per cent."""
    if isinstance(actual, str):
        actual = from_text(actual.strip().removesuffix("%"), None)
    return _rescaled(actual, expected, 0.01)


def to_per_cent(actual: Value, expected: Value) -> Value:
    """Per cent, where fractions were given."""
    return _rescaled(actual, expected, 100)


def _rescaled(actual: Value, expected: Value, factor: float) -> Value:
    if (pair := numbers(actual, expected)) is None:
        return None
    given, wanted = pair
    fractions = wanted if factor < 1 else given
    # Under a wide `atol`, a hundredth of almost anything would pass for a small fraction.
    if (np.abs(fractions) > 1).any() or not close(given * factor, wanted, 0.02, 0):
        return None
    return refilled(expected, given * factor)


def from_text(actual: Value, expected: Value) -> Value:
    """The numbers that text spells."""
    if isinstance(actual, list) and len(actual) <= MAX_ITEMS:
        return plain([from_text(item, None) if isinstance(item, str) else item for item in actual])
    if not isinstance(actual, str):
        return None
    try:
        return plain(ast.literal_eval(actual.strip()))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None


def from_dict(actual: Value, expected: Value) -> Value:
    """A dict's values, where a sequence was asked for."""
    if isinstance(actual, Labelled) and actual.kind == DICT and not isinstance(expected, Labelled):
        return plain(actual.items)
    return None


def with_labels(actual: Value, expected: Value) -> Value:
    """Bare values, or merely numbered ones, under the expected labels."""
    if not isinstance(expected, Labelled):
        return None
    if isinstance(actual, Labelled) and actual.labels:
        return None
    bare = unlabelled(actual)
    if isinstance(bare, np.ndarray) and expected.kind == FRAME:
        bare = bare.T
    items = pieces(bare, len(expected.items))
    if items is None:
        return None
    inner = [
        with_labels(item, model) if isinstance(model, Labelled) else item
        for item, model in zip(items, expected.items, strict=True)
    ]
    return Labelled(expected.kind, expected.labels, inner)


def first_column_as_labels(actual: Value, expected: Value) -> Value:
    """A DataFrame as it was before `reset_index`."""
    columns = _columns(actual)
    if not isinstance(actual, Labelled) or len(columns) < 2:
        return None
    labels = [label_of(cell) for cell in columns[0].items]
    rest: list[Value] = [Labelled(SERIES, labels, column.items) for column in columns[1:]]
    return Labelled(FRAME, actual.labels[1:], rest)


def rows_reordered(actual: Value, expected: Value) -> Value:
    """A DataFrame's rows, in the order that the expected first column has."""
    given, wanted = _columns(actual), _columns(expected)
    if not isinstance(actual, Labelled) or not isinstance(expected, Labelled):
        return None
    if not given or not wanted or expected.keys[0] not in actual.keys:
        return None
    keys = [str(cell) for cell in given[actual.keys.index(expected.keys[0])].items]
    position = {key: index for index, key in enumerate(keys)}
    order = [position.get(str(cell), -1) for cell in wanted[0].items]
    if sorted(order) != list(range(len(keys))):
        return None
    reordered = [plain([column.items[index] for index in order]) for column in given]
    return Labelled(FRAME, actual.labels, reordered) if not wanted[0].labels else None


def _columns(frame: Value) -> list[Labelled]:
    """A DataFrame's columns, or none if it is anything else."""
    if not isinstance(frame, Labelled) or frame.kind != FRAME:
        return []
    columns = [column for column in frame.items if isinstance(column, Labelled)]
    is_whole = len(columns) == len(frame.items) and len({len(c.items) for c in columns}) == 1
    return columns if is_whole else []


def first_item(actual: Value, expected: Value) -> Value:
    """The first item of a tuple of unlike things, such as all that `lstsq` returns."""
    if not isinstance(actual, list) or all(isinstance(item, str) for item in actual):
        return None  # Several texts are several guesses.
    return actual[0]
