"""The order to run in: each answer's helpers must exist by the time its test calls it."""

import builtins
from collections import defaultdict

from autograder.notebooks.cells import Cell
from autograder.notebooks.statements import Statement, bound_by, statements, used_by
from autograder.repair.aligned import AlignedCell
from autograder.repair.log import listing
from autograder.repair.working_copy import WorkingCopy

_BUILTINS = frozenset(dir(builtins))
_LONGEST_CHAIN = 50  # of late cells that each need a later one


def running_order(working: WorkingCopy) -> list[AlignedCell]:
    cells = []
    for slot, gap in enumerate(working.gaps):
        cells += [AlignedCell(cell, None) for cell in gap]
        if slot < len(working.cells):
            cells.append(AlignedCell(working.cells[slot], slot))
    if not working.rearranged and not working.own_code():
        return cells
    schedule = _Schedule(working, cells)
    for position in range(len(cells)):
        schedule.run(position)
    _doubt_overwriting(working)
    if not schedule.late:
        return cells
    names = listing(sorted(schedule.late))
    if not working.rearranged:  # the student's own order stands, as in nbgrader
        working.log.guess(f"An answer needs {names}, which the notebook defines only further down.")
        return cells
    working.log.repair(f"The code for {names} was run earlier, because an answer needs it.")
    working.log.guess(f"Cells were out of order, and the place for {names} was guessed.")
    return schedule.order


def _doubt_overwriting(working: WorkingCopy) -> None:
    """Once the order has changed, an own cell may set a name before a test and not after it."""
    restored = any(working.cells[slot].cell_type == "code" for slot in working.absent)
    if not working.rearranged and not restored:
        return
    shared = bound_by(s for cell in working.cells for s in _code(cell))
    own = [s for cell in working.own_code() for s in _code(cell) if s.kind != "import"]
    touched = bound_by(own) & shared
    if working.rearranged:  # a statement may also change what it only mentions, or feed an answer
        data = bound_by(s for cell in working.cells for s in _code(cell) if s.kind == "other")
        touched |= used_by(s for s in own if s.kind == "other") & data
        needed = used_by(s for _, cell in working.edited_code() for s in _code(cell))
        touched |= bound_by(s for s in own if s.kind != "definition") & needed
    if touched:
        names = listing(sorted(touched))
        working.log.guess(
            f"Cells were moved or missing, and added code that affects {names} may "
            "have run at the wrong time."
        )


def _code(cell: Cell) -> tuple[Statement, ...]:
    return statements(cell.source) if cell.cell_type == "code" else ()


class _Schedule:
    """Goes down the cells, pulling forward any of the student's that an answer needs early."""

    def __init__(self, working: WorkingCopy, cells: list[AlignedCell]) -> None:
        self.cells = cells
        self.released = working.template.released
        self.order: list[AlignedCell] = []
        self.late: set[str] = set()
        self.done: set[int] = set()
        self.needs: dict[str, frozenset[str]] = {}  # of each name that is defined so far
        self.followed: set[str] = set()
        self.untested: set[str] = set()
        self.definers: dict[str, list[int]] = defaultdict(list)
        for position, item in enumerate(cells):
            if item.slot is None or not working.is_untouched(item.slot):
                for name in bound_by(_code(item.cell)) - _BUILTINS:
                    self.definers[name].append(position)

    def run(self, position: int) -> None:
        item = self.cells[position]
        if position in self.done and item.slot is None:
            return
        self.done.add(position)
        # What a hidden test defines is not the student's to rely on.
        seen = item.cell if item.slot is None or not item.cell.is_test else self.released[item.slot]
        self._define(seen, follow=item.cell.is_answer, depth=0)
        if item.cell.is_answer:
            self.untested |= bound_by(_code(item.cell))
        elif item.cell.is_test:
            self._provide(self.untested, depth=0)
            self.untested = set()
        self.order.append(item)

    def _define(self, cell: Cell, follow: bool, depth: int) -> None:
        found = _code(cell)
        for statement in found:
            self.needs |= dict.fromkeys(statement.binds, statement.uses)
            self.followed -= statement.binds
        if follow:
            self._provide(used_by(s for s in found if s.kind != "definition"), depth)

    def _provide(self, names: set[str], depth: int) -> None:
        pending = sorted(names)
        while pending:
            name = pending.pop()
            if name in self.followed:
                continue
            if name not in self.needs and depth < _LONGEST_CHAIN:
                self._pull_forward(name, depth)
            self.followed.add(name)
            pending += sorted(self.needs.get(name, ()))

    def _pull_forward(self, name: str, depth: int) -> None:
        position = next((p for p in self.definers.get(name, ()) if p not in self.done), None)
        if position is None:
            return
        self.done.add(position)
        self.late.add(name)
        cell, slot = self.cells[position].cell, self.cells[position].slot
        self._define(cell, follow=True, depth=depth + 1)
        # A template cell keeps its slot, so it is a copy that runs early.
        self.order.append(AlignedCell(cell if slot is None else Cell("code", cell.source), None))
