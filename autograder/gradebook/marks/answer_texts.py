"""The text of an answer, and of those that have been replaced.

A mark holds only a digest of its answer. The text is put aside when a new one takes its place, so
that the marker can be shown what changed.
"""

from collections.abc import Mapping, Sequence

import sqlalchemy as sql

from autograder.gradebook.storage.records import load_pages
from autograder.gradebook.storage.tables import REPLACED_ANSWERS, put
from autograder.grading.marked_work import answer_cells
from autograder.grading.results import Record, ShownCell
from autograder.workspace.course import Course

_LONGEST_TEXT = 100_000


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
