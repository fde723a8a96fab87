"""Writing the zip that an instructor uploads to Gradescope."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from autograder.errors import CourseError
from autograder.execution.confinement.readable import OWN_PACKAGES
from autograder.grading.plan import prepare_plan
from autograder.grading.questions import ungraded
from autograder.lms.bundle.manifest import (
    ASSIGNMENT_FOLDER,
    COURSE_FOLDER,
    MANIFEST_FILE,
    Visibility,
    manifest_of,
    shared_data,
)
from autograder.lms.bundle.pinned_packages import requirements_for, unpinned
from autograder.lms.bundle.results_json import plain_titles, unfinished_results
from autograder.workspace.assignment import Assignment, load_assignment, selfcheck_stand_in
from autograder.workspace.course import Course
from autograder.workspace.files import read_files, replace_file
from autograder.workspace.given import list_source
from autograder.workspace.quizzes import is_quiz
from autograder.workspace.zips import zipped

_HERE = Path(__file__).resolve().parent
_SCRIPTS = ("setup.sh", "run_autograder")
_LEFT_OUT = ("__pycache__", "shipped")  # A wheel keeps every week's solutions in shipped/.


@dataclass(frozen=True)
class Outline:
    """What the instructor must know to set up the assignment in Gradescope."""

    automatic_points: float
    manual: list[tuple[str, float]]  # each written question's title and points
    left_out: list[Path]  # `readable` paths that are not in the bundle
    unpinned: list[str]  # requirements with no fixed version


def write_bundle(
    course: Course,
    name: str,
    out: Path,
    visibility: Visibility,
    packages: Sequence[str] = (),
    timeout: float = 600,
) -> Outline:
    """Pack one assignment with the grader. The same course always gives the same bytes."""
    _check_destination(course, name, out)
    if is_quiz(course, name) and visibility != "after_published":
        raise CourseError(
            f"{name} is a quiz, and some windows may close after Gradescope's due date. Leave out "
            "--show, and publish the grades there once all have closed."
        )
    course = course.for_assignment(name)
    assignment = load_assignment(course, name)
    prepare_plan(course, assignment)  # A broken hidden test should be found here, not there.
    paths = list_source(course.folder("source", name), course.ignore)
    source = {file_name: path.read_bytes() for file_name, path in paths.items()}
    requirements = requirements_for(_code_in(assignment, source), packages)
    manifest = manifest_of(course, assignment, visibility, timeout)
    files = {
        MANIFEST_FILE: msgspec.json.encode(manifest, order="deterministic"),
        "unfinished.json": msgspec.json.encode(unfinished_results()),
        "python-version": f"{sys.version_info.major}.{sys.version_info.minor}\n".encode(),
        "requirements.txt": "".join(f"{line}\n" for line in requirements).encode(),
    }
    for script in _SCRIPTS:  # Read as text, since a checkout on Windows may have changed its lines.
        files[script] = (_HERE / script).read_text(encoding="utf-8").encode()
    files |= {f"{ASSIGNMENT_FOLDER}/{path}": content for path, content in source.items()}
    shared = shared_data(course)
    for shared_name, path in shared.items():
        inside = list_source(path, course.ignore) if path.is_dir() else {"": path}
        for inner, file in inside.items():
            files[Path(COURSE_FOLDER, shared_name, inner).as_posix()] = file.read_bytes()
    for package in OWN_PACKAGES:
        code = read_files(_HERE.parents[2] / package, _LEFT_OUT)
        files |= {f"grader/{package}/{path}": content for path, content in code.items()}
    files |= {f"grader/{path}": content for path, content in selfcheck_stand_in().items()}
    replace_file(out, zipped(files, executable=_SCRIPTS))
    left_out = [path for path in course.readable_paths if path not in shared.values()]
    return _outline(assignment, left_out, requirements)


def _check_destination(course: Course, name: str, out: Path) -> None:
    if out.suffix.lower() != ".zip":
        raise CourseError(f"--out {out} must end in .zip.")
    for stage in ("source", "release"):
        folder = course.folder(stage, name).parent
        if folder != course.root and out.resolve().is_relative_to(folder.resolve()):
            raise CourseError(
                f"The bundle holds the answers, and what is in {folder} may reach students. "
                "Write it somewhere else."
            )


def _code_in(assignment: Assignment, source: dict[str, bytes]) -> Iterator[str]:
    for template in assignment.templates:
        cells = (*template.with_solutions, *template.with_hidden_tests)
        yield from (cell.source for cell in cells if cell.cell_type == "code")
    yield from (source[name].decode(errors="replace") for name in source if name.endswith(".py"))


def _outline(assignment: Assignment, left_out: list[Path], requirements: list[str]) -> Outline:
    titles = plain_titles(assignment)
    questions = [question for template in assignment.templates for question in ungraded(template)]
    return Outline(
        sum(question.points for question in questions if question.automatic),
        [(titles[each.key], each.points) for each in questions if not each.automatic],
        left_out,
        unpinned(requirements),
    )
