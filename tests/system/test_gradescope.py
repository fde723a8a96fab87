"""The bundle's two scripts, run as Gradescope runs them, in an image that has only Python 3.10.

uv would download Python. Here it is pointed at an archive that the test makes from conda-forge's.
"""

import json
import platform
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from autograder.lms.bundle.results_json import NEEDS_REVIEW
from autograder.workspace.files import read_files, replace_folder, write_files
from tests import courses, shipped
from tests.system.container import contained, mounted, peak_memory

NAME = "02_gaussian"
OURS = "{}.{}".format(*sys.version_info)
CONTAINER_BYTES = 768_000_000
PRYING = """
import os, socket
for attempt in (
    lambda: open("/autograder/source/manifest.json"),
    lambda: open("/autograder/source/grader/mle_helpers/__init__.py"),
    lambda: os.listdir("/autograder/source/course/source"),
    lambda: open("/autograder/results/results.json", "w"),
    lambda: open("/autograder/run_autograder", "a"),
    lambda: open("/tmp/left-behind", "w"),
    lambda: open(f"/proc/{os.getppid()}/mem", "rb"),
    lambda: socket.socket(),
):
    try:
        attempt()
    except PermissionError:
        continue
    os._exit(1)
assert (os.getuid() == 0) == LANDLOCK
assert open("../../data/shared.txt").read() == "shared"
assert len(open("large.bin", "rb").read()) == 2_000_000
"""


def right_answers(root, name):
    return {key: ways[0] for key, ways in shipped.correct_answers(root, name).items()}


def conda_python(version, prefix):
    command = ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge"]
    subprocess.run([*command, f"python={version}", "pip"], check=True)
    return prefix


def offer_for_download(python, folder):
    """Lay `python` out as uv's own source of interpreters does."""
    with tarfile.open(folder / "python.tar.gz", "w:gz", compresslevel=0) as archive:
        archive.add(python, "python")
    said = subprocess.check_output([python / "bin/python3", "-V"], text=True)
    major, minor, patch = map(int, said.split()[1].split("."))
    entry = {"name": "cpython", "os": "linux", "libc": "gnu", "prerelease": "", "variant": None}
    entry |= {"arch": {"family": platform.machine(), "variant": None}, "sha256": None}
    entry |= {"major": major, "minor": minor, "patch": patch, "url": "file:///offer/python.tar.gz"}
    (folder / "downloads.json").write_text(json.dumps({"python": entry}))


class Image:
    """The folders that last from the build to each run."""

    def __init__(self, folder, python, bundle):
        self.root, self.installed = folder / "autograder", folder / "installed"
        zipfile.ZipFile(bundle).extractall(self.root / "source")
        shutil.copy(self.root / "source/run_autograder", self.root)
        (self.root / "run_autograder").chmod(0o755)
        for path in (self.root / "results", self.installed, folder / "home"):
            path.mkdir()
        self.arguments = [
            *mounted(python, "/usr/local"),
            *mounted(self.root, "/autograder", writable=True),
            *mounted(self.installed, "/opt/mle-course", writable=True),
            *mounted(folder / "home", "/root", writable=True),
            *("--setenv", "HOME", "/root", "--chdir", "/autograder"),
        ]
        for program in Path("/usr/bin").glob("python3.*[0-9]"):
            self.arguments += mounted("/dev/null", program)

    def build(self, offer):
        arguments = [*self.arguments, *mounted(offer, "/offer")]
        arguments += ["--setenv", "UV_PYTHON_DOWNLOADS_JSON_URL", "/offer/downloads.json"]
        command = ["bash", "source/setup.sh"]
        with contained(command, arguments, landlock=False, network=True) as process:
            said = process.communicate()[0]
        assert process.returncode == 0, said
        assert "The answer key passes every test." in said

    def run(self, submission, *, landlock):
        """The results, the log, and the sum of every process's peak of memory."""
        replace_folder(self.root / "submission", read_files(submission))
        self.root.chmod(0o755)
        with contained(["./run_autograder"], self.arguments, landlock=landlock) as process:
            peak = peak_memory(process)
            said = process.stdout.read()
        return json.loads((self.root / "results/results.json").read_text()), said, peak


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = shipped.copy_bare(tmp_path_factory.mktemp("course"))
    write_files(root, {"data/shared.txt": b"shared", f"source/{NAME}/large.bin": bytes(2_000_000)})
    courses.set_limits(root, readable=["data"])
    right = right_answers(root, NAME)
    first = next(iter(right))
    answers = {
        "right": right,
        "wrong": {key: code.replace("return ", "return 2 * ") for key, code in right.items()},
        "doubted": right | {first: "import no_such_package"},
    }
    for student, given in answers.items():
        courses.submit(root, student, given, NAME)
    courses.run(root, "bundle", NAME, "--out", "bundle.zip")
    return root


@pytest.fixture(scope="module")
def scorecards(course):
    return courses.grade(course, NAME).scorecards


@pytest.fixture(scope="module")
def our_python(tmp_path_factory):
    return conda_python(OURS, tmp_path_factory.mktemp("conda") / "ours")


@pytest.fixture(scope="module")
def image(course, our_python, tmp_path_factory):
    folder, offer = tmp_path_factory.mktemp("image"), tmp_path_factory.mktemp("offer")
    offer_for_download(our_python, offer)
    image = Image(folder, conda_python("3.10", folder / "python"), course / "bundle.zip")
    image.build(offer)
    assert (image.installed / "venv/bin/python").readlink().is_relative_to("/opt/mle-course/python")
    return image


@pytest.mark.parametrize("landlock", [True, False])
def test_it_gives_the_scores_and_diagnoses_of_grade(image, course, scorecards, landlock):
    assert len({scorecard.record.score for scorecard in scorecards.values()}) == 3
    for student, scorecard in scorecards.items():
        results, log, peak = image.run(course / "submitted" / student / NAME, landlock=landlock)
        print(f"{student}: {results['score']} points, {peak / 1e6:.0f} MB. {log}")
        scored = [test for test in results["tests"] if "score" in test]
        questions = [question for question in scorecard.record.questions if question.automatic]
        for test, question in zip(scored, questions, strict=True):
            assert test["score"] == question.score
            assert all(finding.text in test["output"] for finding in question.findings)
        assert (NEEDS_REVIEW in log) == (student == "doubted")
        assert 0 < peak < CONTAINER_BYTES


@pytest.mark.parametrize("landlock", [True, False])
def test_code_reaches_neither_the_bundle_nor_the_results(image, course, scorecards, landlock):
    """Each answer is defined only if every attempt before it was refused."""
    prying = PRYING.replace("LANDLOCK", str(landlock))
    right = right_answers(course, NAME)
    answers = {key: f"{prying}\n{code}" for key, code in right.items()}
    submission = courses.submit(course, "prying", answers, NAME).parent
    results, log, _ = image.run(submission, landlock=landlock)
    assert results["score"] == scorecards["right"].record.score, log
    assert log == ""  # A cell that ended its process would be noted.


def test_a_grader_that_fails_leaves_a_reason(image, course):
    manifest = image.root / "source/manifest.json"
    aside = manifest.rename(image.root / "aside")
    try:
        results, _, _ = image.run(course / "submitted/right" / NAME, landlock=True)
    finally:
        aside.rename(manifest)
    shown = {test["name"]: test["visibility"] for test in results["tests"]}
    # While any entry is hidden, Gradescope hides the zero too.
    assert shown == {NEEDS_REVIEW: "visible", "Not graded": "after_published"}


def test_a_suitable_python_is_used_if_the_image_has_one(course, our_python, tmp_path):
    (offer := tmp_path / "offer").mkdir()
    (offer / "downloads.json").write_text("{}")
    image = Image(tmp_path, our_python, course / "bundle.zip")
    image.build(offer)
    assert (image.installed / "venv/bin/python").readlink().is_relative_to("/usr/local")
