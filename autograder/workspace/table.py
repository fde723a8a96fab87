"""A spreadsheet file, read as texts and written back with each cell spelled as it was."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from pathlib import Path
from typing import Any, TypeVar

from autograder.errors import CourseError
from autograder.workspace.settings import MEGABYTE

MAX_MB = 50
MAX_CELLS = 5_000_000
Value = str | float | None
Edits = Mapping[tuple[int, int], float | str]
"""New numbers and texts by row and column, both counted from 0."""


@dataclass(frozen=True)
class Table:
    """One reading of a file, with all that is needed to write it back as it was."""

    path: Path
    rows: list[list[str]]
    worksheet: str = ""  # of an .xlsx file; the fields below are a text file's
    lines: list[str] = field(default_factory=list)  # each row exactly as it was written
    separator: str = ","
    encoding: str = "utf-8"
    bom: str = ""
    fault: str = ""  # why reading stopped early


_Cell = TypeVar("_Cell")


@dataclass(frozen=True)
class Excerpt:
    """Some of a table's rows and columns, counted from 0."""

    rows: Sequence[int]
    columns: Sequence[int]

    def of(self, cells: Sequence[Sequence[_Cell]]) -> list[list[_Cell | str]]:
        """These rows and columns of `cells`. A row that is too short is filled with blanks."""
        chosen = (cells[row] for row in self.rows)
        return [[row[n] if n < len(row) else "" for n in self.columns] for row in chosen]


def readings(path: Path) -> Iterator[Table]:
    """Each way to read the file: by worksheet, or by separator. Headings tell which is right."""
    if not path.is_file():
        raise CourseError(f"There is no file {path}. Give the sheet that your LMS exported.")
    if path.stat().st_size > MAX_MB * MEGABYTE:
        raise CourseError(f"{path} is larger than {MAX_MB} MB. Export a sheet with fewer columns.")
    content = path.read_bytes()
    if content.startswith((b"PK", b"\xd0\xcf\x11\xe0")):
        yield from _worksheets(path)
        return
    from bs4.dammit import EncodingDetector, UnicodeDammit

    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    encoding = decoded.original_encoding or "utf-8"
    _, marked_encoding = EncodingDetector.strip_byte_order_mark(content)
    bom = "\ufeff" if marked_encoding else ""  # to write the file back as it came
    physical = io.StringIO(decoded.unicode_markup or "", newline="").readlines()
    for separator in ",;\t":
        rows, lines, start, fault = [], [], 0, ""
        reader = csv.reader(physical, delimiter=separator, strict=True)
        try:
            for row in reader:
                rows.append(row)
                lines.append("".join(physical[start : reader.line_num]))
                start = reader.line_num
        except csv.Error as error:
            fault = f"line {start + 1} cannot be read ({error})"
        yield Table(path, rows, "", lines, separator, encoding, bom, fault)


def _worksheets(path: Path) -> list[Table]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(info.file_size for info in archive.infolist()) > MAX_MB * MEGABYTE:
                raise ValueError(f"it unpacks to more than {MAX_MB} MB")
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), data_only=True)
        if sum(sheet.max_row * sheet.max_column for sheet in book.worksheets) > MAX_CELLS:
            raise ValueError(f"it has more than {MAX_CELLS:,} cells")
        tables = []
        for sheet in book.worksheets:
            rows = [[_text(cell.value, cell.number_format) for cell in row] for row in sheet.rows]
            tables.append(Table(path, rows, sheet.title))
        return tables
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise CourseError(
            f"{path} cannot be read as an .xlsx workbook ({error}). Save it as CSV or .xlsx."
        ) from error


def _text(value: object, number_format: str) -> str:
    """A cell as text, with the leading zeros that a format such as 0000 shows."""
    if isinstance(value, datetime) and value.time() == time() and "h" not in number_format.lower():
        return value.date().isoformat()  # A workbook stores a date alone as its midnight.
    if isinstance(value, int | float) and re.fullmatch("0+", number_format):
        return f"{value:0{len(number_format)}}"
    return "" if value is None else str(value)


def refuse_respelled_id(text: str, where: str) -> None:
    """Stop at an id that a spreadsheet has saved as 4.1E+07 or 41,000,123. It would fit nobody."""
    if re.fullmatch(r"\d([.,]\d+)?[Ee]\+\d+|\d{1,3}(,\d{3})+", text):
        raise CourseError(
            f"{where}: a spreadsheet has turned an id into the number {text}. Give the file as it "
            "was exported, or format that column as text and enter the ids again."
        )


def is_workbook(path: Path) -> bool:
    """Whether a file of this name is to be written as an Excel workbook."""
    return path.suffix.lower() == ".xlsx"


def filled(table: Table, edits: Edits, out: Path, part: Excerpt | None = None) -> bytes:
    """The table's file, or a part of it, with `edits` made, in the form that `out` is named for."""
    if table.worksheet and is_workbook(out) and part is None:
        return _filled_workbook(table, edits)
    if not (table.worksheet or is_workbook(out)):
        return _filled_text(table, edits, part)
    rows: list[list[Value]] = [list(row) for row in table.rows]
    for (row, column), value in edits.items():
        rows[row] += [None] * (column + 1 - len(rows[row]))
        rows[row][column] = value
    return new_file(part.of(rows) if part else rows, out)


def _filled_text(table: Table, edits: Edits, part: Excerpt | None) -> bytes:
    """A CSV file in which all that was not edited is spelled as before."""
    spelled, ends = zip(*map(_spelled_cells, table.lines, table.rows), strict=True)
    point = _decimal_mark(table)
    for (row, column), value in edits.items():
        cells = spelled[row]
        cells.extend([""] * (column + 1 - len(cells)))
        text = _csv_cell(value)
        if not isinstance(value, str):
            text = text.replace(".", point)
        has_special = any(sign in text for sign in (table.separator, '"', "\r", "\n"))
        if has_special or cells[column].startswith('"'):
            text = '"' + text.replace('"', '""') + '"'
        cells[column] = text
    if part:
        spelled, ends = tuple(part.of(spelled)), tuple(ends[row] for row in part.rows)
    lines = (table.separator.join(cells) + end for cells, end in zip(spelled, ends, strict=True))
    return (table.bom + "".join(lines)).encode(table.encoding, "xmlcharrefreplace")


def _filled_workbook(table: Table, edits: Edits) -> bytes:
    """The whole workbook, with its formulas and formats."""
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(table.path.read_bytes()), rich_text=True)
    for (row, column), value in edits.items():
        _set(book[table.worksheet].cell(row + 1, column + 1), value)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def number_text(number: float) -> str:
    """Spell a number with at most six decimals, and no zeros at their end."""
    return f"{number:.6f}".rstrip("0").rstrip(".")


def _decimal_mark(table: Table) -> str:
    """The decimal mark that most of the table's numbers have."""
    numbers = (re.fullmatch(r"\d+([.,])\d\d?", cell.strip()) for row in table.rows for cell in row)
    marks = [number[1] for number in numbers if number]
    if marks.count(",") == marks.count("."):
        # Where Excel separates cells with ";", it reads 8.5 as 8 May.
        return "," if table.separator == ";" else "."
    return max(",.", key=marks.count)


def _spelled_cells(line: str, values: Sequence[str]) -> tuple[list[str], str]:
    """A row's cells with their own quoting, which LMSs mind, and the end of its line."""
    cells, start = [], 0
    for value in values:
        width = len(value)
        if line.startswith('"', start):
            width += 2 + value.count('"')  # Quotes surround it, and those inside are doubled.
        cells.append(line[start : start + width])
        start += width + 1
    return cells, line[max(start - 1, 0) :]


def new_file(rows: Sequence[Sequence[Value]], out: Path) -> bytes:
    """A CSV file or, if `out` is named so, a workbook. No text in it can become a formula."""
    if is_workbook(out):
        return _new_workbook(rows)
    text = io.StringIO()
    csv.writer(text).writerows([_csv_cell(value) for value in row] for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")  # without a BOM, Excel garbles accents


def _csv_cell(value: Value) -> str:
    if not isinstance(value, str):
        return "" if value is None else number_text(value)
    if re.fullmatch(r"-[\d.]*", value):  # Moodle's dash for "none", or a number
        return value
    # Excel starts a cell at each semicolon where that is the usual separator.
    return re.sub(r"(^|;)(?=\s*[=+\-@])", r"\1'", value)


def _new_workbook(rows: Sequence[Sequence[Value]]) -> bytes:
    import openpyxl

    book = openpyxl.Workbook()
    for n, row in enumerate(rows, 1):
        for m, value in enumerate(row, 1):
            _set(book.worksheets[0].cell(n, m), value)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def _set(cell: Any, value: Value) -> None:
    """Write a workbook's cell. A text stays text, though it starts like a formula."""
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if isinstance(value, str) and value:
        cell.value = ILLEGAL_CHARACTERS_RE.sub("", value)
        cell.data_type = "s"
    elif value != "":
        cell.value = value
