"""The folder that `publish` writes. It replaces and deletes only files that it put there."""

import contextlib
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import msgspec

from autograder.errors import CourseError
from autograder.workspace.course import (
    ATTEMPTS_FOLDER,
    BACKUPS_FOLDER,
    LECTURE_FOLDER,
    Course,
    Stage,
)
from autograder.workspace.files import Files, replace_file, walk_files

MANIFEST = ".published.json"

# What git, its hosts and file managers keep in a folder.
_HOUSEKEEPING = (".git", ".github", "CNAME", ".DS_Store")


@dataclass(frozen=True)
class Destination:
    folder: Path
    published: set[str]  # left by the last build
    foreign: set[str]  # put there by someone else


def inspect_destination(course: Course, folder: Path) -> Destination:
    """Learn what `folder` already holds, and refuse it if it is no place to publish to."""
    advice = "Name a new or empty folder, such as `--out public`."
    kept = [LECTURE_FOLDER, course.state.name, ATTEMPTS_FOLDER, BACKUPS_FOLDER]
    kept += [
        course.option("CourseDirectory", f"{step}_directory", step) for step in get_args(Stage)
    ]
    for name in kept:
        if folder.resolve().is_relative_to((course.root / name).resolve()):
            raise CourseError(f"{folder} is in the course's own {name}/. {advice}")
    if not folder.exists():
        return Destination(folder, set(), set())
    if not folder.is_dir():
        raise CourseError(f"{folder} is a file. {advice}")
    listed = _read_manifest(folder)
    present = set()
    for name, entry in walk_files(folder, [*_HOUSEKEEPING, MANIFEST]):
        if listed is None:
            raise CourseError(f"{folder} holds files that `publish` did not put there. {advice}")
        if entry.is_symlink():
            raise CourseError(
                f"{folder / name} is a link, which `publish` cannot check. Remove it."
            )
        present.add(name)
    return Destination(folder, present & (listed or set()), present - (listed or set()))


def write_destination(destination: Destination, files: Files) -> None:
    """Replace what was published before with `files`, and leave the user's own files alone."""
    folder = destination.folder
    for name in sorted(destination.foreign & files.keys()):
        if (folder / name).read_bytes() != files[name]:
            raise CourseError(f"Publishing would replace your own file {folder / name}. Move it.")
    # If this run is cut short, the next one must still know every file that it may delete.
    _write_manifest(folder, destination.published | files.keys())
    for name in destination.published - files.keys():
        (folder / name).unlink()
        with contextlib.suppress(OSError):  # a folder that still holds something stays
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()
    for name, content in files.items():
        update_file(folder / name, content)
    _write_manifest(folder, set(files))


def update_file(path: Path, content: bytes) -> None:
    """Write the file only if it would change, so that its modification time means something."""
    if not path.is_file() or path.read_bytes() != content:
        replace_file(path, content)


def _read_manifest(folder: Path) -> set[str] | None:
    try:
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=set[str])
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def _write_manifest(folder: Path, names: set[str]) -> None:
    update_file(
        folder / MANIFEST, msgspec.json.format(msgspec.json.encode(sorted(names)), indent=0)
    )
