"""The files that come with an assignment. The small ones are held in memory, and data is not."""

import contextlib
import hashlib
import os
import shutil
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import msgspec

from autograder.errors import CourseError
from autograder.workspace.files import Files, replace_file, walk_files
from autograder.workspace.settings import MEGABYTE

DEEP_WORK = "course/source/work"
"""A working folder from which `../../data` does not lead out of the one that holds it."""

SELFCHECK_LOADER = "selfcheck.py"
SELFCHECK_ARCHIVE = "selfcheck.zip"

_MOST_SMALL_FILES = 100
_MOST_SMALL_BYTES = MEGABYTE
_CLOCK_TICK_NS = 100_000_000  # a file that changed so lately may change again and keep its times

_KnownDigests = dict[str, tuple[list[int], str]]


class DataFile(msgspec.Struct, frozen=True):
    """A given file that is read only when it must be, since it may be large."""

    path: str
    size: int
    digest: str
    content: bytes | None = None  # for a machine that lacks the path

    def read(self) -> bytes:
        """The whole file."""
        return Path(self.path).read_bytes() if self.content is None else self.content

    def copy_to(self, target: Path) -> None:
        """Write a copy, without holding it in memory."""
        if self.content is None:
            shutil.copyfile(self.path, target)
        else:
            target.write_bytes(self.content)


DataFiles = Mapping[str, DataFile]


class Given(Protocol):
    """What students get beside the notebooks: an assignment has it, and so has its plan."""

    @property
    def files(self) -> Files: ...

    @property
    def data(self) -> DataFiles: ...


@dataclass(frozen=True)
class GivenContent:
    """The given files alone, without the assignment's notebooks."""

    files: Files = field(default_factory=dict)
    data: DataFiles = field(default_factory=dict)


def is_selfcheck(name: str) -> bool:
    """Whether a file is of `selfcheck`: as released, or a folder as in 0.2.0 and in grading."""
    return name in (SELFCHECK_LOADER, SELFCHECK_ARCHIVE) or name.startswith("selfcheck/")


def given_sizes(given: Given) -> dict[str, int]:
    """The size of each given file, small or large."""
    small = {name: len(content) for name, content in given.files.items()}
    return small | {name: file.size for name, file in given.data.items()}


def given_names(handed_in: Collection[str], given: Collection[str]) -> dict[str, str]:
    """For each handed-in path that lies where a given file does, seen from a notebook, its name.

    >>> given_names(["hw/a.ipynb", "hw/data/x.csv", "old/data/x.csv"], ["data/x.csv"])
    {'hw/data/x.csv': 'data/x.csv'}
    """
    homes = {path[: path.rfind("/") + 1] for path in handed_in if path.endswith(".ipynb")} | {""}
    paths: dict[str, str] = {}
    for path in handed_in:
        starts = [0, *(index + 1 for index, letter in enumerate(path) if letter == "/")]
        for start in starts:
            if path[:start] in homes and path[start:] in given:
                paths.setdefault(path[start:], path)  # Only one copy of each is free of the limits.
    return {path: name for name, path in paths.items()}


def list_source(folder: Path, ignore: Sequence[str], above: Sequence[Path] = ()) -> dict[str, Path]:
    """The files of a source folder by name. Links are followed, to folders too."""
    found = {}
    for name, entry in walk_files(folder, ignore):
        path = Path(entry.path)
        if not path.exists():
            if entry.name.startswith(".#"):  # how Emacs locks a file
                continue
            raise CourseError(
                f"{path} is a link to {path.readlink()}, which is missing. Mend or remove the link."
            )
        if entry.is_file():
            found[name] = path
        elif entry.is_dir():
            entered = [*above, path.parent.resolve()]
            if any(outer.is_relative_to(path.resolve()) for outer in entered):
                raise CourseError(
                    f"{path} is a link to a folder that holds it. Link the data's own folder."
                )
            found |= {f"{name}/{n}": p for n, p in list_source(path, ignore, entered).items()}
    return found


def link_shared_data(root: Path, links: Mapping[str, str], taken: Sequence[Path] = ()) -> Path:
    """Make and return a working folder in `root`, with the links that fit there around it."""
    work = root / DEEP_WORK
    work.mkdir(parents=True)
    taken = [work, *taken]
    for name, target in sorted(links.items()):
        link = Path(os.path.normpath(work / name))
        is_free = not any(link.is_relative_to(t) or t.is_relative_to(link) for t in taken)
        if is_free and link.is_relative_to(root):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(target)
            taken.append(link)
    return work


def describe(paths: Mapping[str, Path], cache: Path) -> dict[str, DataFile]:
    """Fingerprint each file. One that has not been touched since the last time is not read."""
    known: _KnownDigests = {}
    with contextlib.suppress(OSError, msgspec.DecodeError):
        known = msgspec.json.decode(cache.read_bytes(), type=_KnownDigests)
    settled: _KnownDigests = {}
    described = {}
    for name, path in paths.items():
        status = path.stat()
        stamp = [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        is_settled = time.time_ns() - status.st_ctime_ns > _CLOCK_TICK_NS
        stamp_before, digest = known.get(name, ([], ""))
        if stamp != stamp_before:
            with path.open("rb") as file:
                digest = data_digest(iter(lambda: file.read(MEGABYTE), b""))
        if is_settled:
            settled[name] = stamp, digest
        described[name] = DataFile(str(path), status.st_size, digest)
    if settled != known:
        replace_file(cache, msgspec.json.encode(settled))
    return described


def data_digest(pieces: Iterable[bytes]) -> str:
    """A fingerprint of a file that is read in pieces, whichever line endings git gave it."""
    hasher, held = hashlib.sha256(), b""
    for piece in pieces:
        piece = held + piece
        held = b"\r" if piece.endswith(b"\r") else b""
        hasher.update(piece.removesuffix(b"\r").replace(b"\r\n", b"\n"))
    hasher.update(held)
    return hasher.hexdigest()[:32]


def small_files(files: DataFiles) -> set[str]:
    """The smallest files, as many as cost next to nothing to copy for each student."""
    small, room = set(), _MOST_SMALL_BYTES
    for name in sorted(files, key=lambda name: (files[name].size, name))[:_MOST_SMALL_FILES]:
        room -= files[name].size
        if room >= 0:
            small.add(name)
    return small


def digests(files: DataFiles) -> Files:
    """What stands for these files in a fingerprint."""
    return {name: file.digest.encode() for name, file in files.items()}
