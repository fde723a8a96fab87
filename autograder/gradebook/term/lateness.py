"""What lateness did to one score, in numbers and in words."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from autograder.gradebook.term.coursework import Coursework
from autograder.gradebook.term.late_rules import when_text
from autograder.gradebook.term.scorecards import Scorecard
from autograder.gradebook.term.term import Counted
from autograder.gradebook.term.undecided import doubt_of_attempt, doubt_of_time
from autograder.wording import count


@dataclass(frozen=True)
class Lateness:
    total: float  # the score after the penalty
    fraction: float = 0  # of the score that is lost
    description: str = ""  # for the student; empty if on time
    undecided: str = ""  # for the TA: why `total` cannot be given out until they decide
    handed_in: datetime | None = None  # in UTC, with the corrections of course.toml
    penalties: dict[str, float] = field(default_factory=dict)  # by notebook
    due: datetime | None = None  # the student's own, with any late days
    late_days: int = 0
    late_days_left: int | None = None  # None if the student never had any
    attempt_note: str = ""  # for the student: why an attempt other than their latest counts
    is_excused: bool = False
    differs_in_team: bool = False  # on a page that a team shares: `total` is before any penalty


def assess_lateness(
    work: Coursework, student: str, choice: Counted, scorecard: Scorecard
) -> Lateness:
    """The lateness of the attempt that counts, and that has this scorecard."""
    scores: dict[str, float] = defaultdict(float)
    for mark in scorecard.marks:
        scores[mark.question.notebook] += mark.score or 0
    scores = work.capped(scores)
    score, attempt = round(sum(scores.values()), 6), choice.attempt
    lost = work.penalties(student, attempt, choice.late_days, scores)
    penalties = {notebook: round(points, 6) for notebook, points in lost.items() if points}
    fraction = round(sum(lost.values()) / score, 6) if score else 0
    return Lateness(
        total=round(score - sum(penalties.values()), 6),
        fraction=fraction,
        description=_description(work, student, choice, fraction),
        undecided=doubt_of_attempt(work, scorecard, choice) or doubt_of_time(work, student, choice),
        handed_in=attempt.time,
        penalties=penalties,
        due=work.due(student, choice.late_days),
        late_days=choice.late_days,
        late_days_left=choice.late_days_left,
        attempt_note=_attempt_note(work, student, choice),
        is_excused=student in work.schedule.excused,
    )


def _description(work: Coursework, student: str, choice: Counted, fraction: float) -> str:
    attempt, due = choice.attempt, work.due(student)
    if attempt.time is None and attempt.missing_time == "late":
        return f"{attempt.lms or 'The LMS'} marks this as late, but does not say by how much."
    if not (attempt.time and due and work.is_late(student, attempt)):
        return ""
    text = f"Due {when_text(due)} and handed in {when_text(attempt.time.astimezone(due.tzinfo))}"
    late, extended = "on time", due + timedelta(choice.late_days)
    if work.penalty.is_late(attempt.time, extended):
        late = f"{work.penalty.how_late(attempt.time, extended)} late"
    if choice.late_days:
        late += f" after {count(choice.late_days, 'late day')}"
    cost = f"{round(100 * fraction, 1):g}% of the score is lost" if fraction else "nothing is lost"
    return f"{text}, which counts as {late}: {cost}."


def _attempt_note(work: Coursework, student: str, choice: Counted) -> str:
    latest = work.schedule.attempts[student][-1]
    if choice.attempt == latest:
        return ""
    if student in work.schedule.picked:
        return "The course staff chose this attempt to count, in place of your latest."
    if work.is_past_cutoff(student, latest.time, choice.late_days):
        return "Your latest attempt came after the cut-off, so this earlier one counts."
    return "This earlier attempt counts, as it earns more than your latest."
