"""A question's check, as an instructor writes it."""

from collections.abc import Callable, Sequence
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
    """One kind of input. `label` completes the sentence "It is wrong for ..."."""

    label: str
    draw: Callable[[np.random.Generator], Any] | None = None  # gives one call's arguments
    _: KW_ONLY
    count: int = 8
    fixed: Sequence[Any] = ()  # hidden inputs that are not drawn
    examples: Sequence[str] = ()  # public inputs, as the text between a call's brackets
    share: float = 1
    hint: str = ""  # for a wrong result of the right form
    shape_hint: str = ""  # for a result of the wrong form
    rtol: Tolerance | None = None
    atol: Tolerance | None = None

    def __post_init__(self) -> None:
        if isinstance(self.examples, str) or not all(isinstance(e, str) for e in self.examples):
            raise CourseError(
                "`examples` is a list of texts, each what stands between a call's brackets, "
                'such as ["np.ones(3), 0.5", "[1, 2], 0.1"].'
            )


@dataclass(frozen=True)
class Mistake:
    """A wrong answer that students give, written as the reference is."""

    name: str
    function: Any  # or a class, or for a value or a choice the wrong one itself
    text: str
    _: KW_ONLY
    credit: float = 0  # the least share of the points that an answer with this mistake earns
    at_most: float = 1  # and the most, even if it is right on nearly all inputs
    section: str = ""
    unstable: bool = False  # rounding error: recognised by where it fails, not by its values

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
    """The arguments of `judge`."""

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
    rtol: Tolerance = 1e-7
    atol: Tolerance = 1e-9
