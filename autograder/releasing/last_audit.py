"""Remembering an audit that passed, so that an unchanged week is not audited again."""

import contextlib
from pathlib import Path

import msgspec

from autograder.fingerprint import digest
from autograder.grading.plan import package_digest, plan_fingerprint
from autograder.grading.surroundings import Packages
from autograder.workspace.assignment import Assignment
from autograder.workspace.course import LECTURE_FOLDER, Course
from autograder.workspace.files import read_files, replace_file
from autograder.workspace.given import digests


def notes_of_last_audit(course: Course, assignment: Assignment) -> list[str] | None:
    """None unless it passed, and all that it read and the folder that it wrote are as they were."""
    with contextlib.suppress(OSError, msgspec.DecodeError):
        stored = _path(course, assignment).read_bytes()
        fingerprint, notes = msgspec.json.decode(stored, type=tuple[str, list[str]])
        if fingerprint == _fingerprint(course, assignment):
            return notes
    return None


def remember_audit(course: Course, assignment: Assignment, notes: list[str]) -> None:
    """Store that the audit passed. The release must have been written first."""
    stored = msgspec.json.encode((_fingerprint(course, assignment), notes))
    replace_file(_path(course, assignment), stored)


def _path(course: Course, assignment: Assignment) -> Path:
    return course.state / "audited" / f"{assignment.name}.json"


def _fingerprint(course: Course, assignment: Assignment) -> str:
    lectures = sorted((course.root / LECTURE_FOLDER).glob("*.ipynb"))
    return digest(
        plan_fingerprint(course, assignment),
        package_digest("autograder"),
        *sorted(Packages().distributions),
        assignment.released_notebooks,
        digests(assignment.model_files),
        "\n".join(assignment.accepted),
        {path.name: path.read_bytes() for path in lectures},  # whose sections the tests cite
        read_files(course.folder("release", assignment.name), course.ignore),
    )
