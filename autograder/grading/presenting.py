"""The two views of a graded notebook: the TA's, in `autograded/`, and the student's."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec.structs import replace

from autograder.checks.selfcheck.diagnosis.verdict import Hint
from autograder.grading.results import Question, ShownCell
from autograder.grading.steps import Step
from autograder.notebooks.cells import Cell, Output, Template, write_notebook
from autograder.notebooks.sanitise import defuse_cell, defuse_markdown, defuse_outputs

_REGION_MARK = re.compile(r"^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*$", re.M)


def notebook_for_marker(
    template: Template,
    steps: Sequence[Step],
    questions: Mapping[str, Question],
    notes: Sequence[str],
    show_schemes: bool,
) -> bytes:
    """The notebook that formgrader shows: with hidden tests and notes, and safe to open."""
    cells = []
    if notes:
        text = "**Notes from the grader**\n\n" + "\n".join(f"- {note}" for note in notes)
        cells.append(Cell("markdown", defuse_markdown(text)))
    count = 0
    for step in steps:
        cell = step.cell
        if not _is_instructors(template, step):
            cell = defuse_cell(replace(cell, outputs=[]))
        if step.slot is not None:
            cell = replace(cell, metadata=template.with_hidden_tests[step.slot].metadata)
        if cell.cell_type == "code":
            count += 1
            outputs = step.outputs if cell.is_test or step.has_secrets else step.shown
            if step.expectations:
                outputs = [*outputs, *_verdict(questions[cell.grade_id])]
            cell = replace(cell, outputs=defuse_outputs(outputs), execution_count=count)
        cells.append(cell)
        solved = template.with_solutions[step.slot] if step.slot is not None else cell
        if show_schemes and solved.is_answer and "MARK SCHEME" in solved.source:
            scheme = _REGION_MARK.sub("", solved.source)
            text = f"**For the marker: model answer and scheme**\n\n{scheme}"
            cells.append(Cell("markdown", text, attachments=solved.attachments))
    return write_notebook(_with_unique_ids(cells), template.metadata)


def _verdict(question: Question) -> list[Output]:
    if question.score is None:
        return []
    hints = [
        Hint(found.text, found.mistake, found.section, found.example) for found in question.findings
    ]
    said = [{"output_type": "stream", "name": "stdout", "text": f"{hint}\n"} for hint in hints]
    return [*said, {"output_type": "execute_result", "data": {"text/plain": str(question.score)}}]


def _with_unique_ids(cells: Sequence[Cell]) -> list[Cell]:
    taken = {cell.id for cell in cells}
    free = (name for n in range(2 * len(cells) + 1) if (name := f"grader-{n}") not in taken)
    return [cell if cell.id else replace(cell, id=next(free)) for cell in cells]


def cells_for_student(template: Template, steps: Sequence[Step]) -> list[ShownCell]:
    """The cells of the student's feedback, with no hidden test or its output."""
    shown = []
    for step in steps:
        role: Literal["given", "answer", "added", "test"] = "added"
        if step.cell.is_answer:
            role = "answer"
        elif _is_instructors(template, step):
            role = "test" if step.cell.is_test else "given"
        cell = replace(step.cell, source=step.released, outputs=defuse_outputs(step.shown))
        shown.append(ShownCell(cell, role))
    return shown


def _is_instructors(template: Template, step: Step) -> bool:
    if step.slot is None:
        return False
    template_cell, cell = template.with_hidden_tests[step.slot], step.cell
    return (template_cell.cell_type, template_cell.source, template_cell.attachments) == (
        cell.cell_type,
        cell.source,
        cell.attachments,
    )
