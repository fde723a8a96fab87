"""What Moodle's worksheet says beside marks: more time, drafts and locks."""

import csv
import io
import os
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.courses import RIGHT
from tests.lms import downloads as lms
from tests.lms.downloads import ANA, WEI, exported, graded_course, mle, saved  # noqa: F401

EXPORT = "export", "ps1", "--out", "filled.csv", "--sheet"
ENGLISH = (
    "Identifier,Full name,Email address,Status,Allow submissions from,Due date,Cut-off date,Grade,"
    "Maximum Grade,Grade can be changed,Last modified (submission),Online text,"
    "Last modified (grade),Feedback comments\n"
    'Participant 5501,Ana Núñez,ana+x@example.edu,Submitted,-,"Monday, 2 March 2026, 11:59 PM",-,,'
    '6.00,Yes,"Monday, 2 March 2026, 9:05 PM",,-,\n'
    'Participant 5502,Wei Li,wli@example.edu,"{status}",-,"{due}",-,,'
    '6.00,{editable},"Wednesday, 4 March 2026, 12:10 AM",<p>See my file.</p>,-,\n'
)
GERMAN = (
    "ID,Vollständiger Name,E-Mail-Adresse,Status,Abgabebeginn,Fälligkeitsdatum,"
    "Letzte Abgabemöglichkeit,Bewertung,Bestwertung,Bewertung kann geändert werden,"
    "Zuletzt geändert (Abgabe),Texteingabe online,Zuletzt geändert (Bewertung),"
    "Feedback als Kommentar\n"
    'Teilnehmer/in5501,Ana Núñez,ana+x@example.edu,Abgegeben,-,-,-,,"6,00",Ja,'
    '"Montag, 2. März 2026, 21:05",,-,\n'
    'Teilnehmer/in5502,Wei Li,wli@example.edu,"{status}",-,"{due}",-,,"6,00",{editable},'
    '"Mittwoch, 4. März 2026, 00:10",<p>Siehe Datei.</p>,-,\n'
)
EXTENDED = "Submitted for grading - Extension granted until: Thursday, 5 March 2026, 11:59 PM"


@pytest.fixture(autouse=True)
def with_a_late_rule(graded_course):  # noqa: F811
    """Wei handed in two days late."""
    rule = "[late]\npercent_per_day = 10\n[assignments.ps1]\ndue = 2026-03-02\n"
    Path("course.toml").write_text(rule)


def worksheet(form=ENGLISH, status="Submitted", due="-", editable="Yes"):
    return saved(form.format(status=status, due=due, editable=editable))


def collect(sheet, *options):
    download = lms.moodle(lms.notebook(RIGHT), lms.notebook(lms.HALF))
    return lms.collect(download, "--roster", sheet, *options)


def uploaded():
    rows = csv.DictReader(io.StringIO(Path("filled.csv").read_text()))
    return [row.get("Grade") or row["Bewertung"].replace(",", ".") for row in rows]


@pytest.mark.parametrize(
    ("form", "status", "due", "mark"),
    [
        (ENGLISH, "Submitted for grading - 1 day 11 mins late", "-", "2.4"),
        (ENGLISH, EXTENDED, "Monday, 2 March 2026, 11:59 PM", "3"),
        (ENGLISH, "Submitted for grading", "Tuesday, 3 March 2026, 11:59 PM", "2.7"),
        (GERMAN, "Abgegeben", "-", "2.4"),
        (GERMAN, "Abgegeben - Abgabe möglich bis: Freitag, 6. März 2026, 12:00", "-", "3"),
        (GERMAN, "Abgegeben", "Dienstag, 3. März 2026, 23:59", "2.7"),
    ],
    ids=range(6),
)
def test_a_worksheet_given_only_to_export_gives_more_time(form, status, due, mark):
    mle(*EXPORT, worksheet(form, status, due))
    assert uploaded() == ["6", mark]
    assert exported()[0][WEI]["total"] == mark


def test_an_older_worksheet_takes_no_time_away():
    assert f"Extended in the LMS (1):\n  {WEI}: until 2026-03-05" in collect(
        worksheet(status=EXTENDED)
    )
    assert exported()[0][WEI]["total"] == "3"
    assert "earlier sheet, which stands" in mle(*EXPORT, worksheet())
    assert uploaded() == ["6", "3"]
    collect(worksheet(), "--force")
    assert exported()[0][WEI]["total"] == "2.4"


def test_a_date_that_could_be_two_days_is_named():
    sheet = worksheet(due="05/03/2026 23:59")
    assert "'05/03/2026 23:59' of Wei Li" in lms.refusal(*EXPORT, sheet)
    download = lms.zipped(lms.moodle("A", "W"))
    assert "cannot be read for sure" in lms.refusal("collect", "ps1", download, "--roster", sheet)
    Path("course.toml").unlink()
    assert f"{WEI}: 05/03/2026 23:59" in mle(*EXPORT, sheet)


@pytest.mark.parametrize(
    ("form", "draft", "no"),
    [(ENGLISH, "Draft (not submitted)", "No"), (GERMAN, "Entwurf (nicht abgegeben)", "Nein")],
    ids=["English", "German"],
)
def test_drafts_and_locked_grades_are_named(form, draft, no):
    sheet = worksheet(form, draft, editable=no)
    assert f"graded as they are (1):\n  {WEI}" in collect(sheet)
    said = mle(*EXPORT, sheet)
    assert f"graded as they are (1):\n  {WEI}" in said
    assert f"{WEI}: 2.4, but the grade is locked" in said
    assert uploaded() == ["6"]


def test_a_mark_above_the_maximum_is_named():
    lms.mark_written(1.5)
    assert f"{ANA}: 6.5, but it is above the maximum" in mle(*EXPORT, worksheet())
    assert uploaded() == ["2.8"]


def test_an_extension_counts_for_someone_who_has_yet_to_submit():
    extended = '"No submission - Extension granted until: Friday, 1 March 2999, 9:00 AM"'
    mle(*EXPORT, saved(lms.MOODLE_SHEET.replace('"No submission"', extended)))
    assert "they have until 2999-03-01 09:00" in mle("export", "--out", "term.csv")


def steps_in(said):
    return said.partition("Next, in Moodle:\n")[2].splitlines()


def test_the_steps_put_the_worksheet_before_the_zip():
    worksheet_step, confirm, setting, zip_step = steps_in(mle(*EXPORT, worksheet()))
    assert worksheet_step.endswith('"Upload grading worksheet": filled.csv.')
    assert "0.000001" not in confirm and "Feedback files" in setting
    assert zip_step.startswith("  4. Only once the marks are in") and "filled-feedback" in zip_step
    assert "Offline grading worksheet" in steps_in(exported()[1])[0]
    semicolons = saved(lms.MOODLE_SHEET.replace(",", ";"), encoding="utf-16-le")
    assert "separator to ';' and encoding to utf-16" in steps_in(mle(*EXPORT, semicolons))[0]


def test_a_zero_is_written_so_that_moodle_stores_it():
    Path("course.toml").write_text("late.cutoff_days = 0\nassignments.ps1.due = 2026-03-02")
    assert "A 0 is written as 0.000001" in mle(*EXPORT, worksheet(GERMAN))
    assert uploaded() == ["6", "0.000001"]
    mle(*EXPORT, worksheet(GERMAN), "--whole-sheet")
    assert uploaded() == ["6", "0"]


def test_a_regrade_has_dates_that_moodle_can_read_or_needs_its_box():
    regraded = GERMAN.replace(",,-,\n", ',,"Dienstag, 10. März 2026, 09:30",\n')
    assert "Tick" not in mle(*EXPORT, worksheet(regraded))
    assert ",2026-03-10 09:30" in Path("filled.csv").read_text().replace('"', "")
    unreadable = regraded.replace("Dienstag, 10. März", "tiistai 10. maaliskuuta")
    assert steps_in(mle(*EXPORT, worksheet(unreadable)))[1].endswith(f"or it will skip {ANA}.")


def test_collect_refuses_another_weeks_worksheet_and_keeps_none_of_its_dates():
    sheet = worksheet(ENGLISH.replace("550", "660"), EXTENDED)
    download = lms.zipped(lms.moodle(lms.notebook(RIGHT), lms.notebook(lms.HALF)))
    assert "another assignment's" in lms.refusal("collect", "ps1", download, "--roster", sheet)
    assert exported()[0][WEI]["total"] == "2.4"


def test_work_that_only_the_worksheet_shows_leaves_the_mark_blank_until_it_is_collected():
    fresh = lms.MOODLE_SHEET.format("", "").replace("Wednesday, 4", "Thursday, 5")
    fresh = fresh.replace("Yes,-,-", 'Yes,"Thursday, 5 March 2026, 9:00 AM",-')
    assert f"{WEI}: out of date. The LMS's sheet shows work" in mle(*EXPORT, saved(fresh))
    assert uploaded() == ["6"]
    collect(saved(lms.MOODLE_SHEET.format("", "")))
    assert exported()[0][WEI]["total"] == ""
    mle(*EXPORT, saved(fresh))
    mle("export", "--out", "term.csv")
    assert lms.read_table("term.csv")["sroe@example.edu"]["ps1"] == ""
    collect(saved(fresh), "--force")
    mle("grade", "ps1", "--jobs", 1)
    assert exported()[0][WEI]["total"] == "2.4"  # The same files keep their first time.


def test_an_old_zip_does_not_take_the_time_of_a_newer_worksheet():
    newer = saved(lms.MOODLE_SHEET.replace("Wednesday, 4", "Thursday, 5"))
    assert f"add --force (1):\n  {WEI}" in collect(newer)
    assert lms.submitted()[WEI]["timestamp.txt"].startswith("2026-03-04")
    assert [row["total"] for row in exported()[0].values()] == ["6", "", ""]
    lms.collect(lms.moodle(lms.notebook(RIGHT), lms.notebook(RIGHT)), "--roster", newer)
    mle("grade", "ps1", "--jobs", 1)
    lms.mark_written()
    assert exported()[0][WEI]["total"] == "4.2"


def test_a_zip_cannot_hold_work_that_came_after_it_was_saved():
    Path("course.toml").unlink()
    newer = saved(lms.MOODLE_SHEET.replace("Wednesday, 4", "Friday, 6"))
    download = lms.zipped(lms.moodle(lms.notebook(RIGHT), lms.notebook(RIGHT)))
    thursday = datetime(2026, 3, 5, tzinfo=UTC).timestamp()
    os.utime(download, (thursday, thursday))
    mle("collect", "ps1", download, "--roster", newer)
    mle("grade", "ps1", "--jobs", 1)
    assert f"{WEI}: out of date. The LMS's sheet shows work of 2026-03-06" in exported()[1]


def test_an_excuse_on_the_sheet_counts_for_the_term_until_a_sheet_has_none():
    for cell, mark in [("EX", "EX"), ("", "0")]:
        mle(*EXPORT, saved(f"Email,ps1\n{ANA},\n{WEI},\nsroe@example.edu,{cell}\n"), "--no-rescale")
        mle("export", "--out", "term.csv")
        assert lms.read_table("term.csv")["sroe@example.edu"]["ps1"] == mark
