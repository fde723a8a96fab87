"""Which of a table's columns and types hold the key's work, and by which columns it ranks.

That is found by holding the key's results against their inputs, on all of a question's cases.
Whether the order of the rows counts is for the author to say.
"""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from autograder.checks.selfcheck.values.comparing import close
from autograder.checks.selfcheck.values.labelled import columns_of, rows_of
from autograder.checks.selfcheck.values.plain import (
    DATES,
    DICT,
    FLOATS,
    FRAME,
    SERIES,
    Labelled,
    Value,
    is_pandas,
    items_of,
    plain,
)

Columns = dict[str, Labelled]

_COUNTS = ("count", "proportion")  # as `value_counts` names them
_LEAST_STEPS = 3  # Fewer steps in one direction are too often chance.


@dataclass(frozen=True)
class _Table:
    """One result, and the input with which it shares the most columns, if it has one."""

    result: Columns
    source: Columns

    @property
    def first(self) -> Labelled:
        return next(iter(self.result.values()))

    def cells(self, name: str) -> tuple[list[str], list[str]]:
        """A column's cells in the result, and in the source."""
        before = rows_of(self.source, [name]) if name in self.source else []
        return rows_of(self.result, [name]), before


def with_what_counts(
    results: Sequence[Value],
    inputs: Sequence[Sequence[Any]],
    *,
    ordered: bool | None,
    same_ties: bool,
) -> list[Value]:
    """The key's results, one for each input, with each table marked for how to compare it."""
    if all(map(columns_of, results)):
        return _marked(results, _tables(results, inputs), ordered, same_ties)
    lists = [items for items in map(items_of, results) if isinstance(items, list)]
    if len(lists) == len(results) and len(set(map(len, lists))) == 1:
        places = [
            with_what_counts(item, inputs, ordered=ordered, same_ties=same_ties)
            for item in zip(*lists, strict=True)
        ]
        for number, items in enumerate(lists):
            items[:] = [place[number] for place in places]
    marks: dict[str, Any] = {"ordered": bool(ordered), "same_ties": same_ties}
    return [replace(each, **marks) if isinstance(each, Labelled) else each for each in results]


def tables_in(value: Value) -> Iterator[Value]:
    """Each Series or DataFrame that a value is or holds."""
    if columns_of(value):
        yield value
    elif isinstance(items := items_of(value), list):
        for item in items:
            yield from tables_in(item)


def worked_columns(results: Sequence[Value], inputs: Sequence[Sequence[Any]]) -> list[str]:
    """The keys of a dict, or the columns of a DataFrame that the input did not already hold."""
    labelled = [each for each in results if isinstance(each, Labelled)]
    if len(labelled) < len(results) or len({(e.kind, *e.keys) for e in labelled}) > 1:
        return []
    if labelled[0].kind == DICT:
        # What is the same for every input can be given by rote.
        entries = zip(labelled[0].keys, *(each.items for each in labelled), strict=True)
        return [
            key
            for key, first, *others in entries
            if not others or not all(close(other, first, 0, 0) for other in others)
        ]
    if labelled[0].kind != FRAME or not all(inputs) or not all(map(columns_of, results)):
        return []  # With no input, nobody can tell what was there to begin with.
    tables = _tables(results, inputs)

    def is_as_given(table: _Table, arguments: Sequence[Any], name: str) -> bool:
        column = table.result[name]
        if any(close(column.items, plain(each), 0, 0) for each in arguments if not is_pandas(each)):
            return True
        after, before = table.cells(name)
        is_selection = len(after) != len(before) and set(after) <= set(before)
        return not column.typed and (is_selection or Counter(after) == Counter(before))

    pairs = list(zip(tables, inputs, strict=True))
    return [name for name in tables[0].result if not all(is_as_given(*p, name) for p in pairs)]


def ranking_columns(results: Sequence[Value], inputs: Sequence[Sequence[Any]]) -> list[str]:
    """The columns by which the key's results are sorted, if they are all tables."""
    return _ranks(_tables(results, inputs)) if all(map(columns_of, results)) else []


def has_tied_rows(results: Sequence[Value], inputs: Sequence[Sequence[Any]]) -> bool:
    """Whether some table has two rows that are equal in the columns by which all are sorted."""
    ranks = ranking_columns(results, inputs)
    ranked = [rows_of(columns_of(result), ranks) for result in results]
    return any(len(set(rows)) < len(rows) for rows in ranked)


def has_its_own_order(results: Sequence[Value], inputs: Sequence[Sequence[Any]]) -> bool:
    """Whether some table has rows that are not the input's, under its labels and in its order."""
    tables = _tables(results, inputs)
    carried = _carried(tables)

    def labelled_rows(columns: Columns) -> list[tuple[Any, ...]]:
        first = next(iter(columns.values()))
        cells = [rows_of(columns, [name]) for name in carried]
        return [(first.numbered, *row) for row in zip(first.keys, *cells, strict=True)]

    for table in tables:
        remaining = iter(labelled_rows(table.source) if table.source else [])
        rows = labelled_rows(table.result)
        if len(rows) > 1 and not all(row in remaining for row in rows):
            return True
    # Once its row numbers are reset, a sorted column that the key worked out shows only so.
    return bool(_ranks(tables))


def _tables(results: Sequence[Value], inputs: Sequence[Sequence[Any]]) -> list[_Table]:
    tables = []
    for result, arguments in zip(map(columns_of, results), inputs, strict=True):
        sources = [columns_of(plain(each)) for each in arguments if is_pandas(each)]
        shared = [len(source.keys() & result.keys()) for source in sources]
        tables.append(_Table(result, sources[shared.index(max(shared))] if sources else {}))
    return tables


def _names(tables: list[_Table]) -> list[str]:
    """The columns that every result has."""
    return [name for name in tables[0].result if all(name in table.result for table in tables)]


def _carried(tables: list[_Table]) -> list[str]:
    """The columns whose cells all come from the input's column of that name."""

    def is_carried(table: _Table, name: str) -> bool:
        after, before = table.cells(name)
        return name in table.source and set(after) <= set(before)

    return [name for name in _names(tables) if all(is_carried(table, name) for table in tables)]


def _marked(
    results: Sequence[Value], tables: list[_Table], ordered: bool | None, same_ties: bool
) -> list[Value]:
    names = _names(tables)
    exact = [name for name in names if tables[0].result[name].dtype != FLOATS]
    row_key = _carried(tables) if tables[0].source else exact
    if ordered is False:
        row_key = row_key or names
    # Only rows that are equal in the sorted columns tie. With no such column, none do.
    ranks = _ranks(tables)
    in_order = (ranks or names) if ordered else []
    is_unchanged = all(_has_only_the_inputs_cells(table) for table in tables)
    typed = [name for name in names if _is_converted(tables, name, is_unchanged)]
    is_rearranged = is_unchanged and not (in_order or typed) and _has_moved_columns(tables)
    label_dtype = DATES if _makes_dated_labels(tables[0]) else ""
    marked: list[Value] = []
    for result, table in zip(results, tables, strict=True):
        assert isinstance(result, Labelled)
        is_numbered = _has_row_numbers(table, result.kind)
        by_position = is_numbered and bool(in_order) and not row_key
        columns: list[Value] = [
            replace(
                column,
                numbered=is_numbered,
                ordered=column.name in in_order or by_position,
                same_ties=same_ties or not ranks,
                typed=column.name in typed,
                label_dtype=label_dtype,
            )
            for column in _each_column(result)
        ]
        if result.kind == SERIES:
            marked.append(columns[0])
        else:
            key = row_key if is_numbered else ()
            marked.append(replace(result, items=columns, row_key=key, ordered=is_rearranged))
    return marked


def _each_column(table: Labelled) -> list[Labelled]:
    return [table] if table.kind == SERIES else [c for c in table.items if isinstance(c, Labelled)]


def _has_only_the_inputs_cells(table: _Table) -> bool:
    return all(after == before for after, before in map(table.cells, table.result))


def _has_moved_columns(tables: list[_Table]) -> bool:
    is_whole = all(table.result.keys() == table.source.keys() for table in tables)
    return is_whole and any(list(table.result) != list(table.source) for table in tables)


def _has_row_numbers(table: _Table, kind: str) -> bool:
    """The whole numbers that label a Series may also be what it counts or lists."""
    if table.first.name in _COUNTS and kind == SERIES:
        return False
    is_from_a_table = kind == FRAME or bool(table.source or table.first.name)
    return table.first.numbered and (is_from_a_table or not table.first.labels)


def _makes_dated_labels(table: _Table) -> bool:
    """Whether the input's dates were text, and the key has put them in the index."""
    had_dates = any(DATES in (each.dtype, each.label_dtype) for each in table.source.values())
    return table.first.label_dtype == DATES and bool(table.source) and not had_dates


def _is_converted(tables: list[_Table], name: str, is_unchanged: bool) -> bool:
    """Whether the key made dates, or gave the same cells another type."""
    column, source = tables[0].result[name], tables[0].source
    if column.dtype == DATES:
        candidates = [source[name]] if name in source else source.values()
        return all(each.dtype != DATES for each in candidates)
    if name not in source or source[name].dtype == column.dtype:
        return False
    # Arithmetic on the other columns can turn integers into floats in passing.
    is_same = all(after == before for after, before in (table.cells(name) for table in tables))
    return is_same and (is_unchanged or column.dtype != FLOATS)


def _ranks(tables: list[_Table]) -> list[str]:
    """The columns that are sorted from top to bottom."""
    return [name for name in _names(tables) if _is_sorted(tables, name)]


def _is_sorted(tables: list[_Table], name: str) -> bool:
    """Whether a column only rises or only falls, and did not do so in the input."""
    steps = [step for table in tables for step in _steps(table.result[name])]
    sources = [table.source[name] for table in tables if name in table.source]
    before = {step for source in sources for step in _steps(source)}
    least = _LEAST_STEPS if tables[0].source else 1
    directions = set(steps)
    return len(steps) >= least and len(directions) == 1 and before != directions


def _steps(column: Labelled) -> list[bool]:
    """For each two neighbouring cells that differ: whether the second is the greater."""
    cells: list[Any] = list(column.items)
    return [
        bool(a < b)
        for a, b in itertools.pairwise(cells)
        if type(a) is type(b) and isinstance(a, float | str) and (a < b or a > b)
    ]
