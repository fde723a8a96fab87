"""What a marker is shown of one question: its answer's cells, and the section that leads to it."""

import functools
import re
from collections.abc import Iterator, Sequence

from msgspec.json import encode
from msgspec.structs import replace

from autograder.fingerprint import digest
from autograder.grading.results import LISTED_FILE, Pages, Record, ShownCell, answer_digest
from autograder.notebooks.cells import Cell
from autograder.notebooks.markup import MARKDOWN
from autograder.notebooks.sanitise import CANNOT_BE_SHOWN

_MEMORY_ADDRESS = re.compile(rb" at 0x[0-9a-f]+>")  # in Python's default repr, and never the same


def with_shown_digests(record: Record, pages: Pages, files_digest: str = "") -> Record:
    """The record, with a digest of what is shown for each question. Stored marks hold it.

    It covers all that is given, since the same words are another answer to another question.
    """
    given = {}
    for name, cells in pages.items():
        given[name] = answer_digest(shown.cell for shown in cells if shown.role == "given")
    questions = []
    for question in record.questions:
        cells = pages.get(question.notebook, [])
        answer = answer_cells(cells, question.grade_id)
        parts = [answer_digest(shown.cell for shown in answer)]
        if question.answered:
            parts += [given.get(question.notebook, ""), files_digest]
            on_screen = [*section_cells(cells, question.grade_id), *answer]
            for shown in on_screen:
                parts += _prose_and_outputs(shown)
            if lacks_an_output(on_screen):  # It is marked in Jupyter, from the whole notebook.
                parts.append(answer_digest(shown.cell for shown in cells if is_own(shown)))
        questions.append(replace(question, shown=digest(*parts)))
    return replace(record, questions=questions)


def lacks_an_output(cells: Sequence[ShownCell]) -> bool:
    """Whether a note stands in place of an output that only Jupyter can show."""
    for shown in cells:
        for output in shown.cell.outputs:
            if CANNOT_BE_SHOWN in output.get("data", {}).get("text/plain", ""):
                return True
    return False


def _prose_and_outputs(shown: ShownCell) -> Iterator[str]:
    cell = shown.cell
    if is_own(shown) and cell.cell_type != "code" and not cell.carries_points:
        yield answer_digest([cell])
    if shown.role != "test":
        for output in cell.outputs:  # without a traceback, which numbers the cells
            content = [output.get(field) for field in ("text", "data", "ename", "evalue")]
            yield digest(_MEMORY_ADDRESS.sub(b">", encode(content, order="sorted")))


def answer_cells(cells: Sequence[ShownCell], grade_id: str) -> list[ShownCell]:
    """The student's own cells that answer a question. Code comes with their own modules."""
    modules = [shown for shown in cells if LISTED_FILE in shown.cell.metadata]
    cells = [shown for shown in cells if LISTED_FILE not in shown.cell.metadata]
    found = _in_notebook(cells, grade_id)
    is_written = bool(found) and all(shown.cell.cell_type != "code" for shown in found)
    return found if is_written else [*found, *modules]


def _in_notebook(cells: Sequence[ShownCell], grade_id: str) -> list[ShownCell]:
    at = next((n for n, shown in enumerate(cells) if shown.cell.grade_id == grade_id), None)
    if at is None:
        return []
    question = cells[at]
    if question.cell.is_test:
        return _code_before(cells[:at])
    following = []
    for shown in cells[at + 1 :]:
        if shown.cell.carries_points or (question.cell.is_answer and shown.role != "added"):
            break
        following.append(shown)
    if question.cell.is_answer:
        return [question, *following]
    return list(filter(is_own, following)) or list(filter(is_own, cells))


def is_own(shown: ShownCell) -> bool:
    """Whether the student wrote this cell."""
    return shown.role in ("answer", "added")


def _code_before(cells: Sequence[ShownCell]) -> list[ShownCell]:
    """Back to the question before, or further if that one rests on the same code."""
    found: list[ShownCell] = []
    for shown in reversed(cells):
        if shown.cell.carries_points and found:
            break
        # The id answers no question, and would tell a marker whose work this is.
        if is_own(shown) and shown.cell.cell_type == "code" and not shown.cell.asks_for_id:
            found.append(shown)
    return found[::-1]


def section_cells(cells: Sequence[ShownCell], grade_id: str) -> list[ShownCell]:
    """A student's cells from the start of a question's section up to the question."""
    given = [n for n, shown in enumerate(cells) if shown.role != "added"]
    ids = [cells[n].cell.grade_id for n in given]
    if grade_id not in ids:
        return []
    slot = ids.index(grade_id)
    start = section_start([cells[n].cell for n in given], slot)
    return list(cells[given[start] : given[slot]])


def section_start(cells: Sequence[Cell], slot: int) -> int:
    """Where a question's text begins: after the question before it, or at a heading over both.

    With no heading, a question such as "explain your plot" still needs the one before it.
    """
    heading = slot
    while heading > 0 and not has_heading(cells[heading]):
        heading -= 1
    start = _after_last_question(cells, slot)
    if start == 0:
        return heading
    if heading >= start:
        return start
    return max(heading, _after_last_question(cells, start - 1))


def _after_last_question(cells: Sequence[Cell], slot: int) -> int:
    while slot > 0 and not cells[slot - 1].carries_points:
        slot -= 1
    return slot


def has_heading(cell: Cell) -> bool:
    """Whether the cell is the instructor's text, with a heading in it."""
    return cell.cell_type == "markdown" and not cell.is_answer and _has_heading(cell.source)


@functools.lru_cache(maxsize=1024)
def _has_heading(source: str) -> bool:
    tokens = MARKDOWN.parse(source)
    return any(token.type == "heading_open" and token.markup[0] == "#" for token in tokens)
