"""Any nbgrader course can be graded, and nbgrader's own commands work on the results."""

import csv
import shutil
import zipfile
from datetime import datetime

import nbformat
import pytest
from nbgrader import nbgraderformat
from nbgrader.api import Gradebook

from autograder.errors import CourseError
from autograder.workspace.files import read_files
from tests.courses import (
    RIGHT,
    answer,
    given,
    grade,
    graded,
    plain_cells,
    run,
    scores,
    set_limits,
    solved,
    submit,
    write_source,
)

pytestmark = pytest.mark.slow


def rows(root):
    with Gradebook(f"sqlite:///{root}/gradebook.db") as book:
        return {
            submission.student.id: (
                submission.timestamp,
                {
                    g.name: (g.auto_score, g.needs_manual_grade)
                    for n in submission.notebooks
                    for g in n.grades
                },
                {c.name: c.comment for n in submission.notebooks for c in n.comments},
            )
            for submission in book.assignment_submissions("ps1")
        }


def test_the_gradebook_is_as_nbgrader_writes_it(tmp_path):
    ours = tmp_path / "ours"
    shared = graded("test_shared", 2, "half = double(0.5)", "half / 2")
    write_source(ours, [*plain_cells(), shared, graded("test_later", 1, "assert half == 1")])
    run(ours, "generate_assignment", "ps1", module="nbgrader")
    submit(ours, "blank")
    stamp = submit(ours, "right", RIGHT).with_name("timestamp.txt")
    stamp.write_text("2027-02-02 14:58:23.948203 America/Los_Angeles")
    theirs = shutil.copytree(ours, tmp_path / "theirs")
    handed_in = read_files(ours / "submitted")

    grade(ours)
    run(theirs, "autograde", "ps1", module="nbgrader")
    assert rows(ours) == rows(theirs)
    assert rows(ours)["right"][0] == datetime(2027, 2, 2, 22, 58, 23, 948203)
    assert read_files(ours / "submitted") == handed_in
    assert (
        read_files(ours / "autograded", [".*"]).keys() == read_files(theirs / "autograded").keys()
    )
    for path in (ours / "autograded").glob("*/*/*.ipynb"):
        nbformat.validate(nbgraderformat.read(str(path), 4))
    run(ours, "export", module="nbgrader")
    with (ours / "grades.csv").open() as file:
        assert {r["student_id"]: r["score"] for r in csv.DictReader(file)} == {
            "blank": "0.0",
            "right": "6.5",
        }


def test_the_config_is_honoured(tmp_path):
    (tmp_path / "nbgrader_config.py").write_text(
        "c = get_config()\n"
        "c.CourseDirectory.course_id = 'stats101'\n"
        "c.CourseDirectory.db_url = 'sqlite:///marks.db'\n"
        "c.CourseDirectory.autograded_directory = 'done'\n"
        "c.CourseDirectory.ignore = ['*.bak']\n"
        "c.Autograde.exclude_overwriting = {'ps1': ['own.py']}\n"
        "c.ExecutePreprocessor.timeout = 1\n"
    )
    cells = [
        answer("f", solved("f()", "return 1")),
        graded("files", 1, "import own, given\nassert (own.v, given.v) != (0, 2)\nown.v / 2"),
        graded("time", 1, "f()"),
    ]
    source = write_source(tmp_path, cells).parent
    student = "Zoë O. a+b"
    folder = submit(tmp_path, student, {"f": "import time\ndef f(): time.sleep(5)"}).parent
    for name in ("own.py", "given.py"):
        (source / name).write_text("v = 0")
        (folder / name).write_text("v = 2")
    assert scores(grade(tmp_path).scorecards[student]) == {"files": 1, "time": 0}
    assert (tmp_path / "done" / student / "ps1/given.py").read_text() == "v = 0"
    with Gradebook(f"sqlite:///{tmp_path}/marks.db", "stats101") as book:
        assert book.find_assignment("ps1").course_id == "stats101"
        assert book.find_submission("ps1", student).score == 1


def test_another_kernel_is_sent_to_nbgrader(tmp_path):
    path = write_source(tmp_path)
    path.write_text(path.read_text().replace('"python"', '"R"'))
    (tmp_path / "submitted/a/ps1").mkdir(parents=True)
    with pytest.raises(CourseError, match="nbgrader autograde"):
        grade(tmp_path)


def test_input_past_a_limit_goes_to_review_unread(tmp_path):
    source = write_source(tmp_path)
    set_limits(tmp_path, input_mb=1, files=5, nesting=20)
    submit(tmp_path, "large", RIGHT).with_name("data").write_bytes(bytes(1_000_001))
    folder = submit(tmp_path, "many", RIGHT).parent
    for number in range(5):
        (folder / str(number)).touch()
    deep = submit(tmp_path, "deep", RIGHT).parent.joinpath(*"d" * 21)
    deep.mkdir(parents=True)
    (deep / "file").touch()
    linked = submit(tmp_path, "link", RIGHT)
    linked.unlink()
    linked.symlink_to(source)
    for folder in (source.parent, submit(tmp_path, "fine", RIGHT).parent):
        (folder / "given.csv").write_bytes(bytes(2_000_000))
    (folder / "lib64").symlink_to("lib")
    causes = {"large": "1 MB", "many": "5 files", "deep": "20 folders", "link": "Links are not"}
    scorecards = grade(tmp_path).scorecards
    assert (scorecards["fine"].score, scorecards["fine"].review) == (5, [])
    for student, cause in causes.items():
        assert scorecards[student].review
        assert scorecards[student].record.score is None
        assert cause in " ".join(scorecards[student].notes)


def test_a_system_that_cannot_confine_needs_the_flag_and_no_fork(tmp_path, monkeypatch):
    write_source(tmp_path)
    submit(tmp_path, "a", RIGHT)
    submit(tmp_path, "b", RIGHT | {"double": "import os; os._exit(0)"})
    with (
        monkeypatch.context() as elsewhere,
        pytest.raises(CourseError, match=r"darwin.*--unconfined"),
    ):
        elsewhere.setattr("autograder.execution.parent.choosing.sys.platform", "darwin")
        grade(tmp_path)
    monkeypatch.setattr("autograder.execution.parent.choosing.ForkLauncher", None)
    monkeypatch.delattr("os.fork")
    assert [s.score for s in grade(tmp_path, confined=False).scorecards.values()] == [5, 3]


def test_unseeded_randomness_gives_the_same_score_every_time(tmp_path):
    draw = (
        "import random, numpy.random as r\n"
        "(random.random() + r.rand() + r.default_rng().random()) / 3"
    )
    write_source(tmp_path, [answer("f", solved("f()", "pass")), graded("luck", 1, draw)])
    for student in "abc":
        submit(tmp_path, student)
    (score,) = {scorecard.score for scorecard in grade(tmp_path, jobs=2).scorecards.values()}
    assert 0 < score < 1


def test_no_file_name_in_a_zip_stops_the_class_or_sets_the_time(tmp_path):
    write_source(tmp_path)
    names = ["timestamp.txt", "late.txt/x", "n" * 300, "/".join(["d" * 200] * 30), "ps1.ipynb/x"]
    for number, name in enumerate(names):
        notebook = submit(tmp_path, str(number), RIGHT)
        with zipfile.ZipFile(notebook.with_suffix(".zip"), "w") as archive:
            archive.write(notebook, notebook.name)
            archive.writestr(name, "2000-01-01")
        notebook.rename(notebook.with_name("late.txt"))
    assert all(s.score == 5 or s.review for s in grade(tmp_path).scorecards.values())
    assert not list(tmp_path.glob("autograded/*/ps1/timestamp.txt"))


def test_a_module_beside_the_notebook_comes_before_an_installed_one(tmp_path):
    cells = [
        given("setup", "%pip install -q not-a-package\nimport yaml"),
        answer("f", "pass"),
        graded("t", 1, "yaml.ours"),
    ]
    (write_source(tmp_path, cells).parent / "yaml.py").write_text("ours = 1")
    submit(tmp_path, "a")
    assert grade(tmp_path).scorecards["a"].score == 1
    assert "ERROR" not in (tmp_path / "autograded/a/ps1/ps1.ipynb").read_text()


def test_a_plain_test_that_imports_the_reference_is_sent_to_judge(tmp_path):
    write_source(tmp_path, [answer("f", "pass"), graded("t", 1, "", "import mle_helpers")])
    submit(tmp_path, "a")
    with pytest.raises(CourseError, match="through `judge`"):
        grade(tmp_path)


def test_notebooks_see_each_other_and_what_they_write_reaches_the_marker(tmp_path):
    write_source(tmp_path)
    reuse = "%run ps1.ipynb\nassert '4711' not in open('ps1.ipynb').read()\n"
    reuse += "open('own.ipynb', 'w'); open('out.txt', 'w').write(str(double(1)))"
    write_source(tmp_path, [answer("f", "pass"), graded("reuse", 1, reuse)], notebook="ps2")
    submit(tmp_path, "a", RIGHT)
    submit(tmp_path, "a", {"f": "pass"}, notebook="ps2")
    assert grade(tmp_path).scorecards["a"].score == 6
    assert (tmp_path / "autograded/a/ps1/out.txt").read_text() == "2"
    assert not (tmp_path / "autograded/a/ps1/own.ipynb").exists()


def test_a_figure_is_drawn_before_a_test_looks_at_it(tmp_path):
    plot = "import matplotlib.pyplot as plt\ndots = plt.scatter([1, 2], [1, 2], c=[1, 2])"
    colours = graded("colours", 1, "assert len(dots.get_facecolors()) == 2")
    write_source(tmp_path, [*plain_cells(), answer("plot", plot), colours])
    submit(tmp_path, "a", RIGHT | {"plot": plot})
    assert scores(grade(tmp_path).scorecards["a"])["colours"] == 1


def test_faulty_metadata_is_named(tmp_path):
    copied = graded("t", 2)
    copied.id = "copied"
    write_source(tmp_path, [answer("f", "pass"), graded("t", 1), copied])
    (tmp_path / "submitted/a/ps1").mkdir(parents=True)
    with pytest.raises(CourseError, match="Duplicate grade id: t"):
        grade(tmp_path)
