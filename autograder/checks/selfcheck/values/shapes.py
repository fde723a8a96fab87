"""Ways to take the right result out of the wrong packaging. Each gives None where it cannot.

The expected value lends its form. Every number and text that comes out is the student's own.
"""

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from .comparing import close, numbers, pieces, refilled
from .labelled import by_label, columns_of, unlabelled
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


def labels_in(value: Value) -> Iterator[list[str]]:
    """The labels of each table in a value, and of its columns."""
    if isinstance(value, Labelled):
        yield value.labels
        value = value.items
    if isinstance(value, list):
        for item in value:
            yield from labels_in(item)


def groups_in(value: Value) -> Iterator[list[str]]:
    """The distinct cells of each column in a value, in the order that grouping by it gives."""
    items = value.items if isinstance(value, Labelled) else value
    if isinstance(items, np.ndarray):
        yield [label_of(number) for number in np.unique(items)]
    elif isinstance(items, list):
        yield sorted({item for item in items if isinstance(item, str)})
        for item in items:
            yield from groups_in(item)


def with_labels(actual: Value, expected: Value, known: Sequence[list[str]]) -> Value:
    """Bare values, or merely numbered ones, under labels that are `known` without any work."""
    if len(set(map(label_of, cells(actual)))) < 2:
        return None  # Then the labels would be the whole answer.
    if any(labels and labels not in known for labels in labels_in(expected)):
        return None
    return _under_labels(actual, expected)


def _under_labels(actual: Value, expected: Value) -> Value:
    if not isinstance(expected, Labelled) or expected.typed:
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
        _under_labels(item, model) if isinstance(model, Labelled) else item
        for item, model in zip(items, expected.items, strict=True)
    ]
    return Labelled(expected.kind, expected.labels, inner)


def first_columns_as_labels(actual: Value, expected: Value) -> Value:
    """A DataFrame as it was before `reset_index`."""
    columns = list(columns_of(actual).values())
    count = len(columns) - max(1, len(columns_of(expected)))
    if not isinstance(actual, Labelled) or count < 1:
        return None
    labels = [label_of(row) for row in zip(*(c.items for c in columns[:count]), strict=True)]
    rest: list[Value] = [replace(column, labels=labels) for column in columns[count:]]
    return Labelled(FRAME, actual.keys[count:], rest)


def labels_as_first_column(actual: Value, expected: Value) -> Value:
    """A Series or a DataFrame as it is after `reset_index`."""
    given, wanted = columns_of(actual), columns_of(expected)
    if not given or len(wanted) != len(given) + 1:
        return None
    first, *others = wanted
    labels: list[Value] = list(next(iter(given.values())).keys)
    if isinstance(wanted[first].items, np.ndarray):
        labels = [from_text(label, None) for label in labels]
    columns: list[Value] = [replace(column, labels=[]) for column in given.values()]
    names = others if len(given) == 1 else list(given)
    return Labelled(FRAME, [first, *names], [Labelled(SERIES, [], labels), *columns])


def rows_reordered(actual: Value, expected: Value) -> Value:
    """A table's rows, in the order of the expected ones."""
    if not isinstance(expected, Labelled) or not columns_of(expected):
        return None
    if expected.kind == SERIES:
        items = by_label(actual, replace(expected, ordered=False))
        return None if items is None else replace(expected, items=items)
    models: list[Value] = [replace(each, ordered=False) for each in columns_of(expected).values()]
    columns = by_label(actual, replace(expected, items=models))
    if columns is None or len(columns) != len(models):
        return None
    return replace(expected, items=list(map(rows_reordered, columns, models)))


def first_item(actual: Value, expected: Value) -> Value:
    """The first item of a tuple of unlike things, such as all that `lstsq` returns."""
    if not isinstance(actual, list) or all(isinstance(item, str) for item in actual):
        return None  # Several texts are several guesses.
    return actual[0]
