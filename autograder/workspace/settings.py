"""What `course.toml` can say.

docs/reference/settings.md and docs/how-to/syllabus.md describe each setting.
"""

import difflib
import hashlib
from collections.abc import Iterable
from datetime import UTC, datetime, time, timedelta
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

import msgspec

SETTINGS_FILE = "course.toml"
MEGABYTE = 1_000_000
END_OF_DAY = time(23, 59, 59)
DATE_ADVICE = "Write a date as 2027-01-18, or with a time as 2027-01-18 17:00:00."

Seconds = Annotated[float, msgspec.Meta(gt=0)]
Count = Annotated[int, msgspec.Meta(gt=0)]
Percent = Annotated[float, msgspec.Meta(ge=0, le=100)]
Days = Annotated[float, msgspec.Meta(ge=0, le=1000)]
Number = Annotated[int, msgspec.Meta(ge=0, le=1000)]
Hours = Annotated[float, msgspec.Meta(ge=0, le=24_000)]
Weight = Annotated[float, msgspec.Meta(ge=0, le=1_000_000)]
Counting = Literal["latest", "best"]


class Limits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    cell_seconds: Seconds | None = None  # None: nbgrader's Execute.timeout, itself 30 by default
    submission_seconds: Seconds | None = None  # None: enough for 20 cells to run out of time
    memory_mb: Count = 2000
    processes: Count = 64  # threads count too
    output_mb: Count = 5  # kept from one cell
    disk_mb: Count = 200
    files: Count = 2000  # in a submission, and in its scratch folder
    input_mb: Count = 100  # one submission, unpacked
    nesting: Count = 100  # depth of JSON and of folders
    readable: tuple[str, ...] = ()  # more paths that students' code may read, such as shared data


class LateStep(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Work that is at most so many days and hours late loses this share of its score."""

    percent: Percent
    days: Number = 0
    hours: Hours = 0


class LateRule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    grace_minutes: Annotated[float, msgspec.Meta(ge=0, le=100_000)] = 0
    percent_per_day: Percent = 0  # of the score, for each day begun
    percent_per_hour: Percent = 0
    steps: tuple[LateStep, ...] = ()  # later than the last one earns nothing
    max_percent: Percent = 100
    cutoff_days: Annotated[int, msgspec.Meta(ge=0)] | None = None  # later than this earns nothing
    cutoff_hours: Hours | None = None


class TermSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    late_days: Number = 0  # for each student, for the whole term
    drop_lowest: Number = 0
    weight: Weight | None = None  # of each assignment that has none of its own
    counts: Counting = "latest"  # among a student's attempts before the cut-off
    scored_attempts: Number = 3  # to which `watch` replies with a score


class StudentSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An accommodation that holds all term."""

    extra_days: Days = 0  # for each assignment but a quiz
    extra_time_percent: Annotated[float, msgspec.Meta(ge=0, le=1000)] = 0  # of a quiz's window
    late_days: Number | None = None  # in place of the term's


class WeekSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One lecture and the assignment of the same name. Every date carries a time zone."""

    release: datetime | None = None
    due: datetime | None = None
    quiz: bool | None = None  # None: as its notebook says
    extensions: dict[str, datetime | Days] = {}  # by student: a new due date, or more days
    # By student, where the download has no time or a wrong one: one time, or times by attempt.
    handed_in: dict[str, datetime | dict[int, datetime]] = {}
    on_time: tuple[str, ...] = ()  # those whose first attempt has no time, and came by their date
    times: str = ""  # a sheet that holds more extensions and times
    trust_stated_times: bool = False  # in the exchange, though the files were changed later
    group_work: bool | None = None  # in a plain folder, one member's files are the whole group's
    excused: tuple[str, ...] = ()
    attempt: dict[str, Count] = {}  # by student: the number of the attempt that counts
    accept: tuple[str, ...] = ()  # findings of the search for leaks that are meant
    full_marks: Annotated[float, msgspec.Meta(gt=0)] | None = None  # if fewer than its points
    droppable: bool = True
    max_late_days: Number | None = None
    # These are the course's, where they are None.
    weight: Weight | None = None
    counts: Counting | None = None
    scored_attempts: Number | None = None
    late: LateRule | None = None
    limits: Limits | None = None

    @property
    def window(self) -> timedelta | None:
        """The time from `release` to `due`, if both are set."""
        if not (self.release and self.due):
            return None
        return self.due.astimezone(UTC) - self.release.astimezone(UTC)


class SiteSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    address: str = ""  # where the output of `publish` is served
    language: str = "en"  # of the lectures and assignments
    jupyterhub: str = ""  # a link that opens the kit's folder on a hub
    colab: str = ""  # where on GitHub the output of `publish` is, since Colab reads from there


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    title: str = "Course"
    seed: int = 0
    timezone: str = "UTC"
    limits: Limits = Limits()
    late: LateRule | None = None  # None: nbgrader's late plugin, which by default takes nothing
    term: TermSettings = TermSettings()
    site: SiteSettings = SiteSettings()
    students: dict[str, StudentSettings] = {}
    assignments: dict[str, WeekSettings] = {}

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def term_code(self) -> str:
        """What a release says of the seed: enough to draw own numbers, and not hidden inputs."""
        return hashlib.sha256(f"own numbers {self.seed}".encode()).hexdigest()[:16]

    def week(self, name: str) -> WeekSettings:
        """One assignment's settings, with the course's where it has none of its own."""
        own = self.assignments.get(name, WeekSettings())
        usual = {
            "weight": self.term.weight,
            "counts": self.term.counts,
            "scored_attempts": self.term.scored_attempts,
            "late": self.late,
            "limits": self.limits,
        }
        inherited = {key: value for key, value in usual.items() if getattr(own, key) is None}
        return msgspec.structs.replace(own, **inherited)


def suggest(typed: str, known: Iterable[str]) -> str:
    """A question that offers the nearest known name, with a space before it, or nothing."""
    spelled = {name.casefold(): name for name in known}
    near = difflib.get_close_matches(typed.casefold(), spelled, n=1)
    return f" Did you mean {spelled[near[0]]}?" if near else ""
