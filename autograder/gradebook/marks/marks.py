"""People's marks and comments, and whether each still stands.

A mark is never changed or deleted: a later one supersedes it. Each notes what its marker was
looking at, so whether it still stands is worked out from the mark and today's result alone.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import msgspec
import sqlalchemy as sql
from msgspec.structs import replace

from autograder.fingerprint import digest
from autograder.gradebook.storage.tables import MARKS, rows_of
from autograder.grading.results import Question, Record
from autograder.notebooks.cells import QuestionKey
from autograder.wording import points


class Item(msgspec.Struct, frozen=True, omit_defaults=True):
    """One line of a rubric. One without points is a comment that is kept for use again."""

    id: int
    text: str  # Markdown, which students see
    points: float  # a deduction is negative
    note: str = ""  # for markers alone
    expected: bool = False  # a full answer has it, so one without it has missed it


class Mark(msgspec.Struct, frozen=True, kw_only=True):
    """All that a person has said about one cell of one student's work, as of one moment."""

    id: int = 0  # grows with time; 0 until it is stored
    student: str
    notebook: str
    grade_id: str
    marker: str
    time: datetime  # in UTC, without a zone, as nbgrader stores times
    score: float | None = None  # None: the automatic score counts, if there is one
    extra: float | None = None  # formgrader's extra credit
    comment: str = ""
    accepts: bool = False  # it confirms an automatic score that a review doubted
    items: tuple[Item, ...] = ()  # those of the rubric that were applied, as they read then
    missed: tuple[Item, ...] = ()  # the expected ones that were not
    adjustment: float | None = None  # the part of the score that no item accounts for
    group: str = ""  # it was given to several answers of this group at once
    revised_by: str = ""  # who made it from an earlier mark, by undo or by changing the rubric

    # What the marker was looking at.
    answer: str | None = None  # a digest; None if it was marked before mle-course graded it
    shown: str | None = None  # a digest of the outputs and files with it; None if not known
    work: str | None = None  # a digest of all that was handed in
    comment_answer: str | None = None  # a comment can outlive the answer that it was written for
    automatic: float | None = None
    out_of: float | None = None
    reviewed: str = ""  # a digest of the files, if they were in review; causes can be reworded
    hold: str = ""  # a reason to wait for a person, whatever the rest says

    @property
    def key(self) -> QuestionKey:
        return self.notebook, self.grade_id

    @property
    def is_empty(self) -> bool:
        """Whether it only takes back what was said before."""
        has_words = self.comment or self.items
        return self.score is None and self.extra is None and not (has_words or self.accepts)

    @property
    def subject(self) -> tuple[str | None, ...]:
        """Marks with the same subject supersede each other for good."""
        return self.answer, self.shown, self.work

    def is_for(self, cell: "Markable") -> bool:
        """Whether its marker saw this answer, with these outputs and files.

        The very same submission is the same answer, even if it prints other random numbers when
        it is graded again.
        """
        if self.answer != cell.answer:
            return False
        return self.shown in (cell.shown, None) or self.work == cell.work

    def has_outdated_comment(self, cell: "Markable") -> bool:
        """Whether its comment was written for an answer that has since been replaced."""
        return bool(self.comment) and self.comment_answer != cell.answer

    def tied_to(self, cell: "Markable") -> "Mark":
        """A copy, yet to be stored, that is for this answer."""
        return replace(self, id=0, answer=cell.answer, shown=cell.shown, work=cell.work)


class Markable(msgspec.Struct, frozen=True):
    """A cell of one result that a person can mark or comment on."""

    key: QuestionKey
    answer: str
    is_test: bool = False
    automatic: float | None = None
    out_of: float | None = None  # None: an answer cell that takes only a comment
    doubted: bool = False
    reviewed: str = ""
    group: str = ""  # equal for answers that can be marked as one; empty if it stands alone
    answer_id: str = ""  # of a test: the answer cell whose box in formgrader shows its comment
    shown: str = ""
    work: str = ""

    @property
    def text(self) -> str:
        """Equal for answers that look the same to a marker, with their outputs and files."""
        return digest(self.answer, self.shown)


def markables(record: Record) -> dict[QuestionKey, Markable]:
    """The questions and the answer cells of a result."""
    reviewed = record.work if record.doubts else ""
    found = {}
    for question in record.questions:
        also_shown = _also_shown(question, record)
        found[question.key] = Markable(
            question.key,
            # Where nothing could be read, the marker judges the handed-in files themselves.
            answer=question.answer_digest or record.work,
            is_test=question.automatic,
            automatic=question.score,
            out_of=question.points,
            doubted=question.doubted,
            reviewed=reviewed,
            group=_group(question, also_shown),
            answer_id=question.answer_id,
            shown=digest(question.shown, also_shown),
            work=record.work,
        )
    for cell in record.answers:
        key = cell.notebook, cell.grade_id
        found.setdefault(key, Markable(key, cell.digest))
    return found


def _also_shown(question: Question, record: Record) -> str:
    """What an answer is judged by beyond its notebook: its files, and whose numbers it is for."""
    found = "" if question.automatic else record.enclosures
    for own in record.own_numbers:
        may_differ = not question.automatic or question.grade_id in own.tests
        if own.notebook == question.notebook and question.answered and may_differ:
            found += own.my_id
    return found


def _group(question: Question, also_shown: str) -> str:
    """Blank answers are alike, and so are identical ones, and wrong code of equal behaviour.

    Two students who both write "see my PDF" are not, so what is also shown must be equal too.
    """
    if question.doubted or not question.answer_digest:
        return ""
    worth = f"{question.score}/{question.points}{also_shown}"
    if not question.answered:
        return f"blank {digest(worth)}"
    if question.automatic and question.behaviour:
        return f"behaviour {digest(question.behaviour, worth)}"
    return f"identical {digest(question.answer_digest, question.behaviour, worth)}"


def new_mark(
    student: str,
    cell: Markable,
    marker: str,
    *,
    score: float | None = None,
    extra: float | None = None,
    comment: str = "",
    accepts: bool = False,
) -> Mark:
    """A mark given now, by someone who is looking at `cell`."""
    return Mark(
        student=student,
        notebook=cell.key[0],
        grade_id=cell.key[1],
        marker=marker,
        time=now(),
        score=score,
        extra=extra,
        comment=comment,
        accepts=accepts,
        answer=cell.answer,
        shown=cell.shown,
        work=cell.work,
        comment_answer=cell.answer,
        automatic=cell.automatic,
        out_of=cell.out_of,
        reviewed=cell.reviewed,
    )


def with_comment(old: Mark, cell: Markable, marker: str, comment: str) -> Mark:
    """The mark with a new comment, which neither changes nor confirms the score beside it."""
    signed = replace(old, id=0, marker=marker, time=now(), revised_by="", group="")
    return replace(signed, comment=comment, comment_answer=cell.answer)


def now() -> datetime:
    """The time, as a mark holds it."""
    return datetime.now(UTC).replace(tzinfo=None)


def mark_in_force(history: Sequence[Mark], cell: Markable | None) -> Mark | None:
    """Of one cell's marks, the last that was given for this answer, or else the last of all."""
    if cell is not None:
        for mark in reversed(history):
            if mark.is_for(cell):
                return mark
        for mark in reversed(history):
            if mark.answer == cell.answer:  # but with other outputs
                return mark
    return history[-1] if history else None


def last_for_each_answer(history: Sequence[Mark]) -> list[Mark]:
    """The marks that can still come into force, as a student may go back to an earlier answer."""
    last = {mark.subject: position for position, mark in enumerate(history)}
    return [history[position] for position in sorted(last.values())]


def why_held(mark: Mark | None, cell: Markable) -> str:
    """Why a person must look at the mark again, worded to follow "The mark". Empty if it stands."""
    if mark is None or (mark.score is None and not mark.extra):
        return ""
    if mark.hold:
        return mark.hold
    if mark.answer != cell.answer and mark.work == cell.work:  # the student changed nothing
        return "was given before the assignment changed, and may be another question's"
    if mark.answer != cell.answer:
        return "is for an answer that has since been resubmitted"
    if not mark.is_for(cell):
        return "is for a question, outputs or files that a resubmission has since changed"
    if mark.score is None:
        return ""
    if mark.automatic != cell.automatic:
        before, after = points(mark.automatic), points(cell.automatic)
        return f"hides an automatic score that went from {before} to {after}"
    if mark.out_of != cell.out_of:
        before, after = points(mark.out_of), points(cell.out_of)
        return f"was given out of {before}, and the question is now worth {after}"
    return ""


def is_waiting(mark: Mark | None, cell: Markable) -> bool:
    """Whether a person has yet to mark or confirm this question."""
    if why_held(mark, cell):
        return True
    if mark and mark.score is not None:
        return False
    if cell.automatic is None:
        return True
    if not cell.doubted:
        return False
    if mark is None or not mark.accepts:
        return True
    accepted = mark.answer, mark.automatic, mark.out_of, mark.reviewed
    return accepted != (cell.answer, cell.automatic, cell.out_of, cell.reviewed)


_ITEM_COLUMNS = ("items", "missed")
_decode_items = msgspec.json.Decoder(tuple[Item, ...]).decode


def load_marks(
    db: sql.Connection | None, assignment: str, students: Sequence[str] | None = None
) -> dict[str, list[Mark]]:
    """Every mark ever given, by student, the oldest first."""
    found = defaultdict(list)
    for row in rows_of(db, MARKS, assignment, students):
        fields = row._asdict()
        del fields["assignment"]
        fields |= {column: _decode_items(fields[column]) for column in _ITEM_COLUMNS}
        found[row.student].append(Mark(**fields))
    return found


def append_marks(db: sql.Connection, assignment: str, marks: Iterable[Mark]) -> list[Mark]:
    """Store new marks, and return them with their ids."""
    marks = list(marks)
    if not marks:
        return []
    rows = [msgspec.structs.asdict(mark) | {"assignment": assignment} for mark in marks]
    for row in rows:
        del row["id"]
        row |= {column: msgspec.json.encode(row[column]).decode() for column in _ITEM_COLUMNS}
    ids = db.scalars(MARKS.insert().returning(MARKS.c.id, sort_by_parameter_order=True), rows)
    return [replace(mark, id=id) for mark, id in zip(marks, ids, strict=True)]
