"""Inputs on which a table of the top few has several right results, as a tie straddles its end."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from autograder.checks.selfcheck.values.arguments import Call, call
from autograder.checks.selfcheck.values.labelled import columns_of, rows_of
from autograder.checks.selfcheck.values.plain import Value, is_pandas, plain


def cuts_a_tie(
    key: Callable[..., Any], arguments: Callable[[], Call], result: Value, ranks: Sequence[str]
) -> bool:
    """Whether the key left out a row that ranks with its last one, by the columns `ranks`.

    Such a row shows when the key is given the data backwards, or is asked for one more.
    """
    rows = _ranked_rows(result, ranks)
    if not rows:
        return False
    last_rank, _ = rows[-1]
    for other in (mirror_of(key, arguments()), _tried(key, arguments().changed(_one_more))):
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


def mirror_of(key: Callable[..., Any], arguments: Call) -> Value:
    """The key's result on the same data backwards."""
    return _tried(key, arguments.changed(_backwards))


def _tried(key: Callable[..., Any], arguments: Call) -> Value:
    try:
        with warnings.catch_warnings(action="ignore"):
            return plain(call(key, arguments))
    except Exception:  # It need not take inputs that the instructor did not give.
        return None


def _backwards(argument: Any) -> Any:
    if isinstance(argument, dict):
        backwards = argument.copy()
        backwards.clear()
        backwards.update(dict(reversed(argument.items())))
        return backwards
    if is_pandas(argument):
        return argument.iloc[::-1]
    is_array = isinstance(argument, np.ndarray) and argument.ndim > 0
    return argument[::-1] if is_array or isinstance(argument, list) else argument


def _one_more(argument: Any) -> Any:
    is_count = isinstance(argument, int | np.integer) and not isinstance(argument, bool)
    return argument + 1 if is_count else argument
