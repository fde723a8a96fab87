"""Series, DataFrames and dicts, whose items are matched by label and not by position."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .plain import DATES, DICT, FRAME, SERIES, TEXT, Array, Labelled, Value, label_of, plain

OUT_OF_ORDER = "Its rows or columns are not in the order that is asked for."


def by_label(actual: Value, expected: Labelled) -> "Array | list[Value] | None":
    """The items of `actual` in the order of `expected`, if labels, order and type allow it."""
    actual = with_rows_matched(_as_table_like(actual, expected), expected)
    if not isinstance(actual, Labelled) or len(actual.items) != len(expected.items):
        return None
    if _type_difference(actual, expected):
        return None
    if actual.labels == expected.labels:
        return actual.items
    order = _matching(actual.keys, expected.keys)
    # Row numbers say nothing once either side has reset them, so there the position decides.
    is_reset = not expected.labels or (expected.numbered and not actual.labels)
    if is_reset and actual.kind != DICT and (order is None or expected.ordered):
        return actual.items
    if order is None or (expected.ordered and not _is_in_order(actual, order, expected)):
        return None
    return _taken(actual.items, order)


def in_order_of(names: Sequence[str], value: Value) -> Value:
    """Each item whose label is one of the `names` in that name's place. The rest fill the gaps."""
    if not isinstance(value, Labelled) or len(value.labels) != len(names) or not names:
        return value
    places = {label.casefold(): place for place, label in enumerate(value.labels)}
    if len(places) < len(names):
        return value
    named = [places.pop(name.casefold(), None) for name in names]
    others = iter(places.values())
    order = [next(others) if place is None else place for place in named]
    labels = [value.labels[place] for place in order]
    return replace(value, labels=labels, items=_taken(value.items, order))


def with_rows_matched(actual: Value, expected: Labelled) -> Value:
    """A DataFrame's rows in the order of the expected ones. None if theirs counts and is wrong."""
    given, wanted = columns_of(actual), columns_of(expected)
    if not isinstance(actual, Labelled) or not expected.row_key or actual.kind != FRAME:
        return actual
    if not given.keys() >= set(expected.row_key) or len(given) != len(actual.items):
        return actual
    # Whole rows tell apart those that share a key. Where a column is wrong, the key alone must do.
    shared = [name for name in wanted if name in given]
    order = (
        _matching(rows_of(given, shared, digits=9), rows_of(wanted, shared, digits=9))
        or _matching(rows_of(given, expected.row_key), rows_of(wanted, expected.row_key))
        or list(range(rows_in(actual)))
    )
    matched: list[Value] = []
    for name, column in given.items():
        if (
            name in wanted
            and wanted[name].ordered
            and not _is_in_order(column, order, wanted[name])
        ):
            return None
        labels = wanted[expected.row_key[0]].labels
        labels = labels if len(labels) == len(order) else []
        matched.append(replace(column, labels=labels, items=_taken(column.items, order)))
    return replace(actual, items=matched)


def columns_of(table: Value) -> dict[str, Labelled]:
    """A DataFrame's columns by their names, or a Series as its one column. Otherwise nothing."""
    if not isinstance(table, Labelled) or table.kind == DICT:
        return {}
    if table.kind == SERIES:
        return {table.name: table}
    columns = [column for column in table.items if isinstance(column, Labelled)]
    is_whole = len(columns) == len(table.items) and len({len(c.items) for c in columns}) == 1
    return dict(zip(table.keys, columns, strict=True)) if is_whole else {}


def rows_in(table: Value) -> int:
    """The length of a Series or a DataFrame. Anything else has no rows."""
    return next((len(column.items) for column in columns_of(table).values()), 0)


def rows_of(columns: dict[str, Labelled], names: Sequence[str], digits: int = 15) -> list[str]:
    """Each row's cells in the named columns, as one text."""

    def text(cell: Value) -> str:
        return f"{cell:.{digits}g}" if isinstance(cell, float) else label_of(cell)

    rows = zip(*(columns[name].items for name in names), strict=True)
    return ["\t".join(map(text, row)) for row in rows]


def _matching(given: Sequence[str], wanted: Sequence[str]) -> list[int] | None:
    """For each wanted label, the position of its like among the given ones."""
    if Counter(given) != Counter(wanted):
        return None
    order = np.empty(len(wanted), int)
    order[np.argsort(wanted, kind="stable")] = np.argsort(given, kind="stable")
    return [int(position) for position in order]


def _taken(items: "Array | list[Value]", order: Sequence[int]) -> "Array | list[Value]":
    return items[list(order)] if isinstance(items, np.ndarray) else [items[i] for i in order]


def _is_in_order(actual: Labelled, order: Sequence[int], expected: Labelled) -> bool:
    """Whether `order` moves none of the items, or only ties where those may go either way."""
    if expected.same_ties:
        return list(order) == sorted(order)
    items, moved = actual.items, _taken(actual.items, order)
    if isinstance(items, np.ndarray):
        return bool(np.allclose(items, np.asarray(moved), 1e-12, 0, equal_nan=True))
    return list(map(label_of, items)) == list(map(label_of, moved))


def _as_table_like(actual: Value, expected: Labelled) -> Value:
    """Set aside differences that carry no meaning, such as a DataFrame of one column."""
    has_one_column = expected.kind == FRAME and len(expected.items) == 1
    if isinstance(actual, Labelled):
        if actual.kind == FRAME and expected.kind != FRAME and len(actual.items) == 1:
            return actual if actual.labels == expected.labels else plain(actual.items[0])
        if has_one_column and actual.kind != FRAME and actual.labels != expected.labels:
            return Labelled(FRAME, expected.labels, [actual])
        return actual
    if has_one_column and isinstance(actual, np.ndarray | list):
        return Labelled(FRAME, expected.labels, [actual])
    if expected.labels and not expected.numbered:
        return None
    if isinstance(actual, float | str):
        return Labelled(SERIES, [], [actual])
    if isinstance(actual, list):
        return Labelled(SERIES, [], actual)
    if not isinstance(actual, np.ndarray):
        return None
    if expected.kind == FRAME:
        return Labelled(FRAME, [], list(actual.T)) if actual.ndim == 2 else None
    return Labelled(SERIES, [], actual.ravel()) if actual.squeeze().ndim <= 1 else None


def unlabelled(value: Value) -> Value:
    """Pandas objects as `np.asarray` would give them. A dict has no order, so it stays."""
    if isinstance(value, list):
        return plain([unlabelled(item) for item in value])
    if not isinstance(value, Labelled) or value.kind == DICT:
        return value
    items = unlabelled(value.items)
    return items.T if value.kind == FRAME and isinstance(items, np.ndarray) else items


def label_difference(actual: Labelled, expected: Labelled) -> str:
    """One sentence on why `by_label` finds no match."""
    if fault := _type_difference(actual, expected):
        return fault
    if len(actual.items) != len(expected.items) and (expected.numbered and expected.kind == SERIES):
        return f"It has {len(actual.items)} rows where {len(expected.items)} should be."
    noun = {DICT: "key", SERIES: "label", FRAME: "column"}[expected.kind]
    given, wanted = Counter(actual.keys), Counter(expected.keys)
    faults = []
    if missing := list(wanted - given):
        faults.append(f"lacks the {_named(noun, missing)}")
    if extra := list(given - wanted):
        faults.append(f"should not have the {_named(noun, extra)}")
    return f"It {', and '.join(faults)}." if faults else OUT_OF_ORDER


def _type_difference(actual: Labelled, expected: Labelled) -> str:
    if expected.typed and actual.dtype not in ("", expected.dtype):
        where = f"The {_named('column', [expected.name])}" if expected.name else "It"
        return f"{where} does not hold {expected.dtype}."
    if expected.label_dtype == DATES and actual.label_dtype == TEXT:
        return "Its index holds text, where dates should be."
    return ""


def _named(noun: str, labels: list[str]) -> str:
    shown = ", ".join(f"`{label[:40].replace('`', '')}`" for label in labels[:4])
    if len(labels) == 1:
        return f"{noun} {shown}"
    return f"{noun}s {shown}" + (f" and {len(labels) - 4} more" if len(labels) > 4 else "")


def natural(actual: Value, expected: Value) -> Any:
    """A result as arrays and dicts, shaped as the reference's is so that nothing broadcasts."""
    if isinstance(expected, Labelled) and (items := by_label(actual, expected)) is not None:
        inner = natural(items, expected.items)
        return inner if expected.kind == "Series" else dict(zip(expected.keys, inner, strict=True))
    if not (isinstance(actual, list) and isinstance(expected, list)):
        actual = unlabelled(actual)
    if isinstance(actual, Labelled):
        return dict(zip(actual.keys, natural(actual.items, None), strict=True))
    if isinstance(actual, list):
        if all(isinstance(item, str) for item in actual):
            return np.array(actual)
        is_alike = isinstance(expected, list) and len(expected) == len(actual)
        models = expected if isinstance(expected, list) and is_alike else [None] * len(actual)
        return [natural(item, model) for item, model in zip(actual, models, strict=True)]
    if isinstance(actual, np.ndarray) and isinstance(expected, float | np.ndarray):
        fits = actual.squeeze().shape == np.squeeze(expected).shape
        return plain(actual.reshape(np.shape(expected))) if fits else actual
    return actual
