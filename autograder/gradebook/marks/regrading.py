"""Putting a new result in a marksheet, so that the marks already given follow their answers."""

import itertools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sql
from msgspec.structs import replace

from autograder.gradebook.marks.group_marks import move_group_marks
from autograder.gradebook.marks.marks import Mark, Markable, last_for_each_answer, markables
from autograder.gradebook.marks.marksheets import Marksheet
from autograder.gradebook.marks.rubrics import Rubric, move_rubric
from autograder.gradebook.marks.stored_marksheets import (
    adopt_edits,
)
from autograder.gradebook.storage.grade_rows import read_student_rows
from autograder.gradebook.storage.tables import update
from autograder.grading.results import Record
from autograder.notebooks.cells import QuestionKey


@dataclass(frozen=True)
class Change:
    """An automatic score that differs from the last run's. None: there is or was no score."""

    student: str
    grade_id: str
    before: float | None
    after: float | None


def take_result(
    marksheet: Marksheet,
    record: Record,
    *,
    resubmitted: bool,
    rubrics: Mapping[QuestionKey, Rubric] | None = None,
) -> list[Change]:
    """Make `record` the marksheet's result. Returns the automatic scores that this changes.

    `resubmitted` is the only evidence on marks that were given before mle-course graded the work.
    """
    changes = _changes(marksheet, record)
    before, after = marksheet.cells, markables(record)
    marksheet.earlier_cells = dict(before)
    for mark, cell in _renamed(marksheet, before, after):
        if mark.key in before:
            marksheet.earlier_cells[cell.key] = before[mark.key]
        moved = replace(mark, id=0, notebook=cell.key[0], grade_id=cell.key[1])
        if rubrics and cell.key in rubrics and mark.key not in rubrics:
            # Its rubric took the new name with another student, and may have changed since.
            moved = rubrics[cell.key].revised(moved, rubrics[cell.key])
        marksheet.add(moved)
    marksheet.changed |= {k for k in before.keys() & after.keys() if _differ(before[k], after[k])}
    marksheet.record, marksheet.cells, marksheet.has_new_record = record, after, True
    for key, cell in after.items():
        if (unbound := marksheet.mark(key)) and unbound.answer is None:
            marksheet.add(_bound(unbound, cell, resubmitted))
    return changes


def _differ(old: Markable, new: Markable) -> bool:
    """Whether a page that shows the old result would mislead a marker."""
    if old.work != new.work and old.shown != new.shown:
        return True
    return (old.answer, old.automatic, old.out_of) != (new.answer, new.automatic, new.out_of)


def _bound(mark: Mark, cell: Markable, resubmitted: bool) -> Mark:
    """Tie a mark that was given before we graded the work to the answer that is there now."""
    hold = "is for an answer that has since been resubmitted" if resubmitted else mark.hold
    return replace(
        mark.tied_to(cell),
        comment_answer=None if resubmitted else cell.answer,
        automatic=cell.automatic if mark.automatic is None else mark.automatic,
        out_of=cell.out_of,
        hold=hold,
    )


def _renamed(
    marksheet: Marksheet, before: dict[QuestionKey, Markable], after: dict[QuestionKey, Markable]
) -> list[tuple[Mark, Markable]]:
    """Pair the marks of cells that are gone with the cells that have come in their place.

    A wrong pair does no harm: its answer differs, so the mark is held for a person.
    """
    gone = {}
    for key in sorted(marksheet.history, key=lambda key: key not in before):
        if key not in after and not _has_moved(key, marksheet.history, before):
            gone[key] = marksheet.mark(key) or marksheet.history[key][-1]
    arrived = [cell for key, cell in after.items() if key not in before]
    pairs = []
    for key, cell in _likeliest_first(gone, before, arrived):
        if key in gone and cell in arrived:
            del gone[key]
            arrived.remove(cell)
            own = marksheet.history.get(cell.key)
            for mark in last_for_each_answer(marksheet.history[key]):
                if not own or own[-1].time < mark.time:
                    pairs.append((mark, cell))
    return pairs


def _has_moved(
    key: QuestionKey,
    history: Mapping[QuestionKey, Sequence[Mark]],
    present: Collection[QuestionKey],
) -> bool:
    """Whether a name is only an earlier one of a cell whose marks have gone on under another."""
    if key in present:
        return False
    last = history[key][-1]
    for other, marks in history.items():
        is_later = other in present or marks[-1].time > last.time
        if is_later and any((m.time, m.subject) == (last.time, last.subject) for m in marks):
            return True
    return False


def _likeliest_first(
    gone: dict[QuestionKey, Mark], before: dict[QuestionKey, Markable], arrived: Sequence[Markable]
) -> list[tuple[QuestionKey, Markable]]:
    """Each cell that is gone with each new one that may be it: by grade id, answer, or kind."""
    by_id, by_answer, by_kind = [], [], []
    for (key, mark), cell in itertools.product(gone.items(), arrived):
        if key[1] == cell.key[1]:
            by_id.append((key, cell))
        # A test and its answer cell have one digest, and only the test has points.
        elif cell.answer == mark.answer and (cell.out_of is None) == (mark.out_of is None):
            by_answer.append((key, cell))
        elif _could_replace(cell, mark, before.get(key)):
            by_kind.append((key, cell))
    return [*by_id, *by_answer, *by_kind]


def _could_replace(cell: Markable, mark: Mark, old: Markable | None) -> bool:
    """Whether a cell is of the kind of one that has just gone."""
    if old is None or mark.answer is None:
        return False
    return cell.is_test == old.is_test and (cell.out_of is None) == (old.out_of is None)


def renamed_questions(before: Record | None, after: Record) -> dict[QuestionKey, QuestionKey]:
    """The new name of each question that is gone, if one has come with its answer or its place.

    Blank answers prove nothing, since those to different questions are alike.
    """
    if before is None:
        return {}
    old_keys, new_keys = ({q.key for q in record.questions} for record in (before, after))
    arrived = [q for q in after.questions if q.key not in old_keys]
    renamed = {}
    for old in before.questions:
        if old.key in new_keys or not (old.answered and old.answer_digest):
            continue
        if same := [new for new in arrived if new.answer_digest == old.answer_digest]:
            new = next((each for each in same if each.grade_id == old.grade_id), same[0])
            arrived.remove(new)
            renamed[old.key] = new.key
    if len(before.questions) == len(after.questions):
        for old, new in zip(before.questions, after.questions, strict=True):
            is_alike = (old.points, old.automatic) == (new.points, new.automatic)
            if is_alike and new in arrived and old.key not in new_keys:
                renamed.setdefault(old.key, new.key)
    return renamed


def follow_questions(
    db: sql.Connection, assignment: str, renamed: Mapping[QuestionKey, QuestionKey]
) -> None:
    """Move what is kept for the whole class. Marks name their items by the ids in that rubric."""
    for old, new in renamed.items():
        move_rubric(db, assignment, old, new)
        move_group_marks(db, assignment, old, new)


def _changes(marksheet: Marksheet, record: Record) -> list[Change]:
    """Without an earlier record, the scores before are those that nbgrader itself left."""
    before = {key: row.auto for key, row in marksheet.rows.grades.items()}
    if marksheet.record:
        before = {question.key: question.score for question in marksheet.record.questions}
    elif all(score is None for score in before.values()):
        return []
    after = {question.key: question.score for question in record.questions}
    return [
        Change(record.student, key[1], before.get(key), after.get(key))
        for key in before | after
        if before.get(key) != after.get(key)
    ]


def withdraw_scores(db: sql.Connection, assignment: str, students: Sequence[str]) -> None:
    """Take out-of-date automatic scores out of nbgrader's rows, so that none passes as current."""
    adopt_edits(db, assignment, students)
    rows = [
        {
            "id": row.id,
            "auto_score": None,
            "needs_manual_grade": bool(row.needs_marking) or row.manual is None,
        }
        for each in read_student_rows(db, assignment, students).values()
        for row in each.grades.values()
    ]
    update(db, "grade", rows)
