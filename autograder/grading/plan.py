"""All that is needed to grade an assignment, as plain data that can go to another machine."""

import functools
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from autograder.fingerprint import digest, same_everywhere
from autograder.notebooks.cells import QuestionKey, Template
from autograder.workspace.assignment import Assignment
from autograder.workspace.course import Course
from autograder.workspace.files import Files, read_files

if TYPE_CHECKING:
    from autograder.checks.selfcheck.expectations import Expectations

SCORING_RULES = "2"
"""Raise this when the engine would score the same work differently, so that `grade` redoes it."""


@dataclass(frozen=True)
class GradingPlan:
    """An assignment's notebooks, given files and expected results."""

    name: str
    templates: list[Template]
    files: Files
    expectations_by_test: "dict[QuestionKey, Expectations]"
    students_own: frozenset[str] = frozenset()  # files of which the student's version is used
    show_schemes: bool = False  # to the marker, in autograded/


def prepare_plan(course: Course, assignment: Assignment) -> GradingPlan:
    """Work out each judged test's inputs and expected results, once for the whole class."""
    from autograder.checks.loading import expand_checks, load_checks

    expectations_by_test = expand_checks(
        course, assignment, load_checks(course, assignment), course.settings.seed
    )
    own = frozenset(_students_own(course, assignment))
    # nbgrader's own feedback would copy a scheme from autograded/ to the student.
    safe = "autograder." in str(course.option("GenerateFeedback", "exporter_class", ""))
    return GradingPlan(
        assignment.name, assignment.templates, assignment.files, expectations_by_test, own, safe
    )


def plan_fingerprint(course: Course, assignment: Assignment) -> str:
    """Changes when the tests, the reference or a setting that bears on scores does."""
    settings = [course.settings.seed, course.limits, _students_own(course, assignment)]
    judged = [package_digest("mle_helpers"), package_digest("autograder.checks.selfcheck")]
    return digest(
        SCORING_RULES,
        msgspec.json.encode([assignment.templates, settings], order="sorted"),
        same_everywhere(assignment.files),
        same_everywhere(assignment.private_files),
        *(judged if assignment.judged else []),
    )


def _students_own(course: Course, assignment: Assignment) -> list[str]:
    return list(course.option("Autograde", "exclude_overwriting", {}).get(assignment.name, []))


@functools.cache
def package_digest(package: str) -> str:
    """A fingerprint of a package's code, taken without importing it."""
    top, *inner = package.split(".")
    spec = find_spec(top)
    assert spec and spec.origin
    files = read_files(Path(spec.origin).parent.joinpath(*inner), ["__pycache__", "shipped"])
    return digest(same_everywhere({n: code for n, code in files.items() if n.endswith(".py")}))
