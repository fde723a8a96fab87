"""A property that an answer must have, such as an accuracy, with credit by degree."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from ..values.arguments import Call, result_or_none
from ..values.comparing import form_difference, refilled
from ..values.labelled import natural
from ..values.plain import Labelled, Value, cells


@dataclass(frozen=True)
class Goal:
    """`measure(result, *arguments)` gives a number. It runs in the grader, and is not released.

    Credit rises evenly from nothing at `none` to everything at `full`, which may be the lower of
    the two. A measure that gives True or False needs neither. `name` is what feedback calls the
    number. The result must have the shape of the reference's, unless `any_shape` is true.
    """

    name: str
    measure: Callable[..., Any]
    _: KW_ONLY
    full: float = 1
    none: float | None = None  # None: all or nothing, with `full` as the least that will do
    any_shape: bool = False  # else the result must have the shape of the reference's

    def form_fault(self, actual: Value, expected: Value) -> str:
        """Why a result cannot be measured, if it cannot."""
        if self.any_shape and actual is not None:
            return ""
        return form_difference(actual, expected)

    def measured(self, actual: Value, expected: Value, arguments: Call) -> float:
        """The measure of a result, or NaN if it has none."""
        if self.form_fault(actual, expected):
            return math.nan
        measure = result_or_none(self.measure, arguments, natural(actual, expected))
        found = list(cells(measure))
        return found[0] if len(found) == 1 and isinstance(found[0], float) else math.nan

    def degree(self, measured: float) -> float:
        """The share of the credit that this measure earns."""
        if math.isnan(measured):
            return 0
        if self.none is None:
            return float(measured >= self.full)
        return min(1, max(0, (measured - self.none) / (self.full - self.none)))

    def shortfall(self, measured: float) -> str:
        """What to say of a measure that falls short.

        It is quoted only within the range that earns credit: any other could spell out an input.
        """
        if math.isnan(measured):
            return f"Its {self.name} cannot be worked out from what it gives."
        if self.none is None and self.full == 1:
            return f"It fails the test of {self.name}."
        if self.none is None:
            return f"Its {self.name} is below {self.full:g}."
        needed = f"Full marks need {self.full:g} or {'more' if self.full > self.none else 'less'}."
        if self.degree(measured) == 0:
            return f"Its {self.name} is no better than {self.none:g}. {needed}"
        return f"Its {self.name} is {measured:.3g}. {needed}"


def blanked(value: Value) -> Value:
    """A value's shape and labels, without its numbers or text."""
    if isinstance(value, Labelled):
        return Labelled(value.kind, value.labels, blanked(value.items))  # type: ignore[arg-type]
    if isinstance(value, list):
        return [blanked(item) for item in value]
    return "" if isinstance(value, str) else refilled(value, np.zeros(np.size(np.asarray(value))))
