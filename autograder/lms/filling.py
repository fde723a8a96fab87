"""Filling one column of the TA's own sheet."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from unicodedata import normalize

from autograder.errors import CourseError
from autograder.gradebook.identity import Identity, match, slug
from autograder.gradebook.totals import Total
from autograder.lms.sheets import Column, Row, Sheet
from autograder.lms.table import number_text

_EXCUSED = re.compile(r"ex|excused|exempt", re.IGNORECASE)


@dataclass
class Filling:
    edits: dict[tuple[int, int], float] = field(default_factory=dict)
    rows: dict[str, Row] = field(default_factory=dict)  # by student
    changed: list[str] = field(default_factory=list)  # marks that replace another
    kept: list[str] = field(default_factory=list)  # what stays in the cell of a submission
    no_row: list[str] = field(default_factory=list)
    no_submission: list[str] = field(default_factory=list)


def choose_column(
    sheet: Sheet, asked: str | None, titles: Sequence[str], others: Sequence[str]
) -> Column:
    """The column that was asked for, or has one of this assignment's `titles`, or is the only one.

    `others` are the titles of other assignments.
    """
    wanted = {slug(title) for title in ([asked] if asked else titles)} - {""}
    fitting = [c for c in sheet.columns if c.heading == asked]
    fitting = fitting or [c for c in sheet.columns if {slug(c.title), slug(c.heading)} & wanted]
    if not asked and not fitting and len(sheet.columns) == 1:
        fitting = [c for c in sheet.columns if slug(c.title) not in set(map(slug, others)) - {""}]
    if len(fitting) == 1:
        return fitting[0]
    if not sheet.columns:
        raise CourseError(
            f"{sheet.table.path} has no column for points. Make the assignment in the LMS, then "
            "export the sheet again with it."
        )
    fault = f"No single column is named {asked!r}" if asked else "Which column takes these marks"
    raise CourseError(
        f"{sheet.table.path}: {fault}{'.' if asked else '?'} Add --column with one of:"
        + "".join(f'\n  --column "{column.heading}"' for column in fitting or sheet.columns)
    )


def scale_for(sheet: Sheet, column: Column, maximum: float, rescale: bool | None) -> float:
    """What to multiply the totals by. Where the maxima differ, the TA must say."""
    readings = _readings(column.maximum)
    if rescale is False or any(math.isclose(r, maximum, abs_tol=0.005) for r in readings):
        return 1
    where = f"{sheet.table.path}: {column.heading!r}"
    if not column.maximum and rescale is None:
        return 1
    if len(readings) != 1 or not (readings[0] and maximum):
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
    thousands = len(decimals) == 3 and len(found[1]) <= 3 and int(whole) > 0
    return [float(f"{whole}.{decimals}"), *[float(whole + decimals)] * thousands]


def fill(
    sheet: Sheet,
    column: Column,
    totals: Mapping[str, Total],
    people: Mapping[str, Identity],
    scale: float,
) -> Filling:
    students, filling = list(totals), Filling()
    rows: dict[Identity, list[Row]] = {}
    for row in sheet.rows:
        rows.setdefault(row.who, []).append(row)
    # Two rows with nothing but the same name may be two people.
    listed = [who for who, same in rows.items() for _ in range(1 if who.keys else len(same))]
    pairs = match([people[student] for student in students], listed)
    _refuse_other_worksheet(sheet, [(people[students[n]], listed[m]) for n, m in pairs.items()])
    for n, (student, total) in enumerate(totals.items()):
        # Every LMS keeps two decimals.
        points = None if total.points is None else round(total.points * scale + 1e-9, 2)
        if n not in pairs:
            earned = total.state if points is None else number_text(points)
            filling.no_row.append(f"{student}: {earned}")
        for row in rows[listed[pairs[n]]] if n in pairs else []:
            filling.rows[student] = row
            old = sheet.cell(row, column)
            if points is None or _EXCUSED.fullmatch(old):
                if _readings(old) or _EXCUSED.fullmatch(old):
                    filling.kept.append(f"{student}: {old}")
                continue
            filling.edits[row.position, column.position] = points
            if _readings(old) and points not in _readings(old):
                filling.changed.append(f"{student}: {old} -> {number_text(points)}")
    taken = set(pairs.values())
    filling.no_submission = [who.label for n, who in enumerate(listed) if n not in taken]
    return filling


def _refuse_other_worksheet(sheet: Sheet, pairs: Sequence[tuple[Identity, Identity]]) -> None:
    """Moodle numbers the participants anew for each assignment."""
    agree = [
        number in ours.values(kind)
        for ours, row in pairs
        for kind, number in row.keys
        if kind.startswith("moodle") and ours.values(kind)
    ]
    if 2 * sum(agree) < len(agree):
        raise CourseError(
            f"{sheet.table.path} numbers the participants otherwise than the download did, so it "
            "is another assignment's worksheet. Download this one's."
        )
