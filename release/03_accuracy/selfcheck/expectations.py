"""One question's inputs, with what the right answer and each known mistake give on them."""

import functools
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .calls import Input, Outcome
from .values import Other, Value, close, pieces, plain


@dataclass(frozen=True)
class Case:
    input: Input
    group: int
    expected: Value
    rtol: float
    atol: float
    mistaken: list[Outcome] = field(default_factory=list)  # one for each known mistake


@dataclass(frozen=True)
class CaseGroup:
    label: str
    share: float
    hint: str
    shape_hint: str


@dataclass(frozen=True)
class KnownMistake:
    name: str
    text: str
    section: str
    unstable: bool
    credit: float


@dataclass(frozen=True)
class Expectations:
    name: str
    call: str  # how to show an input: a format such as "f({})"
    section: str
    symbols: list[str]
    parts: list[str]
    measure: str  # the source of a function of the result and the arguments, or empty
    groups: list[CaseGroup]  # the first holds the ordinary inputs
    mistakes: list[KnownMistake]
    cases: list[Case]

    def measured(self, value: Value, case: Case) -> Value:
        """What is compared: the value itself or, if several are right, what it achieves."""
        if not self.measure or not isinstance(value, float | np.ndarray | list):
            return value
        if not isinstance(value, list) and np.squeeze(value).shape == _squeezed(case.expected):
            value = np.reshape(value, np.shape(case.expected))  # type: ignore[arg-type]
        try:
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                return plain(_function(self.measure)(value, *case.input.arguments()))
        except Exception:  # a value of the wrong form can fail in any way
            return Other("unusable result")

    @functools.cached_property
    def targets(self) -> list[Value]:
        return [self.measured(case.expected, case) for case in self.cases]

    def split(self, value: Value) -> list[Value]:
        """A result as the parts that earn credit separately. All are None if it lacks them."""
        if not self.parts:
            return [value]
        return pieces(value, len(self.parts)) or [None] * len(self.parts)

    def right_parts(self, index: int, outcome: Outcome) -> list[bool]:
        """For each part of the result on case `index`, whether it is right."""
        case = self.cases[index]
        actual = self.split(self.measured(outcome.value, case))
        pairs = zip(actual, self.split(self.targets[index]), strict=True)
        return [close(a, e, case.rtol, case.atol) for a, e in pairs]

    def alike(self, case: Case, one: Outcome, other: Outcome) -> bool:
        """Whether two outcomes of a case agree: the same error, or results within tolerance."""
        if one.error or other.error:
            return (one.error, one.message) == (other.error, other.message)
        a, b = self.measured(one.value, case), self.measured(other.value, case)
        if isinstance(a, Other) and isinstance(b, Other):
            a, b = one.value, other.value
        return (a is None and b is None) or close(a, b, case.rtol, case.atol)


def _squeezed(value: Value) -> tuple[int, ...] | None:
    return np.squeeze(value).shape if isinstance(value, float | np.ndarray) else None


@functools.cache
def _function(source: str) -> Callable[..., Any]:
    defined: dict[str, Any] = {}
    exec(source, {"np": np}, defined)
    (function,) = defined.values()
    return function  # type: ignore[no-any-return]
