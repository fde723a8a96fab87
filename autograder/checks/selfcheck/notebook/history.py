"""The cells and checks that this kernel has run, from which an out-of-date answer can be told."""

import ast
import functools
import traceback
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import Any

from ..scopes import names_defined, names_read, plainly_bound
from .reports import CheckResult


@dataclass(frozen=True)
class CellRun:
    """One run of a cell."""

    cell_id: str | None  # not every program that runs notebooks sends one
    typed: str
    python: str  # with IPython's magics turned into calls
    time: float
    error: str = ""  # the exception's type
    error_line: int = 0
    missing_name: str = ""  # of a NameError
    new_names: Set[str] = frozenset()  # that the kernel lacked before it

    @functools.cached_property
    def tree(self) -> ast.Module | None:
        """The cell's syntax, or None if it is not valid Python."""
        try:
            return ast.parse(self.python)
        except (SyntaxError, ValueError):
            return None

    @functools.cached_property
    def defined(self) -> Set[str]:
        """The names that the cell is written to define, however far it got."""
        return names_defined(self.tree) if self.tree else plainly_bound(self.python)

    def stopped_before(self, name: str) -> bool:
        """Whether an error kept the cell from finishing its definition of `name`."""
        if not self.error or self.tree is None:
            return bool(self.error)
        ends = [each.end_lineno or 0 for each in self.tree.body if name in names_defined(each)]
        return self.error_line <= max(ends, default=self.error_line)

    def reads(self) -> set[str]:
        """The names whose values the cell uses."""
        return names_read(self.tree) if self.tree else set()


@dataclass(frozen=True)
class CheckRun:
    """One call of `selfcheck` on an answer."""

    report: CheckResult
    cell_id: str | None  # of the call
    runs_before: int
    home: CellRun | None  # the run that had defined the answer
    answer: Any


@dataclass
class CellHistory:
    runs: list[CellRun] = field(default_factory=list)
    checks: dict[str, CheckRun] = field(default_factory=dict)  # the last of each answer
    running_cell: str | None = None

    def home_of(self, name: str) -> CellRun | None:
        """The latest run of the cell that last set out to define `name`."""
        defining = next((run for run in reversed(self.runs) if name in run.defined), None)
        if defining is None or defining.cell_id is None:
            return defining
        return next(run for run in reversed(self.runs) if run.cell_id == defining.cell_id)

    def is_latest(self, run: CellRun) -> bool:
        """Whether the same cell is not known to have been run since."""
        same_cell = (other for other in reversed(self.runs) if other.cell_id == run.cell_id)
        return run.cell_id is None or next(same_cell, run) is run

    def has_run_a_cell_twice(self) -> bool:
        """Whether any cell has run twice. The closing table changes nothing, and does not count."""
        runs = [run for run in self.runs if run.typed.strip() not in ("", "selfcheck()")]
        return len({run.cell_id or run.typed for run in runs}) < len(runs)

    def was_renamed(self, old: str, new: str) -> bool:
        """Whether the kernel holds `old` only from a version of its cell that has been replaced."""
        home, new_home = self.home_of(old), self.home_of(new)
        if home is None:
            return False
        if home.cell_id is None and new_home:  # Without ids, the text tells that it is that cell.
            return home.typed.replace(old, new).split() == new_home.typed.split()
        return old not in home.defined

    def endless(self, namespace: Mapping[str, Any]) -> set[str]:
        """The answers that ran out of time in their checks, and have not been defined again."""
        return {
            name
            for name, check in self.checks.items()
            if check.report.ran_out_of_time and namespace.get(name) is check.answer
        }


def line_in_cell(error: BaseException) -> int:
    """The line of a cell's own top level at which `error` stopped it, or 0 if it never began."""
    frames = traceback.walk_tb(error.__traceback__)
    return next((line for frame, line in frames if is_top_level(frame.f_code.co_name)), 0)


def is_top_level(function: str) -> bool:
    """Whether a frame of this name is a cell's own. IPython 7.34 calls it `<cell line: 3>`."""
    return function.startswith(("<module>", "<cell line"))


def missing_name(error: BaseException) -> str:
    """The name that was not defined, if that is what went wrong."""
    return error.name or "" if isinstance(error, NameError) else ""
