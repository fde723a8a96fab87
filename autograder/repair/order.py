"""Doubts about the order in which cells run, where it may not be the one that was meant."""

import builtins
from collections.abc import Iterable, Iterator

from autograder.notebooks.cells import Cell
from autograder.repair.log import listing
from autograder.repair.statements import bound_by, statements_in, used_by, words_in
from autograder.repair.working_copy import WorkingCopy

_BUILTINS = frozenset(dir(builtins))
_ANY_NAME = "*"  # what `from math import *` defines


def doubt_overwriting(working_copy: WorkingCopy) -> None:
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


def doubt_late_names(working_copy: WorkingCopy) -> None:
    """An answer may need a name that is defined only after the answer, or its test, has run."""
    code: list[tuple[int | None, Cell]] = []
    for slot, cell in working_copy.in_order():
        if slot is not None and cell.is_test:  # What a hidden test defines is not theirs to use.
            code.append((slot, working_copy.template.released[slot]))
        elif cell.cell_type == "code":
            code.append((slot, cell))
    suspects = _mentioned_before_defined(working_copy, code)
    if not suspects:
        return
    late: set[str] = set()
    for position, missing in _missing_when_needed(cell for _, cell in code):
        still_to_come = {name for name, last in suspects.items() if last > position}
        late |= missing & still_to_come
        if _ANY_NAME in still_to_come:
            late |= missing - _BUILTINS
    if late:
        working_copy.log.guess(
            f"An answer needs {listing(sorted(late))}, which the notebook defines only further "
            "down."
        )


def _mentioned_before_defined(
    working_copy: WorkingCopy, code: list[tuple[int | None, Cell]]
) -> dict[str, int]:
    """The only names that can be late, each with the position of its last definition."""
    suspects = {}
    mentioned = {_ANY_NAME}  # by a cell above their first definition
    defined = set(_BUILTINS)
    for position, (slot, cell) in enumerate(code):
        names = bound_by(statements_in([cell]))
        for name in names & mentioned:
            if slot is None or _could_be_a_helper(working_copy, slot, name):
                suspects[name] = position
        defined |= names
        mentioned |= words_in(cell.source) - defined
    return suspects


def _could_be_a_helper(working_copy: WorkingCopy, slot: int, name: str) -> bool:
    """Whether the student may have counted on this slot's `name` further up."""
    cell, ask = working_copy.cells[slot], working_copy.asks.get(slot)
    if working_copy.is_untouched(slot):
        if cell.is_answer or cell.is_test:
            return False
        # A name that the key also reads above its definition is not late.
        return name not in used_by(statements_in(working_copy.template.with_solutions[:slot]))
    if ask and not working_copy.rearranged:
        # Reading a later stub's `n` is a slip in the answer, and no helper that came late.
        return name in bound_by(ask.work(cell.source))
    return True


def _missing_when_needed(code: Iterable[Cell]) -> Iterator[tuple[int, set[str]]]:
    """The position of each answer and test, with the names that answers need there and lack."""
    uses: dict[str, frozenset[str]] = {}  # by each name that is defined so far
    untested: set[str] = set()
    for position, cell in enumerate(code):
        found = statements_in([cell])
        for statement in found:
            uses |= dict.fromkeys(statement.binds, statement.uses)
        if cell.is_answer:
            untested |= bound_by(found)
            yield position, _undefined(used_by(s for s in found if s.kind != "definition"), uses)
        elif cell.is_test:
            yield position, _undefined(untested, uses)
            untested = set()


def _undefined(names: set[str], uses: dict[str, frozenset[str]]) -> set[str]:
    """Those that are not defined, of these names and of all that their definitions use in turn."""
    reached: set[str] = set()
    while names:
        reached |= names
        names = {used for name in names for used in uses.get(name, ())} - reached
    return reached - uses.keys()
