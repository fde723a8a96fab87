"""What a person must say about attempts and their times before a total can be known."""

import json
from collections.abc import Mapping

from autograder.gradebook.students.filed import FiledAttempt
from autograder.gradebook.students.given_times import is_untimed_first
from autograder.gradebook.term.coursework import Coursework
from autograder.gradebook.term.late_rules import when_text
from autograder.gradebook.term.scorecards import Scorecard
from autograder.gradebook.term.term import Counted
from autograder.wording import count
from autograder.workspace.settings import END_OF_DAY


def doubt_of_attempt(work: Coursework, scorecard: Scorecard, choice: Counted) -> str:
    """Why it is not known which attempt is to count, with what to do. Empty if it is known."""
    student, record = scorecard.student, scorecard.record
    schedule, history = work.schedule, work.schedule.histories[student]
    if student in schedule.picked or schedule.settings.counts == "best":
        return ""
    pick = f'attempt = {{"{student}" = NUMBER}} under [assignments.{work.name}] in course.toml'
    if history.came_again:
        return (
            f"The files of attempt {history.came_again} were collected again after attempt "
            f"{history.current.number}, with no time to say which is the latest. Collect the "
            f"latest with --force, or put {pick}."
        )
    if record and record.is_blank and choice.attempt != schedule.attempts[student][0]:
        number = choice.attempt.number
        return f"Attempt {number} has no answers, and may be the wrong file. Put {pick}."
    if other := _by_another_route(work, student, choice.attempt):
        routes = [each.lms or "a plain folder" for each in (other, choice.attempt)]
        return (
            f"Attempt {other.number} came from {routes[0]} and attempt {choice.attempt.number} "
            f"from {routes[1]}, and their times do not say which is the latest. Give both under "
            f"[assignments.{work.name}.handed_in], or put {pick}."
        )
    if choice.rival:
        now, before = (
            work.worth(student, each, choice.late_days) for each in (choice.attempt, choice.rival)
        )
        return (
            f"Their extra time lets in attempt {choice.attempt.number}, which earns {now:g}, in "
            f"place of attempt {choice.rival.number}, which may earn {before:g}. Put {pick}."
        )
    return ""


def _by_another_route(work: Coursework, student: str, counted: FiledAttempt) -> FiledAttempt | None:
    """An attempt that was only collected earlier, and may have been handed in later."""
    if not (counted.lms or counted.time):  # Mail with no time is collected as the latest.
        return None
    attempts = work.schedule.attempts[student]
    for attempt in attempts[: attempts.index(counted)]:
        are_both_timed = attempt.time and counted.time
        was_sooner = attempt.missing_time == "on time" and work.is_late(student, counted)
        if bool(attempt.lms) != bool(counted.lms) and not (are_both_timed or was_sooner):
            return attempt
    return None


def doubt_of_time(work: Coursework, student: str, choice: Counted) -> str:
    """Why it is not known how late the work is, with what to do. Empty if it is known."""
    return (
        _disputed_time(work, student)
        or _untied_time(work, student)
        or _missing_time(work, student, choice)
        or _day_without_hour(work, student, choice)
        or _pardoned_lateness(work, student, choice.attempt)
        or _before_the_window(work, choice)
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
                f"[assignments.{work.name}.handed_in] in course.toml, as "
                f"{_numbered_line(work, student, attempt)}. If the exchange was moved or its "
                "permissions were changed then, "
                f"set trust_stated_times = true under [assignments.{work.name}]."
            )
    return ""


def _untied_time(work: Coursework, student: str) -> str:
    if student not in work.schedule.untied or work.penalty.is_free:
        return ""
    attempts, start = work.schedule.attempts[student], "Their time under `handed_in`"
    line = _numbered_line(work, student, attempts[-1])
    if len(attempts) > 1:
        return f"{start} does not say which of {len(attempts)} attempts it is for. Write {line}."
    return (
        f"{start} is late, but `on_time` or the LMS says that their files were not. If it is that "
        f"of newer files, collect them. If it is that of these, take them off `on_time`, or "
        f"write {line}."
    )


def _numbered_line(work: Coursework, student: str, wanted: FiledAttempt) -> str:
    """The student's whole line under `handed_in`, with a gap for each time that is lacking."""
    times = []
    for attempt in sorted(work.schedule.attempts[student], key=lambda each: each.number):
        if attempt.time and attempt.time_is_given:
            local = attempt.time.astimezone(work.zone)
            times.append(f"{attempt.number} = {local:%Y-%m-%d %H:%M:%S}")
        elif attempt == wanted or not (attempt.time or attempt.missing_time == "on time"):
            times.append(f"{attempt.number} = TIME")
    return f'"{student}" = {{{", ".join(times)}}}'


def _day_without_hour(work: Coursework, student: str, choice: Counted) -> str:
    """A date alone is read as the end of its day, which on the due date would be a guess."""
    attempt, due = choice.attempt, work.due(student)
    if not (attempt.time and attempt.time_is_given and due) or work.penalty.is_free:
        return ""
    time = attempt.time.astimezone(due.tzinfo)
    if time.date() != due.date() or time.time() != END_OF_DAY or not work.is_late(student, attempt):
        return ""
    return f"It was due {when_text(due)}, and `handed_in` gives only that day. Add the hour."


def _missing_time(work: Coursework, student: str, choice: Counted) -> str:
    attempt, due = choice.attempt, work.due(student)
    if attempt.time or work.penalty.is_free or not due:
        return ""
    lms, table = attempt.lms or "The LMS", f"[assignments.{work.name}.handed_in]"
    advice = f"the time under {table} in course.toml"
    if len(work.schedule.attempts[student]) > 1:
        advice += f", as {_numbered_line(work, student, attempt)}"
    if attempt.missing_time == "late" and work.schedule.settings.quiz:
        return f"{lms} marks this as late, but does not say by how much. Put {advice}."
    if attempt.missing_time == "late":
        return (
            f"{lms} marks this as late, but does not say by how much. If {lms} has a late policy "
            "of its own, it takes that penalty from the imported mark, so remove the late rule "
            f"from course.toml. If it has none, put {advice}."
        )
    if attempt.missing_time == "ask":
        return (
            f"{lms}'s download has no times. Collect it again with the grading worksheet as "
            f"--roster, or put {advice}."
        )
    if attempt.missing_time == "on time":
        return ""
    if _could_be_listed(work, student, attempt):
        return "This came with no time. List the student under `on_time`, or give the time."
    if student in work.schedule.timed_teammates:
        return f"A teammate has a time for this work, so each member needs one. Put {advice}."
    return f"Attempt {attempt.number} came with no time. Put {advice}."


def _could_be_listed(work: Coursework, student: str, attempt: FiledAttempt) -> bool:
    return is_untimed_first(attempt) and student not in work.schedule.timed_teammates


def line_for_untimed(work: Coursework, counted: Mapping[str, Counted]) -> str:
    """What to copy into course.toml for the first attempts that wait for a time, if any do."""
    waiting = [
        student
        for student, choice in counted.items()
        if _could_be_listed(work, student, choice.attempt)
        and _missing_time(work, student, choice)
        and student not in work.schedule.excused | work.schedule.untied
    ]
    if not waiting:
        return ""
    listed, table = work.schedule.settings.on_time, f"assignments.{work.name}"
    names = json.dumps(waiting, ensure_ascii=False)
    start = (
        f"No time is known for {count(len(waiting), 'submission')}. In course.toml, give the time "
        f"of any late one under [{table}.handed_in], and "
    )
    if listed:
        return f"{start}add the others to `on_time`:\n  {names[1:-1]}"
    return f"{start}list the others under [{table}]:\n  on_time = {names}"


def _pardoned_lateness(work: Coursework, student: str, attempt: FiledAttempt) -> str:
    if not attempt.is_pardoned or work.penalty.is_free or not work.is_late(student, attempt):
        return ""
    return (
        f"{attempt.lms} no longer marks this as late, but their time under `handed_in` is. If they "
        "have an extension, add it to course.toml. If the penalty stands, collect with --force."
    )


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
