"""Work on a question that was put in other words, or with other code, than today's release has.

No rule can tell a mended typo from a new meaning, so a person sees each change that may have cost
marks. The instructor can settle one for the whole class, with a tag.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Indel, Levenshtein

from autograder.fingerprint import digest
from autograder.notebooks.cells import FILES_KEY, Cell, Template
from autograder.repair.checksums import is_as_issued, stored_checksum, was_issued_with
from autograder.repair.log import listing
from autograder.repair.match import Slots, squeezed
from autograder.repair.sections import headings_in, question_from, slots_under
from autograder.repair.statements import bound_by, statements, statements_in, used_by, without
from autograder.repair.working_copy import WorkingCopy

_MOST_QUOTED = 3  # differences in one cell


@dataclass(frozen=True)
class ReleaseChange:
    """A difference between what the student was given and today's release."""

    description: str
    tag: str  # by which the instructor says that it is harmless
    slots: range | None = None  # that it may bear on; None for all


def doubt_changed_questions(
    working_copy: WorkingCopy, answered: set[int], removed: list[ReleaseChange]
) -> None:
    """A change is a guess for the tests under it, and is shown beside work marked by hand."""
    released = working_copy.template.released
    for change in [*_changed_files(working_copy), *_changes(working_copy), *removed]:
        if any(change.tag in cell.metadata.get("tags", []) for cell in released):
            continue
        bears_on = range(len(released)) if change.slots is None else change.slots
        attempted = [slot for slot in _attempted(released, answered) if slot in bears_on]
        cause = (
            f"{change.description} If that changes no question, tag any cell of the source "
            f"`{change.tag}`, and grade again."
        )
        if tests := [released[slot].grade_id for slot in attempted if released[slot].is_test]:
            working_copy.log.guess(cause, tests)
        for slot in attempted:
            if released[slot].is_answer:
                remark = f"*From the grader:* {change.description} (`{change.tag}`)"
                working_copy.gaps[slot + 1].append(Cell("markdown", remark))
            elif released[slot].is_task:  # It has no answer cell for a remark to stand beside.
                working_copy.log.doubt(cause, [released[slot].grade_id])


def removed_texts(cells: Sequence[Cell], slots: Slots, template: Template) -> list[ReleaseChange]:
    """The texts that an earlier release had and today's lacks, unless their question went too."""
    changes = []
    for index, (cell, slot) in enumerate(zip(cells, slots, strict=True)):
        is_text = cell.cell_type == "markdown" and not cell.is_answer
        if slot is None and is_text and is_as_issued(cell):
            is_copy = any(cell.source == given.source for given in template.released)
            following = zip(cells[index + 1 : index + 2], slots[index + 1 :], strict=False)
            if is_copy or any(each.is_answer and found is None for each, found in following):
                continue
            description = f"An earlier release had the text {_quoted(cell.source.split())}."
            changes.append(ReleaseChange(description, _tag(cell.source, "")))
    return changes


def _changed_files(working_copy: WorkingCopy) -> Iterator[ReleaseChange]:
    """The files beside the notebook, and the pictures that are pasted into its texts."""
    template = working_copy.template
    stamps = {cell.metadata.get(FILES_KEY, "") for cell in working_copy.handed_in.values()}
    for theirs in sorted(stamps - {"", template.files_digest}):
        description = "The notebook is from an earlier release, which came with other files."
        yield ReleaseChange(description, _tag(theirs, template.files_digest))
    for slot, cell in working_copy.handed_in.items():
        given = template.released[slot]
        for name in sorted(cell.attachments.keys() & given.attachments.keys()):
            before, today = (str(each.attachments[name]) for each in (cell, given))
            if before != today and not given.is_answer:
                description = f"An earlier release had another picture for {_quoted([name])}."
                yield ReleaseChange(description, _tag(before, today))


def _changes(working_copy: WorkingCopy) -> Iterator[ReleaseChange]:
    for slot, given in enumerate(working_copy.template.released):
        theirs = working_copy.handed_in.get(slot)
        if theirs is None:
            change = _missing_cell(working_copy, slot)
        elif theirs.source == given.source or was_issued_with(theirs, given):
            continue
        elif stored_checksum(theirs):
            change = _outdated_cell(working_copy, slot, theirs)
        elif given.is_test:
            continue
        else:
            change = _cell_of_unknown_release(working_copy, slot, theirs)
        if change:
            yield change


def _missing_cell(working_copy: WorkingCopy, slot: int) -> ReleaseChange | None:
    """It was deleted, or added to the assignment since."""
    released = working_copy.template.released
    given = released[slot]
    _, todays = _pieces("", given)
    if given.is_answer or given.carries_points or not todays:
        return None
    description = f"The notebook lacks today's {_quoted(todays)}."
    return ReleaseChange(description, _tag("", given.source), _bears_on(released, slot))


def _outdated_cell(working_copy: WorkingCopy, slot: int, theirs: Cell) -> ReleaseChange | None:
    """Its checksum proves that it was released with another text."""
    released = working_copy.template.released
    given = released[slot]
    tag, below = _tag(stored_checksum(theirs), given.source), range(slot, len(released))
    if given.is_answer:  # They have typed over the stub, so there is nothing to quote.
        description = f"An earlier release had another stub for {working_copy.quoted(slot)}."
        return ReleaseChange(description, tag, below)
    if given.is_test:  # It may be corrected freely, but for data that a question can refer to.
        before, today = _data_in(theirs), _data_in(given)
        differences = "" if set(before) <= set(today) else _differences(before, today)
    else:
        differences = _differences(*_pieces(theirs.source, given))
    if not differences:
        return None
    return ReleaseChange(f"The notebook is from an earlier release: {differences}.", tag)


def _data_in(test: Cell) -> list[str]:
    assignments = (each for each in statements(test.source) if each.kind == "other" and each.binds)
    return [squeezed(each.text) for each in assignments]


def _cell_of_unknown_release(
    working_copy: WorkingCopy, slot: int, theirs: Cell
) -> ReleaseChange | None:
    """With no checksum, only the lack of something that a question needs is a sign of change.

    Students add to unlocked cells, and fill in such things as their names.
    """
    template = working_copy.template
    given, tag = template.released[slot], _tag(theirs.source, template.released[slot].source)
    bears_on = _bears_on(template.released, slot)
    if given.is_answer:
        ask = working_copy.asks.get(slot)
        defined = bound_by(statements_in(working_copy.student_code()))
        lacking = sorted(ask.names - defined) if ask else []
    elif given.cell_type == "code":
        kept = {statement.code_lines for statement in statements(theirs.source)}
        needed = used_by(statements_in(template.with_solutions[slot + 1 :]))
        gone = [each for each in statements(given.source) if each.code_lines not in kept]
        lacking = [each.text for each in gone if each.kind != "import" and each.changes & needed]
    else:
        bears_on = question_from(template.released, slot)
        if any(headings_in(template.released[slot + 1 : bears_on.stop])):
            return None  # It is no question's prompt.
        lacking = _lacking(*_pieces(theirs.source, given))
    if not lacking:
        return None
    description = f"A cell lacks today's {_quoted(lacking)}: edited, or from an earlier release."
    return ReleaseChange(description, tag, bears_on)


def _bears_on(released: list[Cell], slot: int) -> range:
    given = released[slot]
    if given.is_answer or given.is_task:
        return question_from(released, slot)
    if given.cell_type == "code":
        return range(slot, len(released))
    return slots_under(released, slot)


def _attempted(released: list[Cell], answered: set[int]) -> Iterator[int]:
    """The slots with points, but for those of blank answers, which earn nothing in any release."""
    answers: list[int] = []  # the code answers that the next test is taken to be for
    for slot, cell in enumerate(released):
        if cell.is_answer and cell.cell_type == "code":
            if answers and any(between.is_test for between in released[answers[-1] : slot]):
                answers = []
            answers.append(slot)
        if cell.is_test:
            if not answers or answered.intersection(answers):
                yield slot
        elif cell.is_task or (cell.carries_points and slot in answered):
            yield slot


def _pieces(theirs: str, given: Cell) -> tuple[list[str], list[str]]:
    """Their cell and today's, as words or as lines of code. A new name changes no question."""
    if given.cell_type != "code":
        return theirs.split(), given.source.split()
    known = bound_by(statements(theirs)) | {"*"}
    new = [s for s in statements(given.source) if s.kind == "import" and known.isdisjoint(s.binds)]
    todays = without(given.source, new)
    return _lines(theirs), _lines(todays)


def _lines(code: str) -> list[str]:
    return [line.rstrip() for line in code.split("\n") if line.strip()]


def _differences(theirs: list[str], todays: list[str]) -> str:
    found = []
    for step in Levenshtein.opcodes(theirs, todays):
        old = _quoted(theirs[step.src_start : step.src_end])
        new = _quoted(todays[step.dest_start : step.dest_end])
        if step.tag == "replace" and old == new:
            found.append(f"{old} is indented otherwise")
        elif step.tag == "replace":
            found.append(f"{old} is now {new}")
        elif step.tag == "insert":
            found.append(f"{new} was added")
        elif step.tag == "delete":
            found.append(f"{old} was removed")
    if len(found) > _MOST_QUOTED:
        found[_MOST_QUOTED:] = ["and more"]
    return ", ".join(found)


def _lacking(theirs: list[str], todays: list[str]) -> list[str]:
    return [todays[edit.dest_pos] for edit in Indel.editops(theirs, todays) if edit.tag == "insert"]


def _quoted(pieces: list[str]) -> str:
    return listing([squeezed(" ".join(pieces)).replace("`", "")])


def _tag(before: str, today: str) -> str:
    """It names both versions, so it does not cover a later change to the same cell."""
    return f"harmless-{digest(before, today)[:8]}"
