"""The page that answers one press of Submit."""

import dataclasses

import msgspec

from autograder.gradebook.marks.marks import markables
from autograder.gradebook.marks.marksheets import Marksheet
from autograder.gradebook.students.attempts import History, Reply
from autograder.gradebook.students.filed import FiledAttempt
from autograder.gradebook.term.late_rules import when_text
from autograder.gradebook.term.lateness import Lateness, assess_lateness
from autograder.gradebook.term.scorecards import Scorecard, scorecard_of
from autograder.gradebook.term.term import Counted, Term
from autograder.grading.results import Pages, Record
from autograder.notebooks.cells import QuestionKey
from autograder.reporting.feedback import PageWriter
from autograder.reporting.headings import assignment_title
from autograder.reporting.pages import course_title, render_page
from autograder.watching.withholding import without_verdicts
from autograder.workspace.files import Files


@dataclasses.dataclass(frozen=True)
class AttemptCount:
    """A student's scored attempts, as of one reply."""

    history: History  # with that reply noted
    reply: Reply
    withheld: frozenset[QuestionKey]  # the tests on which no page gives a verdict

    def sentence(self, allowed: int | None) -> str:
        """What this attempt cost, and how many have been used."""
        spent = sum(attempt.reply == "score" for attempt in self.history.attempts)
        if not allowed:
            return "This assignment shows no score on submission."
        if self.reply == "score":
            last = " A further one gets only a receipt." if spent == allowed else ""
            return f"This is scored attempt {spent} of {allowed}.{last}"
        if self.reply == "receipt":
            return f"You have used scored attempt {allowed} of {allowed}, so this shows no score."
        cause = "There is no answer in this file"
        if self.reply == "unchanged":
            cause = "This file is the same as one that has been scored"
        return (
            f"{cause}, so it costs nothing. Your next is scored attempt {spent + 1} of {allowed}."
        )

    @property
    def has_shown_every_score(self) -> bool:
        told = ("score", "blank", "unchanged")
        return not self.withheld and all(each.reply in told for each in self.history.attempts)


def scored_pages(
    writer: PageWriter,
    term: Term,
    attempt: FiledAttempt,
    record: Record,
    pages: bytes,
    used: AttemptCount,
) -> Files:
    """The automatic score and diagnoses. What TAs have marked so far waits for their release."""
    name, student = writer.assignment.name, record.student
    work = term.coursework(name)
    shown = _automatic_only(without_verdicts(record, used.withheld))
    scorecard = dataclasses.replace(shown, full_marks=work.schedule.settings.full_marks)
    counted = term.choice(name, student)
    if used.withheld:  # Where the late days go depends on the scores.
        late_days = work.useful_late_days(student, term.late_days(student, work))[-1]
        counted = Counted(attempt, late_days, None, [])
    elif counted.attempt != attempt:
        counted = Counted(attempt, 0, counted.late_days_left, [])
    late = assess_lateness(work, student, counted, scorecard.marks)
    note = _standing(term, name, student, attempt, used)
    if used.withheld:
        note += (
            " Answers that are a value or a choice are not scored here, whether right or wrong."
            " You get their marks when the course staff release the feedback."
        )
    late = dataclasses.replace(late, attempt_note=note)
    return writer.pages(scorecard, late, msgspec.msgpack.decode(pages, type=Pages))


def rehearse_pages(writer: PageWriter, record: Record, pages: bytes) -> None:
    """Write a page for nobody, which compiles the templates and typesets the questions."""
    writer.pages(_automatic_only(record), Lateness(0), msgspec.msgpack.decode(pages, type=Pages))


def _automatic_only(record: Record) -> Scorecard:
    return scorecard_of(Marksheet(record.student, record, cells=markables(record)), "", None, True)


def receipt_pages(
    writer: PageWriter, term: Term, student: str, attempt: FiledAttempt, used: AttemptCount
) -> Files:
    """For an attempt that is not scored. Nothing on it depends on what the attempt earned."""
    assignment, settings = writer.assignment, term.course.settings
    assert attempt.time
    page = render_page(
        "receipt.html",
        course=course_title(settings),
        title=assignment_title(assignment),
        student=student,
        handed_in=attempt.time.astimezone(settings.zone),
        standing=_standing(term, assignment.name, student, attempt, used),
    )
    return {f"{template.name}.html": page for template in assignment.templates}


def _standing(
    term: Term, name: str, student: str, attempt: FiledAttempt, used: AttemptCount
) -> str:
    allowed = term.coursework(name).schedule.settings.scored_attempts
    return f"{used.sentence(allowed)} {_which_counts(term, name, student, attempt, used)}"


def _which_counts(
    term: Term, name: str, student: str, attempt: FiledAttempt, used: AttemptCount
) -> str:
    work, choice = term.coursework(name), term.choice(name, student)
    late_days = work.usable_late_days(student, term.late_days(student, work))
    start = ""
    if work.is_past_cutoff(student, attempt.time, late_days):
        start = "This one came after the cut-off, so it earns nothing. "
    if choice.compared and not used.has_shown_every_score:  # Naming it would compare scores.
        return f"{start}Your {work.schedule.settings.counts} attempt before any cut-off counts."
    if choice.attempt == attempt:
        return start or "As things stand, this is the attempt that counts."
    when = choice.attempt.time
    which = f"of {when_text(when.astimezone(term.course.settings.zone))}" if when else "from before"
    return f"{start}As things stand, your attempt {which} is the one that counts."
