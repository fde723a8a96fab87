"""Format 2 tied a mark to its answer's text, and not to the outputs and files shown with it."""

import sqlalchemy as sql

from autograder.gradebook.marks.marks import markables
from autograder.gradebook.storage.records import load_pages, load_records, save_records
from autograder.gradebook.storage.tables import GROUP_MARKS, MARKS, RESULTS
from autograder.grading.marked_work import with_shown_digests
from autograder.workspace.course import Course


def migrate_marks(course: Course, db: sql.Connection) -> None:
    """Take each mark on a present answer to be for what is shown with that answer today.

    What was shown with an earlier answer is not known, so its text alone still decides.
    """
    db.execute(GROUP_MARKS.update().values(mark="[" + GROUP_MARKS.c.mark + "]"))
    columns = "assignment", "student", "notebook", "grade_id", "answer"
    tying = MARKS.update().where(*(MARKS.c[c] == sql.bindparam(f"of_{c}") for c in columns))
    for assignment in db.scalars(sql.select(RESULTS.c.assignment).distinct()).all():
        records, rows = [], []
        for student, old in load_records(db, assignment).items():
            records.append(with_shown_digests(old, load_pages(course, assignment, student)))
            for key, cell in markables(records[-1]).items():
                values = assignment, student, *key, cell.answer
                row = {f"of_{c}": value for c, value in zip(columns, values, strict=True)}
                rows.append(row | {"shown": cell.shown, "work": cell.work})
        save_records(db, assignment, records)
        if rows:
            db.execute(tying, rows)
