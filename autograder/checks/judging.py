"""`judge`: one check that serves in a notebook and in the grader."""

import contextlib
import dataclasses
import difflib
import io
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from autograder.checks.capturing import hand_to_grader
from autograder.checks.expansion import build_expectations
from autograder.checks.selfcheck.diagnosis.verdict import assess
from autograder.checks.selfcheck.questions.calls import try_answer
from autograder.checks.selfcheck.questions.expectations import Expectations
from autograder.checks.selfcheck.reach import running_program
from autograder.checks.specification import Cases, Check
from autograder.errors import CourseError


def judge(
    name: str,
    *,
    points: float,
    expected: Any = None,
    examples: Sequence[str] = (),
    draw: Callable[[np.random.Generator], Any] | None = None,
    fixed: Sequence[Any] = (),
    **options: Any,
) -> float:
    """Compare the notebook's `name` with the right answer, and return the points that it earns.

    `expected` is the reference of a value. `examples`, `draw` and `fixed` make the first `Cases`.
    `options` are the other fields of `Check`. Under `mle-course grade` this only hands the check
    to the grader, which makes the same comparison outside the student's process.
    """
    _require_known(options)
    if expected is not None:
        if "reference" in options or "cases" in options or examples:
            raise CourseError("`expected` is for a value, which takes no inputs and no reference.")
        options["reference"] = expected
    if examples or draw or fixed:
        if not (draw or fixed or options.get("cases")):
            raise CourseError(
                "students see the `examples`, and could return their results by rote. "
                "Add hidden inputs with `draw` or `fixed`."
            )
        ordinary = Cases("ordinary inputs", draw, fixed=fixed, examples=examples)
        options["cases"] = [ordinary, *options.get("cases", ())]
    check = Check(name=name, points=points, **options)
    if hand_to_grader(check):
        return points
    return _judge_here(check, sys._getframe(1).f_globals)


def _require_known(options: dict[str, Any]) -> None:
    known = [field.name for field in dataclasses.fields(Check)]
    for option in options:
        if option not in known:
            near = difflib.get_close_matches(option, [*known, "expected", "examples", "draw"], n=1)
            advice = f" Did you mean `{near[0]}`?" if near else ""
            raise CourseError(f"judge takes no `{option}`.{advice}")


def _judge_here(check: Check, namespace: dict[str, Any]) -> float:
    """Under Jupyter, nbval or stock nbgrader, the answer lives in this very process."""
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
    from autograder.workspace.settings import SETTINGS_FILE
    from autograder.workspace.settings_file import load_settings

    here = Path.cwd()
    roots = (folder for folder in (here, *here.parents) if (folder / SETTINGS_FILE).exists())
    given_code: list[str] = []
    if check.reference is None or check.rules:
        check, given_code = in_running_notebook(check, namespace)
    return build_expectations(check, load_settings(next(roots, here)).seed, given_code)


def points_earned(points: float, fraction: float) -> float:
    """A share of the points, rounded to two decimals unless it is all of them."""
    return float(points if fraction == 1 else min(points, round(points * fraction, 2)))
