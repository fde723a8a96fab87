"""Each student's total, or why it cannot be given out yet."""

from dataclasses import dataclass
from typing import Literal

from autograder.gradebook.lateness import Lateness, class_lateness
from autograder.gradebook.scorecards import Scorecard, read_scorecards
from autograder.workspace.assignment import Assignment
from autograder.workspace.course import Course

State = Literal["final", "out of date", "in review", "unmarked", "time unknown"]


@dataclass(frozen=True)
class Total:
    scorecard: Scorecard
    late: Lateness
    state: State
    cause: str = ""  # of any state but final, with what to do next

    @property
    def points(self) -> float | None:
        return self.late.total if self.state == "final" else None


def totals(course: Course, assignment: Assignment) -> tuple[dict[str, Total], list[str]]:
    """The totals by student id, and warnings for the TA. Every page and export shows these."""
    everyone = read_scorecards(course, assignment, course.students(assignment.name))
    late = class_lateness(course, assignment.name, everyone)
    found = {s.student: _total(s, late.students[s.student]) for s in everyone}
    return found, late.warnings


def _total(scorecard: Scorecard, late: Lateness) -> Total:
    if not scorecard.current:
        cause = "Changed since it was graded" if scorecard.record else "Not graded yet"
        return Total(scorecard, late, "out of date", f"{cause}. Run `mle-course grade`.")
    if scorecard.review:
        return Total(scorecard, late, "in review", " ".join(scorecard.review))
    if waiting := [mark.question.grade_id for mark in scorecard.marks if mark.waiting]:
        return Total(scorecard, late, "unmarked", f"Mark {', '.join(waiting)} in formgrader.")
    if late.undecided:
        return Total(scorecard, late, "time unknown", late.undecided)
    return Total(scorecard, late, "final")
