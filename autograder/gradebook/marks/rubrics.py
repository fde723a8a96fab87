"""A question's rubric: the items that markers apply, and the score that they come to.

It starts as the marking scheme's lines, and is stored once it is used or changed. A mark keeps its
own copy of the items, so that it can be read, and its history too, without the rubric.
"""

import math
from collections.abc import Collection, Sequence

import msgspec
import sqlalchemy as sql
from msgspec.structs import replace

from autograder.gradebook.marks.marks import Item, Mark
from autograder.gradebook.storage.tables import RUBRICS, of_question, put, rows_of
from autograder.notebooks.cells import QuestionKey


class Rubric(msgspec.Struct, frozen=True):
    items: list[Item] = []
    deducts: bool = False  # an answer starts from full marks, and not from none
    scheme: str = ""  # the marking scheme that it was made from
    version: int = 0  # grows with each change
    last_id: int = 0  # the id of a removed item is never used again

    def score(self, applied: Sequence[Item], automatic: float | None, out_of: float) -> float:
        """What these items come to. On a test, they add to its automatic score."""
        start = out_of if self.deducts else 0
        if automatic is not None and not self.scheme:
            start = automatic
        return within(start + math.fsum(item.points for item in applied), out_of)

    def applied_to(self, mark: Mark, ids: Collection[int]) -> Mark:
        """The mark with these items and no others. Notes are for markers, so it holds none."""
        items = [replace(item, note="") for item in self.items]
        applied = tuple(item for item in items if item.id in ids)
        missed = tuple(item for item in items if item.expected and item.id not in ids)
        # A bare score, other than 0, does not say which items it is for.
        is_itemised = mark.score == 0 or any(item.points for item in applied)
        if not is_itemised or mark.score == mark.out_of:
            missed = ()
        return replace(mark, items=applied, missed=missed)

    def adjustment(self, mark: Mark) -> float:
        """By how much a typed score differs from what the mark's items come to."""
        if mark.score is None:
            return 0
        return round(mark.score - self.score(mark.items, mark.automatic, mark.out_of or 0), 6) + 0

    def revised(self, mark: Mark, before: "Rubric") -> Mark:
        """A mark that was given under `before`, with its items as they are now.

        A typed score moves by as much as its items do. A mark whose last item is gone is no mark.
        """
        ids = {item.id for item in mark.items}
        if mark.items:
            applied = [item for item in self.items if item.id in ids]
            out_of, adjustment = mark.out_of or 0, before.adjustment(mark)
            score = None
            if adjustment or sets_a_score(applied, mark.automatic):
                score = within(self.score(applied, mark.automatic, out_of) + adjustment, out_of)
            mark = replace(mark, score=score)
        return self.applied_to(mark, ids) if ids or mark.missed else mark


def sets_a_score(applied: Sequence[Item], automatic: float | None) -> bool:
    """A remark alone leaves an automatic score in force, so that a regrade can still change it."""
    return any(item.points or automatic is None for item in applied)


def within(score: float, out_of: float) -> float:
    """The nearest score that a question worth `out_of` can have."""
    return round(min(max(score, 0), out_of), 6)


def first_rubric(scheme: str, out_of: float, *, is_test: bool) -> Rubric:
    """The rubric of a question that nobody has marked yet."""
    from autograder.gradebook.marks.schemes import read_scheme

    items = read_scheme(scheme, out_of).items
    if not items and not is_test:
        items = [Item(1, "Right and complete", 0)]
    deducts = bool(items) and all(item.points <= 0 for item in items)
    return Rubric(items, deducts, scheme, last_id=len(items))


def load_rubrics(db: sql.Connection | None, assignment: str) -> dict[QuestionKey, Rubric]:
    """The rubrics that have been used or changed."""
    rows = rows_of(db, RUBRICS, assignment) if db else []
    return {
        (row.notebook, row.grade_id): msgspec.json.decode(row.rubric, type=Rubric) for row in rows
    }


def save_rubric(db: sql.Connection, assignment: str, key: QuestionKey, rubric: Rubric) -> None:
    """Store a rubric. The marks that hold its items are the caller's to bring in line."""
    row = {"assignment": assignment, "notebook": key[0], "grade_id": key[1]}
    put(db, RUBRICS, [row | {"rubric": msgspec.json.encode(rubric).decode()}])


def move_rubric(db: sql.Connection, assignment: str, old: QuestionKey, new: QuestionKey) -> None:
    """Give a renamed question its rubric, unless one is in use under the new name already."""
    if new not in load_rubrics(db, assignment):
        moving = RUBRICS.update().where(*of_question(RUBRICS, assignment, old))
        db.execute(moving.values(notebook=new[0], grade_id=new[1]))
