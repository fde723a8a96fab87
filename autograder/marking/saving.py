"""Saving what a marker decided, unless the answer or its mark has changed since they saw it."""

import msgspec
from msgspec.structs import replace

from autograder.fingerprint import digest
from autograder.gradebook.marks.group_marks import for_member, save_group_mark
from autograder.gradebook.marks.marks import Mark, Markable, is_waiting, new_mark, now, why_held
from autograder.gradebook.marks.marksheets import Marksheet
from autograder.gradebook.marks.rubrics import Rubric, load_rubrics, save_rubric, sets_a_score
from autograder.marking.board import unit_of
from autograder.marking.desk import Desk, Refusal
from autograder.notebooks.cells import QuestionKey
from autograder.wording import points

LONGEST_COMMENT = 20_000


class Decision(msgspec.Struct, frozen=True):
    """All that a marker wants one question's mark to be."""

    pile: str
    seen: str  # `seen_digest` of the answer on their screen
    version: str  # `version_of` the mark on their screen
    items: list[int] = []
    score: float | None = None  # typed, in place of what the items come to
    comment: str = ""
    accepts: bool = False  # the automatic score, in a review
    restore: str | None = None  # for undo: the version to go back to, in place of all the above


class Saving(msgspec.Struct, frozen=True):
    """One student's marks, which are saved all together or not at all."""

    student: str
    decisions: list[Decision]
    unit: str = ""  # the group that the one decision is for, if it is not for this student alone


def seen_digest(cell: Markable) -> str:
    """Changes when anything does that a marker judges by."""
    return digest(cell.answer, str(cell.automatic), str(cell.out_of), cell.reviewed)


def version_of(mark: Mark | None, cell: Markable, rubric: Rubric) -> str:
    """Tells one person's decision from another's.

    It is not the mark's id, because a change to the rubric rewrites marks and is no one's edit.
    """
    if mark is None or mark.is_empty:
        return ""
    typed = rubric.adjustment(mark) if mark.items else mark.score
    numbers = [None if number is None else float(number) for number in (typed, mark.extra)]
    said = [item.id for item in mark.items], numbers, mark.comment
    is_outdated = bool(mark.comment) and mark.comment_answer != cell.answer
    return digest(mark.marker, repr((*said, mark.accepts, is_waiting(mark, cell), is_outdated)))


def save_decisions(desk: Desk, marker: str, saving: Saving) -> dict[str, object]:
    """Store the marks. Returns their new versions, once they are on disk."""
    desk.catch_up()
    others: list[str] = []
    if saving.unit and saving.decisions:
        members = desk.board.piles[saving.decisions[0].pile].members.get(saving.unit, ())
        others = [student for student in members if student != saving.student]
    versions = {}
    with desk.changing([saving.student, *others]) as (db, marksheets):
        marksheet, rubrics = marksheets[saving.student], load_rubrics(db, desk.name)
        for decision in saving.decisions:
            guide = desk.guide(decision.pile)
            key, rubric = guide.key, rubrics.get(guide.key, guide.rubric)
            cell = _cell_as_seen(marksheet, key, decision)
            mark = _decided(marksheet, cell, rubric, marker, decision)
            if saving.unit and saving.unit == cell.group:
                mark = replace(mark, group=cell.group)
            versions[decision.pile] = version_of(mark, cell, rubric)
            present = _version(marksheet, key, rubric)
            if present == versions[decision.pile]:
                continue  # It was sent again because our reply was lost.
            if present != decision.version:
                raise Refusal(_conflict(marksheet.mark(key)))
            if mark.items and key not in rubrics:
                save_rubric(db, desk.name, key, rubric)
            if saving.unit == cell.group != "":
                save_group_mark(db, desk.name, mark)
            followers = [
                other
                for other in map(marksheets.__getitem__, others)
                if key in other.cells and unit_of(other, key) == saving.unit == cell.group
                if _version(other, key, rubric) == present
            ]
            marksheet.add(mark)
            for other in followers:
                other.add(for_member(mark, other.student, other.cells[key]))
    return {"versions": versions}


def _version(marksheet: Marksheet, key: QuestionKey, rubric: Rubric) -> str:
    return version_of(marksheet.mark(key), marksheet.cells[key], rubric)


def _cell_as_seen(marksheet: Marksheet, key: QuestionKey, decision: Decision) -> Markable:
    cell = marksheet.cells.get(key)
    if cell is None or seen_digest(cell) != decision.seen:
        raise Refusal("The answer was resubmitted or graded again while you had it open.")
    return cell


def _conflict(mark: Mark | None) -> str:
    if mark is None or mark.is_empty:
        return "Someone took this answer's mark back while you had it open."
    return f"{mark.marker} marked this answer while you had it open."


def _decided(
    marksheet: Marksheet, cell: Markable, rubric: Rubric, marker: str, said: Decision
) -> Mark:
    if said.restore is not None:
        return _restored(marksheet, cell, rubric, marker, said.restore)
    out_of = cell.out_of or 0
    if said.score is not None and not 0 <= said.score <= out_of:
        raise Refusal(f"{points(said.score)} is not a mark from 0 to {points(out_of)}.")
    if len(said.comment) > LONGEST_COMMENT or "\0" in said.comment:
        raise Refusal(f"A comment must be text of at most {LONGEST_COMMENT:,} characters.")
    old = marksheet.mark(cell.key)
    applied = [item for item in rubric.items if item.id in said.items]
    score = said.score
    if score is None and sets_a_score(applied, cell.automatic):
        score = rubric.score(applied, cell.automatic, out_of)
    if said.accepts and score is None and cell.automatic is None:
        raise Refusal(f"{cell.key[1]} has no automatic score to accept. Give it one.")
    # A comment on a score that was accepted does not open its review again.
    was_accepted = old is not None and old.accepts and not is_waiting(old, cell)
    mark = new_mark(
        marksheet.student,
        cell,
        marker,
        score=score,
        extra=old.extra if old else None,
        comment=said.comment.strip(),
        accepts=cell.doubted and score is None and (said.accepts or was_accepted),
    )
    # A 0 for work that could not be read misses no item. The student may yet send it again.
    was_read = marksheet.record is None or cell.answer != marksheet.record.work
    return rubric.applied_to(mark, said.items) if applied or was_read else mark


def _restored(
    marksheet: Marksheet, cell: Markable, rubric: Rubric, marker: str, version: str
) -> Mark:
    """Undo adds a mark too: a copy of the one before, which is held again if that one was."""
    if not version:
        return replace(new_mark(marksheet.student, cell, marker), group=cell.group)
    for old in reversed(marksheet.history.get(cell.key, [])):
        if version_of(old, cell, rubric) == version:
            copy = rubric.revised(old, rubric)
            stamp = {"time": now(), "revised_by": marker}
            return replace(copy, id=0, answer=cell.answer, hold=why_held(old, cell), **stamp)
    raise Refusal("The mark before that one cannot be brought back. Mark the answer again.")
