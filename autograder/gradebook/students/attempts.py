"""The gradebook's record of every attempt that a student has made."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Literal
from zoneinfo import ZoneInfo

import msgspec
import sqlalchemy as sql

from autograder.gradebook.storage.tables import ATTEMPTS, put, rows_of

MissingTime = Literal["on time", "late", "ask", "unknown"]
"""What it means that an attempt has no time.

"on time" and "late" are the LMS's own verdict. With "ask", the LMS knows the time and the TA can
fetch it. With "unknown", only `handed_in` can tell.
"""

Reply = Literal["", "owed", "score", "blank", "unchanged", "receipt"]
"""What `watch` has sent back for an attempt that it took in. Only "score" uses a scored attempt."""


class Attempt(msgspec.Struct, frozen=True, omit_defaults=True):
    digest: str  # of the files as handed in
    time: datetime | None = None  # without a zone if the LMS gave none
    zone: str = ""  # the one that such a time was read in for timestamp.txt
    missing_time: MissingTime = "unknown"
    serial: int = 0  # the LMS's number for it, which grows with time
    address: str = ""  # how a feedback file's name must start to find its way back
    lms: str = ""  # empty for a plain folder or the exchange
    number: int = 0  # among the student's attempts, in the order that they reached us
    reply: Reply = ""
    is_pardoned: bool = False  # the LMS marked it late once, and does so no longer
    # In the exchange, where the time in a folder's name and that of its last change disagree.
    # If `watch` saw it arrive, `time` is the latter. If not, a person may have to choose.
    stated: datetime | None = None  # the name's, where it is not `time`
    changed: datetime | None = None  # the last change's, where it is not `time`

    @property
    def work(self) -> tuple[str, int]:
        """What it is known by, also in a teammate's history, where its number may differ."""
        return self.digest, self.serial

    @property
    def stamp(self) -> datetime | None:
        """The time as timestamp.txt has it."""
        return self.time and in_utc(self.time, ZoneInfo(self.zone or "UTC"))


class History(msgspec.Struct, frozen=True, omit_defaults=True):
    """One student's attempts at one assignment."""

    current: Attempt  # the latest
    earlier: list[Attempt] = []
    placed: bool = True  # submitted/ holds the whole of the latest
    # The number of an earlier attempt whose files were collected again, with no time. Only a person
    # knows whether they were handed in again, or the download was an old one.
    came_again: int = 0

    @property
    def attempts(self) -> list[Attempt]:
        return [*self.earlier, self.current]


def next_number(attempts: Iterable[Attempt]) -> int:
    """The number of the attempt that comes after these."""
    return max((attempt.number for attempt in attempts), default=0) + 1


def load_histories(
    db: sql.Connection | None, assignment: str, students: Sequence[str] | None = None
) -> dict[str, History]:
    """The attempts of each student who has any on record."""
    decode = msgspec.json.Decoder(History).decode
    rows = rows_of(db, ATTEMPTS, assignment, students)
    return {row.student: decode(row.history) for row in rows}


def save_histories(db: sql.Connection, assignment: str, histories: Mapping[str, History]) -> None:
    """Store these students' attempts. Other students' stay as they are."""
    rows = [
        {"assignment": assignment, "student": student, "history": msgspec.json.encode(h).decode()}
        for student, h in histories.items()
    ]
    put(db, ATTEMPTS, rows)


def in_utc(time: datetime, zone: ZoneInfo) -> datetime:
    """A time with no zone is read in `zone`. Of an hour that comes twice, the first counts."""
    return (time if time.tzinfo else time.replace(tzinfo=zone)).astimezone(UTC)
