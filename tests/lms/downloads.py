"""Simulated downloads and sheets, laid out as each LMS lays them out, and a course to take them."""

import contextlib
import csv
import functools
import io
import shutil
import sqlite3
import tempfile
import zipfile
from pathlib import Path

import nbformat
import pytest
from typer.testing import CliRunner

from autograder.cli import app
from autograder.errors import CourseError
from autograder.gradebook.opening.database import reading, transaction
from autograder.gradebook.students.attempts import load_histories
from autograder.workspace.course import open_course
from tests import courses

HALF = {**courses.RIGHT, "mean": "def mean(x):\n    return 0"}  # 2 of the 5 automatic points
CANVAS_SHEET = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7000),ps1 (7001),Current Score\r\n"
    "    Points Possible,,,,,5.00,6.00,(read only)\r\n"
    '"Núñez, Ana",4101,0041,a.nunez,"Sec 1",4.50,{},90\r\n'
    '"Li, Wei",4102,0042,wli,Sec 1,,{},\r\n'
    '"Roe, Sam",4103,0043,sroe,Sec 2,EX,,\r\n'
)
MOODLE_SHEET = (
    '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade",'
    '"Grade can be changed","Last modified (submission)","Last modified (grade)"\n'
    '"Participant 5501","Ana Núñez",ana+x@example.edu,Submitted,{},6.00,Yes,'
    '"Monday, 2 March 2026, 9:05 PM",-\n'
    '"Participant 5502","Wei Li",wli@example.edu,Submitted,{},6.00,Yes,'
    '"Wednesday, 4 March 2026, 12:10 AM",-\n'
    '"Participant 5503","Sam Roe",sroe@example.edu,"No submission",,6.00,Yes,-,-\n'
)
BLACKBOARD_SHEET = (
    '\ufeff"Last Name","First Name","Username","Student ID","Total [Total Pts: up to 6 Score] |9",'
    '"HW_1 [Total Pts: 6 Score] |90001"\n'
    '"Núñez","Ana","a.nunez","0041","","{}"\n'
    '"Li","Wei","w_li","0042","","{}"\n'
    '"Roe","Sam","sroe","0043","",""\n'
)
BRIGHTSPACE_SHEET = (
    "OrgDefinedId,Username,Last Name,First Name,"
    "HW 1 Points Grade <Numeric MaxPoints:6 Weight:5>,End-of-Line Indicator\r\n"
    "#0041,#a.nunez,Núñez,Ana,{},#\r\n"
    "#0042,#wli,Li,Wei,{},#\r\n"
    "#0043,#sroe,Roe,Sam,,#\r\n"
)
# What goes back to each, with the marks of Ana and Wei.
UPLOADS = {
    CANVAS_SHEET: (
        "Student,ID,SIS User ID,SIS Login ID,Section,ps1 (7001)\r\n"
        '"Núñez, Ana",4101,0041,a.nunez,"Sec 1",{}\r\n'
        '"Li, Wei",4102,0042,wli,Sec 1,{}\r\n'
    ),
    MOODLE_SHEET: MOODLE_SHEET.partition('"Participant 5503"')[0],
    BLACKBOARD_SHEET: (
        '\ufeff"Last Name","First Name","Username","Student ID",'
        '"HW_1 [Total Pts: 6 Score] |90001"\n'
        '"Núñez","Ana","a.nunez","0041","{}"\n'
        '"Li","Wei","w_li","0042","{}"\n'
    ),
    BRIGHTSPACE_SHEET: (
        "OrgDefinedId,Username,HW 1 Points Grade <Numeric MaxPoints:6 Weight:5>,"
        "End-of-Line Indicator\r\n#0041,#a.nunez,{},#\r\n#0042,#wli,{},#\r\n"
    ),
}


def upload(sheet, *marks):
    """The file that `export` makes of a sheet. A student whose mark is None has no row."""
    headings, *rows = UPLOADS[sheet].splitlines(keepends=True)
    kept = (row.format(mark) for row, mark in zip(rows, marks, strict=True) if mark is not None)
    return headings + "".join(kept)


def canvas(ana, wei):
    return {"nunezana_4101_880011_ps1.ipynb": ana, "liwei_LATE_4102_880057_ps1-1.ipynb": wei}


def moodle(ana, wei):
    return {
        "Ana Núñez_5501_assignsubmission_file/ps1.ipynb": ana,
        "Wei Li_5502_assignsubmission_file_/ps1.ipynb": wei,
    }


def blackboard_attempt(name, login, stamp, notebook, zone="UTC"):
    prefix = f"HW_1_{login}_attempt_{stamp}"
    receipt = f"Name: {name} ({login})\nAssignment: HW_1\nDate Submitted: March 9:05:33 PM {zone}\n"
    return {f"{prefix}.txt": receipt, f"{prefix}_ps1.ipynb": notebook}


def blackboard(ana, wei):
    return {
        **blackboard_attempt("Ana Núñez", "a.nunez", "2026-03-02-21-05-00", ana),
        **blackboard_attempt("Ana Núñez", "a.nunez", "2026-03-01-09-00-00", wei),
        **blackboard_attempt("Wei Li", "w_li", "2026-03-04-00-10-00", wei),
    }


def brightspace(ana, wei):
    return {
        "HW/70011-30055 - Ana Núñez - Mar 2, 2026 905 PM/ps1.ipynb": ana,
        "HW/70011-30055 - Ana Núñez - Mar 2, 2026 1105 AM/ps1.ipynb": wei,
        "HW/70012-30055 - wli Wei Li - Mar 4, 2026 1210 AM - ps1.ipynb": wei,
        "HW/index.html": "<html></html>",
    }


def gradescope(ana, wei):
    index = """---
submission_1:
  :submitters:
  - {":name": Ana Núñez, ":sid": 0041, ":email": ana@example.edu}
  :created_at: 2026-03-02 16:05:00.000000000 -05:00
submission_2:
  :submitters:
  - :name: Wei Li
    :sid: '0042'
    :email: wli@example.edu
  :created_at: 2026-03-04 00:10:00.000000000 Z
"""
    files = {"submission_metadata.yml": index}
    files |= {"submission_1/ps1.ipynb": ana, "submission_2/ps1.ipynb": wei}
    return {f"assignment_7_export/{name}": content for name, content in files.items()}


def zipped(files, name="download.zip"):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for entry, content in files.items():
            archive.writestr(entry, content)
    return name


def saved(text, name="sheet.csv", encoding="utf-8"):
    Path(name).write_bytes(text.replace("{}", "").encode(encoding))
    return name


def mle(*arguments):
    """Run a command in this process, which saves starting Python."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def refusal(*arguments):
    with pytest.raises(CourseError) as caught:
        mle(*arguments)
    return str(caught.value)


def collect(files, *options):
    return mle("collect", "ps1", zipped(files), *options)


def submitted(assignment="ps1"):
    """The text of every file in `submitted/`, by student and name."""
    return {
        folder.parent.name: {
            path.relative_to(folder).as_posix(): path.read_text()
            for path in folder.rglob("*")
            if path.is_file()
        }
        for folder in Path("submitted").glob(f"*/{assignment}")
    }


def notebook(answers):
    return nbformat.writes(courses.released(Path.cwd(), answers))


def gradebook(statement, *values):
    with contextlib.closing(sqlite3.connect("gradebook.db")) as db, db:
        return db.execute(statement, values).fetchall()


def mark_written(score=1):
    """Give everyone this mark for the written answer, as formgrader stores one."""
    gradebook(
        "UPDATE grade SET manual_score = ?, needs_manual_grade = 0 "
        "WHERE cell_id IN (SELECT id FROM base_cell WHERE name = 'why')",
        score,
    )


def exported(*options):
    """The rows of the plain table, by student, and what the command printed."""
    said = mle("export", "ps1", "--out", "marks.csv", *options)
    return read_table("marks.csv"), said


def read_table(name):
    rows = csv.DictReader(io.StringIO(Path(name).read_text("utf-8-sig")))
    return {row["student"]: row for row in rows}


@functools.cache
def _template(graded):
    """Made once, since a gradebook and a round of grading take seconds."""
    folder = tempfile.TemporaryDirectory()
    root = Path(folder.name)
    with contextlib.chdir(root):
        if graded:
            shutil.copytree(_template(False).name, root, dirs_exist_ok=True)
            collect(
                moodle(notebook(courses.RIGHT), notebook(HALF)), "--roster", saved(MOODLE_SHEET)
            )
            mle("grade", "ps1", "--jobs", 1)
            mark_written()
        else:
            courses.write_source(root)
            courses.released(root)
            with transaction(open_course(root)):
                pass
    return folder


def _enter_copy(graded, tmp_path, monkeypatch):
    shutil.copytree(_template(graded).name, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def empty_course(tmp_path, monkeypatch):
    """Work in a plain nbgrader course with one assignment, ps1, worth 6."""
    _enter_copy(False, tmp_path, monkeypatch)


ANA, WEI = "ana+x@example.edu", "wli@example.edu"


@pytest.fixture
def graded_course(tmp_path, monkeypatch):
    """From Moodle: Ana has 6 points, of 2 March 21:05, and Wei has 3, of 4 March 00:10."""
    _enter_copy(True, tmp_path, monkeypatch)


def kept():
    """The notebooks of the attempts other than each student's latest."""
    with reading(open_course()) as db:
        histories = load_histories(db, "ps1")
    return sorted(
        path.read_text()
        for student, history in histories.items()
        for attempt in history.earlier
        for path in Path("attempts/ps1", student, str(attempt.number)).glob("*.ipynb")
    )
