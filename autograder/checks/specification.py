"""A question's check, as an instructor writes it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from autograder.checks.selfcheck.kinds import Kind
from autograder.checks.selfcheck.questions.calls import evaluate
from autograder.checks.selfcheck.questions.goal import Goal
from autograder.checks.selfcheck.questions.rules import Rule
from autograder.errors import CourseError

Function = Callable[..., Any]
Tolerance = float | Callable[..., float]
"""A number, or a function of the arguments that gives one."""


@dataclass(frozen=True)
class Cases:
    """One kind of input.

    An input is one argument, a tuple of several, or a `Call` if it has keywords.

    Parameters
    ----------
    label : Completes the sentence "It is wrong for ...". Students see it.
    draw : `draw(rng)` gives one hidden input.
    count : How many inputs to draw.
    fixed : Hidden inputs that are not drawn.
    examples : Public inputs. A text stands for what is between the call's brackets.
    share : The weight of these inputs in the points.
    hint : What to add when a result has the right form, and is wrong.
    shape_hint : What to add when it has the wrong shape or type.
    rtol, atol : As in `judge`, for these inputs.
    """

    label: str
    draw: Callable[[np.random.Generator], Any] | None = None
    _: KW_ONLY
    count: int = 8
    fixed: Sequence[Any] = ()
    examples: Sequence[Any] = ()
    share: float = 1
    hint: str = ""
    shape_hint: str = ""
    rtol: Tolerance | None = None
    atol: Tolerance | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.examples, list | tuple):
            raise CourseError(
                "`examples` is a list of inputs, or of the texts between a call's brackets, "
                'such as ["np.ones(3), 0.5", "[1, 2], 0.1"].'
            )


@dataclass(frozen=True)
class Mistake:
    """A wrong answer that students give.

    Parameters
    ----------
    name : Its label in the class report.
    function : The wrong solution, written as the reference is. For a value, the wrong value.
    text : What to tell a student who makes it. Leave the answer out.
    credit : The least share of the points that it earns.
    at_most : The most that it earns, even if it is right on nearly all inputs.
    section : Where to read, in place of the question's section.
    unstable : It is a rounding error, and is recognised by where it fails.
    raises : It is meant to raise an error on every input, as `x ^ 2` does.
    """

    name: str
    function: Any
    text: str
    _: KW_ONLY
    credit: float = 0
    at_most: float = 1
    section: str = ""
    unstable: bool = False
    raises: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.credit < 1:
            raise CourseError(
                f"the credit of the mistake {self.name!r} is a share of the points, so it must "
                f"be at least 0 and below 1, and not {self.credit:g}."
            )
        if not self.credit <= self.at_most <= 1:
            raise CourseError(
                f"`at_most` of the mistake {self.name!r} must lie between its credit and 1, and "
                f"not at {self.at_most:g}."
            )


@dataclass(frozen=True)
class Code:
    """A hidden argument given as Python text, for a function: `Code("lambda w: w @ w")`."""

    text: str

    def __reduce__(self) -> tuple[Function, tuple[str]]:
        return evaluate, (self.text,)


@dataclass(frozen=True, kw_only=True)
class Check:
    """The arguments of `judge`, under the same names, less those that are short for others."""

    name: str
    points: float
    reference: Any = None  # None: the answer key's own answer
    also_right: Sequence[Any] = ()  # other right solutions, which the audit tries
    cases: Sequence[Cases] = ()  # none: the answer is a variable, and takes no input
    mistakes: Sequence[Mistake] = ()
    section: str = ""
    kind: Kind | None = None  # None: it follows from the other fields
    symbols: Sequence[str] = ()
    choices: Sequence[Any] = ()
    parts: Sequence[str] = ()
    measure: Function | None = None
    goal: Goal | None = None
    rules: Sequence[Rule] = ()
    ordered: bool | None = None
    same_ties: bool | None = None
    same_draws: bool = False
    either_sign: str | Mapping[str, str] = ""
    rtol: Tolerance | None = None
    atol: Tolerance | None = None
