"""The standalone notebooks and their checks on Colab's IPython 7.34 and ipykernel 6.17."""

import os
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.publishing.kit.standalone import build_standalone
from autograder.publishing.material.edition import gather_edition
from autograder.publishing.material.schedule import list_weeks
from autograder.workspace.course import open_course
from tests.course.student_kernel import Kernel
from tests.courses import REPO, run
from tests.shipped import NAMES, key_answers

PACKAGES = ["ipython==7.34.0", "ipykernel==6.17.1", "backcall", "decorator", "pickleshare"]


@pytest.fixture(scope="module", autouse=True)
def as_in_colab(tmp_path_factory):
    """Every kernel that is started finds these packages before the environment's own."""
    folder = tmp_path_factory.mktemp("packages")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder]
    subprocess.run([*pip, *PACKAGES], check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
        kernel = Kernel(REPO / "release" / NAMES[0])
        version = kernel.run("import IPython; print(IPython.__version__)")
        kernel.close()
        assert version == "7.34.0"
        yield


@pytest.fixture(scope="module")
def standalone():
    course = open_course(REPO)
    return build_standalone(gather_edition(course, list_weeks(course)))[0]


def run_alone(content, folder, answers):
    """Every output of the notebook in an empty folder, where it has no saved file."""
    notebook = nbformat.reads(content, 4)
    for cell in notebook.cells:
        cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    NotebookClient(notebook, timeout=600).execute(cwd=folder)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output for output in outputs if output.output_type == "error"] == []
    return outputs


@pytest.mark.parametrize("name", ["00_primer", *NAMES])
def test_a_lecture_runs_alone(standalone, name, tmp_path):
    outputs = run_alone(standalone[f"standalone/{name}_lecture.ipynb"], tmp_path, {})
    assert any("image/png" in output.get("data", {}) for output in outputs)


@pytest.mark.parametrize("name", NAMES)
def test_the_key_passes_in_an_assignment_that_runs_alone(standalone, name, tmp_path):
    outputs = run_alone(standalone[f"standalone/{name}.ipynb"], tmp_path, key_answers(REPO, name))
    table = outputs[-1].data["text/plain"]
    assert "Right on the public examples" in table
    assert "Still to do" not in table


def test_the_checks_say_the_same_as_in_jupyterlab():
    tests = ["tests/course/test_selfcheck.py", "tests/course/test_checks_agree_with_grader.py"]
    run(REPO, *tests, "-q", "-p", "no:cacheprovider", module="pytest")
