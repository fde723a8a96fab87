import subprocess

from autograder.publishing.setup.starter import create_course
from autograder.workspace.course import open_course
from autograder.workspace.files import read_files, write_files
from tests.courses import REPO, run


def test_a_copy_has_the_whole_course_and_differs_only_in_its_seed(tmp_path):
    run(tmp_path, "init", "one")
    create_course(tmp_path / "deeper" / "two")
    one, two = read_files(tmp_path / "one"), read_files(tmp_path / "deeper" / "two")
    assert {name for name in one | two if one.get(name) != two.get(name)} == {"course.toml"}
    for folder in ("course", "source", "release"):
        for path in (REPO / folder).glob("**/[0-9]*.ipynb"):
            if ".ipynb_checkpoints" not in path.parts:
                assert path.relative_to(REPO).as_posix() in one
    courses = [open_course(root) for root in (REPO, tmp_path / "one", tmp_path / "deeper" / "two")]
    assert len({course.settings.seed for course in courses}) == 3
    assert b"private" in one["README.md"]


def test_git_keeps_the_course_and_nothing_about_students(tmp_path):
    create_course(tmp_path)
    course = set(read_files(tmp_path))
    private = [
        "submitted/ann/ps1/ps1.ipynb",
        "autograded/ann/ps1/ps1.ipynb",
        "feedback/ann/ps1/ps1.html",
        "reports/ps1.html",
        "exchange/inbound/ann.ipynb",
        ".mle-course/backups/gradebook.db",
        "gradebook.db",
        "submissions.zip",
        "Grades-MLE.csv",
        "Assignment 1 Download/Ann_123/ps1.ipynb",
        "course/.ipynb_checkpoints/old.ipynb",
    ]
    write_files(tmp_path, dict.fromkeys(private, b""))
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    listing = ["git", "ls-files", "--others", "--exclude-standard"]
    assert set(subprocess.check_output(listing, cwd=tmp_path, text=True).splitlines()) == course


def test_a_folder_in_use_is_refused_and_left_alone(tmp_path):
    write_files(tmp_path, {"mine/notes.txt": b"keep"})
    for target in ("mine", "mine/notes.txt"):
        done = run(tmp_path, "init", target, check=False)
        assert done.returncode == 1
        assert "not an empty folder" in done.stderr
    assert read_files(tmp_path) == {"mine/notes.txt": b"keep"}
