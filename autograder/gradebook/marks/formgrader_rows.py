"""Mirroring a marksheet in nbgrader's rows, and reading what a person typed into them.

Our tables are the record. So a row that differs from it was edited in formgrader.

Formgrader has no rubric, and no comment box for a test. So a mark's items, and whatever was said
about a test, are written above the comment on the answer, and taken off again when it is read.
"""

from collections.abc import Collection, Iterator
from typing import Any

import sqlalchemy as sql
from msgspec.structs import replace

from autograder.gradebook.marks.marks import Mark, Markable, is_waiting, new_mark, with_comment
from autograder.gradebook.marks.marksheets import Marksheet
from autograder.gradebook.storage.grade_rows import CommentRow, GradeRow, set_flags
from autograder.gradebook.storage.tables import new_id, update
from autograder.notebooks.cells import QuestionKey

FORMGRADER = "formgrader"
"""The marker of whatever is found in nbgrader's rows, which name nobody."""

_UNCONFIRMED = "was given before the submission was last graded"
_GRADE_COLUMNS = "id", "new_id", "auto_score", "manual_score", "extra_credit", "needs_manual_grade"
_COMMENT_COLUMNS = "id", "new_id", "auto_comment", "manual_comment"


def typed_in_formgrader(marksheet: Marksheet, key: QuestionKey) -> Mark | None:
    """The mark that a cell's rows hold, if it is not the one that we put there."""
    old, cell = marksheet.mark(key), marksheet.cells.get(key)
    row = marksheet.rows.grades.get(key, GradeRow())
    old_comment = old.comment if old else ""
    old_scores = (old.score, old.extra) if old else (None, None)
    comment = _typed_comment(marksheet, key, old_comment)
    rescored = key in marksheet.rows.grades and (row.manual, row.extra) != old_scores
    recommented = comment != old_comment
    has_score = row.manual is not None or row.auto is not None
    resolved = bool(cell and has_score and not row.needs_marking and is_waiting(old, cell))
    if not (rescored or recommented or resolved):
        return None

    seen = cell or Markable(key, "", automatic=row.auto)
    accepts = seen.doubted and row.manual is None and not row.needs_marking
    mark = new_mark(
        marksheet.student,
        seen,
        FORMGRADER,
        score=row.manual,
        extra=row.extra,
        comment=comment,
        accepts=accepts,
    )
    if cell is None:  # nbgrader graded it, or the result is gone: we do not know what was seen
        hold = _UNCONFIRMED if row.needs_marking else ""
        mark = replace(mark, answer=None, shown=None, comment_answer=None, hold=hold)
    if old and row.manual == old.score:  # The items explain no other score than their own.
        mark = replace(mark, items=old.items, missed=old.missed, adjustment=old.adjustment)
    if old and not recommented:
        return replace(mark, comment_answer=old.comment_answer)
    if old and not (rescored or resolved):
        commented = with_comment(old, seen, FORMGRADER, comment)
        return replace(commented, comment_answer=mark.comment_answer)
    return mark


def _typed_comment(marksheet: Marksheet, key: QuestionKey, unedited: str) -> str:
    """The text of a cell's box without our lines. A page may still show those of old marks."""
    if key not in marksheet.rows.comments:
        return unedited
    text = marksheet.rows.comments[key].manual or ""
    if text == _box_text(marksheet, key):
        return unedited
    ours = set()
    for cell_key in _sharing_box(marksheet, key):
        for mark in marksheet.history.get(cell_key, []):
            ours.update(_reasons(key, mark))
    rest = padded = f"\n{text}\n"
    for line in sorted(ours, key=len, reverse=True):
        rest = rest.replace(f"\n{line}\n", "\n")
    return text if rest == padded else rest.strip("\n")


def _sharing_box(marksheet: Marksheet, key: QuestionKey) -> list[QuestionKey]:
    """A cell and its tests, whose marks all show in its comment box."""
    tests = [cell.key for cell in marksheet.cells.values() if (cell.key[0], cell.answer_id) == key]
    return [key, *tests]


def _box_text(marksheet: Marksheet, key: QuestionKey) -> str:
    if not marksheet.history:
        return ""
    reasons, comment = [], ""
    for cell_key in _sharing_box(marksheet, key):
        if mark := marksheet.mark(cell_key):
            reasons += _reasons(key, mark)
            if cell_key == key:
                comment = mark.comment
    return "\n\n".join(filter(None, ["\n".join(reasons), comment]))


def _reasons(key: QuestionKey, mark: Mark) -> list[str]:
    lines = [
        f"[{item.points:+g}] {item.text}" if item.points else f"[note] {item.text}"
        for item in mark.items
    ]
    lines += [f"[missed {item.points:g}] {item.text}" for item in mark.missed]
    if mark.key == key:
        return [f"- {line}" for line in lines]
    return [f"- {mark.grade_id}: {line}" for line in [*lines, mark.comment] if line]


def mirror(db: sql.Connection, assignment: str, marksheets: Collection[Marksheet]) -> None:
    """Write the marksheets' scores, comments and reviews where formgrader shows them."""
    grades, comments, to_flag, to_clear = [], [], [], []
    for marksheet in marksheets:
        grades += list(_grade_changes(marksheet))
        comments += list(_comment_changes(marksheet))
        # Only a review's own start and end touch the flag, which TAs also raise for themselves.
        if marksheet.review and (marksheet.has_new_record or not marksheet.was_in_review):
            to_flag.append(marksheet.student)
        elif marksheet.was_in_review and not marksheet.review:
            to_clear.append(marksheet.student)
    update(db, "grade", grades)
    update(db, "comment", comments)
    set_flags(db, assignment, to_flag, True)
    set_flags(db, assignment, to_clear, False)


def _row_id(marksheet: Marksheet, key: QuestionKey, present: str) -> str:
    """A changed answer or mark gets new rows, so that a page which shows the old cannot save."""
    return new_id() if key in marksheet.changed else present


def _grade_changes(marksheet: Marksheet) -> Iterator[dict[str, Any]]:
    for key, row in marksheet.rows.grades.items():
        mark, cell = marksheet.mark(key), marksheet.cells.get(key)
        manual, extra = (mark.score, mark.extra) if mark else (None, None)
        auto = cell.automatic if cell and marksheet.has_new_record else row.auto
        needs_marking = row.needs_marking
        if cell:
            needs_marking = is_waiting(mark, cell) or (auto is None and manual is None)
        wanted = GradeRow(_row_id(marksheet, key, row.id), auto, manual, extra, needs_marking)
        if wanted != row:
            yield dict(zip(_GRADE_COLUMNS, (row.id, *wanted), strict=True))


def _comment_changes(marksheet: Marksheet) -> Iterator[dict[str, Any]]:
    answers = marksheet.record.answers if marksheet.record else []
    blank = {(answer.notebook, answer.grade_id) for answer in answers if answer.blank}
    for key, row in marksheet.rows.comments.items():
        auto = row.auto
        if key in marksheet.cells:
            auto = "No response." if key in blank else None  # nbgrader's words
        manual = _box_text(marksheet, key) or None
        wanted = CommentRow(_row_id(marksheet, key, row.id), auto, manual)
        if wanted != row:
            yield dict(zip(_COMMENT_COLUMNS, (row.id, *wanted), strict=True))
