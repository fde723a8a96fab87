"""The times that a TA has given, put on the attempts that they belong to."""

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
) -> Times:
    """One student's line under `handed_in`, by attempt. Empty where that would be a guess.

    A time without a number is that of their only attempt. But if it is late, and that attempt is
    known to be on time, it may be that of files which have yet to be collected.
    """
    if not isinstance(given, datetime):
        return dict(given or {})
    for number, time in remembered.items():
        # The same line reads as another moment if `timezone` has been put right.
        if time == given or time.replace(tzinfo=None) == given.replace(tzinfo=None):
            return remembered | {number: given}
    only, *others = attempts
    is_on_time = only.missing_time == "on time" and not only.is_pardoned
    return {} if others or (is_on_time and due and given > due) else {only.number: given}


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
