"""Each student's total for the term, from their totals for its assignments."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from autograder.gradebook.term.coursework import Coursework
from autograder.gradebook.term.lateness import when_text
from autograder.gradebook.term.quiz_windows import why_scores_wait
from autograder.gradebook.term.term import Term
from autograder.gradebook.term.totals import Total, totals_in
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import Course


@dataclass(frozen=True)
class TermMark:
    """One assignment's line in one student's term."""

    assignment: str
    out_of: float
    weight: float
    points: float | None = None  # None if it is excused or unsettled
    total: Total | None = None  # None if nothing was handed in
    excused: bool = False
    dropped: bool = False
    unsettled: str = ""  # why, with what to do next


@dataclass(frozen=True)
class TermTotal:
    marks: list[TermMark]
    late_days_left: int | None  # None if the student never had any

    @property
    def kept(self) -> list[TermMark]:
        return [mark for mark in self.marks if mark.out_of and not (mark.excused or mark.dropped)]

    @property
    def out_of(self) -> float:
        return round(sum(mark.weight for mark in self.kept), 6)

    @property
    def total(self) -> float | None:
        """In the unit of the weights. None while any mark is unsettled."""
        if any(mark.unsettled for mark in self.marks):
            return None
        return round(sum(m.weight * (m.points or 0) / m.out_of for m in self.kept), 6)

    @property
    def percent(self) -> float | None:
        total = self.total
        return None if total is None or not self.out_of else round(100 * total / self.out_of, 4)


@dataclass(frozen=True)
class TermTotals:
    assignments: list[str]  # those that count so far
    students: dict[str, TermTotal]
    warnings: list[str] = field(default_factory=list)


def term_totals(term: Term, students: Sequence[str]) -> TermTotals:
    """An assignment counts once anybody has handed it in or it is due, and a quiz once over."""
    course = term.course
    counting = [term.coursework(name) for name in course.assignments() if _counts(course, name)]
    by_assignment, warnings = {}, []
    for work in counting:
        submitted = [student for student in students if student in work.schedule.attempts]
        assignment = load_assignment(course, work.name)
        by_assignment[work.name], said = totals_in(term, assignment, submitted)
        warnings += said
    found = {}
    for student in students:
        marks = [_mark(term, w, student, by_assignment[w.name].get(student)) for w in counting]
        has = max((term.late_days(student, work) for work in counting), default=0)
        left = has - sum(term.allocation(student).late_days.values()) if has else None
        found[student] = TermTotal(marks, left)
    return TermTotals([work.name for work in counting], found, list(dict.fromkeys(warnings)))


def _counts(course: Course, name: str) -> bool:
    if why_scores_wait(course, name):
        return False
    due = course.settings.week(name).due
    return bool(due and due < datetime.now(UTC)) or bool(course.students(name))


def _mark(term: Term, work: Coursework, student: str, total: Total | None) -> TermMark:
    line = work.name, work.max_score, term.weight(work)
    if student in work.schedule.excused:
        return TermMark(*line, total=total, excused=True)
    dropped = work.name in term.allocation(student).dropped
    if total and total.points is None:
        return TermMark(*line, total=total, unsettled=f"{total.state}. {total.cause}")
    if total:
        return TermMark(*line, total.points, total, dropped=dropped)
    if work not in term.collected:
        return TermMark(*line, unsettled="It is due, but nothing has been collected.")
    has = term.late_days(student, work)
    if work.is_overdue(student, has):
        return TermMark(*line, 0, dropped=dropped)
    if last := work.due(student, work.usable_late_days(student, has)):
        return TermMark(*line, unsettled=f"Not submitted, and they have until {when_text(last)}.")
    advice = "Give it a due date in course.toml, so that this counts as 0, or excuse them."
    return TermMark(*line, unsettled=f"Not submitted. {advice}")
