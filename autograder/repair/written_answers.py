"""Getting a written answer into its answer cell, where the marker looks for it."""

import ast
from collections.abc import Sequence

from autograder.notebooks.cells import Cell
from autograder.notebooks.syntax import is_past_limits, parse
from autograder.repair.match import squeezed
from autograder.repair.statements import Statement, code_lines, statements
from autograder.repair.working_copy import WorkingCopy, added_lines

_TEXT_MAGICS = ("%%markdown", "%%latex", "%%html", "%%HTML")
_FEWEST_WORDS = 4  # of a text, far from a blank answer, that could be that answer


def join_texts(cells: Sequence[Cell], stub: Cell) -> Cell:
    """All the different texts in one cell, so that the marker chooses and the repair does not."""
    texts: dict[str, None] = {}
    attachments: dict[str, dict[str, str]] = {}
    for number, cell in enumerate(cells):
        text = cell.source
        for name, bundle in cell.attachments.items():
            if attachments.setdefault(name, bundle) != bundle:  # each pasted picture is image.png
                attachments[f"{number}-{name}"] = bundle
                text = text.replace(f"attachment:{name}", f"attachment:{number}-{name}")
        if squeezed(text) not in ("", squeezed(stub.source)):
            texts[text] = None
    return Cell(stub.cell_type, "\n\n".join(texts) or stub.source, attachments=attachments)


def gather_written_answers(working_copy: WorkingCopy) -> None:
    """Fill each blank written answer with text that the student typed elsewhere."""
    template_cells = working_copy.template.with_hidden_tests
    answered = working_copy.answered()
    blank = [
        slot
        for slot, cell in enumerate(template_cells)
        if cell.is_answer and cell.cell_type != "code" and slot not in answered
    ]
    if not blank:
        return
    near = {slot: _texts_near(working_copy, slot) for slot in blank}
    # Text after the last cell, or a run of texts, may answer other questions as well.
    pooled = [cell for cells in near.values() if len(cells) > 1 for cell in cells]
    pooled += filter(_is_prose, working_copy.gaps[-1])
    working_copy.remove([cell for cells in near.values() for cell in cells])
    strays = list(filter(_is_prose, working_copy.own_cells()))
    for slot in blank:
        if near[slot]:
            working_copy.note_found(slot)
            # If the prompt is missing too, the student may never have seen the question.
            if slot - 1 not in working_copy.absent:
                working_copy.absent.discard(slot)
        elif strays or pooled:
            working_copy.log.repair(
                "Text from new cells was copied into the blank {}.", working_copy.label(slot)
            )
        else:
            continue
        elsewhere = strays if near[slot] else strays + pooled
        if elsewhere:
            elsewhere = [Cell("markdown", "*Found elsewhere in the notebook:*"), *elsewhere]
        working_copy.fill(slot, join_texts(near[slot] + elsewhere, template_cells[slot]))


def _texts_near(working_copy: WorkingCopy, slot: int) -> list[Cell]:
    """The texts in new cells beside the slot, or else what was typed into its prompt."""
    texts = list(filter(_is_text, working_copy.beside(slot)))
    if texts or slot == 0:
        return texts
    prompt = working_copy.cells[slot - 1]
    given = working_copy.template.with_hidden_tests[slot - 1]
    if prompt.cell_type == "code" or given.is_answer:
        return []
    if squeezed(given.source) not in squeezed(prompt.source):
        return []
    typed = "\n".join(added_lines(prompt.source, given)).strip()
    return [Cell("markdown", typed, attachments=prompt.attachments)] if typed else []


def _is_prose(cell: Cell) -> bool:
    if cell.cell_type == "code" or not _is_text(cell):
        return False
    words = " ".join(code_lines(cell.source)).split()  # without headings, which look like comments
    return bool(cell.attachments) or len(words) >= _FEWEST_WORDS


def _is_text(cell: Cell) -> bool:
    """Whether the cell holds text. A code cell may: bare, or as comments or strings."""
    if not cell.source.strip() or "colab-badge.svg" in cell.source:
        return False
    if cell.cell_type != "code":
        return True
    return not is_past_limits(cell.source) and all(map(_only_says, statements(cell.source)))


def _only_says(statement: Statement) -> bool:
    """Whether no other code could depend on this statement's having run."""
    if statement.empty or statement.kind == "unread":
        return True
    is_sentence = len(statement.text.split()) >= _FEWEST_WORDS
    if magic := statement.magic:  # IPython takes a sentence that ends in `?` for a call for help.
        return magic.name in _TEXT_MAGICS or (magic.name == "%pinfo" and is_sentence)
    match parse(statement.text):
        case ast.Module(body=[ast.Expr(ast.Call(ast.Name("print"), [ast.Constant(str()), *_]))]):
            return is_sentence and statement.uses == {"print"}
    return False
