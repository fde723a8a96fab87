"""Finding the inputs on which a tie decides the key's result, so that several results are right.

The key is run again on the same data in another order. A result that then changes on some inputs,
and not on others, rests on a tie.
"""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from autograder.checks.selfcheck.questions.calls import Case
from autograder.checks.selfcheck.values.arguments import result_or_none
from autograder.checks.selfcheck.values.comparing import close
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


def tie_test(key: Function, cases: Sequence[Case]) -> TieTest | None:
    """How to tell a tie in a case like these. None if the key ranks nothing."""
    if columns_of(cases[0].expected):
        inputs = [case.input.arguments().all() for case in cases]
        ranks = ranking_columns([case.expected for case in cases], inputs)
        return functools.partial(_cuts_a_tie, key, ranks) if ranks else None
    tests = []
    if all(map(_picks_from_its_input, cases)):
        tests.append(functools.partial(_changes_backwards, key))
        if not any(_changes_when_renamed(key, case, reverse=False) for case in cases):
            tests.append(functools.partial(_changes_when_renamed, key, reverse=True))
    elif all(map(_gives_positions, cases)):
        tests.append(functools.partial(_moves_backwards, key))
        cases = [case for case in cases if _changes_backwards(key, case)]
    # A result that changes on every input, as `words[:3]` does, follows the order on purpose.
    tests = [test for test in tests if len(_picks_where_not(test, cases)) > 1]
    if not tests:
        return None
    return lambda case: any(test(case) for test in tests)


def _mirror_of(key: Function, case: Case) -> Value:
    """The key's result on the same data backwards."""
    arguments = case.input.arguments()
    has_table = any(map(is_pandas, arguments.all()))

    def backwards(argument: Any) -> Any:
        if isinstance(argument, str) and not has_table:  # Beside a table it may name a column.
            return " ".join(reversed(argument.split(" ")))
        if isinstance(argument, dict):
            return _refilled(argument, reversed(argument.items()))
        if is_pandas(argument):
            return argument.iloc[::-1]
        is_array = isinstance(argument, np.ndarray) and argument.ndim > 0
        return argument[::-1] if is_array or isinstance(argument, list) else argument

    return result_or_none(key, arguments.changed(backwards))


def _refilled(mapping: dict[Any, Any], entries: Any) -> dict[Any, Any]:
    """A dict of the same type, such as a Counter, with other entries."""
    other = mapping.copy()
    other.clear()
    other.update(dict(entries))
    return other


def _cuts_a_tie(key: Function, ranks: Sequence[str], case: Case) -> bool:
    """Whether the key's table leaves out a row that ranks with its last, by the columns `ranks`.

    Such a row shows when the key is given the data backwards, or is asked for one more.
    """
    rows = _ranked_rows(case.expected, ranks)
    if not rows:
        return False
    last_rank, _ = rows[-1]
    one_more = result_or_none(key, case.input.arguments().changed(_one_more))
    for other in (_mirror_of(key, case), one_more):
        others = _ranked_rows(other, ranks)
        is_same_ranking = [rank for rank, _ in others[: len(rows)]] == [rank for rank, _ in rows]
        new_ranks = {rank for rank, _ in set(others) - set(rows)}
        if is_same_ranking and new_ranks == {last_rank}:
            return True
    return False


def _ranked_rows(table: Value, ranks: Sequence[str]) -> list[tuple[str, str]]:
    """Each row's rank, and all that it holds."""
    columns = columns_of(table)
    if not columns.keys() >= set(ranks):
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


def _words_given(case: Case) -> set[str]:
    """The words and numbers in an input's cells and labels."""
    words = set()
    for argument in map(plain, case.input.arguments().all()):
        labels = argument.labels if isinstance(argument, Labelled) else []
        for text in [*labels, *map(label_of, cells(argument))]:
            words.update(_WORD.findall(text))
    return words


def _picks_from_its_input(case: Case) -> bool:
    picked = _WORD.findall(" ".join(_picks(case.expected)).casefold())
    return set(picked) <= set(map(str.casefold, _words_given(case)))


def _gives_positions(case: Case) -> bool:
    return all(
        isinstance(cell, float) and cell.is_integer() and 0 <= cell < case.size
        for cell in cells(case.expected)
    )


def _changes_backwards(key: Function, case: Case) -> bool:
    """A tie goes to whichever comes first in the data, as in `Counter.most_common`."""
    mirror = _mirror_of(key, case)
    return mirror is not None and not close(mirror, case.expected, case.rtol, case.atol)


def _moves_backwards(key: Function, case: Case) -> bool:
    """The same for positions, as from `np.argsort`, which then count from the other end."""
    mirror = _mirror_of(key, case)
    if not isinstance(mirror, float | np.ndarray):
        return False
    return not close(case.size - 1 - mirror, case.expected, 0, 0)


def _changes_when_renamed(key: Function, case: Case, *, reverse: bool) -> bool:
    """A tie goes by the alphabet, as after `np.unique` or `groupby`.

    The words get new names in the same alphabetical order, or in the `reverse` one.
    """
    words = sorted(filter(str.isalpha, _words_given(case)), reverse=reverse)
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
    return not close(result_or_none(key, arguments), renamed(case.expected), case.rtol, case.atol)
