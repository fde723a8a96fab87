"""What a bundle keeps of its course, and the course that it becomes in Gradescope's folders."""

import contextlib
import dataclasses
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import msgspec
from traitlets.config.loader import Config

from autograder.batch.pool import sandbox_for
from autograder.workspace.assignment import Assignment, load_assignment
from autograder.workspace.course import Course
from autograder.workspace.prepared import PreparedNotebooks
from autograder.workspace.settings import Limits, Settings

MANIFEST_FILE = "manifest.json"
COURSE_FOLDER = "course"
ASSIGNMENT_FOLDER = f"{COURSE_FOLDER}/source/assignment"  # so that ../../data leads where it did

Visibility = Literal["visible", "after_due_date", "after_published"]

# The rest of a config may name this machine's folders, or hold a database's password.
_SECTIONS_THAT_BEAR_ON_SCORES = ("ClearHiddenTests", "ClearSolutions")


class Manifest(msgspec.Struct, frozen=True):
    """All that bears on scores, apart from the assignment's folder. It names no student."""

    name: str
    notebooks: PreparedNotebooks  # so that the course's own preprocessors need not travel
    links: dict[str, str]  # how a notebook names shared data, and its name within the course
    seed: int
    limits: Limits
    config: dict[str, dict[str, Any]]
    visibility: Visibility
    timeout: float  # Gradescope's, in seconds


def manifest_of(
    course: Course, assignment: Assignment, visibility: Visibility, timeout: float
) -> Manifest:
    """What a bundle of this assignment must remember."""
    config = {name: dict(course.config.get(name, {})) for name in _SECTIONS_THAT_BEAR_ON_SCORES}
    config["CourseDirectory"] = {"ignore": course.ignore}
    config["Autograde"] = {
        "exclude_overwriting": course.option("Autograde", "exclude_overwriting", {})
    }
    name_by_path = {str(path): name for name, path in shared_data(course).items()}
    links = {link: name_by_path[to] for link, to in assignment.links.items() if to in name_by_path}
    limits = msgspec.structs.replace(course.limits, readable=tuple(name_by_path.values()))
    name, seed = assignment.name, course.settings.seed
    return Manifest(name, assignment.prepared, links, seed, limits, config, visibility, timeout)


def shared_data(course: Course) -> dict[str, Path]:
    """The `readable` paths that a bundle takes along, by their names within the course folder."""
    private = [Path(path).resolve() for path in sandbox_for(course, confined=True).private]
    found = {}
    for path in course.readable_paths:
        holds_private = any(other.is_relative_to(path.resolve()) for other in private)
        if path.is_relative_to(course.root) and path.exists() and not holds_private:
            found[path.relative_to(course.root).as_posix()] = path
    return found


@contextlib.contextmanager
def open_bundle(root: Path) -> Iterator[tuple[Course, Assignment, Manifest]]:
    """Read the bundle in `root`/source, as a course whose one submission is `root`/submission."""
    manifest = msgspec.json.decode((root / "source" / MANIFEST_FILE).read_bytes(), type=Manifest)
    config = Config(manifest.config)
    config.CourseDirectory.update(
        directory_structure="{nbgrader_step}",
        source_directory=f"source/{ASSIGNMENT_FOLDER}",
        submitted_directory="submission",
    )
    # Students' code may be shut out of `root` as a whole, so its data must lie elsewhere.
    with tempfile.TemporaryDirectory(prefix="mle-shared-") as folder:
        shared = Path(folder).resolve()
        _copy_for_all(root / "source" / COURSE_FOLDER, shared, manifest.limits.readable)
        readable = tuple(str(shared / name) for name in manifest.limits.readable)
        limits = msgspec.structs.replace(manifest.limits, readable=readable)
        course = Course(root, config, Settings(seed=manifest.seed, limits=limits))
        assignment = load_assignment(course, manifest.name, manifest.notebooks)
        links = {link: str(shared / name) for link, name in manifest.links.items()}
        yield course, dataclasses.replace(assignment, links=links), manifest


def _copy_for_all(source: Path, target: Path, names: Sequence[str]) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        if (source / name).is_dir():
            shutil.copytree(source / name, target / name, dirs_exist_ok=True)
        elif (source / name).exists():  # A zip keeps no empty folder.
            shutil.copyfile(source / name, target / name)
    for path in (target, *target.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
