"""A new course folder: a copy of the course that comes with the package, or of last term's."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

from autograder.errors import CourseError
from autograder.publishing.setup.new_settings import for_a_new_term
from autograder.publishing.setup.shipped import RECORD_FILE, fingerprints, record_of, shipped_files
from autograder.workspace.assignment import released_term
from autograder.workspace.course import CONFIG_FILE, LECTURE_FOLDER, Course, Stage, open_course
from autograder.workspace.exchange_folder import exchange_root
from autograder.workspace.files import write_files
from autograder.workspace.settings import SETTINGS_FILE

_CLUTTER = shutil.ignore_patterns(".ipynb_checkpoints", "__pycache__", ".DS_Store", ".git")


def create_course(target: Path) -> None:
    """Copy the course into `target`, a new or empty folder, with a seed of its own."""
    _require_empty(target)
    files = shipped_files()
    files[SETTINGS_FILE] = for_a_new_term(files[SETTINGS_FILE].decode()).encode()
    write_files(target, files | {RECORD_FILE: record_of(fingerprints(files))})
    _remove_old_numbers(target.glob("release/*/"))


def start_new_term(target: Path, old: Course) -> list[str]:
    """Copy the content and rules of `old` into `target`. Returns notes for the instructor."""
    _require_empty(target)
    if target.resolve().is_relative_to(old.root):
        raise CourseError(f"{target} is inside the old course. Name a folder beside that one.")
    target.mkdir(parents=True, exist_ok=True)
    try:
        notes = _copy_config(old, target.resolve())
        _copy_content(old, target)
        settings = old.root / SETTINGS_FILE
        text = settings.read_text(encoding="utf-8-sig") if settings.exists() else ""
        write_files(target, {SETTINGS_FILE: for_a_new_term(text, _student_names(old)).encode()})
        new = open_course(target)
        _remove_old_numbers(new.folder("release", ".").glob("*/"))
    except (CourseError, OSError):  # Half a course would only stand in the way of another try.
        shutil.rmtree(target)
        raise
    left = [path.name for path in old.root.glob("[!.]*") if not (target / path.name).exists()]
    return [*notes, f"Not copied: {', '.join(sorted(left))}."] if left else notes


def _remove_old_numbers(releases: Iterable[Path]) -> None:
    """Delete each release with own numbers, since those came from the old seed."""
    for folder in list(releases):
        if released_term(folder):
            shutil.rmtree(folder)


def _require_empty(target: Path) -> None:
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise CourseError(
            f"{target} already exists and is not an empty folder. Name a new or empty one."
        )


def _copy_config(old: Course, target: Path) -> list[str]:
    """Copy the config, and override each setting that would lead into the old term's files."""
    if (old.root / CONFIG_FILE).exists():
        shutil.copyfile(old.root / CONFIG_FILE, target / CONFIG_FILE)
    (target / LECTURE_FOLDER).mkdir()  # This lets the folder be opened as a course.
    overrides = []

    def override(name: str, value: str) -> None:
        overrides.append(f"{name} = {value}")
        with (target / CONFIG_FILE).open("a", encoding="utf-8") as config:
            config.write("\n# Set by `init --from`, to keep this term apart from the last.\n")
            config.write(f"c.CourseDirectory.{overrides[-1]}\n")

    if open_course(target).root != target:
        override("root", repr(str(target)))
    new = open_course(target)
    if new.db_file == old.db_file:  # Both are None for a gradebook on a server.
        override("db_url", repr("sqlite:///gradebook.db"))
    for stage in get_args(Stage):
        if not new.folder(stage, "any").resolve().is_relative_to(target):
            override(f"{stage}_directory", repr(stage))
    if old.course_id and exchange_root(new).resolve() == exchange_root(old).resolve():
        override("course_id", repr(f"{old.course_id}-{target.name}"))
    return [f"To keep the terms apart, {CONFIG_FILE} now sets {each}." for each in overrides]


def _copy_content(old: Course, target: Path) -> None:
    new = open_course(target)
    copies = {old.root / LECTURE_FOLDER: target / LECTURE_FOLDER}
    for stage in ("source", "release"):
        copies[old.folder(stage, ".")] = new.folder(stage, ".")
    parts = [old.option("IncludeHeaderFooter", part, "") for part in ("header", "footer")]
    for name in ["README.md", ".gitignore", "autotests.yml", *filter(None, parts)]:
        copies[old.root / name] = target / name
    write_files(target, {".gitignore": shipped_files()[".gitignore"]})
    for origin, copy in copies.items():
        if origin.is_dir():
            shutil.copytree(origin, copy, ignore=_CLUTTER, dirs_exist_ok=True)
        elif origin.is_file() and copy.resolve().is_relative_to(new.root):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(origin, copy)


def _student_names(course: Course) -> set[str]:
    """The students that the settings name, and those who have handed in."""
    names = set(course.settings.students)
    for week in course.settings.assignments.values():
        names.update(week.extensions, week.handed_in, week.on_time, week.excused, week.attempt)
    for assignment in course.assignments():
        names.update(course.students(assignment))
    return {name for name in names if not name.isdigit() or len(name) > 4}  # 2 may be a day count.
