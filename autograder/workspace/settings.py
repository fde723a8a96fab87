"""`course.toml`: the title, the seed, the limits and the dates."""

import contextlib
import difflib
import re
import tomllib
from collections.abc import Iterable
from datetime import date, datetime, time
from pathlib import Path
from typing import Annotated, Any, TypeVar
from zoneinfo import ZoneInfo, available_timezones

import msgspec

from autograder.errors import CourseError

SETTINGS_FILE = "course.toml"
MEGABYTE = 1_000_000
END_OF_DAY = time(23, 59, 59)
DATE_ADVICE = "Write a date as 2027-01-18, or with a time as 2027-01-18 17:00:00."

Seconds = Annotated[float, msgspec.Meta(gt=0)]
Count = Annotated[int, msgspec.Meta(gt=0)]
Percent = Annotated[float, msgspec.Meta(ge=0, le=100)]
Days = Annotated[float, msgspec.Meta(ge=0, le=1000)]
Section = TypeVar("Section", bound=msgspec.Struct)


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


class LateRule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    grace_minutes: Annotated[float, msgspec.Meta(ge=0, le=100_000)] = 0
    percent_per_day: Percent = 0  # of the score, for each day begun
    max_percent: Percent = 100
    cutoff_days: Annotated[int, msgspec.Meta(ge=0)] | None = None  # later than this earns nothing


class WeekSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One lecture and the assignment of the same name. Every date carries a time zone."""

    release: datetime | None = None
    due: datetime | None = None
    extensions: dict[str, datetime | Days] = {}  # by student: a new due date, or more days
    handed_in: dict[str, datetime] = {}  # by student, where the download has no time or a wrong one


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    title: str = "Course"
    seed: int = 0
    timezone: str = "UTC"
    limits: Limits = Limits()
    late: LateRule | None = None  # None: nbgrader's late plugin, which by default takes nothing
    assignments: dict[str, WeekSettings] = {}

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


def load_settings(root: Path) -> Settings:
    """Read `course.toml`. A plain nbgrader course has none, and gets the defaults."""
    path = root / SETTINGS_FILE
    if not path.exists():
        return Settings()
    try:
        settings = _settings(_parse(path.read_text(encoding="utf-8-sig")))
        _check_week_names(settings, root)
    except UnicodeDecodeError as error:
        raise CourseError(f"{SETTINGS_FILE} is not UTF-8 text. Save it again as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise CourseError(f"{SETTINGS_FILE}: {error}") from error
    return settings


def suggest(typed: str, known: Iterable[str]) -> str:
    """A question that offers the nearest known name, with a space before it, or nothing."""
    spelled = {name.casefold(): name for name in known}
    near = difflib.get_close_matches(typed.casefold(), spelled, n=1)
    return f" Did you mean {spelled[near[0]]}?" if near else ""


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text.replace("\N{NO-BREAK SPACE}", " "))  # as pasted from a web page
    except tomllib.TOMLDecodeError as error:
        location = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(location[1]) - 1 if location else -1].strip()
        advice = "Text and students' names need straight quotes, and decimals a point."
        if re.search(r"=\s*\d+[-/.]\d+[-/.]\d", line):
            advice = DATE_ADVICE
        raise ValueError(f"{error} in `{line}`. {advice}") from error


def _settings(table: dict[str, Any]) -> Settings:
    for name, kind in (("limits", Limits), ("late", LateRule)):
        if name in table:
            table[name] = _convert(table[name], kind, f"[{name}]")
    weeks = _table(table.pop("assignments", {}), "assignments")
    settings = _convert(table, Settings, "the top of the file")
    zone = _zone(settings.timezone)
    read = {name: _week(week, zone, f"assignments.{name}") for name, week in weeks.items()}
    return msgspec.structs.replace(settings, timezone=zone.key, assignments=read)


def _zone(typed: str) -> ZoneInfo:
    with contextlib.suppress(KeyError, ValueError, OSError):
        return ZoneInfo(typed)
    known = {name.casefold(): name for name in available_timezones()}
    if name := known.get(typed.strip().casefold()):
        return ZoneInfo(name)
    advice = suggest(typed, known.values()) or " Use one like Europe/Berlin."
    raise ValueError(f"timezone {typed!r} is not a time zone.{advice}")


def _table(value: object, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{where} must be a table, with a heading in square brackets.")
    return value


def _convert(value: object, kind: type[Section], where: str) -> Section:
    known = kind.__struct_fields__
    for key in _table(value, where):
        if key not in known:
            advice = suggest(key, known) or f" The settings there are: {', '.join(known)}."
            raise ValueError(f"{key!r} is not a setting of {where}.{advice}")
    try:
        return msgspec.convert(value, kind, strict=False)  # "10" is 10
    except msgspec.ValidationError as error:
        raise ValueError(f"in {where}: {str(error).replace('`$.', '`')}") from error


def _week(value: object, zone: ZoneInfo, where: str) -> WeekSettings:
    table = _table(value, where)
    for key, hour in (("release", time()), ("due", END_OF_DAY)):
        if key in table:
            table[key] = _moment(table[key], hour, zone, f"{where}.{key}")
    for key in table.keys() & {"extensions", "handed_in"}:
        for student, given in _table(table[key], f"{where}.{key}").items():
            location = f"{where}.{key}.{student}"
            if isinstance(given, dict):  # TOML splits a bare key at its dots
                raise ValueError(f"{location}: put a name that holds a dot in quotes.")
            if key == "handed_in" or type(given) not in (int, float):
                table[key][student] = _moment(given, END_OF_DAY, zone, location)
            elif not 0 <= given <= 1000:
                raise ValueError(f"{location} = {given}: give 0 to 1000 days, or a date.")
    week = _convert(table, WeekSettings, f"[{where}]")
    if week.release and week.due and week.due < week.release:
        raise ValueError(f"{where} is due before its release. Check both dates.")
    for student, until in week.extensions.items():
        if week.due and isinstance(until, datetime) and until < week.due:
            raise ValueError(f"{where}: the extension for {student} ends before the due date.")
    return week


def _moment(value: object, hour: time, zone: ZoneInfo, where: str) -> datetime:
    """A date or time as typed, in the course's zone. A date alone gets `hour`."""
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            value = (datetime if ":" in value else date).fromisoformat(value.strip())
    if not isinstance(value, date) or not 1970 < value.year < 3000:
        raise ValueError(f"{where} = {value} is not a date. {DATE_ADVICE}")
    if not isinstance(value, datetime):
        return datetime.combine(value, hour, zone).replace(fold=int(hour == END_OF_DAY))
    if value.tzinfo:
        return value.astimezone(zone)
    first, second = (value.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if first.utcoffset() != second.utcoffset():
        raise ValueError(
            f"{where} = {value} comes twice or never in {zone}, as the clocks change then. "
            f"Choose another time, or add the offset: {first.isoformat(' ')}."
        )
    return first


def _check_week_names(settings: Settings, root: Path) -> None:
    """Dates under a mistyped name would release a week early, or never make it due."""
    if not settings.assignments:
        return
    known = {path.stem for path in root.glob("course/*.ipynb")}
    # Any other folder may hold the assignments, since nbgrader_config.py can rename `source`.
    folders = [root / "source"] if (root / "source").is_dir() else [root, *root.glob("*/")]
    known |= {path.name for folder in folders for path in folder.glob("*/")}
    for name in settings.assignments:
        if name not in known:
            advice = suggest(name, known) or " Correct the name, or remove the table."
            raise ValueError(f"[assignments.{name}] names no assignment or lecture.{advice}")
