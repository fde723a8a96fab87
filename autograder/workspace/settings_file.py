"""Reading `course.toml`, as people really type it, into `Settings`."""

import contextlib
import re
import tomllib
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit
from zoneinfo import ZoneInfo, available_timezones

import msgspec

from autograder.errors import CourseError
from autograder.workspace.settings import (
    DATE_ADVICE,
    END_OF_DAY,
    SETTINGS_FILE,
    LateRule,
    LateStep,
    Limits,
    Settings,
    SiteSettings,
    StudentSettings,
    TermSettings,
    WeekSettings,
    suggest,
)

Section = TypeVar("Section", bound=msgspec.Struct)

_WAYS_TO_PENALISE = ("percent_per_day", "percent_per_hour", "steps")
_CUTOFFS = ("cutoff_days", "cutoff_hours")
_OTHER_SPELLINGS = {"slip_days": "late_days", "max_slip_days": "max_late_days"}  # as in 0.2.0
_DEEPEST = 100
_TOO_DEEP = f"its tables or lists are nested more than {_DEEPEST} deep. No setting needs over 5."
# tomllib's time and memory grow with the square of the number of a key's parts.
_KEY_OF_MANY_PARTS = re.compile(rf"""(?:\.[ \t]*[\w"'-]+[ \t]*){{{_DEEPEST + 1}}}""")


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
    except RecursionError as error:
        raise CourseError(f"{SETTINGS_FILE}: {_TOO_DEEP}") from error
    except ValueError as error:
        raise CourseError(f"{SETTINGS_FILE}: {error}") from error
    return settings


def settings_around(folder: Path) -> Settings:
    """Those of the course that holds this folder."""
    for root in (folder, *folder.parents):
        if (root / SETTINGS_FILE).exists():
            return load_settings(root)
    return Settings()


def _parse(text: str) -> dict[str, Any]:
    if _KEY_OF_MANY_PARTS.search(text):
        raise ValueError(_TOO_DEEP)
    try:
        table = tomllib.loads(text.replace("\N{NO-BREAK SPACE}", " "))  # as pasted from a web page
    except tomllib.TOMLDecodeError as error:
        location = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(location[1]) - 1 if location else -1].strip()
        advice = "Text and students' names need straight quotes, and decimals a point."
        if re.search(r"=\s*\d+[-/.]\d+[-/.]\d", line):
            advice = DATE_ADVICE
        raise ValueError(f"{error} in `{line}`. {advice}") from error
    _check_depth(table, _DEEPEST)
    return table


def _check_depth(value: object, levels_left: int) -> None:
    if not isinstance(value, dict | list):
        return
    if levels_left < 0:
        raise ValueError(_TOO_DEEP)
    for inner in value.values() if isinstance(value, dict) else value:
        _check_depth(inner, levels_left - 1)


def _settings(table: dict[str, Any]) -> Settings:
    limits, late = _table(table.get("limits", {}), "limits"), _table(table.get("late", {}), "late")
    table["limits"] = _convert(limits, Limits, "[limits]")
    if "late" in table:
        table["late"] = _late_rule(late, "[late]")
    table["term"] = _convert(table.get("term", {}), TermSettings, "[term]")
    table["site"] = _site(table.get("site", {}))
    table["students"] = {
        name: _convert(_undotted(own, f"students.{name}"), StudentSettings, f"[students.{name}]")
        for name, own in _table(table.get("students", {}), "students").items()
    }
    weeks = _table(table.pop("assignments", {}), "assignments")
    settings = _convert(table, Settings, "the top of the file")
    zone = _zone(settings.timezone)
    for name, week in weeks.items():
        where = f"assignments.{name}"
        _inherit(_table(week, where), limits, late, where)
        weeks[name] = _week(week, zone, where)
    return msgspec.structs.replace(settings, timezone=zone.key, assignments=weeks)


def _site(value: object) -> SiteSettings:
    site = _convert(value, SiteSettings, "[site]")
    for key in ("address", "jupyterhub", "colab"):
        typed = getattr(site, key)
        parts = urlsplit(typed)
        if typed and not (parts.scheme in ("http", "https") and parts.hostname):
            raise ValueError(f"site.{key} = {typed!r}: give the whole address, from https:// on.")
    if site.jupyterhub and "/tree" not in unquote(site.jupyterhub):
        raise ValueError(
            f"site.jupyterhub = {site.jupyterhub!r}: give a link that opens the kit's folder: one "
            "from nbgitpuller, or such as https://HUB/hub/user-redirect/lab/tree/student-kit."
        )
    colab = urlsplit(site.colab)
    if site.colab and (colab.hostname != "github.com" or "/" not in colab.path.strip("/")):
        raise ValueError(
            f"site.colab = {site.colab!r}: give the repository that holds the site, as "
            "https://github.com/OWNER/REPOSITORY."
        )
    if not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*", site.language):
        raise ValueError(f'site.language = {site.language!r}: give a code, as "de" or "pt-BR".')
    return site


def _inherit(
    week: dict[str, Any], limits: dict[str, Any], late: dict[str, Any], where: str
) -> None:
    """An assignment's own limits and late rule say only what differs from the course's."""
    if "limits" in week:
        own = _table(week["limits"], f"{where}.limits")
        week["limits"] = _convert(limits | own, Limits, f"[{where}.limits]")
    if "late" in week:
        own = _table(week["late"], f"{where}.late")
        for alternatives in (_WAYS_TO_PENALISE, _CUTOFFS):
            if own.keys() & alternatives:
                late = {key: value for key, value in late.items() if key not in alternatives}
        week["late"] = _late_rule(late | own, f"[{where}.late]")


def _late_rule(table: dict[str, Any], where: str) -> LateRule:
    for alternatives in (_WAYS_TO_PENALISE, _CUTOFFS):
        if len(given := [key for key in alternatives if key in table]) > 1:
            raise ValueError(f"{where} has both {given[0]} and {given[1]}. Keep one.")
    steps = table.get("steps", [])
    if not isinstance(steps, list) or not all(isinstance(step, dict) for step in steps):
        example = "steps = [{hours = 6, percent = 5}, {days = 2, percent = 20}]"
        raise ValueError(f"in {where}, write the steps as: {example}")
    read = [_convert(step, LateStep, f"a step of {where}") for step in steps]
    read.sort(key=lambda step: 24 * step.days + step.hours)
    if [step.percent for step in read] != sorted(step.percent for step in read):
        raise ValueError(f"in {where}, a later step costs less than an earlier one.")
    if read and not (read[0].days or read[0].hours):
        raise ValueError(f"in {where}, each step needs the days or hours up to which it holds.")
    return _convert(table | {"steps": read}, LateRule, where)


def _undotted(value: object, where: str) -> object:
    """TOML splits a bare key at its dots, which makes a.nunez a table inside a table."""
    if isinstance(value, dict) and any(isinstance(inner, dict) for inner in value.values()):
        raise ValueError(f"{where}: put a name that holds a dot in quotes.")
    return value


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
    table = dict(_table(value, where))
    for other, usual in _OTHER_SPELLINGS.items():
        if other in table and usual in known:
            if usual in table:
                raise ValueError(f"{where} has both {usual} and {other}. Keep one.")
            table[usual] = table.pop(other)
    for key in table:
        if key not in known:
            advice = suggest(key, known) or f" The settings there are: {', '.join(known)}."
            raise ValueError(f"{key!r} is not a setting of {where}.{advice}")
    try:
        return msgspec.convert(table, kind, strict=False)  # "10" is 10
    except msgspec.ValidationError as error:
        advice = ' Write "latest" or "best".' if str(error).endswith("$.counts`") else ""
        raise ValueError(f"in {where}: {str(error).replace('`$.', '`')}.{advice}") from error


def _week(value: object, zone: ZoneInfo, where: str) -> WeekSettings:
    table = _table(value, where)
    for key, hour in (("release", time()), ("due", END_OF_DAY)):
        if key in table:
            table[key] = read_moment(table[key], hour, zone, f"{where}.{key}")
    for key in table.keys() & {"extensions", "attempt"}:
        _undotted(_table(table[key], f"{where}.{key}"), f"{where}.{key}")
    for student, given in table.get("extensions", {}).items():
        location = f"{where}.extensions.{student}"
        if type(given) not in (int, float):
            table["extensions"][student] = read_moment(given, END_OF_DAY, zone, location)
        elif not 0 <= given <= 1000:
            raise ValueError(f"{location} = {given}: give 0 to 1000 days, or a date.")
    for student, given in _table(table.get("handed_in", {}), f"{where}.handed_in").items():
        table["handed_in"][student] = _times(given, zone, f"{where}.handed_in.{student}")
    for key in ("excused", "on_time", "accept"):
        if isinstance(table.get(key), str):
            table[key] = [table[key]]
    week = _convert(table, WeekSettings, f"[{where}]")
    if week.release and week.due and week.due < week.release:
        raise ValueError(f"{where} is due before its release. Check both dates.")
    for student, until in week.extensions.items():
        if week.due and isinstance(until, datetime) and until < week.due:
            raise ValueError(f"{where}: the extension for {student} ends before the due date.")
    return week


def _times(value: object, zone: ZoneInfo, where: str) -> datetime | dict[int, datetime]:
    """One time, or a table of times by the number of their attempt."""
    if not isinstance(value, dict):
        return read_moment(value, END_OF_DAY, zone, where)
    if not all(number.isdecimal() for number in value):
        raise ValueError(f"{where}: put a name that holds a dot in quotes.")
    return {int(n): read_moment(v, END_OF_DAY, zone, f"{where}.{n}") for n, v in value.items()}


def read_moment(value: object, hour: time, zone: ZoneInfo, where: str) -> datetime:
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
