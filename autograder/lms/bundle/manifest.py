"""What a bundle keeps of its course, and the course that it becomes in Gradescope's folders."""

from pathlib import Path
from typing import Any, Literal

import msgspec
from traitlets.config.loader import Config

from autograder.workspace.assignment import Assignment, PreparedNotebooks, load_assignment
from autograder.workspace.course import Course
from autograder.workspace.settings import Limits, Settings

MANIFEST_FILE = "manifest.json"
ASSIGNMENT_FOLDER = "assignment"

Visibility = Literal["visible", "after_due_date", "after_published"]

# The rest of a config may name this machine's folders, or hold a database's password.
_SECTIONS_THAT_BEAR_ON_SCORES = ("ClearHiddenTests", "ClearSolutions")


class Manifest(msgspec.Struct, frozen=True):
    """All that bears on scores, apart from the assignment's folder. It names no student."""

    name: str
    notebooks: PreparedNotebooks  # so that the course's own preprocessors need not travel
    seed: int
    limits: Limits
    config: dict[str, dict[str, Any]]
    visibility: Visibility


def manifest_of(course: Course, assignment: Assignment, visibility: Visibility) -> Manifest:
    """What a bundle of this assignment must remember."""
    config = {name: dict(course.config.get(name, {})) for name in _SECTIONS_THAT_BEAR_ON_SCORES}
    config["CourseDirectory"] = {"ignore": course.ignore}
    config["Autograde"] = {
        "exclude_overwriting": course.option("Autograde", "exclude_overwriting", {})
    }
    limits = msgspec.structs.replace(course.limits, readable=())  # Those are this machine's paths.
    return Manifest(
        assignment.name, assignment.prepared, course.settings.seed, limits, config, visibility
    )


def open_bundle(root: Path) -> tuple[Course, Assignment, Visibility]:
    """Read the bundle in `root`/source, as a course whose one submission is `root`/submission."""
    manifest = msgspec.json.decode((root / "source" / MANIFEST_FILE).read_bytes(), type=Manifest)
    config = Config(manifest.config)
    config.CourseDirectory.update(
        directory_structure="{nbgrader_step}",
        source_directory=f"source/{ASSIGNMENT_FOLDER}",
        submitted_directory="submission",
    )
    course = Course(root, config, Settings(seed=manifest.seed, limits=manifest.limits))
    return course, load_assignment(course, manifest.name, manifest.notebooks), manifest.visibility
