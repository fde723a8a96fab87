"""Finding an assignment's judged tests, and expanding them into expectations."""

import contextlib
import sys
from collections.abc import Iterator

from autograder.checks.judging import collect_checks
from autograder.checks.selfcheck.expectations import Expectations
from autograder.checks.specification import Check, build_expectations
from autograder.errors import CourseError
from autograder.notebooks.cells import QuestionKey
from autograder.notebooks.hidden_tests import split_judged_test
from autograder.workspace.assignment import PRIVATE_FOLDER, Assignment
from autograder.workspace.course import Course


def load_checks(course: Course, assignment: Assignment) -> dict[QuestionKey, Check]:
    """Run the hidden part of each judged test, to learn what it passes to `judge`."""
    checks = {}
    for template in assignment.templates:
        for cell in template.with_hidden_tests:
            test = split_judged_test(cell, course.config)
            if test is None:
                continue
            with _as_instructor(course, assignment, cell.grade_id):
                origin = f"{assignment.name}/{template.name}/{cell.grade_id}"
                found = collect_checks(test.hidden, origin)
                if len(found) != 1:
                    raise CourseError(f"it calls judge {len(found)} times, and must call it once.")
            checks[template.name, cell.grade_id] = found[0]
    return checks


def expand_checks(
    course: Course, assignment: Assignment, checks: dict[QuestionKey, Check], seed: int
) -> dict[QuestionKey, Expectations]:
    """Draw each check's inputs from `seed`, and work out the results to expect."""
    expectations_by_test = {}
    for (notebook, grade_id), check in checks.items():
        with _as_instructor(course, assignment, grade_id):
            expectations_by_test[notebook, grade_id] = build_expectations(check, seed)
    return expectations_by_test


@contextlib.contextmanager
def _as_instructor(course: Course, assignment: Assignment, grade_id: str) -> Iterator[None]:
    """Run a hidden test's code from its source folder, and name the test if it fails."""
    where = f"The hidden test {grade_id} of {assignment.name} cannot run"
    folder = course.folder("source", assignment.name)
    sys.path.append(str(folder))  # as in the notebook, for a reference kept in private/
    try:
        with contextlib.chdir(folder):
            yield
    except CourseError as error:
        raise CourseError(f"{where}: {error}") from error
    except NameError as error:
        raise CourseError(
            f"{where}: {error}. It runs apart from the notebook, so import or define it there."
        ) from error
    except Exception as error:  # the test is arbitrary Python
        raise CourseError(f"{where}: {type(error).__name__}: {error}") from error
    finally:
        sys.path.remove(str(folder))
        for name in [name for name in sys.modules if name.partition(".")[0] == PRIVATE_FOLDER]:
            del sys.modules[name]
