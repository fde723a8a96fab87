"""A value that the student works out and assigns to a variable."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..values.arguments import Call
from ..values.comparing import close
from ..values.plain import DICT, Labelled, Value, form, items_of
from .function import Kind


@dataclass(frozen=True)
class Variable(Kind):
    """Text is compared without regard to letter case or to spaces around it."""

    exact_form: bool = False  # the shape is no secret, so that a wrong one can be pointed out

    when_none = "It is `None`. Assign your answer to it."

    def read(self, answer: Any, arguments: Call) -> Value:
        return self.value_of(answer)

    def agrees(self, part: int, actual: Value, expected: Value, rtol: float, atol: float) -> bool:
        return close(_folded(actual), _folded(expected), rtol, atol)

    def outline(self, expected: Value) -> Value:
        """Even a length or a label can be what the question asks for, so none is kept."""
        if isinstance(expected, Labelled):
            return Labelled(expected.kind, [], [])
        if isinstance(expected, str):
            return ""
        return 0.0 if isinstance(expected, float) else []

    def form_fault(self, actual: Value, expected: Value) -> str:
        if self.exact_form:
            return super().form_fault(actual, expected)
        is_table = isinstance(actual, Labelled)
        if isinstance(expected, Labelled):
            wanted, fits = form(expected), is_table
        elif isinstance(expected, str):
            wanted, fits = "text", isinstance(actual, str)
        elif isinstance(expected, float):
            numbers = items_of(actual)
            wanted = "one number"
            fits = isinstance(numbers, float | np.ndarray) and np.size(numbers) == 1
        else:
            wanted, fits = "a list or an array", is_table or isinstance(actual, list | np.ndarray)
        return "" if fits else f"It is {form(actual)} where {wanted} should be."

    def explain(self, actual: Value, expected: Value, rtol: float, atol: float) -> str:
        """How far off it is, or in which direction, would give the value away."""
        return self.form_fault(actual, expected) or "This is not the right value."


def _folded(value: Value) -> Value:
    """A table's texts stay as they are, since tidying them may be the task."""
    if isinstance(value, Labelled) and value.kind == DICT and isinstance(value.items, list):
        return replace(value, items=list(map(_folded, value.items)))
    if isinstance(value, list):
        return [_folded(item) for item in value]
    return value.strip().casefold() if isinstance(value, str) else value
