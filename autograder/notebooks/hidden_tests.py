"""The hidden part of a test cell, and whether it is judged."""

import ast
import contextlib
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from autograder.notebooks.cells import Cell

_CHECKS_PACKAGE = "autograder.checks"


@dataclass(frozen=True)
class SplitTest:
    """A test cell's code in its two parts, without the lines that mark the hidden one."""

    visible: str
    hidden: str


def split_judged_test(cell: Cell, config: Mapping[str, Any]) -> SplitTest | None:
    """The parts of a judged test, or None for any other cell. `config` is nbgrader's.

    A test is judged if its hidden part imports `autograder.checks`, where `judge` lives.
    """
    if not cell.is_test:
        return None
    test = _split(cell.source, config.get("ClearHiddenTests", {}))
    for name in _imported_names(test.hidden):
        if name == _CHECKS_PACKAGE or name.startswith(f"{_CHECKS_PACKAGE}."):
            return test
    return None


def _split(source: str, options: Mapping[str, Any]) -> SplitTest:
    """As in nbgrader, a line that holds a delimiter anywhere opens or closes the hidden part."""
    begin = options.get("begin_test_delimeter", "BEGIN HIDDEN TESTS")  # nbgrader's spelling
    end = options.get("end_test_delimeter", "END HIDDEN TESTS")
    visible, hidden = [], []
    is_hidden = False
    for line in source.split("\n"):
        if begin in line:
            is_hidden = True
        elif end in line:
            is_hidden = False
        elif is_hidden:
            hidden.append(f"{line}\n")
        else:
            visible.append(f"{line}\n")
    return SplitTest("".join(visible), "".join(hidden))


def _imported_names(code: str) -> Iterator[str]:
    with warnings.catch_warnings(action="ignore"):  # running the test will give them
        trees = _syntax_trees(code)
    for tree in trees:
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _syntax_trees(code: str) -> list[ast.Module]:
    """The code's tree or, if it is not valid Python, the tree of each line that is.

    A judged test with a typo must still count as judged. It is then reported as broken, where a
    plain test would run in the students' process and fail them all.
    """
    with contextlib.suppress(SyntaxError, ValueError):
        return [ast.parse(code)]
    trees = []
    for line in code.split("\n"):
        for ending in ("", " _)"):  # the second closes `from module import (`
            with contextlib.suppress(SyntaxError, ValueError):
                trees.append(ast.parse(line.strip() + ending))
    return trees
