"""The page that answers one press of Submit."""

import dataclasses

import msgspec

from autograder.gradebook.marks.marks import markables
from autograder.gradebook.marks.marksheets import Marksheet
from autograder.gradebook.students.attempts import History, Reply
from autograder.gradebook.students.filed import FiledAttempt
from autograder.gradebook.term.coursework import Coursework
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
class ReplyWriter:
    """Writes the reply to one attempt."""

    writer: PageWriter
    term: Term
    student: str
    attempt: FiledAttempt
    reply: Reply
    history: History  # with this reply noted
    withheld: frozenset[QuestionKey]  # the tests on which no page gives a verdict

    @property
    def _work(self) -> Coursework:
        return self.term.coursework(self.writer.assignment.name)

    def scored(self, record: Record, pages: bytes) -> Files:
        """The automatic score and diagnoses. What TAs have marked waits for their release."""
        work, student = self._work, self.student
        shown = _automatic_only(without_verdicts(record, self.withheld))
        scorecard = dataclasses.replace(shown, full_marks=work.schedule.settings.full_marks)
        counted = self.term.choice(work.name, student)
        note = f"{self._cost()} {self._which_counts()}"
        if self.withheld:  # Where the late days go depends on the scores.
            late_days = work.useful_late_days(student, self.term.late_days(student, work))[-1]
            counted = Counted(self.attempt, late_days, None, [])
            note += (
                " Answers that are a value or a choice are not scored here, whether right or wrong."
                " You get their marks when the course staff release the feedback."
            )
        elif counted.attempt != self.attempt:
            counted = Counted(self.attempt, 0, counted.late_days_left, [])
        late = assess_lateness(work, student, counted, scorecard)
        late = dataclasses.replace(late, attempt_note=note)
        return self.writer.pages(scorecard, late, msgspec.msgpack.decode(pages, type=Pages))

    def receipt(self) -> Files:
        """For an attempt that is not scored. Nothing on it depends on what the attempt earned."""
        assignment, settings = self.writer.assignment, self.term.course.settings
        assert self.attempt.time
        page = render_page(
            "receipt.html",
            course=course_title(settings),
            title=assignment_title(assignment),
            student=self.student,
            handed_in=self.attempt.time.astimezone(settings.zone),
            standing=f"{self._cost()} {self._which_counts()}",
        )
        return {f"{template.name}.html": page for template in assignment.templates}

    def _cost(self) -> str:
        """Say whether this used a scored attempt, and how many have been used."""
        allowed = self._work.schedule.settings.scored_attempts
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

    def _which_counts(self) -> str:
        """Say which attempt counts, unless that would tell of a score that was not shown."""
        work, student = self._work, self.student
        choice = self.term.choice(work.name, student)
        late_days = work.usable_late_days(student, self.term.late_days(student, work))
        start = ""
        if work.is_past_cutoff(student, self.attempt.time, late_days):
            start = "This one came after the cut-off, so it earns nothing. "
        replies = {attempt.reply for attempt in self.history.attempts}
        has_unshown_score = self.withheld or replies - {"score", "blank", "unchanged"}
        if choice.compared and has_unshown_score:
            return f"{start}Your {work.schedule.settings.counts} attempt before any cut-off counts."
        if choice.attempt == self.attempt:
            return start or "As things stand, this is the attempt that counts."
        which = "from before"
        if choice.attempt.time:
            which = (
                f"of {when_text(choice.attempt.time.astimezone(self.term.course.settings.zone))}"
            )
        return f"{start}As things stand, your attempt {which} is the one that counts."


def rehearse_pages(writer: PageWriter, record: Record, pages: bytes) -> None:
    """Write a page for nobody, which compiles the templates and typesets the questions."""
    writer.pages(_automatic_only(record), Lateness(0), msgspec.msgpack.decode(pages, type=Pages))


def _automatic_only(record: Record) -> Scorecard:
    return scorecard_of(Marksheet(record.student, record, cells=markables(record)), "", None, True)
