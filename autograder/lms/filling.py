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
from autograder.lms.export_files import Export, ExportRequest
from autograder.lms.interface import Upload
from autograder.lms.sheets import Row, Sheet
from autograder.wording import count
from autograder.workspace.table import Excerpt, filled, is_workbook, number_text

_EXCUSED = re.compile(r"ex|excused|exempt", re.IGNORECASE)


def choose_column(
    sheet: Sheet, asked: str | None, assignment: str, titles: Mapping[str, Sequence[str]]
) -> Column:
    """The column that was asked for, or is named like the assignment, or is the only one.

    `titles` has the names by which each of the course's assignments is known.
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
        fitting = _named(columns, titles[assignment])
        taken = _slugs([title for names in titles.values() for title in names])
        if not fitting and len(columns) == 1 and slug(columns[0].title) not in taken:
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
    """What to multiply the totals by. Unless the maxima are known to agree, the TA must say."""
    readings = _readings(column.maximum)
    if rescale is False or any(math.isclose(r, maximum, abs_tol=0.005) for r in readings):
        return 1
    where = f"{sheet.table.path}: {column.heading!r}"
    if not column.maximum:
        raise CourseError(
            f"{where} does not say what it is out of. See that the LMS has it out of {maximum:g}, "
            "and add --no-rescale."
        )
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


@dataclass
class Filling:
    """One column of a sheet, and the cells that change as the marks are entered."""

    sheet: Sheet
    column: Column
    scale: float
    rows_of: Mapping[str, Sequence[Row]]  # by student
    maximum: float  # the assignment's, before it is scaled
    _edits: dict[tuple[int, int], float | str] = field(default_factory=dict)
    _marks: dict[str, float] = field(default_factory=dict)  # that were entered, by student
    _written: dict[Row, str] = field(default_factory=dict)  # each row with a mark, and its student

    def excuses(self) -> dict[str, bool]:
        """Whether the column excuses each student."""
        cells = {student: self._cell(rows[0]) for student, rows in self.rows_of.items()}
        return {student: bool(_EXCUSED.fullmatch(cell)) for student, cell in cells.items()}

    def enter(
        self, totals: Mapping[str, Total], comments: Mapping[str, str] | None, done: Export
    ) -> None:
        """Enter the final marks and any comments, and list in `done` whoever needs a look."""
        lms, most = self.sheet.lms, max(_readings(self.column.maximum), default=math.inf)
        kept, changed, skipped, no_row = [], [], [], []
        for student, total in totals.items():
            # Every LMS keeps two decimals. The small addition makes a half round up.
            points = None if total.points is None else round(total.points * self.scale + 1e-9, 2)
            earned = total.state if points is None else number_text(points)
            if student not in self.rows_of:
                no_row.append(f"{student}: {earned}")
            for row in self.rows_of.get(student, []):
                old = self._cell(row)
                old_numbers = _readings(old)
                if _EXCUSED.fullmatch(old) or (points is None and old_numbers):
                    kept.append(f"{student}: {old}")
                elif points is None:
                    continue
                elif why := lms.why_skipped(row.status, old, above_maximum=points > most):
                    skipped.append(f"{student}: {earned}, but {why}")
                else:
                    self._edits[row.index, self.column.index] = self._marks[student] = points
                    self._written[row] = student
                    if old_numbers and points not in old_numbers:
                        changed.append(f"{student}: {old} -> {earned}")
        replaced = [] if comments is None else self._enter_comments(comments)
        matched = {row for student in totals for row in self.rows_of.get(student, [])}
        absent = [row.who.label for row in self.sheet.rows if row not in matched]
        done.lists |= {
            "Left as the sheet had them": kept,
            "Changed from what the sheet had": changed,
            "Comments that replace the sheet's": replaced,
            "On the sheet with no submission found, so left as they were": absent,
            f"Left out, as {lms.name} would skip them, so enter them by hand": skipped,
            "Not found on the sheet for sure, so enter them by hand": no_row,
        }

    def file(self, request: ExportRequest, teams: Sequence[Sequence[str]], done: Export) -> bytes:
        """The file to write. The steps to import it are added to `done`."""
        sheet, out = self.sheet, request.out
        done.summary.append(
            f"Wrote {count(len(self._written), 'mark')} out of {self.maximum * self.scale:g} in "
            f"column {self.column.heading!r} of {out}."
        )
        if request.whole_sheet:
            done.summary.append(
                "Do not upload it: its other cells would undo any grade given since."
            )
            return filled(sheet.table, self._edits, out)

        statuses = {student: row.status for row, student in self._written.items()}
        steps = sheet.lms.import_steps(Upload(out, sheet.table, self._marks, statuses, teams))
        if steps and is_workbook(out):
            steps = ["Its import takes no workbook. Export again, with an --out that ends in .csv."]
        if self._marks:
            done.steps += [(sheet.lms.name, step) for step in steps]
        self._restate_for_import()
        # Only what should change. An import takes any other cell, a blank too, for a new grade.
        rows = [sheet.heading_row, *sorted(row.index for row in self._written)]
        columns = {*(sheet.layout.upload_columns or sheet.layout.roles.values()), self.column.index}
        if request.comments and self.column.comments is not None:
            columns.add(self.column.comments)
        return filled(sheet.table, self._edits, out, Excerpt(rows, sorted(columns)))

    def _cell(self, row: Row) -> str:
        return cell_at(self.sheet.table.rows[row.index], self.column.index)

    def _enter_comments(self, comments: Mapping[str, str]) -> list[str]:
        """Put each student's comments beside their mark. Returns who had others there."""
        table, index = self.sheet.table, self.column.comments
        if index is None:
            raise CourseError(
                f"{table.path} has no column for comments on {self.column.heading!r}. Export it "
                "with one if your LMS can, or leave --comments out: the feedback holds them too."
            )
        replaced = []
        for row, student in self._written.items():
            text = self.sheet.lms.comment_cell(comments[student])
            self._edits[row.index, index] = text
            if cell_at(table.rows[row.index], index) not in ("", "-", text):
                replaced.append(student)
        return replaced

    def _restate_for_import(self) -> None:
        """Spell the rows that have a mark so that the LMS takes them."""
        lms, roles = self.sheet.lms, self.sheet.layout.roles
        for row, student in self._written.items():
            if self._marks[student] == 0:
                self._edits[row.index, self.column.index] = lms.zero
            for role, text in lms.restated_cells(row.status).items():
                self._edits[row.index, roles[role]] = text
