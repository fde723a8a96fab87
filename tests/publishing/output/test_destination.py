import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.errors import CourseError
from autograder.publishing.output import destination
from autograder.publishing.output.destination import (
    MANIFEST,
    inspect_destination,
    write_destination,
)
from autograder.workspace.course import open_course
from autograder.workspace.files import read_files, write_files

BUILDS = st.dictionaries(st.sampled_from(["a", "b/c", "b/d/e", "f/g"]), st.binary(max_size=2))


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    write_files(root, {"course/figures.py": b"", "notes/mine.txt": b"mine"})
    return open_course(root)


def write(course, folder, files):
    write_destination(inspect_destination(course, folder), files)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(first=BUILDS, second=BUILDS)
def test_a_build_replaces_the_last_and_spares_everything_else(course, first, second):
    with tempfile.TemporaryDirectory() as name:
        folder, mine = Path(name), {".git/HEAD": b"main", "b/mine": b"mine"}
        write(course, folder, first)
        write_files(folder, mine)
        write(course, folder, second)
        assert read_files(folder, [MANIFEST]) == second | mine
        assert all(any(path.iterdir()) for path in folder.rglob("*") if path.is_dir())


@pytest.mark.parametrize("out", [".", "..", "notes", "notes/mine.txt", "course/site", "release"])
def test_a_folder_that_publish_did_not_make_is_refused(course, out):
    with pytest.raises(CourseError, match="Name a new or empty folder"):
        inspect_destination(course, course.root / out)


def test_a_fresh_clone_counts_as_empty(course, tmp_path):
    write_files(tmp_path, {".git/HEAD": b"main"})
    write(course, tmp_path, {"a": b"1"})
    assert read_files(tmp_path, [MANIFEST]) == {".git/HEAD": b"main", "a": b"1"}


def test_someone_elses_file_is_not_replaced(course, tmp_path):
    write(course, tmp_path, {})
    write_files(tmp_path, {"a": b"mine"})
    with pytest.raises(CourseError, match="would replace your own file"):
        write(course, tmp_path, {"a": b"new"})
    assert (tmp_path / "a").read_bytes() == b"mine"


def test_nothing_outside_the_folder_is_touched(course, tmp_path):
    write_files(tmp_path, {"outside/a": b"mine", f"out/{MANIFEST}": b'["../outside/a", "link/a"]'})
    write(course, tmp_path / "out", {})
    (tmp_path / "out" / "link").symlink_to(tmp_path / "outside")
    with pytest.raises(CourseError, match="is a link"):
        write(course, tmp_path / "out", {"link/a": b"new"})
    assert (tmp_path / "outside" / "a").read_bytes() == b"mine"


def test_the_files_of_an_interrupted_build_are_removed_by_the_next(course, tmp_path, monkeypatch):
    def replace_or_fail(path, content, replace=destination.replace_file):
        if path.name == "last":
            raise OSError("No space left on device")
        replace(path, content)

    monkeypatch.setattr(destination, "replace_file", replace_or_fail)
    with pytest.raises(OSError, match="No space"):
        write(course, tmp_path, {"later-week": b"", "last": b""})
    write(course, tmp_path, {"a": b""})
    assert set(read_files(tmp_path, [MANIFEST])) == {"a"}
