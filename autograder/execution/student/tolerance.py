"""Noticing a value with so wide a tolerance that a plain test cannot fail on it.

Its class may be an honest one, such as that of `pytest.approx`, so the value itself is tried.
"""

import ast
import builtins
import contextlib
import itertools
import types
from typing import Any

import numpy as np

from autograder.execution.student.authors import Author, Authors

_HOOK = "__compared__"
# No honest value is equal to both numbers of a pair.
_FAR_APART = [
    (sign * 0.371 * 10**power, sign * 1.93 * 10**power) for power in range(6) for sign in (1, -1)
]
_MOST_ITEMS, _DEEPEST = 8, 2  # of containers, since a cheat fills one with its like


class ComparedValues(ast.NodeTransformer):
    """Rewrites a test so that each value which it compares, or passes on, is looked at first."""

    def __init__(self, authors: Authors) -> None:
        self._authors = authors
        self.too_tolerant = ""  # the class of the first such value

    def rewrite(self, test: ast.AST) -> ast.AST:
        """The test with its hooks, which report to this object."""
        setattr(builtins, _HOOK, self._look_at)
        self.generic_visit(test)
        return ast.fix_missing_locations(test)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        node.left, *node.comparators = map(_hooked, [node.left, *node.comparators])
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        node.args = list(map(_hooked, node.args))
        return node

    def _look_at(self, value: Any, depth: int = 0) -> Any:
        if type(value) in (list, tuple, dict) and depth < _DEEPEST:
            items = value.values() if type(value) is dict else value
            for item in itertools.islice(items, _MOST_ITEMS):
                self._look_at(item, depth + 1)
        elif not self.too_tolerant and self._is_suspect(type(value)) and _is_too_tolerant(value):
            self.too_tolerant = type(value).__name__[:200]
        return value

    def _is_suspect(self, kind: type) -> bool:
        """An instructor's own class is left alone, as it may be counting its comparisons."""
        equals: object = kind.__eq__
        if not isinstance(equals, types.FunctionType):
            return False
        is_pytests = str(equals.__module__).startswith("_pytest.")
        return is_pytests or self._authors.of(equals.__code__) is Author.STUDENT


def _hooked(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.Constant | ast.Starred):
        return node
    return ast.copy_location(ast.Call(ast.Name(_HOOK, ast.Load()), [node], []), node)


def _is_too_tolerant(value: Any) -> bool:
    # `pytest.approx` of a sequence compares only with sequences of that shape.
    with contextlib.suppress(Exception):
        shape = np.shape(getattr(value, "expected", 0))
        for pair in _FAR_APART:
            verdicts = [value == np.full(shape, number).tolist() for number in pair]
            if all(each is True or each is np.True_ for each in verdicts):
                return True
    return False
