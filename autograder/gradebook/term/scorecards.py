"""Where each student stands: the grading result joined with people's marks."""

from dataclasses import dataclass, field
from datetime import datetime

from autograder.gradebook.marks.marks import Item, why_held
from autograder.gradebook.marks.marksheets import Marksheet
from autograder.gradebook.marks.stored_marksheets import open_marksheets, save_marksheets
from autograder.gradebook.opening.database import reading, transaction
from autograder.gradebook.opening.recovery import refuse_if_gradebook_was_lost
from autograder.gradebook.storage.grade_rows import read_names
from autograder.gradebook.storage.records import PAGES_FILE
from autograder.gradebook.students.filed import FiledAttempt
from autograder.gradebook.term.term import Term
from autograder.grading.plan import plan_fingerprint
from autograder.grading.results import Question, Record
from autograder.notebooks.cells import QuestionKey
from autograder.wording import points
from autograder.workspace.assignment import Assignment
from autograder.workspace.course import Course
from autograder.workspace.submissions import Submission, read_submission


@dataclass(frozen=True)
class QuestionScore:
    question: Question
    score: float | None  # the TA's mark if there is one, else the automatic; with extra credit
    by_hand: bool
    waiting: bool  # a person has yet to mark or confirm it
    # The reasons for a person's mark, from the rubric. Their texts are Markdown, for the student.
    earned: tuple[Item, ...] = ()
    missed: tuple[Item, ...] = ()  # expected items that it lacks, and deductions (points below 0)
    remarks: tuple[Item, ...] = ()  # items without points


@dataclass(frozen=True)
class Scorecard:
    student: str
    name: str  # from the gradebook; may be empty
    submitted_at: datetime | None  # from the counted attempt's timestamp.txt, in UTC
    record: Record | None  # None: never graded
    current: bool  # the record is of today's submission, tests, reference and settings
    marks: list[QuestionScore] = field(default_factory=list)
    comments: dict[QuestionKey, str] = field(default_factory=dict)  # the TA's, by cell
    review: list[str] = field(default_factory=list)  # the causes of one that nobody has settled
    notes: list[str] = field(default_factory=list)  # all that the TA should read, `review` too
    outdated_comments: frozenset[QuestionKey] = frozenset()  # written for an earlier answer
    full_marks: float | None = None  # where course.toml sets them below the sum of the points

    @property
    def unmarked(self) -> bool:
        return any(mark.waiting for mark in self.marks)

    @property
    def final(self) -> bool:
        return self.current and not self.review and not self.unmarked

    @property
    def score(self) -> float:
        """The marks so far, before any late penalty."""
        earned = round(sum(mark.score or 0 for mark in self.marks), 6)
        return min(earned, self.full_marks or earned)

    @property
    def max_score(self) -> float:
        return self.full_marks or (self.record.max_score if self.record else 0)


def sync_scorecards(
    course: Course,
    assignment: Assignment,
    students: list[str],
    *,
    adopt: bool = True,
    term: Term | None = None,
) -> list[Scorecard]:
    """Store the marks that were made in formgrader, and give each student's scorecard.

    The students must have folders in `submitted/`. Without `adopt`, those marks count but are not
    stored.
    """
    name = assignment.name
    with reading(course) as db:
        refuse_if_gradebook_was_lost(course, db, name)
        names = read_names(db)
    term = term or Term(course, students)
    marksheets = term.coursework(name).marksheets
    if adopt and (typed := [student for student in students if marksheets[student].unsaved]):
        with transaction(course) as db:
            reopened = open_marksheets(db, name, typed)
            save_marksheets(db, name, reopened.values())
        marksheets |= reopened
    plan = plan_fingerprint(course.for_assignment(name), assignment)
    results = [PAGES_FILE, *(f"{template.name}.ipynb" for template in assignment.templates)]
    found = []
    for student in students:
        marksheet, attempt = marksheets[student], term.choice(name, student).attempt
        submission = read_submission(course, name, student, assignment, attempt.folder)
        autograded = course.folder("autograded", name, student)
        current = (
            _is_current(term, marksheet.record, submission, plan)
            and _is_mirrored(marksheet)
            and all((autograded / file).exists() for file in results)
            and not uncompared_attempts(term, assignment, student, plan)
        )
        found.append(
            scorecard_of(marksheet, names.get(student, ""), submission.submitted_at, current)
        )
    return found


def _is_current(term: Term, record: Record | None, submission: Submission, plan: str) -> bool:
    if record is None or record.fingerprint != submission.fingerprint(plan):
        return False
    return term.packages.are_as_for(record)


def _is_mirrored(marksheet: Marksheet) -> bool:
    """Whether nbgrader's rows have the automatic scores, which `withdraw_scores` takes out."""
    questions = marksheet.record.questions if marksheet.record else []
    in_rows = {key: row.auto for key, row in marksheet.rows.grades.items()}
    return in_rows == {question.key: question.score for question in questions}


def uncompared_attempts(
    term: Term, assignment: Assignment, student: str, plan: str
) -> list[FiledAttempt]:
    """The attempts that must be graded under this plan before it is known which one counts."""
    name, missing = assignment.name, []
    for attempt in term.choice(name, student).compared:
        record = term.coursework(name).attempt_records.get((student, attempt.number))
        submission = read_submission(term.course, name, student, assignment, attempt.folder)
        if not _is_current(term, record, submission, plan):
            missing.append(attempt)
    return missing


def scorecard_of(
    marksheet: Marksheet, name: str, submitted_at: datetime | None, current: bool
) -> Scorecard:
    """What a marksheet comes to."""
    record = marksheet.record
    if record is None:
        return Scorecard(marksheet.student, name, submitted_at, None, False)
    comments, outdated, notes = {}, [], []
    for key, cell in marksheet.cells.items():
        mark = marksheet.mark(key)
        if mark and (why := why_held(mark, cell)):
            given = points(mark.extra if mark.score is None else mark.score)
            notes.append(f"The manual mark of {given} on {key[1]} {why}. Change or confirm it.")
        elif key in marksheet.offers and marksheet.waits(key):
            given = points(marksheet.offers[key].score)
            notes.append(f"Answers like this one to {key[1]} were given {given}. Mark it too.")
        if mark and mark.comment:
            comments[key] = mark.comment
            if mark.has_outdated_comment(cell):
                outdated.append(key)
    notes += [
        f"The comment on {grade_id} is for an answer that has since been resubmitted."
        for _, grade_id in outdated
    ]
    review = marksheet.review
    return Scorecard(
        marksheet.student,
        name,
        submitted_at,
        record,
        current,
        marks=[_question_score(marksheet, question) for question in record.questions],
        comments=comments,
        review=review,
        notes=[*review, *notes, *record.repairs, *record.notes],
        outdated_comments=frozenset(outdated),
    )


def _question_score(marksheet: Marksheet, question: Question) -> QuestionScore:
    mark = marksheet.mark(question.key)
    by_hand = mark is not None and mark.score is not None
    score = mark.score if mark and by_hand else question.score
    if mark and mark.extra and score is not None:
        score += mark.extra
    waiting = marksheet.waits(question.key)
    if mark is None or not mark.is_for(marksheet.cells[question.key]):
        return QuestionScore(question, score, by_hand, waiting)
    return QuestionScore(
        question,
        score,
        by_hand,
        waiting,
        earned=tuple(item for item in mark.items if item.points > 0),
        missed=(*mark.missed, *(item for item in mark.items if item.points < 0)),
        remarks=tuple(item for item in mark.items if item.points == 0),
    )
