"""The students whom an instructor may want to write to."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from autograder.gradebook.intake.people import known_people
from autograder.gradebook.term.late_rules import when_text
from autograder.gradebook.term.term import Term
from autograder.gradebook.term.totals import Total
from autograder.workspace.course import Course


@dataclass(frozen=True)
class AtRisk:
    student: str
    name: str
    email: str
    best: float | None = None  # the most that their total can come to; None if nothing came
    note: str = ""


def at_risk(
    course: Course, assignment: str, totals: Mapping[str, Total], pass_percent: float
) -> tuple[list[AtRisk], list[AtRisk]]:
    """Who is failing, the lowest first, and who has not submitted. The excused are neither."""
    people = known_people(course, assignment)
    schedule = Term(course, []).coursework(assignment).schedule
    if schedule.settings.quiz and not schedule.settings.window:  # It has not been set.
        return [], []
    failing, absent = [], []
    for student in sorted(people.keys() - course.excluded_students - schedule.excused):
        who, total = people[student], totals.get(student)
        if total is None:
            due = schedule.deadline(student).due
            note = f"has until {when_text(due)}" if due and due > datetime.now(UTC) else ""
            absent.append(AtRisk(student, who.name, who.email, note=note))
        elif total.scorecard.current and total.scorecard.marks:
            best = best_total(total)
            if 100 * best < pass_percent * total.scorecard.max_score - 1e-6:
                notes = ["At most, as marking is not done."] if total.points is None else []
                note = " ".join([*notes, total.late.description]).strip()
                failing.append(AtRisk(student, who.name, who.email, best, note))
    return sorted(failing, key=lambda each: each.best or 0), absent


def best_total(total: Total) -> float:
    """The total if every question that waits for a person gets full marks."""
    waiting = [mark for mark in total.scorecard.marks if mark.waiting]
    to_gain = sum(max(0, mark.question.points - (mark.score or 0)) for mark in waiting)
    return total.late.total + to_gain * (1 - total.late.fraction)
