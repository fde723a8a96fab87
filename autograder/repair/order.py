"""The order to run in: each answer's helpers must exist by the time its test calls it."""

import builtins
from collections import defaultdict

from autograder.notebooks.cells import Cell
from autograder.repair.aligned import AlignedCell
from autograder.repair.log import listing
from autograder.repair.statements import bound_by, statements_in, used_by
from autograder.repair.working_copy import WorkingCopy

_BUILTINS = frozenset(dir(builtins))
_LONGEST_CHAIN = 50  # of late cells that each need a later one


def running_order(working_copy: WorkingCopy) -> list[AlignedCell]:
    """All the cells in one list, with a helper moved up if reordering left it too late."""
    cells = []
    for slot, gap in enumerate(working_copy.gaps):
        cells += [AlignedCell(cell, None) for cell in gap]
        if slot < len(working_copy.cells):
            seen = working_copy.seen.get(slot, [])
            outdated = slot in working_copy.outdated
            cells.append(AlignedCell(working_copy.cells[slot], slot, seen, outdated))
    schedule = _Schedule(working_copy, cells)
    for cell_index in range(len(cells)):
        schedule.run(cell_index)
    _doubt_overwriting(working_copy)
    if not schedule.late:
        return cells
    names = listing(sorted(schedule.late))
    if not working_copy.rearranged:  # the student's own order stands, as in nbgrader
        working_copy.log.guess(
            f"An answer needs {names}, which the notebook defines only further down."
        )
        return cells
    working_copy.log.repair(f"The code for {names} was run earlier, because an answer needs it.")
    working_copy.log.guess(f"Cells were out of order, and the place for {names} was guessed.")
    return schedule.order


def _doubt_overwriting(working_copy: WorkingCopy) -> None:
    """Once the order has changed, an own cell may set a name before a test and not after it."""
    restored = any(working_copy.cells[slot].cell_type == "code" for slot in working_copy.absent)
    if not working_copy.rearranged and not restored:
        return
    in_slots = statements_in(working_copy.cells)
    own = [s for s in statements_in(working_copy.own_code()) if s.kind != "import"]
    touched = bound_by(own) & bound_by(in_slots)
    if working_copy.rearranged:
        # A statement may also change what it only mentions, or feed an answer.
        data = bound_by(s for s in in_slots if s.kind == "other")
        touched |= used_by(s for s in own if s.kind == "other") & data
        needed = used_by(statements_in(cell for _, cell in working_copy.edited_code()))
        touched |= bound_by(s for s in own if s.kind != "definition") & needed
    if touched:
        names = listing(sorted(touched))
        working_copy.log.guess(
            f"Cells were moved or missing, and added code that affects {names} may "
            "have run at the wrong time."
        )


def _definers(working_copy: WorkingCopy, cells: list[AlignedCell]) -> dict[str, list[int]]:
    """For each name that can come too late for an answer, the positions of the cells with it."""
    definers = defaultdict(list)
    read_by_key: set[str] = set()
    for cell_index, item in enumerate(cells):
        names = bound_by(statements_in([item.cell]))
        if item.slot is not None and working_copy.is_untouched(item.slot):
            is_given = not (item.cell.is_answer or item.cell.is_test or working_copy.rearranged)
            # A name that the key also mentions above its definition is not late.
            names = names - read_by_key if is_given else set()
        elif item.slot in working_copy.asks and not working_copy.rearranged:
            # Reading a later stub's `n` is a slip in the answer, and no helper that came late.
            names = bound_by(working_copy.asks[item.slot].work(item.cell.source))
        if item.slot is not None:
            read_by_key |= used_by(statements_in([working_copy.template.with_solutions[item.slot]]))
        for name in names - _BUILTINS:
            definers[name].append(cell_index)
    return definers


class _Schedule:
    """Goes down the cells, pulling forward any that an answer needs early."""

    def __init__(self, working_copy: WorkingCopy, cells: list[AlignedCell]) -> None:
        self.cells = cells
        self.released = working_copy.template.released
        self.order: list[AlignedCell] = []
        self.late: set[str] = set()
        self.done: set[int] = set()
        self.needs: dict[str, frozenset[str]] = {}  # of each name that is defined so far
        self.followed: set[str] = set()
        self.untested: set[str] = set()
        self.definers = _definers(working_copy, cells)

    def run(self, cell_index: int) -> None:
        item = self.cells[cell_index]
        if cell_index in self.done and item.slot is None:
            return
        self.done.add(cell_index)
        # What a hidden test defines is not the student's to rely on.
        seen = item.cell if item.slot is None or not item.cell.is_test else self.released[item.slot]
        self._define(seen, follow=item.cell.is_answer, depth=0)
        if item.cell.is_answer:
            self.untested |= bound_by(statements_in([item.cell]))
        elif item.cell.is_test:
            self._provide(self.untested, depth=0)
            self.untested = set()
        self.order.append(item)

    def _define(self, cell: Cell, follow: bool, depth: int) -> None:
        found = statements_in([cell])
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
        definers = self.definers.get(name, [])
        if not definers and name not in _BUILTINS and "*" not in self.needs:
            definers = self.definers.get("*", [])  # as in `from math import *`
        cell_index = next((index for index in definers if index not in self.done), None)
        if cell_index is None:
            return
        self.done.add(cell_index)
        self.late.add(name)
        cell, slot = self.cells[cell_index].cell, self.cells[cell_index].slot
        self._define(cell, follow=True, depth=depth + 1)
        # A template cell keeps its slot, so it is a copy that runs early.
        self.order.append(AlignedCell(cell if slot is None else Cell("code", cell.source), None))
