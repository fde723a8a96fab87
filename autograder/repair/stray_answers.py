"""Finding code that answers a question from outside its answer cell, and running it in time."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from autograder.checks.selfcheck.scopes import plainly_bound
from autograder.notebooks.cells import Cell
from autograder.repair.asks import Ask
from autograder.repair.log import listing
from autograder.repair.statements import (
    bound_by,
    code_lines,
    statements,
    statements_in,
    text_of,
    without,
    words_in,
)
from autograder.repair.working_copy import WorkingCopy, unfenced


def two_versions(names: Iterable[str]) -> str:
    """The doubt to raise when an answer was given more than once."""
    return f"There are different versions of {listing(names)}, and the wrong one may have counted."


def gather_code_answers(working_copy: WorkingCopy) -> None:
    """Put code that answers a question from elsewhere where that question's test finds it."""
    _doubt_versions(working_copy)
    for ask in working_copy.asks.values():
        if any(working_copy.gaps):
            _from_own_cells(working_copy, ask)
        for other in range(len(working_copy.cells)):
            if other != ask.slot and _seems_to_answer(working_copy, other, ask):
                _from_other_slot(working_copy, ask, other)
    for ask in working_copy.asks.values():
        _from_beside_the_stub(working_copy, ask)
    for ask in working_copy.asks.values():
        _doubt_test_lines_above(working_copy, ask)
    _doubt_late_corrections(working_copy)


def _doubt_late_corrections(working_copy: WorkingCopy) -> None:
    """Doubt a value that the student changes below its test, which saw the earlier one."""
    values = {}  # the slot of each one's test, by its name
    for ask in working_copy.asks.values():
        for name in ask.unique - ask.functions:
            values[name] = _next_test(working_copy, ask.slot)
    written = [(slot, cell) for slot, gap in enumerate(working_copy.gaps) for cell in gap]
    late: set[str] = set()
    for slot, cell in [*written, *working_copy.edited_code()]:
        tested = {name for name in words_in(cell.source) & values.keys() if values[name] < slot}
        if tested:
            for statement in statements_in([cell]):
                late |= tested & statement.changes
    if late:
        working_copy.log.guess(two_versions(sorted(late)))


def _doubt_test_lines_above(working_copy: WorkingCopy, ask: Ask) -> None:
    """Doubt an answer below a copy of its test's lines. For the student, a second run worked."""
    test = _next_test(working_copy, ask.slot)
    if test not in working_copy.absent and test not in working_copy.changed:
        return
    test_source = working_copy.template.released[test].source
    lines = {statement.code_lines for statement in statements(test_source)}
    undefined = set(ask.names)
    for statement in statements(working_copy.cells[ask.slot].source):
        if statement.code_lines in lines and statement.uses & undefined:
            name = working_copy.quoted(ask.slot)
            working_copy.log.guess(f"The answer to {name} comes after lines of its own test.")
            return
        undefined -= statement.binds


def _doubt_versions(working_copy: WorkingCopy) -> None:
    if not working_copy.own_code():
        return
    functions = working_copy.asked_functions
    versions = defaultdict(set)
    for statement in statements_in(working_copy.student_code()):
        if not statement.empty:
            for name in statement.binds & functions:
                versions[name].add(statement.code_lines)
    if names := sorted(name for name, found in versions.items() if len(found) > 1):
        working_copy.log.guess(two_versions(names))


def _unfilled(working_copy: WorkingCopy, ask: Ask) -> set[str]:
    return set(ask.names - ask.filled(working_copy.cells[ask.slot].source))


def _from_own_cells(working_copy: WorkingCopy, ask: Ask) -> None:
    slot, wanted = ask.slot, _unfilled(working_copy, ask)
    if not wanted:
        return
    near = _providers(ask, working_copy.beside(slot), wanted)
    wanted_far = (wanted & ask.unique).difference(*(_provided(ask, cell) for cell in near))
    others = [
        cell for n, gap in enumerate(working_copy.gaps) if n not in (slot, slot + 1) for cell in gap
    ]
    far = _providers(ask, others, wanted_far)
    if not near and not far:
        return
    source = working_copy.cells[slot].source
    provided = wanted & set().union(*(_provided(ask, cell) for cell in near + far))
    if ask.work(source):
        if not _complete(working_copy, ask, provided, far):
            return
    else:
        working_copy.remove(far)
        _replace_stub(working_copy, ask, near, far, provided)
    name = working_copy.quoted(slot)
    working_copy.note_found(slot)
    working_copy.absent.discard(slot)
    working_copy.rearranged |= bool(far)
    if far and not provided <= ask.functions:
        working_copy.log.guess(f"The answer to {name} was put together from cells elsewhere.")


def _provided(ask: Ask, cell: Cell) -> set[str]:
    if cell.cell_type == "code":
        return ask.filled(cell.source)
    # Prose that merely starts like code is not an answer in a cell of the wrong type.
    found = ask.work(unfenced(cell.source)) if any(n in cell.source for n in ask.names) else []
    return bound_by(s for s in found if s.kind != "unread") & ask.names


def _providers(ask: Ask, cells: list[Cell], names: set[str]) -> list[Cell]:
    found = [cell for cell in cells if names and _provided(ask, cell) & names]
    return [cell for cell in found if cell.cell_type == "code"] or found


def _replace_stub(
    working_copy: WorkingCopy, ask: Ask, near: list[Cell], far: list[Cell], names: set[str]
) -> None:
    """The last provider becomes the answer. Code that the stub gave runs around it."""
    slot, beside = ask.slot, working_copy.beside(ask.slot)
    if far:
        before, after = beside + far, []
    else:
        last = max(n for n, cell in enumerate(beside) if cell is near[-1])
        before, after = beside[: last + 1], beside[last + 1 :]
    providers = {id(cell) for cell in near + far}
    before = [_as_code(working_copy, cell) if id(cell) in providers else cell for cell in before]
    head, tail = _given_code(ask, working_copy.cells[slot].source, before, names)
    working_copy.fill(slot, before.pop())
    working_copy.gaps[slot] = [Cell("code", head), *before] if head else before
    working_copy.gaps[slot + 1] = [Cell("code", tail), *after] if tail else after


def _given_code(ask: Ask, stub: str, answer: list[Cell], names: set[str]) -> tuple[str, str]:
    """The stub's code to run before and after an answer that defines `names` in other cells."""
    copied = {statement.code_lines for statement in statements_in(answer)}
    head, tail = [], []
    is_past_placeholder = False
    for statement in statements(stub):
        if ask.is_placeholder(statement):
            is_past_placeholder = True
            if statement.binds & names or not statement.binds:
                continue
        if statement.kind == "unread" or statement.code_lines in copied:
            continue
        if is_past_placeholder and statement.kind != "definition":
            tail.append(statement)
        else:
            head.append(statement)
    return text_of(head), text_of(tail)


def _as_code(working_copy: WorkingCopy, cell: Cell) -> Cell:
    """The cell as code, less any copy of a visible test, whose failure would stop the rest."""
    source = cell.source if cell.cell_type == "code" else unfenced(cell.source)
    test_lines: set[str] = set()
    for given in working_copy.template.released:
        if given.is_test:
            test_lines.update(code_lines(given.source))
    asserts = [s for s in statements(source) if s.kind == "assert"]
    asserts = [s for s in asserts if test_lines.issuperset(s.code_lines)]
    return replace(cell, cell_type="code", source=without(source, asserts), attachments={})


def _complete(working_copy: WorkingCopy, ask: Ask, names: set[str], far: list[Cell]) -> bool:
    """Add to an answer that holds other work. False if it would already run as meant."""
    cell = working_copy.cells[ask.slot]
    stubs = [s for s in statements(cell.source) if ask.is_placeholder(s) and s.binds & names]
    working_copy.cells[ask.slot] = replace(cell, source=without(cell.source, stubs))
    test = _next_test(working_copy, ask.slot)
    in_time = {id(own) for gap in working_copy.gaps[: test + 1] for own in gap}
    late = [own for own in far if id(own) not in in_time or own.cell_type != "code"]
    working_copy.remove(late)
    working_copy.gaps[ask.slot + 1] += [_as_code(working_copy, own) for own in late]
    return bool(stubs or late)


def _next_test(working_copy: WorkingCopy, slot: int) -> int:
    """The slot of the first test below this one, or else the end of the notebook."""
    for later in range(slot + 1, len(working_copy.cells)):
        if working_copy.cells[later].is_test:
            return later
    return len(working_copy.cells)


def _seems_to_answer(working_copy: WorkingCopy, slot: int, ask: Ask) -> bool:
    cell = working_copy.cells[slot]
    if cell.cell_type != "code" or ask.unique.isdisjoint(words_in(cell.source)):
        return False
    return not working_copy.is_untouched(slot) and bool(plainly_bound(cell.source) & ask.unique)


def _from_other_slot(working_copy: WorkingCopy, ask: Ask, other: int) -> None:
    """Copy an answer from another question's cell, as when cells were merged."""
    slot, cell = ask.slot, working_copy.cells[other]
    in_key = bound_by(statements(working_copy.template.with_solutions[other].source))
    names = (_unfilled(working_copy, ask) & ask.unique & ask.filled(cell.source)) - in_key
    if not names:
        return
    source = _as_code(working_copy, cell).source
    if other < slot:  # It has run already, and only the stub would undo it.
        found = [s for s in ask.work(source) if s.binds & names and s.kind == "definition"]
        source = text_of(found) or f"# Answered in an earlier cell: {', '.join(sorted(names))}"
    copy = Cell("code", source)
    if ask.work(working_copy.cells[slot].source):
        _complete(working_copy, ask, names, [copy])
    else:
        _replace_stub(working_copy, ask, [], [copy], names)
    working_copy.note_found(slot)
    working_copy.absent.discard(slot)
    working_copy.log.guess(
        f"The answer to {working_copy.quoted(slot)} shares a cell with other code."
    )


def _from_beside_the_stub(working_copy: WorkingCopy, ask: Ask) -> None:
    """Take the code beside a blank stub for an answer that no name identifies, such as a plot."""
    slot = ask.slot
    by_hand = working_copy.template.with_hidden_tests[slot].carries_points
    beside = working_copy.beside(slot)
    if not beside or ask.work(working_copy.cells[slot].source):
        return
    if ask.names and not by_hand and slot not in working_copy.absent:
        return  # An answer would have been found by the names that it defines.
    if slot in working_copy.absent and {slot - 1, slot + 1} <= working_copy.absent:
        return  # no sign that the student ever saw the question
    code = [cell for cell in beside if cell.cell_type == "code" and ask.work(cell.source)]
    if code and (slot in working_copy.absent or working_copy.is_untouched(slot)):
        _replace_stub(working_copy, ask, code, [], set())
        name = working_copy.quoted(slot)
        working_copy.note_found(slot)
        if slot in working_copy.absent and not by_hand:
            working_copy.log.guess(f"The answer to {name} was recognised only by its position.")
        working_copy.absent.discard(slot)
