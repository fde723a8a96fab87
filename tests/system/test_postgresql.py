"""The whole loop with the gradebook on a PostgreSQL server that the test starts itself."""

import getpass
import json
import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from nbgrader.api import Gradebook

from autograder.errors import CourseError
from autograder.gradebook.marks.marks import load_marks, new_mark
from autograder.gradebook.marks.stored_marksheets import open_marksheets, save_marksheets
from autograder.gradebook.opening.database import reading, transaction
from autograder.workspace.course import open_course
from tests import courses
from tests.lms import downloads as lms
from tests.lms.downloads import ANA, WEI, mle


@pytest.fixture(scope="module")
def server():
    """Gives a function that makes a database, and returns its address."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    owner = "postgres" if os.geteuid() == 0 else getpass.getuser()  # it will not run as root
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, owner)

        def run(program, *arguments):
            command = [Path(initdb).resolve().with_name(program), *arguments]
            subprocess.run(command, check=True, user=owner, cwd=folder, stdout=subprocess.DEVNULL)

        def database(name):
            run("createdb", "-h", folder, name)
            return f"postgresql+psycopg://{owner}@/{name}?host={folder}"

        run("initdb", "-D", "data", "--auth=trust", "--no-sync", "--encoding=UTF8")
        run("pg_ctl", "-D", "data", "-l", "log", "-o", f"-k {folder} -h ''", "start")
        try:
            yield database
        finally:
            run("pg_ctl", "-D", "data", "-m", "immediate", "stop")


def enter_course(url, folder, monkeypatch):
    monkeypatch.chdir(folder)
    courses.write_source(folder)
    Path("nbgrader_config.py").write_text(
        f"c.CourseDirectory.db_url = {url!r}\nc.CourseDirectory.course_id = 'default_course'"
    )


def mark(url, student, score):
    with Gradebook(url) as book:
        row = book.find_grade("why", "ps1", "ps1", student)
        row.manual_score, row.needs_manual_grade = score, False
        book.db.commit()


def test_collect_grade_mark_rename_and_export(server, tmp_path, monkeypatch):
    url = server("course")
    enter_course(url, tmp_path, monkeypatch)
    rules = "[late]\npercent_per_day = 10\n[assignments.ps1]\ndue = 2026-03-02 21:00:00\n"
    Path("course.toml").write_text(f'{rules}extensions."{WEI}" = 1')
    download = lms.moodle(lms.notebook(courses.RIGHT), lms.notebook(lms.HALF))
    lms.collect(download, "--roster", lms.saved(lms.MOODLE_SHEET))
    mle("grade", "ps1")
    for student in (ANA, WEI):
        mark(url, student, 1)
    courses.submit(tmp_path, ANA, courses.RIGHT | {"why": "Rewritten."})
    mle("grade", "ps1")
    rows, _ = lms.exported()
    assert [(rows[s]["status"], rows[s]["total"]) for s in (ANA, WEI)] == [
        ("unmarked", ""),
        ("final", "2.7"),
    ]

    def add_a_point(_):
        with transaction(open_course(tmp_path)) as db:
            marksheet = open_marksheets(db, "ps1", [WEI])[WEI]
            key = "ps1", "why"
            marksheet.add(
                new_mark(WEI, marksheet.cells[key], "ta", score=marksheet.mark(key).score + 1)
            )
            save_marksheets(db, "ps1", [marksheet])

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(add_a_point, range(12)))
    with reading(open_course()) as db:
        assert [each.score for each in load_marks(db, "ps1")[WEI]] == list(range(1, 14))

    Path("course.toml").unlink()
    for folder in [Path("source/ps1"), *Path("submitted").glob("*/ps1")]:
        folder.rename(folder.with_name("week1"))
    assert "brought over" in mle("grade", "week1")
    assert not Path("gradebook.db").exists()


def test_nbgraders_own_gradebook_is_backed_up_and_adopted(server, tmp_path, monkeypatch):
    url = server("plain")
    enter_course(url, tmp_path, monkeypatch)
    courses.submit(tmp_path, "a", courses.RIGHT)
    for command in ("generate_assignment", "autograde"):
        courses.run(tmp_path, command, "ps1", module="nbgrader")
    mark(url, "a", 0.5)
    mle("grade", "ps1")
    assert lms.exported()[0]["a"]["total"] == "5.5"
    (backup,) = Path("backups").iterdir()
    assert 0.5 in [row["manual_score"] for row in json.loads(backup.read_text())["grade"]]


def test_a_writer_that_never_ends_is_not_waited_for_for_ever(server, tmp_path, monkeypatch):
    enter_course(server("held"), tmp_path, monkeypatch)
    monkeypatch.setattr("autograder.gradebook.opening.database._WAIT_SECONDS", 1)
    course = open_course(tmp_path)
    held = pytest.raises(CourseError, match="Another program has held it for 1 s")
    with transaction(course), held, transaction(course):
        pass
    with transaction(course):
        pass
