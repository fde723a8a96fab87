"""Each student's total, or why it cannot be given out yet. Every page and export shows these."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from autograder.gradebook.opening.database import transaction
from autograder.gradebook.storage.facts import ExportedSlipDays, facts_by_assignment, save_fact
from autograder.gradebook.storage.nbgrader_dates import StudentDates, copy_dates
from autograder.gradebook.term.coursework import Coursework
from autograder.gradebook.term.lateness import Lateness, assess_lateness
from autograder.gradebook.term.scorecards import Scorecard, sync_scorecards
from autograder.gradebook.term.term import Counted, Term
from autograder.gradebook.term.undecided import doubt_of_attempt, line_for_untimed
from autograder.workspace.assignment import Assignment, load_assignment
from autograder.workspace.course import Course

State = Literal[
    "final", "out of date", "in review", "unmarked", "attempt undecided", "time unknown", "excused"
]


@dataclass(frozen=True)
class Total:
    scorecard: Scorecard
    late: Lateness
    state: State
    cause: str = ""  # of any state but final, with what to do next

    @property
    def points(self) -> float | None:
        return self.late.total if self.state == "final" else None


def totals(
    course: Course, assignment: Assignment, students: Sequence[str] | None = None
) -> tuple[dict[str, Total], list[str]]:
    """The totals of the class, or of some who have submitted, and warnings for the TA."""
    chosen = course.students(assignment.name) if students is None else list(students)
    return totals_in(Term(course, chosen), assignment, chosen)


def totals_in(
    term: Term, assignment: Assignment, students: list[str]
) -> tuple[dict[str, Total], list[str]]:
    """The same, within a term that the caller has more to ask of."""
    scorecards = sync_scorecards(term.course, assignment, students, term=term)
    return totals_of(term, assignment.name, scorecards)


def totals_by_assignment(
    course: Course, names: Sequence[str]
) -> dict[str, tuple[dict[str, Total], list[str]]]:
    """`totals` of each. Late days tie each to all the others, which are thus read only once."""
    classes = [course.students(name) for name in names]
    term = Term(course, sorted({student for students in classes for student in students}))
    found = {}
    for name, students in zip(names, classes, strict=True):
        found[name] = totals_in(term, load_assignment(course, name), students)
    return found


def totals_of(
    term: Term, assignment: str, scorecards: Sequence[Scorecard]
) -> tuple[dict[str, Total], list[str]]:
    """The same, from scorecards that have been read already."""
    work = term.coursework(assignment)
    found, late_in_lms = {}, []
    for scorecard in scorecards:
        student, choice = scorecard.student, term.choice(assignment, scorecard.student)
        found[student] = _total(work, scorecard, choice)
        if choice.attempt.missing_time == "late" and found[student].late.penalties:
            late_in_lms.append(student)
    warnings = list(work.schedule.warnings)
    if line := line_for_untimed(work, {s: term.choice(assignment, s) for s in found}):
        warnings.append(line)
    if late_in_lms:
        warnings.append(
            f"The late penalty is already taken for {', '.join(late_in_lms)}. Keep the LMS's "
            "own late policy off, or it takes another from the imported marks."
        )
    return found, warnings


def _total(work: Coursework, scorecard: Scorecard, choice: Counted) -> Total:
    late = assess_lateness(work, scorecard.student, choice, scorecard)
    attempt = choice.attempt.number
    scorecard = replace(scorecard, full_marks=work.schedule.settings.full_marks)
    if scorecard.student in work.schedule.excused:
        return Total(
            scorecard, late, "excused", "It does not count, as course.toml or the LMS says."
        )
    if cause := work.schedule.why_uncollected(scorecard.student):
        return Total(scorecard, late, "out of date", cause)
    if not scorecard.current:
        cause = "Changed since it was graded" if scorecard.record else "Not graded yet"
        if scorecard.record and scorecard.record.attempt not in (0, attempt):
            cause = (
                f"Attempt {attempt} counts now, and attempt {scorecard.record.attempt} was graded"
            )
        return Total(scorecard, late, "out of date", f"{cause}. Run `mle-course grade`.")
    if scorecard.review:
        return Total(scorecard, late, "in review", " ".join(scorecard.review))
    if waiting := [mark.question.grade_id for mark in scorecard.marks if mark.waiting]:
        return Total(scorecard, late, "unmarked", f"Mark {', '.join(waiting)}.")
    if cause := doubt_of_attempt(work, scorecard, choice):
        return Total(scorecard, late, "attempt undecided", cause)
    if late.undecided:
        return Total(scorecard, late, "time unknown", late.undecided)
    return Total(scorecard, late, "final")


def show_in_formgrader(course: Course, assignment: str, found: Mapping[str, Total]) -> None:
    """Copy these students' due dates, times and penalties into nbgrader's tables."""
    dates = {
        student: StudentDates(total.late.handed_in, total.late.due, total.late.penalties)
        for student, total in found.items()
    }
    with transaction(course) as db:
        copy_dates(db, assignment, course.settings.week(assignment).due, dates)


def note_export(term: Term, assignment: str, exported: Mapping[str, Total]) -> list[str]:
    """Remember the late days in these totals, and name the earlier exports that are out of date."""
    spent = {
        student: total.late.late_days
        for student, total in exported.items()
        if total.points is not None and total.late.late_days_left is not None
    }
    if not spent:
        return []
    with transaction(term.course) as db:
        save_fact(db, assignment, ExportedSlipDays(spent))
        earlier = facts_by_assignment(db, ExportedSlipDays)
    notes = []
    for work in term.collected:
        before = earlier.get(work.name, ExportedSlipDays()).spent
        both = sorted(before.keys() & work.schedule.attempts.keys())
        if moved := [s for s in both if term.choice(work.name, s).late_days != before[s]]:
            notes.append(f"Export {work.name} again: late days have moved for {', '.join(moved)}.")
    return notes
