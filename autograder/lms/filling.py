"""Filling one column of the TA's own sheet."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from unicodedata import normalize

from autograder.errors import CourseError
from autograder.gradebook.students.identity import Identity, match, slug
from autograder.gradebook.term.totals import Total
from autograder.lms.columns import Column, cell_at
from autograder.lms.sheets import Row, Sheet
from autograder.workspace.table import Excerpt, number_text

EXCUSED = re.compile(r"ex|excused|exempt", re.IGNORECASE)


@dataclass
class Filling:
    """The cells to change, and what to tell the TA of those that need a look."""

    edits: dict[tuple[int, int], float | str] = field(default_factory=dict)
    written: dict[int, str] = field(default_factory=dict)  # the student on each row that has a mark
    marks: dict[str, float] = field(default_factory=dict)  # those students' marks
    changed: list[str] = field(default_factory=list)  # marks that replace another
    kept: list[str] = field(default_factory=list)  # what stays in the cell of a submission
    skipped: list[str] = field(default_factory=list)  # marks that the LMS would not take
    no_row: list[str] = field(default_factory=list)
    replaced_comments: list[str] = field(default_factory=list)


def choose_column(
    sheet: Sheet, asked: str | None, titles: Sequence[str], others: Sequence[str]
) -> Column:
    """The column that was asked for, or has one of this assignment's `titles`, or is the only one.

    `others` are the titles of other assignments.
    """
    columns = sheet.layout.mark_columns
    if not columns:
        raise CourseError(
            f"{sheet.table.path} has no column for points. Make the assignment in the LMS, "
            "graded in points, then export the sheet again with it."
        )
    if asked:
        exact = [column for column in columns if column.heading == asked]
        fitting = exact or _named(columns, [asked])
    else:
        fitting = _named(columns, titles)
        if not fitting and len(columns) == 1 and slug(columns[0].title) not in _slugs(others):
            fitting = columns
    if len(fitting) == 1:
        return fitting[0]
    fault = f"No single column is named {asked!r}." if asked else "Which column takes these marks?"
    raise CourseError(
        f"{sheet.table.path}: {fault} Add --column with one of:"
        + "".join(f'\n  --column "{column.heading}"' for column in fitting or columns)
    )


def _named(columns: Sequence[Column], titles: Sequence[str]) -> list[Column]:
    wanted = _slugs(titles)
    return [column for column in columns if _slugs([column.title, column.heading]) & wanted]


def _slugs(titles: Sequence[str]) -> set[str]:
    return {slug(title) for title in titles} - {""}


def scale_for(sheet: Sheet, column: Column, maximum: float, rescale: bool | None) -> float:
    """What to multiply the totals by. Where the maxima differ, the TA must say."""
    readings = _readings(column.maximum)
    if rescale is False or any(math.isclose(r, maximum, abs_tol=0.005) for r in readings):
        return 1
    where = f"{sheet.table.path}: {column.heading!r}"
    if not column.maximum and rescale is None:
        return 1
    if len(readings) != 1 or readings[0] == 0 or maximum == 0:
        raise CourseError(
            f"{where} has no maximum that is plainly a number above 0 ({column.maximum!r}). "
            f"Correct it, or add --no-rescale to write the points out of {maximum:g}."
        )
    if rescale is None:
        raise CourseError(
            f"{where} is out of {readings[0]:g}, but the assignment is out of {maximum:g}. "
            f"Which do you want? Add --rescale for marks out of {readings[0]:g}, "
            "or --no-rescale for the points as they are."
        )
    return readings[0] / maximum


def _readings(text: str) -> list[float]:
    """What a number could mean. 1,000 is a thousand or one."""
    found = re.fullmatch(r"(\d[\d.,' ]*?)(?:[.,](\d+))?", normalize("NFKC", text).strip()[:50])
    if not found:
        return []
    whole, decimals = re.sub(r"\D", "", found[1]), found[2] or "0"
    readings = [float(f"{whole}.{decimals}")]
    could_be_thousands = len(decimals) == 3 and len(found[1]) <= 3 and int(whole) > 0
    if could_be_thousands:
        readings.append(float(whole + decimals))
    return readings


def match_rows(sheet: Sheet, people: Mapping[str, Identity]) -> dict[str, list[Row]]:
    """The rows of each of these students who is on the sheet for sure."""
    rows_of: dict[Identity, list[Row]] = {}
    for row in sheet.rows:
        rows_of.setdefault(row.who, []).append(row)
    listed = []
    for who, rows in rows_of.items():
        if who.keys:
            listed.append(who)
        else:  # Two rows with nothing but the same name may be two people.
            listed.extend(row.who for row in rows)
    students, known = list(people), list(people.values())
    pairs = match(known, listed)
    sheet.lms.check_sheet(sheet.table.path, [(known[n], listed[m]) for n, m in pairs.items()])
    return {students[n]: rows_of[listed[m]] for n, m in pairs.items()}


def fill(
    sheet: Sheet,
    column: Column,
    totals: Mapping[str, Total],
    rows_of: Mapping[str, Sequence[Row]],
    scale: float,
) -> Filling:
    """Work out which cells of `column` get which marks. Nothing is written yet."""
    maximum = max(_readings(column.maximum), default=math.inf)
    filling = Filling()
    for student, total in totals.items():
        # Every LMS keeps two decimals. The small addition makes a half round up.
        points = None if total.points is None else round(total.points * scale + 1e-9, 2)
        if student not in rows_of:
            earned = total.state if points is None else number_text(points)
            filling.no_row.append(f"{student}: {earned}")
        for row in rows_of.get(student, []):
            old = sheet.cell(row, column)
            old_numbers = _readings(old)
            if EXCUSED.fullmatch(old) or (points is None and old_numbers):
                filling.kept.append(f"{student}: {old}")
            elif points is None:
                continue
            elif why := sheet.lms.why_skipped(row.status, old, above_maximum=points > maximum):
                filling.skipped.append(f"{student}: {number_text(points)}, but {why}")
            else:
                filling.edits[row.index, column.index] = points
                filling.written[row.index] = student
                filling.marks[student] = points
                if old_numbers and points not in old_numbers:
                    filling.changed.append(f"{student}: {old} -> {number_text(points)}")
    return filling


def add_comments(
    filling: Filling, sheet: Sheet, column: Column, comments: Mapping[str, str]
) -> int:
    """Put each student's comments beside their mark. Returns the column that they are in."""
    if column.comments is None:
        raise CourseError(
            f"{sheet.table.path} has no column for comments on {column.heading!r}. Export it with "
            "one if your LMS can, or leave --comments out: the feedback holds them too."
        )
    for index, student in filling.written.items():
        text = sheet.lms.comment_cell(comments[student])
        filling.edits[index, column.comments] = text
        if cell_at(sheet.table.rows[index], column.comments) not in ("", "-", text):
            filling.replaced_comments.append(student)
    return column.comments


def restate_for_import(filling: Filling, sheet: Sheet, column: Column) -> None:
    """Spell the rows that have a mark so that the LMS takes them."""
    for row in sheet.rows:
        if row.index not in filling.written:
            continue
        if filling.edits[row.index, column.index] == 0:
            filling.edits[row.index, column.index] = sheet.lms.zero
        for role, text in sheet.lms.restated_cells(row.status).items():
            filling.edits[row.index, sheet.layout.roles[role]] = text


def part_to_upload(sheet: Sheet, filling: Filling, filled_columns: Sequence[int]) -> Excerpt:
    """Only what should change. An import takes any other cell, a blank too, for a new grade."""
    needed = sheet.layout.upload_columns or sheet.layout.roles.values()
    return Excerpt(
        [sheet.heading_row, *sorted(filling.written)], sorted({*needed, *filled_columns})
    )
