"""What a released folder holds."""

from collections.abc import Iterable
from pathlib import Path

from autograder import checks
from autograder.checks.selfcheck.examples import EXAMPLES_FILE, write_examples
from autograder.checks.selfcheck.expectations import Expectations
from autograder.checks.selfcheck.notebook.limits import SECONDS_FILE
from autograder.fingerprint import digest, same_everywhere
from autograder.workspace.assignment import Assignment
from autograder.workspace.course import Course
from autograder.workspace.files import Files, read_files, write_files

_CHECKS = Path(checks.__file__).parent
_STAND_IN = "selfcheck/__init__.py"
_EXAMPLES = f"selfcheck/{EXAMPLES_FILE}"
_SECONDS = f"selfcheck/{SECONDS_FILE}"


def released_files(
    course: Course, assignment: Assignment, expectations_by_test: Iterable[Expectations]
) -> Files:
    """All that students get: notebooks, data and, for judged tests, `selfcheck`."""
    files = {**assignment.files, **assignment.released_notebooks}
    if assignment.judged:
        package = read_files(_CHECKS / "selfcheck", ["__pycache__"])
        files |= {f"selfcheck/{name}": code for name, code in package.items()}
        files[_EXAMPLES] = write_examples(expectations_by_test).encode()
        files[_SECONDS] = f"{course.limits.cell_seconds:g}\n".encode()
        # The examples' last digits depend on the machine, so `matches_source` compares this.
        tests = [
            cell.source
            for t in assignment.templates
            for cell in t.with_hidden_tests
            if cell.is_test
        ]
        files["selfcheck/version.txt"] = (
            f"{digest(*tests, same_everywhere(assignment.private_files))}\n".encode()
        )
    return files


def matches_source(course: Course, assignment: Assignment) -> bool:
    """Whether the released folder is what releasing the source now would write."""
    folder = course.folder("release", assignment.name)
    found = read_files(folder, course.ignore) if folder.is_dir() else {}
    wanted = dict(released_files(course, assignment, []))
    # A time limit that is raised for grading is no reason to release again.
    wanted |= {name: found[name] for name in {_EXAMPLES, _SECONDS} & wanted.keys() & found.keys()}
    return same_everywhere(found) == same_everywhere(wanted)


def add_stand_in(course: Course, assignment: Assignment) -> bool:
    """Let the source notebook import `selfcheck`. Returns whether that took a new file."""
    if not assignment.judged or _STAND_IN in assignment.files:
        return False
    stand_in = (_CHECKS / "stand_in.py").read_bytes()
    write_files(course.folder("source", assignment.name), {_STAND_IN: stand_in})
    return True
