"""Releasing: audit, then write `release/`. A refusal leaves the last release as it was."""

import contextlib
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autograder.batch.locks import only_grader
from autograder.batch.pool import sandbox_for
from autograder.errors import CourseError
from autograder.execution.parent.choosing import open_launcher, why_not_confinable
from autograder.execution.parent.launcher import Launcher
from autograder.fingerprint import digest
from autograder.gradebook.opening.registering import register
from autograder.grading.plan import package_digest, plan_fingerprint
from autograder.grading.surroundings import Packages
from autograder.releasing.audit import audit
from autograder.tracebacks import explain_error
from autograder.workspace.assignment import Assignment, load_assignment
from autograder.workspace.cache import read_cached, write_cached
from autograder.workspace.course import LECTURE_FOLDER, Course
from autograder.workspace.files import read_files, replace_folder
from autograder.workspace.given import digests
from autograder.workspace.options import refuse_unsupported

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReleaseResult:
    assignment: str
    faults: Sequence[str] = ()  # why it was refused
    notes: Sequence[str] = ()


def release_assignments(course: Course, names: Sequence[str]) -> Iterator[ReleaseResult]:
    """Audit and release each assignment in turn. A faulty one does not stop the rest."""
    refuse_unsupported(course.config, "release")
    for name in names:
        try:
            yield _release(course.for_assignment(name), name)
        except CourseError as error:
            yield ReleaseResult(name, faults=[explain_error(error)])


def instructors_launcher(course: Course) -> "contextlib.closing[Launcher]":
    """A launcher for the course's own code, confined only if this machine allows it."""
    obstacle = why_not_confinable(sandbox_for(course, confined=True))
    return contextlib.closing(open_launcher(sandbox_for(course, confined=not obstacle)))


def _release(course: Course, name: str) -> ReleaseResult:
    assignment = load_assignment(course, name)
    last_audit = course.state / "audited" / f"{name}.msgpack"
    notes = read_cached(last_audit, _audit_fingerprint(course, assignment), list[str])
    files = None
    if notes is None:
        # Each has a warm parent of its own, since what one assignment loads must not reach another.
        with instructors_launcher(course) as launcher:
            files, faults, notes = audit(course, assignment, launcher)
        if faults:
            return ReleaseResult(name, faults=faults)
    _log.info("%s: passed the audit; registering its questions in the gradebook", name)
    with only_grader(course, name):
        on_registering = register(course, assignment)
        if files is not None:
            replace_folder(course.folder("release", name), files)
            write_cached(last_audit, _audit_fingerprint(course, assignment), notes)
    notes += on_registering
    if assignment.model_files:
        notes.append(
            f"Kept back, as only a model answer links it: {', '.join(assignment.model_files)}."
        )
    return ReleaseResult(name, notes=notes)


def _audit_fingerprint(course: Course, assignment: Assignment) -> str:
    """Of all that an audit reads, and the folder that it wrote. An unchanged week needs none."""
    lectures = sorted((course.root / LECTURE_FOLDER).glob("*.ipynb"))
    released = course.folder("release", assignment.name)
    return digest(
        plan_fingerprint(course, assignment),
        package_digest("autograder"),
        *sorted(Packages().distributions),
        assignment.released_notebooks,
        digests(assignment.model_files),
        "\n".join(assignment.accepted),
        {path.name: path.read_bytes() for path in lectures},  # whose sections the tests cite
        read_files(released, course.ignore) if released.is_dir() else {},
    )
