"""One student's result and marks for one assignment, kept in step with nbgrader's rows.

Our tables are the record, and nbgrader's rows mirror them for formgrader. So a row that differs
from the record holds something that a person typed there, which is adopted as a new mark.
To change a mark or a result, open marksheets, change them and save them, in one transaction.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sql
from msgspec.structs import replace

from autograder.gradebook.marks.group_marks import (
    for_member,
    load_group_marks,
    mark_for_text,
    save_group_marks,
)
from autograder.gradebook.marks.marks import (
    Mark,
    Markable,
    append_marks,
    is_waiting,
    load_marks,
    mark_in_force,
    markables,
    new_mark,
    why_held,
    with_comment,
)
from autograder.gradebook.marks.mirrored_comments import box_text, typed_comment
from autograder.gradebook.storage.grade_rows import (
    CommentRow,
    GradeRow,
    StudentRows,
    add_missing_rows,
    read_student_rows,
    set_flags,
)
from autograder.gradebook.storage.records import load_records, save_records
from autograder.gradebook.storage.tables import new_id, update
from autograder.gradebook.students.teams import teams_by_member, with_teammates
from autograder.grading.results import Record
from autograder.notebooks.cells import QuestionKey

FORMGRADER = "formgrader"
"""The marker of whatever is found in nbgrader's rows, which name nobody."""

_UNCONFIRMED = "was given before the submission was last graded"
_LEFT_BEHIND = "was given to a group of answers that no longer has it"
_DISPUTED = "is one of several that the members of this team were given in formgrader"


@dataclass
class Marksheet:
    student: str
    record: Record | None = None
    rows: StudentRows = field(default_factory=StudentRows)
    history: dict[QuestionKey, list[Mark]] = field(default_factory=dict)  # the oldest first
    cells: dict[QuestionKey, Markable] = field(default_factory=dict)  # of the record
    teammates: list["Marksheet"] = field(default_factory=list, repr=False, compare=False)
    offers: dict[QuestionKey, Mark] = field(default_factory=dict)  # see `_find_offers`
    # What `save_marksheets` needs to know of the time since the marksheet was opened.
    unsaved: list[Mark] = field(default_factory=list)
    adopted: list[Mark] = field(default_factory=list)  # those of them that opening it found
    has_new_record: bool = False
    earlier_cells: dict[QuestionKey, Markable] = field(default_factory=dict)  # of the one replaced
    was_in_review: bool = False
    changed: set[QuestionKey] = field(default_factory=set)  # other than in formgrader

    def mark(self, key: QuestionKey) -> Mark | None:
        """The mark that is in force on a cell, whether it stands or is held."""
        return mark_in_force(self.history.get(key, []), self.cells.get(key))

    def own_mark(self, key: QuestionKey) -> Mark | None:
        """The mark that is in force, if it was given for today's answer."""
        mark = self.mark(key)
        return mark if mark and key in self.cells and mark.is_for(self.cells[key]) else None

    def add(self, mark: Mark, *, from_rows: bool = False) -> None:
        """Supersede whatever was said about that cell before."""
        self.history.setdefault(mark.key, []).append(mark)
        self.unsaved.append(mark)
        if not from_rows:
            self.changed.add(mark.key)

    def is_new(self, mark: Mark) -> bool:
        """Whether one of its marks has just been given. While it is opened, formgrader's have."""
        return not mark.id and mark not in self.adopted

    def waits(self, key: QuestionKey) -> bool:
        """Whether a person has yet to mark or confirm this question of the record."""
        if key in self.offers and self.offers[key].score is not None:
            return True
        return is_waiting(self.mark(key), self.cells[key])

    def sharing_box(self, key: QuestionKey) -> list[QuestionKey]:
        """A cell and its tests, whose marks all show in its comment box in formgrader."""
        tests = [c.key for c in self.cells.values() if (c.key[0], c.answer_id) == key]
        return [key, *tests]

    @property
    def has_all_rows(self) -> bool:
        """Whether nbgrader's tables have a row for each cell of the record."""
        return bool(self.cells) and self.cells.keys() <= {*self.rows.grades, *self.rows.comments}

    @property
    def review(self) -> list[str]:
        """The causes of a review that nobody has settled."""
        if not self.record or not self.record.doubts:
            return []
        questions = self.record.questions
        unsettled = not questions or any(q.doubted and self.waits(q.key) for q in questions)
        return self.record.doubts if unsettled else []


def open_marksheets(
    db: sql.Connection | None, assignment: str, students: Sequence[str]
) -> dict[str, Marksheet]:
    """The marksheets of these students and their teammates, with formgrader's edits adopted."""
    teams = teams_by_member(db, assignment)
    students = with_teammates(students, teams)
    records, marks = load_records(db, assignment, students), load_marks(db, assignment, students)
    rows = read_student_rows(db, assignment, students)
    marksheets = {}
    for student in students:
        record = records.get(student)
        marksheet = Marksheet(
            student, record, rows[student], cells=markables(record) if record else {}
        )
        for mark in marks[student]:
            marksheet.history.setdefault(mark.key, []).append(mark)
        marksheet.was_in_review = bool(marksheet.review)
        for key in marksheet.rows.grades | marksheet.rows.comments:
            if typed := _typed_in_formgrader(marksheet, key):
                marksheet.add(typed, from_rows=True)
        marksheets[student] = marksheet
    for student in marksheets.keys() & teams.keys():
        marksheets[student].teammates = [
            marksheets[mate] for mate in teams[student] if mate != student
        ]
    _hold_disagreements(marksheets.values())
    _share_within_teams(marksheets.values())
    for marksheet in marksheets.values():
        marksheet.adopted = list(marksheet.unsaved)
    _find_offers(db, assignment, marksheets.values())
    return marksheets


def _hold_disagreements(marksheets: Iterable[Marksheet]) -> None:
    """Hold the scores that formgrader has for teammates' copies of one answer, if they differ.

    It stores no time, so only a person can tell which of them was meant to replace the other.
    """
    held = []
    for marksheet in marksheets:
        theirs = [mark for mate in marksheet.teammates for mark in mate.unsaved]
        for own in marksheet.unsaved:
            cell = marksheet.cells.get(own.key)
            for other in theirs:
                is_copy = cell and other.key == own.key and own.is_for(cell) and other.is_for(cell)
                if is_copy and (other.score, other.extra) != (own.score, own.extra):
                    # A mark without a score cannot be held, and this member must wait too.
                    scored = other if own.score is None and not own.extra else own
                    mark = replace(own, score=scored.score, extra=scored.extra, hold=_DISPUTED)
                    held.append((marksheet, mark))
                    break
    for marksheet, mark in held:
        marksheet.add(mark)


def _share_within_teams(marksheets: Iterable[Marksheet]) -> None:
    """Give each member what has just been said of a teammate's copy of their answer.

    A member who was given a mark of their own at the same time keeps it.
    """
    shared = []
    for marksheet in marksheets:
        for key, cell in marksheet.cells.items() if marksheet.teammates else ():
            own = marksheet.own_mark(key)
            theirs = [
                mark
                for mate in marksheet.teammates
                if (mark := mate.own_mark(key)) and mark.is_for(cell)
                if own is None or (mate.is_new(mark) and mark.time > own.time)
            ]
            if theirs and (own is None or not marksheet.is_new(own)):
                latest = max(theirs, key=lambda mark: mark.time)
                shared.append((marksheet, replace(latest, id=0, student=marksheet.student)))
    for marksheet, mark in shared:
        marksheet.add(mark)


def _typed_in_formgrader(marksheet: Marksheet, key: QuestionKey) -> Mark | None:
    """The mark that a cell's rows hold, if it is not the one that we put there."""
    old, cell = marksheet.mark(key), marksheet.cells.get(key)
    row = marksheet.rows.grades.get(key, GradeRow())
    comment = old.comment if old else ""
    if key in marksheet.rows.comments and (
        (text := marksheet.rows.comments[key].manual or "") != _box_text(marksheet, key)
    ):
        ever_given = [
            m for each in marksheet.sharing_box(key) for m in marksheet.history.get(each, [])
        ]
        comment = typed_comment(key, text, ever_given)
    rescored = (row.manual, row.extra) != ((old.score, old.extra) if old else (None, None))
    rescored &= key in marksheet.rows.grades
    recommented = comment != (old.comment if old else "")
    has_score = row.manual is not None or row.auto is not None
    resolved = bool(cell and has_score and not row.needs_marking and is_waiting(old, cell))
    if not (rescored or recommented or resolved):
        return None

    seen = cell or Markable(key, "", automatic=row.auto)
    accepts = seen.doubted and row.manual is None and not row.needs_marking
    mark = new_mark(
        marksheet.student,
        seen,
        FORMGRADER,
        score=row.manual,
        extra=row.extra,
        comment=comment,
        accepts=accepts,
    )
    if cell is None:  # nbgrader graded it, or the result is gone: we do not know what was seen
        hold = _UNCONFIRMED if row.needs_marking else ""
        mark = replace(mark, answer=None, shown=None, comment_answer=None, hold=hold)
    if old and row.manual == old.score:  # The items explain no other score than their own.
        mark = replace(mark, items=old.items, missed=old.missed, adjustment=old.adjustment)
    if old and not recommented:
        return replace(mark, comment_answer=old.comment_answer)
    if old and not (rescored or resolved):
        commented = with_comment(old, seen, FORMGRADER, comment)
        return replace(commented, comment_answer=mark.comment_answer)
    return mark


def _box_text(marksheet: Marksheet, key: QuestionKey) -> str:
    if not marksheet.history:
        return ""
    return box_text(key, filter(None, map(marksheet.mark, marksheet.sharing_box(key))))


def _carry_group_marks(db: sql.Connection, assignment: str, marksheet: Marksheet) -> None:
    """Move a group's marks with its answers, when a corrected test puts them in another group."""
    for key, cell in marksheet.cells.items():
        old, own = marksheet.earlier_cells.get(key), marksheet.own_mark(key)
        if not (own and old and old.group and cell.group):
            continue
        if old.group == cell.group or old.work != cell.work:
            continue
        marks = load_group_marks(db, assignment, [old.group, cell.group])
        given = mark_for_text(marks.get((key, old.group), []), old)
        if given is None and own.group and own.is_empty:
            given = own  # It was taken back, and the new group may know it from an earlier time.
        if given is None or why_held(for_member(given, marksheet.student, cell), cell):
            continue
        there = marks.get((key, cell.group), [])
        rival = mark_for_text(there, cell)
        if rival is None or rival.time < given.time:
            moved = replace(for_member(given, marksheet.student, cell), group=cell.group)
            save_group_marks(db, assignment, (key, cell.group), [*there, moved])


def _join_marked_groups(
    db: sql.Connection, assignment: str, marksheets: Iterable[Marksheet]
) -> None:
    """Give an answer that comes into a group, or back into it, the mark that its like has now."""
    joining = [
        (marksheet, cell)
        for marksheet in marksheets
        for key, cell in marksheet.cells.items()
        if cell.group and (not marksheet.own_mark(key) or _is_back_in_group(marksheet, key))
    ]
    groups = {cell.group for _, cell in joining}
    groups |= {own.group for each, cell in joining if (own := each.own_mark(cell.key))}
    marks = load_group_marks(db, assignment, groups)
    for marksheet, cell in joining:
        own = marksheet.own_mark(cell.key)
        mark = mark_for_text(marks.get((cell.key, cell.group), []), cell)
        if own and not mark:  # The same files can behave otherwise in each run.
            then = marks.get((cell.key, own.group), [])
            mark = next((m for m in then if (m.answer, m.shown) == (own.answer, own.shown)), None)
        if mark and (own is None or _verdict(own) != _verdict(mark)):
            marksheet.add(for_member(mark, marksheet.student, cell))
        elif own and not mark and not why_held(own, cell):
            marksheet.add(replace(own, id=0, hold=_LEFT_BEHIND))


def _is_back_in_group(marksheet: Marksheet, key: QuestionKey) -> bool:
    """Whether the new result goes back to an answer that had a group's mark.

    A change to that mark reached only those who were in the group at the time.
    """
    own, earlier = marksheet.own_mark(key), marksheet.earlier_cells.get(key)
    if own is None or own.is_empty or not own.group:
        return False
    return earlier is not None and not own.is_for(earlier)


def _verdict(mark: Mark) -> tuple[object, ...]:
    return mark.score, mark.items, mark.comment, mark.automatic, mark.out_of


def _find_offers(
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
    marks = load_group_marks(db, assignment, {cell.group for _, cell in unmarked})
    for marksheet, cell in unmarked:
        given = marks.get((cell.key, cell.group), [])
        scored = [mark for mark in given if mark.score is not None]
        own = marksheet.own_mark(cell.key)
        if scored:
            marksheet.offers[cell.key] = scored[-1]
        elif given and (own is None or own.is_empty):
            marksheet.offers[cell.key] = given[-1]


def save_marksheets(
    db: sql.Connection, assignment: str, marksheets: Iterable[Marksheet]
) -> list[Mark]:
    """Store new results and marks, and mirror them. Returns the new marks, with their ids."""
    marksheets = list({f.student: f for own in marksheets for f in (own, *own.teammates)}.values())
    _share_within_teams(marksheets)
    graded = {f.student: f for f in marksheets if f.has_new_record}
    save_records(db, assignment, [f.record for f in graded.values() if f.record])
    for marksheet in graded.values():
        _carry_group_marks(db, assignment, marksheet)
    _join_marked_groups(db, assignment, graded.values())
    _find_offers(db, assignment, marksheets)
    # Rows are made only here and in `register`, and filled at once: an empty one would look like a
    # mark that was cleared in formgrader.
    lacking = [student for student, f in graded.items() if not f.has_all_rows]
    add_missing_rows(db, assignment, lacking)
    for student, rows in read_student_rows(db, assignment, lacking).items():
        graded[student].rows = rows
    stored = append_marks(
        db, assignment, [mark for marksheet in marksheets for mark in marksheet.unsaved]
    )
    update(
        db, "grade", [change for marksheet in marksheets for change in _grade_changes(marksheet)]
    )
    update(
        db,
        "comment",
        [change for marksheet in marksheets for change in _comment_changes(marksheet)],
    )
    # Only a review's own start and end touch the flag, which TAs also raise for themselves.
    changed = [f for f in marksheets if bool(f.review) != f.was_in_review or f.has_new_record]
    set_flags(db, assignment, [f.student for f in changed if f.review], True)
    cleared = [f.student for f in changed if f.was_in_review and not f.review]
    set_flags(db, assignment, cleared, False)
    return stored


def _row_id(marksheet: Marksheet, key: QuestionKey, present: str) -> str:
    """A changed answer or mark gets new rows, so that a page which shows the old cannot save."""
    return new_id() if key in marksheet.changed else present


def _grade_changes(marksheet: Marksheet) -> Iterator[dict[str, Any]]:
    for key, row in marksheet.rows.grades.items():
        mark, cell = marksheet.mark(key), marksheet.cells.get(key)
        manual, extra = (mark.score, mark.extra) if mark else (None, None)
        auto = cell.automatic if cell and marksheet.has_new_record else row.auto
        if cell:
            needs_marking = is_waiting(mark, cell) or (auto is None and manual is None)
        else:
            needs_marking = row.needs_marking
        wanted = GradeRow(_row_id(marksheet, key, row.id), auto, manual, extra, needs_marking)
        if wanted != row:
            yield {
                "id": row.id,
                "new_id": wanted.id,
                "auto_score": auto,
                "manual_score": manual,
                "extra_credit": extra,
                "needs_manual_grade": needs_marking,
            }


def _comment_changes(marksheet: Marksheet) -> Iterator[dict[str, Any]]:
    answers = marksheet.record.answers if marksheet.record else []
    blank = {(answer.notebook, answer.grade_id) for answer in answers if answer.blank}
    for key, row in marksheet.rows.comments.items():
        auto = row.auto
        if key in marksheet.cells:
            auto = "No response." if key in blank else None  # nbgrader's words
        manual = _box_text(marksheet, key) or None
        wanted = CommentRow(_row_id(marksheet, key, row.id), auto, manual)
        if wanted != row:
            yield {
                "id": row.id,
                "new_id": wanted.id,
                "auto_comment": auto,
                "manual_comment": manual,
            }
