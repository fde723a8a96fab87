"""Each student's total, or why it cannot be given out yet."""

from dataclasses import dataclass
from typing import Literal

from autograder.gradebook.lateness import Lateness, class_lateness
from autograder.gradebook.scorecards import Standing, standings
from autograder.workspace.course import Course

State = Literal["final", "out of date", "in review", "unmarked", "time unknown"]


@dataclass(frozen=True)
class Total:
    standing: Standing
    late: Lateness
    state: State
    cause: str = ""  # of any state but final, with what to do next

    @property
    def points(self) -> float | None:
        return self.late.total if self.state == "final" else None


def totals(course: Course, assignment: str) -> tuple[dict[str, Total], list[str]]:
    """The totals by student id, and warnings for the TA."""
    everyone = standings(course, assignment)
    late = class_lateness(course, assignment, everyone)
    found = {s.student: _total(s, late.students[s.student]) for s in everyone}
    return found, late.warnings


def _total(standing: Standing, late: Lateness) -> Total:
    if not standing.current:
        cause = "Changed since it was graded" if standing.record else "Not graded yet"
        return Total(standing, late, "out of date", f"{cause}. Run `mle-course grade`.")
    if standing.review:
        return Total(standing, late, "in review", " ".join(standing.review))
    if waiting := [mark.question.grade_id for mark in standing.marks if mark.waiting]:
        return Total(standing, late, "unmarked", f"Mark {', '.join(waiting)} in formgrader.")
    if late.undecided:
        return Total(standing, late, "time unknown", late.undecided)
    return Total(standing, late, "final")
