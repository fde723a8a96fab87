"""Modules that students edit or extend, and pictures that their answers link."""

import base64
import zipfile

import pytest
from msgspec.structs import replace

from autograder.fingerprint import digest
from autograder.gradebook.opening.old_digests import with_todays_digests
from autograder.gradebook.storage.records import load_pages
from autograder.releasing.audited_release import release_assignments
from autograder.reporting.feedback import write_feedback
from autograder.workspace.course import open_course
from autograder.workspace.files import read_files, write_files
from tests.courses import answer, given, grade, graded, solved, submit, write_source, written

MODEL = solved("cube(x)", "return x * x * x + 0 * sum(range(424242))") + "\n"
CUBE = b"def cube(x):\n    return x**3  # my own\n"
UTILS = b"import math\n\nLIMIT = 2\n\n\ndef half(x):\n    return x / 2\n"
TWICE = b"\n\nimport math\ndef twice(x):\n    return 2 * x\n"
DOUBLE = "def double(x):\n    return 2 * x"
FROM_UTILS = "from utils import twice as double"
CELLS = [
    given("setup", "import utils\nfrom model import cube"),
    graded("test_cube", 2, "assert cube(2) == 8", "assert cube(3) == 27"),
    answer("double", solved("double(x)", "return 2 * x")),
    graded("test_double", 1, "assert double(1) == utils.LIMIT"),
    written("why", 1),
]
SAVES_ONE = f"{DOUBLE}\nopen('plot.png', 'wb').write(b'%s')"
# Each student's answers and files.
CLASS = {
    "right": ({"double": DOUBLE}, {"model.py": CUBE, "utils.py": UTILS.replace(b"\n", b"\r\n")}),
    "renamed": ({"double": DOUBLE}, {"Model-1.py": CUBE}),
    "missing": ({"double": DOUBLE}, {}),
    "wrong": ({"double": DOUBLE}, {"model.py": b"def cube(x): return 3 * x"}),
    "extended": ({"double": FROM_UTILS}, {"model.py": CUBE, "utils.py": UTILS + TWICE}),
    "rewritten": ({"double": FROM_UTILS}, {"model.py": CUBE, "utils.py": b"LIMIT = 2" + TWICE}),
    "rebound": ({"double": "double = int"}, {"model.py": CUBE, "utils.py": UTILS + b"LIMIT = 1"}),
    "older": ({"double": "double = int"}, {"model.py": CUBE, "utils.py": b"LIMIT = 2"}),
    "helper": ({"double": "from mine import *"}, {"model.py": CUBE, "mine.py": DOUBLE.encode()}),
    "photo": ({"why": "![](my%20photo.png)"}, {"model.py": CUBE, "my photo.png": b"first"}),
    "moved": ({"why": "<img src='pics/A.JPG'>"}, {"model.py": CUBE, "a.jpg": b"flattened"}),
    "lost": ({"why": "![](photo.png)"}, {"model.py": CUBE}),
    "drawn": ({"double": SAVES_ONE % "one", "why": "![](plot.png)"}, {"model.py": CUBE}),
    "redrawn": ({"double": SAVES_ONE % "two", "why": "![](plot.png)"}, {"model.py": CUBE}),
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    write_files(write_source(root, CELLS).parent, {"model.py": MODEL.encode(), "utils.py": UTILS})
    for student, (answers, files) in CLASS.items():
        write_files(submit(root, student, answers).parent, files)
    notebook = submit(root, "zipped", {"double": DOUBLE})
    with zipfile.ZipFile(notebook.with_suffix(".zip"), "w") as archive:
        archive.write(notebook, "hw/ps1.ipynb")
        archive.writestr("hw/model.py", CUBE)
    notebook.unlink()
    return root


@pytest.fixture(scope="module")
def cards(root):
    return grade(root).scorecards


@pytest.fixture(scope="module")
def feedback(root, cards):
    write_feedback(open_course(root), "ps1")
    return lambda student: (root / "feedback" / student / "ps1/ps1.html").read_text()


def digests(card):
    return {question.grade_id: question.answer_digest for question in card.record.questions}


def test_a_module_is_released_with_stubs(root):
    assert not next(release_assignments(open_course(root), ["ps1"])).faults
    stub = (root / "release/ps1/model.py").read_text()
    assert stub == "def cube(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()\n"


@pytest.mark.parametrize(
    ("student", "score", "review", "note"),
    [
        ("right", 3, "", ""),
        ("zipped", 3, "", "was graded as"),
        ("helper", 3, "", ""),
        ("wrong", 1, "", ""),
        ("renamed", 3, "", "`Model-1.py` was graded as `model.py`"),
        ("missing", 1, "`model.py` was not handed in", "Ask the student"),
        ("extended", 3, "", "`utils.py` has additions"),
        ("rewritten", 2, "own version of `utils.py`, the score would be 3 and not 2", "differs"),
        ("rebound", 2, "own version of `utils.py`", "differs"),
        ("older", 2, "", "`utils.py` differs from the course's version"),
        ("lost", 2, "", "links `photo.png`, which was not handed in"),
    ],
)
def test_whose_file_is_used_and_who_is_told(cards, student, score, review, note):
    card = cards[student]
    assert card.record.score == score
    assert review in " ".join(card.review) if review else not card.review
    assert note in " ".join(card.notes) if note else not card.notes


def test_the_solution_reaches_no_student(root, feedback):
    for stage in ("autograded", "feedback"):
        assert not any(b"424242" in content for content in read_files(root / stage).values())


def test_the_feedback_and_the_marker_show_the_edited_file(root, feedback):
    assert "# my own" in feedback("right")
    assert "# my own" in (root / "autograded/right/ps1/ps1.ipynb").read_text()
    assert "LIMIT = 2" not in feedback("right")


@pytest.mark.parametrize(
    ("student", "picture"), [("photo", b"first"), ("moved", b"flattened"), ("drawn", b"one")]
)
def test_a_linked_picture_is_in_the_feedback(feedback, student, picture):
    assert f"base64,{base64.b64encode(picture).decode()}" in feedback(student)


@pytest.mark.parametrize("student", ["photo", "drawn", "helper"])
def test_a_record_of_format_1_gets_the_same_digests(root, cards, student):
    course, today = open_course(root), cards[student].record
    pages = load_pages(course, "ps1", student)["ps1"]
    text_only = [replace(shown, cell=replace(shown.cell, attachments={})) for shown in pages]
    then = {"test_cube": digest(), "test_double": digest(pages[2].cell.source)}
    then["why"] = digest(pages[4].cell.source)
    questions = [replace(q, answer_digest=then[q.grade_id]) for q in today.questions]
    old = replace(today, questions=questions)
    assert old != today
    assert with_todays_digests(course, "ps1", old, {"ps1": text_only}) == today


def test_a_changed_picture_or_module_changes_only_the_answers_that_rest_on_it(
    root, cards, feedback
):
    assert digests(cards["drawn"])["why"] != digests(cards["redrawn"])["why"]
    write_files(root / "submitted/photo/ps1", {"my photo.png": b"second"})
    write_files(root / "submitted/wrong/ps1", {"model.py": CUBE})
    write_files(root / "submitted/helper/ps1", {"mine.py": b"double = lambda x: x + x"})
    write_files(root / "submitted/right/ps1", {"ps1.py": b"# an export", "other.png": b"unused"})
    after = grade(root).scorecards
    tests = ["test_cube", "test_double"]
    for student, moved in {"photo": ["why"], "wrong": tests, "helper": tests, "right": []}.items():
        before, now = digests(cards[student]), digests(after[student])
        assert [grade_id for grade_id in now if now[grade_id] != before[grade_id]] == moved


def test_a_missing_file_of_exclude_overwriting_earns_nothing(tmp_path):
    config = "c.Autograde.exclude_overwriting = {'ps1': ['./model.py']}"
    (tmp_path / "nbgrader_config.py").write_text(config)
    cells = [graded("test_cube", 2, "from model import cube\nassert cube(2) == 8")]
    write_files(write_source(tmp_path, cells).parent, {"model.py": CUBE})
    submit(tmp_path, "missing")
    write_files(submit(tmp_path, "same").parent, {"model.py": CUBE})
    write_files(tmp_path / "submitted/alone/ps1", {"model.py": CUBE + b"# with no notebook"})
    found = {s: (card.score, bool(card.review)) for s, card in grade(tmp_path).scorecards.items()}
    assert found == {"missing": (0, True), "same": (2, False), "alone": (2, False)}
