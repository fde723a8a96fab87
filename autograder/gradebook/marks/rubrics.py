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

    def subtotal(self, applied: Sequence[Item], automatic: float | None, out_of: float) -> float:
        """What these items come to. On a test, they add to its automatic score."""
        start = out_of if self.deducts else 0
        if automatic is not None and not self.scheme:
            start = automatic
        return start + math.fsum(item.points for item in applied)

    def score(
        self,
        applied: Sequence[Item],
        adjustment: float | None,
        automatic: float | None,
        out_of: float,
    ) -> float | None:
        """The items plus the adjustment. Items without points are comments, and set no score."""
        if adjustment is None and not has_points(applied):
            return None
        total = self.subtotal(applied, automatic, out_of) + (adjustment or 0)
        return round(min(max(total, 0), out_of), 6)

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

    def adjustment(self, mark: Mark, automatic: float | None, out_of: float) -> float | None:
        """What must stand beside a mark's items for them to come to its score."""
        if mark.score in (None, self.score(mark.items, mark.adjustment, automatic, out_of)):
            return mark.adjustment
        return round((mark.score or 0) - self.subtotal(mark.items, automatic, out_of), 6) + 0

    def revised(self, mark: Mark, before: "Rubric") -> Mark:
        """A mark that was given under `before`, with its items as they are now.

        The adjustment stays. A mark that had none, and whose last item is gone, is no mark.
        """
        ids = {item.id for item in mark.items}
        applied = [item for item in self.items if item.id in ids]
        if has_points([*applied, *mark.items]):
            question = mark.automatic, mark.out_of or 0
            adjustment = before.adjustment(mark, *question)
            score = self.score(applied, adjustment, *question)
            mark = replace(mark, score=score, adjustment=adjustment)
        return self.applied_to(mark, ids) if ids or mark.missed else mark


def has_points(items: Sequence[Item]) -> bool:
    """Whether any of these items is more than a comment."""
    return any(item.points for item in items)


def first_rubric(scheme: str, out_of: float, *, is_test: bool) -> Rubric:
    """The rubric of a question that nobody has marked yet."""
    from autograder.gradebook.marks.schemes import read_scheme

    items = read_scheme(scheme, out_of).items
    deducts = bool(items or not is_test) and all(item.points <= 0 for item in items)
    return Rubric(items, deducts, scheme, last_id=len(items))


def load_rubrics(db: sql.Connection | None, assignment: str) -> dict[QuestionKey, Rubric]:
    """The rubrics that have been used or changed."""
    rows = rows_of(db, RUBRICS, assignment)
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
