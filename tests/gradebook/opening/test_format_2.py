"""A course that release 0.2.0 collected, graded and marked: see format_2/write.py."""

import sqlite3
import zipfile
from pathlib import Path

import pytest

from autograder.gradebook.term.totals import totals
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from tests import courses
from tests.gradebook.machine.real_course import watch_until_idle
from tests.lms import downloads as lms
from tests.lms.downloads import mle
from tests.marking.desks import desk_in_thread
from tests.watching.exchange import open_exchange, press_submit


@pytest.fixture(autouse=True)
def old_course(tmp_path, monkeypatch):
    with zipfile.ZipFile(Path(__file__).with_name("format_2") / "course.zip") as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)


def cells(path):
    """Without the wording of the notes, or the headings, of which one has been renamed."""
    rows = lms.read_table(path).values()
    return [[value for heading, value in row.items() if heading != "note"] for row in rows]


def test_it_opens_whole_and_the_term_goes_on():
    original = list(sqlite3.connect("gradebook.db").iterdump())
    for week in ("ps1", "ps2", "ps3"):
        mle("grade", week, "--jobs", 1)
        mle("export", week, "--out", "marks.csv")
        assert cells("marks.csv") == cells(f"exported-{week}.csv")
    mle("export", "--out", "exported-term-now.csv")
    assert cells("exported-term-now.csv") == cells("exported-term.csv")
    (backup,) = Path("backups").glob("gradebook-2*.db")
    assert list(sqlite3.connect(backup).iterdump()) == original

    course = open_course()
    found, _ = totals(course, load_assignment(course, "ps1"))
    assert found["wli"].scorecard.comments == {("ps1", "test_mean"): "The idea is right."}
    assert found["leeamy_4001"].scorecard.outdated_comments == {("ps1", "why")}

    # Its marks still follow their rubric, and its attempts are known again.
    with desk_in_thread(Path.cwd()) as (marker, _):
        item = marker.ask("question", pile="ps1/why")["rubric"]["items"][-1]
        marker.revise("ps1/why", item={"id": item["id"], "text": "Vague", "points": -0.5})
    assert lms.exported()[0]["a.nunez"]["total"] == "5.5"
    assert "0 new, 0 replaced, 1 as before" in mle("collect", "ps1", "download.zip")
    assert "0 new, 0 replaced, 2 as before" in mle("collect", "ps2", "plain.zip")
    mle("export", "ps2", "--out", "marks.csv")
    assert cells("marks.csv") == cells("exported-ps2.csv")

    # That version kept no copy of an attempt without a time.
    first = Path("submitted/a.nunez/ps2/a.nunez.ipynb").read_text()
    worse = Path("submitted/wli/ps2/wli.ipynb").read_text()
    mle("collect", "ps2", lms.zipped({"a.nunez.ipynb": worse}))
    assert Path("attempts/ps2/a.nunez/1/a.nunez.ipynb").read_text() == first

    open_exchange(Path.cwd(), Path("exchange"), "ps3")
    notebook = Path("submitted/wli/ps3/ps3.ipynb").read_text()
    mended = notebook.replace("return 0", courses.RIGHT["mean"].partition("    ")[2])
    page = press_submit(Path("exchange"), "wli", mended, assignment="ps3")
    watch_until_idle()
    assert "scored attempt 2 of 2" in page.read_text()
