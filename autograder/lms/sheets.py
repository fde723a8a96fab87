"""An LMS's own sheet: who is on each row, and which columns take marks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from unicodedata import normalize

import msgspec

from autograder.errors import CourseError
from autograder.gradebook.students.identity import Identity, slug
from autograder.lms.columns import WORK_ROLES, Header, Layout, Roles, WorkStatus, cell_at
from autograder.lms.interface import Lms
from autograder.lms.systems import PLAIN, SYSTEMS
from autograder.workspace.clock import read_time
from autograder.workspace.table import Table, readings, refuse_respelled_id

HEADER_WITHIN = 30  # rows that are not empty
_COMMON_HEADINGS = {
    "name": "student|name|fullname|studentname",
    "first": "firstname|givenname|vorname|prenom",
    "last": "lastname|surname|familyname|nachname",
    "email": "e?mail(address|adresse)?|adressede(courriel|email)|direcciondecorreo.*",
    "login": "username|login|loginid|netid|anmeldename",
    "number": "studentid|studentnumber|idnumber|sid|userid",
    "group": "group|groupname|team|gruppe|groupe|grupo|gruppo|groep|grupp|grupa",
    # These two are in the file that `nbgrader db student import` takes.
    "folder": "id",
    "lms_user_id": "lmsuserid",
}
_SUMMARY = re.compile("(grand)?totals?|sum|(class)?average|mean|median")
_HEADINGS = [*_COMMON_HEADINGS.items(), *(pair for lms in SYSTEMS for pair in lms.headings.items())]


class Row(msgspec.Struct, frozen=True, omit_defaults=True):
    """One student's row of a sheet."""

    who: Identity
    index: int = 0  # among all of the table's rows
    group: str = ""
    handed_in: str = ""  # as the sheet spells it
    status: WorkStatus = WorkStatus()

    @property
    def time(self) -> datetime | None:
        """When the work came, if the sheet says so and that can be read for sure."""
        return read_time(self.handed_in)


@dataclass(frozen=True)
class Sheet:
    """A table, understood as a list of students."""

    table: Table
    lms: Lms
    layout: Layout
    rows: list[Row]
    heading_row: int  # among all of the table's rows


def read_sheet(path: Path, assignment: str) -> Sheet:
    """Read a roster or a sheet of marks, from whichever LMS it is."""
    sheets = [sheet for table in readings(path) if (sheet := _recognise(table, assignment))]
    if not sheets:
        raise CourseError(
            f"{path} has no row of headings that names students. Give the sheet as your LMS "
            "exports it, or one with a Username or Email column."
        )
    if len(sheets) > 1 and sheets[0].table.worksheet:
        names = ", ".join(sheet.table.worksheet for sheet in sheets)
        raise CourseError(f"{path} has several worksheets of students ({names}). Keep one.")
    # The right separator is the one that gives the most columns.
    sheet = max(sheets, key=lambda sheet: max(map(len, sheet.table.rows)))
    if sheet.table.fault:
        raise CourseError(f"{path}: {sheet.table.fault}. Export the sheet again.")
    if not sheet.rows:
        raise CourseError(f"{path} lists no students. Export the sheet again.")
    return sheet


def _recognise(table: Table, assignment: str) -> Sheet | None:
    empty = _find_headings(table)
    if empty is None:
        return None
    headings, rows = table.rows[empty.heading_row], []
    for index in range(empty.heading_row + 1, len(table.rows)):
        cells = table.rows[index]
        where = f"{table.path}: row {index + 1}"
        if _has_text(cells[len(headings) :]):
            raise CourseError(
                f"{where} has more cells than there are headings, so its columns may have "
                "slipped. Export the sheet again."
            )
        if cells == headings or not _has_text(cells):
            continue
        if row := _read_row(index, where, cells, empty.layout.roles, empty.lms, assignment):
            rows.append(row)
    return replace(empty, rows=rows)


def _has_text(cells: Sequence[str]) -> bool:
    return any(map(str.strip, cells))


def _find_headings(table: Table) -> Sheet | None:
    """The sheet without its students. Its headings are the first row that names the most facts."""
    indexes = [index for index, cells in enumerate(table.rows) if _has_text(cells)]
    rows = [table.rows[index] for index in indexes]
    candidates = []
    for n, index in enumerate(indexes[:HEADER_WITHIN]):
        lms, layout = _read_layout(_header(rows[n], body=rows[n + 1 :]))
        # A group or a first name alone does not tell who a student is.
        if layout.roles.keys() - {"group", "first"}:
            candidates.append(Sheet(table, lms, layout, [], index))
    return max(candidates, key=lambda sheet: len(sheet.layout.roles), default=None)


def _header(cells: Sequence[str], body: Sequence[Sequence[str]]) -> Header:
    headings = [" ".join(normalize("NFKC", cell[:500]).split()) for cell in cells]
    slugs = [slug(heading) for heading in headings]
    roles: dict[str, int] = {}
    for index, heading in enumerate(slugs):
        for role, pattern in _HEADINGS:
            if re.fullmatch(pattern, heading):
                roles.setdefault(role, index)
    return Header(headings, slugs, roles, body)


def _read_layout(header: Header) -> tuple[Lms, Layout]:
    for lms in SYSTEMS:
        if layout := lms.read_layout(header):
            return lms, layout
    return PLAIN, PLAIN.read_layout(header)


def _read_row(
    index: int, where: str, cells: Sequence[str], roles: Roles, lms: Lms, assignment: str
) -> Row | None:
    facts = {role: cell_at(cells, column) for role, column in roles.items()}
    work = {role: facts.pop(role, "") for role in WORK_ROLES}
    filled = [text for text in facts.values() if text]
    if len(filled) == 1 and _SUMMARY.fullmatch(slug(filled[0])):
        return None
    for text in filled:
        refuse_respelled_id(text, where)
    # A number in nbgrader's lms_user_id is kept under the same kind of key as in its gradebook.
    if (lms_user_id := facts.pop("lms_user_id", "")).isdigit():
        facts["canvas"] = lms_user_id
    who = lms.identify(facts, assignment)
    if who is None:
        return None
    # A row with no id is a remark, such as Points Possible, unless the sheet has only names.
    only_names = roles.keys() <= {"name", "first", "last", "group"}
    if who.keys or (only_names and who.name):
        return Row(who, index, work["group"], work["time"], lms.read_status(work))
    return None
