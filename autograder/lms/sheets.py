"""An LMS's own sheet: who is on each row, and which columns take marks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

import msgspec

from autograder.errors import CourseError
from autograder.gradebook.identity import Identity, identity, slug
from autograder.lms.table import Table, readings

HEADER_WITHIN = 30  # rows that are not empty
_HEADINGS = {
    "name": "student|name|fullname|studentname",
    "first": "firstname|givenname|vorname|prenom",
    "last": "lastname|surname|familyname|nachname",
    "email": "e?mail(address|adresse)?|adressede(courriel|email)|direcciondecorreo.*",
    "login": "username|login|(sis)?loginid|netid|anmeldename",
    "number": "sisuserid|studentid|studentnumber|orgdefinedid|idnumber|sid|userid",
    "canvas": "canvasuserid",
    "folder": "id",  # as in the file that `nbgrader db student import` takes
    "lms": "lmsuserid",
    "group": "group|groupname|team|gruppe|groupe|grupo",
}
_NEVER_MARKS = re.compile(
    "institution|department|section|lastaccess|availability|childcourseid|endoflineindicator"
    "|coursetotal.*|lastdownloaded.*|.*feedback|.*percentage|.*letter|"
)
_CANVAS_COLUMN = re.compile(r"(?P<title>.*?)\s*\(\d+\)")
_BLACKBOARD_COLUMN = re.compile(
    r"(?P<title>.*?)\s*(\[[^\[\]\d]*(?P<maximum>\d[\d.,]*)[^\[\]]*\])?\s*\|\d+"
)
_BRIGHTSPACE_COLUMN = re.compile(
    r"(?P<title>.*?) Points Grade\s*(<.*?MaxPoints:\s*(?P<maximum>[\d.,]+).*>|<.*>)?", re.I
)
_MOODLE_COLUMN = re.compile(r"(\w+: )?(?P<title>.*?)( \(Real\))?", re.I)


class Row(msgspec.Struct, frozen=True, omit_defaults=True):
    who: Identity
    position: int = 0
    group: str = ""
    handed_in: str = ""  # as the Moodle worksheet spells it


@dataclass(frozen=True)
class Column:
    position: int
    heading: str
    title: str  # the heading without the LMS's additions
    maximum: str = ""


@dataclass(frozen=True)
class Sheet:
    table: Table
    lms: str
    rows: list[Row]
    columns: list[Column]  # those that could take this assignment's marks

    def cell(self, row: Row, column: Column) -> str:
        return _at(self.table.rows[row.position], column.position)


def read_sheet(path: Path, assignment: str) -> Sheet:
    sheets = [sheet for table in readings(path) if (sheet := _recognise(table, assignment))]
    if not sheets:
        raise CourseError(
            f"{path} has no row of headings that names students. Give the sheet as Canvas, Moodle, "
            "Blackboard or Brightspace exports it, or one with a Username or Email column."
        )
    if len(sheets) > 1 and sheets[0].table.worksheet:
        names = ", ".join(sheet.table.worksheet for sheet in sheets)
        raise CourseError(f"{path} has several worksheets of students ({names}). Keep one.")
    sheet = max(sheets, key=lambda sheet: max(map(len, sheet.table.rows)))
    if sheet.table.fault:
        raise CourseError(f"{path}: {sheet.table.fault}. Export the sheet again.")
    if not sheet.rows:
        raise CourseError(f"{path} lists no students. Export the sheet again.")
    return sheet


def _at(cells: Sequence[str], position: int | None) -> str:
    return cells[position].strip() if position is not None and position < len(cells) else ""


def _recognise(table: Table, assignment: str) -> Sheet | None:
    used = [(position, row) for position, row in enumerate(table.rows) if any(map(str.strip, row))]
    candidates = []
    for n, (_, cells) in enumerate(used[:HEADER_WITHIN]):
        headings = [" ".join(normalize("NFKC", cell[:500]).split()) for cell in cells]
        lms, roles, columns = _layout(headings, [row for _, row in used[n + 1 :]])
        if roles.keys() - {"group", "first"}:
            candidates.append((len(roles), -n, lms, roles, columns))
    if not candidates:
        return None
    *_, before, lms, roles, columns = max(candidates, key=lambda candidate: candidate[:2])
    (_, header), *body = used[-before:]
    rows = []
    for position, cells in body:
        if any(map(str.strip, cells[len(header) :])):
            raise CourseError(
                f"{table.path}: row {position + 1} has more cells than there are headings, so its "
                "columns may have slipped. Export the sheet again."
            )
        if cells != header and (row := _row(position, cells, roles, lms, assignment)):
            rows.append(row)
    return Sheet(table, lms, rows, columns)


def _layout(
    headings: Sequence[str], body: Sequence[Sequence[str]]
) -> tuple[str, dict[str, int], list[Column]]:
    """The LMS, the place of each fact about a student, and the columns for marks."""
    slugs = [slug(heading) for heading in headings]
    roles: dict[str, int] = {}
    for position, heading in enumerate(slugs):
        for role, pattern in _HEADINGS.items():
            if re.fullmatch(pattern, heading):
                roles.setdefault(role, position)

    def columns(pattern: re.Pattern[str], maxima: Sequence[str] = ()) -> list[Column]:
        return [
            Column(n, found[0], found["title"], found.groupdict().get("maximum") or _at(maxima, n))
            for n, heading in enumerate(headings)
            if n not in roles.values()
            and not _NEVER_MARKS.fullmatch(slugs[n] if pattern is _MOODLE_COLUMN else "-")
            and (found := pattern.fullmatch(heading))
        ]

    if worksheet := _moodle_worksheet(headings, slugs, roles, body):
        return worksheet
    if "folder" in roles and "section" in slugs and (slugs[0] != "id" or "student" in slugs):
        roles["canvas"] = roles.pop("folder")
        points = next((row for row in body[:5] if "pointspossible" in map(slug, row)), [])
        found = columns(_CANVAS_COLUMN, points) or [
            column
            for column in columns(_MOODLE_COLUMN, points)
            if column.position > slugs.index("section")
            and not re.search("(current|final)(score|grade|points)", slugs[column.position])
        ]
        return "Canvas", roles, found
    if found := columns(_BLACKBOARD_COLUMN):
        # Its first three columns are fixed, in whatever language.
        found = [column for column in found if "up to" not in column.heading.lower()]  # totals
        return (
            "Blackboard",
            roles if "login" in roles else {"last": 0, "first": 1, "login": 2},
            found,
        )
    if (found := columns(_BRIGHTSPACE_COLUMN)) or "endoflineindicator" in slugs:
        return "Brightspace", roles, found
    return "", roles, columns(_MOODLE_COLUMN)


def _moodle_worksheet(
    headings: Sequence[str],
    slugs: Sequence[str],
    roles: dict[str, int],
    body: Sequence[Sequence[str]],
) -> tuple[str, dict[str, int], list[Column]] | None:
    """Its headings are translated. In any language two of them read "Last modified (...)"."""
    stems = [
        found and slug(found[1]) for found in map(re.compile(r"(.+)\(\D+\)").fullmatch, headings)
    ]
    dated = next((n for n in range(4, len(stems) - 1) if stems[n] and stems[n] == stems[n + 1]), 0)
    first = next((n for n, heading in enumerate(headings) if heading), 0)
    if "identifier" in slugs and "grade" in slugs:
        positions = {heading: position for position, heading in enumerate(slugs)}
        first, grade, maximum = (
            positions["identifier"],
            positions["grade"],
            positions.get("maximumgrade"),
        )
        roles = roles | {"time": positions.get("lastmodifiedsubmission", len(slugs))}
    elif (
        dated
        and body
        and re.fullmatch(r"\D+\d+", _at(body[0], first))
        and "@" not in body[0][first]
    ):
        named = slug(headings[dated + 1].rpartition("(")[2])
        grade = slugs.index(named) if named in slugs else dated - 3
        maximum = grade + 1
        roles = {role: position for role, position in roles.items() if position != first} | {
            "time": dated
        }
        for position in range(first + 2, grade):
            if "@" in _at(body[0], position):
                roles |= {"name": first + 1, "email": position}
    else:
        return None
    limit = next((text for row in body if (text := _at(row, maximum))), "")
    column = Column(grade, headings[grade], headings[grade], limit)
    return "Moodle", roles | {"moodle": first}, [column]


def _row(
    position: int, cells: Sequence[str], roles: dict[str, int], lms: str, assignment: str
) -> Row | None:
    facts = {role: _at(cells, column) for role, column in roles.items()}
    group, time, lms_id = (facts.pop(role, "") for role in ("group", "time", "lms"))
    if lms_id.isdigit():
        facts["canvas"] = lms_id
    if participant := re.search(r"\d+$", facts.pop("moodle", "")[-30:]):
        facts[f"moodle/{assignment}"] = participant[0]
    who = identity(**facts)
    if lms == "Canvas" and who.name == "Test Student" and not facts.get("number"):
        return None
    # A row with no id is a remark, such as Points Possible, unless the sheet has only names.
    only_names = not roles.keys() - {"name", "first", "last", "group"}
    return Row(who, position, group, time) if who.keys or (only_names and who.name) else None
