"""An assignment as the grader needs it: its notebooks' templates and the files beside them."""

import contextlib
import os
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from autograder.fingerprint import digest
from autograder.notebooks.cells import Template
from autograder.notebooks.hidden_tests import split_judged_test
from autograder.workspace.course import Course
from autograder.workspace.files import Files, replace_file
from autograder.workspace.given import (
    SELFCHECK_ARCHIVE,
    DataFile,
    DataFiles,
    GivenContent,
    describe,
    digests,
    list_source,
    small_files,
)
from autograder.workspace.prepared import PreparedNotebooks
from autograder.workspace.zips import unzipped

PRIVATE_FOLDER = "private"
"""A folder of an assignment that is for hidden tests alone. It is never released."""

SEEDING_MODULE = "selfcheck/seeding.py"
TERM_FILE = "selfcheck/term.txt"


@dataclass(frozen=True)
class Assignment:
    name: str
    templates: list[Template]
    files: Files  # beside the notebooks, as students get them: code, pictures and small data
    data: DataFiles  # the rest of what students get
    solved_files: Files  # the source of those of `files` that have solution marks
    model_files: DataFiles  # those that only a model answer or a marking scheme links
    private_files: DataFiles
    released_notebooks: Files
    links: Mapping[str, str]  # how a notebook names shared data, as "../../data", and its path
    judged: bool  # some hidden test calls `judge`
    accepted: Sequence[str]  # findings of the search for leaks that the instructor means
    prepared: PreparedNotebooks

    @property
    def has_own_numbers(self) -> bool:
        return TERM_FILE in self.files


def load_assignment(
    course: Course, name: str, prepared: PreparedNotebooks | None = None
) -> Assignment:
    """Read `source/NAME`. A bundle passes the notebooks that were `prepared` in its course."""
    notebooks, public, private = _list_files(course, name)
    prepared = prepared or _prepare(course, name, notebooks, public)

    model = {n: public.pop(n) for n in prepared.model_files}
    given = _divide(course, name, public, prepared.shown_files)
    files = dict(given.files)
    cells = [cell for template in prepared.templates for cell in template.with_hidden_tests]
    judged = any(split_judged_test(cell, course.config) for cell in cells)
    if judged:
        files |= selfcheck_stand_in()  # A release replaces it.
    if any(template.has_own_numbers for template in prepared.templates):
        files |= _stand_in_with_own_numbers(course.settings.term_code)
    settings = course.settings.assignments.get(name)
    return Assignment(
        name,
        prepared.templates,
        files=files | prepared.stubs,
        data=given.data,
        solved_files={n: files[n] for n in prepared.stubs},
        model_files=model,
        private_files=private,
        released_notebooks={n: text.encode() for n, text in prepared.released.items()},
        links=_links_to_shared_data(course, name),
        judged=judged,
        accepted=settings.accept if settings else (),
        prepared=prepared,
    )


def selfcheck_stand_in() -> Files:
    """A package `selfcheck` that checks nothing, for where the hidden tests do its work."""
    return {"selfcheck/__init__.py": Path(__file__).with_name("stand_in.py").read_bytes()}


def _stand_in_with_own_numbers(term_code: str) -> Files:
    (stand_in,) = selfcheck_stand_in().values()
    seeding = Path(__file__).parents[1] / "checks" / SEEDING_MODULE
    return {
        "selfcheck/__init__.py": stand_in + b"\nfrom .seeding import own_numbers\n",
        SEEDING_MODULE: seeding.read_bytes(),
        TERM_FILE: term_code.encode(),
    }


def released_term(folder: Path) -> bytes | None:
    """The term for which a released folder draws own numbers. None if it draws none."""
    archive = folder / SELFCHECK_ARCHIVE
    return unzipped(archive.read_bytes()).get(TERM_FILE) if zipfile.is_zipfile(archive) else None


def load_given(course: Course, name: str) -> GivenContent:
    """Enough to know copies of the given files by, even if a source notebook is at fault."""
    return _divide(course, name, _list_files(course, name)[1], shown=())


def _list_files(
    course: Course, name: str
) -> tuple[dict[str, Path], dict[str, DataFile], DataFiles]:
    """The source folder's notebooks, its files for students, and its private files."""
    paths = list_source(course.folder("source", name), course.ignore)
    notebooks = {n: path for n, path in paths.items() if n.endswith(".ipynb") and "/" not in n}
    others = {n: path for n, path in paths.items() if n not in notebooks}
    described = describe(others, course.state / "prepared" / f"{name}.files")
    private = {n: file for n, file in described.items() if _is_private(n)}
    public = {n: f for n, f in described.items() if n not in private and not n.endswith(".ipynb")}
    return notebooks, public, private


def _divide(course: Course, name: str, public: DataFiles, shown: Sequence[str]) -> GivenContent:
    in_memory = small_files(public) | {*shown, *edited_by_students(course, name)}
    files = {n: file.read() for n, file in public.items() if n in in_memory or n.endswith(".py")}
    return GivenContent(files, {n: file for n, file in public.items() if n not in files})


def edited_by_students(course: Course, name: str) -> list[str]:
    """The files that nbgrader's config names as the students' own."""
    listed = course.option("Autograde", "exclude_overwriting", {}).get(name, [])
    return [Path(each).as_posix() for each in listed]


def _links_to_shared_data(course: Course, name: str) -> dict[str, str]:
    """A notebook is written in source/, and nbgrader would run it in autograded/."""
    homes = course.folder("source", name), course.folder("autograded", name, "student")
    shared = course.for_assignment(name).readable_paths
    return {os.path.relpath(path, home): str(path) for path in shared for home in homes}


def _prepare(
    course: Course, name: str, notebooks: dict[str, Path], public: DataFiles
) -> PreparedNotebooks:
    """nbgrader is imported only when the source or the config has changed."""
    contents = {n: path.read_bytes() for n, path in notebooks.items()}
    fingerprint = digest(contents, _release_inputs(course), digests(public))
    cache = course.state / "prepared" / f"{name}.json"
    with contextlib.suppress(OSError, msgspec.DecodeError):
        made_for, prepared = msgspec.json.decode(
            cache.read_bytes(), type=tuple[str, PreparedNotebooks]
        )
        if made_for == fingerprint:
            return prepared
    from autograder.workspace.preprocess import prepare  # slow, since it imports nbgrader

    prepared = prepare(course, name, notebooks, public)
    replace_file(cache, msgspec.json.encode((fingerprint, prepared)))
    return prepared


def _is_private(name: str) -> bool:
    return name.casefold().startswith(f"{PRIVATE_FOLDER}/")


def _release_inputs(course: Course) -> str:
    """A fingerprint of all else that nbgrader's preprocessors read."""
    named = [course.option("IncludeHeaderFooter", part, "") for part in ("header", "footer")]
    paths = [course.root / name for name in [*named, "autotests.yml"]]
    package = Path(__file__).parents[1]  # A new version of this code may prepare them differently.
    paths += [package / "workspace/preprocess.py"]
    paths += [package / f"notebooks/{module}.py" for module in ("reading", "wellformed", "links")]
    config = msgspec.json.encode(course.config, enc_hook=_describe, order="sorted")
    return digest(config, *(path.read_bytes() for path in paths if path.is_file()))


def _describe(setting: object) -> object:
    """Stand for a config value that JSON lacks, without the memory address in its repr."""
    if isinstance(setting, Path):
        return str(setting)
    to_dict = getattr(setting, "to_dict", None)
    return to_dict() if to_dict else getattr(setting, "__qualname__", type(setting).__qualname__)
