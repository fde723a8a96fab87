"""What each LMS says through the interface that they share."""

import pkgutil
from zoneinfo import ZoneInfo

import pytest

from autograder.errors import CourseError
from autograder.lms import systems
from autograder.lms.formats import recognise
from autograder.lms.handin import Context
from autograder.lms.sheets import read_sheet
from autograder.workspace.archive import open_download
from autograder.workspace.settings import Limits, WeekSettings
from autograder.workspace.times_sheet import with_times_sheet
from tests.lms import downloads


def plain(ana, wei):
    return {"ana.ipynb": ana, "wei/ps1.ipynb": wei}


def test_each_module_is_listed_and_found_by_its_stored_name():
    listed = [*systems.SYSTEMS, systems.PLAIN]
    modules = pkgutil.iter_modules(systems.__path__, f"{systems.__name__}.")
    assert sorted(type(lms).__module__ for lms in listed) == sorted(each.name for each in modules)
    assert [systems.lms_named(lms.name) for lms in listed] == listed


@pytest.mark.parametrize(
    ("files", "name", "meanings"),
    [
        (downloads.canvas, "Canvas", ["on time", "late"]),
        (downloads.moodle, "Moodle", ["ask", "ask"]),
        (plain, "", ["unknown", "unknown"]),
    ],
    ids=["canvas", "moodle", "plain"],
)
def test_a_download_without_times_says_what_that_means(tmp_path, files, name, meanings):
    path = downloads.zipped(files("A", "W"), tmp_path / "download.zip")
    with open_download(path, Limits()) as listing:
        context = Context("ps1", ["ps1"], ZoneInfo("UTC"), 50, "download")
        download = recognise(listing.entries, context)
    assert download.lms == name
    assert sorted(handin.missing_time for handin in download.files) == sorted(meanings)


@pytest.mark.parametrize(
    ("text", "name", "titles"),
    [
        (downloads.CANVAS_SHEET, "Canvas", ["Quiz", "ps1"]),
        ("Student,ID,Section,ps1,Final Score\nWei Li,4102,A,,\n", "Canvas", ["ps1"]),
        (downloads.MOODLE_SHEET, "Moodle", ["Grade"]),
        (downloads.BLACKBOARD_SHEET, "Blackboard", ["HW_1"]),
        (downloads.BRIGHTSPACE_SHEET, "Brightspace", ["HW 1"]),
        ("id,section,Assignment: ps1 (Real),Course total\nwli,A,,\n", "", ["ps1"]),
    ],
    ids=["canvas", "canvas with a new column", "moodle", "blackboard", "brightspace", "plain"],
)
def test_a_sheet_is_read_by_its_own_lms(tmp_path, text, name, titles):
    sheet = read_sheet(downloads.saved(text, tmp_path / "sheet.csv"), "ps1")
    assert sheet.lms.name == name
    assert [column.title for column in sheet.layout.mark_columns] == titles


@pytest.mark.parametrize("respelled", ["4.1E+07", "4,10001E+07", "4e+07", "41,000,123"])
def test_an_id_that_a_spreadsheet_respelled_is_refused(tmp_path, respelled):
    text = f"Student ID;Extension\n41000456;1\n{respelled};2\n"
    path = downloads.saved(text, tmp_path / "sheet.csv")
    with pytest.raises(CourseError, match="row 3: a spreadsheet has turned an id"):
        read_sheet(path, "ps1")
    with pytest.raises(CourseError, match="row 3: a spreadsheet has turned an id"):
        with_times_sheet(WeekSettings(times=path.name), tmp_path, ZoneInfo("UTC"))


def test_a_row_of_totals_is_no_student(tmp_path):
    text = "Username,Name,ps1\nwli,Wei Li,3\nsum,Sam Um,4\nTotal:,,7\nAverage,,3.5\n"
    sheet = read_sheet(downloads.saved(text, tmp_path / "sheet.csv"), "ps1")
    assert [row.who.login for row in sheet.rows] == ["wli", "sum"]
