"""Stand-ins for the functions of `os` that an old Landlock cannot guard, and so are refused.

They run in the student's process and use only calls that are guarded, so they grant nothing.
"""

import errno
import functools
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any


def truncate_by_opening() -> None:
    """Before Linux 6.2: have `os.truncate` open the file for writing, which Landlock checks."""

    def truncate(path: Any, length: int) -> None:
        if isinstance(path, int):
            os.ftruncate(path, length)
            return
        with open(path, "r+b") as file:  # noqa: PTH123 (the path may be bytes)
            file.truncate(length)

    os.truncate = truncate


def rename_by_copying() -> None:
    """Before Linux 5.19: have a rename between folders copy and delete, as `mv` does."""
    os.rename, os.replace = _or_by_copying(os.rename), _or_by_copying(os.replace)


def _or_by_copying(rename: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(rename)
    def substitute(src: Any, dst: Any, **folders: int | None) -> None:
        try:
            rename(src, dst, **folders)
        except OSError as error:
            if error.errno != errno.EXDEV or folders:
                raise
            _move(Path(os.fsdecode(src)), Path(os.fsdecode(dst)))

    return substitute


def _move(source: Path, target: Path) -> None:
    if not source.is_dir():
        shutil.copyfile(source, target)
        source.unlink()
        return
    if target.exists():
        target.rmdir()  # As with a rename, only an empty folder gives way.
    shutil.copytree(source, target)
    shutil.rmtree(source)
