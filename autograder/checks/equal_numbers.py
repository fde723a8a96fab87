"""Ties that show when the equal numbers of an input are told apart, one column at a time."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from autograder.checks.selfcheck.questions.calls import Case
from autograder.checks.selfcheck.values.arguments import Call, result_or_none
from autograder.checks.selfcheck.values.labelled import columns_of, rows_in, rows_of
from autograder.checks.selfcheck.values.plain import Array, Value, is_pandas, plain
from autograder.checks.specification import Function

Change = Callable[[Any], Any]

_NUDGE = 1e-9  # of a column's largest number
_LEAST_RANKS = 3  # Fewer numbers are too often 1, 2 by chance.


def picks_among_equals(key: Function, case: Case) -> bool:
    """Whether a table keeps one of several equal rows, as the best of each group does.

    It then keeps other rows if the data come backwards, but no longer once they are told apart.
    `head` goes on doing so, and `drop_duplicates` keeps more rows than before.
    """
    count = rows_in(case.expected)
    if count >= case.size:
        return False
    for with_labels in (True, False):  # The key may number the rows anew before it picks.
        if not _minds_the_order(key, case.input.arguments(), with_labels):
            continue
        for apart in _variants(case, _told_apart):
            is_as_long = rows_in(result_or_none(key, apart.changed(copy.deepcopy))) == count
            if is_as_long and not _minds_the_order(key, apart, with_labels):
                return True
    return False


def shares_a_rank(key: Function, case: Case) -> bool:
    """Whether the key gives equal data one rank, where it would otherwise count 1, 2, 3."""
    if not _may_rank(case):
        return False
    results = (result_or_none(key, apart) for apart in _variants(case, _told_apart))
    return any(_rankings(result) > _rankings(case.expected) for result in results)


def would_share_a_rank(key: Function, case: Case) -> bool:
    """The same if two of the data were equal, which shows a rule that no input may test."""
    if not _may_rank(case):
        return False
    pairs = zip(_variants(case, _told_apart), _variants(case, _with_one_tie), strict=True)
    for apart, tied in pairs:
        result = result_or_none(key, tied)
        if result is not None and _rankings(result) < _rankings(result_or_none(key, apart)):
            return True
    return False


def _minds_the_order(key: Function, arguments: Call, with_labels: bool) -> bool:
    def backwards(data: Any) -> Any:
        return data.iloc[::-1].copy() if is_pandas(data) else data

    def rows(given: Call) -> list[tuple[str, str]]:
        columns = columns_of(result_or_none(key, given))
        if not columns:
            return []
        first = next(iter(columns.values()))
        contents = rows_of(columns, list(columns), digits=6)
        has_labels = first.labels and (with_labels or not first.numbered)
        return sorted(zip(first.keys if has_labels else contents, contents, strict=True))

    return rows(arguments.changed(backwards)) != rows(arguments)


def _number_columns(result: Value) -> list[Array]:
    columns: list[Value] = [column.items for column in columns_of(result).values()]
    return [each for each in columns or [result] if isinstance(each, np.ndarray) and each.ndim == 1]


def _may_rank(case: Case) -> bool:
    """Whether the result gives each datum a place. Two that tie may each get 1.5."""
    places = np.arange(2 * case.size + 1) / 2
    return case.size >= _LEAST_RANKS and any(
        len(column) == case.size and np.isin(column, places).all()
        for column in _number_columns(case.expected)
    )


def _rankings(result: Value) -> int:
    """How many of a result's columns hold each place once, from 0 or from 1."""
    return sum(
        np.array_equal(np.sort(column), first + np.arange(len(column)))
        for column in _number_columns(result)
        for first in (0, 1)
    )


def _told_apart(column: Any) -> Any:
    steps = np.arange(1, len(column) + 1)
    if column.dtype.kind == "M":
        return column + steps.astype("timedelta64[us]")
    return column + steps * _NUDGE * np.abs(np.nan_to_num(column)).max(initial=1)


def _with_one_tie(column: Any) -> Any:
    apart = _told_apart(column)
    apart[1:2] = apart[:1]
    return apart


def _variants(case: Case, change: Change) -> Iterator[Call]:
    """A case's input, with `change` made to each of its columns of numbers or dates in turn."""
    for place, argument in enumerate(case.input.arguments().all()):
        for changed in _with_a_column_changed(argument, change):
            fresh = case.input.arguments()
            values = fresh.all()
            values[place] = changed
            keywords = zip(fresh.keywords, values[len(fresh) :], strict=True)
            yield Call(*values[: len(fresh)], **dict(keywords))


def _with_a_column_changed(data: Any, change: Change) -> Iterator[Any]:
    if is_pandas(data) and data.ndim == 2:
        for place in range(data.shape[1]):
            for column in _with_a_column_changed(data.iloc[:, place], change):
                table = data.copy()
                table.isetitem(place, column)
                yield table
    elif is_pandas(data):
        for column in _with_a_column_changed(data.to_numpy(), change):
            yield type(data)(column, data.index, name=data.name)
    elif isinstance(data, list) and isinstance(numbers := plain(data), np.ndarray):
        for column in _with_a_column_changed(numbers, change):
            yield column.tolist()
    elif isinstance(data, np.ndarray) and data.ndim == 1 and data.dtype.kind in "iufM":
        yield change(data)
