"""Which attempt a time under `handed_in` belongs to.

A line of `course.toml` need not name its attempt. The first command that sees the line ties it to
the student's latest attempt, and the gradebook remembers that, so a later attempt does not get it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from autograder.gradebook.students.filed import FiledAttempt

Times = dict[int, datetime]
"""By the number of their attempt."""


def tie_times(
    given: datetime | Mapping[int, datetime] | None,
    remembered: Times,
    attempts: Sequence[FiledAttempt],
    *,
    more_may_come: bool = False,
) -> Times:
    """One student's times from now on. With no line for them there are none.

    While a download is about to be collected, `more_may_come`: a new time then waits for it if the
    latest attempt has no use for one.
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
    return remembered | {latest.number: given}


def with_times(attempts: Sequence[FiledAttempt], times: Times) -> list[FiledAttempt]:
    """The attempts, with these times in place of their own."""
    return [
        replace(attempt, time=times[attempt.number].astimezone(UTC), time_is_given=True)
        if attempt.number in times
        else attempt
        for attempt in attempts
    ]
