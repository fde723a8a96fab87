"""Slips in which the right result comes in the wrong packaging, such as transposed or as text.

Each unpacking takes the actual value and the expected one, and gives None where it does not apply.
The expected value lends its form. Every number and text that comes out is the student's own.
"""

import ast
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..kinds.function import PACKAGING_CREDIT, SLIP_CREDIT
from ..questions.calls import Case, Outcome
from ..questions.expectations import Expectations, Trial
from ..values.comparing import close, numbers, pieces, refilled
from ..values.labelled import by_label, columns_of, in_order_of, rows_of, unlabelled
from ..values.plain import (
    DICT,
    FRAME,
    MAX_ITEMS,
    SERIES,
    Labelled,
    Value,
    cells,
    items_of,
    label_of,
    plain,
)
from .bare_values import known_labels, with_labels
from .slips import Slip, returns_an_argument, unless_by_chance

Unpacking = Callable[[Value, Value], Value]

_MOST_ITEMS = 4  # of a tuple whose items are looked at one by one
_UNPACKINGS: list[tuple[str, str, Unpacking]] = []


def packagings(expectations: Expectations, tried: Sequence[Trial]) -> Iterator[Slip]:
    """Each wrong packaging, of the whole result or of one of its items."""
    (case, got), parts = tried[0], expectations.parts
    labels = got.value.labels if isinstance(got.value, Labelled) else []
    # Parts that are labelled with each other's names are wrong, and not merely out of order.
    is_named = set(map(str.casefold, labels)) & set(map(str.casefold, parts))
    if 2 <= len(parts) <= _MOST_ITEMS and not is_named:
        text = f"The results come in the wrong order. It should be: {', '.join(parts)}."
        for order in list(itertools.permutations(range(len(parts))))[1:]:
            slip = _slip("wrong order", text, PACKAGING_CREDIT, functools.partial(_in_order, order))
            yield unless_by_chance(slip, expectations, case.expected)
    if returns_an_argument(tried[0]):
        return
    items = [f"the {part}" for part in parts]
    if not parts and isinstance(case.expected, list) and len(case.expected) <= _MOST_ITEMS:
        items = [f"item {position + 1}" for position in range(len(case.expected))]
    item_credit = 1 - (1 - PACKAGING_CREDIT) / max(1, len(parts))

    def undo(unpack: Unpacking | None, position: int | None, case: Case, got: Outcome) -> Value:
        unpack = unpack or functools.partial(with_labels, known_labels(expectations, case))
        if position is None:
            return unpack(got.value, case.expected)
        return _in_item(unpack, position, len(items), got.value, case.expected)

    # Which labels may be supplied depends on the input, so that unpacking is made for each case.
    unpackings: list[tuple[str, str, Unpacking | None]] = list(_UNPACKINGS)
    # If no result holds two different values, the labels are the whole answer.
    if any(len(set(map(label_of, cells(each.value)))) > 1 for _, each in tried):
        unpackings.append(("no labels", "The values lack their labels.", None))
    models = [case.expected, *(pieces(items_of(case.expected), len(items)) or [None] * len(items))]
    for name, text, unpack in unpackings:
        if is_named and unpack is _backwards:
            continue
        found = [Slip(name, text, PACKAGING_CREDIT, functools.partial(undo, unpack, None))]
        for position, item in enumerate(items):
            in_item = functools.partial(undo, unpack, position)
            found.append(Slip(name, f"Look at {item}. {text}", item_credit, in_item))
        reorders = unpack in (_transposed, _backwards, _columns_backwards)
        for slip, model in zip(found, models, strict=True):
            yield unless_by_chance(slip, expectations, model) if reorders else slip


def evident_packaging(trial: Trial) -> Slip | None:
    """A slip that the result's form shows, whether or not its contents are right."""
    if returns_an_argument(trial):
        return None
    case, got = trial
    for name, text, unpack in _UNPACKINGS:
        if unpack in (_from_dict, _relabelled) and unpack(got.value, case.expected) is not None:
            return _slip(name, text, PACKAGING_CREDIT, unpack)
    return None


def unpacked(expectations: Expectations, trial: Trial) -> Value:
    """The result without its evident packaging."""
    case, got = with_parts_by_name(expectations, trial)
    slip = evident_packaging((case, got))
    return slip.undo(case, got) if slip else got.value


def with_parts_by_name(expectations: Expectations, trial: Trial) -> Trial:
    """Where the key gives a tuple, an answer's labels say which part is which."""
    case, got = trial
    if isinstance(case.expected, Labelled):
        return trial
    return case, replace(got, value=in_order_of(expectations.parts, got.value))


def unsorted(expectations: Expectations, trial: Trial) -> Iterator[Slip]:
    """The right rows in the wrong order, unless they are the input's, left as they were."""
    case, got = trial
    given = [_column_cells(plain(argument)) for argument in case.input.arguments().all()]
    columns = _column_cells(got.value)
    if not expectations.sealed and not columns <= set().union(*given):
        text = "The rows are not in the order that is asked for."
        yield _slip("rows in another order", text, SLIP_CREDIT, _rows_reordered)


def _column_cells(table: Value) -> set[tuple[str, ...]]:
    """Each of a table's columns, from top to bottom."""
    columns = columns_of(table)
    return {tuple(rows_of(columns, [name])) for name in columns}


def _slip(name: str, text: str, credit: float, unpack: Unpacking) -> Slip:
    return Slip(name, text, credit, lambda case, got: unpack(got.value, case.expected))


def _packaging(name: str, text: str) -> Callable[[Unpacking], Unpacking]:
    """List an unpacking under its slip's name and text. They are tried in this file's order."""

    def listed(unpack: Unpacking) -> Unpacking:
        _UNPACKINGS.append((name, text, unpack))
        return unpack

    return listed


def _in_item(unpack: Unpacking, position: int, count: int, actual: Value, expected: Value) -> Value:
    """Unpack one of a tuple's `count` items, and leave the others."""
    like = expected
    if isinstance(expected, Labelled):
        actual, like = by_label(actual, expected), expected.items
    items, models = pieces(actual, count), pieces(like, count)
    if items is None or models is None:
        return None
    item = unpack(items[position], models[position])
    if item is None:
        return None
    mended = [*items[:position], item, *items[position + 1 :]]
    return replace(expected, items=mended) if isinstance(expected, Labelled) else mended


def _in_order(order: Sequence[int], actual: Value, expected: Value) -> Value:
    items = pieces(actual, len(order))
    return None if items is None else plain([items[position] for position in order])


@_packaging("transposed", "The result is transposed: its rows should be its columns.")
def _transposed(actual: Value, expected: Value) -> Value:
    if isinstance(actual, Labelled) and isinstance(expected, Labelled):
        rows, first = unlabelled(actual), next(iter(actual.items), None)
        if actual.kind != FRAME or not isinstance(first, Labelled):
            return None
        if not isinstance(rows, np.ndarray) or rows.shape != (len(first.items), len(actual.items)):
            return None
        return Labelled(FRAME, first.labels, [Labelled(SERIES, actual.labels, row) for row in rows])
    actual = unlabelled(actual)
    return actual.T if isinstance(actual, np.ndarray) else None


@_packaging("wrong shape", "The numbers come in the wrong shape.")
def _regrouped(actual: Value, expected: Value) -> Value:
    if isinstance(actual, Labelled) or isinstance(expected, Labelled):
        return None
    if not all(isinstance(cell, float) for each in (actual, expected) for cell in cells(each)):
        return None
    flat = np.array(list(cells(actual)))
    return refilled(expected, flat) if len(flat) == len(list(cells(expected))) else None


@_packaging("wrong order", "The items come in reverse order.")
def _backwards(actual: Value, expected: Value) -> Value:
    actual = unlabelled(actual)
    if isinstance(actual, np.ndarray):
        return np.atleast_1d(actual.squeeze())[::-1]
    return actual[::-1] if isinstance(actual, list) else None


@_packaging("wrong order", "The columns come in reverse order.")
def _columns_backwards(actual: Value, expected: Value) -> Value:
    actual = unlabelled(actual)
    return actual[:, ::-1] if isinstance(actual, np.ndarray) and actual.ndim == 2 else None


@_packaging("text for a number", "It gives text where numbers are asked for.")
def from_text(actual: Value, expected: Value) -> Value:
    """What a text stands for, if it is a literal of Python's."""
    if isinstance(actual, list) and len(actual) <= MAX_ITEMS:
        return plain([from_text(item, None) if isinstance(item, str) else item for item in actual])
    if not isinstance(actual, str):
        return None
    try:
        return plain(ast.literal_eval(actual.strip()))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None


@_packaging("per cent for a fraction", "It gives per cent, and not a fraction.")
def _from_per_cent(actual: Value, expected: Value) -> Value:
    if isinstance(actual, str):
        actual = from_text(actual.strip().removesuffix("%"), None)
    return _rescaled(actual, expected, 0.01)


@_packaging("fraction for per cent", "It gives a fraction, and not per cent.")
def _to_per_cent(actual: Value, expected: Value) -> Value:
    return _rescaled(actual, expected, 100)


def _rescaled(actual: Value, expected: Value, factor: float) -> Value:
    if (pair := numbers(actual, expected)) is None:
        return None
    given, wanted = pair
    fractions = wanted if factor < 1 else given
    # Under a wide `atol`, a hundredth of almost anything would pass for a small fraction.
    if (np.abs(fractions) > 1).any() or not close(given * factor, wanted, 0.2, 0):
        return None
    return refilled(expected, given * factor)


@_packaging("dict for a tuple", "It gives a dict where bare values are asked for.")
def _from_dict(actual: Value, expected: Value) -> Value:
    if isinstance(actual, Labelled) and actual.kind == DICT and not isinstance(expected, Labelled):
        return plain(actual.items)
    return None


@_packaging("labels written otherwise", "The labels differ in letter case, or in their levels.")
def _relabelled(actual: Value, expected: Value) -> Value:
    if not isinstance(actual, Labelled) or not isinstance(expected, Labelled):
        return None

    def bare(label: str) -> str:
        """In lower case and, of a column, only the last level, which `label_of` puts last."""
        return (label.rpartition(", ")[2] if expected.kind == FRAME else label).casefold()

    wanted = {bare(label): label for label in expected.labels}
    if len(wanted) < len(expected.labels):  # The case or the level tells two of them apart.
        return None
    labels = [wanted.get(bare(label), label) for label in actual.labels]
    return None if labels == actual.labels else replace(actual, labels=labels)


@_packaging("labels in a column", "The labels are in a column, and should be the index.")
def _first_columns_as_labels(actual: Value, expected: Value) -> Value:
    columns = list(columns_of(actual).values())
    count = len(columns) - max(1, len(columns_of(expected)))
    if not isinstance(actual, Labelled) or count < 1:
        return None
    labels = [label_of(row) for row in zip(*(c.items for c in columns[:count]), strict=True)]
    rest: list[Value] = [replace(column, labels=labels) for column in columns[count:]]
    return Labelled(FRAME, actual.keys[count:], rest)


@_packaging("labels in the index", "The labels are in the index, and should be a column.")
def _labels_as_first_column(actual: Value, expected: Value) -> Value:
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


@_packaging("returns too much", "It gives a tuple, of which only the first item is asked for.")
def _first_item(actual: Value, expected: Value) -> Value:
    if not isinstance(actual, list) or all(isinstance(item, str) for item in actual):
        return None  # Several texts are several guesses.
    return actual[0]


def _rows_reordered(actual: Value, expected: Value) -> Value:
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
    return replace(expected, items=list(map(_rows_reordered, columns, models)))
