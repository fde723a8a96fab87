"""Each student's total for the term, from their totals for its assignments."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from autograder.gradebook.intake.people import known_people
from autograder.gradebook.opening.database import reading
from autograder.gradebook.storage.facts import Collected, load_fact
from autograder.gradebook.students.identity import may_be_one, sharing_a_hub_name
from autograder.gradebook.term.coursework import Coursework
from autograder.gradebook.term.late_rules import when_text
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
    elsewhere = _work_under_other_ids(course, [work.name for work in counting], students)
    with_groups = {work.name: _work_of_groups(course, work) for work in counting}
    for student in students:
        marks = []
        for work in counting:
            doubt = _doubt_of_id(elsewhere[student].get(work.name, []))
            doubt = doubt or with_groups[work.name].get(student, "")
            marks.append(_mark(term, work, student, by_assignment[work.name].get(student), doubt))
        has = max((term.late_days(student, work) for work in counting), default=0)
        left = has - sum(term.allocation(student).late_days.values()) if has else None
        found[student] = TermTotal(marks, left)
    return TermTotals([work.name for work in counting], found, list(dict.fromkeys(warnings)))


def _counts(course: Course, name: str) -> bool:
    if why_scores_wait(course, name):
        return False
    due = course.settings.week(name).due
    return bool(due and due < datetime.now(UTC)) or bool(course.students(name))


def _work_under_other_ids(
    course: Course, assignments: Sequence[str], students: Sequence[str]
) -> dict[str, dict[str, list[str]]]:
    """By student and by assignment that they lack, the other ids whose work may be theirs."""
    people = known_people(course, *assignments)
    handed_in: dict[str, set[str]] = {student: set() for student in people}
    for name in assignments:
        for student in course.students(name):
            handed_in[student].add(name)
    found: dict[str, dict[str, list[str]]] = {student: {} for student in students}
    namesakes, by_work = sharing_a_hub_name(people), defaultdict(list)
    for student, names in handed_in.items():
        by_work[frozenset(names)].append(student)
    for student in people.keys() & found.keys():
        own = handed_in[student]
        # Nobody else can be this student, and a large class has too many pairs to try.
        apart = [each for work, ids in by_work.items() if own.isdisjoint(work) for each in ids]
        for other in sorted(namesakes[student].union(apart)):
            theirs = handed_in[other]
            if theirs <= own:
                continue
            orders = [(other, student), (student, other)] if own else [(other, student)]
            shared = bool(own & theirs)
            if any(
                may_be_one(people[a], people[b], have_same_assignment=shared) for a, b in orders
            ):
                for name in theirs - own:
                    found[student].setdefault(name, []).append(other)
    return found


def _doubt_of_id(others: Sequence[str]) -> str:
    if not others:
        return ""
    return (
        f"The work of {' or '.join(others)} may be theirs. If so, move it in submitted/ to one id, "
        "and grade. If not, give each their address with "
        "`nbgrader db student add ID --email ADDRESS`."
    )


def _work_of_groups(course: Course, work: Coursework) -> dict[str, str]:
    """By student: that their group has work, which was collected before it was known as a team."""
    with reading(course) as db:
        source = load_fact(db, work.name, Collected)
    is_group_work = work.schedule.settings.group_work
    if is_group_work is False or (is_group_work is None and source.lms):
        return {}
    senders = {source.roster.get(student): student for student in course.students(work.name)}
    return {
        student: (
            f"The work of {senders[group]} may be their group's. Under [assignments.{work.name}], "
            "put group_work = true and collect it again, or put group_work = false."
        )
        for student, group in source.roster.items()
        if group and group in senders
    }


def _mark(term: Term, work: Coursework, student: str, total: Total | None, doubt: str) -> TermMark:
    """`doubt` says why work that is missing may be there after all."""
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
    if cause := work.schedule.why_uncollected(student) or doubt:
        return TermMark(*line, unsettled=cause)
    if student in work.schedule.said_to_have_come:
        advice = "Collect their work, or remove their name."
        return TermMark(*line, unsettled=f"They are under `handed_in` or `on_time`. {advice}")
    has = term.late_days(student, work)
    if work.is_overdue(student, has):
        return TermMark(*line, 0, dropped=dropped)
    if last := work.due(student, work.usable_late_days(student, has)):
        return TermMark(*line, unsettled=f"Not submitted, and they have until {when_text(last)}.")
    advice = "Give it a due date in course.toml, so that this counts as 0, or excuse them."
    return TermMark(*line, unsettled=f"Not submitted. {advice}")
