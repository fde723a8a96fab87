"""Aligning one handed-in notebook with its template: the repairs, in order."""

import itertools
import re
from dataclasses import dataclass

from msgspec.structs import replace

from autograder.notebooks.cells import Template
from autograder.notebooks.reading import Notebook
from autograder.notebooks.syntax import is_past_limits
from autograder.repair.aligned import AlignedCell
from autograder.repair.arranging import lay_out
from autograder.repair.earlier_release import doubt_changed_questions, removed_texts
from autograder.repair.log import Log, listing
from autograder.repair.match import match_by_content, match_by_ids
from autograder.repair.offline import switch_off_online_lines
from autograder.repair.order import doubt_late_names, doubt_overwriting
from autograder.repair.splits import doubt_fragments, rejoin
from autograder.repair.statements import bound_by, statements, statements_in, used_by, words_in
from autograder.repair.stray_answers import gather_code_answers
from autograder.repair.stubs import remove_leftovers, remove_stub_copies
from autograder.repair.working_copy import WorkingCopy
from autograder.repair.written_answers import gather_written_answers

_VALID_ID = re.compile(r"[a-zA-Z0-9_-]{1,64}")
# IPython's names for a cell's result or text by its number, as in `Out[7]` and `_7`.
_BY_CELL_NUMBER = re.compile(r"Out|In|_oh|_ih|_i?[0-9]+")


@dataclass(frozen=True)
class Alignment:
    """A repaired notebook, and the account of its repair."""

    cells: list[AlignedCell]
    answered: set[int]  # slots
    log: Log

    @property
    def has_work(self) -> bool:
        """Whether the student answered anything, or added a cell."""
        own = (item.cell for item in self.cells if item.slot is None)
        return bool(self.answered) or any(cell.source.strip() for cell in own)


def align(notebook: Notebook, template: Template) -> Alignment:
    """Give each of the template's cells one handed-in cell, and keep the student's own."""
    log = Log(template.name)
    _note_format(notebook, template, log)
    cells, slots = notebook.cells, match_by_ids(notebook.cells, template)
    if slots != list(range(len(template.with_hidden_tests))):
        cells = rejoin(cells, slots, log)
        slots = match_by_content(cells, match_by_ids(cells, template), template)
    working_copy = lay_out(cells, slots, template, log)
    remove_stub_copies(working_copy)
    gather_code_answers(working_copy)
    switch_off_online_lines(working_copy)
    remove_leftovers(working_copy)
    gather_written_answers(working_copy)
    doubt_fragments(working_copy)
    _note_absent(working_copy)
    _doubt_unread_cells(working_copy)
    _doubt_lost_set_up(working_copy)
    _doubt_cell_numbers(working_copy)
    doubt_overwriting(working_copy)
    doubt_late_names(working_copy)
    answered = working_copy.answered()
    doubt_changed_questions(working_copy, answered, removed_texts(cells, slots, template))
    return Alignment(_aligned(working_copy), answered, log)


def _note_format(notebook: Notebook, template: Template, log: Log) -> None:
    if notebook.reencoded:
        log.repair("The file had a byte-order mark or was not UTF-8, and was converted.")
    if notebook.old_format:
        log.repair("The notebook was converted from an old format (nbformat 3).")
    kernel = template.metadata.get("kernelspec", {}).get("name")
    if kernel and notebook.kernel not in ("", kernel):
        log.repair("The notebook was saved with another kernel. The assignment's own was used.")
    if notebook.language and not notebook.language.startswith("python"):
        log.guess("The notebook was saved with a kernel that is not Python.")
    if notebook.garbled:
        log.guess("The file is not valid UTF-8, so some characters of its code were lost.")


def _note_absent(working_copy: WorkingCopy) -> None:
    missing = [
        working_copy.template.with_hidden_tests[slot] for slot in sorted(working_copy.absent)
    ]
    given = [cell for cell in missing if cell.source.strip()]
    if named := [cell.grade_id for cell in given if cell.grade_id]:
        working_copy.log.repair(f"Missing cells were restored: {listing(named)}.")
    for kind in sorted({cell.cell_type for cell in given if not cell.grade_id}):
        working_copy.log.repair(f"Missing {kind} cells of the assignment were restored.")
    if asked := [cell for cell in missing if cell.is_answer or cell.is_task]:
        # Full marks on the tests say nothing of a question that is marked by hand.
        by_hand = any(cell.carries_points for cell in asked)
        tell = working_copy.log.doubt if by_hand else working_copy.log.guess
        names = listing(cell.grade_id for cell in asked)
        tell(f"The notebook lacks {names}: deleted, or not in the release that the student got.")


def _doubt_unread_cells(working_copy: WorkingCopy) -> None:
    if any(is_past_limits(cell.source) for cell in working_copy.student_code()):
        working_copy.log.guess("A cell is too long, or has too many magics, to be mended.")


def _doubt_lost_set_up(working_copy: WorkingCopy) -> None:
    """Doubt an edit to an unlocked cell that drops a name which other cells use."""
    template_cells = working_copy.template.with_hidden_tests
    given = [template_cells[slot] for slot, _ in working_copy.edited_code()]
    edited = [cell for cell in given if not cell.is_answer]
    if not edited:
        return
    cells = working_copy.cells + working_copy.own_code()
    still_defined = bound_by(statements_in(cell for cell in cells if not cell.is_test))
    lost = bound_by(statements_in(edited)) - still_defined
    if needed := lost & used_by(statements_in(cells)):
        names = listing(sorted(needed))
        working_copy.log.guess(f"A given cell was changed and no longer defines {names}.")


def _doubt_cell_numbers(working_copy: WorkingCopy) -> None:
    """Doubt `Out[7]` and its like, since grading numbers cells differently."""
    numbered: set[str] = set()
    for cell in working_copy.student_code():
        if names := set(filter(_BY_CELL_NUMBER.fullmatch, words_in(cell.source))):
            numbered |= names & used_by(statements(cell.source))
    if not numbered:
        return
    defined = bound_by(statements_in(working_copy.cells + working_copy.own_code()))
    if undefined := listing(sorted(numbered - defined)):
        working_copy.log.guess(
            f"The code reads a cell by its number, with {undefined}, and grading numbers cells "
            "differently."
        )


def _aligned(working_copy: WorkingCopy) -> list[AlignedCell]:
    """The cells in order, with valid and unique ids. The template's have first claim to theirs."""
    ordered = list(working_copy.in_order())
    holders: dict[str, int] = {}  # the position of the cell that keeps each id
    for position in sorted(range(len(ordered)), key=lambda position: ordered[position][0] is None):
        holders.setdefault(ordered[position][1].id, position)
    aligned = []
    for position, (slot, cell) in enumerate(ordered):
        if holders[cell.id] != position or not _VALID_ID.fullmatch(cell.id):
            stem = f"added-{position}" if slot is None else f"given-{slot}"
            candidates = (f"{stem}-{suffix}" for suffix in itertools.count())
            cell = replace(cell, id=next(each for each in candidates if each not in holders))
        theirs = None if slot is None else working_copy.handed_in.get(slot)
        aligned.append(AlignedCell(cell, slot, theirs.outputs if theirs else []))
    return aligned
