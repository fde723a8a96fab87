"""`judge`: one check that serves in a notebook and in the grader."""

import contextlib
import io
import linecache
import sys
from collections.abc import Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from autograder.checks.selfcheck.calls import try_answer
from autograder.checks.selfcheck.diagnosis import assess
from autograder.checks.specification import Cases, Check, Function, build_expectations

_collected: ContextVar[list[Check] | None] = ContextVar("collected", default=None)


def judge(
    name: str, *, points: float, reference: Function, cases: Sequence[Cases], **options: Any
) -> float:
    """Compare the notebook's `name` with `reference`, and return the points that it earns.

    `options` are the other fields of `Check`. Under `mle-course grade` this only hands the check
    to the grader, which makes the same comparison outside the student's process.
    """
    check = Check(name=name, points=points, reference=reference, cases=cases, **options)
    collected = _collected.get()
    if collected is not None:
        collected.append(check)
        return points
    expectations = build_expectations(check, _course_seed())
    namespace = sys._getframe(1).f_globals
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        outcomes = try_answer(
            namespace, name, expectations.symbols, [c.input for c in expectations.cases]
        )
    verdict = assess(expectations, outcomes)
    for hint in verdict.hints:
        print(hint)
    return points_earned(points, verdict.fraction)


def points_earned(points: float, fraction: float) -> float:
    """A share of the points, rounded to two decimals unless it is all of them."""
    return float(points if fraction == 1 else min(points, round(points * fraction, 2)))


def collect_checks(hidden_source: str, origin: str) -> list[Check]:
    """Run the hidden part of a test cell, and return the checks that it passes to `judge`."""
    # `inspect` finds a measure's source through linecache.
    linecache.cache[origin] = (0, None, hidden_source.splitlines(keepends=True), origin)
    checks: list[Check] = []
    token = _collected.set(checks)
    try:
        exec(compile(hidden_source, origin, "exec"), {"__name__": "hidden_test"})
    finally:
        _collected.reset(token)
    return checks


def _course_seed() -> int:
    from autograder.workspace.settings import SETTINGS_FILE
    from autograder.workspace.settings_file import load_settings

    here = Path.cwd()
    roots = (folder for folder in (here, *here.parents) if (folder / SETTINGS_FILE).exists())
    return load_settings(next(roots, here)).seed
