"""A sheet of extensions and times for many students, which `course.toml` names as `times`."""

import contextlib
import copy
import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from autograder.errors import CourseError
from autograder.workspace.clock import read_time
from autograder.workspace.settings import DATE_ADVICE, END_OF_DAY, WeekSettings
from autograder.workspace.settings_file import read_moment
from autograder.workspace.table import Table, readings, refuse_respelled_id

_HEADER_WITHIN = 30
# Without case, spaces or punctuation. Of the ways to name a student, the surest comes first.
_STUDENT = (
    *("student", "id", "username", "login", "email", "emailaddress", "mail"),
    *("studentid", "studentnumber", "name", "fullname", "studentname"),
)
_FACTS = {
    "extension": (
        *("extension", "extensions", "extensiondays", "extradays", "days"),
        *("due", "duedate", "newduedate", "deadline", "until", "extendedto", "extensionuntil"),
    ),
    "handed_in": ("handedin", "handedinat", "time", "submitted", "submittedat"),
    "attempt": ("attempt", "attemptnumber"),
}
_YEAR_FIRST = re.compile(r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)\b")
_DAYS = re.compile(r"\+?(\d+(?:[.,]\d+)?) ?(?:d|days?)?", re.IGNORECASE)


def with_times_sheet(week: WeekSettings, root: Path, zone: ZoneInfo) -> WeekSettings:
    """The settings, with the rows of their sheet added. No row may contradict what they say."""
    if not week.times:
        return week
    path = root / week.times
    if not path.is_file():
        raise CourseError(f"course.toml names the sheet {week.times!r}, but there is no {path}.")
    extensions = dict(week.extensions)
    handed_in: dict[str, Any] = copy.deepcopy(week.handed_in)
    for where, student, cells in _rows(path):
        try:
            if text := cells.get("extension"):
                _note(extensions, student, _extension(text, week, zone), student)
            if (text := cells.get("handed_in")) and (attempt := cells.get("attempt")):
                times = handed_in.setdefault(student, {})
                if not (number := _whole_number(attempt)):
                    raise ValueError(f"{attempt!r} is not the number of an attempt.")
                if not isinstance(times, dict):
                    raise ValueError(f"give each of {student}'s times the number of its attempt.")
                _note(times, number, _moment(text, zone), student)
            elif text:
                _note(handed_in, student, _moment(text, zone), student)
        except ValueError as error:
            raise CourseError(f"{where}: {error}") from error
    return msgspec.structs.replace(week, extensions=extensions, handed_in=handed_in)


def _whole_number(text: str) -> int | None:
    with contextlib.suppress(ValueError):
        if (number := float(text.replace(",", "."))).is_integer() and number > 0:
            return int(number)
    return None


def _note(table: dict[Any, Any], key: object, value: object, student: str) -> None:
    if table.setdefault(key, value) != value:
        raise ValueError(
            f"course.toml or an earlier row says otherwise of {student}. Keep one, or number "
            "each Attempt."
        )


def _extension(text: str, week: WeekSettings, zone: ZoneInfo) -> datetime | float:
    if days := _DAYS.fullmatch(text):
        if (number := float(days[1].replace(",", "."))) > 1000:
            raise ValueError(f"{text!r} is neither 0 to 1000 days nor a date. {DATE_ADVICE}")
        return number
    until = _moment(text, zone)
    if week.due and until < week.due:
        raise ValueError(f"the extension to {text} ends before the due date.")
    return until


def _moment(text: str, zone: ZoneInfo) -> datetime:
    text = _YEAR_FIRST.sub(lambda found: f"{found[1]}-{found[2]:0>2}-{found[3]:0>2}", text)
    found: date | None = None
    with contextlib.suppress(ValueError):
        found = date.fromisoformat(text)
    if found is None and (day := read_time(f"{text} 12:00")):
        found = day.date()
    found = found or read_time(text)
    if found is None:
        raise ValueError(f"{text!r} cannot be read as a date for sure. {DATE_ADVICE}")
    return read_moment(found, END_OF_DAY, zone, "the time")


def _rows(path: Path) -> Iterator[tuple[str, str, dict[str, str]]]:
    """Each row's place in the file, its student's name, and its cells by what they say."""
    table, header = _find_header(path)
    headings = list(map(_bare, table.rows[header]))
    naming = [headings.index(heading) for heading in _STUDENT if heading in headings]
    columns = {}
    for fact, spellings in _FACTS.items():
        fitting = [index for index, heading in enumerate(headings) if heading in spellings]
        if len(fitting) > 1:
            both = " and ".join(table.rows[header][index] for index in fitting[:2])
            raise CourseError(f"{path}: the columns {both} say the same thing. Keep one.")
        if fitting:
            columns[fact] = fitting[0]
    for index, heading in enumerate(headings):
        if heading.startswith(("exten", "handed")) and index not in columns.values():
            raise CourseError(
                f"{path}: the column {table.rows[header][index]!r} is not understood. Call it "
                "Extension, with days or dates in it, or Handed in."
            )
    for number, row in enumerate(table.rows[header + 1 :], start=header + 2):
        where = f"{path}, row {number}"
        if any(map(str.strip, row[len(headings) :])):
            raise CourseError(f"{where} has more cells than there are headings. Check its commas.")
        cells = {fact: _cell(row, index) for fact, index in columns.items()}
        student = next(filter(None, (_cell(row, index) for index in naming)), "")
        if not any(cells.values()) or list(map(_bare, row)) == headings:
            continue
        if not student:
            raise CourseError(f"{where} names no student.")
        refuse_respelled_id(student, where)
        yield where, student, cells


def _find_header(path: Path) -> tuple[Table, int]:
    wanted = {*_FACTS["extension"], *_FACTS["handed_in"]}
    found = [
        (table, index)
        for table in readings(path)
        for index, row in enumerate(table.rows[:_HEADER_WITHIN])
        if (headings := set(map(_bare, row))) & wanted and headings.intersection(_STUDENT)
    ]
    if not found:
        raise CourseError(
            f"{path} has no row of headings. It needs a column Student, and a column Extension or "
            "Handed in."
        )
    table, index = found[0]
    if any(other.worksheet != table.worksheet for other, _ in found):
        raise CourseError(f"{path} has several worksheets of times. Keep one.")
    if table.fault:
        raise CourseError(f"{path}: {table.fault}. Save the sheet again.")
    return table, index


def _bare(heading: str) -> str:
    return "".join(filter(str.isalnum, heading[:100].casefold()))


def _cell(row: Sequence[str], index: int) -> str:
    text = " ".join(row[index].split()) if index < len(row) else ""
    return "" if text.casefold() in ("-", "n/a", "na", "#n/a", "none", "null") else text
