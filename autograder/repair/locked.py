"""Locked cells are the instructor's. Work that a student typed into one is moved out, not lost."""

from dataclasses import dataclass

from autograder.notebooks.cells import Cell
from autograder.repair.checksums import is_as_issued
from autograder.repair.log import listing
from autograder.repair.match import squeezed
from autograder.repair.statements import (
    Statement,
    bound_by,
    code_lines,
    statements,
    statements_in,
    text_of,
    used_by,
)
from autograder.repair.working_copy import WorkingCopy, added_lines, lines_of


@dataclass(frozen=True)
class Edit:
    """A locked cell as handed in."""

    cell: Cell
    slot: int | None  # None: a test that the assignment does not have
    gap: int  # where its additions belong


def rescue_work(working_copy: WorkingCopy, edits: list[Edit]) -> None:
    """Move what the student added to locked cells, and needs, into cells of their own."""
    if not edits:
        return
    needed = used_by(statements_in(working_copy.student_code()))
    needed.add("*")  # as in `from math import *`
    for edit in reversed(edits):  # later work may need earlier work
        given = edit.cell if edit.slot is None else working_copy.template.released[edit.slot]
        is_edited = not is_as_issued(edit.cell)
        if given.cell_type == "code":  # answers may need what an earlier release defined here
            kept, dropped = _added_code(working_copy, edit, needed)
            below = _below_test(edit.cell, given, kept) if edit.slot is not None else []
            work = Cell("code", text_of([s for s in kept if s not in below]))
            if is_edited:
                _doubt_undone(working_copy, given, dropped, needed)
        else:
            typed = "\n".join(added_lines(edit.cell.source, given)).strip() if is_edited else ""
            work = Cell("markdown", typed, attachments=edit.cell.attachments)
            below = []
        if below:
            working_copy.gaps[edit.gap + 1].insert(0, Cell("code", text_of(below)))
        if work.source:
            gap = working_copy.gaps[edit.gap]
            gap.insert(len(gap) if given.is_test else 0, work)
        if work.source or below:
            working_copy.log.repair(
                "What was added to {} was moved to a cell of its own.", given.grade_id
            )
        if is_edited and squeezed(edit.cell.source) != squeezed(given.source):
            working_copy.log.repair("Edits to locked cells were undone: {}.", given.grade_id)


def _below_test(handed_in: Cell, given: Cell, added: list[Statement]) -> list[Statement]:
    """The added statements that lie under all of a test's own, and so must run after it."""
    if not given.is_test:
        return []
    own_lines = {statement.code_lines for statement in statements(given.source)}
    ends = [s.lines.stop for s in statements(handed_in.source) if s.code_lines in own_lines]
    return [statement for statement in added if ends and statement.lines.start >= max(ends)]


def _doubt_undone(
    working_copy: WorkingCopy, given: Cell, dropped: list[Statement], needed: set[str]
) -> None:
    """Doubt an undone edit that an answer may rest on. Colab has no locks to warn a student."""
    data = bound_by(s for s in statements(given.source) if s.kind == "other")
    affected: set[str] = set()
    for statement in dropped:
        affected |= statement.changes
        if statement.kind == "other":  # `data.sort()` changes what it only mentions
            affected |= statement.uses & data
    if names := sorted(affected & (needed | working_copy.asked_names)):
        working_copy.log.guess(
            f"An edit to {listing([given.grade_id])} was undone, and an answer may rest on what "
            f"it did to {listing(names)}."
        )


def drop_pieces(working_copy: WorkingCopy) -> None:
    """Remove the pieces of a given cell that was split, as the whole cell is restored."""
    if not any(working_copy.gaps):
        return
    lines = {id(cell): lines_of(cell.source) for cell in working_copy.own_cells()}
    for slot in working_copy.changed | working_copy.absent:
        given = working_copy.template.released[slot]
        if not given.is_answer:
            whole = lines_of(given.source)
            pieces = [cell for cell in working_copy.own_cells() if lines[id(cell)] <= whole]
            working_copy.remove([cell for cell in pieces if cell.source.strip()])


def _added_code(
    working_copy: WorkingCopy, edit: Edit, needed: set[str]
) -> tuple[list[Statement], list[Statement]]:
    """The added statements that answer a question or that other work needs, and the rest.

    Extends `needed`.
    """
    found = statements(edit.cell.source)
    known: set[tuple[str, ...]] = set()
    locked: set[str] = set()  # changing what the cell itself defines is what the lock forbids
    if edit.slot is not None:
        released = working_copy.template.released[edit.slot]
        template_cell = working_copy.template.with_hidden_tests[edit.slot]
        hidden = (s for s in statements(template_cell.source) if s.kind != "import")
        known = {s.code_lines for s in [*statements(released.source), *hidden]}
        locked = bound_by(statements(released.source))
        if any(statement.kind == "unread" for statement in found):
            found = statements("\n".join(added_lines(edit.cell.source, released)))
    asked = working_copy.asked_names
    added = [
        s for s in found if s.code_lines not in known and s.kind != "assert" and code_lines(s.text)
    ]
    answers = {s for s in added if s.kind == "definition" and s.binds & asked}
    answers |= {s for s in added if (s.binds - locked) & asked}
    kept = []
    for statement in reversed(added):
        useful = bool(answers) or bool((statement.binds - locked) & needed)
        allowed = statement.kind == "import" or not statement.binds & locked
        if (useful and allowed) or statement in answers:
            kept.append(statement)
            needed |= statement.uses
    return kept[::-1], [s for s in added if s not in kept]
