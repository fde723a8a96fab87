"""Marks that were given to a group of answers, kept for submissions that join the group later.

A group has one mark for each distinct answer that a marker has seen in it. A later answer gets the
mark of its like. If it has none, the group's mark is only offered to whoever marks it.
"""

from collections.abc import Collection, Sequence

import msgspec
import sqlalchemy as sql
from msgspec.structs import replace

from autograder.gradebook.marks.marks import Mark, Markable
from autograder.gradebook.storage.tables import GROUP_MARKS, in_batches, of_question, put
from autograder.notebooks.cells import QuestionKey

Group = tuple[QuestionKey, str]


def save_group_marks(
    db: sql.Connection, assignment: str, group: Group, marks: Sequence[Mark]
) -> None:
    """Store all the marks of a group, the oldest first. An empty one takes its answer's back."""
    (notebook, grade_id), alike = group
    latest = {}
    for mark in marks:
        latest[mark.answer, mark.shown] = replace(mark, notebook=notebook, grade_id=grade_id)
    standing = sorted((m for m in latest.values() if not m.is_empty), key=lambda mark: mark.time)
    row = {"assignment": assignment, "notebook": notebook, "grade_id": grade_id, "alike": alike}
    put(db, GROUP_MARKS, [row | {"mark": msgspec.json.encode(standing).decode()}])


def load_group_marks(
    db: sql.Connection | None, assignment: str, groups: Collection[str] | None = None
) -> dict[Group, list[Mark]]:
    """The marks of all groups, or of those named, the oldest first."""
    select = GROUP_MARKS.select().where(GROUP_MARKS.c.assignment == assignment)
    selects = [select]
    if groups is not None:
        selects = [select.where(GROUP_MARKS.c.alike.in_(some)) for some in in_batches([*groups])]
    found = {}
    for each in selects:
        for row in db.execute(each) if db else []:
            marks = msgspec.json.decode(row.mark, type=list[Mark])
            if not all(mark.is_empty for mark in marks):
                found[(row.notebook, row.grade_id), row.alike] = marks
    return found


def move_group_marks(
    db: sql.Connection, assignment: str, old: QuestionKey, new: QuestionKey
) -> None:
    """Keep the marks of a renamed question's groups under its new name."""
    marks = load_group_marks(db, assignment)
    db.execute(GROUP_MARKS.delete().where(*of_question(GROUP_MARKS, assignment, old)))
    for (key, group), given in marks.items():
        if key == old and (new, group) not in marks:
            save_group_marks(db, assignment, (new, group), given)


def mark_for_text(marks: Sequence[Mark], cell: Markable) -> Mark | None:
    """Of a group's marks, the one that was given for this answer."""
    return next((mark for mark in reversed(marks) if mark.is_for(cell)), None)


def for_member(mark: Mark, student: str, cell: Markable) -> Mark:
    """A group's mark as one of its members gets it."""
    own = replace(mark.tied_to(cell), student=student)
    return replace(own, comment_answer=cell.answer, reviewed=cell.reviewed)
