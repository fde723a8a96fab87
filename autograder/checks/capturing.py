"""Learning what a hidden test passes to `judge`, by running it with no answer to judge."""

import linecache
from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any

from autograder.checks.specification import Check

_LENT = "_lent_by_the_answer_key"
_collected: ContextVar[list[Check] | None] = ContextVar("collected", default=None)


def collect_checks(hidden_source: str, origin: str, visible: Mapping[str, Any]) -> list[Check]:
    """Run the hidden part of a test cell, and return the checks that it passes to `judge`.

    It sees the variables in `visible`, and what it defines does not reach them.
    """
    # `inspect` finds a measure's source through linecache.
    linecache.cache[origin] = (0, None, hidden_source.splitlines(keepends=True), origin)
    checks: list[Check] = []
    token = _collected.set(checks)
    try:
        exec(compile(hidden_source, origin, "exec"), {**visible, "__name__": "hidden_test"})
    finally:
        _collected.reset(token)
    return checks


def lend(names: Mapping[str, Any], namespace: dict[str, Any]) -> None:
    """Let a hidden test in a student's kernel see the key's variables, until `take_back`."""
    students = {name: namespace[name] for name in names if name in namespace}
    namespace.update(names)
    namespace[_LENT] = list(names), students


def take_back(namespace: dict[str, Any]) -> None:
    """Put the student's own variables back, if any of the key's were lent."""
    lent, students = namespace.pop(_LENT, ([], {}))
    for name in lent:
        namespace.pop(name, None)
    namespace.update(students)


def hand_to_grader(check: Check) -> bool:
    """Give the check to `collect_checks`, if that is running. Returns whether it is."""
    collected = _collected.get()
    if collected is None:
        return False
    collected.append(check)
    return True
