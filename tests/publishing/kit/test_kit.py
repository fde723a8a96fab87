import tomllib
import zipfile

import nbformat
import yaml

from autograder.publishing.kit.student_packages import BASE_PACKAGES, find_requirements
from autograder.releasing.audited_release import release_assignments
from autograder.workspace.course import open_course
from autograder.workspace.files import read_files
from tests.courses import REPO
from tests.publishing.small import WEEK_ONE, WEEK_TWO, edit, publish, published


def test_the_kit_has_the_lower_bounds_that_the_project_tests():
    project = tomllib.loads((REPO / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    # JupyterLab is the exception: the project gets it through nbgrader.
    assert set(BASE_PACKAGES) - set(project["dependencies"]) == {"jupyterlab>=4.2"}


def test_no_later_zip_replaces_an_answer_wherever_it_is_unpacked(root, tmp_path):
    desk = tmp_path / "downloads"

    def unpack_everywhere():
        for folder in [desk, *desk.glob("*/"), *desk.glob("student-kit*/assignments/")]:
            for path in (root / "public").rglob("*.zip"):
                with zipfile.ZipFile(path) as archive:
                    archive.extractall(folder)

    publish(root)
    unpack_everywhere()
    answered = list(desk.rglob("week1.ipynb"))
    assert len(answered) == 3  # the kit's lecture and assignment, and the assignment by itself
    for path in answered:
        path.write_text("My answers")

    # A new week, then a corrected lecture with no new week, then only a new due date.
    publish(root, WEEK_TWO)
    unpack_everywhere()
    edit(root / "course" / "week1.ipynb", "Adding up", "Sums")
    publish(root, WEEK_ONE)
    unpack_everywhere()
    edit(root / "course.toml", "2027-01-17", "2027-01-16")
    publish(root, WEEK_ONE)
    unpack_everywhere()
    assert {path.read_text() for path in answered} == {"My answers"}


def test_an_assignment_brings_its_packages_and_its_due_date(root):
    source = root / "source" / "week1"
    edit(source / "week1.ipynb", "def double", "import json, sklearn.base, yaml\\ndef double")
    (source / "requirements.txt").write_text("PyYAML>=6  # for the settings\n")
    (source / "README.md").write_text("Mine")
    assert not next(release_assignments(open_course(root), ["week1"])).faults
    assert publish(root).notes == []
    files = published(root)
    for download in ("student-kit.zip", "assignments/week1.zip"):
        added = ["PyYAML>=6", "scikit-learn"]
        assert files[f"{download}:requirements.txt"].decode().split() == BASE_PACKAGES + added
        conda = yaml.safe_load(files[f"{download}:environment.yml"])
        assert conda["dependencies"][-1] == {"pip": added}
    assert files["assignments/week1.zip:README.md"] == b"Mine"
    assert b"Due Sun 17 Jan 2027, 23:59 UTC" in files["assignments/week1.zip:HOW-TO-START.md"]


def test_no_package_is_guessed_and_the_answers_are_never_required():
    files = {
        "a/tools.py": b"import os, near, helpers.sub, mle_helpers, PIL\nimport not_installed",
        "a/near.py": b"def later():\n    from pandas import read_csv",
        "a/helpers/sub.py": b"from . import other",
    }
    needs = find_requirements(files, [])
    assert needs.added == ["pandas", "pillow"]
    assert needs.unknown["not_installed"] == "a/tools.py"
    assert "not_installed" not in find_requirements(files, ["Not-Installed==2"]).unknown


def test_the_notation_is_a_notebook_with_only_the_weeks_that_are_out(root):
    publish(root)
    kit = read_files(root / "public" / "student-kit")
    notebook = nbformat.reads(kit["lectures/notation.ipynb"].decode(), 4)
    nbformat.validate(notebook)
    assert [(c.cell_type, c.source) for c in notebook.cells] == [("markdown", "# Symbols\n$n$\n")]
    assert b"(lectures/notation.ipynb)" in kit["README.md"]
