import csv
import io
import os
import shutil
import zipfile
from html import unescape
from pathlib import Path

import openpyxl
import pytest

from tests.courses import REPO, RIGHT, run
from tests.lms import downloads as lms
from tests.lms.downloads import (
    ANA,
    WEI,
    exported,
    graded_course,  # noqa: F401
    mle,
    refusal,
    saved,
)

pytestmark = pytest.mark.usefixtures("graded_course")
EXPORT = "export", "ps1", "--out", "filled.csv", "--sheet"


def filled(sheet, *options, encoding="utf-8"):
    mle(*EXPORT, saved(sheet, encoding=encoding), "--whole-sheet", *options)
    return Path("filled.csv").read_bytes().decode(encoding)


def test_the_plain_table_has_each_question():
    rows, _ = exported()
    assert rows[WEI] == {
        "student": WEI,
        "name": "Wei Li",
        "email": WEI,
        "status": "final",
        "handed_in": "2026-03-04 00:10:00+00:00",
        **{"test_double": "2", "test_mean": "0", "why": "1"},
        **{"score": "3", "late_penalty": "0", "total": "3", "max_score": "6", "note": ""},
    }
    absent = rows["sroe@example.edu"]
    assert (absent["status"], absent["total"], absent["max_score"]) == ("not submitted", "", "6")


def test_what_is_not_final_is_blank_and_listed_and_has_no_page():
    exported()
    lms.mark_written(None)
    Path(f"submitted/{WEI}/ps1/ps1.ipynb").write_text("not a notebook")
    rows, said = exported()
    assert [rows[ANA][c] for c in ("status", "test_mean", "why", "total")] == [
        "unmarked",
        "3",
        "",
        "",
    ]
    assert [rows[WEI][c] for c in ("status", "test_double", "total")] == ["out of date", "", ""]
    assert f"{ANA}: unmarked. Mark why" in said
    assert not Path("marks-feedback.zip").exists()
    assert mle("status").splitlines()[1].split() == ["ps1", *"2101", "mle-course", "grade", "ps1"]

    mle("grade", "ps1", "--jobs", 1)
    assert f"{WEI}: in review" in exported()[1]
    assert filled(lms.MOODLE_SHEET) == lms.MOODLE_SHEET.format("", "")
    assert mle("status").splitlines()[1].split()[:6] == ["ps1", *"2211", "mle-course"]


def test_status_and_the_packed_pages_follow_a_changed_mark():
    assert "mle-course feedback ps1" in mle("status")
    mle("feedback", "ps1")
    assert "mle-course export ps1" in mle("status")
    assert "mle-course export ps1" in mle("status", "ps1")
    lms.mark_written(0.25)
    assert "mle-course feedback ps1" in mle("status")
    exported()
    with zipfile.ZipFile("marks-feedback.zip") as archive:
        assert b"5.25" in archive.read("Ana Núñez_5501_assignsubmission_file/feedback-ps1.html")


def test_a_students_text_stays_text():
    lms.gradebook("UPDATE student SET first_name = '=1+1', last_name = ';@x' WHERE id = ?", ANA)
    assert exported()[0][ANA]["name"] == "'=1+1 ;'@x"
    mle("export", "ps1", "--out", "marks.xlsx")
    row = openpyxl.load_workbook("marks.xlsx").active[2]
    assert (row[1].value, row[1].data_type, row[10].value) == ("=1+1 ;@x", "s", 6)


def test_another_maximum_is_a_question():
    sheet = lms.CANVAS_SHEET.replace("6.00", "100")
    assert "out of 100, but the assignment is out of 6" in refusal(*EXPORT, saved(sheet))
    assert not Path("filled.csv").exists()
    assert filled(sheet, "--rescale") == sheet.format(100, 50)
    assert filled(sheet, "--no-rescale") == sheet.format(6, 3)
    unsure = saved(lms.CANVAS_SHEET.replace("6.00", "1.000"))
    assert "'1.000'" in refusal(*EXPORT, unsure, "--rescale")


def test_a_column_that_states_no_maximum_is_a_question():
    assert "does not say what it is out of" in refusal(*EXPORT, saved(MOODLE_GRADEBOOK))
    assert filled(MOODLE_GRADEBOOK, "--no-rescale") == MOODLE_GRADEBOOK.format(6, 3)


def test_the_maximum_is_found_wherever_the_columns_are():
    rows = csv.reader(io.StringIO(lms.CANVAS_SHEET.replace("6.00", "100")))
    csv.writer(text := io.StringIO()).writerows(row[::-1] for row in rows)
    assert "out of 100" in refusal(*EXPORT, saved(text.getvalue()))


def test_the_column_is_asked_for_when_it_is_not_plain():
    sheet = lms.CANVAS_SHEET.replace("ps1", "Homework 1")
    assert '--column "Homework 1 (7001)"' in refusal(*EXPORT, saved(sheet))
    assert "'Exam'" in refusal(*EXPORT, "sheet.csv", "--column", "Exam")
    assert filled(sheet, "--column", "homework 1") == sheet.format(6, 3)


def test_an_excuse_stays_and_a_changed_mark_is_listed():
    said = mle(*EXPORT, saved(lms.CANVAS_SHEET.format("EX", "2.00")))
    assert Path("filled.csv").read_bytes().decode() == lms.upload(lms.CANVAS_SHEET, None, 3)
    assert f"{WEI}: 2.00 -> 3" in said


def test_namesakes_on_the_sheet_get_nothing():
    sheet = lms.CANVAS_SHEET.replace("Roe, Sam", "Li, Wei").replace("wli", "wei2")
    assert f"by hand (1):\n  {WEI}: 3" in mle(*EXPORT, saved(sheet))
    assert Path("filled.csv").read_bytes().decode() == lms.upload(lms.CANVAS_SHEET, 6, None)


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (lms.MOODLE_SHEET.replace("550", "660"), "another assignment's worksheet"),
        ("Username,ps1 [6] |1\nzed,\n", "Nobody who submitted"),
        ("a,b\n1,2\n", "no row of headings"),
        ("", "no row of headings"),
        ('Identifier,Full name,Grade,Scale\nParticipant 5501,Ana Núñez,,"Fail\nPass"', "in points"),
        ("Username\nwli\n", "no column for points"),
        (lms.CANVAS_SHEET.replace('"Li, Wei"', "Li, Wei").replace("{},\r", ",9\r"), "row 4"),
        (lms.CANVAS_SHEET.replace('Sam"', "Sam"), "line 5"),
        ("PK not a workbook", ".xlsx"),
    ],
    ids=range(9),
)
def test_a_wrong_sheet_is_refused_with_its_cause(sheet, cause):
    assert cause in refusal(*EXPORT, saved(sheet))


GERMAN = (
    "ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Bewertung kann geändert "
    "werden;Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung)\r\n"
    "Teilnehmer/in5501;Ana Núñez;ana+x@example.edu;Abgegeben;{};6,00;Ja;-;-\r\n"
    "Teilnehmer/in5502;Wei Li;wli@example.edu;Abgegeben;{};6,00;Ja;-;-\r\n"
)
MOODLE_GRADEBOOK = (
    'First name,Surname,Institution,Email address,"Assignment: HW 1 (Real)",Course total (Real)\n'
    "Ana,Núñez,,ANA+X@example.edu,{},-\nWei,Li,,wli@example.edu,{},-"
)


@pytest.mark.parametrize(
    ("sheet", "encoding", "point"),
    [
        (GERMAN, "cp1252", ","),
        (MOODLE_GRADEBOOK, "utf-8", "."),
        (lms.BLACKBOARD_SHEET[1:].replace(",", "\t"), "utf-16", "."),
        (f"Marks, spring\r\n\r\n{lms.CANVAS_SHEET.upper()},,,\r\n", "utf-8-sig", "."),
        ("sep=;\n" + lms.BRIGHTSPACE_SHEET.replace(",", ";").replace("#00", ""), "utf-8", ","),
    ],
    ids=["german", "moodle gradebook", "tabs", "title and capitals", "semicolons"],
)
def test_sheets_as_people_save_them(sheet, encoding, point):
    lms.mark_written(0.5)
    assert filled(sheet, "--no-rescale", encoding=encoding) == sheet.format(
        f"5{point}5", f"2{point}5"
    )


def test_a_workbook_is_filled_or_turned_back_into_csv():
    book = openpyxl.Workbook()
    for row in csv.reader(io.StringIO(lms.CANVAS_SHEET.format("", ""))):
        book.active.append(row)
    book.active["B3"], book.active["C3"], book.active["H3"] = 4101, 41, "=F3+G3"
    book.active["C3"].number_format = "0000"
    book.save("sheet.xlsx")
    mle("export", "ps1", "--sheet", "sheet.xlsx", "--out", "filled.xlsx", "--whole-sheet")
    row = openpyxl.load_workbook("filled.xlsx").active[3]
    assert [cell.value for cell in row[5:]] == ["4.50", 6, "=F3+G3"]
    mle(*EXPORT, "sheet.xlsx")
    assert '"Núñez, Ana",4101,0041,a.nunez,Sec 1,6\n' in Path("filled.csv").read_text("utf-8")


def test_canvas_gets_no_cell_that_could_undo_a_grade():
    sheet = (
        "Student,ID,SIS User ID,SIS Login ID,Integration ID,Section,Notes,ps1 (1),Override Score\n"
        "    Manual Posting,,,,,,,Manual Posting,\n    Points Possible,,,,,,,6,\n"
        '"Núñez, Ana",4101,1,a,i1,A,old note,,\n"Li, Wei",4102,2,w,i2,A,,N/A,\n'
    )
    said = mle(*EXPORT, saved(sheet))
    assert Path("filled.csv").read_text() == (
        "Student,ID,SIS User ID,SIS Login ID,Integration ID,Section,ps1 (1)\n"
        '"Núñez, Ana",4101,1,a,i1,A,6\n'
    )
    assert "Wrote 1 mark " in said and f"{WEI}: 3, but the cell says N/A" in said


def test_moodles_gradebook_gets_no_blank():
    mle(*EXPORT, saved(f"{MOODLE_GRADEBOOK}\nSam,Roe,,sroe@example.edu,,-"), "--no-rescale")
    assert Path("filled.csv").read_text() == (
        'First name,Surname,Email address,"Assignment: HW 1 (Real)"\n'
        "Ana,Núñez,ANA+X@example.edu,6\nWei,Li,wli@example.edu,3\n"
    )


@pytest.mark.parametrize("victim", ["marks.csv", "marks-feedback.zip"])
def test_only_what_export_wrote_is_replaced(victim):
    export = "export", "ps1", "--out", "marks.csv"
    Path(victim).write_text("x,y\n1,2\n")
    assert f"{victim} is there already" in refusal(*export)
    assert [path.read_text() for path in Path().glob("marks*")] == ["x,y\n1,2\n"]

    Path(victim).unlink()
    mle(*export)
    shutil.rmtree(".mle-course")
    lms.mark_written(0.5)
    assert exported()[0][ANA]["total"] == "5.5"
    with Path(victim).open("ab") as file:
        file.write(b"A remark by the TA.")
    assert "not as `export` wrote it" in refusal(*export)


def test_the_sheet_is_never_its_own_output():
    mle(*EXPORT, saved(lms.CANVAS_SHEET))
    assert "would replace the sheet" in refusal(*EXPORT, "./filled.csv")


def test_comments_go_where_the_sheet_has_a_column_for_them():
    lms.gradebook(
        "UPDATE comment SET manual_comment = ? "
        "WHERE cell_id IN (SELECT id FROM base_cell WHERE name = 'why')",
        'You need a<b, "Łukasz";=1',
    )
    assert exported("--comments")[0][WEI]["comments"].splitlines()[1:] == [
        "The mean (0 of 3)",
        "- Your answer fails the visible test `assert mean([1, 3]) == 2`.",
        "Why (1 of 1)",
        """- You need a<b, "Łukasz";'=1""",
    ]
    assert "no column for comments" in refusal(*EXPORT, saved(lms.CANVAS_SHEET), "--comments")

    worksheet = saved(lms.MOODLE_SHEET.replace('(grade)"', '(grade)","Feedback comments"'))
    mle(*EXPORT, worksheet)
    assert "Feedback comments" not in Path("filled.csv").read_text()
    mle(*EXPORT, worksheet, "--comments")
    row = next(csv.DictReader(io.StringIO(Path("filled.csv").read_text("utf-8-sig"))))
    assert "a&lt;b" in row["Feedback comments"]
    assert unescape(row["Feedback comments"]).endswith('<br>- You need a<b, "Łukasz";=1')


def test_a_name_that_the_console_cannot_spell_is_escaped():
    sheet = saved(lms.CANVAS_SHEET.replace("Roe, Sam", "Różycki, Łukasz"))
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    said = run(Path(), *EXPORT, sheet, env=environment, encoding="cp1252").stdout
    assert "\\u0141ukasz Ró\\u017cycki" in said


def test_nbgraders_export_gives_our_totals():
    shutil.copy(REPO / "nbgrader_config.py", ".")
    Path("course.toml").write_text("late.percent_per_day = 10\nassignments.ps1.due = 2026-03-02")
    mle("grade", "ps1", "--jobs", 1)
    Path(f"submitted/{ANA}/ps1/ps1.ipynb").write_text("changed since it was graded")
    run(Path(), "export", module="nbgrader")
    columns = "raw_score", "late_submission_penalty", "score", "max_score", "status"
    rows = csv.DictReader(io.StringIO(Path("grades.csv").read_text("utf-8")))
    assert {row["student_id"]: [row[c] for c in columns] for row in rows} == {
        ANA: ["", "", "", "6", "out of date"],
        WEI: ["3", "0.6", "2.4", "6", "final"],
        "sroe@example.edu": ["", "", "", "6", "not submitted"],
    }


def test_with_no_assignment_the_term_is_exported():
    assert "with a total for 2 of 3 students" in mle("export", "--out", "term.csv")
    assert lms.read_table("term.csv")[WEI]["percent"] == "50"
    assert "sheet.csv is there already" in refusal("export", "--out", saved(lms.CANVAS_SHEET))
    assert "name an assignment" in refusal("export", "--out", "term.csv", "--comments")


def test_canvas_must_grade_a_team_individually_if_its_marks_differ():
    def steps(sheet):
        return mle(*EXPORT, saved(sheet)).partition("Next, in Canvas:\n")[2].splitlines()

    assert steps(lms.CANVAS_SHEET)[0].startswith('  1. In Grades, choose "Import": filled.csv.')
    roster = saved(f"Name,Email,Group\nAna Núñez,{ANA},Team\nWei Li,{WEI},Team\n")
    work = {"Team_9_assignsubmission_file/ps1.ipynb": lms.notebook(RIGHT)}
    lms.collect(work, "--roster", roster, "--force")
    mle("grade", "ps1", "--jobs", 1)
    lms.mark_written(0.5)
    assert steps(lms.CANVAS_SHEET)[0].startswith("  1. In Grades")
    first, second, *_ = steps(lms.CANVAS_SHEET.format("", "EX"))
    assert "Each Student Individually" in first and first.endswith(f"{ANA}, {WEI}.")
    assert second.startswith("  2. In Grades")
