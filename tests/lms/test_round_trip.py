"""Each LMS, from its download to its filled sheet."""

import io
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbconvert.filters import markdown2html_mistune

from tests.active_content import active_parts
from tests.courses import RIGHT
from tests.lms import downloads as lms
from tests.lms.downloads import empty_course, mle  # noqa: F401

pytestmark = pytest.mark.usefixtures("empty_course")
DATES = "[late]\npercent_per_day = 10\n[assignments.ps1]\ndue = 2026-03-02\n"


def round_trip(download, sheet, *options):
    lms.collect(download(lms.notebook(RIGHT), lms.notebook(lms.HALF)), *options)
    assert "mle-course grade ps1" in mle("status")
    mle("grade", "ps1", "--jobs", 1)
    lms.mark_written()
    said = mle("export", "ps1", "--sheet", lms.saved(sheet), "--out", "filled.csv")
    return Path("filled.csv").read_bytes().decode(), said


def packed():
    with zipfile.ZipFile("filled-feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_canvas():
    filled, said = round_trip(lms.canvas, lms.CANVAS_SHEET)
    assert filled == lms.upload(lms.CANVAS_SHEET, 6, 3)
    assert "does not say by how much" in said
    assert "Sam Roe" in said
    assert set(packed()) == {
        "nunezana_4101_880011_feedback.ipynb",
        "liwei_4102_880057_feedback.ipynb",
    }

    # With a late rule, the unknown amount matters. It is not guessed.
    export = "export", "ps1", "--sheet", "sheet.csv", "--out", "filled.csv"
    Path("course.toml").write_text(DATES)
    assert "liwei_4102: time unknown" in mle(*export)
    assert Path("filled.csv").read_bytes().decode() == lms.upload(lms.CANVAS_SHEET, 6, None)
    assert set(packed()) == {"nunezana_4101_880011_feedback.ipynb"}
    Path("course.toml").write_text(f"{DATES}handed_in.4102 = 2026-03-03 08:00:00")
    mle(*export)
    assert Path("filled.csv").read_bytes().decode() == lms.upload(lms.CANVAS_SHEET, 6, 2.7)


def test_moodle():
    Path("course.toml").write_text(DATES)
    filled, said = round_trip(lms.moodle, lms.MOODLE_SHEET)
    assert filled == lms.upload(lms.MOODLE_SHEET, None, None)
    assert "--roster" in said

    lms.collect(lms.moodle(lms.notebook(RIGHT), lms.notebook(lms.HALF)), "--roster", "sheet.csv")
    mle("grade", "ps1", "--jobs", 1)
    mle("export", "ps1", "--sheet", "sheet.csv", "--out", "filled.csv")
    assert Path("filled.csv").read_bytes().decode() == lms.upload(lms.MOODLE_SHEET, 6, 2.4)
    assert "2 days late" in packed()["Wei Li_5502_assignsubmission_file/feedback-ps1.html"]


@pytest.mark.parametrize(
    ("download", "sheet"),
    [
        (lms.blackboard, lms.BLACKBOARD_SHEET),
        (lms.brightspace, lms.BRIGHTSPACE_SHEET),
        (lms.gradescope, lms.CANVAS_SHEET),
    ],
    ids=["blackboard", "brightspace", "gradescope"],
)
def test_downloads_with_times(download, sheet):
    Path("course.toml").write_text(DATES)
    filled, _ = round_trip(download, sheet)
    assert filled == lms.upload(sheet, 6, 2.4)
    assert not Path("filled-feedback.zip").exists()


def test_canvas_feedback_opens_under_the_name_that_it_is_given():
    answers = lms.HALF | {"why": "<script>alert(1)</script>"}
    with zipfile.ZipFile(inner := io.BytesIO(), "w") as archive:
        archive.writestr("ps1.ipynb", lms.notebook(RIGHT))
    download = {
        "nunezana_4101_880011_ps1.ipynb": lms.notebook(answers),
        "nunezana_4101_880012_data.csv": "1,2",
        "liwei_4102_880057_work.zip": inner.getvalue(),
    }
    lms.collect(download)
    mle("grade", "ps1", "--jobs", 1)
    lms.mark_written(0.5)
    lms.gradebook("UPDATE comment SET manual_comment = ?", "Use 2*a*b.\n\nAnd \\(a<b\\).")
    lms.exported()
    with zipfile.ZipFile("marks-feedback.zip") as archive:
        text = archive.read("nunezana_4101_880011_feedback.ipynb").decode()
        zipped = archive.read("liwei_4102_880057_zipped-feedback.zip")
    assert zipfile.ZipFile(io.BytesIO(zipped)).namelist() == ["feedback-ps1.html"]

    notebook = nbformat.reads(text, 4)
    nbformat.validate(notebook)
    assert not any(hidden in text for hidden in ("4711", "8080", "HIDDEN", "model answer"))
    assert answers["mean"] in [cell.source for cell in notebook.cells]
    shown = [markdown2html_mistune(c.source) for c in notebook.cells if c.cell_type == "markdown"]
    assert "2.5 / 6" in shown[0] and "Use 2*a*b." in shown[0] and r"$a\lt b$" in shown[0]
    assert active_parts("".join(shown[1:])) == []
