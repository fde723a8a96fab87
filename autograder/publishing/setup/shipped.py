"""The course that comes with the package, and the record of what a copy was given of it."""

import importlib.metadata
from pathlib import Path

import msgspec

from autograder.errors import CourseError
from autograder.fingerprint import digest, same_everywhere
from autograder.notebooks.cells import Cell
from autograder.notebooks.reading import parse_course_notebook
from autograder.publishing.material.stamp import STAMP_KEY
from autograder.workspace.course import CONFIG_FILE, LECTURE_FOLDER
from autograder.workspace.files import Files, read_files
from autograder.workspace.settings import SETTINGS_FILE

# It lies among the lectures because every copy's .gitignore, edited or not, lets git keep those.
RECORD_FILE = f"{LECTURE_FOLDER}/.given.json"

_PACKAGE = Path(__file__).parents[2]
_NOT_SHIPPED = (".*", "__pycache__")
# What changes when a notebook is merely opened, run and saved.
_INCIDENTAL = {
    *("collapsed", "deletable", "editable", "execution", "jupyter", "scrolled", "trusted"),
    *("kernelspec", "language_info", "widgets", STAMP_KEY),
}

# An LMS download can have any name, so this lists what git may keep, not what it may not.
_GITIGNORE = """\
# Git keeps only what is named below. Everything else in this folder stays out: submitted/,
# attempts/, autograded/, feedback/, gradebook.db, backups/, reports/, exchange/, .mle-course/,
# the published site, and LMS downloads and grade sheets, whatever they are called.
/*

# To keep another file or folder, add a line like these.
!/course/
!/source/
!/release/
!/course.toml
!/nbgrader_config.py
!/README.md
!/.gitignore

.ipynb_checkpoints/
__pycache__/
.DS_Store
"""

_README = """\
# Your course

**Keep this folder, and any repository made from it, private.** It holds the answers, the hidden
tests and the seed of their inputs. Give students only what `mle-course publish` writes.

| where | what |
| --- | --- |
| `course/` | the lectures, their data and figure code, and the notation page |
| `source/` | the assignments, with solutions and hidden tests |
| `release/` | the assignments as students get them, written by `mle-course release` |
| `course.toml` | the title, the dates, the limits and the seed |

```sh
mle-course refresh              # after editing a lecture or a solution
mle-course release              # after editing an assignment
mle-course publish --out public # the site, the slides and the student kit
mle-course upgrade              # after installing a newer mle-course
mle-course --help               # collecting, grading and feedback
```

`.gitignore` keeps submissions, grades, feedback and LMS downloads out of git.
"""


class GivenFiles(msgspec.Struct, frozen=True):
    """What `init` or `upgrade` last put in a copy, by which an edit can be told."""

    version: str
    fingerprints: dict[str, str]  # by path


def installed_version() -> str:
    """The version of mle-course, and so of the course that comes with it."""
    return importlib.metadata.version("mle-course")


def shipped_folder() -> Path:
    """Where the course lies: inside the package in a wheel, and beside it in a checkout."""
    shipped = _PACKAGE / "shipped"
    return shipped if shipped.is_dir() else _PACKAGE.parent


def shipped_files() -> dict[str, bytes]:
    """Every file of a new copy, by its path there."""
    shipped = shipped_folder()
    files = {
        f"{folder}/{name}": content
        for folder in (LECTURE_FOLDER, "source", "release")
        if (shipped / folder).is_dir()
        for name, content in read_files(shipped / folder, _NOT_SHIPPED).items()
    }
    files |= {name: (shipped / name).read_bytes() for name in (SETTINGS_FILE, CONFIG_FILE)}
    return files | {".gitignore": _GITIGNORE.encode(), "README.md": _README.encode()}


def fingerprints(files: Files) -> dict[str, str]:
    """Of the files that `upgrade` looks after: not the settings, nor what `release` writes.

    Copies store these, so the way in which they are worked out must never change.
    """
    return {
        path: _fingerprint(path, content)
        for path, content in sorted(same_everywhere(files).items())
        if path != SETTINGS_FILE and not path.startswith("release/")
    }


def record_of(given: dict[str, str]) -> bytes:
    """The contents of `RECORD_FILE` for these fingerprints."""
    encoded = msgspec.json.encode(GivenFiles(installed_version(), given), order="sorted")
    return msgspec.json.format(encoded, indent=1) + b"\n"


def read_record(root: Path) -> GivenFiles:
    """What a copy was given. For 0.1.0, which wrote no record, the package has one."""
    path = root / RECORD_FILE
    if not path.exists():
        path = Path(__file__).with_name("given-by-0.1.0.json")
    try:
        return msgspec.json.decode(path.read_bytes(), type=GivenFiles)
    except msgspec.DecodeError as error:
        raise CourseError(
            f"{RECORD_FILE} is damaged: {error}. Restore it from git. If you delete it, `upgrade` "
            "takes whatever differs from version 0.1.0 for your edit."
        ) from error


def _fingerprint(path: str, content: bytes) -> str:
    """A digest of the file. Of a notebook, only what a person wrote in it counts."""
    if not path.endswith(".ipynb"):
        return digest(content)
    try:
        notebook = parse_course_notebook(path, content)
    except CourseError:
        return digest(content)
    cells = [_written(cell) for cell in notebook.cells if cell.source.strip()]
    return digest(msgspec.json.encode([_deliberate(notebook.metadata), cells], order="sorted"))


def _written(cell: Cell) -> list[object]:
    return [cell.cell_type, cell.source, cell.attachments, _deliberate(cell.metadata)]


def _deliberate(metadata: dict[str, object]) -> dict[str, object]:
    """Without incidental settings, or the empty ones that JupyterLab's Property Inspector adds."""
    kept = {}
    for key, value in metadata.items():
        setting = _deliberate(value) if isinstance(value, dict) else value
        if setting and key not in _INCIDENTAL:
            kept[key] = setting
    return kept
