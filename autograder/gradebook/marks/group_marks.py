"""Marks that were given to a group of answers, kept for submissions that come later.

Such a mark belongs to each text that its marker saw, whichever group that text is in: a corrected
test renames the groups. A later answer with that text gets the mark. To other texts of the group
it is only offered.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import msgspec
import sqlalchemy as sql
from msgspec.structs import replace

from autograder.gradebook.marks.marks import Mark, Markable, why_held
from autograder.gradebook.marks.marksheets import Marksheet
from autograder.gradebook.storage.tables import GROUP_MARKS, in_batches, of_question, put
from autograder.notebooks.cells import QuestionKey

_LEFT_BEHIND = "was given to a group of answers that no longer has it"
_ONE_OF_SEVERAL = "is one of several that this same answer has been given"


def remember_group(
    db: sql.Connection, assignment: str, members: Iterable[Marksheet], key: QuestionKey
) -> None:
    """Store what a later answer is to get, for each text of a group that has just been marked."""
    by_text, marked_now = defaultdict(list), set()
    for member in members:
        own = member.own_mark(key)
        if own is None or not own.group:
            continue
        cell = member.cells[key]
        if member.is_new(own):
            marked_now.add(cell.text)
        if member.is_new(own) or not why_held(own, cell):
            by_text[cell.text].append(for_member(own, member.student, cell))
    save_group_marks(db, assignment, [_agreed(by_text[text]) for text in marked_now])


def _agreed(marks: Sequence[Mark]) -> Mark:
    """Those who were taken out of a group may have another score for the same text."""
    given = [mark for mark in marks if not mark.is_empty] or marks
    latest = max(given, key=lambda mark: (mark.score is not None, mark.time))
    if all(mark.score == latest.score for mark in given):
        return latest
    return replace(latest, hold=_ONE_OF_SEVERAL)


def save_group_marks(db: sql.Connection, assignment: str, marks: Iterable[Mark]) -> None:
    """Make each the mark of its text, and list that in its group. An empty one takes it back."""
    for mark in {(m.key, m.group, m.answer, m.shown): m for m in marks}.values():
        text = {"assignment": assignment, "notebook": mark.notebook, "grade_id": mark.grade_id}
        text |= {"answer": mark.answer or "", "shown": mark.shown or ""}
        put(db, GROUP_MARKS, [text | {"group": mark.group}])
        in_all_groups = GROUP_MARKS.update().filter_by(**text)
        db.execute(in_all_groups.values(mark=msgspec.json.encode(mark).decode()))


def load_group_marks(db: sql.Connection, assignment: str, key: QuestionKey) -> list[Mark]:
    """The marks of all groups of one question."""
    return _load(db, *of_question(GROUP_MARKS, assignment, key))


def _load(db: sql.Connection, *conditions: sql.ColumnElement[bool]) -> list[Mark]:
    marks = []
    for row in db.execute(GROUP_MARKS.select().where(*conditions)):
        marks.append(replace(msgspec.json.decode(row.mark, type=Mark), group=row.group))
    return sorted(marks, key=lambda mark: mark.time)


def _load_by(
    db: sql.Connection, assignment: str, field: str, values: Collection[str]
) -> dict[tuple[QuestionKey, str], list[Mark]]:
    """The marks with one of these answers or groups, by question and by that, the oldest first."""
    found, columns = defaultdict(list), GROUP_MARKS.c
    for some in in_batches(list(values)):
        for mark in _load(db, columns.assignment == assignment, columns[field].in_(some)):
            found[mark.key, getattr(mark, field)].append(mark)
    return found


def move_group_marks(
    db: sql.Connection, assignment: str, old: QuestionKey, new: QuestionKey
) -> None:
    """Keep the marks of a renamed question's groups under its new name. Any there already win."""
    marks = load_group_marks(db, assignment, old)
    moved = [replace(mark, notebook=new[0], grade_id=new[1]) for mark in marks]
    if moved:
        db.execute(GROUP_MARKS.delete().where(*of_question(GROUP_MARKS, assignment, old)))
        save_group_marks(db, assignment, [*moved, *load_group_marks(db, assignment, new)])


def for_member(mark: Mark, student: str, cell: Markable) -> Mark:
    """A group's mark as one of its members gets it."""
    own = replace(mark.tied_to(cell), student=student, group=cell.group)
    return replace(own, comment_answer=cell.answer, reviewed=cell.reviewed)


def join_marked_groups(db: sql.Connection, assignment: str, graded: Sequence[Marksheet]) -> None:
    """Bring each answer of these new results in line with the mark that its text has now."""
    answers = [(each, cell) for each in graded for cell in each.cells.values() if cell.group]
    by_answer = _load_by(db, assignment, "answer", {cell.answer for _, cell in answers})
    regrouped = []
    for marksheet, cell in answers:
        own = marksheet.own_mark(cell.key)
        # The same files can print something else in each run, so the student's own mark may know
        # this answer by other outputs.
        marks = by_answer[cell.key, cell.answer]
        marks = [mark for mark in marks if mark.is_for(cell) or (own and own.shown == mark.shown)]
        given = marks[-1] if marks else None
        if given and _applies(given, cell) and all(mark.group != cell.group for mark in marks):
            regrouped.append(replace(given, group=cell.group))
        if mark := _on_joining(marksheet, cell, given):
            marksheet.add(mark)
    save_group_marks(db, assignment, regrouped)


def _applies(given: Mark, cell: Markable) -> bool:
    return not given.is_empty and (given.automatic, given.out_of) == (cell.automatic, cell.out_of)


def _on_joining(marksheet: Marksheet, cell: Markable, given: Mark | None) -> Mark | None:
    """The mark to add to an answer, if any. `given` is the last that its text got in a group."""
    own, earlier = marksheet.own_mark(cell.key), marksheet.earlier_cells.get(cell.key)
    shared = for_member(given, marksheet.student, cell) if given and _applies(given, cell) else None
    if own is None:
        return shared
    if own.is_empty or not own.group or earlier is None:
        return None
    if given and _verdict(given) == _verdict(own):
        return None
    # A change to the group's mark reached only those who were in the group at the time.
    is_back = not own.is_for(earlier)
    if is_back and shared:
        return shared
    was_elsewhere = is_back or (given is not None and earlier.group != cell.group)
    if was_elsewhere and not why_held(own, cell):
        return replace(own, id=0, hold=_LEFT_BEHIND)
    return None


def _verdict(mark: Mark) -> tuple[object, ...]:
    return mark.score, mark.items, mark.comment, mark.automatic, mark.out_of


def find_offers(
    db: sql.Connection | None, assignment: str, marksheets: Iterable[Marksheet]
) -> None:
    """Note the group's mark beside each answer in a marked group that nobody has scored.

    If that mark has a score, the answer waits for a person, since it may deserve the same. A
    comment of its own does not settle that.
    """
    unmarked = []
    for marksheet in marksheets:
        marksheet.offers = {}
        for key, cell in marksheet.cells.items():
            own = marksheet.own_mark(key)
            if cell.group and (own is None or (own.score is None and not own.accepts)):
                unmarked.append((marksheet, cell))
    if db is None:
        return
    by_group = _load_by(db, assignment, "group", {cell.group for _, cell in unmarked})
    for marksheet, cell in unmarked:
        given = [mark for mark in by_group[cell.key, cell.group] if not mark.is_empty]
        scored = [mark for mark in given if mark.score is not None]
        own = marksheet.own_mark(cell.key)
        if scored:
            marksheet.offers[cell.key] = scored[-1]
        elif given and (own is None or own.is_empty):
            marksheet.offers[cell.key] = given[-1]
