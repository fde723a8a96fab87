"""Notebooks that carry their own files."""

import random
import subprocess
import sys

import nbformat
import pytest

from autograder.notebooks.cells import write_notebook
from autograder.notebooks.setup_cell import setup_cell
from autograder.publishing.material.markdown import parse_html
from autograder.releasing.audited_release import release_assignments
from autograder.releasing.leaks import find_leaks
from autograder.workspace import carried_files
from autograder.workspace.assignment import load_assignment
from autograder.workspace.course import open_course
from autograder.workspace.files import read_files, write_files
from autograder.workspace.zips import zipped
from tests.courses import answer, grade, graded, judged_cells, solved, submit, write_source
from tests.publishing.small import WEEK_TWO, edit, publish


def run_alone(path, folder):
    """What a notebook's code prints in a folder of the student's."""
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    folder.mkdir(exist_ok=True)
    return subprocess.check_output([sys.executable, "-"], input=code, cwd=folder, text=True)


def offered(root, page):
    tree = parse_html((root / "public" / page).read_text())
    return [link["href"] for link in tree.select("a[download]")]


def test_lectures_share_a_folder_and_replace_no_file(root, tmp_path):
    publish(root, WEEK_TWO)
    first, second = sorted((root / "public/standalone").glob("*_lecture.ipynb"))
    downloads = tmp_path / "downloads"
    assert run_alone(first, downloads) == "3\n"
    assert set(read_files(downloads)) == {"data/first.csv", "data/README.md"}
    assert run_alone(second, downloads).endswith("42\n")  # Its `tools` has another function.
    (downloads / "data/first.csv").write_text("7")
    assert "Your own data/first.csv was kept" in run_alone(first, downloads)
    assert (downloads / "data/first.csv").read_text() == "7"


def test_too_much_data_is_left_to_the_zip(root, monkeypatch):
    monkeypatch.setattr(carried_files, "MOST_PACKED_MB", 0.0001)
    assert "standalone/week1_lecture.ipynb was left out" in publish(root).notes[0]
    assert list(read_files(root / "public/standalone")) == ["week1.ipynb"]
    assert offered(root, "lectures/week1.html") == ["../student-kit.zip"]
    assert offered(root, "assignments/week1.html") == ["../standalone/week1.ipynb", "week1.zip"]


def test_what_is_packed_is_searched(root):
    solution = b"def double(x):\n    return sum(x for _ in range(2)) + 0 * 1234"
    cell = setup_cell(zipped({"apart/selfcheck.zip": zipped({"selfcheck/a.py": solution})}))
    notebook = write_notebook([cell], {})
    assignments = [load_assignment(open_course(root), "week1")]
    assert find_leaks({"a.ipynb": notebook}, assignments) == [
        "a.ipynb/set-up/apart/selfcheck.zip/selfcheck/a.py holds the solution work of week1."
    ]
    damaged = notebook.replace(b'(\\"UEs', b'(\\"UEs?')
    assert "damaged set-up cell" in find_leaks({"a.ipynb": damaged}, assignments)[0]


def test_the_kit_has_what_only_the_key_imports_and_states_the_attempts(root):
    edit(root / "source/week1/week1.ipynb", "    return sum", "    import yaml\\n    return sum")
    edit(root / "course.toml", "due =", "scored_attempts = 5\ndue =")
    assert not next(release_assignments(open_course(root), ["week1"])).faults
    publish(root, WEEK_TWO)
    kit = read_files(root / "public/student-kit")
    assert b"yaml" not in kit["assignments/week1/week1.ipynb"]
    assert b"pyyaml" in kit["requirements.txt"]
    assert b"- week1: 5\n- week2_zebra: 3\n" in kit["README.md"]


PATHS = [
    "/content/coal.csv",
    "/content/data/coal.csv",
    "/content/drive/MyDrive/Week 1/coal.csv",
    "drive/My Drive/coal.csv",
]


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    reading = answer("read", solved("read()", "return open('data/coal.csv').read()"))
    cells = [*judged_cells(), reading, graded("test_read", 1, "assert read() == '191'")]
    noise = random.Random(0).randbytes(2_000_000)  # more than a notebook may hold as code
    write_files(write_source(root, cells).parent, {"data/coal.csv": b"191", "noise.bin": noise})
    assert not next(release_assignments(open_course(root), ["ps1"])).faults
    publish(root)
    work = {
        "variance": "def variance(x):\n    return x.var() or 1",
        "read": "def read():\n    return open('data/coal.csv').read()",
    }
    submit(root, "kit", work)
    for student in ("alone", "typed in it"):
        notebook = nbformat.read(root / "public/standalone/ps1.ipynb", 4)
        for cell in notebook.cells:
            cell.source = work.get(cell.id.removeprefix("cell-"), cell.source)
        if student == "typed in it":
            notebook.cells[0].source += "\nimport io"
            notebook.cells[0].metadata = {}
            notebook.cells[-2].source = work["read"].replace("open", "io.open")
        nbformat.write(notebook, submit(root, student))
    for number, path in enumerate([*PATHS, "/content/other.csv"]):
        submit(root, f"path{number}", {"read": work["read"].replace("data/coal.csv", path)})
    return {student: card.record for student, card in grade(root).scorecards.items()}


def test_it_is_graded_as_the_notebook_of_the_kit(records):
    alone, kit = records["alone"], records["kit"]
    assert (alone.questions, alone.answers) == (kit.questions, kit.answers)
    assert alone.score == records["typed in it"].score == 4
    assert alone.repairs == alone.doubts == alone.notes == records["typed in it"].repairs == []


def test_a_path_in_colab_means_the_given_file_of_that_name(records):
    *given, other = (records[f"path{number}"] for number in range(len(PATHS) + 1))
    assert [(record.score, record.doubts) for record in given] == [(1, [])] * len(PATHS)
    assert other.score == 0
    assert "other.csv" in other.doubts[0]
