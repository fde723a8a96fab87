"""An assignment as the grader needs it: its notebooks' templates and the files beside them."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

import msgspec

from autograder.fingerprint import digest
from autograder.notebooks.cells import Template
from autograder.notebooks.hidden_tests import split_judged_test
from autograder.workspace.course import Course
from autograder.workspace.files import Files, read_files, replace_file

PRIVATE_FOLDER = "private"
"""A folder of an assignment that only judged tests may read. It is never released."""

_STAND_IN = "selfcheck/__init__.py"  # installed beside this package; a release replaces it


@dataclass(frozen=True)
class Assignment:
    name: str
    templates: list[Template]
    files: Files  # what lies beside the notebooks, for students too
    private_files: Files
    released_notebooks: Files
    judged: bool  # some hidden test calls `judge`


class PreparedNotebooks(msgspec.Struct):
    """What nbgrader's preprocessors make of an assignment's notebooks."""

    templates: list[Template]
    released: dict[str, str]
    fingerprint: str = ""  # of what they were made from


def load_assignment(
    course: Course, name: str, prepared: PreparedNotebooks | None = None
) -> Assignment:
    """Read `source/NAME`. A bundle passes the notebooks that were `prepared` in its course."""
    folder = course.folder("source", name)
    files = read_files(folder, course.ignore)
    notebooks = {n: files.pop(n) for n in list(files) if n.endswith(".ipynb") and "/" not in n}
    prepared = prepared or _prepare(course, name, notebooks, files)
    released = {n: text.encode() for n, text in prepared.released.items()}
    cells = [cell for template in prepared.templates for cell in template.with_hidden_tests]
    judged = any(split_judged_test(cell, course.config) for cell in cells)
    # Only judged tests, which plain courses lack, can do without a file in the student's folder.
    private = {n: content for n, content in files.items() if judged and _is_private(n)}
    public = {n: files[n] for n in files if n not in private and not n.endswith(".ipynb")}
    if judged:
        public[_STAND_IN] = (Path(__file__).parents[2] / _STAND_IN).read_bytes()
    return Assignment(name, prepared.templates, public, private, released, judged)


def _prepare(course: Course, name: str, notebooks: Files, files: Files) -> PreparedNotebooks:
    """nbgrader is imported only when a notebook or the config has changed."""
    generated_tests = any(b"AUTOTEST" in notebook for notebook in notebooks.values())
    fingerprint = digest(notebooks, _release_inputs(course), files if generated_tests else {})
    cache = course.state / "prepared" / f"{name}.json"
    prepared = None
    with contextlib.suppress(OSError, msgspec.DecodeError):
        prepared = msgspec.json.decode(cache.read_bytes(), type=PreparedNotebooks)
    if prepared is None or prepared.fingerprint != fingerprint:
        from autograder.workspace.preprocess import preprocess

        folder = course.folder("source", name)
        forms = {n: preprocess(course, name, folder / n) for n in notebooks}
        templates = [template for template, _ in forms.values()]
        released = {n: text for n, (_, text) in forms.items()}
        prepared = PreparedNotebooks(templates, released, fingerprint)
        replace_file(cache, msgspec.json.encode(prepared))
    return prepared


def _is_private(name: str) -> bool:
    return name.startswith(f"{PRIVATE_FOLDER}/")


def _release_inputs(course: Course) -> str:
    """A fingerprint of all else that nbgrader's preprocessors read."""
    named = [course.option("IncludeHeaderFooter", part, "") for part in ("header", "footer")]
    paths = [course.root / name for name in [*named, "autotests.yml"]]
    package = Path(__file__).parents[1]  # A new version of this code may prepare them differently.
    ours = ("workspace/preprocess.py", "notebooks/reading.py", "notebooks/wellformed.py")
    paths += [package / name for name in ours]
    config = msgspec.json.encode(course.config, enc_hook=_describe, order="sorted")
    return digest(config, *(path.read_bytes() for path in paths if path.is_file()))


def _describe(setting: object) -> object:
    """Stand for a config value that JSON lacks, without the memory address in its repr."""
    if isinstance(setting, Path):
        return str(setting)
    to_dict = getattr(setting, "to_dict", None)
    return to_dict() if to_dict else getattr(setting, "__qualname__", type(setting).__qualname__)
