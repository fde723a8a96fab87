"""What stands below a check, which the kernel may hold but the grader has not run by then."""

import ast
import contextlib
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..diagnosis.verdict import Hint
from ..scopes import names_defined
from .history import CellHistory, CellRun
from .nearby_files import SavedNotebook
from .outline import ReleasedQuestion, SavedCell


@dataclass(frozen=True)
class Below:
    """The cells below a check."""

    cells: list[SavedCell] = field(default_factory=list)
    names: frozenset[str] = frozenset()  # that the kernel has from these cells alone

    @contextlib.contextmanager
    def hidden_from(self, namespace: dict[str, Any]) -> Iterator[None]:
        """For a while, the namespace lacks those names, as the grader's does."""
        hidden = {name: namespace.pop(name) for name in self.names if name in namespace}
        try:
            yield
        finally:
            namespace.update(hidden)

    def hint_on(self, name: str) -> Hint | None:
        """Where a name that an answer lacks is defined, if that is further down."""
        for cell in self.cells:
            for statement in cell.statements:
                if name in _defined_by([statement]):
                    first, *rest = ast.unparse(statement).splitlines()
                    return move_above(name, cell.heading, f"{first} ..." if rest else first)
        return move_above(name) if name in self.names else None


def move_above(name: str, heading: str = "", line: str = "") -> Hint:
    """What to do about a name that is defined too late."""
    where = f", under “{heading}”" if heading else ""
    return Hint(
        f"`{name}` is defined only further down{where}. The grader runs the notebook once, from "
        f"the top, so move this above your answer, or copy it there{':' if line else '.'}",
        example=line,
    )


def below_check(
    question: ReleasedQuestion, saved: SavedNotebook | None, history: CellHistory
) -> Below:
    """What is below a question's check. Only the saved file tells, so without it nothing is."""
    cells = saved.cells if saved else []
    places = [index for index, cell in enumerate(cells) if cell.grade_id == question.grade_id]
    if not places:
        return Below()
    above, below = cells[: places[0]], cells[places[0] + 1 :]
    home = history.home_of(question.name)  # The grader puts a strayed answer in its place.

    def is_below(run: CellRun) -> bool:
        if run is home:
            return False
        if run.cell_id is None:
            return any(run.typed == cell.source for cell in below)
        return any(run.cell_id == cell.cell_id for cell in below)

    early = _defined_by(statement for cell in above for statement in cell.statements)
    late: set[str] = set()
    for run in history.runs:
        if is_below(run):
            late |= run.new_names
        elif run.tree and history.is_latest(run):
            early |= _defined_by(run.tree.body)
    return Below(below, frozenset(late - early - {question.name}))


def _defined_by(statements: Iterable[ast.stmt]) -> set[str]:
    """With all that a loaded module has, for `from module import *`."""
    names = set()
    for statement in statements:
        names |= names_defined(statement)
        match statement:
            case ast.ImportFrom(str(module), [ast.alias("*")]):
                names.update(dir(sys.modules.get(module)))
    return names
