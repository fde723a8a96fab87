"""Settling a new result with what the TAs have already marked."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from autograder.gradebook.grade_rows import GradeRow, StudentRows
from autograder.grading.results import Question, Record


@dataclass(frozen=True)
class Change:
    """An automatic score that differs from the last run's. None: there is or was no score."""

    student: str
    grade_id: str
    before: float | None
    after: float | None


def settle(
    record: Record, previous: Record | None, student_rows: StudentRows
) -> tuple[Record, StudentRows]:
    """The record with its outdated marks and comments noted, and the entry with the new scores."""
    earlier = {question.key: question for question in previous.questions} if previous else {}
    pending = {(n, g, mark): why for n, g, mark, why in previous.outdated_marks} if previous else {}
    same_doubts = previous is not None and previous.doubts == record.doubts
    grades, outdated = {}, []
    for question in record.questions:
        grade, before = student_rows.grades.get(question.key, GradeRow()), earlier.get(question.key)
        why = _what_changed(question, before, grade)
        if grade.manual is not None:
            if grade.needs_marking:
                why = why or pending.get((*question.key, grade.manual), "")
                if previous is None and question.automatic:  # flagged by nbgrader, or a lost run
                    why = why or "was given before the test was last run"
            outdated += [(*question.key, grade.manual, why)] * bool(why)
            needs_marking = bool(why)
        else:
            resolved = same_doubts and not why and not grade.needs_marking
            needs_marking = question.score is None or (question.doubted and not resolved)
        grades[question.key] = grade._replace(auto=question.score, needs_marking=needs_marking)
    comments = list(_outdated_comments(record, previous, student_rows)) if previous else []
    record = replace(record, outdated_marks=outdated, outdated_comments=comments)
    return record, StudentRows(grades, student_rows.comments)


def _what_changed(question: Question, before: Question | None, grade: GradeRow) -> str:
    if before and before.answer_digest != question.answer_digest:
        return "is for an answer that has since been resubmitted"
    old = before.score if before else grade.auto
    if old != question.score and (before or old is not None):
        return f"hides an automatic score that went from {points(old)} to {points(question.score)}"
    if before and before.points != question.points:
        return (
            f"was given out of {before.points:g}, and the question is now worth {question.points:g}"
        )
    return ""


def _outdated_comments(
    record: Record, previous: Record, student_rows: StudentRows
) -> Iterator[tuple[str, str, str]]:
    earlier = {(answer.notebook, answer.grade_id): answer.digest for answer in previous.answers}
    for answer in record.answers:
        key = answer.notebook, answer.grade_id
        if comment := student_rows.comments.get(key):
            noted = (*key, comment)
            if earlier.get(key) != answer.digest or noted in previous.outdated_comments:
                yield noted


def changes(record: Record, previous: Record | None, student_rows: StudentRows) -> list[Change]:
    """Without an earlier record, the scores before are those that nbgrader itself left."""
    before = {key: grade.auto for key, grade in student_rows.grades.items()}
    if previous:
        before = {question.key: question.score for question in previous.questions}
    elif all(score is None for score in before.values()):
        return []
    after = {question.key: question.score for question in record.questions}
    return [
        Change(record.student, key[1], before.get(key), after.get(key))
        for key in before | after
        if before.get(key) != after.get(key)
    ]


def withdrawn(previous: Record, student_rows: StudentRows) -> list[GradeRow]:
    """An out-of-date record's rows without their scores, so that none passes as current."""
    doubted = {question.key for question in previous.questions if question.doubted}
    return [
        grade._replace(
            auto=None,
            needs_marking=grade.needs_marking or (grade.manual is None and key not in doubted),
        )
        for key, grade in student_rows.grades.items()
    ]


def points(score: float | None) -> str:
    return "none" if score is None else f"{score:g}"
