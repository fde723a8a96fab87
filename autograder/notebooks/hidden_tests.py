"""The hidden part of a test cell, and whether it is judged."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from autograder.notebooks.cells import Cell
from autograder.notebooks.syntax import imported_modules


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
    return test if "autograder.checks" in imported_modules(test.hidden) else None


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
