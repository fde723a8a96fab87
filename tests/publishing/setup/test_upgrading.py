import io
import json
import shutil
import subprocess
import tarfile

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_output

from autograder.errors import CourseError
from autograder.publishing.setup.shipped import RECORD_FILE, fingerprints, record_of, shipped_files
from autograder.publishing.setup.upgrading import apply_upgrade, plan_upgrade
from autograder.workspace.course import open_course
from autograder.workspace.files import read_files, write_files
from tests.courses import REPO, run
from tests.publishing.small import edit, write_course

LECTURE, TOOLS = "course/week1.ipynb", "course/tools.py"
FIRST, SECOND = "source/week1/", "source/week2_zebra/"
CONFIG = b'c = get_config()\nc.CourseDirectory.course_id = "c"\nc.Exchange.root = "exchange"\n'


@pytest.fixture
def copy(tmp_path):
    """An instructor's copy of the small course, which has no dates yet."""
    write_course(tmp_path)
    write_files(tmp_path, {"nbgrader_config.py": CONFIG, f"{FIRST}old/helper.py": b"pass\n"})
    write_files(tmp_path, {"course.toml": b"seed = 5\n"})
    write_files(tmp_path, {RECORD_FILE: record_of(fingerprints(read_files(tmp_path)))})
    return tmp_path


@pytest.fixture
def newer(copy):
    """What a later version ships: some files changed, one added and one removed."""
    files = read_files(copy, [".*"])
    for path in (LECTURE, f"{FIRST}week1.ipynb", f"{SECOND}week2_zebra.ipynb"):
        files[path] = files[path].replace(b'"# ', b'"# New: ', 1)
    files[TOOLS] += b"NEW = 1\n"
    files["course/week0.ipynb"] = files["course/week2_zebra.ipynb"].replace(b"tools", b"math")
    files["course.toml"] = b"seed = 6\n"
    del files[f"{FIRST}old/helper.py"]
    return files


def upgrade(root, shipped, **options):
    """Returns, for each thing that has changed, why it was left, or None."""
    course = open_course(root)
    plan = plan_upgrade(course, shipped, **options)
    apply_upgrade(course, plan)
    return {item.name: item.why_left for item in plan.items}


def test_an_unedited_copy_becomes_the_new_course_and_keeps_its_settings(copy, newer):
    before = read_files(copy)
    changed = [LECTURE, TOOLS, FIRST, SECOND, "course/week0.ipynb"]
    assert upgrade(copy, newer) == dict.fromkeys(changed)
    assert read_files(copy, [".*", "backups"]) == newer | {"course.toml": b"seed = 5\n"}
    assert not (copy / FIRST / "old").exists()
    (backup,) = (copy / "backups").iterdir()
    assert len(read_files(backup)) == 5 and read_files(backup).items() <= before.items()
    assert upgrade(copy, newer) == {}


def test_running_a_notebook_and_changing_line_endings_are_not_edits(copy, newer):
    notebook = nbformat.read(copy / LECTURE, 4)
    notebook.cells[1].outputs = [new_output("stream", text="3")]
    notebook.cells[1].metadata = {"tags": [], "slideshow": {"slide_type": ""}, "editable": True}
    notebook.cells.append(new_code_cell(""))
    notebook.metadata.language_info = {"name": "python", "version": "3.13.1"}
    nbformat.write(notebook, copy / LECTURE)
    (copy / TOOLS).write_bytes((copy / TOOLS).read_bytes().replace(b"\n", b"\r\n"))
    assert not any(upgrade(copy, newer).values())


def test_edits_are_left_now_and_in_every_later_upgrade(copy, newer):
    edit(copy / TOOLS, "def total", "# Mine\ndef total")
    edit(copy / FIRST / "week1.ipynb", '"points": 2', '"points": 3')
    shutil.rmtree(copy / SECOND)
    write_files(copy, {"course/week0.ipynb": b"Not even a notebook"})
    before = read_files(copy, [".*"])
    for _ in range(2):
        assert upgrade(copy, newer) == {
            TOOLS: "you edited it",
            LECTURE: "it needs our newer course/tools.py",
            FIRST: "you edited week1.ipynb",
            SECOND: "you removed it",
            "course/week0.ipynb": "it is a file of your own",
        }
        assert read_files(copy, [".*"]) == before
    edit(copy / TOOLS, "# Mine\n", "")
    assert upgrade(copy, newer)[LECTURE] is None


def test_a_lecture_that_was_brought_in_and_then_dropped_stays_dropped(copy, newer):
    upgrade(copy, newer)
    (copy / "course/week0.ipynb").unlink()
    assert upgrade(copy, newer) == {}


@pytest.mark.parametrize(
    "work",
    [
        "submitted/ann/week1/week1.ipynb",
        "attempts/week1/ann/1/week1.ipynb",
        "exchange/c/inbound/ann+week1+2027-01-12 10:00:00.000000 UTC/week1.ipynb",
    ],
)
def test_an_assignment_with_submissions_never_changes(copy, newer, work):
    write_files(copy, {work: b"{}"})
    before = read_files(copy / FIRST)
    left = upgrade(copy, newer, even_if_out=True)
    assert (left[FIRST], left[SECOND]) == ("it has submissions", None)
    assert read_files(copy / FIRST) == before


def test_an_assignment_that_students_have_is_upgraded_only_on_request(copy, newer):
    write_files(copy, {"course.toml": b"[assignments.week1]\ndue = 2999-01-01\n"})
    write_files(copy, {"exchange/c/outbound/week2_zebra/week2_zebra.ipynb": b"{}"})
    left = upgrade(copy, newer)
    assert "may be working on it" in left[FIRST] and "may be working on it" in left[SECOND]
    assert upgrade(copy, newer, even_if_out=True) == {FIRST: None, SECOND: None}


def test_an_interrupted_upgrade_is_finished_by_the_next(copy, newer):
    write_files(copy, {f"{FIRST}week1.ipynb": newer[f"{FIRST}week1.ipynb"]})
    assert not any(upgrade(copy, newer).values())
    assert not (copy / FIRST / "old").exists()


def test_a_later_version_s_course_and_someone_else_s_are_refused(copy, newer):
    record = json.loads((copy / RECORD_FILE).read_text())
    (copy / RECORD_FILE).write_text(json.dumps(record | {"version": "10.0"}))
    with pytest.raises(CourseError, match="Install the newer one"):
        upgrade(copy, newer)
    (copy / RECORD_FILE).unlink()
    with pytest.raises(CourseError, match="has none of our lectures"):
        upgrade(copy, shipped_files())


def test_a_copy_of_the_first_version_is_upgraded_though_it_has_no_record(tmp_path):
    paths = ["course", "source", "course.toml", "nbgrader_config.py"]
    first = subprocess.run(["git", "archive", "f4f0cd4", *paths], cwd=REPO, capture_output=True)
    if first.returncode:
        pytest.skip("this clone lacks the commit of version 0.1.0")
    with tarfile.open(fileobj=io.BytesIO(first.stdout)) as archive:
        write_files(
            tmp_path, {m.name: archive.extractfile(m).read() for m in archive if m.isfile()}
        )
    edited = "source/02_gaussian/02_gaussian.ipynb"
    edit(tmp_path / edited, "# Assignment 2", "# Sheet 2")
    before = read_files(tmp_path)
    assert "Would bring in:" in run(tmp_path, "upgrade", "--dry-run").stdout
    assert read_files(tmp_path, [".mle-course"]) == before

    said = run(tmp_path, "upgrade").stdout
    assert "source/02_gaussian/: you edited 02_gaussian.ipynb" in said
    assert "mle-course release 01_bernoulli" in said
    ours, now = fingerprints(shipped_files()), fingerprints(read_files(tmp_path))
    differing = {path for path in ours if ours[path] != now.get(path)}
    # The archive lacks the two files that `init` composes, so those count as removed.
    assert {p for p in differing if "02_gaussian/" not in p} == {".gitignore", "README.md"}
    assert (tmp_path / edited).read_bytes() == before[edited]
