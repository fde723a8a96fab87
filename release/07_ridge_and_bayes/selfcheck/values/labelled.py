"""Series, DataFrames and dicts, whose items are matched by label and not by position."""

from collections import Counter

import numpy as np

from .plain import DICT, FRAME, SERIES, Array, Labelled, Value, plain


def by_label(actual: Value, expected: Labelled) -> "Array | list[Value] | None":
    """The items of `actual` in the order of `expected`, if both have the same labels."""
    actual = _as_table_like(actual, expected)
    if not isinstance(actual, Labelled) or len(actual.items) != len(expected.items):
        return None
    if actual.labels == expected.labels:
        return actual.items
    given, wanted = actual.keys, expected.keys
    if Counter(given) != Counter(wanted):
        # Row numbers that pandas made up say nothing, so there the order decides.
        return None if expected.labels or actual.kind == DICT else actual.items
    order = np.empty(len(wanted), int)
    order[np.argsort(wanted, kind="stable")] = np.argsort(given, kind="stable")
    items = actual.items
    return items[order] if isinstance(items, np.ndarray) else [items[index] for index in order]


def _as_table_like(actual: Value, expected: Labelled) -> Value:
    """Set aside differences that carry no meaning, such as a DataFrame of one column."""
    if isinstance(actual, Labelled):
        is_single_column = actual.kind == FRAME and len(actual.items) == 1
        if is_single_column and expected.kind == SERIES:
            return plain(actual.items[0])
        return actual
    if expected.labels or not isinstance(actual, np.ndarray | list):
        return None
    if isinstance(actual, list):
        return Labelled(SERIES, [], actual)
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
    """One sentence on how the labels differ."""
    noun = {DICT: "key", SERIES: "label", FRAME: "column"}[expected.kind]
    given, wanted = Counter(actual.keys), Counter(expected.keys)
    faults = []
    if missing := list(wanted - given):
        faults.append(f"lacks the {_named(noun, missing)}")
    if extra := list(given - wanted):
        faults.append(f"should not have the {_named(noun, extra)}")
    return f"It {', and '.join(faults)}." if faults else ""


def _named(noun: str, labels: list[str]) -> str:
    shown = ", ".join(f"`{label[:40].replace('`', '')}`" for label in labels[:4])
    if len(labels) == 1:
        return f"{noun} {shown}"
    return f"{noun}s {shown}" + (f" and {len(labels) - 4} more" if len(labels) > 4 else "")
