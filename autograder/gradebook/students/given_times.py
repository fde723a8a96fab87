"""Which attempt a time under `handed_in` belongs to.

A line of `course.toml` need not name its attempt. The first command that sees the line ties it to
the student's latest attempt, and the gradebook remembers that, so a later attempt does not get it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from autograder.gradebook.students.filed import FiledAttempt

Times = dict[int, datetime]
"""By the number of their attempt."""


def tie_times(
    given: datetime | Mapping[int, datetime] | None,
    remembered: Times,
    attempts: Sequence[FiledAttempt],
    due: datetime | None,
    *,
    more_may_come: bool = False,
) -> Times:
    """One student's times from now on. With no line for them there are none.

    While a download is about to be collected, `more_may_come`: a new time then waits for it if the
    latest attempt has no use for one. A late time is never tied to an attempt that is known to have
    come sooner, as it may be that of files which have yet to be collected.
    """
    if given is None or not attempts:
        return {}
    if not isinstance(given, datetime):
        return dict(given)
    for number, time in remembered.items():
        # The same line reads as another moment if `timezone` has been put right.
        if time == given or time.replace(tzinfo=None) == given.replace(tzinfo=None):
            return remembered | {number: given}
    latest = attempts[-1]
    is_settled = latest.missing_time == "on time" or latest.number in remembered
    if more_may_come and latest.time is None and is_settled:
        return remembered
    so_far = remembered.get(latest.number, due if latest.missing_time == "on time" else None)
    if so_far and due and given > max(due, so_far):
        return remembered
    return remembered | {latest.number: given}


def with_times(attempts: Sequence[FiledAttempt], times: Times) -> list[FiledAttempt]:
    """The attempts, with these times in place of their own, and in the order that those give."""
    if not times:
        return list(attempts)
    retimed = []
    for attempt in attempts:
        if attempt.number in times:
            time = times[attempt.number].astimezone(UTC)
            retimed.append(replace(attempt, time=time, time_is_given=True))
        else:
            retimed.append(attempt)
    by_time = sorted((each.time, place) for place, each in enumerate(retimed) if each.time)
    in_order = iter(retimed[place] for _, place in by_time)
    return [next(in_order) if each.time else each for each in retimed]


def is_untimed_first(attempt: FiledAttempt) -> bool:
    """Whether `on_time` can speak for it. It never does for later work, which may come any day."""
    return attempt.number == 1 and attempt.time is None and attempt.missing_time == "unknown"


def with_first_on_time(attempts: Sequence[FiledAttempt]) -> list[FiledAttempt]:
    """The attempts of a student who is listed under `on_time`."""
    return [
        replace(each, missing_time="on time") if is_untimed_first(each) else each
        for each in attempts
    ]


def with_copies_backdated(
    attempts: Sequence[FiledAttempt], are_alike: Callable[[FiledAttempt, FiledAttempt], bool]
) -> list[FiledAttempt]:
    """Handing in the very same files once more does not make them later."""
    found = list(attempts[:1])
    for attempt in attempts[1:]:
        first = found[-1]
        if (first.time or first.missing_time == "on time") and are_alike(first, attempt):
            found.append(
                replace(first, number=attempt.number, folder=attempt.folder, lms=attempt.lms)
            )
        else:
            found.append(attempt)
    return found
