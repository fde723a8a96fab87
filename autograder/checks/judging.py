"""`judge`: one check that serves in a notebook and in the grader."""

import contextlib
import dataclasses
import difflib
import functools
import inspect
import io
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ParamSpec

import numpy as np

from autograder.checks.capturing import hand_to_grader, take_back
from autograder.checks.expansion import build_expectations, inputs_of
from autograder.checks.selfcheck.diagnosis.verdict import assess
from autograder.checks.selfcheck.kinds import Kind, Random
from autograder.checks.selfcheck.kinds.randomness import DRAWN_INPUTS
from autograder.checks.selfcheck.questions.calls import try_answer
from autograder.checks.selfcheck.questions.expectations import Expectations
from autograder.checks.selfcheck.questions.goal import Goal
from autograder.checks.selfcheck.questions.rules import Rule
from autograder.checks.selfcheck.reach import running_program
from autograder.checks.specification import Cases, Check, Mistake, Tolerance
from autograder.errors import CourseError

_P = ParamSpec("_P")


def _suggesting_keywords(function: Callable[_P, float]) -> Callable[_P, float]:
    """Python itself suggests the keyword that was meant only from 3.13."""
    known = list(inspect.signature(function).parameters)

    @functools.wraps(function)
    def checked(*arguments: _P.args, **keywords: _P.kwargs) -> float:
        for keyword in keywords:
            if keyword not in known:
                near = difflib.get_close_matches(keyword, known, n=1)
                advice = f" Did you mean `{near[0]}`?" if near else ""
                raise CourseError(f"judge takes no `{keyword}`.{advice}")
        return function(*arguments, **keywords)

    return checked


@_suggesting_keywords
def judge(
    name: str,
    *,
    points: float,
    expected: Any = None,
    reference: Any = None,
    examples: Sequence[Any] = (),
    draw: Callable[[np.random.Generator], Any] | None = None,
    fixed: Sequence[Any] = (),
    cases: Sequence[Cases] = (),
    mistakes: Sequence[Mistake] = (),
    also_right: Sequence[Any] = (),
    section: str = "",
    kind: Kind | None = None,
    symbols: Sequence[str] = (),
    choices: Sequence[Any] = (),
    parts: Sequence[str] = (),
    measure: Callable[..., Any] | None = None,
    goal: Goal | None = None,
    rules: Sequence[Rule] = (),
    ordered: bool | None = None,
    same_ties: bool | None = None,
    same_draws: bool = False,
    either_sign: str | Mapping[str, str] = "",
    rtol: Tolerance | None = None,
    atol: Tolerance | None = None,
) -> float:
    """Compare the notebook's `name` with the right answer, and return the points that it earns.

    Under `mle-course grade` this only hands the check to the grader, which makes the same
    comparison outside the student's process.

    Parameters
    ----------
    name : The student's function, class, expression or variable.
    points : The cell's points.
    expected : The right value or choice, for a question with no inputs. By default, the key's.
    reference : A right solution. By default, the key's.
    examples, draw, fixed : Short for a first `Cases` with these.
    cases : The kinds of input. The first holds the ordinary ones.
    mistakes : The wrong solutions that you expect, each a `Mistake`.
    also_right : Other right solutions. The audit demands full marks for each.
    section : Where to read, as "lecture N, Heading".
    kind : `Plot(...)`, `Usage(...)` or `Random(...)`. Other kinds follow from the arguments.
    symbols : For a SymPy expression, the names of its symbols. Inputs are their values.
    choices : The options of a choice. With a set as `expected`, several may be chosen.
    parts : Names for the items of a tuple, or a table's columns. Each earns its share.
    measure : `measure(result, *arguments)` is compared in place of a result that is not unique.
    goal : A `Goal` to reach, in place of a comparison.
    rules : `Without(...)` and `NoLoops()`.
    ordered : Whether the order of rows, named bars or a list's items counts. A list's does by
        default. For the others, `release` asks where it could.
    same_ties : Whether ties must go as in the key. Inputs are drawn with them, or without.
    same_draws : The answer must draw its random numbers just as the key does.
    either_sign : "columns" or "rows", if each of those is right with either sign. A flat array is
        one vector. For some of the `parts`, give a dict such as `{"vectors": "columns"}`.
    rtol, atol : Each number must be within `atol + rtol * abs(right)`. Either may be a function of
        the arguments. By default 1e-7 and 1e-9, or less for whole and for tiny numbers.
        A figure's `rtol` is 1e-3.

    Examples
    --------
    >>> judge("chance", points=1, expected=1 / 36, rtol=1e-3)
    >>> judge("spread", points=2, examples=[[1, 2], [0, 5]], draw=lambda rng: rng.random(7))
    """
    if expected is not None:
        if reference is not None or cases or examples:
            raise CourseError("`expected` is for a value, which takes no inputs and no reference.")
        reference = expected
    if len(examples) or draw or len(fixed):
        if not (draw or len(fixed) or cases or _has_no_data(kind, examples)):
            raise CourseError(
                "students see the `examples`, and could return their results by rote. "
                "Add hidden inputs with `draw` or `fixed`."
            )
        count = DRAWN_INPUTS if isinstance(kind, Random) else Cases.count
        ordinary = Cases("ordinary inputs", draw, count=count, fixed=fixed, examples=examples)
        cases = [ordinary, *cases]
    given = locals()
    check = Check(**{field.name: given[field.name] for field in dataclasses.fields(Check)})
    if hand_to_grader(check):
        return points
    return _judge_here(check, sys._getframe(2).f_globals)


def _has_no_data(kind: Kind | None, examples: Sequence[Any]) -> bool:
    """Whether a random answer is given only what it draws from, so there is no input to hide."""
    if not isinstance(kind, Random):
        return False
    inputs = inputs_of(Cases("", examples=examples), np.random.default_rng(0))
    return all(kind.is_only_a_seed(given.arguments()) for given in inputs)


def _judge_here(check: Check, namespace: dict[str, Any]) -> float:
    """Under Jupyter, nbval or stock nbgrader, the answer lives in this very process."""
    take_back(namespace)
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        expectations = _expectations_here(check, namespace)
        inputs = [case.input for case in expectations.cases]
        outcomes = try_answer(namespace, expectations.probe, inputs)
    verdict = assess(expectations, outcomes, running_program(namespace) if check.rules else None)
    for hint in verdict.hints:
        print(hint)
    return points_earned(check.points, verdict.fraction)


def _expectations_here(check: Check, namespace: dict[str, Any]) -> Expectations:
    # A student's process imports this package too, and has no use for the course's folders.
    from autograder.checks.loading import in_running_notebook
    from autograder.workspace.settings_file import settings_around

    given_code: list[str] = []
    if check.reference is None or check.rules:
        check, given_code = in_running_notebook(check, namespace)
    return build_expectations(check, settings_around(Path.cwd()).seed, given_code)


def points_earned(points: float, fraction: float) -> float:
    """A share of the points, rounded to two decimals unless it is all of them."""
    return float(points if fraction == 1 else min(points, round(points * fraction, 2)))
