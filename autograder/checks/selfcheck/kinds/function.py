"""The usual kind of answer, a function, from which the other kinds derive."""

import functools
import inspect
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from ..values.arguments import Call, call
from ..values.comparing import close, form_difference
from ..values.plain import Value, plain
from ..values.sorting import in_standard_order

SLIP_CREDIT = 0.5
PACKAGING_CREDIT = 0.8


@dataclass(frozen=True)
class NearMiss:
    """A slip that only one kind of answer can have, and the result as it would be without it."""

    name: str  # empty if it is only known which part is wrong
    text: str
    credit: float
    mended: Value


@dataclass(frozen=True)
class Kind:
    """How an answer is read, compared and described. This one calls it, and compares the result.

    `read` runs in the student's process, and the rest in the grader. A kind is released with
    `selfcheck`, so its fields are plain data that give nothing away.
    """

    parts: ClassVar[tuple[str, ...]] = ()  # the items of every value that it reads, if fixed
    is_numeric: ClassVar[bool] = True  # slips such as rounding can be told from its values
    rtol: ClassVar[float] = 1e-7  # unless the question states another
    when_none: ClassVar[str] = (
        "It returns `None`. Is a `return` missing? Printing a value does not return it."
    )

    # The result is a list whose order does not count. `judge` sets it.
    any_order: bool = field(default=False, kw_only=True, repr=False)

    def read(self, answer: Any, arguments: Call) -> Value:
        """What the student's answer gives for one input."""
        return self.value_of(call(answer, arguments))

    def value_of(self, result: Any) -> Value:
        """A result as it is compared."""
        return in_standard_order(result) if self.any_order else plain(result)

    def read_model(self, model: Any, arguments: Call) -> Value:
        """What the reference, or a known mistake, gives for one input."""
        return self.read(model, arguments)

    def summarised(self, results: Value, arguments: Callable[[], Call], like: Value) -> Value:
        """What `agrees` and `explain` are given of what `read` gave. `like` is the key's value."""
        return results

    def agrees(self, part: int, actual: Value, expected: Value, rtol: float, atol: float) -> bool:
        """Whether one part of a result is right. `actual` may be any value at all."""
        return close(actual, expected, rtol, atol)

    def earned(self, shares: Sequence[float]) -> float:
        """The share of the points, given the share that each part has earned."""
        return sum(shares) / len(shares)

    def partial_credit(self, actual: Value, expected: Value) -> float:
        """The share of the points that a wrong result earns for what is right in it."""
        return 0

    def form_fault(self, actual: Value, expected: Value) -> str:
        """Why a result has the wrong form, if it has. `expected` may be what `outline` gave."""
        return "" if expected is None else form_difference(actual, expected)

    def outline(self, expected: Value) -> Value:
        """All that may be released of an expected value that is itself the answer."""
        return None

    def explain(self, actual: Value, expected: Value, rtol: float, atol: float) -> str | None:
        """What to say of a wrong result, in words that quote neither. None: the usual search."""
        return None

    def near_miss(
        self, actual: Value, expected: Value, rtol: float, atol: float
    ) -> NearMiss | None:
        """The slip of this kind's own that a wrong result shows, if any."""
        return None

    def explain_error(self, error: str, message: str) -> str:
        """What to add about an error, in words that do not quote it."""
        return ""

    def example(self, name: str, arguments: str) -> str:
        """A public input, as a hint shows it."""
        return f"{name}({arguments})"


def source_of(function: Callable[..., Any] | str) -> str:
    """The text of an instructor's function, which can be released and sent to other processes."""
    if isinstance(function, str):
        return function
    if function.__name__ == "<lambda>":
        raise ValueError("a function that is released with the test must be written with `def`")
    return textwrap.dedent(inspect.getsource(function))


@functools.cache
def function_from(source: str) -> Callable[..., Any]:
    """The reverse of `source_of`. The function finds `np` defined, and nothing else."""
    defined: dict[str, Callable[..., Any]] = {}
    exec(source, {"np": np}, defined)
    (function,) = defined.values()
    return function
