"""The columns of a sheet: which say who a student is, and which take marks."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

Roles = Mapping[str, int]
"""The column of each fact about a student.

A fact is one of `WORK_ROLES`, or an argument of `identity`, such as "name" or "email".
"""

WORK_ROLES = ("group", "time", "status", "due", "editable", "graded")
"""The facts that are about a student's work, and not about who they are."""


@dataclass(frozen=True)
class WorkStatus:
    """What a sheet says of one student's work."""

    text: str = ""  # as the sheet words it
    due: datetime | None = None  # their own due date or the end of their extension
    is_extended: bool = False
    unreadable_date: str = ""
    is_draft: bool = False
    is_locked: bool = False  # the LMS takes no new mark for it
    graded: str = ""  # when the LMS's mark was last changed, as the sheet spells it; or never


@dataclass(frozen=True)
class Column:
    """A column that could take marks."""

    index: int
    heading: str
    title: str  # the heading without the LMS's additions
    maximum: str = ""
    comments: int | None = None  # the column for comments on these marks


@dataclass(frozen=True)
class Layout:
    """What the columns of one sheet are for."""

    roles: Roles
    mark_columns: list[Column]
    upload_columns: Sequence[int] = ()  # what its import needs beside marks; by default, the roles


@dataclass(frozen=True)
class Header:
    """A row that may be a sheet's row of headings, with the rows below it."""

    headings: Sequence[str]
    slugs: Sequence[str]  # the headings without case, accents, spaces or punctuation
    roles: Roles  # as far as the headings alone tell them
    body: Sequence[Sequence[str]]

    def columns_like(self, pattern: re.Pattern[str], maxima: Sequence[str] = ()) -> list[Column]:
        """The columns that have no role, and whose heading fits `pattern`.

        The pattern has a group `title`. A column's maximum is its group `maximum` if there is one,
        and otherwise that column's cell in the row `maxima`.
        """
        columns = []
        for index, heading in enumerate(self.headings):
            found = pattern.fullmatch(heading)
            if found and index not in self.roles.values():
                maximum = found.groupdict().get("maximum") or cell_at(maxima, index)
                columns.append(Column(index, heading, found["title"], maximum))
        return columns


def cell_at(cells: Sequence[str], index: int | None) -> str:
    """The text of one cell. It is empty if the row is too short, or there is no such column."""
    if index is None or index >= len(cells):
        return ""
    return cells[index].strip()
