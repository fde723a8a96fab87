"""The Gradescope bundle, unpacked and run in this process. tests/system/ runs its scripts."""

import json
import shutil
import zipfile
from importlib.metadata import version

import pytest

from autograder.errors import CourseError
from autograder.grading.plan import plan_fingerprint
from autograder.lms.bundle.entry_point import check_answer_key, grade_submission
from autograder.lms.bundle.manifest import open_bundle
from autograder.lms.bundle.packing import write_bundle
from autograder.lms.bundle.pinned_packages import requirements_for, unpinned
from autograder.lms.bundle.results_json import NEEDS_REVIEW, unfinished_results
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from autograder.workspace.files import read_files, replace_folder, write_files
from tests import courses

CONFIG = """
c.Execute.timeout = 20.5
c.Exchange.root = "/nowhere/hunter2"
c.Autograde.exclude_overwriting = {"ps1": ["own.txt"]}
"""
SETTINGS = (
    "seed = 7\n[assignments.ps1.limits]\ninput_mb = 1\n[assignments.ps1.extensions]\nhunter2 = 1\n"
)
WRONG = {"variance": "def variance(x):\n    return np.var(x, ddof=1)"}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    (root / "nbgrader_config.py").write_text(CONFIG)
    courses.write_judged_source(root, courses.judged_cells() + courses.plain_cells()[2:])
    courses.write_source(root, [courses.written("why", 1, "hunter2")], "ps2", "ps2")
    (root / "course.toml").write_text(SETTINGS)
    (root / "source/ps1/own.txt").write_text("given")
    courses.submit(root, "wrong", courses.RIGHT | WRONG)
    courses.submit(root, "doubted", courses.RIGHT | {"double": "import no_such_4711"})
    courses.submit(root, "unreadable").write_bytes(b"\0" * 100)
    (courses.submit(root, "large").parent / "data.bin").write_bytes(bytes(2_000_000))
    for folder in root.glob("submitted/*/ps1"):
        (folder / "own.txt").write_text("mine")
    courses.submit(root, "forgetful", courses.RIGHT)
    return root


@pytest.fixture(scope="module")
def unpacked(course, tmp_path_factory):
    root = tmp_path_factory.mktemp("autograder")
    said = courses.run(course, "bundle", "ps1", "--out", root / "ps1.zip").stdout
    assert "autograder points to 9." in said
    assert "Why: 1" in said
    zipfile.ZipFile(root / "ps1.zip").extractall(root / "source")
    return root


@pytest.fixture(scope="module")
def graded(course, unpacked):
    """By student: the bundle's record, and its results.json."""
    found = {}
    for folder in (course / "submitted").iterdir():
        replace_folder(unpacked / "submission", read_files(folder / "ps1"))
        record = grade_submission(unpacked)
        found[folder.name] = record, json.loads((unpacked / "results/results.json").read_text())
    return found


def shown_at_once(results):
    return [test for test in results["tests"] if test["visibility"] == "visible"]


def test_it_grades_as_grade_does(course, unpacked, graded):
    ours = open_course(course).for_assignment("ps1")
    with open_bundle(unpacked) as (theirs, assignment, _):
        there = plan_fingerprint(theirs, assignment)
    assert there == plan_fingerprint(ours, load_assignment(ours, "ps1"))
    for student, scorecard in courses.grade(course).scorecards.items():
        record, results = graded[student]
        assert record.questions == scorecard.record.questions
        assert results["score"] == (scorecard.record.score or 0)
        assert results["score"] == sum(test.get("score", 0) for test in results["tests"])
        assert (NEEDS_REVIEW in json.dumps(results)) == bool(scorecard.review)


def test_diagnoses_wait_for_the_due_date(graded):
    results = graded["wrong"][1]
    receipt, variance, *others = results["tests"]
    assert shown_at_once(results) == [receipt]
    assert receipt["status"] == "passed"
    assert "score" not in receipt
    assert "This divides by n - 1." in variance["output"]
    assert "lecture 2, The bias of the variance" in variance["output"]
    assert (variance["status"], variance["visibility"]) == ("failed", "after_due_date")
    assert [(t["name"], t["score"]) for t in others] == [("Doubling", 2), ("The mean", 3)]
    assert "31337" not in json.dumps(results)


def test_a_review_is_never_a_silent_zero(graded):
    record, results = graded["doubted"]
    assert "no_such_4711" in record.doubts[0]
    assert results["tests"][1]["name"] == NEEDS_REVIEW
    assert "provisional" in results["tests"][3]["output"]
    # Whether it is doubted depends on the hidden tests, so nothing shows it before its time.
    assert [test["status"] for test in shown_at_once(results)] == ["passed"]
    causes = {"unreadable": "cannot be read", "large": "larger than 1 MB", "forgetful": "own.txt"}
    for student, cause in causes.items():
        (receipt,) = shown_at_once(graded[student][1])
        assert receipt["status"] == "failed"
        assert cause in receipt["output"]


def test_a_doubted_score_is_hidden_until_the_staff_publish(graded):
    for student in ("doubted", "unreadable", "large"):
        scored = [test for test in graded[student][1]["tests"] if "score" in test]
        assert {test["visibility"] for test in scored} == {"after_published"}
    assert graded["doubted"][1]["tests"][1]["visibility"] == "after_due_date"
    visibilities = [test["visibility"] for test in unfinished_results()["tests"]]
    assert visibilities == ["visible", "after_published"]


def test_the_zip_has_what_gradescope_wants_and_nothing_else_of_the_course(course, unpacked):
    with zipfile.ZipFile(unpacked / "ps1.zip") as archive:
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 & 0o111
        for name in archive.namelist():
            assert b"hunter2" not in archive.read(name), name
            assert str(course).encode() not in archive.read(name), name


def test_a_failing_answer_key_stops_the_build(tmp_path):
    cells = [courses.answer("f", courses.solved("f()", "return 1"))]
    courses.write_source(tmp_path / "course", [*cells, courses.graded("t", 1, "assert f() == 2")])
    write_bundle(open_course(tmp_path / "course"), "ps1", tmp_path / "ps1.zip", "visible")
    zipfile.ZipFile(tmp_path / "ps1.zip").extractall(tmp_path / "there/source")
    with pytest.raises(CourseError, match="answer key fails t here"):
        check_answer_key(tmp_path / "there")


def test_shared_data_in_the_course_goes_along(tmp_path):
    root, reads = tmp_path / "course", "open('../../data/x/a').read() + open('../../b').read()"
    courses.write_source(root, [courses.graded("t", 1, f"assert {reads} == 'AB'")])
    write_files(root, {"data/x/a": b"A", "b": b"B", "submitted/s/ps1/work": b"hunter2"})
    courses.set_limits(root, readable=["data", "b", "submitted", "."])
    outline = write_bundle(open_course(root), "ps1", tmp_path / "ps1.zip", "visible")
    assert outline.left_out == [root / "submitted", root]
    zipfile.ZipFile(tmp_path / "ps1.zip").extractall(tmp_path / "there/source")
    shutil.rmtree(root)
    check_answer_key(tmp_path / "there")
    assert b"hunter2" not in read_files(tmp_path / "there").values()


@pytest.mark.parametrize("out", ["source/ps1/x.zip", "release/x.zip", "course.toml"])
def test_it_is_not_written_where_it_would_do_harm(course, out):
    with pytest.raises(CourseError, match=r"may reach students|must end in \.zip"):
        write_bundle(open_course(course), "ps1", course / out, "visible")


def test_requirements_are_pinned_to_what_is_installed():
    lines = requirements_for(["from hypothesis import given\nimport own"], ["SciPy<9", "absent"])
    pinned = {f"{name}=={version(name)}" for name in ("numpy", "hypothesis", "scikit-learn")}
    assert {*pinned, "SciPy<9", "absent"} <= set(lines)
    # What those need in turn is pinned too.
    assert {f"{name}=={version(name)}" for name in ("sortedcontainers", "webcolors")} <= set(lines)
    assert unpinned(lines) == ["absent", "SciPy<9"]
    assert not [line for line in lines if line.startswith(("mle", "own", "scipy", "ruff"))]
    with pytest.raises(CourseError, match="names no package"):
        requirements_for([], ["two words"])


def test_a_traceback_goes_to_the_hidden_output_alone(course, unpacked, monkeypatch, capsys):
    def planted(*arguments):
        raise ZeroDivisionError("on purpose")

    monkeypatch.setattr("autograder.grading.grader.repair_submission", planted)
    replace_folder(unpacked / "submission", read_files(course / "submitted/wrong/ps1"))
    grade_submission(unpacked)
    assert "in planted" in capsys.readouterr().out
    results = (unpacked / "results/results.json").read_text()
    assert json.loads(results)["stdout_visibility"] == "hidden"
    assert "planted" not in results and "on purpose" not in results


def graded_with_timeout(tmp_path, answers, timeout, **limits):
    """The bundle's record for these bodies of functions, each of which should return 1."""
    root, cells = tmp_path / "course", []
    for name in answers:
        cells.append(courses.answer(name, courses.solved(f"{name}()", "return 1")))
        cells.append(courses.graded(f"test_{name}", 1, f"assert {name}() == 1"))
    courses.write_source(root, cells)
    courses.set_limits(root, **limits)
    write_bundle(open_course(root), "ps1", tmp_path / "ps1.zip", "visible", timeout=timeout)
    zipfile.ZipFile(tmp_path / "ps1.zip").extractall(tmp_path / "there/source")
    code = {name: f"import time\ndef {name}():\n    {body}" for name, body in answers.items()}
    write_files(tmp_path / "there/submission", read_files(courses.submit(root, "s", code).parent))
    return grade_submission(tmp_path / "there")


def test_endless_loops_leave_time_for_the_answers_after_them(tmp_path):
    answers = dict.fromkeys("abc", "while True: time.sleep(0.1)") | {"d": "return 1"}
    record = graded_with_timeout(tmp_path, answers, timeout=20, cell_seconds=3000)
    scores = [(question.score, question.doubted) for question in record.questions]
    assert scores == [(0, True), (0, True), (0, True), (1, False)]
    assert "Gradescope's timeout" in record.doubts[-1]


def test_a_notebook_that_loads_its_own_libraries_keeps_to_the_timeout_too(tmp_path):
    answers = {"a": "import os; os.environ['A'] = '1'; time.sleep(1000)", "b": "return 1"}
    record = graded_with_timeout(tmp_path, answers, timeout=15, cell_seconds=3000)
    scores = [(question.score, question.doubted) for question in record.questions]
    assert scores == [(0, True), (1, False)]


def test_with_time_enough_each_cell_gets_the_courses_own_limit(tmp_path):
    answers = {"slow": "time.sleep(0.7); return 1", "endless": "time.sleep(1000)"}
    record = graded_with_timeout(tmp_path, answers, timeout=600, cell_seconds=1.5)
    assert ([question.score for question in record.questions], record.doubts) == ([1, 0], [])
    assert record.notes == ["In test_endless the code ran for more than 1.5 s."]
