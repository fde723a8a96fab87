"""Changing a rubric, and with it every mark that rests on what was changed."""

import msgspec
from msgspec.structs import replace

from autograder.gradebook.marks.group_marks import load_group_marks, save_group_marks
from autograder.gradebook.marks.marks import Item, Mark, last_for_each_answer, now
from autograder.gradebook.marks.rubrics import Rubric
from autograder.marking.desk import Desk, Refusal
from autograder.marking.guides import MarkingGuide
from autograder.marking.saving import LONGEST_COMMENT
from autograder.wording import points

MOST_ITEMS = 100


class Revision(msgspec.Struct, frozen=True):
    """One change to a rubric. An item whose id is 0 is new."""

    pile: str
    version: int  # of the rubric on the marker's screen
    item: Item | None = None
    remove: bool = False
    deducts: bool | None = None


def revise_rubric(desk: Desk, marker: str, revision: Revision) -> int:
    """Change the rubric and the marks together. Returns the id of the item concerned."""
    desk.catch_up()
    guide, item = desk.guide(revision.pile), revision.item
    is_addition = item is not None and not item.id
    students = [] if is_addition else list(desk.board.piles[revision.pile].entries)
    with desk.changing(students) as (db, marksheets):
        old = desk.rubric(db, guide)
        if not is_addition and old.version != revision.version:
            raise Refusal("Someone changed this rubric just now. Look at it, and try again.")
        new, item_id = _changed(old, guide, revision)
        desk.save_rubric(db, guide, replace(new, version=old.version + 1))
        if is_addition:
            return item_id

        def rewritten(mark: Mark) -> Mark:
            return replace(new.revised(mark, old), id=0, time=now(), revised_by=marker)

        for marksheet in marksheets.values():
            latest = last_for_each_answer(marksheet.history.get(guide.key, []))
            if any(new.revised(mark, old) != mark for mark in latest):
                for mark in latest:
                    marksheet.add(rewritten(mark))
        of_groups = load_group_marks(db, desk.name, guide.key)
        save_group_marks(db, desk.name, [new.revised(mark, old) for mark in of_groups])
    return item_id


def _changed(rubric: Rubric, guide: MarkingGuide, revision: Revision) -> tuple[Rubric, int]:
    item = revision.item
    if item is None:
        return replace(rubric, deducts=bool(revision.deducts)), 0
    if revision.remove:
        return replace(rubric, items=[old for old in rubric.items if old.id != item.id]), item.id
    item = replace(item, text=item.text.strip(), note=item.note.strip(), expected=False)
    if not 0 < len(item.text) <= LONGEST_COMMENT or len(item.note) > LONGEST_COMMENT:
        raise Refusal(f"An item needs words, of at most {LONGEST_COMMENT:,} characters.")
    if abs(item.points) > guide.out_of:
        raise Refusal(f"An item cannot be worth more than the question, {points(guide.out_of)}.")
    if item.id:
        items = [
            replace(item, expected=old.expected and item.points > 0) if old.id == item.id else old
            for old in rubric.items
        ]
        return replace(rubric, items=items), item.id
    for old in rubric.items:  # Two markers had the same idea, or a request was sent twice.
        if (old.text, old.points) == (item.text, item.points):
            return rubric, old.id
    if len(rubric.items) >= MOST_ITEMS:
        raise Refusal(f"A rubric has at most {MOST_ITEMS} items.")
    item = replace(item, id=rubric.last_id + 1)
    return replace(rubric, items=[*rubric.items, item], last_id=item.id), item.id
