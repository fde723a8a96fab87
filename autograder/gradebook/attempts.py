"""What `collect` remembers, under the course's state folder: the people, and every attempt."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TypeVar
from zoneinfo import ZoneInfo

import msgspec

from autograder.errors import CourseError
from autograder.gradebook.identity import Identity
from autograder.workspace.course import Course
from autograder.workspace.files import replace_file
from autograder.workspace.submissions import TIMESTAMP_FILE, parse_timestamp

FORMAT = 1
LATE_FILE = "late.txt"


class Attempt(msgspec.Struct, frozen=True, omit_defaults=True):
    digest: str  # of the files as handed in
    time: datetime | None = None  # without a zone if the LMS gave none
    zone: str = ""  # the one that such a time was read in for timestamp.txt
    late: bool = False
    serial: int = 0
    address: str = ""  # how a feedback file's name must start to find its way back
    lms: str = ""  # empty for a plain folder

    @property
    def stamp(self) -> datetime | None:
        """The time as timestamp.txt has it."""
        return self.time and in_utc(self.time, ZoneInfo(self.zone or "UTC"))


class History(msgspec.Struct, frozen=True, omit_defaults=True):
    current: Attempt  # the one in submitted/
    earlier: list[Attempt] = []


class Ledger(msgspec.Struct, frozen=True):
    """One assignment."""

    format: int = FORMAT
    lms: str = ""
    title: str = ""  # the LMS's name or number for the assignment
    students: dict[str, History] = {}
    roster: dict[str, str] = {}  # everyone on a roster, with the name of their group if any


class People(msgspec.Struct, frozen=True):
    """The whole course. An id, once given, is never changed."""

    format: int = FORMAT
    students: dict[str, Identity] = {}
    roster_given: bool = False


class Written(msgspec.Struct, frozen=True):
    """The dates that were copied from `course.toml` to the gradebook, as against a TA's own."""

    format: int = FORMAT
    due: datetime | None = None
    extensions: dict[str, timedelta] = {}
    penalties: bool = False


class _Version(msgspec.Struct):
    format: int


Stored = TypeVar("Stored", Ledger, People, Written)


def ledger_path(course: Course, assignment: str) -> Path:
    return course.state / "collected" / assignment / "ledger.json"


def attempts_folder(course: Course, assignment: str) -> Path:
    """Holds STUDENT/ATTEMPT/ for whatever is not, or is no longer, in `submitted/`."""
    return course.state / "collected" / assignment / "attempts"


def people_path(course: Course) -> Path:
    return course.state / "people.json"


def stamped_time(submission: Path) -> datetime | None:
    path = submission / TIMESTAMP_FILE
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        return parse_timestamp(file.read(10_000))


def load_ledger(course: Course, assignment: str) -> Ledger:
    return load(ledger_path(course, assignment), Ledger)


def load(path: Path, kind: type[Stored]) -> Stored:
    if not path.exists():
        return kind()
    content = path.read_bytes()
    try:
        if msgspec.json.decode(content, type=_Version).format > FORMAT:
            raise CourseError(f"{path} was written by a newer mle-course. Upgrade this one.")
        return msgspec.json.decode(content, type=kind)
    except msgspec.DecodeError as error:
        raise CourseError(
            f"{path} is damaged ({error}). Restore it, or remove it and collect again."
        ) from error


def save(path: Path, record: Ledger | People | Written) -> None:
    replace_file(path, msgspec.json.encode(record, order="deterministic"))


def in_utc(time: datetime, zone: ZoneInfo) -> datetime:
    """A time with no zone is read in `zone`. Of an hour that comes twice, the first counts."""
    return (time if time.tzinfo else time.replace(tzinfo=zone)).astimezone(UTC)
