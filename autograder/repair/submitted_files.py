"""Which of a submission's archives to open, and where its other files go."""

import re
from collections import deque
from collections.abc import Iterable
from pathlib import PurePosixPath

from autograder.errors import Unreadable
from autograder.repair.log import Log, listing
from autograder.workspace.archive import Allowance, is_zip, unpack_tar, unpack_zip
from autograder.workspace.files import Files
from autograder.workspace.given import DataFiles
from autograder.workspace.names import CHECKPOINTS, is_clutter, working_name
from autograder.workspace.settings import MEGABYTE, Limits

# nbgrader and the gradebook trust these names, so none may come out of an archive.
_RECEIPTS = ("timestamp.txt", "submission_secret.txt", "late.txt")
_LONGEST_PATH = 2000  # bytes, with room to spare on any file system


def unpack(files: Files, limits: Limits, log: Log, data: DataFiles) -> dict[str, bytes]:
    """The files without clutter. What `a.zip` holds is added as `a.zip/...`."""
    allowance = Allowance(limits, limits.input_mb * MEGABYTE, limits.files, data)
    found: dict[str, bytes] = {}
    pending = deque([("", sorted(files.items()))])
    while pending:
        folder, entries = pending.popleft()
        named = _add(found, folder, entries)
        has_notebook = any(
            name.endswith(".ipynb") and not is_zip(found[name]) and CHECKPOINTS not in name
            for name in named
        )
        for name in named:
            try:
                if members := _members(name, found[name], has_notebook, allowance):
                    depth = name.count("/") + 1 + max(inner.count("/") for inner, _ in members)
                    if depth > limits.nesting:
                        raise Unreadable(f"is nested over {limits.nesting} deep (limits.nesting)")
                    pending.append((f"{name}/", members))
            except Unreadable as cause:
                log.doubt(f"{listing([name])} {cause}.")
    return found


def _add(found: dict[str, bytes], folder: str, entries: Iterable[tuple[str, bytes]]) -> list[str]:
    named = []
    for given, content in entries:
        name = folder + working_name(given)
        if not is_clutter(name):
            if name in found:  # an archive can hold two versions under one name
                name = f"{name}.{len(found)}"
            found[name] = content
            named.append(name)
    return named


def _members(
    name: str, content: bytes, has_notebook: bool, allowance: Allowance
) -> list[tuple[str, bytes]]:
    """What an archive holds. One that lies beside a notebook and names no other is data."""
    lower = name.lower()
    if lower.endswith(".zip") or (is_zip(content) and b".ipynb" in content):
        if not has_notebook or b".ipynb" in content or b".zip" in content:
            return list(unpack_zip(content, allowance))
    elif lower.endswith((".tar", ".tar.gz", ".tgz")) and not has_notebook:
        return list(unpack_tar(content, allowance))
    return []


def files_beside(notebooks: Iterable[str], files: Files, reserved: Iterable[str]) -> Files:
    """Name `files` as the notebooks' code would. One further out counts as lying beside them."""
    # The folders that hold a notebook, at any depth.
    homes = {home for name in notebooks for home in PurePosixPath(name).parents}
    unpacked = {str(home) for home in homes}
    taken = {*reserved, *_RECEIPTS}
    folders: set[str] = set()
    beside = {}
    left = sorted(name for name in files if name not in unpacked and CHECKPOINTS not in name)
    for home in sorted(homes, key=lambda home: (-len(home.parts), home)):
        prefix = "".join(f"{part}/" for part in home.parts)
        for name in (name for name in left if name.startswith(prefix)):
            inner = name.removeprefix(prefix)
            if inner in taken or inner in folders or len(inner.encode()) > _LONGEST_PATH:
                continue
            above = {inner[: slash.start()] for slash in re.finditer("/", inner)}
            if taken.isdisjoint(above):
                beside[inner] = files[name]
                taken.add(inner)
                folders |= above
        left = [name for name in left if not name.startswith(prefix)]
    return beside
