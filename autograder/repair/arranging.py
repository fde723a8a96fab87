"""Laying the handed-in cells out in the template's order, with one cell in each slot."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from autograder.notebooks.cells import Cell, Template
from autograder.repair.asks import asks_of
from autograder.repair.locked import Edit, drop_pieces, rescue_work
from autograder.repair.log import Log, listing
from autograder.repair.match import Slots
from autograder.repair.statements import bound_by, statements
from autograder.repair.stray_answers import two_versions
from autograder.repair.working_copy import WorkingCopy, as_own
from autograder.repair.written_answers import join_texts

_SETTINGS = ("schema_version", "points", "grade", "solution")


def lay_out(cells: Sequence[Cell], slots: Slots, template: Template, log: Log) -> WorkingCopy:
    """Start the repair: fill each slot, and put the other cells in the gaps between slots."""
    template_cells = template.with_hidden_tests
    working_copy = WorkingCopy(
        template,
        asks_of(template),
        log,
        list(template_cells),
        [[] for _ in [*template_cells, None]],
    )
    claims = defaultdict(list)
    for cell_index, slot in enumerate(slots):
        if slot is not None:
            claims[slot].append(cell_index)
    working_copy.absent = set(range(len(template_cells))) - set(claims)
    best = {slot: _choose(working_copy, slot, cells, claims) for slot in claims}

    edits: list[Edit] = []
    gap = _gap_after(working_copy, -1)
    for cell_index, (cell, slot) in enumerate(zip(cells, slots, strict=True)):
        if slot is not None and cell_index == best[slot]:
            gap = _gap_after(working_copy, slot)
            _fill(working_copy, slot, [cells[other] for other in claims[slot]], cell)
        if slot is None:
            if cell.is_test:  # of a question since removed, or forged
                edits.append(Edit(cell, None, gap))
            elif _answers_removed_question(working_copy, cell):
                working_copy.gaps[gap].append(as_own(_under_its_id(cell)))
            else:
                working_copy.gaps[gap].append(as_own(cell))
        elif template_cells[slot].is_locked:
            if cell.source not in (template.released[slot].source, template_cells[slot].source):
                edits.append(Edit(cell, slot, slot if template_cells[slot].is_test else slot + 1))
        elif cell_index != best[slot] and _is_more_work(
            working_copy, slot, cell, cells[best[slot]]
        ):
            working_copy.gaps[gap].append(as_own(cell))
    drop_pieces(working_copy)
    rescue_work(working_copy, edits)
    _note_order(working_copy, sorted(best, key=best.__getitem__))
    _note_labels(working_copy, cells, slots)
    _doubt_exchanged_ids(working_copy)
    return working_copy


def _gap_after(working_copy: WorkingCopy, slot: int) -> int:
    """Where own cells that follow a slot run: after restored set-up, before restored tests."""
    template_cells = working_copy.template.with_hidden_tests
    gap = slot + 1
    if slot >= 0 and template_cells[slot].is_answer:
        return gap
    while gap in working_copy.absent:
        if template_cells[gap].is_answer or template_cells[gap].is_test:
            break
        gap += 1
    return gap


def _choose(
    working_copy: WorkingCopy, slot: int, cells: Sequence[Cell], claims: dict[int, list[int]]
) -> int:
    """Of several copies of a cell, the position of the one that stands for it."""
    cell_indices = claims[slot]
    if len(cell_indices) == 1:
        return cell_indices[0]
    ask = working_copy.asks.get(slot)
    previous = max((other for other in claims if other < slot), default=None)
    start = claims[previous][0] if previous is not None else -1
    if ask is None:
        return min(cell_indices, key=lambda cell_index: (cell_index < start, cell_index))
    following = min((other for other in claims if other > slot), default=None)
    end = claims[following][0] if following is not None else len(cells)

    def merit(cell_index: int) -> tuple[bool, bool, int, bool, int]:
        """Other things equal, the last copy before the test is the one that the student tested."""
        work = ask.work(cells[cell_index].source)
        runs = all(statement.kind != "unread" for statement in work)
        return bool(work), runs, len(bound_by(work) & ask.names), cell_index < end, cell_index

    return max(cell_indices, key=merit)


def _answer_ids(copies: Sequence[Cell]) -> set[str]:
    """The grade ids that a slot's answers were handed in under. Two mean that an id was reused."""
    return {cell.grade_id for cell in copies if cell.is_answer and cell.grade_id}


def _answers_removed_question(working_copy: WorkingCopy, stray: Cell) -> bool:
    """Whether a cell holds a written answer, though all of today's answer cells were found."""
    released = working_copy.template.released
    if not stray.is_answer or stray.cell_type == "code" or not stray.source.strip():
        return False
    is_stub = any(stray.source == given.source for given in released)
    return not is_stub and not any(released[slot].is_answer for slot in working_copy.absent)


def _under_its_id(cell: Cell) -> Cell:
    """The text, headed by the id of the question that it answered."""
    return replace(cell, source=f"Under `{cell.grade_id}`:\n\n{cell.source}")


def _fill(working_copy: WorkingCopy, slot: int, copies: list[Cell], cell: Cell) -> None:
    template_cell = working_copy.template.with_hidden_tests[slot]
    released = working_copy.template.released[slot]
    working_copy.handed_in[slot] = cell
    if len(copies) > 1:
        _note_copies(working_copy, slot, copies)
    is_same = (cell.source, cell.cell_type) == (released.source, released.cell_type)
    if is_same and template_cell.is_locked and (cell.execution_count or cell.outputs):
        saved = {"outputs": cell.outputs, "execution_count": cell.execution_count}
        working_copy.cells[slot] = replace(template_cell, **saved)
    if cell.cell_type != template_cell.cell_type:
        name = "A given cell"
        if template_cell.grade_id:
            name = f"The cell {listing([template_cell.grade_id])}"
        working_copy.log.repair(f"{name} was changed back to a {template_cell.cell_type} cell.")
    if template_cell.is_locked:
        if cell.source != released.source:
            working_copy.changed.add(slot)
        return
    if template_cell.is_answer and template_cell.cell_type != "code" and len(copies) > 1:
        if len(_answer_ids(copies)) > 1:
            copies = [_under_its_id(copy) for copy in copies]
        cell = join_texts(copies, released)
    if template_cell.is_answer or cell.source.strip() or not released.source.strip():
        working_copy.fill(slot, cell)
    else:
        working_copy.absent.add(slot)


def _is_more_work(working_copy: WorkingCopy, slot: int, spare: Cell, kept: Cell) -> bool:
    """Whether a spare copy of an unlocked cell should run as one of the student's own."""
    if not working_copy.template.with_hidden_tests[slot].is_answer:
        return True
    ask = working_copy.asks.get(slot)  # None for a written answer, whose copies are joined
    if ask is None or _lines_by_statement(spare) == _lines_by_statement(kept):
        return False
    if bound_by(ask.work(spare.source)) & bound_by(ask.work(kept.source)):
        working_copy.log.guess(two_versions([working_copy.label(slot)]))
    return True


def _lines_by_statement(cell: Cell) -> list[tuple[str, ...]]:
    return [statement.code_lines for statement in statements(cell.source)]


def _note_order(working_copy: WorkingCopy, order: list[int]) -> None:
    if order == sorted(order):
        return
    working_copy.log.repair("Cells that had been moved were put back in the assignment's order.")
    code = [slot for slot in order if working_copy.cells[slot].cell_type == "code"]
    own = [cell for cell in working_copy.own_code() if statements(cell.source)]
    working_copy.rearranged |= bool(own) or code != sorted(code)


def _note_labels(working_copy: WorkingCopy, cells: Sequence[Cell], slots: Slots) -> None:
    """Note each way in which the cells' nbgrader metadata differs from today's."""
    log = working_copy.log
    for cell, slot in zip(cells, slots, strict=True):
        if slot is None:
            if cell.grade_id:
                log.repair(
                    "The assignment has no cell {}, so no points are given there.", cell.grade_id
                )
            continue
        given = working_copy.template.released[slot]
        theirs, ours = cell.nbgrader, given.nbgrader
        if theirs == ours or not given.grade_id:
            continue
        if cell.grade_id != given.grade_id:
            log.repair(
                "The grading metadata of {} was missing or wrong and was restored.", given.grade_id
            )
        if theirs.get("checksum") and theirs["checksum"] != ours.get("checksum"):
            log.repair(
                "The notebook is from an earlier release. Today's tests and points were used."
            )
        elif cell.grade_id == given.grade_id and any(
            theirs.get(s) != ours.get(s) for s in _SETTINGS
        ):
            log.repair("The grading metadata was out of date or edited and was restored.")


def _doubt_exchanged_ids(working_copy: WorkingCopy) -> None:
    """Doubt an answer whose grade id is now one question's, and whose cell id is another's."""
    released = working_copy.template.released
    by_cell_id = {cell.id: cell for cell in released if cell.is_answer and cell.has_lasting_id}
    moved = []
    for slot, cell in working_copy.handed_in.items():
        if released[slot].is_answer and by_cell_id.get(cell.id, released[slot]) != released[slot]:
            moved.append(cell.grade_id)
    if moved:
        working_copy.log.doubt(
            f"The answers under {listing(moved)} may be to other questions, since grade ids were "
            "exchanged after release. Give those questions ids that have never been used, and "
            "grade again."
        )


def _note_copies(working_copy: WorkingCopy, slot: int, copies: list[Cell]) -> None:
    log, grade_id = working_copy.log, working_copy.label(slot)
    if grade_id:
        log.repair("There was more than one cell for {}. Only one counts as such.", grade_id)
    handed_in_as = _answer_ids(copies)
    if len(handed_in_as) > 1:
        log.doubt(
            f"The answers to {listing(sorted(handed_in_as))} both fit today's `{grade_id}`, as "
            "when questions are renumbered after release. Give that question its old id back, and "
            "grade again."
        )
