"""A course folder, laid out as its `nbgrader_config.py` says.

The config is read with traitlets alone, because importing nbgrader takes seconds.
"""

import contextlib
import difflib
import functools
import glob
import logging
import os
import re
import stat
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, get_args
from zoneinfo import ZoneInfo

import msgspec
from jupyter_core.paths import jupyter_config_path
from traitlets.config.loader import Config, LazyConfigValue, PyFileConfigLoader

from autograder.errors import CourseError
from autograder.tracebacks import keep_log_in
from autograder.wording import encodable
from autograder.workspace.clock import Zones
from autograder.workspace.options import modernise
from autograder.workspace.settings import Limits, Settings
from autograder.workspace.settings_file import load_settings

_log = logging.getLogger(__name__)

CONFIG_FILE = "nbgrader_config.py"
STATE_FOLDER = ".mle-course"
LECTURE_FOLDER = "course"
ATTEMPTS_FOLDER = "attempts"
BACKUPS_FOLDER = "backups"

Stage = Literal["source", "release", "submitted", "autograded", "feedback", "solution"]


@dataclass(frozen=True)
class Course:
    root: Path
    config: Config
    settings: Settings

    def option(self, section: str, name: str, default: Any) -> Any:
        """One setting of `nbgrader_config.py`, such as `("Execute", "timeout")`."""
        value = self.config.get(section, {}).get(name, default)  # indexing would add the section
        return value.get_value(default) if isinstance(value, LazyConfigValue) else value

    @property
    def course_id(self) -> str:
        return str(self.option("CourseDirectory", "course_id", ""))

    @property
    def db_url(self) -> str:
        """The gradebook's address as the config gives it. Empty for the usual file."""
        return str(self.option("CourseDirectory", "db_url", "") or "")

    @property
    def db_file(self) -> Path | None:
        """The gradebook's file, or None if it is on a server."""
        if not self.db_url:  # The course's own path is no address, whatever characters it holds.
            return self.root / "gradebook.db"
        from sqlalchemy import make_url

        parsed = make_url(self.db_url)
        if parsed.get_backend_name() != "sqlite":
            return None
        return self.root / (parsed.database or "")  # as nbgrader opens a relative path

    @property
    def ignore(self) -> list[str]:
        usual = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]
        return list(self.option("CourseDirectory", "ignore", usual))

    @property
    def ignore_in_submissions(self) -> list[str]:
        """Checkpoints are kept, since one may be all that is left of a notebook."""
        return [pattern for pattern in self.ignore if pattern != ".ipynb_checkpoints"]

    @property
    def state(self) -> Path:
        """Where caches, locks and logs are kept. Deleting it loses no work."""
        return self.root / STATE_FOLDER

    @property
    def backups_folder(self) -> Path:
        """Where the gradebook is copied before a migration."""
        return self.root / BACKUPS_FOLDER

    def attempts_folder(self, assignment: str) -> Path:
        """Holds STUDENT/NUMBER/ for each attempt that is not, or is no longer, in `submitted/`."""
        return self.root / ATTEMPTS_FOLDER / assignment

    def for_assignment(self, name: str) -> "Course":
        """The course with one assignment's own limits in place of the usual ones."""
        own = self.settings.assignments.get(name)
        if own is None or own.limits in (None, self.settings.limits):
            return self
        return replace(self, settings=msgspec.structs.replace(self.settings, limits=own.limits))

    @functools.cached_property
    def limits(self) -> Limits:
        """The limits of `course.toml`, with the times it leaves out filled in."""
        limits = self.settings.limits
        timeout = self.option(
            "Execute", "timeout", self.option("ExecutePreprocessor", "timeout", 30)
        )
        # nbgrader's "no timeout" would let one endless loop hold the class for ever.
        cell = limits.cell_seconds or (timeout if timeout and timeout > 0 else 3600)
        return msgspec.structs.replace(
            limits, cell_seconds=cell, submission_seconds=limits.submission_seconds or 20 * cell
        )

    @functools.cached_property
    def timestamp_zones(self) -> Zones:
        """The zones whose abbreviations, such as CST, a submission's timestamp may have."""
        try:
            return ZoneInfo(self.option("Exchange", "timezone", "UTC")), self.settings.zone
        except (KeyError, ValueError, OSError):  # nbgrader also takes forms such as "UTC+3".
            return (self.settings.zone,)

    @property
    def readable_paths(self) -> list[Path]:
        """`limits.readable`, whose paths may be written from the course folder or from `~`."""
        paths = (self.root / Path(path).expanduser() for path in self.limits.readable)
        return [Path(os.path.normpath(path)) for path in paths]

    def folder(self, step: Stage, assignment: str, student: str = ".") -> Path:
        """Where one stage of an assignment is kept, for one student if the stage is theirs."""
        structure = self.option(
            "CourseDirectory", "directory_structure", "{nbgrader_step}/{student_id}/{assignment_id}"
        )
        return self.root / str(structure).format(
            nbgrader_step=self.option("CourseDirectory", f"{step}_directory", step),
            student_id=student,
            assignment_id=assignment,
        )

    def stage_folders(self, stages: Iterable[Stage] = get_args(Stage)) -> list[Path]:
        """Where the stages are kept, which a config may put outside the course folder."""
        return [self.root / self.option("CourseDirectory", f"{s}_directory", s) for s in stages]

    def apply_sharing(self) -> None:
        """If a group shares the course, let it change all that is written from now on."""
        if not self.option("CourseDirectory", "groupshared", False):
            return
        os.umask(os.umask(0o077) & ~stat.S_IRWXG)
        folders = [self.root, self.state, *self.stage_folders()]
        wanted = dict.fromkeys(folders, stat.S_ISGID | stat.S_IRWXG)
        if self.db_file:  # SQLite takes no notice of a generous umask.
            wanted[self.db_file] = stat.S_IRGRP | stat.S_IWGRP
        for path, rights in wanted.items():
            with contextlib.suppress(FileNotFoundError, PermissionError):  # or another member's
                mode = path.stat().st_mode
                if mode & rights != rights:
                    path.chmod(mode | rights)

    def assignments(self) -> list[str]:
        """The names of the source folders that hold a notebook."""
        names = _fill_blank(self.folder("source", "\0"))
        return [name for name in names if self.notebooks(name)]

    def notebooks(self, assignment: str) -> list[str]:
        """The names of an assignment's source notebooks, without .ipynb."""
        return [path.stem for path in self.folder("source", assignment).glob("*.ipynb")]

    @functools.cached_property
    def excluded_students(self) -> frozenset[str]:
        """The ids that nbgrader's `student_id_exclude` leaves out of everything."""
        return frozenset(self.option("CourseDirectory", "student_id_exclude", "").split(","))

    def students(self, assignment: str) -> list[str]:
        """Who has a folder in `submitted/` for this assignment."""
        names = _fill_blank(self.folder("submitted", assignment, "\0"))
        for name in names:
            if name != encodable(name):
                raise CourseError(
                    f"The name of the student folder {name!a} is not UTF-8. Rename it."
                )
        return [name for name in names if name not in self.excluded_students]

    def find_assignment(self, typed: str) -> str:
        """The assignment that a user means by a name, or by a path that the shell completed."""
        known = self.assignments()
        for name in (typed, Path(typed).name):
            if name in known:
                return name
        near = difflib.get_close_matches(typed, known, n=1)
        advice = f"Did you mean {near[0]}?" if near else f"The course has: {', '.join(known)}."
        raise CourseError(f"There is no assignment {typed!r}. {advice}")


def _fill_blank(template: Path) -> list[str]:
    """The names that make `template` a real folder when put in place of its NUL character."""
    before, after = str(template).split("\0", 1)
    blank = re.compile(f"{re.escape(before)}(.+){re.escape(after)}")
    found = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207 (skips dot files)
    return sorted(m[1] for path in found if (m := blank.fullmatch(path)) and Path(path).is_dir())


def open_course(folder: Path | None = None) -> Course:
    """Open the course in `folder`, by default the current one."""
    start = (folder or Path.cwd()).resolve()
    config = machine_config(start)
    config.merge(_read_config(start, start))
    root = (start / config.CourseDirectory.get("root", "")).resolve()
    if root != start:
        config.merge(_read_config(root, start))
    course = Course(root, config, load_settings(root))
    if not course.assignments() and not (root / LECTURE_FOLDER).is_dir():
        raise CourseError(
            f"{root} is not a course folder: it has no source notebooks. "
            "Change to your course, or make one with `mle-course init DIR`."
        )
    course.apply_sharing()
    keep_log_in(course.state / "logs")
    _log.info("Opened the course in %s", root)
    return course


def machine_config(working_folder: Path) -> Config:
    """What the machine's and the account's own files say, before a course's overrides them."""
    config = Config()
    for folder in reversed(jupyter_config_path()):
        config.merge(_read_config(Path(folder), working_folder))
    return config


def _read_config(folder: Path, working_folder: Path) -> Config:
    if not (folder / CONFIG_FILE).is_file():
        return Config()
    try:
        with contextlib.chdir(working_folder):
            return modernise(PyFileConfigLoader(CONFIG_FILE, path=str(folder)).load_config())
    except Exception as error:  # the file is arbitrary Python
        raise CourseError(f"{folder / CONFIG_FILE}: {type(error).__name__}: {error}") from error
