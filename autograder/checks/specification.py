"""A question's check as an instructor writes it, and its expansion into expectations."""

import inspect
import pickle
import textwrap
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from autograder.checks.selfcheck.calls import Input, Outcome, evaluate, try_answer
from autograder.checks.selfcheck.expectations import Case, CaseGroup, Expectations, KnownMistake
from autograder.checks.selfcheck.values import Other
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
    hint: str = ""  # for a wrong result of the right form, or an error
    shape_hint: str = ""  # for a result of the wrong form
    rtol: Tolerance | None = None
    atol: Tolerance | None = None


@dataclass(frozen=True)
class Mistake:
    """A wrong answer that students give, recognised by returning what `function` returns."""

    name: str
    function: Function
    text: str
    _: KW_ONLY
    credit: float = 0  # the least share of the points that an answer with this mistake earns
    section: str = ""
    unstable: bool = False  # rounding error: recognised by where it fails, not by its values


@dataclass(frozen=True)
class Code:
    """A hidden argument given as Python text, for a function: `Code("lambda w: w @ w")`."""

    text: str

    def __reduce__(self) -> tuple[Function, tuple[str]]:
        return evaluate, (self.text,)


@dataclass(frozen=True, kw_only=True)
class Check:
    name: str
    points: float
    reference: Function
    cases: Sequence[Cases]
    mistakes: Sequence[Mistake] = ()
    section: str = ""
    symbols: Sequence[str] = ()
    parts: Sequence[str] = ()
    measure: Function | None = None
    rtol: Tolerance = 1e-7
    atol: Tolerance = 1e-9


def build_expectations(check: Check, seed: int) -> Expectations:
    """Draw the inputs, and run the reference and the known mistakes on them."""
    cases = []
    for number, group in enumerate(check.cases):
        rng = np.random.default_rng([abs(seed), zlib.crc32(check.name.encode()), number])
        inputs = list(_inputs(group, rng))
        if not inputs:
            raise CourseError(f"{check.name}: the cases {group.label!r} hold no input.")
        cases += [_case(check, group, number, given) for given in inputs]
    where = f" at ({', '.join(check.symbols)}) = " if check.symbols else ""
    return Expectations(
        name=check.name,
        call=f"{check.name}{where}({{}})",
        section=check.section,
        symbols=list(check.symbols),
        parts=list(check.parts),
        measure=textwrap.dedent(inspect.getsource(check.measure)) if check.measure else "",
        groups=[
            CaseGroup(group.label, group.share, group.hint, group.shape_hint)
            for group in check.cases
        ],
        mistakes=[
            KnownMistake(
                mistake.name,
                mistake.text,
                mistake.section or check.section,
                mistake.unstable,
                mistake.credit,
            )
            for mistake in check.mistakes
        ],
        cases=cases,
    )


def _inputs(group: Cases, rng: np.random.Generator) -> Iterator[Input]:
    yield from (Input(text=text) for text in group.examples)
    drawn = [group.draw(rng) for _ in range(group.count)] if group.draw else []
    for arguments in [*group.fixed, *drawn]:
        yield Input(
            pickled=pickle.dumps(arguments if isinstance(arguments, tuple) else (arguments,))
        )


def _case(check: Check, group: Cases, number: int, given: Input) -> Case:
    def outcome_of(function: Function) -> Outcome:
        return try_answer({"answer": function}, "answer", (), [given])[0]

    def tolerance(own: Tolerance | None, usual: Tolerance) -> float:
        chosen = usual if own is None else own
        return float(chosen(*given.arguments()) if callable(chosen) else chosen)

    right = outcome_of(check.reference)
    if right.value is None or isinstance(right.value, Other):
        fault = f"raises {right.error}: {right.message}" if right.error else "gives no numbers"
        raise CourseError(f"{check.name}: for {group.label}, the reference {fault}")
    rtol, atol = tolerance(group.rtol, check.rtol), tolerance(group.atol, check.atol)
    mistaken = [outcome_of(mistake.function) for mistake in check.mistakes]
    return Case(given, number, right.value, rtol, atol, mistaken)
