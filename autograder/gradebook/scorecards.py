"""Where each student stands: the grading record joined with the TA's marks."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from autograder.gradebook.database import reading
from autograder.gradebook.grade_rows import GradeRow, StudentRows, read_names, read_student_rows
from autograder.gradebook.records import load_records
from autograder.grading.plan import plan_fingerprint
from autograder.grading.results import Question, Record
from autograder.notebooks.cells import QuestionKey
from autograder.workspace.assignment import Assignment, load_assignment
from autograder.workspace.course import Course
from autograder.workspace.submissions import read_submission


@dataclass(frozen=True)
class QuestionScore:
    question: Question
    score: float | None  # the TA's mark if there is one, else the automatic; with extra credit
    by_hand: bool
    waiting: bool  # a person has yet to mark or confirm it


@dataclass(frozen=True)
class Scorecard:
    student: str
    name: str  # from the gradebook; may be empty
    submitted_at: datetime | None  # from timestamp.txt, in UTC with its time zone set
    record: Record | None  # None: never graded
    current: bool  # the record is of today's submission, tests, reference and settings
    marks: list[QuestionScore]
    comments: dict[QuestionKey, str]  # the TA's, by the grade id of an answer or task cell
    review: list[str]  # the causes of a review that no TA has cleared
    notes: list[str]  # all that the TA should read, `review` included

    @property
    def unmarked(self) -> bool:
        return any(mark.waiting for mark in self.marks)

    @property
    def final(self) -> bool:
        return self.current and not self.review and not self.unmarked

    @property
    def score(self) -> float:
        """The marks so far, before any late penalty."""
        return round(sum(mark.score or 0 for mark in self.marks), 6)

    @property
    def max_score(self) -> float:
        return self.record.max_score if self.record else 0


def scorecards(course: Course, assignment: str) -> list[Scorecard]:
    """One scorecard for each folder in `submitted/`, in order of student id."""
    loaded = load_assignment(course, assignment)
    return read_scorecards(
        course, loaded, course.students(assignment), load_records(course, assignment)
    )


def read_scorecards(
    course: Course, assignment: Assignment, students: list[str], records: Mapping[str, Record]
) -> list[Scorecard]:
    with reading(course) as db:
        rows_by_student, names = read_student_rows(db, assignment.name, students), read_names(db)
    plan = plan_fingerprint(course, assignment)
    found = []
    for student in students:
        submission = read_submission(course, assignment.name, student, assignment.files)
        record, student_rows = records.get(student), rows_by_student[student]
        autograded = course.folder("autograded", assignment.name, student)
        current = (
            record is not None
            and record.fingerprint == submission.fingerprint(plan)
            and {q.key: q.score for q in record.questions}
            == {k: g.auto for k, g in student_rows.grades.items()}
            and all((autograded / f"{t.name}.ipynb").exists() for t in assignment.templates)
        )
        name = names.get(student, "")
        found.append(
            scorecard_of(student, name, submission.submitted_at, record, student_rows, current)
        )
    return found


def scorecard_of(
    student: str,
    name: str,
    submitted_at: datetime | None,
    record: Record | None,
    student_rows: StudentRows,
    current: bool,
) -> Scorecard:
    if record is None:
        return Scorecard(
            student, name, submitted_at, None, False, [], student_rows.comments, [], []
        )
    outdated = {(notebook, cell, mark): why for notebook, cell, mark, why in record.outdated_marks}
    marks, notes = [], []
    for question in record.questions:
        grade = student_rows.grades.get(question.key, GradeRow())
        if grade.manual is None:
            score = question.score
            waiting = score is None or (question.doubted and bool(grade.needs_marking))
        else:
            score = grade.manual
            why = outdated.get((*question.key, grade.manual), "") if grade.needs_marking else ""
            if waiting := bool(why):
                notes.append(
                    f"The manual mark of {score:g} on {question.grade_id} {why}. "
                    "Change it, or press Resolve, in formgrader."
                )
        total = None if score is None else score + (grade.extra or 0)
        marks.append(QuestionScore(question, total, grade.manual is not None, waiting))
    notes += [
        f"The comment on {cell} is for an answer that has since been resubmitted."
        for notebook, cell, comment in record.outdated_comments
        if student_rows.comments.get((notebook, cell)) == comment
    ]
    open_doubt = not marks or any(mark.waiting and mark.question.doubted for mark in marks)
    review = record.doubts if open_doubt else []
    notes = [*review, *notes, *record.repairs, *record.notes]
    return Scorecard(
        student, name, submitted_at, record, current, marks, student_rows.comments, review, notes
    )
