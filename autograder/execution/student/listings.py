"""What the scratch folder holds at one moment, as the student's process notes and restores it."""

import os
import shutil
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from autograder.execution.confinement.scratch import Scratch

_LARGEST_KEPT = 1_000_000  # bytes; a larger file is only checked to be unchanged


@dataclass(frozen=True)
class _NotKept:
    """Stands for a link, a large file or one that is lent."""

    size: int
    modified: int


Listing = dict[str, bytes | _NotKept | None]
"""All that the scratch folder holds, by path. None is a folder, and comes before its content."""


def list_folder(scratch: Scratch, ignored: Collection[str] = ()) -> Listing:
    """What the student's code can find in its scratch folder now, apart from some names."""
    found: Listing = {}
    ours = {str(scratch.progress), str(scratch.raw_output)}
    pending = [str(scratch.root)]
    while pending:
        for entry in sorted(os.scandir(pending.pop()), key=lambda entry: entry.name):
            if entry.path in ours or entry.name in ("__pycache__", *ignored):
                continue
            status = entry.stat(follow_symlinks=False)
            if entry.is_dir(follow_symlinks=False):
                found[entry.path] = None
                pending.append(entry.path)
            elif entry.is_symlink() or status.st_nlink > 1 or status.st_size > _LARGEST_KEPT:
                found[entry.path] = _NotKept(status.st_size, status.st_mtime_ns)
            else:
                with open(entry, "rb", buffering=0) as file:  # noqa: PTH123 (a `Path` is slow)
                    found[entry.path] = file.readall()
    return found


def restore_folder(scratch: Scratch, wanted: Listing) -> None:
    """Raises OSError, before it has changed anything, if the folder cannot be put back."""
    present = list_folder(scratch)
    changed = {p: kept for p, kept in wanted.items() if p not in present or present[p] != kept}
    for name, content in changed.items():
        is_another_kind = name in present and type(present[name]) is not type(content)
        if isinstance(content, _NotKept) or is_another_kind:
            raise OSError(f"{name} cannot be put back")
    for name in reversed(present):
        if name not in wanted and present[name] is None:
            shutil.rmtree(name)
        elif name not in wanted:
            Path(name).unlink()
    for name, content in changed.items():
        if isinstance(content, bytes):
            Path(name).write_bytes(content)
        else:
            Path(name).mkdir()
