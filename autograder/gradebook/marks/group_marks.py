"""Marks that were given to a group of answers, kept for submissions that join the group later."""

from collections.abc import Collection

import msgspec
import sqlalchemy as sql
from msgspec.structs import replace

from autograder.gradebook.marks.marks import Mark, Markable
from autograder.gradebook.storage.tables import GROUP_MARKS, in_batches, of_question, put
from autograder.notebooks.cells import QuestionKey


def save_group_mark(db: sql.Connection, assignment: str, mark: Mark) -> None:
    """Make this the mark of its group. An empty one takes the group's mark back."""
    row = {"assignment": assignment, "notebook": mark.notebook, "grade_id": mark.grade_id}
    content = msgspec.json.encode(mark).decode()
    put(db, GROUP_MARKS, [row | {"alike": mark.group, "mark": content}])


def load_group_marks(
    db: sql.Connection, assignment: str, groups: Collection[str] | None = None
) -> dict[tuple[QuestionKey, str], Mark]:
    """The marks of all groups, or of those named, by question and group."""
    select = sql.select(GROUP_MARKS.c.mark).where(GROUP_MARKS.c.assignment == assignment)
    selects = [select]
    if groups is not None:
        selects = [select.where(GROUP_MARKS.c.alike.in_(some)) for some in in_batches([*groups])]
    marks = [msgspec.json.decode(row, type=Mark) for each in selects for row in db.scalars(each)]
    return {(mark.key, mark.group): mark for mark in marks if not mark.is_empty}


def move_group_marks(
    db: sql.Connection, assignment: str, old: QuestionKey, new: QuestionKey
) -> None:
    """Keep the marks of a renamed question's groups under its new name."""
    marks = load_group_marks(db, assignment)
    db.execute(GROUP_MARKS.delete().where(*of_question(GROUP_MARKS, assignment, old)))
    for (key, group), mark in marks.items():
        if key == old and (new, group) not in marks:
            save_group_mark(db, assignment, replace(mark, notebook=new[0], grade_id=new[1]))


def for_member(mark: Mark, student: str, cell: Markable) -> Mark:
    """A group's mark as one of its members gets it."""
    seen = {"answer": cell.answer, "comment_answer": cell.answer, "reviewed": cell.reviewed}
    return replace(mark, id=0, student=student, **seen)
