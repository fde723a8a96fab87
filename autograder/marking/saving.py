"""Saving what a marker decided, unless the answer or its mark has changed since they saw it."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from autograder.fingerprint import digest
from autograder.gradebook.marks.group_marks import for_member, remember_group
from autograder.gradebook.marks.marks import (
    Mark,
    Markable,
    is_waiting,
    new_mark,
    now,
    why_held,
    with_comment,
)
from autograder.gradebook.marks.marksheets import Marksheet
from autograder.gradebook.marks.rubrics import Rubric, has_points, load_rubrics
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
    adjustment: float | None = None  # points beside those of the items
    score: float | None = None  # typed outright, in place of an adjustment
    on_screen: float | None = None  # what the items and the adjustment came to there
    comment: str = ""
    keeps_score: bool = False  # only the comment, or items without points, were touched
    accepts: bool = False  # the automatic score
    restore: str | None = None  # for undo: the version to go back to, in place of all the above


class Saving(msgspec.Struct, frozen=True):
    """One student's marks, which are saved all together or not at all."""

    student: str
    decisions: list[Decision]
    # The rest is for a decision that also goes to others of the student's group.
    group: str = ""
    texts: list[str] = []  # those of its distinct answers that were shown, and are in
    without: list[str] = []  # students with such an answer who are out
    removed: list[str] = []  # the texts and students that were in until now


def seen_digest(cell: Markable) -> str:
    """Changes when anything does that a marker judges by."""
    return digest(cell.text, str(cell.automatic), str(cell.out_of), cell.reviewed)


def version_of(mark: Mark | None, cell: Markable, rubric: Rubric) -> str:
    """Tells one person's decision from another's.

    It is not the mark's id, because a change to the rubric rewrites marks and is no one's edit.
    """
    if mark is None or mark.is_empty:
        return ""
    typed = mark.score
    if has_points(mark.items):
        typed = rubric.adjustment(mark, mark.automatic, mark.out_of or 0)
    numbers = [None if number is None else float(number) for number in (typed, mark.extra)]
    said = [item.id for item in mark.items], numbers, mark.comment
    is_outdated = mark.has_outdated_comment(cell)
    return digest(mark.marker, repr((*said, mark.accepts, is_waiting(mark, cell), is_outdated)))


def save_decisions(desk: Desk, marker: str, saving: Saving) -> dict[str, object]:
    """Store the marks. Returns their new versions and scores, once they are on disk."""
    desk.catch_up()
    members: list[str] = []
    if saving.group and saving.decisions:
        members = desk.board.piles[saving.decisions[0].pile].in_group(saving.group)
    members = [student for student in members if student != saving.student]
    versions, scores = {}, {}
    with desk.changing([saving.student, *members]) as (db, marksheets):
        marksheet, rubrics = marksheets[saving.student], load_rubrics(db, desk.name)
        for decision in saving.decisions:
            guide = desk.guide(decision.pile)
            key, rubric = guide.key, rubrics.get(guide.key, guide.rubric)
            cell, old = _cell_as_seen(marksheet, key, decision), marksheet.mark(key)
            mark = _decided(marksheet, cell, rubric, marker, decision)
            is_for_group = bool(cell.group) and saving.group == cell.group
            if is_for_group:
                mark = replace(mark, group=cell.group)
            versions[decision.pile] = version_of(mark, cell, rubric)
            scores[decision.pile] = mark.score
            present = _version(marksheet, key, rubric)
            if present != decision.version:
                if present == versions[decision.pile]:
                    continue  # It was sent again because our reply was lost.
                raise Refusal(_conflict(old))
            _require_score_on_screen(mark, decision)
            if mark.items and key not in rubrics:
                desk.save_rubric(db, guide, rubric)
            marksheet.add(mark)
            if is_for_group:
                others = [marksheets[student] for student in members]
                _mark_members(_marked_alike(others, cell, rubric, present), mark, cell, saving)
                remember_group(db, desk.name, [marksheet, *others], key)
    return {"versions": versions, "scores": scores}


def _marked_alike(
    marksheets: Sequence[Marksheet], cell: Markable, rubric: Rubric, version: str
) -> Iterator[Marksheet]:
    """The members of a cell's group who have this version of the mark, or no mark."""
    for marksheet in marksheets:
        if cell.key not in marksheet.cells:
            continue
        is_member = unit_of(marksheet, cell.key).startswith(cell.group)
        if is_member and _version(marksheet, cell.key, rubric) in (version, ""):
            yield marksheet


def _mark_members(
    members: Iterator[Marksheet], mark: Mark, shown: Markable, saving: Saving
) -> None:
    """Give the mark to those who are in, and take it from those who were taken out."""
    texts, without, removed = {shown.text, *saving.texts}, {*saving.without}, {*saving.removed}
    for marksheet in members:
        student, cell = marksheet.student, marksheet.cells[mark.key]
        taken_back = replace(new_mark(student, cell, mark.marker), group=cell.group)
        if cell.text in texts:
            if student not in without:
                marksheet.add(for_member(mark, student, cell))
            elif student in removed:  # Even with no mark to take back, or it would join again.
                marksheet.add(taken_back)
        elif cell.text in removed and marksheet.mark(mark.key):
            marksheet.add(taken_back)


def _require_score_on_screen(mark: Mark, said: Decision) -> None:
    if said.on_screen is None or said.keeps_score:
        return
    if mark.score is None or abs(mark.score - said.on_screen) > 1e-5:
        raise Refusal(
            "The rubric was changed while you had this answer open, so your mark would have been "
            f"{points(mark.score)}, and not the {points(said.on_screen)} that you saw."
        )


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
    if said.keeps_score and old and (old.score is not None or old.extra):
        commented = with_comment(old, cell, marker, said.comment.strip())
        return rubric.revised(rubric.applied_to(commented, said.items), rubric)
    applied = [item for item in rubric.items if item.id in said.items]
    adjustment = said.adjustment
    if said.score is not None:
        adjustment = round(said.score - rubric.subtotal(applied, cell.automatic, out_of), 6)
    score = rubric.score(applied, adjustment, cell.automatic, out_of)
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
        accepts=score is None and (said.accepts or was_accepted),
    )
    mark = replace(mark, adjustment=adjustment)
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
            return replace(copy.tied_to(cell), hold=why_held(old, cell), **stamp)
    raise Refusal("The mark before that one cannot be brought back. Mark the answer again.")
