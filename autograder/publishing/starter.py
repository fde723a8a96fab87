"""An instructor's own copy of the course that comes with the package."""

import re
import secrets
from pathlib import Path

from autograder.errors import CourseError
from autograder.workspace.course import CONFIG_FILE, LECTURE_FOLDER
from autograder.workspace.files import read_files, write_files
from autograder.workspace.settings import SETTINGS_FILE

_PACKAGE = Path(__file__).parents[1]
_FOLDERS = (LECTURE_FOLDER, "source", "release")
_NOT_COPIED = (".*", "__pycache__")
_SEED_LINE = re.compile(rb"^seed\s*=\s*\d+", re.MULTILINE)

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
mle-course --help               # collecting, grading and feedback
```

`.gitignore` keeps submissions, grades, feedback and LMS downloads out of git.
"""


def create_course(target: Path) -> None:
    """Copy the course into `target`, a new or empty folder, with a seed of its own."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise CourseError(
            f"{target} already exists and is not an empty folder. Name a new or empty one."
        )
    shipped = _shipped_course()
    files = {
        f"{folder}/{name}": content
        for folder in _FOLDERS
        if (shipped / folder).is_dir()
        for name, content in read_files(shipped / folder, _NOT_COPIED).items()
    }
    files[SETTINGS_FILE] = _reseeded((shipped / SETTINGS_FILE).read_bytes())
    files[CONFIG_FILE] = (shipped / CONFIG_FILE).read_bytes()
    write_files(target, files | {".gitignore": _GITIGNORE.encode(), "README.md": _README.encode()})


def _shipped_course() -> Path:
    """A wheel carries the course inside the package. A checkout has it beside the package."""
    shipped = _PACKAGE / "shipped"
    return shipped if shipped.is_dir() else _PACKAGE.parent


def _reseeded(settings: bytes) -> bytes:
    # Always 18 digits: too many to guess, or to turn up by chance when `publish` looks for them.
    seed = 10**17 + secrets.randbelow(9 * 10**17)
    reseeded, found = _SEED_LINE.subn(b"seed = %d" % seed, settings, count=1)
    if not found:
        raise CourseError(f"The {SETTINGS_FILE} to copy has no `seed` line. Reinstall mle-course.")
    return reseeded
