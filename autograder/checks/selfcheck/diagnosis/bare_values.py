"""Putting bare values under their labels, where those are no part of the answer."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..questions.calls import Case
from ..questions.expectations import Expectations
from ..values.comparing import pieces
from ..values.labelled import unlabelled
from ..values.plain import FRAME, Labelled, Value, items_of, label_of, plain


def known_labels(expectations: Expectations, case: Case) -> list[list[str]]:
    """Labels are mere packaging if the input gives them, or if they never change, as `parts` do.

    Any others, such as those of a ranking, are a part of the answer, and are not made up for it.
    """
    if not any(_labels_in(case.expected)):
        return []
    known = [each for each in _labels_in(case.expected) if set(each) == set(expectations.parts)]
    for argument in map(plain, case.input.arguments().all()):
        known += [*_labels_in(argument), *_groups_in(argument)]
    if len(expectations.cases) > 1:
        first, *others = (list(_labels_in(each.expected)) for each in expectations.cases)
        known += [labels for labels in first if all(labels in other for other in others)]
    return known


def _labels_in(value: Value) -> Iterator[list[str]]:
    """The labels of each table in a value, and of its columns."""
    if isinstance(value, Labelled):
        yield value.labels
        value = value.items
    if isinstance(value, list):
        for item in value:
            yield from _labels_in(item)


def _groups_in(value: Value) -> Iterator[list[str]]:
    """The distinct cells of each column in a value, in the order that grouping by it gives."""
    items = items_of(value)
    if isinstance(items, np.ndarray):
        yield [label_of(number) for number in np.unique(items)]
    elif isinstance(items, list):
        yield sorted({item for item in items if isinstance(item, str)})
        for item in items:
            yield from _groups_in(item)


def with_labels(known: Sequence[list[str]], actual: Value, expected: Value) -> Value:
    """Bare values, or merely numbered ones, under labels that are `known` without any work."""
    if any(labels and labels not in known for labels in _labels_in(expected)):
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
