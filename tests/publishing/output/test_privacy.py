import pytest
from nbgrader.api import Gradebook

from autograder.publishing.output.privacy import find_private
from autograder.workspace.course import open_course
from autograder.workspace.files import write_files
from tests.courses import REPO, write_source


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    write_source(root)
    students = ["bayes", "gauss", "fisher", "ab1234", "1500", "215000"]
    write_files(root, {f"submitted/{student}/ps1/ps1.ipynb": b"" for student in students})
    (root / "course.toml").write_text("seed = 918273645546372819")
    with Gradebook(f"sqlite:///{root}/gradebook.db") as gradebook:
        gradebook.add_student("gauss", email="Student7@example.edu")
    return open_course(root)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.html", b"<p>918273645546372819</p>", "the seed"),
        ("a.ipynb", b'"from mle_helpers import least_squares"', "mle_helpers"),
        ("copy.py", (REPO / "mle_helpers" / "__init__.py").read_bytes(), "mle_helpers"),
        ("a.md", b"Well done, student7@example.edu.", "student7@example.edu"),
        ("a.csv", b"id,score\nAB1234,20", "ab1234"),
        ("a.csv", b"id,score\nbayes,20\ngauss,19\nfisher,18", "names the student"),
        ("ab1234/ps1.html", b"", "ab1234"),
        ("feedback/x/ps1.html", b"", "never published"),
        ("old/ps2.html", b"", "not out yet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_private_things_are_found(course, name, content, reason):
    [found] = find_private({name: content}, course, {"ps2"})
    assert found.startswith(name)
    assert reason in found


def test_a_gradebook_is_known_under_any_name(course):
    files = {"data.bin": course.db_file.read_bytes()}
    assert list(find_private(files, course, ())) == ["data.bin is a gradebook."]


def test_chance_words_and_numbers_are_not_students(course):
    files = {
        "ps20.md": b"Bayes and Gauss.",
        "houses.csv": b"area,price\n1500,215000",
        "ps2.py": b"",
    }
    assert list(find_private(files, course, {"ps2"})) == []
