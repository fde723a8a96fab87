"""What lateness did to one score, in numbers and in words."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from autograder.gradebook.term.coursework import Coursework
from autograder.gradebook.term.scorecards import QuestionScore
from autograder.gradebook.term.term import Counted
from autograder.wording import count


@dataclass(frozen=True)
class Lateness:
    total: float  # the score after the penalty
    fraction: float = 0  # of the score that is lost
    description: str = ""  # for the student; empty if on time
    undecided: str = ""  # for the TA: why `total` cannot be given out until they supply the time
    handed_in: datetime | None = None  # in UTC, with the corrections of course.toml
    penalties: dict[str, float] = field(default_factory=dict)  # by notebook
    due: datetime | None = None  # the student's own, with any late days
    late_days: int = 0
    late_days_left: int | None = None  # None if the student never had any
    attempt_note: str = ""  # for the student: why an attempt other than their latest counts
    is_excused: bool = False
    differs_in_team: bool = False  # on a page that a team shares: `total` is before any penalty


def assess_lateness(
    work: Coursework, student: str, choice: Counted, marks: Sequence[QuestionScore]
) -> Lateness:
    """The lateness of the attempt that counts, whose questions have these marks."""
    scores: dict[str, float] = defaultdict(float)
    for mark in marks:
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
        undecided=_undecided(work, student, choice),
        handed_in=attempt.time,
        penalties=penalties,
        due=work.due(student, choice.late_days),
        late_days=choice.late_days,
        late_days_left=choice.late_days_left,
        attempt_note=_attempt_note(work, student, choice),
        is_excused=student in work.schedule.excused,
    )


def when_text(time: datetime) -> str:
    """A moment as messages give it, in its own zone."""
    return f"{time:%Y-%m-%d %H:%M %Z}"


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


def _undecided(work: Coursework, student: str, choice: Counted) -> str:
    """What a person must say before the total can be known, if anything."""
    return (
        _unknown_order(work, student)
        or _disputed_time(work, student)
        or _missing_time(work, student, choice)
        or _before_the_window(work, choice)
    )


def _unknown_order(work: Coursework, student: str) -> str:
    schedule = work.schedule
    history = schedule.histories[student]
    if not history.came_again or student in schedule.picked or schedule.settings.counts == "best":
        return ""
    return (
        f"The files of attempt {history.came_again} were collected again after attempt "
        f"{history.current.number}, with no time to say which is the latest. Collect the latest "
        f'with --force, or put attempt = {{"{student}" = NUMBER}} under '
        f"[assignments.{work.name}] in course.toml."
    )


def _disputed_time(work: Coursework, student: str) -> str:
    due = work.due(student)
    if due is None or work.penalty.is_free or work.schedule.settings.trust_stated_times:
        return ""
    for attempt in work.schedule.attempts[student]:
        if attempt.time_is_given or not (attempt.time and attempt.changed):
            continue
        if work.penalty.is_late(attempt.changed, due):
            stated, changed = (t.astimezone(due.tzinfo) for t in (attempt.time, attempt.changed))
            return (
                f"Attempt {attempt.number} states the time {when_text(stated)}, but its files in "
                f"the exchange were last changed {when_text(changed)}. Put the right one under "
                f'[assignments.{work.name}.handed_in] in course.toml, as "{student}".'
                f"{attempt.number} = TIME. If the exchange was moved or its permissions were "
                f"changed then, set trust_stated_times = true under [assignments.{work.name}]."
            )
    return ""


def _missing_time(work: Coursework, student: str, choice: Counted) -> str:
    attempt = choice.attempt
    if attempt.time or work.penalty.is_free or not work.due(student):
        return ""
    lms, table = attempt.lms or "The LMS", f"[assignments.{work.name}.handed_in]"
    advice = f"the time under {table} in course.toml"
    if attempt != work.schedule.attempts[student][-1]:
        advice += f', as "{student}".{attempt.number} = TIME'
    if attempt.missing_time == "late":
        return f"{lms} marks this as late, but does not say by how much. Put {advice}."
    if attempt.missing_time == "ask":
        return (
            f"{lms}'s download has no times. Collect it again with the grading worksheet as "
            f"--roster, or put {advice}."
        )
    return ""


def _before_the_window(work: Coursework, choice: Counted) -> str:
    """Either a clock is wrong, which may hide late work too, or the quiz was seen too soon."""
    week, time = work.schedule.settings, choice.attempt.time
    if not (week.quiz and week.release and time and time < week.release):
        return ""
    return (
        f"This came at {when_text(time.astimezone(week.release.tzinfo))}, before the quiz opened "
        f"at {when_text(week.release)}. Check `timezone` and `release` in course.toml. To let it "
        f"count, put a time within the window under [assignments.{work.name}.handed_in]."
    )


def _attempt_note(work: Coursework, student: str, choice: Counted) -> str:
    latest = work.schedule.attempts[student][-1]
    if choice.attempt == latest:
        return ""
    if student in work.schedule.picked:
        return "The course staff chose this attempt to count, in place of your latest."
    if work.is_past_cutoff(student, latest.time, choice.late_days):
        return "Your latest attempt came after the cut-off, so this earlier one counts."
    return "This earlier attempt counts, as it earns more than your latest."
