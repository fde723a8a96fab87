"""Reading and writing folders so that an interrupted run leaves nothing half written."""

import fnmatch
import logging
import os
import shutil
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

_log = logging.getLogger(__name__)

Files = Mapping[str, bytes]
"""File contents by path, relative to a folder and with forward slashes."""


def walk_files(folder: Path, ignore: Sequence[str] = ()) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Yield everything under `folder` that is not a real folder, with its relative name."""
    pending = [("", str(folder))]
    while pending:
        prefix, path = pending.pop()
        with os.scandir(path) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            if any(fnmatch.fnmatch(entry.name, pattern) for pattern in ignore):
                continue
            if entry.is_dir(follow_symlinks=False):
                pending.append((f"{prefix}{entry.name}/", entry.path))
            else:
                yield prefix + entry.name, entry


def read_files(folder: Path, ignore: Sequence[str] = ()) -> dict[str, bytes]:
    """Read a folder of the instructor's. Links to files are followed, as nbgrader follows them."""
    return {
        name: Path(entry.path).read_bytes()
        for name, entry in walk_files(folder, ignore)
        if entry.is_file()
    }


def write_files(folder: Path, files: Files) -> None:
    """Add `files` to `folder`, making any folders that they need."""
    for parent in {(folder / name).parent for name in files} | {folder}:
        parent.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


def replace_file(path: Path, content: bytes) -> None:
    """Write a file in one step, so that a reader sees either the old content or the new."""
    _log.info("Writing %s", path)
    path.parent.mkdir(parents=True, exist_ok=True)
    staged = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}.new")
    staged.write_bytes(content)
    staged.replace(path)


def replace_folder(folder: Path, files: Files) -> None:
    """Make `folder` hold exactly `files`. If writing fails, the old folder stays whole."""
    _log.info("Writing %s", folder)
    staged, old = (folder.with_name(f".{folder.name}.{stage}") for stage in ("new", "old"))
    if staged.exists():
        shutil.rmtree(staged)
    write_files(staged, files)
    if folder.exists():
        shutil.rmtree(old, ignore_errors=True)
        folder.rename(old)
    staged.rename(folder)
    shutil.rmtree(old, ignore_errors=True)
