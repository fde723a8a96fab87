"""The page that answers one press of Submit."""

import dataclasses

import msgspec

from autograder.gradebook.marks.marks import markables
from autograder.gradebook.marks.marksheets import Marksheet
from autograder.gradebook.students.filed import FiledAttempt
from autograder.gradebook.term.lateness import Lateness, assess_lateness
from autograder.gradebook.term.scorecards import Scorecard, scorecard_of
from autograder.gradebook.term.term import Counted, Term
from autograder.grading.results import Pages, Record
from autograder.reporting.feedback import PageWriter
from autograder.reporting.headings import assignment_title
from autograder.reporting.pages import course_title, render_page
from autograder.wording import count
from autograder.workspace.files import Files


def scored_pages(
    writer: PageWriter, term: Term, attempt: FiledAttempt, record: Record, pages: bytes, left: int
) -> Files:
    """The automatic score and diagnoses. What TAs have marked so far waits for their release."""
    name, student = writer.assignment.name, record.student
    full_marks = term.course.settings.week(name).full_marks
    scorecard = dataclasses.replace(_automatic_only(record), full_marks=full_marks)
    counted = term.choice(name, student)
    if counted.attempt != attempt:
        counted = Counted(attempt, 0, counted.late_days_left, [])
    late = assess_lateness(term.coursework(name), student, counted, scorecard.marks)
    standing = _standing(term, name, student, attempt)
    note = f"{standing} You have {count(left, 'scored attempt')} left."
    if not left:
        note = f"{standing} This was your last scored attempt: a further one gets only a receipt."
    late = dataclasses.replace(late, attempt_note=note)
    return writer.pages(scorecard, late, msgspec.msgpack.decode(pages, type=Pages))


def rehearse_pages(writer: PageWriter, record: Record, pages: bytes) -> None:
    """Write a page for nobody, which compiles the templates and typesets the questions."""
    writer.pages(_automatic_only(record), Lateness(0), msgspec.msgpack.decode(pages, type=Pages))


def _automatic_only(record: Record) -> Scorecard:
    return scorecard_of(Marksheet(record.student, record, cells=markables(record)), "", None, True)


def receipt_pages(writer: PageWriter, term: Term, student: str, attempt: FiledAttempt) -> Files:
    """For an attempt past the scored ones. Nothing on it depends on what the attempt earned."""
    assignment, settings = writer.assignment, term.course.settings
    assert attempt.time
    page = render_page(
        "receipt.html",
        course=course_title(settings),
        title=assignment_title(assignment),
        student=student,
        handed_in=attempt.time.astimezone(settings.zone),
        standing=_standing(term, assignment.name, student, attempt),
        scored_attempts=settings.week(assignment.name).scored_attempts,
    )
    return {f"{template.name}.html": page for template in assignment.templates}


def _standing(term: Term, name: str, student: str, attempt: FiledAttempt) -> str:
    work = term.coursework(name)
    late_days = work.usable_late_days(student, term.late_days(student, work))
    if work.is_past_cutoff(student, attempt.time, late_days):
        return "This attempt came after the cut-off, so it earns nothing. Any earlier one stands."
    return f"Your {work.schedule.settings.counts} attempt is the one that counts."
