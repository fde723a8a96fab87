"""Which template cell each handed-in cell is: by grade id, then cell id, then content."""

from collections.abc import Sequence

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from autograder.notebooks.cells import Cell, Template
from autograder.repair.statements import code_lines

Slots = list[int | None]
"""For each handed-in cell, its place in the template. Copies of a cell share one."""

_ALIKE_ANYWHERE, _ALIKE_IN_PLACE = 85, 55  # out of 100
_COMPARED = 1000  # characters


def squeezed(source: str) -> str:
    """The text, for comparing without regard to blank space."""
    return " ".join(source.split())


def match_by_ids(cells: Sequence[Cell], template: Template) -> Slots:
    """The slot of each cell whose grade id or cell id the template knows."""
    released = template.released
    by_grade_id = {cell.grade_id: slot for slot, cell in enumerate(released) if cell.grade_id}
    by_id = {cell.id: slot for slot, cell in enumerate(released) if cell.has_lasting_id}
    slots = []
    for cell in cells:
        slot = by_grade_id.get(cell.grade_id)
        if slot is None:
            slot = by_id.get(cell.id)
            if slot is not None and cell.source != released[slot].source:
                given = (other.source for other in released if not other.is_answer)
                if cell.source and cell.source in given:
                    slot = None  # It has one cell's id and another's text, and the text decides.
        if slot is not None and cell.is_answer and not released[slot].is_answer:
            slot = None
        slots.append(slot)
    return slots


def match_by_content(cells: Sequence[Cell], by_ids: Slots, template: Template) -> Slots:
    """Match the remaining cells by their text. An answer that lost both ids stays unmatched."""
    slots = list(by_ids)
    if None in slots and len(set(slots)) <= len(template.released):
        texts = [squeezed(cell.source) for cell in cells]
        wanted = [squeezed(cell.source) for cell in template.released]
        _match_equal(slots, texts, wanted)
        _match_alike(slots, cells, template)
    return slots


def _match_equal(slots: Slots, texts: list[str], wanted: list[str]) -> None:
    """Match cells with equal text, by order first, as many cells can read "YOUR ANSWER HERE"."""
    taken = set(slots)
    left = [text if slot is None else slot for slot, text in zip(slots, texts, strict=True)]
    right = [slot if slot in taken else text for slot, text in enumerate(wanted)]
    numbers = {token: number for number, token in enumerate([*left, *right])}
    steps = Indel.opcodes([numbers[token] for token in left], [numbers[token] for token in right])
    for block in steps.as_matching_blocks():
        slots[block.a : block.a + block.size] = range(block.b, block.b + block.size)
    taken = set(slots)
    free = {text: slot for slot, text in enumerate(wanted) if text and slot not in taken}
    for cell_index, text in enumerate(texts):
        if slots[cell_index] is None:
            slots[cell_index] = free.pop(text, None)


def _match_alike(slots: Slots, cells: Sequence[Cell], template: Template) -> None:
    """Find given cells that were edited, by the student or in a later release."""
    keeps_ids = _keeps_ids(slots, cells, template)
    for slot, given in enumerate(template.released):
        if given.is_answer or slot in slots:
            continue
        free = {
            cell_index: cell.source[:_COMPARED]
            for cell_index, cell in enumerate(cells)
            if slots[cell_index] is None
            and cell.cell_type == given.cell_type
            and not cell.is_answer
        }
        # Where ids have survived, a similar cell in the same place is a new one.
        near = {
            cell_index: free[cell_index]
            for cell_index in _gap(slots, slot)
            if cell_index in free and not keeps_ids
        }
        text = given.source[:_COMPARED]
        best = process.extractOne(text, near, scorer=fuzz.ratio, score_cutoff=_ALIKE_IN_PLACE)
        is_unlocked_code = given.cell_type == "code" and not given.is_locked
        if not best and not is_unlocked_code:
            best = process.extractOne(text, free, scorer=fuzz.ratio, score_cutoff=_ALIKE_ANYWHERE)
        if best:
            slots[best[2]] = slot
        elif near and is_unlocked_code and not code_lines(given.source):  # "# Try things here"
            slots[min(near)] = slot


def _keeps_ids(slots: Slots, cells: Sequence[Cell], template: Template) -> bool:
    for cell, slot in zip(cells, slots, strict=True):
        if slot is not None and cell.id and cell.id == template.released[slot].id:
            return True
    return False


def _gap(slots: Slots, missing: int) -> range:
    """The run of unmatched cells after the one that should precede a missing cell."""
    before = [
        (s, cell_index) for cell_index, s in enumerate(slots) if s is not None and s < missing
    ]
    start = end = max(before)[1] + 1 if before else 0
    while end < len(slots) and slots[end] is None:
        end += 1
    return range(start, end)
