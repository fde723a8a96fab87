"""All that is needed to grade an assignment, as plain data that can go to another machine."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from autograder.errors import CourseError
from autograder.fingerprint import digest, same_everywhere
from autograder.grading.surroundings import shared_data_digest
from autograder.notebooks.cells import QuestionKey, Template
from autograder.workspace.assignment import TERM_FILE, Assignment, edited_by_students, released_term
from autograder.workspace.course import Course
from autograder.workspace.files import Files, read_files
from autograder.workspace.given import DataFile, DataFiles, digests

if TYPE_CHECKING:
    from autograder.checks.key_script import AnswerKey
    from autograder.checks.selfcheck.questions.expectations import Expectations
    from autograder.checks.specification import Check
    from autograder.checks.working import KeyScript

SCORING_RULES = "5"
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
    solved_files: Files = field(default_factory=dict)  # the answer key's versions of `files`
    data: DataFiles = field(default_factory=dict)  # the large given files
    private_files: DataFiles = field(default_factory=dict)  # for plain hidden tests
    links: Mapping[str, str] = field(default_factory=dict)  # "../../data" and where that leads
    spares: "Mapping[QuestionKey, Expectations]" = field(default_factory=dict)  # to show
    key_scripts: "Mapping[str, KeyScript]" = field(default_factory=dict)  # by notebook
    key_files: DataFiles = field(default_factory=dict)  # the private ones, for those scripts

    def self_contained(self) -> "GradingPlan":
        """The plan with its data in it, for a machine that does not share our disk."""

        def embedded(files: DataFiles) -> dict[str, DataFile]:
            return {n: msgspec.structs.replace(f, content=f.read()) for n, f in files.items()}

        return replace(
            self,
            data=embedded(self.data),
            private_files=embedded(self.private_files),
            key_files=embedded(self.key_files),
        )

    @property
    def key(self) -> "AnswerKey":
        """What is needed to work the key through for one student."""
        from autograder.checks.key_script import AnswerKey

        files = {**self.files, **self.solved_files}
        return AnswerKey(self.key_scripts, files, {**self.data, **self.key_files}, self.links)

    @functools.cached_property
    def watched_names(self) -> dict[str, dict[str, list[str]]]:
        """By notebook and test, the functions that a student must leave as they are."""
        from autograder.grading.cheats import watched_names  # It needs NumPy.

        return {template.name: watched_names(template) for template in self.templates}


def prepare_plan(course: Course, assignment: Assignment) -> GradingPlan:
    """Work out each judged test's inputs and expected results, once for the whole class."""
    from autograder.checks.loading import expand_checks, load_checks, spare_inputs

    _refuse_if_seed_changed(course, assignment)
    checks = load_checks(course, assignment)
    expectations_by_test = expand_checks(course, assignment, checks, course.settings.seed)
    plan = plan_with(course, assignment, checks, expectations_by_test)
    return replace(plan, spares=spare_inputs(course, assignment, checks, expectations_by_test))


def _refuse_if_seed_changed(course: Course, assignment: Assignment) -> None:
    if not assignment.has_own_numbers:
        return
    released = released_term(course.folder("release", assignment.name))
    if released not in (None, assignment.files[TERM_FILE]):
        raise CourseError(
            f"{assignment.name} was released with another `seed` than course.toml now has, so "
            "everyone's numbers would differ from those that they were given. Put the seed back. "
            f"If no student has it yet, run `mle-course release {assignment.name}` instead."
        )


def plan_with(
    course: Course,
    assignment: Assignment,
    checks: "Mapping[QuestionKey, Check]",
    expectations_by_test: "dict[QuestionKey, Expectations]",
) -> GradingPlan:
    """The plan for judged tests that have been expanded already."""
    from autograder.checks.key_script import key_scripts

    scripts = key_scripts(course, assignment, checks)
    own = {*edited_by_students(course, assignment.name), *assignment.solved_files}
    # nbgrader's own feedback would copy a scheme from autograded/ to the student.
    safe = "autograder." in str(course.option("GenerateFeedback", "exporter_class", ""))
    return GradingPlan(
        assignment.name,
        assignment.templates,
        assignment.files,
        expectations_by_test,
        students_own=frozenset(own),
        show_schemes=safe,
        solved_files=assignment.solved_files,
        data=assignment.data,
        private_files={} if assignment.judged else assignment.private_files,
        links=assignment.links,
        key_scripts=scripts,
        key_files=assignment.private_files if scripts else {},
    )


def plan_fingerprint(course: Course, assignment: Assignment) -> str:
    """Changes when the tests, the reference, the data or a setting that bears on scores does."""
    settings = [course.settings.seed, course.limits, edited_by_students(course, assignment.name)]
    judged = [package_digest("mle_helpers"), package_digest("autograder.checks.selfcheck")]
    return digest(
        SCORING_RULES,
        msgspec.json.encode([assignment.templates, settings], order="sorted"),
        same_everywhere(assignment.files),
        same_everywhere(assignment.solved_files),
        digests(assignment.data),
        digests(assignment.private_files),
        shared_data_digest(course),
        *(judged if assignment.judged else []),
    )


@functools.cache
def package_digest(package: str) -> str:
    """A fingerprint of a package's code, taken without importing it."""
    top, *inner = package.split(".")
    spec = find_spec(top)
    assert spec and spec.origin
    files = read_files(Path(spec.origin).parent.joinpath(*inner), ["__pycache__", "shipped"])
    return digest(same_everywhere({n: code for n, code in files.items() if n.endswith(".py")}))
