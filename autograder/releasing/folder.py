"""What a released folder holds."""

import ast
import dataclasses
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from autograder import checks
from autograder.checks.selfcheck.notebook.limits import SECONDS_FILE
from autograder.checks.selfcheck.notebook.outline import OUTLINE_FILE, write_outline
from autograder.checks.selfcheck.questions.examples import EXAMPLES_FILE, write_examples
from autograder.checks.selfcheck.questions.expectations import Expectations
from autograder.fingerprint import digest, same_everywhere
from autograder.grading.plan import GradingPlan
from autograder.notebooks.cells import Template
from autograder.notebooks.hidden_tests import split_judged_test
from autograder.notebooks.syntax import parse
from autograder.repair.checksums import with_checksums
from autograder.workspace.assignment import TERM_FILE, Assignment, load_assignment
from autograder.workspace.course import Course
from autograder.workspace.files import Files, read_files
from autograder.workspace.given import SELFCHECK_ARCHIVE, SELFCHECK_LOADER, digests, is_selfcheck
from autograder.workspace.zips import unzipped, zipped

_CHECKS = Path(checks.__file__).parent
_RELEASED_OF_A_VALUE = ("choices", "kind", "rules", "section")
_EXAMPLES = f"selfcheck/{EXAMPLES_FILE}"
_SECONDS = f"selfcheck/{SECONDS_FILE}"


def released_files(
    course: Course, assignment: Assignment, expectations_by_test: Iterable[Expectations]
) -> Files:
    """All that students get: notebooks, data and, for judged tests, `selfcheck`."""
    files = {name: file.read() for name, file in assignment.data.items()}
    files |= assignment.files
    for template in assignment.templates:
        name = f"{template.name}.ipynb"
        files[name] = with_checksums(assignment.released_notebooks[name], template.files_digest)
    if not assignment.judged:
        return files
    files = {name: content for name, content in files.items() if not is_selfcheck(name)}
    package = _package(course, assignment, expectations_by_test)
    files[SELFCHECK_LOADER] = Path(__file__).with_name("selfcheck_loader.py").read_bytes()
    # Not compressed, since each build of zlib would give other bytes.
    files[SELFCHECK_ARCHIVE] = zipped(package, zipfile.ZIP_STORED)
    return files


def _package(
    course: Course, assignment: Assignment, expectations_by_test: Iterable[Expectations]
) -> Files:
    """The code of `selfcheck`, with this assignment's questions, examples and time limit."""
    modules = read_files(_CHECKS / "selfcheck", ["__pycache__", ".*"])
    files = same_everywhere({f"selfcheck/{name}": code for name, code in modules.items()})
    files[_EXAMPLES] = write_examples(expectations_by_test).encode()
    files[f"selfcheck/{OUTLINE_FILE}"] = write_outline(assignment.released_notebooks).encode()
    files[_SECONDS] = f"{course.limits.cell_seconds:g}\n".encode()
    if assignment.has_own_numbers:
        files[TERM_FILE] = assignment.files[TERM_FILE]
    # The examples' last digits depend on the machine, so `is_current` compares this.
    tests = [each for t in assignment.templates for each in _sources_of_examples(course, t)]
    version = digest(*tests, digests(assignment.private_files))
    return files | {"selfcheck/version.txt": f"{version}\n".encode()}


def as_handed_out(plan: GradingPlan, templates: list[Template], files: Files) -> GradingPlan:
    """The plan for running a folder that students get, with nothing of the source's at hand."""
    small = {name: content for name, content in files.items() if name not in plan.data}
    return dataclasses.replace(
        plan,
        templates=templates,
        files=small,
        expectations_by_test={},
        private_files={},
        key_scripts={},
        spares={},
    )


def is_current(course: Course, name: str) -> bool:
    """Whether the released folder is what releasing the source now would write."""
    course, assignment = course.for_assignment(name), load_assignment(course, name)
    folder = course.folder("release", name)
    found = read_files(folder, course.ignore) if folder.is_dir() else {}
    ours = released_files(course, assignment, [])
    nbgraders = {**ours, **assignment.released_notebooks}  # Its Generate adds no checksums of ours.
    try:
        return _comparable(found) in (_comparable(ours), _comparable(nbgraders))
    except zipfile.BadZipFile:
        return False


def _comparable(files: Files) -> Files:
    opened = dict(files)
    if SELFCHECK_ARCHIVE in opened:
        opened |= unzipped(opened.pop(SELFCHECK_ARCHIVE))
        # A time limit that is raised for grading is no reason to release again.
        opened |= {_EXAMPLES: b"", _SECONDS: b""}
    return same_everywhere(opened)


def _sources_of_examples(course: Course, template: Template) -> Iterator[str]:
    """The code on which the released examples depend.

    A value or a choice stays out, as a student could try each in turn against the digest.
    """
    answer = ""
    for cell in template.with_solutions:
        if cell.is_answer:
            answer = cell.source
        test = split_judged_test(cell, course.config)
        tree = parse(test.hidden) if test else None
        if tree is None:
            continue
        keywords = [node for node in ast.walk(tree) if isinstance(node, ast.keyword)]
        named = {keyword.arg for keyword in keywords}
        if not named & {"cases", "examples"}:
            yield from (ast.unparse(each) for each in keywords if each.arg in _RELEASED_OF_A_VALUE)
            continue
        yield cell.source
        if "reference" not in named:
            yield answer
