"""Finding the inputs on which a tie decides the key's result, so that several results are right.

The key is run again on the same data in other orders. A result that then changes on some inputs,
and not on others, rests on a tie. So does any change in which words it picks.
"""

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checks.equal_numbers import picks_among_equals, shares_a_rank
from autograder.checks.selfcheck.kinds import Kind, Plot
from autograder.checks.selfcheck.questions.calls import Case
from autograder.checks.selfcheck.values.arguments import Call, result_or_none
from autograder.checks.selfcheck.values.comparing import are_like_numbers, close
from autograder.checks.selfcheck.values.labelled import columns_of, rows_of
from autograder.checks.selfcheck.values.plain import (
    Labelled,
    Value,
    cells,
    is_pandas,
    label_of,
    plain,
)
from autograder.checks.specification import Function
from autograder.checks.tables import ranking_columns

TieTest = Callable[[Case], bool]

_WORD = re.compile(r"\w+")
_ORDERS = range(8)  # in which the data are tried: backwards, and then shuffled


def tie_test(key: Function, kind: Kind, cases: Sequence[Case]) -> TieTest:
    """How to tell whether a tie decides the result of a case like these."""
    if isinstance(kind, Plot):
        return _bar_tie_test(key, kind)
    if type(kind) is not Kind:
        return _never
    tests: list[TieTest]
    if columns_of(cases[0].expected):
        tests = [cut_test(key, cases), functools.partial(picks_among_equals, key)]
    else:
        tests = _list_tie_tests(key, kind, cases)
    return lambda case: shares_a_rank(key, case) or any(test(case) for test in tests)


def cut_test(key: Function, cases: Sequence[Case]) -> TieTest:
    """How to tell whether a sorted table like these ends in the middle of a tie."""
    inputs = [case.input.arguments().all() for case in cases]
    ranks = ranking_columns([case.expected for case in cases], inputs)
    return functools.partial(_cuts_a_tie, key, ranks)


def _never(case: Case) -> bool:
    return False


def _bar_tie_test(key: Function, kind: Plot) -> TieTest:
    """A tie may decide which of the input's words get a bar."""

    def names_drawn(*arguments: Any, **keywords: Any) -> dict[str, int]:
        figure = kind.read(key, Call(*arguments, **keywords))
        return dict.fromkeys(kind.given_bar_names(figure), 1)

    def has_tie(case: Case) -> bool:
        names = kind.given_bar_names(case.expected)
        if not names or _words_in(names) >= _words_in(_texts_given(case)):
            return False
        case = replace(case, expected=plain(dict.fromkeys(names, 1)))
        if _picks_other_words(names_drawn, case):
            return True
        changes = functools.partial(_changes_when_renamed, names_drawn, Kind(), case)
        return changes(reverse=True) and not changes(reverse=False)

    return has_tie


def _list_tie_tests(reference: Function, kind: Kind, cases: Sequence[Case]) -> list[TieTest]:
    def key(*arguments: Any, **keywords: Any) -> Value:
        return kind.read(reference, Call(*arguments, **keywords))

    sure: list[TieTest] = []
    possible: list[TieTest] = []
    if not kind.any_order and all(map(_numbers_each_datum, cases)):
        possible.append(functools.partial(_ranks_otherwise, key))
    if all(map(_picks_from_its_input, cases)):
        sure.append(functools.partial(_picks_other_words, key))
        possible.append(functools.partial(_changes_with_order, key))
        possible.append(functools.partial(_changes_when_renumbered, key, kind))
        # This tells nothing of a key that minds what the words are, and not just their order.
        if not any(_changes_when_renamed(key, kind, case, reverse=False) for case in cases):
            possible.append(functools.partial(_changes_when_renamed, key, kind, reverse=True))
    elif all(_are_positions(case.expected, case.size) for case in cases):
        possible.append(functools.partial(_points_at_others, key, kind))
        cases = [case for case in cases if _changes_with_order(key, case)]
    # A result that changes on every input, as `x[1:]` does, follows the order on purpose.
    return sure + [test for test in possible if len(_picks_where_not(test, cases)) > 1]


def _order(number: int, length: int) -> NDArray[np.intp]:
    """It depends on the length alone, so that `X` and `y` stay in step."""
    return np.random.default_rng(number).permutation(length) if number else np.arange(length)[::-1]


def _in_other_orders(key: Function, case: Case) -> Iterator[Value]:
    """The key's result on the same data in each of `_ORDERS`, or None where it raises."""
    has_table = any(map(is_pandas, case.input.arguments().all()))

    def reordered(number: int, data: Any) -> Any:
        if isinstance(data, str) and not has_table:  # Beside a table it may name a column.
            return " ".join(reordered(number, data.split(" ")))
        if isinstance(data, dict):
            return _refilled(data, reordered(number, list(data.items())))
        if isinstance(data, list):
            return [data[place] for place in _order(number, len(data))]
        if is_pandas(data) or (isinstance(data, np.ndarray) and data.ndim):
            return data.take(_order(number, len(data)), axis=0)
        return data

    for number in _ORDERS:
        arguments = case.input.arguments().changed(functools.partial(reordered, number))
        yield result_or_none(key, arguments)


def _refilled(mapping: dict[Any, Any], entries: Any) -> dict[Any, Any]:
    """A dict of the same type, such as a Counter, with other entries."""
    other = mapping.copy()
    other.clear()
    other.update(dict(entries))
    return other


def _cuts_a_tie(key: Function, ranks: Sequence[str], case: Case) -> bool:
    """Whether the key's table leaves out a row that ranks with its last, by the columns `ranks`.

    Such a row shows when the key is given the data in another order, or is asked for one more.
    """
    rows = _ranked_rows(case.expected, ranks)
    if not rows:
        return False
    last_rank, _ = rows[-1]
    one_more = result_or_none(key, case.input.arguments().changed(_one_more))
    for other in itertools.chain([one_more], _in_other_orders(key, case)):
        others = _ranked_rows(other, ranks)
        is_same_ranking = [rank for rank, _ in others[: len(rows)]] == [rank for rank, _ in rows]
        new_ranks = {rank for rank, _ in set(others) - set(rows)}
        if is_same_ranking and new_ranks == {last_rank}:
            return True
    return False


def _ranked_rows(table: Value, ranks: Sequence[str]) -> list[tuple[str, str]]:
    """Each row's rank, and all that it holds."""
    columns = columns_of(table)
    if not ranks or not columns.keys() >= set(ranks):
        return []
    contents = rows_of(columns, list(columns))
    first = columns[ranks[0]]
    if not first.numbered or (len(columns) == 1 and first.labels):
        contents = [f"{label}\t{row}" for label, row in zip(first.keys, contents, strict=True)]
    return list(zip(rows_of(columns, ranks), contents, strict=True))


def _one_more(argument: Any) -> Any:
    is_count = isinstance(argument, int | np.integer) and not isinstance(argument, bool)
    return argument + 1 if is_count else argument


def _picks(result: Value) -> set[str]:
    """What a result lists, without the scores that may stand beside each item."""
    if isinstance(result, Labelled):
        return set(result.keys)
    if isinstance(result, np.ndarray) and result.ndim == 2:
        result = result[:, :1]
    texts = {cell for cell in cells(result) if isinstance(cell, str)}
    return texts or set(map(label_of, cells(result)))


def _picks_where_not(has_tie: TieTest, cases: Sequence[Case]) -> set[str]:
    return {pick for case in cases if not has_tie(case) for pick in _picks(case.expected)}


def _cells_given(case: Case) -> Iterator[Value]:
    """The labels and cells of an input."""
    for argument in map(plain, case.input.arguments().all()):
        if isinstance(argument, Labelled):
            yield from argument.labels
        yield from cells(argument)


def _texts_given(case: Case) -> set[str]:
    return {text for cell in _cells_given(case) if isinstance(cell, str) for text in cell.split()}


def _words_in(things: Iterable[Value]) -> set[str]:
    return set(_WORD.findall(" ".join(map(label_of, things))))


def _picks_from_its_input(case: Case) -> bool:
    given = set(map(str.casefold, _words_in(_cells_given(case))))
    return all(word.casefold() in given for word in _words_in(_picks(case.expected)))


def _are_positions(result: Value, size: int) -> bool:
    return all(
        isinstance(cell, float) and cell.is_integer() and 0 <= cell < size for cell in cells(result)
    )


def _numbers_each_datum(case: Case) -> bool:
    result = case.expected
    is_one_each = isinstance(result, np.ndarray) and result.shape == (case.size,)
    return is_one_each and _are_positions(result, case.size + 1)


def _ranks_otherwise(key: Function, case: Case) -> bool:
    """Whether a datum gets another rank when it stands in another place."""
    if not _numbers_each_datum(case):
        return False
    for number, other in zip(_ORDERS, _in_other_orders(key, case), strict=True):
        moved = np.asarray(case.expected)[_order(number, case.size)]
        if other is not None and not close(other, moved, 0, 0):
            return True
    return False


def _changes_with_order(key: Function, case: Case) -> bool:
    """A tie goes to whichever comes first in the data, as in `Counter.most_common`."""
    others = (each for each in _in_other_orders(key, case) if each is not None)
    return not all(close(other, case.expected, case.rtol, case.atol) for other in others)


def _picks_other_words(key: Function, case: Case) -> bool:
    """The same, where even the order of the result is left aside."""
    picks = _picks(case.expected)
    if not picks <= _texts_given(case):
        return False
    others = (each for each in _in_other_orders(key, case) if each is not None)
    return any(_picks(other) != picks for other in others)


def _points_at_others(key: Function, kind: Kind, case: Case) -> bool:
    """The same for positions, as from `np.argsort`, which move with the data."""
    for number, other in zip(_ORDERS, _in_other_orders(key, case), strict=True):
        if _are_positions(other, case.size) and are_like_numbers(other, case.expected):
            meant = _order(number, case.size)[np.asarray(other, int)]
            if not close(kind.value_of(meant), case.expected, 0, 0):
                return True
    return False


def _changes_when_renamed(key: Function, kind: Kind, case: Case, *, reverse: bool) -> bool:
    """A tie goes by the alphabet, as after `np.unique` or `groupby`.

    The words get new names in the same alphabetical order, or in the `reverse` one.
    """
    words = sorted(_words_in(_cells_given(case)), reverse=reverse)
    names = {word: f"w{rank:06}" for rank, word in enumerate(words)}

    def renamed(thing: Any) -> Any:
        if isinstance(thing, str):
            return _WORD.sub(lambda word: names.get(word[0], word[0]), thing)
        if isinstance(thing, dict):
            return _refilled(thing, map(renamed, thing.items()))
        if type(thing) in (list, tuple):
            return type(thing)(map(renamed, thing))
        if isinstance(thing, np.ndarray) and thing.dtype.kind in "UO":
            return np.array(renamed(thing.tolist()))
        if is_pandas(thing):
            return thing.map(renamed).rename(index=renamed)
        if isinstance(thing, Labelled):
            return Labelled(thing.kind, renamed(thing.labels), renamed(thing.items))
        return thing

    given = case.input.arguments()
    if any(map(is_pandas, given.all())):  # A text beside a table may name a column.
        arguments = given.changed(lambda each: each if isinstance(each, str) else renamed(each))
    else:
        arguments = given.changed(renamed)
    expected = kind.value_of(renamed(case.expected))
    return not close(result_or_none(key, arguments), expected, case.rtol, case.atol)


def _changes_when_renumbered(key: Function, kind: Kind, case: Case) -> bool:
    """The same for classes that are whole numbers, as in a vote. They are numbered backwards."""

    def holds_classes(data: Any) -> bool:
        return isinstance(data, np.ndarray) and data.dtype.kind in "iub" and data.size > 0

    arguments = case.input.arguments()
    classes = [data.astype(int) for data in arguments.all() if holds_classes(data)]
    if not classes or not isinstance(case.expected, float | np.ndarray):
        return True
    # With 0 and 1 among them, a vote of yes and no is turned over even when it is unanimous.
    ends = min(0, *map(np.min, classes)) + max(1, *map(np.max, classes))

    def backwards(data: Any) -> Any:
        return (ends - data.astype(int)).astype(data.dtype) if holds_classes(data) else data

    other = result_or_none(key, arguments.changed(backwards))
    return not close(other, kind.value_of(ends - case.expected), 0, 0)
