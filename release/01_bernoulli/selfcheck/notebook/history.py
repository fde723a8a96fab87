"""The cells that this kernel has run, from which an out-of-date answer can be told."""

import ast
import functools
import traceback
from dataclasses import dataclass, field

from ..scopes import names_defined, names_read, plainly_bound


@dataclass(frozen=True)
class CellRun:
    cell_id: str | None  # not every program that runs notebooks sends one
    typed: str
    python: str  # with IPython's magics turned into calls
    time: float
    error: str = ""  # the exception's type
    error_line: int = 0

    @functools.cached_property
    def tree(self) -> ast.Module | None:
        """The cell's syntax, or None if it is not valid Python."""
        try:
            return ast.parse(self.python)
        except (SyntaxError, ValueError):
            return None

    def defines(self, name: str) -> bool:
        """Whether the cell is written to define `name`, however far it got."""
        if self.tree is None:
            return name in plainly_bound(self.python)
        return name in names_defined(self.tree)

    def stopped_before(self, name: str) -> bool:
        """Whether an error kept the cell from finishing its definition of `name`."""
        if not self.error or self.tree is None:
            return bool(self.error)
        ends = [each.end_lineno or 0 for each in self.tree.body if name in names_defined(each)]
        return self.error_line <= max(ends, default=self.error_line)

    def reads(self) -> set[str]:
        """The names whose values the cell uses."""
        return names_read(self.tree) if self.tree else set()


@dataclass
class CellHistory:
    runs: list[CellRun] = field(default_factory=list)

    def home_of(self, name: str) -> CellRun | None:
        """The latest run of the cell that last set out to define `name`."""
        defining = next((run for run in reversed(self.runs) if run.defines(name)), None)
        if defining is None or defining.cell_id is None:
            return defining
        return next(run for run in reversed(self.runs) if run.cell_id == defining.cell_id)


def line_in_cell(error: BaseException) -> int:
    """The line of a cell's own top level at which `error` stopped it, or 0 if it never began."""
    frames = traceback.walk_tb(error.__traceback__)
    return next((line for frame, line in frames if frame.f_code.co_name == "<module>"), 0)
