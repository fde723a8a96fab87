"""The cells that make up an answer, and the text of answers that have been replaced.

A mark holds only a digest of its answer. The text is put aside when a new one takes its place, so
that the marker can be shown what changed.
"""

from collections.abc import Mapping, Sequence

import sqlalchemy as sql

from autograder.gradebook.storage.records import load_pages
from autograder.gradebook.storage.tables import REPLACED_ANSWERS, put
from autograder.grading.results import LISTED_FILE, Record, ShownCell
from autograder.workspace.course import Course

_LONGEST_TEXT = 100_000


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
        if is_own(shown) and shown.cell.cell_type == "code":
            found.append(shown)
    return found[::-1]


def answer_text(cells: Sequence[ShownCell], grade_id: str) -> str:
    """What the student typed in answer to one question."""
    sources = [shown.cell.source for shown in answer_cells(cells, grade_id)]
    return "\n\n".join(sources)[:_LONGEST_TEXT]


def replaced_answers(
    course: Course, assignment: str, old: Record | None, new: Record
) -> dict[str, str]:
    """By digest, the answers that `new` replaces. Call it before `autograded/` is written."""
    if old is None or old.work == new.work:
        return {}
    staying = {question.answer_digest for question in new.questions}
    pages = load_pages(course, assignment, old.student)
    return {
        question.answer_digest: answer_text(pages.get(question.notebook, []), question.grade_id)
        for question in old.questions
        if question.answer_digest and question.answer_digest not in staying
    }


def save_replaced_answers(db: sql.Connection, assignment: str, texts: Mapping[str, str]) -> None:
    """Store what `replaced_answers` found."""
    rows = [
        {"assignment": assignment, "digest": digest, "text": text.encode(errors="replace")}
        for digest, text in texts.items()
    ]
    put(db, REPLACED_ANSWERS, rows)


def load_replaced_answer(db: sql.Connection, assignment: str, digest: str) -> str | None:
    """The text of an earlier answer, if it was put aside."""
    columns = REPLACED_ANSWERS.c
    named = columns.assignment == assignment, columns.digest == digest
    text: bytes | None = db.scalar(sql.select(columns.text).where(*named))
    return None if text is None else text.decode()
