"""How a total came about, line by line, for a TA who has been asked."""

from collections.abc import Iterator

from autograder.gradebook.marks.stored_marksheets import open_marksheets
from autograder.gradebook.opening.database import reading
from autograder.gradebook.students.filed import FiledAttempt
from autograder.gradebook.term.coursework import Coursework
from autograder.gradebook.term.late_rules import when_text
from autograder.gradebook.term.term import Term
from autograder.gradebook.term.term_totals import TermMark, term_totals
from autograder.gradebook.term.totals import Total, totals
from autograder.wording import count, points
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import Course


def explain_assignment(course: Course, assignment: str, student: str) -> Iterator[str]:
    """The due date, the attempts, each question's score and the late penalty."""
    term = Term(course, [student])
    work = term.coursework(assignment)
    deadline = work.schedule.deadline(student)
    if deadline.due is None:
        yield "There is no due date."
    elif deadline.reason:
        usual = when_text(work.schedule.due) if work.schedule.due else "none"
        yield f"Due {when_text(deadline.due)}, by {deadline.reason}. The class's date is {usual}."
    else:
        yield f"Due {when_text(deadline.due)}."
    if student not in work.schedule.attempts:
        yield "Excused." if student in work.schedule.excused else "Nothing was handed in."
        return
    total = totals(course, load_assignment(course, assignment), [student])[0][student]
    yield from _attempts(term, work, student)
    yield from _questions(course, assignment, total)
    yield f"Score: {total.scorecard.score:g} of {work.max_score:g}."
    if total.late.description:
        yield total.late.description
    if total.points is None:
        yield f"No total: {total.state}. {total.cause}"
    else:
        yield f"Total: {total.points:g} of {work.max_score:g}."


def _attempts(term: Term, work: Coursework, student: str) -> Iterator[str]:
    choice = term.choice(work.name, student)
    for attempt in work.schedule.attempts[student]:
        facts = [_time(term.course, attempt)]
        if work.is_past_cutoff(student, attempt.time, choice.late_days):
            facts.append("past the cut-off")
        elif attempt in choice.compared:
            facts.append(f"worth {work.worth(student, attempt, choice.late_days):g}")
        if attempt == choice.attempt:
            picked = student in work.schedule.picked
            facts.append("counts, as course.toml picks it" if picked else "counts")
        yield f"Attempt {attempt.number}: {', '.join(facts)}."


def _time(course: Course, attempt: FiledAttempt) -> str:
    if attempt.time is None:
        verdict = attempt.missing_time
        return verdict if verdict in ("on time", "late") else "time unknown"
    text = when_text(attempt.time.astimezone(course.settings.zone))
    return f"{text} (from handed_in)" if attempt.time_is_given else text


def _questions(course: Course, assignment: str, total: Total) -> Iterator[str]:
    student = total.scorecard.student
    with reading(course) as db:
        marksheet = open_marksheets(db, assignment, [student])[student]
    for score in total.scorecard.marks:
        question, mark = score.question, marksheet.mark(score.question.key)
        facts = [f"{points(score.score)} of {question.points:g}"]
        if mark and score.by_hand:
            facts.append(f"marked by {mark.marker} on {mark.time:%Y-%m-%d}")
            if question.automatic:
                facts.append(f"in place of the automatic {points(question.score)}")
        if mark and mark.extra:
            facts.append(f"with {mark.extra:g} of extra credit")
        if score.waiting:
            facts.append("waiting for a person")
        yield f"  {question.grade_id}: {', '.join(facts)}"


def explain_term(course: Course, student: str) -> Iterator[str]:
    """Each assignment's mark and weight, what was dropped or excused, and the sum."""
    found = term_totals(Term(course, [student]), [student]).students[student]
    for mark in found.marks:
        yield f"{mark.assignment}: {_line(mark)}"
        if mark.total and not mark.excused:
            notes = mark.total.late.description, mark.total.late.attempt_note
            yield from (f"  {note}" for note in notes if note)
    if found.late_days_left is not None:
        yield f"{count(found.late_days_left, 'late day')} left."
    if found.percent is None:
        yield "No total yet."
    else:
        yield f"Total: {found.total:g} of {found.out_of:g}, or {found.percent:.2f}%."


def _line(mark: TermMark) -> str:
    if mark.excused:
        return "excused."
    if mark.points is None:
        return mark.unsettled
    text = f"{mark.points:g} of {mark.out_of:g}"
    if mark.total is None:
        text += ", as nothing was handed in"
    if mark.dropped:
        return f"{text}. Dropped."
    if not mark.out_of or mark.weight == mark.out_of:
        return f"{text}."
    added = mark.weight * mark.points / mark.out_of
    return f"{text}. With the weight {mark.weight:g}, that adds {added:.6g}."
