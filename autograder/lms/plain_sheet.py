"""The marks by question, for when there is no LMS's sheet to fill."""

from collections.abc import Mapping, Sequence
from zoneinfo import ZoneInfo

from autograder.gradebook.students.identity import Identity
from autograder.gradebook.term.totals import Total
from autograder.notebooks.cells import QuestionKey
from autograder.workspace.assignment import Assignment
from autograder.workspace.table import Value

_BEFORE = ("student", "name", "email", "status", "handed_in")
_AFTER = ("score", "late_penalty", "total", "max_score", "note")


def points_by_question(assignment: Assignment) -> dict[QuestionKey, float]:
    """What each question is worth."""
    return {
        (template.name, cell.grade_id): cell.points
        for template in assignment.templates
        for cell in template.with_hidden_tests
        if cell.carries_points
    }


def plain_rows(
    points: Mapping[QuestionKey, float],
    maximum: float,
    totals: Mapping[str, Total],
    absent: Sequence[str],
    people: Mapping[str, Identity],
    zone: ZoneInfo,
    comments: Mapping[str, str] | None = None,
) -> list[list[Value]]:
    """A row of headings, and a row for each student. What is not final is left blank."""
    several = len({notebook for notebook, _ in points}) > 1
    headings = []
    for notebook, cell in points:
        is_ambiguous = several or cell in (*_BEFORE, *_AFTER)
        headings.append(f"{notebook}/{cell}" if is_ambiguous else cell)
    rows: list[list[Value]] = [[*_BEFORE, *headings, *_AFTER]]
    for student in sorted([*totals, *absent]):
        who, total = people.get(student, Identity()), totals.get(student)
        if total is None:
            blanks: list[Value] = [None] * (len(points) + 4)
            rows.append([student, who.name, who.email, "not submitted", *blanks, maximum, ""])
            continue
        scorecard, late, when = total.scorecard, total.late, total.late.handed_in
        trusted = scorecard.current and not scorecard.review
        marks = {m.question.key: m.score for m in scorecard.marks if trusted and not m.waiting}
        rows.append(
            [
                *(student, scorecard.name, who.email, total.state),
                when.astimezone(zone).isoformat(" ", "seconds") if when else None,
                *(marks.get(key) for key in points),
                scorecard.score if scorecard.final else None,
                None if total.points is None else round(scorecard.score - total.points, 6),
                *(total.points, maximum, total.cause or late.description),
            ]
        )
    if comments is not None:
        rows[0].append("comments")
        for row in rows[1:]:
            row.append(comments.get(str(row[0])))
    return rows
